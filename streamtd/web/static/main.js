// Asks the server for the view that the URL names, about once a second, and handles the controls.

import { current, link, query } from "./address.js";
import { showDetail } from "./detail.js";
import { byId } from "./dom.js";
import { showFilters, showLists } from "./lists.js";
import { showStatus } from "./status.js";

const POLL_MS = 1000;
const TYPING_MS = 150;
const PATIENCE_MS = 10_000;

let timer;
let latestRequest = 0;
let paused = false;
let opened = ""; // The id in the detail pane.
let opener = null; // The row that it was opened from.

async function load(isRefresh = false) {
  clearTimeout(timer);
  const request = ++latestRequest;
  const view = await fetch(`api/view?${query()}`, { signal: AbortSignal.timeout(PATIENCE_MS) })
    .then((response) => response.json())
    .catch(() => null);
  if (request !== latestRequest) return;
  if (!paused && !document.hidden) timer = setTimeout(load, POLL_MS, true);
  showStatus(view, paused);
  if (!view) return;
  showLists(view, isRefresh);
  if (opened) showDetail(opened, view.detail ?? { status: view.quiet_seconds === null ? "loading" : "unknown" });
}

function followAddress() {
  const state = current();
  showFilters(state);
  if (state.id !== opened) open(state.id);
  load();
}

function open(id) {
  const hadFocus = byId("detail").contains(document.activeElement);
  opener = (id && document.activeElement.closest(".row")) || opener;
  opened = id;
  byId("guide").hidden = Boolean(id);
  byId("detail").hidden = !id;
  if (id) {
    showDetail(id, { status: "loading" });
    byId("detail").scrollTop = 0;
    byId("detail").focus({ preventScroll: true });
    if (!byId("lists").offsetParent) scrollTo(0, 0); // On a phone it takes the place of the lists.
  } else if (hadFocus) {
    (opener?.isConnected ? opener : byId("ranked-title")).focus();
  }
}

function go(changes) {
  location.hash = link(changes);
}

byId("q").addEventListener("input", ({ target }) => {
  history.replaceState(null, "", link({ q: target.value, page: "" })); // Back does not retrace each letter.
  latestRequest++;
  clearTimeout(timer);
  timer = setTimeout(load, TYPING_MS);
});
for (const name of ["scope", "status", "verdict"]) {
  byId(name).addEventListener("change", ({ target }) => go({ [name]: target.value, page: "" }));
}
for (const button of [byId("previous"), byId("next")]) {
  button.addEventListener("click", () => {
    if (button.getAttribute("aria-disabled") === "true") return;
    go({ page: button.value });
    byId("ranked-title").focus();
  });
}
byId("close").addEventListener("click", () => go({ id: "" }));
byId("pause").addEventListener("click", () => {
  paused = !paused;
  load(true);
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select")) return;
  const typing = event.target === byId("q");
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "/" && !typing) {
    byId("q").select();
    byId("q").focus();
  } else if (event.key === "Escape" && opened && !typing) {
    go({ id: "" });
  } else if (step && (typing || event.target.matches(".row"))) {
    const stops = [byId("q"), ...document.querySelectorAll(".row")];
    stops[stops.indexOf(event.target) + step]?.focus();
  } else {
    return;
  }
  event.preventDefault();
});

document.addEventListener("visibilitychange", () => document.hidden || paused || load(true));
addEventListener("hashchange", followAddress);
followAddress();
