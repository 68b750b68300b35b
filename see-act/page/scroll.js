// Panes that a person can scroll. One that only a script can scroll is not among them.

function pageScroller() {
  return document.scrollingElement ?? document.documentElement;
}

/**
 * How far a pane is scrolled, and how far it could be. On a phone, the page's position includes its panning.
 * @param {Element} pane
 */
function positionOf(pane) {
  const view = pane === pageScroller() ? window.visualViewport : null;
  const [width, height] = view
    ? [Math.ceil(view.width), Math.ceil(view.height)]
    : [pane.clientWidth, pane.clientHeight];
  return {
    x: view?.pageLeft ?? pane.scrollLeft,
    y: view?.pageTop ?? pane.scrollTop,
    mostX: pane.scrollWidth - width,
    mostY: pane.scrollHeight - height,
  };
}

/**
 * @param {Element} element
 * @param {Axis} axis
 */
function canScroll(element, axis) {
  const { mostX, mostY } = positionOf(element);
  if ((axis === "x" ? mostX : mostY) < 1) return false;
  const isPage = element === pageScroller();
  if (!isPage && element === overflowSource()) return false;
  const style = styleOf(isPage ? overflowSource() : element);
  const overflow = axis === "x" ? style.overflowX : style.overflowY;
  return scrolls(overflow) || (isPage && overflow === "visible");
}

/**
 * The panes whose scrolling moves an element, innermost first.
 * @param {Element} element
 */
function scrollersOf(element) {
  const panes = [];
  let position = styleOf(element).position;
  for (const ancestor of lineage(parentOf(element))) {
    const style = styleOf(ancestor);
    const isPage = ancestor === pageScroller();
    const holdsFixed = style.transform !== "none";
    const escapes =
      position === "fixed"
        ? !holdsFixed
        : position === "absolute" && style.position === "static" && !holdsFixed && !isPage;
    if (escapes) continue;
    position = style.position;
    if (canScroll(ancestor, "x") || canScroll(ancestor, "y")) panes.push(ancestor);
  }
  return panes;
}

/**
 * The part of the window through which a pane shows its content.
 * @param {Element} pane
 * @returns {Box}
 */
function viewOf(pane) {
  return pane === pageScroller() ? windowBox() : pane.getBoundingClientRect();
}

/**
 * @param {Element} element
 * @param {() => Box} bounds
 * @param {Alignment} alignment
 */
function scrollToBox(element, bounds, alignment) {
  for (const pane of scrollersOf(element)) {
    const [box, view] = [bounds(), viewOf(pane)];
    const spareHeight = Math.max(0, view.bottom - view.top - (box.bottom - box.top));
    const spareWidth = view.right - view.left - (box.right - box.left);
    const top = box.top - view.top - spareHeight * alignment.y;
    const mayStay = alignment.x === undefined && box.left >= view.left && box.right <= view.right;
    const left = mayStay ? 0 : box.left - view.left - spareWidth * (alignment.x ?? 0.5);
    pane.scrollBy({
      left: canScroll(pane, "x") ? left : 0,
      top: canScroll(pane, "y") ? top : 0,
      behavior: "instant",
    });
  }
  // A phone shows only part of a page that is too wide for it, and nothing else pans that part.
  if (
    (window.visualViewport?.width ?? innerWidth) < innerWidth - 20 &&
    !hasArea(overlap(bounds(), windowBox()))
  ) {
    const undo = rememberScroll(
      lineage(parentOf(element)).filter((pane) => pane !== pageScroller()),
    );
    element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    undo();
  }
}

/**
 * Returns a function that puts the panes back where they are now.
 * @param {Element[]} panes
 */
function rememberScroll(panes) {
  const places = panes.map((pane) => ({ pane, left: pane.scrollLeft, top: pane.scrollTop }));
  return () => {
    for (const { pane, left, top } of places) pane.scrollTo({ left, top, behavior: "instant" });
  };
}

/** The panes whose movement `scrollPosition` reports. @type {Element[]} */
let followed = [];

function scrollPosition() {
  const sum = (/** @type {"x" | "y" | "mostX" | "mostY"} */ key) =>
    followed.reduce((total, pane) => total + positionOf(pane)[key], 0);
  return { x: sum("x"), y: sum("y"), mostX: sum("mostX"), mostY: sum("mostY") };
}

/** @param {number} number */
function followPanesOf(number) {
  followed = scrollersOf(elementOf(number));
  return scrollPosition();
}

/**
 * A point where the wheel turns this pane, and no pane or frame inside it.
 * @param {Element} pane
 * @param {Axis} axis
 */
function wheelPoint(pane, axis) {
  const view = overlap(viewOf(pane), windowBox());
  const turns = (/** @type {Point} */ point) => {
    const hit = elementAt(point);
    return (
      hit &&
      hit.localName !== "iframe" &&
      (lineage(hit).find((outer) => canScroll(outer, axis)) ?? pageScroller()) === pane
    );
  };
  return hasArea(view) ? spotsIn(view).find(turns) : undefined;
}

/**
 * The pane that a person means by "scroll": one in a layer over the page, else the largest in view.
 * @param {Axis} axis
 */
function mainPane(axis) {
  const middle = lineage(elementAt(spotsIn(windowBox())[0]));
  const layer = middle.findLast((element) => styleOf(element).position === "fixed");
  const area = (/** @type {Element} */ pane) => {
    const { left, top, right, bottom } = overlap(viewOf(pane), windowBox());
    return (right - left) * (bottom - top) * (layer && lineage(pane).includes(layer) ? 100 : 1);
  };
  const panes = [...elements.values()].filter(
    (element) => canScroll(element, axis) && wheelPoint(element, axis),
  );
  return panes.sort((a, b) => area(b) - area(a))[0];
}

/**
 * Chooses the pane to scroll and follows it. Null if nothing here scrolls that way.
 * @param {Axis} axis
 * @param {number | null} holding An element in the pane.
 */
function choosePane(axis, holding) {
  const pane =
    holding === null
      ? mainPane(axis)
      : lineage(elementOf(holding)).find((outer) => canScroll(outer, axis));
  if (!pane) return null;
  if (!wheelPoint(pane, axis)) scrollToBox(pane, () => viewOf(pane), { y: 0.5 });
  followed = [pane];
  const [point, view] = [wheelPoint(pane, axis), overlap(viewOf(pane), windowBox())];
  const name = placeOf(pane);
  return point
    ? {
        point,
        name,
        extent: axis === "x" ? view.right - view.left : view.bottom - view.top,
        position: scrollPosition(),
      }
    : null;
}
