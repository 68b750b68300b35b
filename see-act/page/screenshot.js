// Holds the page still for a frame, and lets it go again as it was. Nothing here touches the DOM.

/** @type {(() => void)[]} */
const undoings = [];
let isShielded = false;

// A full-page capture resizes the window for a moment. A page that heard of it would close its menus.
for (const target of [window, window.visualViewport]) {
  for (const kind of ["resize", "scroll", "scrollend"]) {
    target?.addEventListener(kind, (event) => isShielded && event.stopImmediatePropagation(), {
      capture: true,
    });
  }
}

/** Hides the caret and stops endless animations at their start, so that one state always gives one picture. */
async function holdStill() {
  const endless = runningAnimations().filter((running) => lengthOf(running) === Infinity);
  for (const animation of endless) {
    const { playbackRate, currentTime } = animation;
    animation.playbackRate = 0;
    undoings.push(() => Object.assign(animation, { playbackRate, currentTime }));
  }
  const focused = focusedElement();
  if (focused && takesText(focused)) {
    const hiding = focused.animate({ caretColor: "transparent" }, { fill: "forwards" });
    undoings.push(() => hiding.cancel());
  }
  // The compositor needs a frame to hand an animation back. Rewound sooner, it stays drawn where it was.
  if (endless.length > 0) await nextFrame();
  for (const animation of endless.filter(({ playbackRate }) => playbackRate === 0))
    animation.currentTime = 0;
}

const noTapHighlight = new CSSStyleSheet();
noTapHighlight.replaceSync("* { -webkit-tap-highlight-color: transparent !important }");

/**
 * A phone tints what was tapped and lets that fade, so no two frames after a tap would be alike.
 * @param {boolean} isHidden
 */
function hideTapHighlight(isHidden) {
  const place = document.adoptedStyleSheets.indexOf(noTapHighlight);
  if (isHidden && place < 0) document.adoptedStyleSheets.push(noTapHighlight);
  if (!isHidden && place >= 0) document.adoptedStyleSheets.splice(place, 1);
}

function letGo() {
  for (const undo of undoings.splice(0)) undo();
}

/** Each puts the page back as it was scrolled; the innermost is last. @type {(() => void)[]} */
const scrollPlaces = [];

function noteScrollPlaces() {
  scrollPlaces.push(
    rememberScroll([
      pageScroller(),
      ...[...elements.values()].filter((pane) => pane.scrollTop || pane.scrollLeft),
    ]),
  );
}

function putScrollPlacesBack() {
  scrollPlaces.pop()?.();
}

async function returnToScrollPlaces() {
  putScrollPlacesBack();
  await nextFrame();
}

function shield() {
  isShielded = true;
  noteScrollPlaces();
}

async function unshield() {
  await nextFrame();
  redrawScrollbars([overflowSource()]);
  await returnToScrollPlaces();
  isShielded = false;
}

/**
 * Chromium keeps a scrollbar as it was, shown or hidden, until `overflow` changes.
 * @param {Element[]} panes
 */
function redrawScrollbars(panes) {
  const nudges = panes.map((pane) => pane.animate({ overflow: "hidden" }, { fill: "forwards" }));
  document.documentElement.getBoundingClientRect();
  for (const nudge of nudges) nudge.cancel();
}

/** How far down the page anything is drawn. */
function drawnHeight() {
  const range = new Range();
  range.selectNodeContents(document.body ?? document.documentElement);
  const { marginBottom, paddingBottom } = styleOf(document.body ?? document.documentElement);
  return Math.max(
    16,
    Math.ceil(
      range.getBoundingClientRect().bottom + parseFloat(marginBottom) + parseFloat(paddingBottom),
    ),
  );
}

/**
 * @param {number} number
 * @returns {Box}
 */
function boundsOf(number) {
  const boxes = boxesOf(elementOf(number));
  const [left, top] = [
    Math.min(...boxes.map((box) => box.left)),
    Math.min(...boxes.map((box) => box.top)),
  ];
  return {
    left,
    top,
    right: Math.max(...boxes.map((box) => box.right)),
    bottom: Math.max(...boxes.map((box) => box.bottom)),
  };
}
