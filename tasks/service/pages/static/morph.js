// Makes part of the page like a newer one, and keeps the focus, the cursor and what is unfolded.

const keyOf = (node) => node.id || node.getAttribute?.("name") || "";
const areAlike = (old, next) => old.nodeName === next.nodeName && keyOf(old) === keyOf(next);

function morphAttributes(old, next) {
  const names = new Set([...old.getAttributeNames(), ...next.getAttributeNames()]);
  names.delete("open");
  for (const name of names) {
    if (!next.hasAttribute(name)) old.removeAttribute(name);
    else if (old.getAttribute(name) !== next.getAttribute(name))
      old.setAttribute(name, next.getAttribute(name));
  }
}

function morphChildren(old, next, isLeftAlone) {
  const wanted = [...next.childNodes];
  for (const child of [...old.childNodes])
    if (keyOf(child) && !wanted.some((each) => areAlike(child, each))) child.remove();
  // Nothing is moved, as that would lose the focus.
  let here = old.firstChild;
  for (const child of wanted) {
    let match = here;
    while (match && !areAlike(match, child) && !keyOf(match)) match = match.nextSibling;
    if (match && areAlike(match, child) && (match === here || keyOf(child))) {
      while (here !== match) here = removed(here);
      morph(match, child, isLeftAlone);
      here = match.nextSibling;
    } else {
      old.insertBefore(child, here);
    }
  }
  while (here) here = removed(here);
}

// Gives what followed it.
function removed(node) {
  const following = node.nextSibling;
  node.remove();
  return following;
}

export function morph(old, next, isLeftAlone = () => false) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== next.data) old.data = next.data;
    return;
  }
  if (isLeftAlone(old)) return;
  const { value, checked } = next;
  morphAttributes(old, next);
  if (!old.matches("textarea")) morphChildren(old, next, isLeftAlone);
  if (old.matches("input:not([type=file]), textarea, select") && old.value !== value)
    old.value = value;
  if (old.matches("input")) old.checked = checked;
}

export function unfold(element) {
  for (let fold = element?.closest("details"); fold; fold = fold.parentElement.closest("details"))
    fold.open = true;
}
