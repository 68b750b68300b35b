// The files in this folder are joined into one script. It runs in an isolated world of every frame,
// where the page can neither see it nor change the built-ins under it.

// A form's fields hide its own properties: with `<input name=children>`, `form.children` is that input. So every element
// that comes from the DOM passes through `unshadowed`, and a form goes back to the DOM through `actual`.

/** @type {WeakMap<object, HTMLFormElement>} */
const formProxies = new WeakMap();
/** @type {WeakMap<object, HTMLFormElement>} */
const actualForms = new WeakMap();

/**
 * @template T
 * @param {T} node
 * @returns {T}
 */
function unshadowed(node) {
  if (!(node instanceof HTMLFormElement) || actualForms.has(node)) return node;
  let proxy = formProxies.get(node);
  if (!proxy) {
    proxy = new Proxy(node, {
      get(form, name) {
        const value = Reflect.get(HTMLFormElement.prototype, name, form);
        return typeof value === "function" ? value.bind(form) : value;
      },
      has: (_, name) => name in HTMLFormElement.prototype,
    });
    formProxies.set(node, proxy);
    actualForms.set(proxy, node);
  }
  return /** @type {T} */ (proxy);
}

/**
 * @template {Node} T
 * @param {T} node
 * @returns {T | HTMLFormElement}
 */
function actual(node) {
  return actualForms.get(node) ?? node;
}

/**
 * @param {Element} element
 * @param {string | null} [pseudo]
 */
function styleOf(element, pseudo) {
  return getComputedStyle(actual(element), pseudo);
}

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
  if (assigned.length > 0) return assigned.map(unshadowed);
  const children = [];
  let child = unshadowed((shadowOf(element) ?? element).firstChild);
  for (; child; child = unshadowed(child.nextSibling)) children.push(child);
  return children;
}

/**
 * @param {Element | Text} node
 * @returns {Element | null}
 */
function parentOf(node) {
  const parent = unshadowed(node.parentNode);
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  const slots = closedRoots.get(parent)?.querySelectorAll("slot") ?? [];
  return (
    node.assignedSlot ??
    [...slots].find((slot) => slot.assignedNodes().includes(actual(node))) ??
    parent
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
  let hit = unshadowed(document.elementFromPoint(x, y));
  while (hit) {
    const inner = unshadowed(shadowOf(hit)?.elementFromPoint(x, y));
    if (!inner || lineage(hit).includes(inner)) break;
    hit = inner;
  }
  return hit;
}

/**
 * All the elements at a point, the topmost first.
 * @param {Point} point
 */
function elementsAt({ x, y }) {
  const top = elementAt({ x, y });
  const root = /** @type {Document | ShadowRoot} */ (top?.getRootNode() ?? document);
  return root.elementsFromPoint(x, y).map(unshadowed);
}

function focusedElement() {
  let focused = null;
  let inner = unshadowed(document.activeElement);
  for (; inner; inner = unshadowed(shadowOf(inner)?.activeElement ?? null)) focused = inner;
  return focused;
}

/** The document's labels by their controls, during `withLabelsIndexed`. @type {Map<Element, HTMLLabelElement[]> | null} */
let labelIndex = null;

/**
 * `labels` searches the whole document for each control, which is slow for work that asks of every one.
 * @template T
 * @param {() => T} work It must not change the page.
 */
function withLabelsIndexed(work) {
  labelIndex = new Map();
  for (const label of document.querySelectorAll("label")) {
    const { control } = label;
    if (control) labelIndex.set(control, [...(labelIndex.get(control) ?? []), label]);
  }
  try {
    return work();
  } finally {
    labelIndex = null;
  }
}

/** @param {Element} element */
function labelsOf(element) {
  if (!("labels" in element)) return [];
  if (labelIndex && element.getRootNode() === document) return labelIndex.get(element) ?? [];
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
  const siblings = [...(unshadowed(element.parentNode)?.children ?? [])];
  const place = `${tag}:nth-child(${siblings.indexOf(actual(element)) + 1})`;
  const parent = unshadowed(element.parentElement);
  return parent ? `${selectorOf(parent)} > ${place}` : place;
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
