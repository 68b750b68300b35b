// The files in this folder, timers.js aside, are joined into one script. It runs in an isolated world of every frame,
// where the page can neither see it nor change the built-ins under it.

// The flat tree: the page as it is drawn, through shadow roots and slots.

/** Closed shadow roots, which the driver hands over. @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();

/** @param {Element} element */
function shadowOf(element) {
  return element.shadowRoot ?? closedRoots.get(element) ?? null;
}

/**
 * @param {Element} element
 * @returns {Node[]}
 */
function childrenOf(element) {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  if (assigned.length > 0) return assigned;
  const children = [];
  for (let child = (shadowOf(element) ?? element).firstChild; child; child = child.nextSibling)
    children.push(child);
  return children;
}

/**
 * @param {Element | Text} node
 * @returns {Element | null}
 */
function parentOf(node) {
  const parent = node.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  const slots = closedRoots.get(parent)?.querySelectorAll("slot") ?? [];
  return (
    node.assignedSlot ?? [...slots].find((slot) => slot.assignedNodes().includes(node)) ?? parent
  );
}

/**
 * An element and its ancestors, innermost first.
 * @param {Element | null} element
 */
function lineage(element) {
  const line = [];
  for (let next = element; next; next = parentOf(next)) line.push(next);
  return line;
}

/**
 * An element and all that is drawn inside it.
 * @param {Element} element
 * @returns {Generator<Element>}
 */
function* subtree(element) {
  yield element;
  for (const child of childrenOf(element)) if (child instanceof Element) yield* subtree(child);
}

/**
 * The innermost element that a pointer would hit.
 * @param {Point} point
 */
function elementAt({ x, y }) {
  let hit = document.elementFromPoint(x, y);
  while (hit) {
    const inner = shadowOf(hit)?.elementFromPoint(x, y);
    if (!inner || lineage(hit).includes(inner)) break;
    hit = inner;
  }
  return hit;
}

function focusedElement() {
  let focused = document.activeElement;
  for (let inner = focused; inner; inner = shadowOf(inner)?.activeElement ?? null) focused = inner;
  return focused;
}

/** @param {Element} element */
function labelsOf(element) {
  const { labels } = /** @type {Partial<HTMLInputElement>} */ (element);
  return [...(labels ?? [])];
}

/**
 * A selector that finds this element alone, where that can be said.
 * @param {Element} element
 * @returns {string}
 */
function selectorOf(element) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const tag = CSS.escape(element.localName);
  const own = ["data-testid", "name"]
    .filter((name) => element.hasAttribute(name))
    .map((name) => `${tag}[${name}=${JSON.stringify(element.getAttribute(name))}]`);
  if (element.id) own.unshift(`#${CSS.escape(element.id)}`);
  const classes = [...element.classList].map((name) => `${tag}.${CSS.escape(name)}`);
  const unique = [...own, ...classes, tag].find(
    (selector) => root.querySelectorAll(selector).length === 1,
  );
  if (unique) return unique;
  const place = `${tag}:nth-child(${[...(element.parentNode?.children ?? [])].indexOf(element) + 1})`;
  return element.parentElement ? `${selectorOf(element.parentElement)} > ${place}` : place;
}

/**
 * An element as a developer would know it: `div#promo`.
 * @param {Element} element
 */
function placeOf(element) {
  if (element === document.documentElement || element === document.body) return "the page";
  return (
    element.localName +
    (element.id ? `#${element.id}` : element.classList[0] ? `.${element.classList[0]}` : "")
  );
}

/**
 * The same, with its words: `div#promo "Spring sale"`.
 * @param {Element} element
 */
function describe(element) {
  const words = tidy(
    element instanceof HTMLElement ? element.innerText : (element.textContent ?? ""),
  );
  return words && element !== document.body && words.length <= 120
    ? `${placeOf(element)} "${words}"`
    : placeOf(element);
}

/**
 * Text on one line, without icon-font characters.
 * @param {string} text
 */
function tidy(text) {
  return text
    .replace(/\p{Private_Use}/gu, "")
    .replace(/\s+/g, " ")
    .trim();
}
