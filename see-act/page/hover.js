// Whether the pointer's arrival may have changed the outline. Reading a large page again to find out is slow.

/** Properties that change how something looks, but not whether it is seen. */
const ONLY_LOOKS = /^(background|border|outline|text-decoration|box-shadow|text-shadow|cursor|color|fill|stroke|transition|font-weight)/;

/** @type {{activity: number, hovered?: Element}} */
let atLastReading = { activity: 0 };

function hoveredElement() {
  // In quirks mode, a bare `:hover` matches only links.
  return [...document.querySelectorAll("a:hover, :not(a):hover")].at(-1);
}

function noteReading() {
  atLastReading = { activity, hovered: hoveredElement() };
}

function hoverMayHaveChanged() {
  if (activity !== atLastReading.activity || roots.length > 1) return true;
  return hoveredElement() !== atLastReading.hovered && [...document.styleSheets, ...document.adoptedStyleSheets].some(revealsOnHover);
}

/**
 * @param {CSSStyleSheet | CSSRule} sheetOrRule
 * @returns {boolean}
 */
function revealsOnHover(sheetOrRule) {
  if (sheetOrRule instanceof CSSImportRule) return true;
  if (sheetOrRule instanceof CSSStyleRule && sheetOrRule.selectorText.includes(":hover")) {
    return sheetOrRule.cssRules.length > 0 || [...sheetOrRule.style].some((property) => !ONLY_LOOKS.test(property));
  }
  try {
    return "cssRules" in sheetOrRule && [.../** @type {CSSRuleList} */ (sheetOrRule.cssRules)].some(revealsOnHover);
  } catch {
    return true; // Another origin's rules cannot be read.
  }
}
