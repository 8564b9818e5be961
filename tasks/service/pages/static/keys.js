// On a touch screen, a row of keys under the question that is being answered.
import { type } from "./typing.js";

const row = Object.assign(document.createElement("div"), {
  className: "keys",
  role: "toolbar",
  ariaLabel: "Symbols",
});
let field;

function press(before, after) {
  const { selectionStart: start, selectionEnd: end, value } = field;
  const inside = after ? value.slice(start, end) : "";
  type(field, before + inside + after);
  const cursor = start + before.length + inside.length;
  field.setSelectionRange(cursor, cursor);
}

function keyFor([label, before, after]) {
  const key = Object.assign(document.createElement("button"), {
    type: "button",
    textContent: label,
    tabIndex: -1,
  });
  // The cell keeps the focus, and so the phone keeps its keyboard.
  key.addEventListener("mousedown", (event) => event.preventDefault());
  key.addEventListener("click", () => press(before, after));
  return key;
}

export function enableKeys() {
  if (!matchMedia("(any-pointer: coarse)").matches) return;
  document.addEventListener("focusin", ({ target }) => {
    const blocks = target.matches(".grid input") && target.closest("[data-keys]");
    if (!blocks) return;
    field = target;
    row.replaceChildren(...JSON.parse(blocks.dataset.keys).map(keyFor));
    (
      target.closest(".paragraph, .text table:not(.grid)") ??
      target.closest(".placed") ??
      blocks
    ).after(row);
  });
}
