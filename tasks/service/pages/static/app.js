// Every page works without script. This adds to it.
import { enableDeadline } from "./deadline.js";
import { enableDrafts } from "./drafts.js";
import { enableEditor, prepareEditor } from "./editor.js";
import { enableFeedbackPreviews } from "./feedback.js";
import { enableForms } from "./forms.js";
import { enableGrids } from "./grid.js";
import { enableKeys } from "./keys.js";
import { unfold } from "./morph.js";
import { enableReadings } from "./readings.js";
import { ask, isPassing, pause } from "./requests.js";
import { enableRemembering, followSearches } from "./searches.js";
import { showTimes } from "./times.js";

async function refresh(address) {
  for (;;) {
    try {
      await (address ? ask(address) : pause(700));
      break;
    } catch (error) {
      if (!isPassing(error)) break;
      await pause(3000);
    }
  }
  location.reload();
}

function focusWhatTheAddressNames() {
  const target = document.getElementById(location.hash.slice(1));
  const field = target ?? document.querySelector("[data-first]");
  unfold(field);
  field?.focus({ preventScroll: true });
  if (field?.matches("input, .practice, .override, .found"))
    field.scrollIntoView({ block: "center" });
}

// Also after a form's reply has taken the page's place.
function prepare() {
  showTimes();
  prepareEditor();
  followSearches(showTimes);
  // So that a keyboard can scroll whatever is too wide.
  for (const box of document.querySelectorAll(".text, .scroll, .blocks, .reading")) {
    if (box.scrollWidth > box.clientWidth) box.tabIndex = 0;
  }
  document.querySelector("[data-leaves]")?.submit();
  const waiting = document.querySelector("[data-refresh]");
  if (waiting) refresh(waiting.dataset.refresh);
}

enableForms(prepare);
enableEditor();
enableFeedbackPreviews();
enableRemembering();
enableGrids();
enableKeys();
enableReadings();
enableDrafts();
enableDeadline();
prepare();
focusWhatTheAddressNames();

addEventListener("hashchange", focusWhatTheAddressNames);
// Back must not show a page from before its attempt was submitted.
addEventListener("pageshow", (event) => event.persisted && location.reload());
// Canvas sizes its frame to this.
new ResizeObserver(() => {
  const height = Math.ceil(document.body.getBoundingClientRect().height);
  parent.postMessage({ subject: "lti.frameResize", height }, "*");
}).observe(document.body);
