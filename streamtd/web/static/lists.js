// The two lists of assertions, and the filters over them.

import { current, link } from "./address.js";
import { byId, element, fill, postText, setText } from "./dom.js";
import { VERDICTS, count, duration, percent } from "./format.js";

export function showFilters(state) {
  if (byId("q").value !== state.q) byId("q").value = state.q;
  byId("scope").value = state.scope;
  byId("status").value = state.status;
  for (const radio of byId("verdict").querySelectorAll("input")) radio.checked = radio.value === state.verdict;
}

export function showLists(view, isRefresh) {
  const state = current();
  const scopes = [...new Set(["", ...view.scopes, state.scope])];
  fill(byId("scope"), scopes, () => scopes.map((name) => new Option(name || "All scopes", name)));
  byId("scope").value = state.scope;
  const all = Object.values(view.counts).reduce((sum, number) => sum + number, 0);
  for (const radio of byId("verdict").querySelectorAll("input")) {
    setText(radio.nextElementSibling, count(radio.value ? (view.counts[radio.value] ?? 0) : all));
  }

  const withScope = view.scopes.length > 1 && !state.scope;
  showRows(byId("spreading"), view.spreading, (row) => spreadingRow(row, withScope), isRefresh);
  showRows(byId("ranked"), view.assertions, (row) => rankedRow(row, withScope), isRefresh);

  byId("spreading-empty").hidden = view.spreading.length > 0;
  byId("ranked-empty").hidden = view.found > 0;
  setText(byId("ranked-empty"), view.total ? "No assertion matches." : "No verdicts yet.");

  byId("pager").hidden = view.pages === 1;
  setText(byId("place"), `Page ${count(view.page)} of ${count(view.pages)}`);
  for (const [id, page] of [["previous", view.page - 1], ["next", view.page + 1]]) {
    byId(id).value = page;
    byId(id).setAttribute("aria-disabled", page < 1 || page > view.pages); // `disabled` would drop the focus.
  }
}

// The row with the focus is never moved or, on a refresh, removed: either would take the focus from it.
function showRows(list, rows, content, isRefresh) {
  const existing = new Map([...list.children].map((item) => [item.dataset.id, item]));
  const opened = current().id;
  const items = rows.map((row) => {
    const item = existing.get(row.assertion_id) ?? element("li", "", element("a", "row"));
    item.dataset.id = row.assertion_id;
    item.className = "";
    item.firstChild.href = link({ id: row.assertion_id });
    item.firstChild.setAttribute("aria-current", row.assertion_id === opened);
    const fresh = content(row);
    fill(item.firstChild, fresh.map((part) => part.textContent), () => fresh);
    return item;
  });
  const focused = [...list.children].find((item) => item.contains(document.activeElement));
  if (focused && isRefresh && !items.includes(focused) && focused.firstChild.matches(":focus-visible")) {
    focused.className = "departed";
    items.splice([...list.children].indexOf(focused), 0, focused);
  }
  if (items.length === list.children.length && items.every((item, at) => item === list.children[at])) return;

  const at = items.indexOf(focused);
  if (at < 0) return list.replaceChildren(...items);
  const wasInView = isInView(focused);
  for (const item of existing.values()) if (item !== focused) item.remove();
  focused.before(...items.slice(0, at));
  focused.after(...items.slice(at + 1));
  if (wasInView) focused.scrollIntoView({ block: "nearest" });
}

function isInView(node) {
  const { top, bottom } = node.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

const joined = (facts) => facts.filter(Boolean).map((fact) => fact.replaceAll(" ", "\u00a0")).join(" · ");
const claim = (row) => postText("span", row.text || "(no text)");

function spreadingRow(row, withScope) {
  const facts = [`in ${duration(row.span / 1000)}`, withScope && row.scope];
  return [element("b", "figure", `+${count(row.gain)}`), claim(row), element("span", "facts", joined(facts))];
}

function rankedRow(row, withScope) {
  const facts = [
    `P(true) ${percent(row.probability)}`,
    `${count(row.independent_sources)} independent`,
    `${count(row.disputing_sources)} disputing`,
    row.labelled && "fact-checked",
    row.status === "expired" && "expired",
    withScope && row.scope,
  ];
  const verdict = element("span", `verdict ${row.verdict}`, VERDICTS[row.verdict]);
  return [
    element("b", "figure", count(row.sources), element("small", "", row.sources === 1 ? " account" : " accounts")),
    claim(row),
    element("span", "facts", verdict, ` · ${joined(facts)}`),
  ];
}
