// The editor's findings and the student's view, which follow each save and each response.
import { morph, unfold } from "./morph.js";
import { askForPage, whenIdle } from "./requests.js";

// Counts what makes a reply out of date.
let changes = 0;
let button = null;
let onOtherDraft = () => {};

function showFindings(page) {
  for (const slot of document.querySelectorAll("[data-later]")) {
    const next = page.getElementById(slot.id);
    const wasEmpty = !slot.textContent;
    if (next) morph(slot, next);
    else slot.replaceChildren();
    if (wasEmpty && slot.querySelector(".finding")) unfold(slot);
  }
}

async function check() {
  const form = document.getElementById("trial");
  if (!form) return;
  const body = new URLSearchParams(new FormData(form));
  if (button) body.set(button, "");
  const asked = changes;
  const page = await askForPage("edit-checks", body);
  if (changes !== asked) return;
  button = null;
  const revisionOf = (each) => each.getElementById("editor")?.dataset.revision;
  if (revisionOf(page) !== revisionOf(document)) return onOtherDraft();
  showFindings(page);
  delete document.getElementById("editor").dataset.checking;
}

const checkWhenIdle = whenIdle(check, 150);

// `name` is that of a button in the student's view.
export function checkSoon(name) {
  changes += 1;
  button = name || button;
  document.getElementById("editor").dataset.checking = "yes";
  checkWhenIdle();
}

// Keeps the question that is being edited in sight.
function follow({ target }) {
  const questions = [...document.querySelectorAll(".question-part")];
  const position = questions.indexOf(target.closest(".question-part"));
  const beside = document.getElementById("beside");
  if (!target.closest("#draft") || !beside) return;
  const shown = beside.querySelectorAll(".question")[position];
  const lowest = shown ? shown.offsetTop + shown.offsetHeight - beside.clientHeight : 0;
  beside.scrollTop = Math.min(lowest + 20, shown?.offsetTop ?? 0);
}

// `refresh` is called if someone else has changed the draft.
export function enableChecks(refresh) {
  onOtherDraft = refresh;
  document.addEventListener("focusin", follow);
  document.addEventListener("input", ({ target }) => target.form?.id === "trial" && checkSoon());
}
