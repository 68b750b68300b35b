// Accessible names. The tests hold these against Chromium's own.

const CAPTIONS = new Map(Object.entries({ fieldset: "legend", table: "caption", svg: "title" }));
const BUTTON_DEFAULTS = new Map(Object.entries({ submit: "Submit", reset: "Reset", button: "" }));

/**
 * @param {Element} element
 * @param {string} role
 */
function nameOf(element, role) {
  const walk = { subject: element, readsHidden: false, followsLabels: true };
  const content = () =>
    NAMED_BY_CONTENT.has(role) ? tidy(contentOf(element, walk)) || ligatureIn(element) : "";
  const hint = () =>
    ["title", "placeholder", "aria-placeholder"]
      .map((name) => element.getAttribute(name))
      .find(Boolean) ?? "";
  return tidy(givenName(element, walk)) || content() || tidy(hint());
}

/**
 * The name that an author gave, as against one taken from content.
 * @param {Element} element
 * @param {NameWalk} walk
 * @returns {string}
 */
function givenName(element, walk) {
  const inner = { ...walk, followsLabels: false };
  const textOf = (/** @type {Element} */ source) => {
    const from = { ...inner, readsHidden: !isDisplayed(source) };
    return source === element
      ? givenName(source, from) || contentOf(source, from)
      : partOf(source, from, true);
  };
  if (walk.followsLabels && element.hasAttribute("aria-labelledby")) {
    const name = (element.ariaLabelledByElements ?? []).map(unshadowed).map(textOf).join(" ");
    if (name.trim()) return name;
  }
  const label = element.getAttribute("aria-label");
  if (label?.trim()) return label;
  const labelled = walk.followsLabels ? labelsOf(element).map(textOf).join(" ") : "";
  if (labelled.trim()) return labelled;
  if (element instanceof HTMLInputElement) {
    const fallback = BUTTON_DEFAULTS.get(element.type);
    return element.type === "image"
      ? element.alt
      : fallback === undefined
        ? ""
        : (element.getAttribute("value") ?? fallback);
  }
  if (element instanceof HTMLImageElement) return element.alt;
  const captionTag = CAPTIONS.get(element.localName);
  const caption = captionTag && element.querySelector(`:scope > ${captionTag}`);
  return caption ? contentOf(caption, { ...inner, readsHidden: captionTag === "title" }) : "";
}

/**
 * @param {Element} element
 * @param {NameWalk} walk
 * @returns {string}
 */
function contentOf(element, walk) {
  const parts = childrenOf(element).map((child) =>
    child instanceof Text ? child.data : child instanceof Element ? partOf(child, walk) : "",
  );
  const text = parts.join("");
  if (isLargePage && text.trim()) return text;
  return generatedText(element, "::before") + text + generatedText(element, "::after");
}

/**
 * What an element adds to the name of one that holds it, or that it labels.
 * @param {Element} element
 * @param {NameWalk} walk
 */
function partOf(element, walk, isLabel = false) {
  if (element === walk.subject || /^(script|style|noscript|template)$/.test(element.localName))
    return "";
  const style = styleOf(element);
  const isHidden =
    style.display === "none" ||
    style.visibility !== "visible" ||
    element.getAttribute("aria-hidden") === "true";
  if ((isHidden && !walk.readsHidden && !isLabel) || isIconLigature(element, style)) return "";
  if (element.localName === "br") return " ";
  const value = isPassword(element) || holdsPartOfASecret(element) ? null : heldValue(element);
  const given = value ?? givenName(element, walk);
  if (given) return ` ${given} `;
  const content = contentOf(element, walk) || (element.getAttribute("title") ?? "");
  return style.display === "inline" || style.display === "contents" ? content : ` ${content} `;
}

/**
 * A word such as `arrow_back` that an icon font draws as a picture.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function isIconLigature(element, style) {
  if (element.childElementCount > 0 || element.hasAttribute("aria-label")) return false;
  return (
    /^\s*[a-z0-9_]+\s*$/.test(element.textContent ?? "") &&
    /^[^,]*(icons|symbols)/i.test(style.fontFamily)
  );
}

/**
 * Such a word is still better than no name at all.
 * @param {Element} element
 */
function ligatureIn(element) {
  return tidy(
    [...subtree(element)].find((inner) => isIconLigature(inner, styleOf(inner)))?.textContent ?? "",
  );
}

/**
 * The text that CSS puts before or after an element.
 * @param {Element} element
 * @param {"::before" | "::after"} side
 */
function generatedText(element, side) {
  const style = styleOf(element, side);
  const content = style.content;
  if (
    !content.includes('"') ||
    style.display === "none" ||
    style.visibility !== "visible" ||
    style.opacity === "0"
  )
    return "";
  const strings = content
    .replace(/(url|image-set|counters?)\((?:"(?:\\.|[^"\\])*"|[^)"])*\)/g, "")
    .split(/\/(?=\s*"[^"]*"$)(?<=(?:^|")\s*\/)/);
  const text = [...(strings.at(-1) ?? "").matchAll(/"((?:\\.|[^"\\])*)"/g)]
    .map(([, string]) => string)
    .join("");
  return text.replace(
    /\\([0-9a-f]{1,6}) ?|\\(.)/g,
    (_, code, literal) => literal ?? String.fromCodePoint(parseInt(code, 16)),
  );
}
