// What the page has done since the step began, and what it has yet to do.

/** An animation that ends sooner is run to its end. A change that comes later was not the action's doing. */
const ONE_SECOND = 1000;

/** In the name of a class or an attribute that only marks focus, hover or a press. */
const PASSING = /focus|hover|ripple|wave|touch|user-valid|tabindex|describedby/i;
/** In the class of the ring that spreads from a press, and goes by itself. */
const RIPPLE = /ripple|wave/i;
/** Scrolling has ended after a pause this long. */
const SCROLL_PAUSE = 50;
const MOST_CANVASES = 4;

let stepBegan = 0;
let isInStep = true;
/** Counts changes and scrolls that may be the action's doing. */
let activity = 0;
/** How often, and when last, a node changed by itself. @type {WeakMap<Node, {count: number, last: number}>} */
const unprompted = new WeakMap();
/** The attributes that changed in this step, with what they held before. @type {Map<Element, Map<string, string | null>>} */
let formerAttributes = new Map();
/** @type {Map<HTMLCanvasElement, string>} */
let formerDrawings = new Map();
/** What has scrolled in this step. @type {Element | null} */
let scrolledPane = null;
/** The elements that this step added, and how many the page had before. */
let arrivals = { added: /** @type {Element[]} */ ([]), formerSize: 0 };
/** Whether this step removed an element other than the ripple of an earlier press. */
let hasRemovedSomething = false;
/** The first field that the browser's own validation turned back in this step. @type {Element | null} */
let invalidField = null;
/** @type {(() => void) | null} */
let wake = null;

/**
 * Whether a node keeps changing by itself, as a clock or a counter does.
 * @param {Node} node
 */
function isRestless(node) {
  const seen = unprompted.get(node);
  return seen !== undefined && seen.count >= 3 && performance.now() - seen.last < 2.5 * ONE_SECOND;
}

/** @param {Node} node */
function noteChange(node) {
  const now = performance.now();
  if (!isInStep || now - stepBegan > ONE_SECOND || isRestless(node)) {
    const seen = unprompted.get(node);
    unprompted.set(node, {
      count: seen && now - seen.last < 2.5 * ONE_SECOND ? seen.count + 1 : 1,
      last: now,
    });
  }
  if (!isRestless(node)) activity++;
}

const changes = new MutationObserver((records) => {
  /** @type {Set<Node>} */
  const changed = new Set();
  for (const record of records) {
    const { attributeName, oldValue, addedNodes, removedNodes } = record;
    const target = unshadowed(record.target);
    const owner = target instanceof Text ? (unshadowed(target.parentNode) ?? target) : target;
    changed.add(owner);
    if (isInStep) noteRedrawing(record, owner);
    if (isInStep && !isRestless(owner)) {
      if (addedNodes[0] instanceof Element && arrivals.added.length < 20)
        arrivals.added.push(unshadowed(addedNodes[0]));
    }
    hasRemovedSomething ||= [...removedNodes].some(
      (node) => node instanceof Element && !isARipple(unshadowed(node)),
    );
    if (!isInStep || !attributeName || !(target instanceof Element)) continue;
    const former = formerAttributes.get(target) ?? new Map();
    formerAttributes.set(
      target,
      former.has(attributeName) ? former : former.set(attributeName, oldValue),
    );
  }
  changed.forEach(noteChange);
  wake?.();
});

/** @param {Document | ShadowRoot} root */
function watch(root) {
  changes.observe(root, {
    subtree: true,
    childList: true,
    characterData: true,
    attributes: true,
    attributeOldValue: true,
  });
}

watch(document);

let lastScroll = -Infinity;

/** @param {Event} event */
function noteScroll({ target }) {
  const pane = target instanceof Element ? unshadowed(target) : pageScroller();
  noteChange(pane);
  lastScroll = performance.now();
  if (!isRestless(pane) && !takesText(pane)) scrolledPane = pane;
}

addEventListener("scroll", noteScroll, { capture: true, passive: true });

/** A press on a page that is gliding lands on whatever has come under it. One that never rests gets a second. */
async function awaitEndOfScrolling() {
  const began = performance.now();
  while (performance.now() - lastScroll < SCROLL_PAUSE && performance.now() - began < ONE_SECOND)
    await nextFrame();
}

addEventListener(
  "invalid",
  ({ target }) => (invalidField ??= target instanceof Element ? target : null),
  { capture: true },
);

/** Marks the moment from which the page's doings count as the step's. */
function beginStep() {
  [stepBegan, isInStep, formerAttributes, scrolledPane, invalidField] = [
    performance.now(),
    true,
    new Map(),
    null,
    null,
  ];
  hasRemovedSomething = false;
  arrivals = { added: [], formerSize: document.getElementsByTagName("*").length };
  formerDrawings = new Map(
    [...document.querySelectorAll("canvas")]
      .slice(0, MOST_CANVASES)
      .map((canvas) => [canvas, thumbnail(canvas)]),
  );
  beginWatchingEffects();
  dispatchEvent(new Event("crew-qa:step"));
  if (navigator.maxTouchPoints > 0) hideTapHighlight(true);
}

/** Ends the step, and tells what no outline would. */
function endStep() {
  const field = /** @type {HTMLInputElement | null} */ (
    invalidField === focusedElement() ? invalidField : null
  );
  const facts = {
    difference: differenceInLooks(),
    complaint: field?.validationMessage ? `${focusInWords()}: ${field.validationMessage}` : null,
    hasTimers: askPage("later"),
  };
  [isInStep, formerAttributes, formerDrawings, scrolledPane, invalidField] = [
    false,
    new Map(),
    new Map(),
    null,
    null,
  ];
  arrivals.added = [];
  hideTapHighlight(false);
  return facts;
}

function differenceInLooks() {
  const restyled = [...formerAttributes].find(([element, former]) => {
    if (!element.isConnected || isRestless(element)) return false;
    return [...former].some(
      ([name, value]) => lasting(name, value) !== lasting(name, element.getAttribute(name)),
    );
  });
  const altered =
    restyled ?? [...formerDrawings].find(([canvas, former]) => thumbnail(canvas) !== former);
  if (altered) return `${placeOf(altered[0])} looks different`;
  const growth = document.getElementsByTagName("*").length - arrivals.formerSize;
  const isPassing = (/** @type {Element | null} */ added) =>
    PASSING.test(added?.getAttribute("class") ?? "");
  const isDrawn = (/** @type {Element} */ added) =>
    isDisplayed(added) && !isPassing(added) && !isPassing(unshadowed(added.firstElementChild));
  const arrived = growth > 0 && arrivals.added.find(isDrawn);
  if (arrived) return `${placeOf(arrived)} appeared`;
  return growth < 0 && hasRemovedSomething
    ? "something with no words went"
    : scrolledPane && `${placeOf(scrolledPane)} scrolled`;
}

/**
 * Whether it is a ripple, or holds nothing else.
 * @param {Element} element
 * @returns {boolean}
 */
function isARipple(element) {
  const child = unshadowed(element.firstElementChild);
  if (child === null)
    return RIPPLE.test(element.getAttribute("class") ?? "") && !element.textContent;
  return element.childNodes.length === 1 && isARipple(child);
}

/**
 * An attribute's value, without what will pass.
 * @param {string} name
 * @param {string | null} value
 */
function lasting(name, value) {
  if (PASSING.test(name)) return null;
  if (name !== "class" && name !== "style") return value;
  return (value ?? "")
    .split(/\s+/)
    .filter((word) => word && !PASSING.test(word))
    .sort()
    .join(" ");
}

/** @param {HTMLCanvasElement} canvas */
function thumbnail(canvas) {
  try {
    const context = new OffscreenCanvas(48, 48).getContext("2d", { willReadFrequently: true });
    if (!context) return "";
    context.imageSmoothingQuality = "high";
    context.drawImage(canvas, 0, 0, 48, 48);
    return context.getImageData(0, 0, 48, 48).data.join();
  } catch {
    return ""; // It is empty, or holds another site's pixels.
  }
}

function runningAnimations() {
  const all = roots.flatMap((root) => root.getAnimations());
  return all.filter(
    (animation) =>
      animation.playState === "running" && animation.timeline instanceof DocumentTimeline,
  );
}

/** @param {Animation} animation */
function lengthOf(animation) {
  return Number(animation.effect?.getComputedTiming().endTime);
}

function finishShortAnimations() {
  const short = runningAnimations().filter(
    (animation) => animation.playbackRate !== 0 && lengthOf(animation) < ONE_SECOND,
  );
  for (const animation of short) animation.finish();
  return short.length > 0;
}

function nextTask() {
  return new Promise((resolve) => setTimeout(resolve));
}

/** Resolves once the next frame is drawn and the tasks queued before it have run. */
function nextFrame() {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(null);
    requestAnimationFrame(() => port2.postMessage(null));
    setTimeout(resolve, 200, null);
  });
}

/**
 * Resolves at the next change, or after so long, for those that no observer sees.
 * @param {number} milliseconds
 */
function nextChange(milliseconds) {
  return new Promise((resolve) => {
    wake = () => resolve(null);
    setTimeout(wake, milliseconds);
  }).then(nextFrame);
}

let activityWhenAsked = 0;

/**
 * What the page is still doing, or null if it has done nothing since it was last asked.
 * @returns {"fonts" | "timers" | "changes" | null}
 */
function unfinishedWork() {
  const hasMoved = finishShortAnimations() || activity !== activityWhenAsked;
  activityWhenAsked = activity;
  if (document.fonts.status === "loading") return "fonts";
  if (askPage("pending")) return "timers";
  return hasMoved ? "changes" : null;
}

/** What changed before this frame is drawn in it, and so is no reason to wait for another. */
async function workAfterAFrame() {
  unfinishedWork();
  await nextFrame();
  return unfinishedWork();
}

/**
 * Asks our script in the page's own world.
 * @param {"pending" | "later" | "outstanding" | "reading" | "effect"} question
 * @param {string} [detail]
 */
function askPage(question, detail) {
  return !dispatchEvent(new CustomEvent(`crew-qa:${question}`, { cancelable: true, detail }));
}

/**
 * Those of these URLs whose bodies the page is waiting to read.
 * @param {string[]} urls
 */
function beingRead(urls) {
  return urls.filter((url) => askPage("reading", url));
}

/** Makes settling wait for the longer timers too. */
function awaitOutstandingTimers() {
  dispatchEvent(new Event("crew-qa:await-outstanding"));
}

/** Resolves once a press has lasted as long as the page's timers ask of a hold. */
async function holdPress() {
  const began = performance.now();
  dispatchEvent(new Event("crew-qa:await-hold"));
  do await nextFrame();
  while (askPage("pending") && performance.now() - began < 1.2 * ONE_SECOND);
}
