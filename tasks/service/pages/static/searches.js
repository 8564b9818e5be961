// Class shows each question's mistakes as they are found.
import { morph } from "./morph.js";
import { askForPage, pause } from "./requests.js";

const WAIT_MILLISECONDS = 2000;
const typed = history.state?.typed ?? {};

const formsIn = (part) => [...part.querySelectorAll("[data-remembered]")];
const fieldsOf = (form) => [...form.querySelectorAll("input:not([type=hidden]), textarea")];
const keyOf = (field) => `${field.form.dataset.remembered} ${field.name}`;
const mistakesIn = (part) => String(formsIn(part).map((form) => form.dataset.remembered));

// Adding one case leaves the page, and must not lose what was typed for the others.
function restoreTyping() {
  for (const field of formsIn(document).flatMap(fieldsOf)) {
    field.value = typed[keyOf(field)] ?? field.value;
    if (field.value) field.closest("details").open = true;
  }
}

function update(part, next) {
  const isInUse = formsIn(part).some((form) => form.contains(document.activeElement));
  const status = part.querySelector("[data-searching]");
  if (!isInUse) {
    if (next.querySelector(".note") && !part.querySelector(".note")) part.open = true;
    morph(part, next);
  } else if (!next.querySelector("[data-searching]") && mistakesIn(part) === mistakesIn(next)) {
    // Otherwise it waits, so that the form goes on standing for the mistake that it is typed for.
    status?.remove();
  }
}

export async function followSearches(onChange) {
  restoreTyping();
  while (document.querySelector("[data-searching]")) {
    await pause(WAIT_MILLISECONDS);
    const page = document.hidden ? null : await askForPage(location.href).catch(() => null);
    for (const part of page ? document.querySelectorAll(".figures, .glance") : [])
      if (page.getElementById(part.id)) update(part, page.getElementById(part.id));
    restoreTyping();
    onChange();
  }
}

// It goes into the history, since a page in another site's frame may be allowed no storage.
export function enableRemembering() {
  let sent = null;
  document.addEventListener("submit", ({ target: form }) => (sent = form));
  document.addEventListener("input", ({ target: field }) => {
    if (field.form?.dataset.remembered) typed[keyOf(field)] = field.value;
  });
  addEventListener("beforeunload", () => {
    for (const field of sent?.dataset.remembered ? fieldsOf(sent) : []) delete typed[keyOf(field)];
    if (formsIn(document).length) history.replaceState({ typed }, "");
  });
}
