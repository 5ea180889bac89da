// One assertion: its verdict, and the reasons for it.

import { link } from "./address.js";
import { chart } from "./chart.js";
import { byId, element, fill, postText, setText } from "./dom.js";
import { VERDICTS, count, moment, percent, signed } from "./format.js";

const GONE = {
  merged: "This assertion was merged into another.",
  deleted: "Every post of this assertion has been deleted.",
  unknown: "There is no such assertion, or it is no longer remembered.",
  loading: "Loading…",
};
const STANCES = { deny: "denies", doubt: "doubts" };

export function showDetail(id, found) {
  const gone = GONE[found.status];
  setText(byId("identity"), gone ? id : `${id} · ${found.status}`);
  setText(byId("claim"), gone ?? (found.text || "(no text)"));
  byId("reasons").hidden = Boolean(gone);
  byId("merged").hidden = !found.merged_into;
  if (found.merged_into) byId("survivor").href = link({ id: found.merged_into });
  if (gone) return;

  byId("judgement").className = `verdict ${found.verdict}`;
  setText(byId("judgement"), VERDICTS[found.verdict]);
  setText(byId("chance"), percent(found.probability));
  const unchecked = found.claim < 0.5 ? "It reads as chatter, not a claim." : "An estimate from crowd behaviour.";
  setText(byId("basis"), found.labelled ? "It rests on a fact-check." : unchecked);
  const counts = {
    supporting: found.sources,
    independent: found.independent_sources,
    hedging: found.hedging_sources,
    disputing: found.disputing_sources,
  };
  fill(byId("counts"), Object.entries(counts), (pairs) =>
    pairs.map(([name, number]) => element("div", "", element("dt", "", name), element("dd", "", count(number)))),
  );

  fill(byId("chart"), [found.trail, byId("chart").clientWidth], ([points, width]) =>
    points.length ? [chart(points, width)] : [],
  );
  fill(byId("points").tBodies[0], found.trail, (points) => points.map(pointRow));
  fill(byId("evidence"), found.evidence, (parts) => evidenceRows(parts, found.meanings));
  fill(byId("scores"), found.scores, (scores) => scoreRows(scores, found.algorithm));
  const alone = Object.keys(found.scores).length < 2;
  setText(byId("scores-note"), alone ? "No other is running. The setting estimation.compare adds some." : "");
  fill(byId("supporting"), found.supporting_posts, postItems);
  fill(byId("disputing"), found.disputing_posts, postItems);
}

function pointRow({ time, probability, sources }) {
  return element("tr", "", ...[moment(time), percent(probability), count(sources)].map((text) => element("td", "", text)));
}

// `lean` runs from -1, wholly against, to 1.
function barRow(name, note, lean, figure) {
  const bar = element("span", lean < 0 ? "against" : "for");
  bar.style.width = `${50 * Math.abs(lean)}%`;
  const heading = element("th", "", name, element("small", "", ` ${note}`));
  heading.scope = "row";
  return element("tr", "", heading, element("td", "track", bar), element("td", "", figure));
}

function evidenceRows(evidence, meanings) {
  const parts = Object.entries(evidence).filter(([, odds]) => Math.abs(odds) >= 0.005);
  parts.sort(([, one], [, other]) => Math.abs(other) - Math.abs(one));
  const total = Object.values(evidence).reduce((sum, odds) => sum + odds, 0);
  const scale = Math.max(2, Math.abs(total), ...parts.map(([, odds]) => Math.abs(odds)));
  const sum = barRow("in all", "", total / scale, signed(total));
  sum.className = "total";
  return [...parts.map(([name, odds]) => barRow(name, meanings[name] ?? "", odds / scale, signed(odds))), sum];
}

function scoreRows(scores, headline) {
  return Object.entries(scores).map(([name, probability]) =>
    barRow(name, name === headline ? "Gives the verdict" : "", 2 * probability - 1, percent(probability)),
  );
}

function postItems(posts) {
  if (!posts.length) return [element("li", "none muted", "None.")];
  return posts.map(({ author, created_at, stance, text }) => {
    const when = [`${moment(created_at)} UTC`, STANCES[stance]].filter(Boolean).join(" · ");
    const origin = element("p", "muted", element("bdi", "", author || "Known from a repost"), ` · ${when}`);
    return element("li", "", postText("p", text), origin);
  });
}
