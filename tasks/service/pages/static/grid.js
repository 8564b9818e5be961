// Moving between a grid's cells, and pasting a whole array into it.
import { complain } from "./forms.js";
import { askForJson } from "./requests.js";
import { type } from "./typing.js";

const HASTY_MILLISECONDS = 500;
let lastEnter = -Infinity;

const rowsOf = (field) =>
  [...field.closest("table").rows].map((row) => [...row.querySelectorAll("input")]);

// Enter is not a submission, which would spend an attempt. With Shift, it goes back.
function moveByEnter(event) {
  const field = event.target;
  if (event.key !== "Enter" || event.isComposing) return;
  if (!field.matches(".grid input, .options input")) return;
  event.preventDefault();
  const all = [
    ...field.form.querySelectorAll(".grid input, .options input, .practice .primary, #submit"),
  ];
  all[all.indexOf(field) + (event.shiftKey ? -1 : 1)]?.focus();
}

function moveByArrows(event) {
  const field = event.target;
  if (!field.matches(".grid input") || event.shiftKey || event.altKey || event.isComposing) return;
  const rows = rowsOf(field);
  const r = rows.findIndex((row) => row.includes(field)),
    c = rows[r].indexOf(field);
  const next = {
    ArrowUp: rows[r - 1]?.[c],
    ArrowDown: rows[r + 1]?.[c],
    ArrowLeft: field.selectionEnd === 0 && rows[r][c - 1],
    ArrowRight: field.selectionStart === field.value.length && rows[r][c + 1],
  }[event.key];
  if (next) {
    event.preventDefault();
    next.focus();
  }
}

function fill(fields, cells) {
  fields.forEach((field, k) => {
    field.select();
    type(field, cells[k].trim());
  });
}

const sizeOf = (rows) => `${rows.length} by ${rows[0].length}`;

async function paste(event) {
  const field = event.target;
  if (!field.matches(".brackets input")) return;
  const text = event.clipboardData.getData("text").replace(/\r/g, "").replace(/\n+$/, "");
  if (!/[,;&\t\n]/.test(text) && !/^\s*\[/.test(text)) return;
  event.preventDefault();
  const isSheet =
    !/^\s*[[(\\$]/.test(text) && (text.includes("\t") || /^[^,;]*\n[^,;]*$/.test(text));
  const blocks = field.closest(".blocks");
  const pasted = isSheet
    ? text.split("\n").map((line) => line.split("\t"))
    : await askForJson("pasted", { text, language: blocks.dataset.language ?? "" }).catch(() => []);
  const rows = rowsOf(field),
    cells = pasted.flat();
  const isVector = pasted.length === 1 || pasted[0]?.length === 1;
  const isWhole = (fields) =>
    cells.length === fields.length && (isVector || pasted[0].length === rows[0].length);
  const everything = [...blocks.querySelectorAll("input")];
  const ownRow = rows.find((row) => row.includes(field));
  const ownColumn = rows.map((row) => row[ownRow.indexOf(field)]);
  const lines = pasted.length > 1 && isVector ? [ownColumn] : [ownRow, ownColumn];
  const fields = cells.length > 1 && [everything, rows.flat(), ...lines].find(isWhole);
  if (fields) {
    fill(fields, cells);
    field.focus();
    return;
  }
  // It does not fit, so nothing is dropped: it goes into this cell as it is.
  type(field, text.replace(/\s+/g, " "));
  if (cells.length > 1)
    complain(`What you pasted is ${sizeOf(pasted)}, but this array is ${sizeOf(rows)}.`, blocks);
}

// A key that is held down, or pressed once too often after the last cell, must not submit.
function guardSubmit(event) {
  if (event.key !== "Enter") return;
  const isHasty = event.repeat || event.timeStamp - lastEnter < HASTY_MILLISECONDS;
  lastEnter = event.timeStamp;
  if (isHasty && event.target.id === "submit") event.preventDefault();
}

export function enableGrids() {
  document.addEventListener("keydown", guardSubmit);
  document.addEventListener("keydown", moveByEnter);
  document.addEventListener("keydown", moveByArrows);
  document.addEventListener("paste", paste);
}
