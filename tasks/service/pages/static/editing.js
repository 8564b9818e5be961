// Shows a teacher's words as a student will see them.
import { askForJson, whenIdle } from "./requests.js";

async function typeset(field) {
  if (!field.isConnected) return;
  const values = {
    ...Object.fromEntries(new FormData(field.form)),
    upload: "",
    field: field.name,
    problem: field.dataset.typeset,
  };
  const shown = document.getElementById(`typeset-${field.name}`);
  shown.innerHTML = field.value ? await askForJson("typeset", values) : "";
}

async function preview(field) {
  const shown = field.closest("div").querySelector(".preview");
  shown.innerHTML = field.value ? await askForJson("preview", { text: field.value }) : "";
  // Plain words need no preview.
  shown.hidden = shown.textContent === field.value.trim();
}

const typesetSoon = whenIdle(typeset, 300);
const previewSoon = whenIdle(preview, 300);

export function typesetAll() {
  for (const field of document.querySelectorAll("[data-typeset]")) typeset(field).catch(() => {});
}

export function enableEditing() {
  document.addEventListener("input", ({ target: field }) => {
    if ("typeset" in field.dataset) typesetSoon(field);
    if ("preview" in field.dataset) previewSoon(field);
  });
}
