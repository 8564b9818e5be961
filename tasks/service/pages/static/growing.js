// The editor's grids and lists grow at once, so that the next key has a field to go to.

// What was in the cells of a grid that shrank, in case it grows again.
const cutOff = new Map();

function newCell(name, row, column) {
  const cell = document.createElement("td");
  const id = `${name}.${row}.${column}`;
  const ariaLabel = `Answer, row ${row + 1}, column ${column + 1}`;
  cell.append(Object.assign(document.createElement("input"), { id, name: id, ariaLabel }));
  cell.firstChild.value = cutOff.get(id) ?? "";
  return cell;
}

export function resize(answer) {
  const sizes = [...answer.querySelectorAll(".size input")];
  if (!sizes.every((each) => each.value && each.validity.valid)) return;
  const [height, width] = sizes.map((each) => each.valueAsNumber);
  const table = answer.querySelector("table");
  while (table.rows.length < height) table.insertRow();
  for (const [r, row] of [...table.rows].entries()) {
    while (row.cells.length < width) row.append(newCell(answer.id, r, row.cells.length));
    row.hidden = r >= height;
    [...row.cells].forEach((cell, c) => (cell.hidden = c >= width));
  }
  for (const field of table.querySelectorAll("[hidden] input")) cutOff.set(field.id, field.value);
  table.className = `grid ${height * width > 1 ? "brackets" : "single"}`;
}

export const forgetCells = () => cutOff.clear();

// After a list's last row, which has just been typed in.
export function addEmptyRow(row) {
  const [, list, position] = row.id.match(/(.*)\.(\d+)$/);
  const copy = row.cloneNode(true);
  for (const element of [copy, ...copy.querySelectorAll("*")]) {
    for (const { name, value } of [...element.attributes])
      element.setAttribute(name, value.replaceAll(row.id, `${list}.${Number(position) + 1}`));
    if (element.matches("input, textarea, select")) element.value = "";
  }
  copy.ariaLabel = row.ariaLabel.replace(/\d+$/, Number(position) + 2);
  row.after(copy);
}
