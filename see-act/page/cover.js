// Whether something opaque hides words from a person, however they scroll.

const LEAST_OPAQUE = 0.95;
const MOST_LINES_TRIED = 6;

const hitsEverything = new CSSStyleSheet();
hitsEverything.replaceSync("* { pointer-events: auto !important }");

/**
 * Whether an element's own words, or the whole of a frame, lie under something opaque.
 * @param {number} number
 */
function isCovered(number) {
  const element = elementOf(number);
  // A layer that lets clicks through hides words all the same. Styling the page again is slow.
  if (hasClickThroughLayers) document.adoptedStyleSheets.push(hitsEverything);
  try {
    return isHiddenWhereverScrolled(element);
  } finally {
    const place = document.adoptedStyleSheets.indexOf(hitsEverything);
    if (place >= 0) document.adoptedStyleSheets.splice(place, 1);
  }
}

/** @param {Element} element */
function isHiddenWhereverScrolled(element) {
  const panes = scrollersOf(element);
  const view = panes.map(viewOf).reduce(overlap, windowBox());
  const covers = linesOf(element)
    .map((line) => overlap(line, view))
    .filter(hasArea)
    .slice(0, MOST_LINES_TRIED)
    .flatMap(spotsIn)
    .map((point) => coverAt(point, element));
  if (covers.includes(undefined)) return false;
  const movesWithIt = (/** @type {Element | undefined} */ cover) =>
    cover !== undefined &&
    scrollersOf(cover)[0] === panes[0] &&
    (panes.length === 0 || !lineage(cover).some((outer) => isStickyApartFrom(outer, element)));
  if (covers.length > 0 && covers.every(movesWithIt)) return true;
  // Scrolling could bring it to any part of its pane.
  const isFixedCover = (/** @type {Point} */ point) => {
    const cover = coverAt(point, element);
    return cover !== undefined && !movesWithIt(cover) && !holdsAPane(cover, panes);
  };
  return hasArea(view) && spotsIn(view).every(isFixedCover);
}

/**
 * @param {Element} cover
 * @param {Element[]} panes
 */
function holdsAPane(cover, panes) {
  return panes.length > 0 && scrollersOf(cover).includes(panes[0]);
}

/**
 * @param {Element} outer
 * @param {Element} element
 */
function isStickyApartFrom(outer, element) {
  return styleOf(outer).position === "sticky" && !lineage(element).includes(outer);
}

/**
 * @param {Element} element
 * @returns {Box[]}
 */
function linesOf(element) {
  const range = new Range();
  const lines = childrenOf(element)
    .filter((child) => child instanceof Text && child.data.trim())
    .flatMap((text) => {
      range.selectNode(text);
      return [...range.getClientRects()];
    });
  return lines.length > 0 ? lines : [element.getBoundingClientRect()];
}

/**
 * The opaque element that is painted over `element` at a point of the window.
 * @param {Point} point
 * @param {Element} element
 */
function coverAt(point, element) {
  const around = lineage(element);
  for (const hit of elementsAt(point)) {
    const isInside = lineage(hit).includes(element);
    if (around.includes(hit) || isInside) return undefined;
    if (hidesWhatIsUnder(hit, point)) return hit;
  }
  return undefined;
}

/**
 * @param {Element} element
 * @param {Point} point
 */
function hidesWhatIsUnder(element, { x, y }) {
  const { backgroundColor, backgroundImage, mixBlendMode } = styleOf(element);
  const box = element.getBoundingClientRect();
  const isInBox = x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;
  const { opacity, hiddenBy } = sightFromRoot(element);
  if (hiddenBy || mixBlendMode !== "normal" || opacity < LEAST_OPAQUE) return false;
  // Outside its box, what is hit is a dialog's backdrop.
  const fill = isInBox ? backgroundColor : styleOf(element, "::backdrop").backgroundColor;
  if ((colourOf(fill)[3] / 255) * opacity >= LEAST_OPAQUE) return true;
  if (/^(linear|radial)-gradient\(/.test(backgroundImage))
    return isInBox && !/rgba|\/|transparent/.test(backgroundImage);
  if (!element.matches("img, canvas, video")) return false;
  const left = Math.min((x - box.left) / box.width, 0.95);
  const top = Math.min((y - box.top) / box.height, 0.95);
  return isOpaquePart(element, [left, top, left + 0.03, top + 0.03]) === true;
}
