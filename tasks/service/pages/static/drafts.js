// Saves an attempt as it is typed, and says whether it is saved.
import { hasNoSlips } from "./readings.js";
import { ask, isPassing, whenIdle } from "./requests.js";

// The second half of a double click is no answer to a warning.
const DOUBLE_CLICK_MILLISECONDS = 600;

const draftForm = document.querySelector("[data-draft]");
let typingCount = 0;

export const hasUnsavedTyping = () => Boolean(draftForm?.dataset.unsaved);

function say(words, isTrouble = false) {
  const status = document.querySelector("#saved");
  status.textContent = words;
  status.classList.toggle("trouble", isTrouble);
}

// Each sending has a number, so that the service can tell when one has been overtaken.
function number(form, data) {
  form.elements.sequence.value = Number(form.elements.sequence.value) + 1;
  data.set("sequence", form.elements.sequence.value);
  return data;
}

export function beforeSending(form, data) {
  number(form, data);
  if (hasNoSlips(form)) data.set("has_no_slips", "yes");
}

export function afterRefusal(form, error) {
  if (!error.refusal) return saveSoon();
  const note = form.querySelector("#refused");
  const isNew = note.hidden;
  note.querySelector("p").textContent = error.message;
  note.dataset.revision = error.revision;
  for (const choice of note.querySelectorAll("[data-refusal]")) {
    choice.hidden = !choice.dataset.refusal.split(" ").includes(error.refusal);
  }
  note.hidden = false;
  // The service has kept it.
  delete form.dataset.unsaved;
  say("Not saved to this attempt", true);
  if (isNew) note.scrollIntoView({ block: "nearest" });
}

export async function save(options = {}) {
  const form = draftForm;
  if (!hasUnsavedTyping() || form.dataset.busy) return;
  const count = typingCount;
  try {
    await ask(form.dataset.draft, new URLSearchParams(number(form, new FormData(form))), options);
    form.querySelector("#refused").hidden = true;
    form.elements.replaces.value = "";
    if (count !== typingCount) return;
    delete form.dataset.unsaved;
    say("Draft saved");
  } catch (error) {
    if (error.refusal) afterRefusal(form, error);
    else say(`Draft not saved. ${error.message}`, true);
    if (count !== typingCount) form.dataset.unsaved = "yes";
    // A session that has ended is back once the activity is opened again.
    if (isPassing(error) || error.status === 401) setTimeout(saveSoon, 3000);
  }
}

const saveSoon = whenIdle(save, 700);

function noteTyping() {
  typingCount += 1;
  draftForm.dataset.unsaved = "yes";
  if (!document.querySelector("#saved.trouble")) say("Saving…");
  saveSoon();
}

function replaceNewerTyping() {
  draftForm.elements.revision.value = draftForm.querySelector("#refused").dataset.revision;
  draftForm.elements.replaces.value = "yes";
  noteTyping();
  save();
}

async function saveBeforeLeaving(event) {
  const link = event.target.closest("a[href]:not([href^='#'], [target])");
  if (!link || !hasUnsavedTyping()) return;
  event.preventDefault();
  await save();
  location.assign(link.href);
}

function holdButtonsBriefly() {
  const buttons = draftForm.querySelectorAll("#submit, #slips button");
  buttons.forEach((button) => (button.disabled = true));
  setTimeout(
    () => buttons.forEach((button) => (button.disabled = false)),
    DOUBLE_CLICK_MILLISECONDS,
  );
}

export function enableDrafts() {
  if (!draftForm) return;
  if (draftForm.querySelector("#slips")) holdButtonsBriefly();
  draftForm.addEventListener("input", noteTyping);
  draftForm.querySelector("#refused button").addEventListener("click", replaceNewerTyping);
  document.addEventListener("click", saveBeforeLeaving);
  document.addEventListener("visibilitychange", () => save({ keepalive: true }));
  addEventListener("online", () => save());
  addEventListener("beforeunload", (event) => {
    if (!hasUnsavedTyping()) return;
    save({ keepalive: true });
    event.preventDefault();
  });
}
