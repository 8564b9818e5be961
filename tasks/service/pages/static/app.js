// Shows the pages that the server writes, and sends their forms with the session.
import { enableGrids } from "./grid.js";

const main = document.querySelector("main");
const alertLine = document.querySelector("#alert");
// The session leaves the address at once, so that a copied link lets nobody in.
const isLaunch = location.hash.length > 60;
const token = isLaunch ? location.hash.slice(1) : history.state?.token ?? "none";
let shownCount = 0;
let hasUnsavedEdits = false;

async function ask(path, values, options = {}) {
  const headers = { Authorization: `Bearer ${token}` };
  const post = values && { method: "POST", body: JSON.stringify(values) };
  const reply = await fetch(path, { headers, ...post, ...options }).catch(() => {
    throw new Error("There is no connection. What you typed is still here: try again.");
  });
  if (reply.ok) return reply;
  const isOurs = reply.headers.get("Content-Type")?.startsWith("text/plain");
  const message = isOurs ? await reply.text() : "Something went wrong. Please try again.";
  throw Object.assign(new Error(message), { status: reply.status });
}

const complain = (error) => { alertLine.textContent = error.message; };
const valuesOf = (form, button) => Object.fromEntries(new FormData(form, button));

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
  if (path || main.querySelector("[data-saved]")) hasUnsavedEdits = false;
  for (const time of main.querySelectorAll("time")) {
    time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  }
  main.querySelectorAll("[data-typeset]").forEach(typeset);
  main.querySelector("[data-leaves]")?.submit();
  const waiting = main.querySelector("[data-refresh]");
  if (waiting) refresh(waiting, path);
}

async function refresh(waiting, path) {
  while (waiting.isConnected) {
    try {
      if (waiting.dataset.refresh) await ask(waiting.dataset.refresh);
      else await pause(600);
      if (waiting.isConnected) await open(path);
    } catch (error) {
      if (error.status < 500) return complain(error);
      await pause(3000);
    }
  }
}

async function save(reply) {
  const download = reply.headers.get("Content-Disposition").split("=")[1];
  const href = URL.createObjectURL(await reply.blob());
  Object.assign(document.createElement("a"), { href, download }).click();
}

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

// Runs work once typing pauses, and after the same work's last run, so that replies keep order.
function whenIdle(work, milliseconds) {
  let timer, last = Promise.resolve();
  return (...values) => {
    clearTimeout(timer);
    timer = setTimeout(() => { last = last.then(() => work(...values)).catch(complain); }, milliseconds);
  };
}

async function typeset(field) {
  if (!field.isConnected) return;
  const values = { ...valuesOf(field.form), upload: "", field: field.name };
  const shown = document.getElementById(`typeset-${field.name}`);
  shown.innerHTML = field.value ? await (await ask("typeset", values)).json() : "";
}

async function showReadings(form) {
  const changed = [...form.querySelectorAll("input[data-changed], input[type=hidden]")];
  const values = Object.fromEntries(changed.map((field) => [field.name, field.value]));
  const readings = await (await ask(form.dataset.readings, values)).json();
  for (const [name, reading] of form.isConnected ? Object.entries(readings) : []) {
    const field = form.elements[name];
    if (field.value === values[name]) delete field.dataset.changed;
    document.getElementById(`read-${name}`).innerHTML = reading;
    field.ariaInvalid = String(reading.includes('class="unreadable"'));
  }
}

async function saveDraft(form, options) {
  if (!form?.isConnected || !form.dataset.unsaved || form.dataset.busy) return;
  const values = valuesOf(form), status = form.querySelector("#saved");
  try {
    await ask(form.dataset.draft, values, options);
    if (JSON.stringify(values) === JSON.stringify(valuesOf(form))) delete form.dataset.unsaved;
    status.textContent = form.dataset.unsaved ? "" : "Draft saved";
  } catch (error) {
    status.textContent = `Draft not saved. ${error.message}`;
    if (!(error.status < 429)) setTimeout(() => draftSoon(form), 3000);
  }
}

const typesetSoon = whenIdle(typeset, 300);
const readSoon = whenIdle(showReadings, 180);
const draftSoon = whenIdle(saveDraft, 700);

main.addEventListener("input", ({ target: field }) => {
  const form = field.form;
  if ("warns" in form.dataset) hasUnsavedEdits = true;
  if ("typeset" in field.dataset) typesetSoon(field);
  if (form.dataset.readings) {
    field.dataset.changed = "yes";
    delete form.dataset.warned;
    readSoon(form);
  }
  if (form.dataset.draft) {
    form.dataset.unsaved = "yes";
    form.querySelector("#saved").textContent = "";
    draftSoon(form);
  }
});

main.addEventListener("change", ({ target: field }) => {
  if ("submits" in field.dataset) field.form.requestSubmit();
});

// An attempt can be the only one, so a slip of the finger must not spend it.
async function warnOfSlips(form) {
  if (!form.dataset.draft || form.dataset.warned) return;
  await showReadings(form).catch(() => {});
  const isBlank = [...form.querySelectorAll(".grid input")].every((field) => !field.value.trim());
  if (!isBlank && !form.querySelector(".unreadable")) return;
  form.dataset.warned = "yes";
  if (isBlank) throw new Error("Nothing is entered yet. Submit again to send a blank attempt.");
  throw new Error("A cell cannot be read, and would earn nothing. Mend it, or submit again to send it as it is.");
}

const asBase64 = (file) => new Promise((resolve) => {
  const reader = new FileReader();
  reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
  reader.readAsDataURL(file);
});

main.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target, values = valuesOf(form, event.submitter);
  if (form.dataset.busy) return;
  form.dataset.busy = "yes";
  try {
    await warnOfSlips(form);
    if (values.upload) values.upload = values.upload.size ? await asBase64(values.upload) : "";
    const reply = await ask(form.getAttribute("action"), values);
    await show(reply, null, reply.headers.has("Go-To"));
  } catch (error) {
    complain(error);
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
  open(link.getAttribute("href").slice(1), true).catch(complain);
});

document.addEventListener("visibilitychange", () => {
  saveDraft(main.querySelector("[data-draft]"), { keepalive: true });
});
addEventListener("beforeunload", (event) => hasUnsavedEdits && event.preventDefault());
addEventListener("hashchange", () => location.hash.length > 60 && location.reload());
addEventListener("popstate", ({ state }) => state && open(state.path).catch(complain));
// Canvas sizes its frame to this.
new ResizeObserver(() => {
  parent.postMessage({ subject: "lti.frameResize", height: document.body.scrollHeight + 40 }, "*");
}).observe(main);

enableGrids(main, async (text) => (await ask("pasted", { text })).json());
const start = (!isLaunch && history.state?.path) || "home";
history.replaceState({ token, path: start }, "", "./");
open(start).catch(complain);
