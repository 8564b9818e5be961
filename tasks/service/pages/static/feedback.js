// Shows a teacher's words as a student will see them.
import { askForJson, whenIdle } from "./requests.js";

async function preview(field) {
  const shown = field.closest("div").querySelector(".preview");
  shown.innerHTML = field.value ? await askForJson("preview", { text: field.value }) : "";
  // Plain words need no preview.
  shown.hidden = shown.textContent === field.value.trim();
}

const previewSoon = whenIdle(preview, 300);

export function enableFeedbackPreviews() {
  document.addEventListener("input", ({ target: field }) => {
    if ("preview" in field.dataset) previewSoon(field);
  });
}
