// Shows the pages that the server writes, and sends their forms with the session.
import { draftSoon, enableAttempts, hasUnsavedTyping, nextSending, saveDraft, showRefusal, warnOfSlips } from "./attempt.js";
import { enableGrids } from "./grid.js";
import { ask, complain, isLaunch, pause, token, valuesOf, whenIdle } from "./requests.js";

const main = document.querySelector("main");
const alertLine = document.querySelector("#alert");
let shownCount = 0;
let hasUnsavedEdits = false;

async function open(path, isNew = false) {
  const count = ++shownCount;
  const reply = await ask(path);
  if (count === shownCount) await show(reply, path, isNew);
}

async function show(reply, path, isNew) {
  alertLine.textContent = "";
  if (reply.headers.has("Go-To")) return open(reply.headers.get("Go-To"), isNew);
  if (reply.headers.has("Content-Disposition")) return save(reply);
  const focused = document.activeElement?.name;
  const opened = [...main.querySelectorAll("details")].map((each) => each.open);
  main.innerHTML = await reply.text();
  if (path) history[isNew ? "pushState" : "replaceState"]({ token, path }, "", "./");
  if (isNew) {
    main.focus();
    scrollTo(0, 0);
  } else {
    main.querySelectorAll("details").forEach((each, k) => { each.open = opened[k]; });
    if (focused && focused !== "action") document.getElementsByName(focused)[0]?.focus();
  }
  const saved = main.querySelector("[data-saved]");
  // A reload must now show what was saved, and not the template or version that it began as.
  if (saved) history.replaceState({ token, path: saved.dataset.saved }, "", "./");
  hasUnsavedEdits = !path && !saved && Boolean(main.querySelector("[data-warns]"));
  showTimes();
  main.querySelectorAll("[data-typeset]").forEach(typeset);
  main.querySelector("[data-leaves]")?.submit();
  const waiting = main.querySelector("[data-refresh]");
  if (waiting) refresh(waiting, path);
}

function showTimes() {
  const style = { day: "numeric", month: "short", year: "numeric", hour: "numeric", minute: "2-digit", timeZoneName: "short" };
  for (const time of main.querySelectorAll("time")) {
    time.textContent = new Date(time.dateTime).toLocaleString([], style);
  }
  for (const zone of main.querySelectorAll("[data-zone]")) {
    zone.textContent = `(in ${Intl.DateTimeFormat().resolvedOptions().timeZone})`;
  }
  for (const picker of main.querySelectorAll("[data-moment]")) {
    const moment = new Date(picker.form.elements[picker.dataset.moment].value);
    const local = new Date(moment - moment.getTimezoneOffset() * 60_000);
    picker.value = Number.isNaN(local.getTime()) ? "" : local.toISOString().slice(0, 16);
  }
}

async function refresh(waiting, path) {
  while (waiting.isConnected) {
    try {
      if (waiting.dataset.refresh) await ask(waiting.dataset.refresh);
      else await pause(600);
      if (waiting.isConnected) await open(path);
    } catch (error) {
      if (error.status < 429) return complain(error);
      await pause(3000);
    }
  }
}

async function save(reply) {
  const download = reply.headers.get("Content-Disposition").split("=")[1];
  const href = URL.createObjectURL(await reply.blob());
  Object.assign(document.createElement("a"), { href, download }).click();
}

async function typeset(field) {
  if (!field.isConnected) return;
  const values = { ...valuesOf(field.form), upload: "", field: field.name, problem: field.dataset.typeset };
  const shown = document.getElementById(`typeset-${field.name}`);
  shown.innerHTML = field.value ? await (await ask("typeset", values)).json() : "";
}

const typesetSoon = whenIdle(typeset, 300);

main.addEventListener("input", ({ target: field }) => {
  const form = field.form;
  if ("warns" in form.dataset) hasUnsavedEdits = true;
  if ("typeset" in field.dataset) typesetSoon(field);
  if (field.dataset.moment) {
    form.elements[field.dataset.moment].value = field.value && new Date(field.value).toISOString();
  }
});

main.addEventListener("change", ({ target: field }) => {
  if ("submits" in field.dataset) field.form.requestSubmit();
});

const asBase64 = (file) => new Promise((resolve) => {
  const reader = new FileReader();
  reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
  reader.readAsDataURL(file);
});

main.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target, button = event.submitter;
  if (form.dataset.busy) return;
  if (button?.dataset.asks) {
    complain(new Error(button.dataset.asks));
    return void delete button.dataset.asks;
  }
  form.dataset.busy = "yes";
  try {
    await warnOfSlips(form);
    const values = form.dataset.draft ? nextSending(form) : valuesOf(form, button);
    if (values.upload) values.upload = values.upload.size ? await asBase64(values.upload) : "";
    const reply = await ask(form.getAttribute("action"), values);
    delete form.dataset.unsaved;
    await show(reply, null, reply.headers.has("Go-To"));
  } catch (error) {
    if (error.refusal) showRefusal(form, error);
    else complain(error);
    draftSoon(form);
  }
  delete form.dataset.busy;
});

main.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!link) return;
  if (!link.getAttribute("href").startsWith("#")) return void (link.target = "_blank");
  event.preventDefault();
  if (hasUnsavedEdits) {
    hasUnsavedEdits = false;
    return complain(new Error("Your changes are not saved. Save them, or click again to leave."));
  }
  leaveFor(link.getAttribute("href").slice(1), true);
});

async function leaveFor(path, isNew) {
  await saveDraft();
  if (hasUnsavedTyping()) return complain(new Error("What you typed is not saved yet. Try again in a moment."));
  open(path, isNew).catch(complain);
}

addEventListener("beforeunload", (event) => (hasUnsavedEdits || hasUnsavedTyping()) && event.preventDefault());
addEventListener("hashchange", () => location.hash.length > 60 && location.reload());
addEventListener("popstate", ({ state }) => state && leaveFor(state.path, false));
// Canvas sizes its frame to this.
new ResizeObserver(() => {
  parent.postMessage({ subject: "lti.frameResize", height: document.body.scrollHeight + 40 }, "*");
}).observe(main);

enableAttempts(main);
enableGrids(main, async (text) => (await ask("pasted", { text })).json());
const start = (!isLaunch && history.state?.path) || "home";
history.replaceState({ token, path: start }, "", "./");
open(start).catch(complain);
