// What an origin keeps in the browser, and the clipboard.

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
