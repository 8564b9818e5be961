// Counts down to the next time that matters, and notices when it comes or is moved.
import { hasUnsavedTyping, save } from "./drafts.js";
import { askForJson } from "./requests.js";
import { showTimes } from "./times.js";

const COUNTDOWN_SECONDS = 15 * 60;
// From here on, typing is saved every second, without waiting for a pause.
const LAST_SECONDS = 10;
// And from here on at each key, as there may be no next second.
const VERY_LAST_SECONDS = 2;
const REDRAW_MILLISECONDS = 100;

const bar = document.querySelector("#deadline");
// By this browser's clock. Infinity if there is no such time.
let due;
let isClock;
let isAsking = false;
let askedAt = Date.now();

const secondsLeft = () => (due - Date.now()) / 1000;

// The seconds are counted from when they were asked for, so that the clock is never behind.
const dueAt = (asked, seconds) => (seconds > 0 ? asked + seconds * 1000 : Infinity);

function show(milestone) {
  bar.hidden = !milestone;
  isClock = milestone?.is_clock;
  due = dueAt(askedAt, milestone?.seconds_left);
  if (!milestone) return;
  bar.querySelector("span").textContent = milestone.label;
  bar.querySelector("time").dateTime = milestone.when;
  showTimes();
}

async function askAgain() {
  if (isAsking) return;
  isAsking = true;
  askedAt = Date.now();
  try {
    const { milestone, is_over } = await askForJson(`deadline?attempt=${bar.dataset.attempt}`);
    const isAnswering = bar.dataset.attempt !== "0";
    const hasMovedOn = (milestone?.label ?? "") !== bar.querySelector("span").textContent;
    if (isAnswering ? is_over : hasMovedOn) {
      // If it comes too late, the service keeps it as not submitted.
      await save();
      if (!hasUnsavedTyping()) return location.reload();
    } else show(milestone);
  } catch {
    // The draft says so if the connection has gone.
  }
  isAsking = false;
}

function asClock(seconds) {
  const twoDigits = (number) => String(Math.floor(number)).padStart(2, "0");
  const hours = seconds >= 3600 ? `${Math.floor(seconds / 3600)}:` : "";
  return `${hours}${twoDigits((seconds / 60) % 60)}:${twoDigits(seconds % 60)}`;
}

function inWords(left) {
  if (left <= 0) return document.querySelector("[data-waits]") ? "" : "Time is up";
  if (isClock) return `${asClock(Math.ceil(left))} left`;
  if (left < 60) return `${Math.ceil(left)} s left`;
  return left < COUNTDOWN_SECONDS ? `${Math.floor(left / 60)} min left` : "";
}

function redraw() {
  const countdown = document.querySelector("#countdown");
  const words = inWords(secondsLeft());
  if (countdown.textContent !== words) countdown.textContent = words;
}

function tick() {
  const left = secondsLeft();
  // More often towards the end, so that nobody hurries who has been given more time.
  const pause = Math.min(Math.max(left / 4, 5), 60);
  if (left <= 0 || (!document.hidden && Date.now() - askedAt > pause * 1000)) askAgain();
  if (left > 0 && left < LAST_SECONDS) save();
}

export function enableDeadline() {
  if (!bar) return;
  const pageAskedAt = Date.now() - performance.now();
  isClock = Boolean(bar.dataset.clock);
  due = dueAt(pageAskedAt, bar.dataset.secondsLeft);
  redraw();
  tick();
  setInterval(redraw, REDRAW_MILLISECONDS);
  setInterval(tick, 1000);
  document.addEventListener("input", () => secondsLeft() < VERY_LAST_SECONDS && save());
  document.addEventListener("visibilitychange", () => document.hidden || askAgain());
}
