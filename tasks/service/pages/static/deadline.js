// Counts down to the close, and notices when it comes or is moved.
import { hasUnsavedTyping, save } from "./drafts.js";
import { askForJson } from "./requests.js";
import { showTimes } from "./times.js";

const COUNTDOWN_SECONDS = 15 * 60;
// From here on, typing is saved every second, without waiting for a pause.
const LAST_SECONDS = 10;

// By this browser's clock. Infinity if the quiz does not close.
let due;
let isAsking = false;

const secondsLeft = () => (due - Date.now()) / 1000;

async function askAgain() {
  if (isAsking) return;
  isAsking = true;
  try {
    const { closes, seconds } = await askForJson("deadline");
    due = closes ? Date.now() + seconds * 1000 : Infinity;
    document.querySelector("#deadline").hidden = !closes;
    if (closes) document.querySelector("#deadline time").dateTime = closes;
    showTimes();
    if (closes && seconds <= 0) {
      // If it comes too late, the service keeps it as not submitted.
      await save();
      if (!hasUnsavedTyping()) return location.reload();
    }
  } catch {
    // The draft says so if the connection has gone.
  }
  isAsking = false;
}

function tick() {
  const left = secondsLeft();
  const countdown = document.querySelector("#countdown");
  if (left <= 0) countdown.textContent = "Time is up";
  else if (left < 60) countdown.textContent = `${Math.ceil(left)} s left`;
  else countdown.textContent = left < COUNTDOWN_SECONDS ? `${Math.floor(left / 60)} min left` : "";
  if (left <= 0) askAgain();
  else if (left < LAST_SECONDS) save();
}

export function enableDeadline() {
  const given = document.querySelector("[data-seconds-left]")?.dataset.secondsLeft;
  due = given === "" ? Infinity : Date.now() + given * 1000;
  if (!(secondsLeft() > 0)) return;
  tick();
  setInterval(tick, 1000);
  setInterval(() => document.hidden || askAgain(), 60_000);
  document.addEventListener("visibilitychange", () => document.hidden || askAgain());
}
