// Times, in the viewer's zone.

const STYLE = {
  weekday: "short",
  day: "numeric",
  month: "short",
  hour: "numeric",
  minute: "2-digit",
  timeZoneName: "short",
};

export function showTimes() {
  for (const time of document.querySelectorAll("time[datetime]")) {
    const moment = new Date(time.dateTime);
    const year = moment.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
    time.textContent = moment.toLocaleString([], { ...STYLE, year });
  }
  for (const zone of document.querySelectorAll("[data-zone]")) {
    zone.textContent = `(in ${Intl.DateTimeFormat().resolvedOptions().timeZone})`;
  }
  document.querySelectorAll("input[data-moment]:not([type=hidden])").forEach(addPicker);
}

// The field itself holds the time with its zone.
function addPicker(field) {
  const picker = Object.assign(document.createElement("input"), {
    type: "datetime-local",
    max: "9998-12-31T00:00",
  });
  const moment = new Date(field.value);
  const local = new Date(moment - moment.getTimezoneOffset() * 60_000);
  picker.value = Number.isNaN(local.getTime()) ? "" : local.toISOString().slice(0, 16);
  picker.addEventListener("input", () => {
    field.value = picker.value && new Date(picker.value).toISOString();
  });
  field.type = "hidden";
  field.before(picker);
}
