// The draft saves itself. Each save sends the whole form, and its reply is the page as it now is.
// A reply is shown only if nothing was typed meanwhile. Otherwise the form is simply sent again.
import { checkSoon, enableChecks } from "./checks.js";
import { clearComplaint, complain, goTo } from "./forms.js";
import { addEmptyRow, forgetCells, resize } from "./growing.js";
import { morph, unfold } from "./morph.js";
import { ask, askForPage, asPage, isPassing, whenIdle } from "./requests.js";
import { type } from "./typing.js";

const RETRY_MILLISECONDS = 3000;
// Browsers finish a request after its page has gone only if it is smaller than 64 kB.
const MOST_KEPT_ALIVE = 60_000;

let edits = 0;
let savedEdits = 0;
let hasFailed = false;
let mayLeave = false;
let earlyKeys = "";
// The names of the form's buttons that were pressed since it was last shown afresh.
const pressed = new Set();
let queue = Promise.resolve();
let pointerIsUp = Promise.resolve();

const byId = (id) => document.getElementById(id);
const inTurn = (work) => (queue = queue.catch(() => {}).then(work));

function sending() {
  const body = new URLSearchParams(new FormData(byId("draft")));
  body.set("sequence", edits);
  for (const name of pressed) body.set(name, "");
  return { action: byId("draft").getAttribute("action"), body: String(body) };
}

function say(words, isTrouble = false) {
  byId("draft-state").textContent = words;
  byId("draft-state").classList.toggle("trouble", isTrouble);
}

function show(page, wasPressed) {
  const [editor, next] = [byId("editor"), page.getElementById("editor")];
  if (!next) return goTo("edit");
  const isElsewhere = editor.dataset.address !== next.dataset.address;
  // An import's report stays while it is being worked through.
  const keepsNotes = !wasPressed && byId("notes").children.length > 1;
  if (wasPressed) forgetCells();
  const isLeftAlone = (each) => "later" in each.dataset || (each.id === "notes" && keepsNotes);
  if (isElsewhere) editor.replaceWith(next);
  else morph(editor, next, isLeftAlone);
  history.replaceState(null, "", next.dataset.address);
  document.querySelectorAll(".clash").forEach(unfold);
  checkSoon();
}

// Keys that are pressed after Add, before the new field has come.
function keepEarlyKey(event) {
  const isAdding = event.target.name?.startsWith("do.add.") && pressed.has(event.target.name);
  if (!isAdding || event.key.length > 1 || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  earlyKeys += event.key;
}

function focusWhatIsNew(names) {
  const keys = earlyKeys;
  earlyKeys = "";
  if (document.activeElement.matches("input, textarea, select")) return;
  if (names.includes("do.add.problem")) byId("problem.title").focus();
  else if (names.includes("do.add.question"))
    [...document.querySelectorAll(".question-part")].at(-1).querySelector("textarea").focus();
  if (keys) type(document.activeElement, keys);
}

async function save() {
  while (edits !== savedEdits) {
    const [sent, { action, body }] = [edits, sending()];
    let page;
    try {
      page = await askForPage(action, new URLSearchParams(body));
    } catch (error) {
      hasFailed = true;
      say(`Not saved. ${error.message}`, true);
      if (isPassing(error)) setTimeout(saveSoon, RETRY_MILLISECONDS);
      else pressed.clear();
      throw error;
    }
    hasFailed = false;
    // A button that moved between being pressed and let go would lose its click.
    await pointerIsUp;
    if (edits !== sent) continue;
    const names = [...pressed];
    savedEdits = sent;
    pressed.clear();
    show(page, names.length > 0);
    focusWhatIsNew(names);
  }
}

const saveNow = () => inTurn(save);
const saveSoon = whenIdle(saveNow, 300);

function edited() {
  edits += 1;
  byId("undo").disabled = false;
  if (!hasFailed) say("Saving…");
}

// Saving a form that has no changes brings in everyone else's.
function refresh() {
  edits += 1;
  saveSoon();
}

// Undo, an upload and the like, once all typing is saved.
async function sendOther(form, button) {
  const file = form.elements.upload;
  try {
    await save();
    // An Undo just before this one may have brought another problem's page.
    if (button?.id) [form, button] = [byId(button.id).form, byId(button.id)];
    const [data, sent] = [new FormData(form, button), edits];
    const action = button?.getAttribute("formaction") ?? form.getAttribute("action");
    const reply = await ask(action, file ? data : new URLSearchParams(data));
    if (reply.headers.has("Go-To")) return goTo(reply.headers.get("Go-To"));
    const page = await asPage(reply);
    byId("file-menu").open = false;
    if (edits === sent) show(page, true);
  } catch (error) {
    complain(error.message, file ?? button ?? form);
  } finally {
    if (file) file.value = "";
  }
}

function submit(event) {
  const { target: form, submitter: button } = event;
  if (!form.closest("#editor")) return;
  event.preventDefault();
  clearComplaint();
  if (button?.dataset.asks && !confirm(button.dataset.asks)) return;
  if (form.id === "draft") {
    if (button?.name) pressed.add(button.name);
    edited();
    saveNow().catch(() => {});
  } else if (form.id === "trial" && !button?.hasAttribute("formaction")) {
    checkSoon(button?.name);
  } else {
    inTurn(() => sendOther(form, button));
  }
}

function click(event) {
  if (!byId("editor")) return;
  // After Remove, another row's button may stand under the second click of a double one.
  if (event.detail > 1 && event.target.closest("#draft button")) return event.preventDefault();
  const link = event.target.closest("a[href]:not([href^='#'])");
  if (!event.target.closest("#file-menu")) byId("file-menu").open = false;
  if (!link || edits === savedEdits || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  saveNow().then(
    () => location.assign(link.href),
    () => {
      mayLeave = confirm("Your last changes are not saved. Leave anyway?");
      if (mayLeave) location.assign(link.href);
    },
  );
}

function leave(event) {
  if (edits === savedEdits || !byId("draft")) return;
  const { action, body } = sending();
  // For after a reload or Back. A page in another site's frame may be allowed no storage.
  history.replaceState({ unsent: { action, body } }, "");
  const keepalive = body.length < MOST_KEPT_ALIVE;
  ask(action, new URLSearchParams(body), { keepalive }).catch(() => {});
  if ((hasFailed || !keepalive) && !mayLeave) event.preventDefault();
}

async function sendWhatWasLeft() {
  const unsent = history.state?.unsent;
  if (!unsent) return;
  await ask(unsent.action, new URLSearchParams(unsent.body)).catch((error) =>
    complain(`What you typed last was not saved. ${error.message}`, byId("notes")),
  );
  refresh();
}

// Also after a form's reply has taken the page's place.
export function prepareEditor() {
  if (!byId("draft")) return;
  // A reload then shows the same problem, and no notice that is out of date.
  if (/[?&]version=/.test(location.search))
    history.replaceState(null, "", byId("editor").dataset.address);
  inTurn(sendWhatWasLeft);
  const fields = [...byId("draft").querySelectorAll("input:not([type=file]), textarea")];
  // It was typed before this script had loaded.
  if (fields.some((field) => field.value !== field.defaultValue)) refresh();
}

export function enableEditor() {
  enableChecks(refresh);
  document.addEventListener("input", ({ target: field }) => {
    if (field.form?.id !== "draft") return;
    if (field.closest(".size")) resize(field.closest(".answer"));
    const row = field.closest(".spare");
    if (row && !row.nextElementSibling.matches(".spare")) addEmptyRow(row);
    edited();
    saveSoon();
  });
  // So that a new empty row is there by the time that it is needed.
  document.addEventListener("change", ({ target: field }) => {
    if (field.form?.id === "draft" && !field.closest(".size")) saveNow().catch(() => {});
  });
  document.addEventListener("pointerdown", ({ target }) => {
    if (!target.closest("button, summary, a")) return;
    pointerIsUp = new Promise((resolve) => {
      for (const kind of ["pointerup", "pointercancel"])
        addEventListener(kind, () => setTimeout(resolve), { once: true });
    });
  });
  document.addEventListener("keydown", keepEarlyKey);
  document.addEventListener("submit", submit);
  document.addEventListener("click", click);
  addEventListener("beforeunload", leave);
  addEventListener("online", () => byId("draft") && saveSoon());
  addEventListener("focus", () => byId("draft") && checkSoon());
}
