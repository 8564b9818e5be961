// An answer's grid follows Rows and Columns at once, so that the next key has a cell to go to.

function newCell(name, row, column) {
  const cell = document.createElement("td");
  const id = `${name}.${row}.${column}`;
  const ariaLabel = `Answer, row ${row + 1}, column ${column + 1}`;
  cell.append(Object.assign(document.createElement("input"), { id, name: id, ariaLabel }));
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
    // They keep their text, in case the number is only half typed.
    row.hidden = r >= height;
    [...row.cells].forEach((cell, c) => (cell.hidden = c >= width));
  }
  table.className = `grid ${height * width > 1 ? "brackets" : "single"}`;
}
