// Asking the service, with the session.

// The session leaves the address at once, so that a copied link lets nobody in.
export const isLaunch = location.hash.length > 60;
export const token = isLaunch ? location.hash.slice(1) : history.state?.token ?? "none";

export async function ask(path, values, options = {}) {
  const headers = { Authorization: `Bearer ${token}` };
  const post = values && { method: "POST", body: JSON.stringify(values) };
  const reply = await fetch(path, { headers, ...post, ...options }).catch(() => {
    throw new Error("There is no connection. What you typed is still here: try again.");
  });
  if (reply.ok) return reply;
  const isOurs = reply.headers.get("Content-Type")?.startsWith("text/plain");
  const message = isOurs ? await reply.text() : "Something went wrong. Please try again.";
  throw Object.assign(new Error(message), {
    status: reply.status,
    refusal: reply.headers.get("Refusal"),
    revision: reply.headers.get("Revision"),
  });
}

export const complain = (error) => { document.querySelector("#alert").textContent = error.message; };
export const valuesOf = (form, button) => Object.fromEntries(new FormData(form, button));
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

// Runs work once typing pauses, and after the same work's last run, so that replies keep order.
export function whenIdle(work, milliseconds) {
  let timer, last = Promise.resolve();
  return (...values) => {
    clearTimeout(timer);
    timer = setTimeout(() => { last = last.then(() => work(...values)).catch(complain); }, milliseconds);
  };
}
