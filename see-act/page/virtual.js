// Long lists that draw only the rows in view, and grids that do so with columns too. A row further on is found as a
// person would find it, by scrolling.

/** A pane whose rows take up less of its length than this is virtual. */
const MOST_DRAWN_SHARE = 0.6;
/** A grid with this much undrawn width has virtual columns. */
const LEAST_UNDRAWN_WIDTH = 100;
const MOST_FRAMES_TO_DRAW = 15;

/** @typedef {{pane: Element, axis: Axis}} VirtualList */

/** The lists that have yet to be searched, and how to put them all back. */
let listSearch = { lists: /** @type {VirtualList[]} */ ([]), isAtStart: true, undo: () => {} };
/** The panes that have been searched for the present target. @type {WeakSet<Element>} */
let searchedPanes = new WeakSet();

/**
 * How far the words in a list reach, from the first to the last.
 * @param {VirtualList} list
 */
function drawnLength({ pane, axis }) {
  const hasWords = (/** @type {Element} */ inner) =>
    childrenOf(inner).some((child) => child instanceof Text && child.data.trim());
  let start = Infinity;
  let end = -Infinity;
  let count = 0;
  for (const inner of subtree(pane)) {
    if (inner === pane || !hasWords(inner)) continue;
    const box = inner.getBoundingClientRect();
    if (!hasArea(box)) continue;
    start = Math.min(start, axis === "x" ? box.left : box.top);
    end = Math.max(end, axis === "x" ? box.right : box.bottom);
    count++;
  }
  return count >= 3 ? end - start : 0;
}

/** @param {Element} pane */
function hasVirtualRows(pane) {
  if (pane.clientHeight < 40 || pane.scrollHeight < 1.5 * pane.clientHeight) return false;
  if (pane !== pageScroller() && styleOf(pane).overflowY === "visible") return false;
  const length = drawnLength({ pane, axis: "y" });
  return length > 0.6 * pane.clientHeight && length < MOST_DRAWN_SHARE * pane.scrollHeight;
}

/** @param {Element} pane */
function hasVirtualColumns(pane) {
  if (!canScroll(pane, "x") || !pane.closest("[role=grid], [role=treegrid]")) return false;
  const length = drawnLength({ pane, axis: "x" });
  return length > 0 && length < pane.scrollWidth - LEAST_UNDRAWN_WIDTH;
}

/** @param {Element} pane */
function isExposed(pane) {
  const view = scrollersOf(pane)
    .map(viewOf)
    .reduce(overlap, overlap(viewOf(pane), windowBox()));
  return !hasArea(view) || spotsIn(view).some((spot) => lineage(elementAt(spot)).includes(pane));
}

/**
 * Returns whether there is any list left to search.
 * @param {boolean} isANewTarget
 */
function beginListSearch(isANewTarget) {
  if (isANewTarget) searchedPanes = new WeakSet();
  /** @type {VirtualList[]} */
  const lists = [];
  // One that lies on top, as an open menu does, is the last in the page.
  for (const pane of [...elements.values()].reverse()) {
    if (searchedPanes.has(pane)) continue;
    if (hasVirtualColumns(pane) && isExposed(pane)) lists.push({ pane, axis: "x" });
    if (hasVirtualRows(pane) && isExposed(pane)) lists.push({ pane, axis: "y" });
  }
  const panes = lists.map(({ pane }) => pane);
  for (const pane of panes) searchedPanes.add(pane);
  listSearch = { lists, isAtStart: true, undo: rememberScroll(panes) };
  return lists.length > 0;
}

/** Shows the next rows. Returns false once every list has been seen to its end. */
async function turnListPage() {
  const [list] = listSearch.lists;
  if (!list) return false;
  const { pane, axis } = list;
  const before = positionOf(pane)[axis];
  // Rows that are drawn beyond the view can be scrolled to, if the pane has a scrollbar.
  const stride = 0.8 * (canScroll(pane, axis) ? drawnLength(list) : pane.clientHeight);
  const next = listSearch.isAtStart ? 0 : before + stride;
  pane.scrollTo({ [axis === "x" ? "left" : "top"]: next, behavior: "instant" });
  const isAtEnd = !listSearch.isAtStart && positionOf(pane)[axis] <= before;
  listSearch.isAtStart = isAtEnd;
  if (isAtEnd) {
    listSearch.lists.shift();
    listSearch.undo();
  }
  await rowsDrawn(pane);
  return true;
}

/**
 * A large grid draws its new rows over several frames.
 * @param {Element} pane
 */
async function rowsDrawn(pane) {
  await nextFrame();
  for (let frame = 0; frame < MOST_FRAMES_TO_DRAW; frame++) {
    const words = pane.textContent;
    await nextFrame();
    if (pane.textContent === words && words?.trim()) return;
  }
}

function undoListSearch() {
  listSearch.undo();
}
