// What the browser keeps for a page: storage, the clipboard and settings.

function savedItems() {
  return Object.entries(localStorage).map(([name, value]) => ({ name, value }));
}

/** @param {{name: string, value: string}[]} items */
function restoreItems(items) {
  for (const { name, value } of items) localStorage.setItem(name, value);
}

function clearSession() {
  sessionStorage.clear();
}

function clipboardText() {
  return navigator.clipboard?.readText() ?? null;
}

/**
 * Throws if there is no such zone.
 * @param {string} timeZone
 */
function timezoneNamed(timeZone) {
  return new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
}
