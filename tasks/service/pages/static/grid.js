// Moving between a grid's cells, and pasting a whole array into it.

const rowsOf = (field) => [...field.closest("table").rows].map((row) => [...row.querySelectorAll("input")]);

function move(event) {
  const field = event.target;
  // It would submit the form.
  if (field.matches(".options input") && event.key === "Enter") event.preventDefault();
  if (!field.matches(".grid input") || event.shiftKey || event.altKey || event.isComposing) return;
  const rows = rowsOf(field);
  const r = rows.findIndex((row) => row.includes(field)), c = rows[r].indexOf(field);
  const all = [...field.form.querySelectorAll(".grid input, .options input, button.primary")];
  const next = {
    ArrowUp: rows[r - 1]?.[c],
    ArrowDown: rows[r + 1]?.[c],
    ArrowLeft: field.selectionEnd === 0 && rows[r][c - 1],
    ArrowRight: field.selectionStart === field.value.length && rows[r][c + 1],
    // Not a submission, which would spend an attempt.
    Enter: all[all.indexOf(field) + 1],
  }[event.key];
  if (next) {
    event.preventDefault();
    next.focus();
  }
}

function put(field, text) {
  field.value = text;
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

async function paste(event, readArray) {
  const field = event.target;
  if (!field.matches(".brackets input")) return;
  const text = event.clipboardData.getData("text").replace(/\r/g, "").replace(/\n+$/, "");
  if (!/[,;&\t\n]/.test(text) && !/^\s*\[/.test(text)) return;
  event.preventDefault();
  const isSheet = !/^\s*[[(\\$]/.test(text) && (text.includes("\t") || /^[^,;]*\n[^,;]*$/.test(text));
  const pasted = isSheet ? text.split("\n").map((line) => line.split("\t")) : await readArray(text).catch(() => []);
  const rows = rowsOf(field), cells = pasted.flat();
  const isVector = pasted.length === 1 || pasted[0]?.length === 1;
  const isWhole = (fields) => cells.length === fields.length && (isVector || pasted[0].length === rows[0].length);
  const everything = [...field.closest(".blocks").querySelectorAll("input")];
  const ownRow = rows.find((row) => row.includes(field));
  const fields = cells.length > 1 && [everything, rows.flat(), ownRow].find(isWhole);
  if (fields) return fields.forEach((each, k) => put(each, cells[k].trim()));
  // It does not fit, so nothing is dropped: it goes into this cell as it is.
  field.setRangeText(text.replace(/\s+/g, " "), field.selectionStart, field.selectionEnd, "end");
  put(field, field.value);
}

export function enableGrids(main, readArray) {
  main.addEventListener("keydown", move);
  main.addEventListener("paste", (event) => paste(event, readArray));
}
