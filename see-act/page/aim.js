// Where a person would press to reach an element, or why they could not.

/** Where to try a box, as fractions of its sides: the middle first, the rim last. */
const SPOTS = [0.5, 0.25, 0.75, 0.08, 0.92].flatMap((y, _, all) => all.map((x) => ({ x, y })));
SPOTS.sort((a, b) => Math.hypot(a.x - 0.5, a.y - 0.5) - Math.hypot(b.x - 0.5, b.y - 0.5));

/** Where in its panes a box is tried, as shares of their width and height. With no `x`, it is only brought into view. @type {Alignment[]} */
const ALIGNMENTS = [
  ...[0.5, 1, 0, 0.75, 0.25].map((y) => ({ y })),
  ...[0.5, 0.75, 1, 0.25, 0].flatMap((x) => [0.5, 0.75, 0.25].map((y) => ({ x, y }))),
];

/**
 * @param {number} number
 * @param {Purpose} purpose
 * @param {boolean} isTrial Whether to leave the page scrolled as it was.
 * @returns {Promise<Aim>}
 */
async function aim(number, purpose, isTrial) {
  if (!isTrial) await awaitEndOfScrolling();
  const element = elementOf(number);
  finishShortAnimations();
  const needsItEnabled = purpose === "click" || purpose === "type" || purpose === "choose";
  if (needsItEnabled && isDisabled(element)) return refusal("disabled", "is disabled");
  // Some fields are read-only until they are focused, to keep autofill out.
  if (purpose === "type" && isReadOnly(element) && !element.hasAttribute("onfocus"))
    return refusal("read_only", "is read-only");
  const own = aimAt(element, element, purpose, isTrial);
  if ("point" in own) return own;
  const labels = takesLabelClicks(element) ? labelsOf(element) : [];
  for (const surface of [...labels, drawingAround(element)]) {
    const byStandIn = surface && aimAt(surface, element, purpose, isTrial);
    if (byStandIn && ("point" in byStandIn || byStandIn.code === "covered")) return byStandIn;
  }
  return own;
}

/**
 * @param {Refusal["code"]} code
 * @param {string} why
 * @returns {Refusal}
 */
function refusal(code, why) {
  return { code, why };
}

/**
 * @param {Element} surface What is pressed: the target, or its label.
 * @param {Element} target
 * @param {Purpose} purpose
 * @param {boolean} isTrial
 * @returns {Aim}
 */
function aimAt(surface, target, purpose, isTrial) {
  const unseen = whyUnseen(surface, purpose);
  if (unseen) return unseen;
  const bounds = () => boxesOf(surface)[0] ?? surface.getBoundingClientRect();
  const attempt = () => (purpose === "see" ? pointInView(surface) : freePoint(surface, target));
  return scrollUntil(surface, bounds, attempt, isTrial);
}

/**
 * Tries where the page stands, then with the box scrolled to other places, to clear sticky bars and columns.
 * @param {Element} element
 * @param {() => Box} bounds
 * @param {() => Aim} attempt
 * @param {boolean} isTrial
 * @returns {Aim}
 */
function scrollUntil(element, bounds, attempt, isTrial) {
  let aimed = attempt();
  if ("point" in aimed) return aimed;
  const undo = rememberScroll(scrollersOf(element));
  for (const alignment of ALIGNMENTS) {
    scrollToBox(element, bounds, alignment);
    const next = attempt();
    if ("point" in next || alignment === ALIGNMENTS[0]) aimed = next;
    if ("point" in aimed) break;
  }
  if (isTrial || !("point" in aimed)) undo();
  return "point" in aimed ? { ...aimed, scrolled: true } : aimed;
}

/**
 * @param {Element} element
 * @param {Purpose} purpose
 */
function whyUnseen(element, purpose) {
  const style = styleOf(element);
  const undisplayed = lineage(element).findLast((ancestor) => styleOf(ancestor).display === "none");
  if (undisplayed)
    return refusal("invisible", `is not visible: ${placeOf(undisplayed)} has display: none`);
  if (style.visibility !== "visible")
    return refusal("invisible", `is not visible: it has visibility: ${style.visibility}`);
  if (style.display !== "contents" && !element.checkVisibility())
    return refusal("invisible", "is not visible: it is folded away");
  const sight = sightFromRoot(element);
  // Pointing at a control that only hover reveals is how a person reveals it.
  const isRevealable = purpose === "hover" && sight.opacity < FAINTEST;
  if (sight.hiddenBy && !isRevealable && !liesOnADrawing(element))
    return refusal("invisible", `is invisible: ${sight.hiddenBy}`);
  const boxes = boxesOf(element);
  if (boxes.length === 0) return refusal("invisible", "is invisible: it has no size");
  if (!boxes.some((box) => hasArea(overlap(box, sight.reach)))) {
    const cutter =
      sight.cutBy &&
      !boxes.some((box) => hasArea(overlap(box, sight.cutBy?.getBoundingClientRect() ?? box)));
    const by =
      cutter && sight.cutBy
        ? `by the overflow of ${placeOf(sight.cutBy)}`
        : "by the edge of the page";
    return refusal("cut_off", `is cut off ${by}, where no scrolling reaches`);
  }
  return drawsNothing(element)
    ? refusal("invisible", "is invisible: its text is transparent or the colour of its ground")
    : null;
}

/**
 * Whether an element has words, and neither they nor anything else of it can be seen.
 * @param {Element} element
 */
function drawsNothing(element) {
  if (!element.textContent?.trim()) return false;
  const ground = sightFromRoot(parentOf(element) ?? element).ground;
  for (const inner of subtree(element)) {
    const hasWords = childrenOf(inner).some((child) => child instanceof Text && child.data.trim());
    if (
      paints(inner, ground) ||
      (hasWords && !hasNoInk(inner, styleOf(inner), sightFromRoot(inner)))
    )
      return false;
  }
  return true;
}

/**
 * The boxes that an element is drawn in: one a line, or its content's if it has none of its own.
 * @param {Element} element
 * @returns {Box[]}
 */
function boxesOf(element) {
  const own = [...element.getClientRects()].filter(hasArea);
  if (own.length > 0 || styleOf(element).overflow !== "visible") return own;
  const range = new Range();
  range.selectNodeContents(shadowOf(element) ?? actual(element));
  return [...range.getClientRects()].filter(hasArea);
}

/**
 * The parts of an element that lie in the window and in each pane that holds it.
 * @param {Element} element
 */
function boxesInView(element) {
  const panes = scrollersOf(element).map(viewOf);
  const view = panes.reduce(overlap, overlap(windowBox(), sightFromRoot(element).reach));
  return boxesOf(element)
    .map((box) => overlap(box, view))
    .filter(hasArea);
}

/**
 * @param {Box} box
 * @returns {Point[]}
 */
function spotsIn({ left, top, right, bottom }) {
  return SPOTS.map(({ x, y }) => ({ x: left + (right - left) * x, y: top + (bottom - top) * y }));
}

const OUT_OF_VIEW = refusal(
  "cut_off",
  "is cut off: it lies outside the window, and the page does not scroll there",
);

/**
 * @param {Element} element
 * @returns {Aim}
 */
function pointInView(element) {
  const [shown] = boxesInView(element);
  const [whole] = boxesOf(element);
  if (!shown) return OUT_OF_VIEW;
  const fits = whole.bottom - whole.top < (windowBox().bottom - windowBox().top) / 2;
  const isPartlyOut = whole.top < windowBox().top - 1 || whole.bottom > windowBox().bottom + 1;
  return fits && isPartlyOut && scrollersOf(element).length > 0
    ? OUT_OF_VIEW
    : { point: spotsIn(shown)[0], scrolled: false };
}

/**
 * A point where a press lands on the target, and on no other control inside it if that can be helped.
 * @param {Element} surface
 * @param {Element} target
 * @returns {Aim}
 */
function freePoint(surface, target) {
  const own = [surface, target, ...labelsOf(target)];
  let culprit = null;
  let onInnerControl = null;
  for (const point of boxesInView(surface).flatMap(spotsIn)) {
    const path = lineage(elementAt(point));
    const reached = path.findIndex((element) => own.includes(element));
    if (reached < 0 && !isPressedThrough(target, path[0])) culprit ??= path[0];
    else if (path.slice(0, Math.max(reached, 0)).some((inner) => CONTROL_ROLES.has(roleOf(inner))))
      onInnerControl ??= point;
    else return { point, scrolled: false };
  }
  if (onInnerControl) return { point: onInnerControl, scrolled: false };
  return culprit ? blockedBy(culprit, surface) : OUT_OF_VIEW;
}

/**
 * Words or a picture may leave presses to what holds them, or to the shape that they are drawn on. A control that does so is dead.
 * @param {Element} target
 * @param {Element | undefined} hit
 */
function isPressedThrough(target, hit) {
  if (!hit) return false;
  if (CONTROL_ROLES.has(roleOf(target))) return isPartOfItsField(target, hit);
  const around = lineage(target);
  const letsPressesThrough = styleOf(target).pointerEvents === "none";
  if (around.includes(hit)) return letsPressesThrough;
  const holder = around.slice(0, 4).find((outer) => lineage(hit).includes(outer));
  if (!holder || holder === document.body) return false;
  // Diagram editors lay a clear shape over each node to take its presses.
  const isOneShape = holder instanceof SVGGElement && !hit.textContent?.trim();
  if (isOneShape) return true;
  const isBeside = lineage(hit).indexOf(holder) <= 2;
  return letsPressesThrough && isBeside && isSnugAround(hit, target);
}

/**
 * Whether a box holds the words and little else, as a node's box does and a backdrop does not.
 * @param {Element} shape
 * @param {Element} words
 */
function isSnugAround(shape, words) {
  const { width, height } = shape.getBoundingClientRect();
  return height < 200 && width < 3 * words.getBoundingClientRect().width + 200;
}

/**
 * A drawn list shows its choice, or its placeholder, over the input that takes its keys.
 * @param {Element} field
 * @param {Element} hit
 */
function isPartOfItsField(field, hit) {
  if (!field.matches("input[role=combobox]") || CONTROL_ROLES.has(roleOf(hit))) return false;
  const wrappers = lineage(parentOf(field))
    .slice(0, WRAPPER_HEIGHT)
    .filter((outer) => outer.getBoundingClientRect().height < 60);
  return wrappers.some((wrapper) => wrapper !== hit && lineage(hit).includes(wrapper));
}

/**
 * @param {Element} culprit What a press hit instead.
 * @param {Element} surface
 */
function blockedBy(culprit, surface) {
  const around = lineage(surface);
  const modal = document.querySelector(":modal");
  if (modal && !around.includes(modal))
    return refusal("covered", `is covered by ${describe(modal)}`);
  if (!around.includes(culprit)) {
    const layer = lineage(culprit).findLast(
      (outer) => !around.includes(outer) && styleOf(outer).position !== "static",
    );
    return refusal("covered", `is covered by ${describe(layer ?? culprit)}`);
  }
  if (around.some((outer) => outer.hasAttribute("inert")))
    return refusal("disabled", "is disabled: it is inert");
  if (styleOf(surface).pointerEvents === "none")
    return refusal("disabled", "is disabled: it has pointer-events: none");
  return refusal("covered", `is covered or clipped by ${describe(culprit)}`);
}

/**
 * The box of a frame's content, and how much it is magnified.
 * @param {Element} frame
 */
function insideOf(frame) {
  const [box, style] = [frame.getBoundingClientRect(), styleOf(frame)];
  const scale =
    frame instanceof HTMLElement && frame.offsetWidth > 0 ? box.width / frame.offsetWidth : 1;
  const x = box.left + (frame.clientLeft + parseFloat(style.paddingLeft)) * scale;
  return { x, y: box.top + (frame.clientTop + parseFloat(style.paddingTop)) * scale, scale };
}

/**
 * Carries a point in a child frame out to this one.
 * @param {number} number The frame's element.
 * @param {Point} inner
 * @param {boolean} isTrial
 * @returns {Aim}
 */
function aimThrough(number, inner, isTrial) {
  const frame = elementOf(number);
  const outer = () => {
    const { x, y, scale } = insideOf(frame);
    return { x: x + inner.x * scale, y: y + inner.y * scale };
  };
  const bounds = () => ({
    left: outer().x - 8,
    top: outer().y - 8,
    right: outer().x + 8,
    bottom: outer().y + 8,
  });
  const attempt = () => {
    const hit = elementAt(outer());
    return hit === frame
      ? { point: outer(), scrolled: false }
      : hit
        ? blockedBy(hit, frame)
        : OUT_OF_VIEW;
  };
  return whyUnseen(frame, "click") ?? scrollUntil(frame, bounds, attempt, isTrial);
}

/**
 * The number of the element at a point of the window, or of the control that holds it.
 * @param {Point} point
 */
function numberAt(point) {
  const path = lineage(elementAt(point)).filter((element) => numbers.has(element));
  const hit = path.find((element) => CONTROL_ROLES.has(roleOf(element))) ?? path[0];
  return hit ? numbers.get(hit) : null;
}

/** @param {number} number */
function selectorAt(number) {
  const element = elements.get(number);
  return element ? selectorOf(element) : "*";
}

/** @param {number} number */
function insideOfFrame(number) {
  return insideOf(elementOf(number));
}
