// What `inspect` does to a frame besides surveying it. Whatever it scrolls, it scrolls back, and the page gets no scroll event.

const MOST_LAZY_PICTURES = 200;

/** Where each pane stood before it was moved. @type {Map<Element, Point>} */
const homes = new Map();
/** @type {Set<string>} */
const triedSources = new Set();

async function beginExamining() {
  fonts.clear();
  finishShortAnimations();
  await Promise.all([holdStill(), tryLazyPictures()]);
}

async function endExamining() {
  await scrollHome();
  letGo();
  surveyed.clear();
}

/** Loads a copy of each picture that waits to be scrolled to, as that would show whether it is broken. */
function tryLazyPictures() {
  const waiting = [...document.images].filter(
    (image) =>
      !image.complete &&
      image.src &&
      !image.srcset &&
      !triedSources.has(image.src) &&
      image.checkVisibility(),
  );
  const tries = [...new Set(waiting.map((image) => image.src))]
    .slice(0, MOST_LAZY_PICTURES)
    .map((src) => {
      triedSources.add(src);
      return new Promise((done) =>
        Object.assign(new Image(), {
          onload: done,
          onerror: () => done(brokenSources.add(src)),
          src,
        }),
      );
    });
  return Promise.race([Promise.all(tries), new Promise((done) => setTimeout(done, ONE_SECOND))]);
}

/**
 * Scrolls a pane this far from where it stood, and answers how far it went.
 * @param {number} number
 * @param {Point} by
 * @returns {Point}
 */
function scrollFromHome(number, by) {
  const element = surveyedElement(number);
  const pane = element === document.documentElement ? pageScroller() : element;
  const home = homes.get(pane) ?? { x: pane.scrollLeft, y: pane.scrollTop };
  homes.set(pane, home);
  isShielded = true;
  pane.scrollTo({ left: home.x + by.x, top: home.y + by.y, behavior: "instant" });
  return { x: pane.scrollLeft - home.x, y: pane.scrollTop - home.y };
}

async function scrollHome() {
  if (homes.size === 0) return;
  for (const [pane, { x, y }] of homes) pane.scrollTo({ left: x, top: y, behavior: "instant" });
  homes.clear();
  await nextFrame();
  isShielded = false;
}

/**
 * Resolves once the window is this wide, if that can be told, and the page has answered. One that never rests gets only so long.
 * @param {number | null} width
 */
async function restAtWidth(width) {
  const began = performance.now();
  const PATIENCE = { changes: 100, timers: 600, fonts: 2000 };
  dispatchEvent(new Event("crew-qa:step"));
  for (;;) {
    const work = await workAfterAFrame();
    let patience = work ? PATIENCE[work] : 0;
    if (width !== null && innerWidth !== width) patience = PATIENCE.fonts;
    if (performance.now() - began >= patience) return;
  }
}

function finishTransitions() {
  for (const animation of runningAnimations())
    if (animation instanceof CSSTransition && animation.playbackRate !== 0) animation.finish();
}

function redrawAllScrollbars() {
  const panes = [...surveyed.values()].filter(
    (element) => element.isConnected && styleOf(element).overflow.split(" ").some(scrolls),
  );
  redrawScrollbars([overflowSource(), ...panes]);
}

/**
 * An element, or from 1 up one of its descendants: an SVG's shapes are in no survey.
 * @param {number} number
 * @param {number} nth
 */
function surveyedPart(number, nth) {
  return nth === 0
    ? actual(surveyedElement(number))
    : surveyedElement(number).querySelectorAll("*")[nth - 1];
}

/** The conditions of the page's container queries. */
function containerQueries() {
  /** @type {(owner: CSSStyleSheet | CSSRule) => string[]} */
  const conditions = (owner) => {
    try {
      const inner = owner instanceof CSSImportRule ? owner.styleSheet : owner;
      const rules =
        inner && "cssRules" in inner ? [.../** @type {CSSRuleList} */ (inner.cssRules)] : [];
      return [
        ...(owner instanceof CSSContainerRule ? [owner.containerQuery] : []),
        ...rules.flatMap(conditions),
      ];
    } catch {
      return []; // Another origin's rules cannot be read.
    }
  };
  return roots
    .flatMap((root) => [...root.styleSheets, ...root.adoptedStyleSheets])
    .flatMap(conditions);
}

/** @param {number} number */
function surveyedSelector(number) {
  const element = surveyed.get(number);
  return element?.isConnected ? selectorOf(element) : "";
}

/**
 * @param {number} number
 * @param {Edges} part
 */
function isOpaqueAt(number, part) {
  return isOpaquePart(surveyedElement(number), part);
}

/**
 * Whether a picture hides what lies under this part of it, which is given in shares of its size. Null if its pixels cannot be read.
 * @param {Element} picture
 * @param {Edges} part
 */
function isOpaquePart(picture, [left, top, right, bottom]) {
  const box = picture.getBoundingClientRect();
  if (picture instanceof SVGSVGElement) {
    const places = [0.2, 0.5, 0.8].map((share) => [
      left + (right - left) * share,
      top + (bottom - top) * share,
    ]);
    const points = places.map(
      ([x, y]) => new DOMPoint(box.left + x * box.width, box.top + y * box.height),
    );
    const shapes = [...picture.querySelectorAll("*")]
      .filter((shape) => shape instanceof SVGGeometryElement)
      .filter((shape) => {
        const { fill, fillOpacity, opacity } = styleOf(shape);
        return (
          fill !== "none" && !fill.startsWith("rgba") && Number(fillOpacity) * Number(opacity) > 0.9
        );
      });
    return shapes.some((shape) =>
      points.some((point) =>
        shape.isPointInFill(point.matrixTransform(shape.getScreenCTM()?.inverse())),
      ),
    );
  }
  const SIDE = 32;
  try {
    const context = new OffscreenCanvas(SIDE, SIDE).getContext("2d", { willReadFrequently: true });
    context?.drawImage(/** @type {HTMLImageElement} */ (picture), 0, 0, SIDE, SIDE);
    const pixels =
      context?.getImageData(
        left * SIDE,
        top * SIDE,
        Math.ceil((right - left) * SIDE),
        Math.ceil((bottom - top) * SIDE),
      ).data ?? [];
    return (
      [...pixels].filter((alpha, index) => index % 4 === 3 && alpha > 230).length >
      pixels.length / 16
    );
  } catch {
    // It holds another site's pixels.
    return (
      picture instanceof HTMLVideoElement ||
      /\.jpe?g(\?|$)/i.test(picture.getAttribute("src") ?? "") ||
      null
    );
  }
}
