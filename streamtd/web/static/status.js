// Whether what the page shows is current.

import { byId, setText } from "./dom.js";
import { duration } from "./format.js";

const QUIET_SECONDS = 15;
const KEEPS_TRYING = "What you see may be out of date. The page keeps trying.";

// `view` is null when the page's own server did not answer.
export function showStatus(view, paused) {
  const [tone, word, notice] = describe(view, paused);
  byId("pulse").className = tone;
  setText(byId("pulse"), word);
  setText(byId("notice"), notice ?? "");
  setText(byId("pause"), paused ? "Resume" : "Pause");
  if (view) byId("simulated").hidden = !view.simulated;
}

function describe(view, paused) {
  if (paused) return ["", "Paused"];
  if (!view) return ["broken", "Disconnected", `The page's server is not answering. ${KEEPS_TRYING}`];
  if (view.problem) return ["broken", "Not updating", `Can't read the verdicts (${view.problem}). ${KEEPS_TRYING}`];
  if (view.quiet_seconds === null) return ["", "Loading…"];
  if (view.quiet_seconds < QUIET_SECONDS) return view.has_moved ? ["live", "Live"] : ["", "Connected"];
  const notice = "No verdict is changing: the daemon is stopped or restarting, or no posts are arriving.";
  return ["", `Quiet for ${duration(view.quiet_seconds)}`, notice];
}
