// Shows how each cell is read, as it is typed.
import { askForJson, whenIdle } from "./requests.js";

function show(field, reading) {
  const remark = document.getElementById(`remark-${field.name}`);
  document.getElementById(`read-${field.name}`).innerHTML = reading.math;
  remark.querySelector("span").textContent = reading.remark;
  remark.className = `remark ${reading.is_unreadable ? "unreadable" : "advice"}`;
  remark.role = "status";
  remark.hidden = !reading.remark;
  field.ariaInvalid = String(reading.is_unreadable);
}

async function read(form) {
  if (!form.querySelector("input[data-changed]")) return;
  const fields = [...form.querySelectorAll("input[data-changed], input[type=hidden]")];
  const values = Object.fromEntries(fields.map((field) => [field.name, field.value]));
  const readings = await askForJson(form.dataset.readings, values);
  for (const [name, reading] of form.isConnected ? Object.entries(readings) : []) {
    const field = form.elements[name];
    if (field.value === values[name]) delete field.dataset.changed;
    show(field, reading);
  }
}

const readSoon = whenIdle(read, 180);

// Whether every cell is filled in, and known to be read with no remark.
export function hasNoSlips(form) {
  const isFilled = [...form.querySelectorAll(".grid input")].every((field) => field.value.trim());
  const isChosen = [...form.querySelectorAll(".options")].every((each) =>
    each.querySelector(":checked"),
  );
  return isFilled && isChosen && !form.querySelector("[data-changed], .remark:not([hidden])");
}

// Marks and warnings are of what was there before.
function clearWhatIsOutdated(field) {
  const problem = field.closest(".problem");
  problem.querySelectorAll(".verdict, .feedback, .checked").forEach((each) => each.remove());
  for (const badge of problem.querySelectorAll(".badge"))
    badge.textContent = badge.dataset.unmarked;
  const id = field.closest(".options")?.querySelector("[id]").id ?? field.id;
  document.querySelector(`#slips [data-field="${id}"]`)?.remove();
  if (!document.querySelector("#slips [data-field]")) document.querySelector("#slips")?.remove();
}

export function enableReadings() {
  document.addEventListener("input", ({ target: field }) => {
    if (!field.form?.dataset.readings) return;
    clearWhatIsOutdated(field);
    if (field.matches(".grid input")) {
      field.dataset.changed = "yes";
      readSoon(field.form);
    }
  });
  addEventListener("online", () => document.querySelectorAll("[data-readings]").forEach(readSoon));
}
