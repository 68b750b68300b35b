// Keeps the page up to date without disturbing its reader, and says so when it cannot.

import { morphChildren } from "./morph.js";
import { localTime, showTimes } from "./times.js";

const LEAST_PAUSE = 250;
/** No event tells of a lease that has run out, or of a database that has gone. */
const LONGEST_PAUSE = 3000;
const TIME_TO_ANSWER = 8000;
const TIME_TO_NOTICE = 1500;
const BUTTONS = "main button, main a.button";

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const notice = /** @type {HTMLElement} */ (document.getElementById("notice"));
let lastUpdate = new Date();
let isBusy = false;
let isDue = false;
/** An update waits for the pointer to leave a button. */
let isHeldBack = false;

/** @param {string} words */
function say(words) {
  if (notice.textContent !== words) notice.textContent = words;
  notice.hidden = words === "";
}

/** The page as it is now, or why it cannot be had. */
async function fetchPage() {
  try {
    const answer = await fetch(location.href, { signal: AbortSignal.timeout(TIME_TO_ANSWER) });
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    if (answer.status === 403) return "the dashboard was started again, and has printed a new link";
    return answer.ok ? page : (page.getElementById("refusal")?.textContent ?? answer.statusText);
  } catch {
    return "the dashboard does not answer";
  }
}

async function refresh() {
  isDue = true;
  if (isBusy) return;
  isBusy = true;
  while (isDue) {
    isDue = false;
    const page = await fetchPage();
    main.classList.toggle("is-stale", typeof page === "string");
    if (typeof page === "string") say(`Not live since ${localTime(lastUpdate)}: ${page}.`);
    else show(page);
    await new Promise((done) => setTimeout(done, LEAST_PAUSE));
  }
  isBusy = false;
}

/** @param {Document} page */
function show(page) {
  const fresh = /** @type {HTMLElement} */ (page.querySelector("main"));
  showTimes(fresh);
  document.title = page.title;
  lastUpdate = new Date();
  // A finger leaves its last button hovered for good.
  const hovered = matchMedia("(pointer: coarse)").matches
    ? null
    : document.querySelector(`:is(${BUTTONS}):hover`);
  const places = new Map(buttons().map((button) => [button, button.getBoundingClientRect()]));
  const former = /** @type {HTMLElement} */ (main.cloneNode(true));
  const formerTop = scrollY;

  const anchor = hovered ?? anchorInView();
  const anchorTop = anchor?.getBoundingClientRect().top ?? 0;
  morphChildren(main, fresh);
  if (anchor?.isConnected) scrollBy(0, anchor.getBoundingClientRect().top - anchorTop);

  isHeldBack = hovered !== null && hasMoved(hovered, places);
  say(isHeldBack ? "There is news, which shows when the pointer leaves this button." : "");
  if (isHeldBack) {
    // Nothing has been drawn yet.
    morphChildren(main, former);
    scrollTo(0, formerTop);
    markHeldButtons();
    return;
  }
  for (const button of buttons()) {
    if (hasTakenAnothersPlace(button, places))
      heldUntil.set(button, performance.now() + TIME_TO_NOTICE);
  }
  markHeldButtons();
}

/** What the reader's place is kept by. At the top of the page there is none, so that news comes into view. */
function anchorInView() {
  const isInView = (/** @type {Element | null | undefined} */ part) => {
    const top = part && main.contains(part) ? part.getBoundingClientRect().top : -1;
    return top >= 0 && top < innerHeight;
  };
  const selected = getSelection()?.isCollapsed ? null : getSelection()?.anchorNode?.parentElement;
  const parts = scrollY > 0 ? [...main.querySelectorAll("h3, li, p, dd")] : [];
  return [selected, document.activeElement, ...parts].find(isInView);
}

function buttons() {
  return [...document.querySelectorAll(BUTTONS)];
}

/**
 * @param {Element} button
 * @param {Map<Element, DOMRect>} formerPlaces
 */
function hasMoved(button, formerPlaces) {
  const former = formerPlaces.get(button);
  const now = button.getBoundingClientRect();
  return !former || !button.isConnected || Math.hypot(now.x - former.x, now.y - former.y) > 1;
}

/**
 * A click that was meant for the one must not reach the other.
 * @param {Element} button
 * @param {Map<Element, DOMRect>} formerPlaces
 */
function hasTakenAnothersPlace(button, formerPlaces) {
  const now = button.getBoundingClientRect();
  const overlaps = (/** @type {DOMRect} */ former) =>
    former.left < now.right &&
    now.left < former.right &&
    former.top < now.bottom &&
    now.top < former.bottom;
  return [...formerPlaces].some(([other, former]) => other !== button && overlaps(former));
}

/** @type {WeakMap<Element, number>} */
const heldUntil = new WeakMap();
/** @type {ReturnType<typeof setTimeout> | undefined} */
let nextRelease;

/** With `disabled`, a button would lose the focus. */
function markHeldButtons() {
  clearTimeout(nextRelease);
  for (const button of buttons()) {
    button.ariaDisabled = performance.now() < (heldUntil.get(button) ?? 0) ? "true" : null;
  }
  if (buttons().some((button) => button.ariaDisabled))
    nextRelease = setTimeout(markHeldButtons, 100);
}

addEventListener("click", (event) => {
  const button = event.target instanceof Element ? event.target.closest(BUTTONS) : null;
  if (button?.ariaDisabled) event.preventDefault();
  if (!(button instanceof HTMLButtonElement)) return;
  const box = button.form?.querySelector("textarea");
  if (box && button.hasAttribute("data-needs-text") && box.value.trim() === "") {
    event.preventDefault();
    box.focus();
  }
});

addEventListener("pointerout", () => isHeldBack && refresh());

/** @type {EventSource | undefined} */
let changes;
/** @type {ReturnType<typeof setInterval> | undefined} */
let polling;

// A browser allows only six connections to one host, so a tab that is not seen lets go of its own.
function follow() {
  changes?.close();
  clearInterval(polling);
  if (document.hidden) return;
  changes = Object.assign(new EventSource("/changes"), { onmessage: refresh, onerror: refresh });
  polling = setInterval(refresh, LONGEST_PAUSE);
}

showTimes(main);
addEventListener("visibilitychange", follow);
follow();
