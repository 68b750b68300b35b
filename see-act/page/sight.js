// What a person can see.

/** Below this opacity, nothing can be made out. */
const FAINTEST = 0.05;
const TRANSPARENT = "rgba(0, 0, 0, 0)";

/**
 * @param {Box} a
 * @param {Box} b
 * @returns {Box}
 */
function overlap(a, b) {
  return {
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  };
}

/**
 * A box of one pixel is how text is kept for screen readers alone.
 * @param {Box} box
 */
function hasArea(box) {
  return box.right - box.left > 1 && box.bottom - box.top > 1;
}

/** @returns {Box} */
function windowBox() {
  const {
    offsetLeft = 0,
    offsetTop = 0,
    width = innerWidth,
    height = innerHeight,
  } = window.visualViewport ?? {};
  return {
    left: offsetLeft,
    top: offsetTop,
    right: offsetLeft + width,
    bottom: offsetTop + height,
  };
}

/** The element whose `overflow` the window takes. */
function overflowSource() {
  const root = document.documentElement;
  return styleOf(root).overflow === "visible" ? (document.body ?? root) : root;
}

/** @returns {Sight} */
function pageSight() {
  const style = styleOf(overflowSource());
  const isCutSideways = style.overflowX === "hidden" || style.overflowX === "clip";
  const left = style.direction === "rtl" && !isCutSideways ? -Infinity : -scrollX;
  const reach = {
    left,
    top: -scrollY,
    right: isCutSideways ? innerWidth : Infinity,
    bottom: Infinity,
  };
  const isLight =
    !styleOf(document.documentElement).colorScheme.includes("dark") && window === window.top;
  return {
    opacity: 1,
    reach,
    positionedReach: reach,
    ground: isLight ? "rgb(255, 255, 255)" : null,
    hiddenBy: "",
  };
}

/**
 * How an element itself is seen, given how its parent's content is.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {Sight} outer
 * @returns {Sight}
 */
function sightOf(element, style, outer) {
  const { position, opacity, backgroundColor, clipPath } = style;
  if (!outer.hiddenBy && facesAway(element, style))
    return { ...outer, hiddenBy: `${placeOf(element)} is turned away` };
  if (
    position === "static" &&
    opacity === "1" &&
    backgroundColor === TRANSPARENT &&
    clipPath === "none"
  )
    return outer;
  const sight = { ...outer, opacity: outer.opacity * Number(opacity) };
  if (sight.opacity < FAINTEST && !sight.hiddenBy)
    sight.hiddenBy = `${placeOf(element)} has opacity ${opacity}`;
  // Anything may lie behind a positioned element.
  sight.ground = backgroundColor.startsWith("rgb(") ? backgroundColor : null;
  if (position === "fixed" && element instanceof HTMLElement && !element.offsetParent) {
    sight.reach = { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
  } else if (position === "absolute" || position === "fixed") {
    sight.reach = outer.positionedReach;
  }
  const hasEmptyClip =
    position !== "static" && /^rect\((\dpx), \1, \1, \1\)/.test(style.getPropertyValue("clip"));
  if (hasEmptyClip || /^(inset\((50|100)%\)|circle\(0)/.test(clipPath))
    sight.hiddenBy ||= `${placeOf(element)} is clipped to nothing`;
  if (position !== "static") sight.positionedReach = sight.reach;
  return sight;
}

/**
 * Whether an element is the far side of a card.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function facesAway(element, style) {
  if (style.backfaceVisibility !== "hidden") return false;
  let turn = new DOMMatrix();
  for (const outer of lineage(element)) {
    const { transform, rotate, transformStyle } = styleOf(outer);
    if (outer !== element && transformStyle !== "preserve-3d") break;
    turn = rotationOf(rotate).multiply(new DOMMatrix(transform)).multiply(turn);
  }
  return turn.inverse().m33 < 0;
}

/** @param {string} rotate The value of the property, such as `y 180deg` or `0 1 0 180deg`. */
function rotationOf(rotate) {
  const words = rotate.split(" ");
  if (words.length === 2) return new DOMMatrix(`rotate${words[0]}(${words[1]})`);
  return new DOMMatrix(words.length === 4 ? `rotate3d(${words.join()})` : "none");
}

/**
 * How an element's content is seen. What can be scrolled to counts as within reach.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {Sight} own
 * @returns {Sight}
 */
function sightInside(element, style, own) {
  const { overflow, display } = style;
  if (
    overflow === "visible" ||
    display === "inline" ||
    display === "contents" ||
    element === overflowSource()
  )
    return own;
  const box = element.getBoundingClientRect();
  const [x, y = x] = overflow.split(" ");
  const reach = overlap(own.reach, {
    ...(x === "visible"
      ? { left: -Infinity, right: Infinity }
      : { left: box.left, right: box.right }),
    ...(y === "visible"
      ? { top: -Infinity, bottom: Infinity }
      : { top: box.top, bottom: box.bottom }),
  });
  if (hasArea(reach)) {
    if (scrolls(x) && element.scrollWidth > element.clientWidth)
      Object.assign(reach, { left: -Infinity, right: Infinity });
    if (scrolls(y) && element.scrollHeight > element.clientHeight)
      Object.assign(reach, { top: -Infinity, bottom: Infinity });
  }
  const holdsPositioned = style.position !== "static" || style.transform !== "none";
  return {
    ...own,
    reach,
    positionedReach: holdsPositioned ? reach : own.positionedReach,
    cutBy: element,
  };
}

/** @param {string} overflow */
function scrolls(overflow) {
  return overflow === "auto" || overflow === "scroll";
}

/**
 * How one element is seen, worked out from the root.
 * @param {Element} element
 */
function sightFromRoot(element) {
  let sight = pageSight();
  for (const ancestor of lineage(element).reverse()) {
    const style = styleOf(ancestor);
    sight = sightOf(ancestor, style, sight);
    if (ancestor !== element) sight = sightInside(ancestor, style, sight);
  }
  return sight;
}

/**
 * Whether an element's text is transparent, or the colour of what lies behind it.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {Sight} sight
 */
function hasNoInk(element, style, sight) {
  const { color } = style;
  if (color !== sight.ground && !/^rgba\(.*, 0\)$/.test(color)) return false;
  if (
    element instanceof SVGElement ||
    style.textShadow !== "none" ||
    style.webkitTextStrokeWidth !== "0px"
  )
    return false;
  return !lineage(element).some((ancestor) => {
    const { backgroundImage, display } = styleOf(ancestor);
    const isLayered =
      display.includes("grid") || styleOf(ancestor, "::before").position === "absolute";
    return backgroundImage !== "none" || (isLayered && color === sight.ground);
  });
}

/**
 * Whether an element paints anything of its own, besides text.
 * @param {Element} element
 * @param {string | null} ground The colour behind it.
 */
function paints(element, ground) {
  if (
    element instanceof SVGElement ||
    /^(img|canvas|video|iframe|input|select|textarea)$/.test(element.localName)
  )
    return true;
  const shows = (/** @type {string} */ colour) => colour !== TRANSPARENT && colour !== ground;
  return [null, "::before", "::after"].some((side) => {
    const style = styleOf(element, side);
    if (side && style.content === "none") return false;
    const hasBorder = style.borderWidth !== "0px" && shows(style.borderColor);
    const hasGlyph = side !== null && style.content !== '""';
    return (
      hasBorder ||
      hasGlyph ||
      shows(style.backgroundColor) ||
      style.backgroundImage !== "none" ||
      style.boxShadow !== "none"
    );
  });
}

/**
 * Whether a transparent native input lies on something drawn, which a person takes for it.
 * @param {Element} input
 */
function liesOnADrawing(input) {
  const parent = parentOf(input);
  if (!input.matches("input, select") || !parent || sightFromRoot(parent).hiddenBy) return false;
  const box = input.getBoundingClientRect();
  const ground = sightFromRoot(parentOf(parent) ?? parent).ground;
  const isPage = parent === document.body;
  const beneath = isPage
    ? [input.previousElementSibling, input.nextElementSibling].map(unshadowed)
    : [...subtree(parent)];
  return beneath.some((other) => {
    if (
      !other ||
      other === input ||
      !other.checkVisibility({ opacityProperty: true, visibilityProperty: true })
    )
      return false;
    const hasWords =
      input.matches("select, [type=file]") &&
      other.textContent?.replace(input.textContent ?? "", "").trim();
    return (
      hasArea(overlap(box, other.getBoundingClientRect())) &&
      (paints(other, ground) || Boolean(hasWords))
    );
  });
}
