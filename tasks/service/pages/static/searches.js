// Class shows each question's mistakes as they are found.
import { morph } from "./morph.js";
import { askForPage, pause } from "./requests.js";

const WAIT_MILLISECONDS = 2000;

const isInUse = (form) =>
  form.contains(document.activeElement) ||
  [...form.querySelectorAll("input, textarea")].some((each) => each.value !== each.defaultValue);

export async function followSearches(onChange) {
  while (document.querySelector("[data-searching]")) {
    await pause(WAIT_MILLISECONDS);
    const page = document.hidden ? null : await askForPage(location.href).catch(() => null);
    for (const part of page ? document.querySelectorAll(".figures, .glance") : []) {
      const next = page.getElementById(part.id);
      // A form must go on standing for the mistake that it was typed for.
      if (!next || [...part.querySelectorAll("form")].some(isInUse)) continue;
      if (next.querySelector(".note") && !part.querySelector(".note")) part.open = true;
      morph(part, next);
    }
    onChange();
  }
}
