// What the browser keeps for a page: storage, the clipboard and settings.

/** @typedef {{name: string, value: string}} Item */

/**
 * Throws while the tab still shows the page before, so that the driver tries again.
 * @param {string} origin
 */
function requireOrigin(origin) {
  if (location.origin !== origin) throw new Error("the page is on another origin");
}

/**
 * All that this tab can see of its origin, and what of that could not be saved.
 * @param {string} origin
 */
async function savedStorage(origin) {
  requireOrigin(origin);
  const items = (/** @type {Storage} */ storage) =>
    Object.entries(storage).map(([name, value]) => ({ name, value }));
  /** @type {Set<string>} */
  const leftOut = new Set();
  const storage = {
    origin,
    localStorage: items(localStorage),
    sessionStorage: items(sessionStorage),
    indexedDB: await savedDatabases(leftOut),
  };
  return [storage, [...leftOut]];
}

/**
 * Returns why it could not, if it could not.
 * @param {{origin: string, localStorage: Item[], sessionStorage?: Item[], indexedDB?: SavedDatabase[]}} saved
 */
async function restoreStorage(saved) {
  requireOrigin(saved.origin);
  try {
    for (const { name, value } of saved.localStorage) localStorage.setItem(name, value);
    for (const { name, value } of saved.sessionStorage ?? []) sessionStorage.setItem(name, value);
    for (const database of saved.indexedDB ?? []) await restoreDatabase(database);
    return null;
  } catch (error) {
    return String(error);
  }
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
