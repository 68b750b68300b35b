// Changes a page in place, so that what stays the same keeps its selection, its focus and what was typed in it.

/** @param {Node} node */
function keyOf(node) {
  return node instanceof Element ? `${node.nodeName}#${node.id}` : node.nodeName;
}

/**
 * @param {Node} node
 * @returns {node is Element}
 */
function holdsTypedText(node) {
  return (
    node instanceof Element &&
    [...node.querySelectorAll("textarea")].some((box) => box.value.trim() !== "")
  );
}

/**
 * @param {Element} old
 * @param {Element} fresh
 */
function copyAttributes(old, fresh) {
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
}

/**
 * Makes the children of `old` like those of `fresh`. Elements are paired by their ids, and else in order.
 * @param {Element} old
 * @param {Element} fresh
 */
export function morphChildren(old, fresh) {
  const unpaired = [...old.childNodes];
  const pairs = [...fresh.childNodes].map((node) => {
    const place = unpaired.findIndex((other) => keyOf(other) === keyOf(node));
    return { node, twin: place < 0 ? null : unpaired.splice(place, 1)[0] };
  });
  for (const node of unpaired) {
    if (holdsTypedText(node)) node.classList.add("is-outdated");
    else node.remove();
  }
  /** @type {ChildNode | null} */
  let next = old.firstChild;
  for (const { node, twin } of pairs) {
    while (next && unpaired.includes(next)) next = next.nextSibling;
    if (twin) morph(twin, node);
    // Moving an element would take away its focus, so text between elements gives way instead.
    while (twin instanceof Element && next instanceof Text) next = next.nextSibling;
    if (twin && twin === next) next = twin.nextSibling;
    else old.insertBefore(twin ?? node.cloneNode(true), next);
  }
}

/**
 * @param {Node} old
 * @param {Node} fresh
 */
function morph(old, fresh) {
  if (old instanceof Element && fresh instanceof Element) {
    // A field is the reader's, and a form keeps its nonce, by which a second sending is known.
    if (old.matches("input, textarea")) return;
    copyAttributes(old, fresh);
    morphChildren(old, fresh);
  } else if (old.nodeValue !== fresh.nodeValue) {
    old.nodeValue = fresh.nodeValue;
  }
}
