// Sends forms in the background, so that a refusal or a lost connection leaves the typing in place.
import { afterRefusal, beforeSending } from "./drafts.js";
import { ask, asPage } from "./requests.js";

let hasUnsavedEdits = false;

// It stands beside what it is about, until the form is next used.
export function complain(words, beside) {
  clearComplaint();
  const note = Object.assign(document.createElement("p"), {
    id: "complaint",
    className: "finding error",
    role: "alert",
    textContent: words,
  });
  (beside.closest(".row") ?? beside).after(note);
  note.scrollIntoView({ block: "nearest" });
}

export const clearComplaint = () => document.querySelector("#complaint")?.remove();

export function goTo(path) {
  const { pathname, search, href } = new URL(path, location);
  hasUnsavedEdits = false;
  if (pathname !== location.pathname) return location.assign(href);
  if (search !== location.search) return location.replace(href);
  // Changing only the fragment would load nothing.
  history.replaceState(null, "", href);
  location.reload();
}

// A reload keeps the place, but a result begins with its mark. In Canvas, the outer page scrolls.
function scrollToTop() {
  scrollTo(0, 0);
  parent.postMessage({ subject: "lti.scrollToTop" }, "*");
}

async function download(reply) {
  const name = reply.headers.get("Content-Disposition").split("=")[1];
  const href = URL.createObjectURL(await reply.blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

// For a form whose reply is the same page, further on.
async function showInPlace(reply) {
  const focused = document.activeElement;
  const opened = [...document.querySelectorAll("details")].map((each) => each.open);
  const next = await asPage(reply);
  document.body.replaceChildren(...next.body.children);
  document.querySelectorAll("details").forEach((each, k) => {
    each.open = opened[k] ?? each.open;
  });
  const named = focused?.name !== "action" && document.getElementsByName(focused?.name)[0];
  (named || document.getElementById(focused?.id))?.focus();
  const saved = document.querySelector("[data-saved]");
  // A reload must now show what was saved, and not the template or version that it began as.
  if (saved) history.replaceState(null, "", saved.dataset.saved);
  hasUnsavedEdits = !saved && Boolean(document.querySelector("[data-warns]"));
}

// Gives whether the browser is leaving the page.
async function send(form, button, onNewPage) {
  const data = new FormData(form, button);
  // A file that is refused must not go with every later button too.
  form.querySelectorAll("[type=file]").forEach((field) => (field.value = ""));
  if (form.dataset.draft) beforeSending(form, data);
  const body = form.enctype === "multipart/form-data" ? data : new URLSearchParams(data);
  const reply = await ask(button?.getAttribute("formaction") ?? form.getAttribute("action"), body);
  if (reply.headers.has("Go-To")) {
    delete form.dataset.unsaved;
    if (form.dataset.draft && !reply.headers.get("Go-To").includes("#")) scrollToTop();
    goTo(reply.headers.get("Go-To"));
    return true;
  }
  if (reply.headers.has("Content-Disposition")) await download(reply);
  else await showInPlace(reply).then(onNewPage);
  return false;
}

async function submit(event, onNewPage) {
  const { target: form, submitter: button } = event;
  if (form.getAttribute("method") !== "post" || "plain" in form.dataset) return;
  event.preventDefault();
  if (form.dataset.busy) return;
  if (button?.dataset.asks && !confirm(button.dataset.asks)) return;
  clearComplaint();
  form.dataset.busy = "yes";
  try {
    if (await send(form, button, onNewPage)) return;
  } catch (error) {
    if (form.dataset.draft) afterRefusal(form, error);
    if (!error.refusal)
      complain(error.message, button ?? form.querySelector("[data-submits]") ?? form);
  }
  delete form.dataset.busy;
}

export function enableForms(onNewPage) {
  document.addEventListener("submit", (event) => submit(event, onNewPage));
  document.addEventListener("input", ({ target: field }) => {
    clearComplaint();
    document.querySelector(".done")?.remove();
    if (field.form && "warns" in field.form.dataset && field.type !== "file")
      hasUnsavedEdits = true;
  });
  document.addEventListener("change", ({ target: field }) => {
    if ("submits" in field.dataset) field.form.requestSubmit();
  });
  addEventListener("online", clearComplaint);
  addEventListener("beforeunload", (event) => hasUnsavedEdits && event.preventDefault());
}
