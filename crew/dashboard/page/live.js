// Keeps the parts of a page that are marked `data-live` up to date. Forms lie outside them, and keep what was typed.

const LEAST_PAUSE = 250;
const TIME_TO_NOTICE = 1500;
let [isBusy, isStale] = [false, false];

async function refresh() {
  isStale = true;
  if (isBusy) return;
  isBusy = true;
  try {
    while (isStale) {
      isStale = false;
      const fresh = new DOMParser().parseFromString(
        await (await fetch(location.href)).text(),
        "text/html",
      );
      const places = buttonPlaces();
      for (const part of fresh.querySelectorAll("[data-live]"))
        replace(document.getElementById(part.id), part);
      holdMovedButtons(places);
      if (isStale) await new Promise((done) => setTimeout(done, LEAST_PAUSE));
    }
  } finally {
    isBusy = false;
  }
}

/** By the address of a button's action. @type {Map<string, number>} */
const heldUntil = new Map();
/** @type {ReturnType<typeof setTimeout> | undefined} */
let nextRelease;

function actionButtons() {
  return [...document.querySelectorAll("button")].filter((button) =>
    button.hasAttribute("formaction"),
  );
}

/** @param {HTMLButtonElement} button */
function placeOf(button) {
  const { left, top } = button.getBoundingClientRect();
  return `${button.formAction} ${left} ${top}`;
}

function buttonPlaces() {
  return new Set(actionButtons().map(placeOf));
}

/**
 * A click that was meant for one task's button must not reach another's that has just taken its place.
 * @param {Set<string>} formerPlaces
 */
function holdMovedButtons(formerPlaces) {
  clearTimeout(nextRelease);
  for (const button of actionButtons()) {
    if (!formerPlaces.has(placeOf(button)))
      heldUntil.set(button.formAction, performance.now() + TIME_TO_NOTICE);
    button.disabled = performance.now() < (heldUntil.get(button.formAction) ?? 0);
  }
  if (actionButtons().some((button) => button.disabled))
    nextRelease = setTimeout(() => holdMovedButtons(buttonPlaces()), 100);
}

/**
 * Whoever is going through the page by keyboard keeps their place.
 * @param {Element | null} old
 * @param {Element} fresh
 */
function replace(old, fresh) {
  const open = old?.querySelector("details[open]");
  if (open) fresh.querySelector("details")?.toggleAttribute("open");
  if (!old || old.isEqualNode(fresh)) return;
  const focused = old.contains(document.activeElement) ? document.activeElement : null;
  old.replaceWith(fresh);
  const twin = [...fresh.querySelectorAll("a, button, summary")].find((control) =>
    control.isEqualNode(focused),
  );
  if (twin instanceof HTMLElement) twin.focus();
}

/** @type {EventSource | undefined} */
let changes;

// A browser allows only six connections to one host, so a tab that is not seen lets go of its own.
function follow() {
  changes?.close();
  if (document.hidden) return;
  const say = (/** @type {boolean} */ isCutOff) =>
    document.getElementById("cut-off")?.toggleAttribute("hidden", !isCutOff);
  changes = Object.assign(new EventSource("/changes"), {
    onmessage: refresh,
    onopen: () => say(false),
    onerror: () => say(true),
  });
}

addEventListener("visibilitychange", follow);
follow();

export {};
