// Asking the service from a page's script.

export async function ask(path, body, options = {}) {
  const headers = { "X-Requested-With": "fetch" };
  const post = body && { method: "POST", body };
  const reply = await fetch(path, { headers, ...post, ...options }).catch(() => {
    throw new Error("There is no connection. What you typed is still here.");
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

export const askForJson = async (path, values) =>
  (await ask(path, values && new URLSearchParams(values))).json();

// Whether the same request could be taken later.
export const isPassing = (error) => !error.status || error.status >= 429;

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

// Runs work once typing pauses, and after the same work's last run, so that replies keep order.
export function whenIdle(work, milliseconds) {
  let timer;
  let last = Promise.resolve();
  return (...values) => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      last = last.then(() => work(...values)).catch(() => {});
    }, milliseconds);
  };
}

export async function asPage(reply) {
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  page.querySelectorAll("noscript").forEach((each) => each.remove());
  return page;
}

export const askForPage = async (path, body) => asPage(await ask(path, body));
