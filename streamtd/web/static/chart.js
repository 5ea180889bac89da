// An assertion's probability, above its supporters, over event time.

import { count, moment, percent } from "./format.js";

const LEFT = 46;
const PROBABILITY = { top: 8, bottom: 108 };
const SUPPORTERS = { top: 136, bottom: 172 };
const HEIGHT = 192;
const HOUR = 3_600_000;

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const label = (x, y, anchor, text) => shape("text", { x, y, "text-anchor": anchor }, text);
const height = ({ top, bottom }, share) => bottom - share * (bottom - top);

export function chart(points, width) {
  const [first, last, right] = [points[0], points.at(-1), width - 6];
  const span = last.time - first.time;
  const x = (point) => (span ? LEFT + ((point.time - first.time) / span) * (right - LEFT) : right);
  // A published value holds until the next one, so the lines are steps.
  const steps = (y) => `M${x(first)},${y(first)}${points.map((point) => `H${x(point)}V${y(point)}`).join("")}`;
  const most = Math.max(1, ...points.map((point) => point.sources));
  const belief = (point) => height(PROBABILITY, point.probability);
  const reach = (point) => height(SUPPORTERS, point.sources / most);
  const rule = (y, text) => [shape("path", { class: "rule", d: `M${LEFT},${y}H${right}` }), label(LEFT - 7, y + 4, "end", text)];

  const [start, end] = [first, last].map(({ time }) => moment(time).slice(0, span > HOUR ? 16 : 19));
  const summary = `From ${percent(first.probability)} at ${start} to ${percent(last.probability)} at ${end} UTC`;
  return shape(
    "svg",
    { viewBox: `0 0 ${width} ${HEIGHT}`, height: HEIGHT, role: "img", "aria-label": summary },
    ...[0, 0.5, 1].flatMap((share) => rule(height(PROBABILITY, share), `${100 * share}%`)),
    shape("path", { class: "belief", d: steps(belief) }),
    shape("circle", { cx: x(last), cy: belief(last), r: 4 }),
    label(LEFT, SUPPORTERS.top - 6, "start", "Supporters"),
    ...rule(SUPPORTERS.top, count(most)),
    ...rule(SUPPORTERS.bottom, "0"),
    shape("path", { class: "reach", d: `${steps(reach)}V${SUPPORTERS.bottom}H${x(first)}Z` }),
    label(LEFT, HEIGHT - 4, "start", span ? start : "One point so far"),
    label(right, HEIGHT - 4, "end", `${span && start.startsWith(end.slice(0, 10)) ? end.slice(11) : end} UTC`),
  );
}
