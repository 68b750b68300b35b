// Puts times in the reader's own zone, or as the time that has passed.

const MINUTE = 60_000;

/** @param {number} milliseconds */
function lengthInWords(milliseconds) {
  const minutes = Math.floor(milliseconds / MINUTE);
  if (minutes < 1) return "under a minute";
  if (minutes < 60) return `${minutes} min`;
  if (minutes < 48 * 60) return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
  return `${Math.floor(minutes / (24 * 60))} days`;
}

/** @param {Date} date */
export function localTime(date) {
  return date.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/** @param {Element} part */
export function showTimes(part) {
  for (const time of part.querySelectorAll("time")) {
    const date = new Date(time.dateTime);
    const passed = lengthInWords(Date.now() - date.getTime());
    const taken = lengthInWords(date.getTime() - Date.parse(time.dataset.start ?? time.dateTime));
    /** @type {Record<string, string>} */
    const forms = { ago: `${passed} ago`, since: `for ${passed}`, after: `after ${taken}` };
    time.title = localTime(date);
    time.textContent = forms[time.dataset.form ?? ""] ?? time.title;
  }
}
