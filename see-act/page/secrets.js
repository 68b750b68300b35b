// Finds where the page shows a secret, so that a frame can be painted over. The driver says which text is one.

/** What each field held before a secret was typed. @type {WeakMap<Element, string | null>} */
let valuesBeforeSecret = new WeakMap();
/** The secret that was typed here last, which the page has anyway. */
let typedSecret = "";
/** Fields that took a part of a secret, as the boxes of a code do, with that part. @type {WeakMap<Element, string>} */
const secretParts = new WeakMap();

function allElements() {
  return document.documentElement ? [...subtree(document.documentElement)] : [];
}

/** @param {Element} element */
function isTextField(element) {
  return element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
}

/** @param {string} secret */
function beginSecret(secret) {
  const others = allElements().filter((element) => isTextField(element) && element !== filling);
  valuesBeforeSecret = new WeakMap(others.map((field) => [field, heldValue(field)]));
  typedSecret = secret.toLowerCase();
  hasHadASecret = true;
}

/** Once other text is typed, a field that changes is no longer the secret's doing. */
function endSecret() {
  if (typedSecret) allElements().forEach(holdsPartOfASecret);
  typedSecret = "";
}

/** @param {Element} element */
function holdsPartOfASecret(element) {
  const value = isTextField(element) ? heldValue(element) : null;
  if (!value) return false;
  const part = value.toLowerCase();
  if (
    part !== typedSecret &&
    typedSecret.includes(part) &&
    valuesBeforeSecret.get(element) !== value
  ) {
    secretParts.set(element, value);
  }
  return secretParts.get(element) === value;
}

/** The pieces of the last `shownText`. @type {{node: Element | Text, start: number, end: number}[]} */
let shownPieces = [];
/** @type {Element[]} */
let secretFields = [];

/** Whether a field may hold a part of a password that was too ordinary to count as a secret. */
let hasHadASecret = false;

/**
 * All that the document says: its fields' values, its text, and what CSS adds. A return stands between two pieces.
 * @param {boolean} knowsSecrets Whether the driver has any to look for.
 */
function shownText(knowsSecrets) {
  if (!knowsSecrets && !hasHadASecret) return { text: "", hasSecretFields: false };
  const all = allElements().filter((element) => !element.matches("script, style"));
  /** @type {string[]} */
  const texts = [];
  let length = 0;
  shownPieces = [];
  const add = (/** @type {Element | Text} */ node, /** @type {string} */ text) => {
    if (!text.trim()) return;
    shownPieces.push({ node, start: length, end: length + text.length });
    texts.push(text);
    length += text.length + 1;
  };
  const fields = all.filter(
    (element) => element.matches("input, textarea, select") && !isPassword(element),
  );
  for (const field of fields)
    add(field, heldValue(field) || (field.getAttribute("placeholder") ?? ""));
  for (const root of [document, ...all.flatMap((element) => shadowOf(element) ?? [])]) {
    for (const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT); walker.nextNode();) {
      const node = /** @type {Text} */ (walker.currentNode);
      if (!unshadowed(node.parentElement)?.matches("script, style")) add(node, node.data);
    }
  }
  // CSS can only show what a page computed if that is in an attribute.
  const withData = isLargePage
    ? []
    : all.filter((element) =>
        element.getAttributeNames().some((name) => /^(data-|aria-|style|title)/.test(name)),
      );
  for (const element of withData)
    add(element, generatedText(element, "::before") + generatedText(element, "::after"));
  secretFields = fields.filter(holdsPartOfASecret);
  return { text: texts.join("\r"), hasSecretFields: secretFields.length > 0 };
}

/**
 * @param {[number, number][]} ranges Of the last `shownText`.
 * @returns {Box[]}
 */
function boxesOfSecrets(ranges) {
  const boxes = secretFields.map((field) => field.getBoundingClientRect());
  for (const [from, to] of ranges) {
    for (const { node, start } of shownPieces.filter(
      (piece) => piece.start < to && from < piece.end,
    )) {
      if (node instanceof Element) {
        boxes.push(node.getBoundingClientRect());
        continue;
      }
      const range = new Range();
      range.setStart(node, Math.min(Math.max(from - start, 0), node.length));
      range.setEnd(node, Math.min(to - start, node.length));
      boxes.push(...range.getClientRects());
    }
  }
  return boxes
    .filter(hasArea)
    .map(({ left, top, right, bottom }) => ({ left, top, right, bottom }));
}
