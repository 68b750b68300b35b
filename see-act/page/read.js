// One reading of a frame: every drawn element and text, in order. The driver makes outlines and finds targets in it.

/** The same bits as `Flag` in tree.rs. */
const Flag = {
  block: 1,
  unseen: 2,
  control: 4,
  field: 8,
  clickable: 16,
  recased: 32,
  selfUpdating: 64,
  outsideWindow: 128,
  hidden: 256,
  disabled: 512,
  password: 1024,
  frame: 2048,
};

/** Past this many elements, text that CSS generates is read only where a control has no other name. */
const LARGE_PAGE = 3000;
/** Past this many, the outline covers the window alone. */
const HUGE_PAGE = 25000;
const UNREAD = setOf("head script style noscript template");
const SHADOW_HOSTS = setOf("div span section p article aside header footer main nav");
const LEAVES = setOf(
  "input textarea iframe frame canvas video audio img progress meter object embed",
);

let isLargePage = false;
/** Whether the latest reading met an element that lets clicks through. It is not asked of a large page. */
let hasClickThroughLayers = false;
/** An element keeps its number for life. @type {WeakMap<Element, number>} */
const numbers = new WeakMap();
/** The elements of the latest reading. @type {Map<number, Element>} */
let elements = new Map();
/** The document and the shadow roots of the latest reading. @type {(Document | ShadowRoot)[]} */
let roots = [document];
/** Elements that may hide a closed shadow root, which only the driver can tell. @type {Element[]} */
let suspects = [];
/** @type {WeakSet<Element>} */
const asked = new WeakSet();

/** @param {number} number */
function elementOf(number) {
  const element = elements.get(number);
  if (!element?.isConnected) throw new Error("the element is gone");
  return element;
}

class Reader {
  /** @type {Row[]} */
  rows = [];
  range = new Range();
  window = windowBox();

  /**
   * @param {number} nextNumber
   * @param {boolean} readsHidden
   */
  constructor(nextNumber, readsHidden) {
    this.nextNumber = nextNumber;
    this.readsHidden = readsHidden;
  }

  /** @param {Element} element */
  numberOf(element) {
    const number = numbers.get(element) ?? this.nextNumber++;
    numbers.set(element, number);
    return number;
  }

  /**
   * @param {Element} element
   * @param {number} depth
   * @param {Sight} outer
   * @param {number} inherited The flags that pass from parent to child.
   */
  element(element, depth, outer, inherited) {
    const tag = element.localName;
    if (UNREAD.has(tag)) return;
    const style = styleOf(element);
    const { display } = style;
    const isDrawnByLabel =
      tag === "input" && takesLabelClicks(element) && labelsOf(element).some(isDisplayed);
    const isDrawn =
      display === "contents" ||
      element.checkVisibility() ||
      isDrawnByLabel ||
      (tag === "option" && display !== "none");
    if (!isDrawn && !this.readsHidden) return;
    if (!isDrawn) inherited |= Flag.hidden;
    hasClickThroughLayers ||= !isLargePage && style.pointerEvents === "none";
    const sight = sightOf(element, style, outer);
    const box = element.getBoundingClientRect();
    const isShown = style.visibility === "visible" || isDrawnByLabel;
    const role = isShown || this.readsHidden ? roleOf(element) : "";
    let flags = (inherited & Flag.hidden) | (isShown ? 0 : Flag.hidden);
    if ((display !== "inline" && display !== "contents") || tag === "br") flags |= Flag.block;
    if (!hasArea(overlap(box, this.window)) && display !== "contents") flags |= Flag.outsideWindow;
    if (CONTROL_ROLES.has(role)) flags |= Flag.control | (isDisabled(element) ? Flag.disabled : 0);
    else if (isShown && !(inherited & Flag.clickable) && invitesClicks(element, style))
      flags |= Flag.clickable;
    if (flags & (Flag.control | Flag.clickable)) inherited |= Flag.clickable;
    const isOutOfSight = sight.hiddenBy || (hasArea(box) && !hasArea(overlap(box, sight.reach)));
    if (isOutOfSight && !hasStandIn(element)) flags |= Flag.unseen;
    const number = this.numberOf(element);
    elements.set(number, element);
    this.rows.push(
      role || flags & Flag.clickable
        ? rowWithRole(element, depth, number, flags, role)
        : [depth, number, flags],
    );
    if (element instanceof HTMLLabelElement && element.control && !role) {
      this.rows[this.rows.length - 1] = [
        depth,
        number,
        flags,
        "",
        "",
        [],
        null,
        [],
        this.numberOf(element.control),
      ];
    }
    if (LEAVES.has(tag) || (tag === "select" && role !== "listbox")) {
      const caption = captionOn(element);
      if (caption)
        this.rows.push([
          depth + 1,
          0,
          flags & (Flag.hidden | Flag.unseen | Flag.outsideWindow),
          caption,
        ]);
      return;
    }
    this.noteShadow(element, box);
    this.content(
      element,
      style,
      box,
      depth + 1,
      sightInside(element, style, sight),
      inherited,
      flags,
    );
  }

  /**
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {DOMRect} box
   * @param {number} depth
   * @param {Sight} sight
   * @param {number} inherited
   * @param {number} own The element's flags.
   */
  content(element, style, box, depth, sight, inherited, own) {
    const isFolded =
      (element.localName === "details" && !element.hasAttribute("open")) ||
      element.getAttribute("hidden") === "until-found";
    const shared = (own & (Flag.hidden | Flag.outsideWindow)) | (isFolded ? Flag.hidden : 0);
    const text = (/** @type {string} */ words, /** @type {Text | null} */ node) => {
      if (!words || (shared & Flag.hidden && !this.readsHidden)) return;
      if (!words.trim()) return void this.rows.push([depth, 0, shared, " "]);
      const recased = recase(words, style.textTransform);
      const isSeen =
        !sight.hiddenBy &&
        this.isInReach(element, box, node, sight) &&
        !hasNoInk(element, style, sight);
      const flags =
        (isSeen ? 0 : Flag.unseen) |
        (recased === words ? 0 : Flag.recased) |
        (isRestless(element) ? Flag.selfUpdating : 0);
      this.rows.push([depth, 0, shared | flags, recased.replace(/\p{Private_Use}/gu, "")]);
    };
    if (!isLargePage) text(generatedText(element, "::before"), null);
    for (const child of childrenOf(element)) {
      if (child instanceof Text) text(child.data, child);
      else if (child instanceof Element) this.element(child, depth, sight, inherited);
    }
    if (!isLargePage) text(generatedText(element, "::after"), null);
  }

  /**
   * @param {Element} parent
   * @param {DOMRect} box The parent's box, which spares measuring the text when it is well within reach.
   * @param {Text | null} node
   * @param {Sight} sight
   */
  isInReach(parent, box, node, { reach, cutBy }) {
    const isWithin =
      box.left >= reach.left &&
      box.right <= reach.right &&
      box.top >= reach.top &&
      box.bottom <= reach.bottom;
    if (isWithin && hasArea(box) && cutBy !== parent) return true;
    if (!node || parent.localName === "option") return hasArea(overlap(box, reach));
    this.range.selectNode(node);
    return hasArea(overlap(this.range.getBoundingClientRect(), reach));
  }

  /**
   * @param {Element} element
   * @param {DOMRect} box
   */
  noteShadow(element, box) {
    const shadow = shadowOf(element);
    if (shadow) return void roots.push(shadow);
    const isEmptyYetDrawn =
      !element.firstElementChild &&
      SHADOW_HOSTS.has(element.localName) &&
      !element.textContent?.trim();
    const mayHost = element.localName.includes("-") ? element.matches(":defined") : isEmptyYetDrawn;
    if (mayHost && hasArea(box) && !asked.has(element)) suspects.push(element);
  }
}

/**
 * @param {Element} element
 * @param {number} depth
 * @param {number} number
 * @param {number} flags
 * @param {string} role
 * @returns {Row}
 */
function rowWithRole(element, depth, number, flags, role) {
  if (
    !NAMED_BY_CONTENT.has(role) &&
    !FIELD_ROLES.has(role) &&
    !element.hasAttributes() &&
    !CAPTIONS.has(element.localName)
  ) {
    return [depth, number, flags | (role === "iframe" ? Flag.frame : 0), "", role];
  }
  let value = heldValue(element);
  if (FIELD_ROLES.has(role))
    flags |= Flag.field | (isPassword(element) || holdsPartOfASecret(element) ? Flag.password : 0);
  if (element.localName === "iframe" || element.localName === "frame") flags |= Flag.frame;
  if (value && flags & Flag.password) value = "********";
  const name = nameOf(element, role);
  const hints = [element.getAttribute("placeholder"), element.getAttribute("title")];
  const aliases = hints.map((hint) => tidy(hint ?? "")).filter((hint) => hint && hint !== name);
  return [depth, number, flags, name, role || "generic", statesOf(element, role), value, aliases];
}

/**
 * The words that a native control draws. What was typed into a field is not among them: it proves nothing.
 * @param {Element} element
 */
function captionOn(element) {
  if (element instanceof HTMLSelectElement) return heldValue(element);
  return element instanceof HTMLInputElement && BUTTON_DEFAULTS.has(element.type)
    ? element.value
    : null;
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function invitesClicks(element, style) {
  if (element.localName === "label" || element === document.body) return false;
  return (
    (style.cursor === "pointer" &&
      !(isARipple(element) && !hasArea(element.getBoundingClientRect()))) ||
    element.hasAttribute("onclick") ||
    element.getAttribute("draggable") === "true"
  );
}

/**
 * Whether a person sees a label or a drawing in place of this native input.
 * @param {Element} element
 */
function hasStandIn(element) {
  if (!element.matches("input, select, textarea, [role=textbox]")) return false;
  return (
    (takesLabelClicks(element) &&
      labelsOf(element).some((label) => !sightFromRoot(label).hiddenBy)) ||
    liesOnADrawing(element) ||
    drawingAround(element) !== undefined
  );
}

/** @param {Element} element */
function isDisplayed(element) {
  return element.checkVisibility({ visibilityProperty: true });
}

/** @param {Element} element */
function takesLabelClicks(element) {
  return element.matches("[type=checkbox], [type=radio], [type=file]");
}

/**
 * @param {string} text
 * @param {string} transform
 */
function recase(text, transform) {
  if (transform === "uppercase") return text.toUpperCase();
  if (transform === "lowercase") return text.toLowerCase();
  return transform === "capitalize"
    ? text.replace(/(?<=^|\s)\p{L}/gu, (letter) => letter.toUpperCase())
    : text;
}

/**
 * @param {number} nextNumber The first number that no element of any frame has had.
 * @param {boolean} readsHidden Whether to read what is not displayed too, to explain a refusal.
 */
function read(nextNumber, readsHidden) {
  const size = document.getElementsByTagName("*").length;
  [isLargePage, elements, roots, suspects] = [size > LARGE_PAGE, new Map(), [document], []];
  const reader = new Reader(nextNumber, readsHidden);
  hasClickThroughLayers = false;
  const root = document.documentElement;
  if (root) withLabelsIndexed(() => reader.element(root, 0, pageSight(), 0));
  roots.forEach(watch);
  noteReading();
  const { rows } = reader;
  return {
    rows,
    nextNumber: reader.nextNumber,
    title: document.title,
    isHuge: size > HUGE_PAGE,
    suspects: suspects.length,
  };
}

/**
 * The numbers of the elements that a selector matches, or null if it is no selector.
 * @param {string} selector
 */
function matching(selector) {
  try {
    return roots
      .flatMap((root) => [...root.querySelectorAll(selector)])
      .flatMap((element) => numbers.get(unshadowed(element)) ?? []);
  } catch {
    return null;
  }
}

function takeSuspects() {
  for (const suspect of suspects) asked.add(suspect);
  return suspects;
}

/** @param {ShadowRoot} root */
function adoptClosedRoot(root) {
  closedRoots.set(root.host, root);
}
