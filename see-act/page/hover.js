// What the pointer's arrival did: whether its target stayed, and whether the outline may have changed.

/** Properties that change how something looks, but not whether it is seen. */
const ONLY_LOOKS =
  /^(background|border|outline|text-decoration|box-shadow|text-shadow|cursor|color|fill|stroke|transition|font-weight)/;

/** @type {{activity: number, hovered?: Element}} */
let atLastReading = { activity: 0 };

/** What has come under the pointer since it last moved. @type {Element | null} */
let driftedOnto = null;

addEventListener("pointermove", () => (driftedOnto = null), { capture: true, passive: true });
addEventListener(
  "pointerover",
  (event) => (driftedOnto = unshadowed(/** @type {Element} */ (event.composedPath()[0]))),
  { capture: true, passive: true },
);

/**
 * A target that hovering moves or hides flickers: it is back in place whenever the browser has seen that it left.
 * @param {number} number
 * @param {Point} point
 */
function staysUnder(number, point) {
  const target = elementOf(number);
  const surfaces = [target, ...labelsOf(target), drawingAround(target)];
  const isOnIt = (/** @type {Element | null} */ hit) =>
    hit !== null &&
    (lineage(hit).some((outer) => surfaces.includes(outer)) || isPressedThrough(target, hit));
  // An event from a closed shadow root names only its host.
  const isUntold = driftedOnto === null || closedRoots.has(driftedOnto);
  return isOnIt(elementAt(point)) && (isUntold || isOnIt(driftedOnto));
}

function hoveredElement() {
  // In quirks mode, a bare `:hover` matches only links.
  return [...document.querySelectorAll("a:hover, :not(a):hover")].at(-1);
}

function noteReading() {
  atLastReading = { activity, hovered: hoveredElement() };
}

/** Reading a large page again to find out is slow. */
function hoverMayHaveChanged() {
  if (activity !== atLastReading.activity || roots.length > 1) return true;
  return (
    hoveredElement() !== atLastReading.hovered &&
    [...document.styleSheets, ...document.adoptedStyleSheets].some(revealsOnHover)
  );
}

/**
 * @param {CSSStyleSheet | CSSRule} sheetOrRule
 * @returns {boolean}
 */
function revealsOnHover(sheetOrRule) {
  if (sheetOrRule instanceof CSSImportRule) return true;
  if (sheetOrRule instanceof CSSStyleRule && sheetOrRule.selectorText.includes(":hover")) {
    return (
      sheetOrRule.cssRules.length > 0 ||
      [...sheetOrRule.style].some((property) => !ONLY_LOOKS.test(property))
    );
  }
  try {
    return (
      "cssRules" in sheetOrRule &&
      [.../** @type {CSSRuleList} */ (sheetOrRule.cssRules)].some(revealsOnHover)
    );
  } catch {
    return true; // Another origin's rules cannot be read.
  }
}
