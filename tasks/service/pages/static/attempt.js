// A form of responses: how each cell is read, its draft, and what the service refuses.
import { ask, complain, pause, valuesOf, whenIdle } from "./requests.js";

// A submission waits no longer than this for its readings, since a deadline may be near.
const READING_PATIENCE = 1000;

const draftForm = () => document.querySelector("[data-draft]");
const cellsOf = (form) => [...form.querySelectorAll(".grid input, .options input:checked")];
const typingIn = (form) => JSON.stringify(cellsOf(form).map((field) => [field.name, field.value]));

async function showReadings(form) {
  if (!form.querySelector("input[data-changed]")) return;
  const changed = [...form.querySelectorAll("input[data-changed], input[type=hidden]")];
  const values = Object.fromEntries(changed.map((field) => [field.name, field.value]));
  const readings = await (await ask(form.dataset.readings, values)).json();
  for (const [name, reading] of form.isConnected ? Object.entries(readings) : []) {
    const field = form.elements[name];
    if (field.value === values[name]) delete field.dataset.changed;
    document.getElementById(`read-${name}`).innerHTML = reading;
    field.ariaInvalid = String(reading.includes('class="unreadable"'));
  }
}

// Each sending has a number, so that the service can tell when one has been overtaken.
export function nextSending(form) {
  form.elements.sequence.value = Number(form.elements.sequence.value) + 1;
  return valuesOf(form);
}

export function showRefusal(form, error) {
  const note = form.querySelector("#refused");
  const isNew = note.hidden;
  note.querySelector("span").textContent = error.message;
  note.dataset.revision = error.revision;
  for (const choice of note.querySelectorAll("[data-refusal]")) {
    choice.hidden = !choice.dataset.refusal.split(" ").includes(error.refusal);
  }
  note.hidden = false;
  form.querySelector("#saved").textContent = "";
  if (isNew) note.scrollIntoView({ block: "nearest" });
}

export async function saveDraft(form = draftForm(), options = {}) {
  if (!form?.isConnected || !form.dataset.unsaved || form.dataset.busy) return;
  const typing = typingIn(form), status = form.querySelector("#saved");
  try {
    await ask(form.dataset.draft, nextSending(form), options);
    form.querySelector("#refused").hidden = true;
    form.elements.replaces.value = "";
    if (typing === typingIn(form)) delete form.dataset.unsaved;
    status.textContent = form.dataset.unsaved ? "" : "Draft saved";
  } catch (error) {
    if (error.refusal) {
      // The service has kept it.
      if (typing === typingIn(form)) delete form.dataset.unsaved;
      return showRefusal(form, error);
    }
    status.textContent = `Draft not saved. ${error.message}`;
    if (!(error.status < 429)) setTimeout(() => draftSoon(form), 3000);
  }
}

export const hasUnsavedTyping = () => Boolean(draftForm()?.dataset.unsaved);
export const draftSoon = whenIdle(saveDraft, 700);
// The draft says so if the connection has gone.
const readSoon = whenIdle((form) => showReadings(form).catch((error) => error.status && complain(error)), 180);

// An attempt can be the only one, so a slip of the finger must not spend it.
export async function warnOfSlips(form) {
  if (!form.dataset.draft) return;
  // The second half of a double click is no answer to a warning.
  if (form.dataset.warned && Date.now() - form.dataset.warned > 600) return;
  await Promise.race([showReadings(form).catch(() => {}), pause(READING_PATIENCE)]);
  const isBlank = cellsOf(form).every((field) => !field.value.trim());
  const isUnreadable = form.querySelector(".unreadable");
  if (!isBlank && !isUnreadable && !form.querySelector(".advice")) return;
  form.dataset.warned ??= Date.now();
  if (isBlank) throw new Error("Nothing is entered yet. Submit again to send a blank attempt.");
  if (!isUnreadable) throw new Error("A cell has a note on how it is written. Mend it, or submit again to send it as it is.");
  throw new Error("A cell cannot be read, and would earn nothing. Mend it, or submit again to send it as it is.");
}

function replaceNewerTyping(form) {
  form.elements.revision.value = form.querySelector("#refused").dataset.revision;
  form.elements.replaces.value = "yes";
  form.dataset.unsaved = "yes";
  saveDraft(form);
}

export function enableAttempts(main) {
  main.addEventListener("input", ({ target: field }) => {
    const form = field.form;
    delete form.dataset.warned;
    if (form.dataset.readings && field.matches(".grid input")) {
      field.dataset.changed = "yes";
      readSoon(form);
    }
    if (form.dataset.draft) {
      form.dataset.unsaved = "yes";
      form.querySelector("#saved").textContent = "";
      draftSoon(form);
    }
  });
  main.addEventListener("click", ({ target }) => {
    if (target.matches("#refused button")) replaceNewerTyping(target.form);
  });
  document.addEventListener("visibilitychange", () => saveDraft(draftForm(), { keepalive: true }));
  addEventListener("online", () => {
    saveDraft();
    if (draftForm()) readSoon(draftForm());
  });
}
