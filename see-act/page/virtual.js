// Long lists that draw only the rows in view. A row further on is found as a person would find it, by scrolling.

/** A pane whose rows take up less of its length than this is virtual. */
const MOST_DRAWN_SHARE = 0.6;

/** The lists that have yet to be searched, and how to put them all back. */
let listSearch = { panes: /** @type {Element[]} */ ([]), isAtStart: true, undo: () => {} };

/** The lists that have been searched for the present target. @type {WeakSet<Element>} */
let searchedLists = new WeakSet();

/**
 * How far the words in a pane reach, from the first to the last.
 * @param {Element} pane
 */
function drawnLength(pane) {
  let top = Infinity;
  let bottom = -Infinity;
  let count = 0;
  for (const inner of subtree(pane)) {
    if (inner === pane || !childrenOf(inner).some((child) => child instanceof Text)) continue;
    const box = inner.getBoundingClientRect();
    if (!hasArea(box) || !inner.textContent?.trim()) continue;
    top = Math.min(top, box.top);
    bottom = Math.max(bottom, box.bottom);
    count++;
  }
  return count >= 3 ? bottom - top : 0;
}

/** @param {Element} pane */
function isVirtualList(pane) {
  if (pane.clientHeight < 40 || pane.scrollHeight < 1.5 * pane.clientHeight) return false;
  if (pane !== pageScroller() && styleOf(pane).overflowY === "visible") return false;
  const length = drawnLength(pane);
  return length > 0.6 * pane.clientHeight && length < MOST_DRAWN_SHARE * pane.scrollHeight;
}

/**
 * Returns whether there is any list left to search. One that lies on top, as an open menu does, is the last in the page.
 * @param {boolean} isANewTarget
 */
function beginListSearch(isANewTarget) {
  if (isANewTarget) searchedLists = new WeakSet();
  const isExposed = (/** @type {Element} */ pane) => {
    const view = overlap(viewOf(pane), windowBox());
    return !hasArea(view) || lineage(elementAt(spotsIn(view)[0])).includes(pane);
  };
  const panes = [...elements.values()]
    .filter((pane) => !searchedLists.has(pane) && isVirtualList(pane) && isExposed(pane))
    .reverse();
  for (const pane of panes) searchedLists.add(pane);
  listSearch = { panes, isAtStart: true, undo: rememberScroll(panes) };
  return panes.length > 0;
}

/** Shows the next rows. Returns false once every list has been seen to its end. */
async function turnListPage() {
  const [pane] = listSearch.panes;
  if (!pane) return false;
  const before = pane.scrollTop;
  // Rows that are drawn beyond the view can be scrolled to, if the pane has a scrollbar.
  const stride = 0.8 * (canScroll(pane, "y") ? drawnLength(pane) : pane.clientHeight);
  pane.scrollTo({ top: listSearch.isAtStart ? 0 : before + stride, behavior: "instant" });
  const isAtEnd = !listSearch.isAtStart && pane.scrollTop <= before;
  if (isAtEnd) listSearch.panes.shift();
  listSearch.isAtStart = isAtEnd;
  await nextFrame();
  await nextFrame();
  return true;
}

function undoListSearch() {
  listSearch.undo();
}
