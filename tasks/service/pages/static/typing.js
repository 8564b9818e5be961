// Puts text in a field as if it were typed over the selection. Undo can take back no other change.
export function type(field, text) {
  field.focus();
  document.execCommand("insertText", false, text);
}
