// One snapshot of a frame for `inspect`: boxes, styles and lines of text, in the window's pixels. It decides nothing.

const PICTURES = setOf("img svg canvas video object embed");

/** An element keeps its number for life. @type {WeakMap<Element, number>} */
const surveyNumbers = new WeakMap();
let nextSurveyNumber = 1;
/** The elements that this examination has surveyed. @type {Map<number, Element>} */
const surveyed = new Map();
/** Pictures that wait to be scrolled to, and that would then fail to load. @type {Set<string>} */
const brokenSources = new Set();

/** @param {number} number */
function surveyedElement(number) {
  const element = surveyed.get(number);
  if (!element?.isConnected) throw new Error("the element is gone");
  return element;
}

/**
 * @param {Box} box
 * @returns {Edges}
 */
function edgesOf({ left, top, right, bottom }) {
  return [left, top, right, bottom];
}

class Surveyor {
  /** @type {object[]} */
  nodes = [];
  /** Each distinct style as JSON, with its place in the list. @type {Map<string, number>} */
  styles = new Map();
  range = new Range();
  leftOut = 0;
  source = overflowSource();
  pageWidth = pageScroller().clientWidth;
  scrollsSideways = pageScroller().scrollWidth > this.pageWidth;
  /** @type {Map<Element | null, number>} */
  animated = new Map(
    runningAnimations().map((animation) => [
      unshadowed(/** @type {KeyframeEffect} */ (animation.effect).target),
      lengthOf(animation),
    ]),
  );
  failedLoads = failedLoads();

  /** @param {number} room How many elements it may take in. */
  constructor(room) {
    this.room = room;
  }

  /**
   * @param {Element} element
   * @param {number | undefined} parent
   * @param {boolean} isItem
   */
  element(element, parent, isItem) {
    const tag = element.localName;
    if (UNREAD.has(tag) || tag === "br") return;
    if (this.room <= 0) {
      this.leftOut += 1 + element.getElementsByTagName("*").length;
      return;
    }
    const style = styleOf(element);
    if (style.display !== "contents" && !element.checkVisibility()) return;
    const box = element.getBoundingClientRect();
    const index = this.nodes.length;
    const number = surveyNumbers.get(element) ?? nextSurveyNumber++;
    surveyNumbers.set(element, number);
    surveyed.set(number, element);
    this.room--;
    const isLeaf = LEAVES.has(tag) || PICTURES.has(tag) || tag === "select";
    const isFolded =
      (tag === "details" && !element.hasAttribute("open")) || style.contentVisibility === "hidden";
    const children = isLeaf
      ? []
      : childrenOf(element).filter((child) =>
          child instanceof Text ? !isFolded && child.data.trim() : child instanceof Element,
        );
    const role = roleOf(element);
    const generated = isLeaf ? undefined : generatedBy(element);
    const layout = layoutOf(element, style, isItem);
    let clip;
    if (parent === undefined) clip = this.windowClip();
    else if (element !== this.source && layout.flow !== "inline" && !isLeaf)
      clip = clipOf(element, style, box);
    const hasLettering = isLeaf || generated || children.some((child) => child instanceof Text);
    const look = JSON.stringify({
      ...layout,
      ...paintOf(style, box),
      ...(hasLettering ? letteringOf(style) : {}),
    });
    if (!this.styles.has(look)) this.styles.set(look, this.styles.size);
    this.nodes.push({
      ...identityOf(element, role),
      parent,
      number,
      box: edgesOf(box),
      style: this.styles.get(look),
      flags: this.flagsOf(element, style, box, role),
      clip,
      generated,
      picture: PICTURES.has(tag) ? pictureIn(element, box) : undefined,
      queriedWidth:
        style.containerType === "normal"
          ? undefined
          : element.clientWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight),
      inner: role === "iframe" ? edgesOf(contentBox(element, style, box)) : undefined,
    });
    if (element instanceof HTMLInputElement && BUTTON_DEFAULTS.has(element.type))
      this.caption(element, style, box, index);
    for (const child of children) {
      if (child instanceof Text) this.text(child, element, style, index);
      else
        this.element(
          /** @type {Element} */ (child),
          index,
          layout.flow === "none" ? isItem : layout.isFlexOrGrid,
        );
    }
  }

  /**
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {DOMRect} box
   * @param {string} role
   */
  flagsOf(element, style, box, role) {
    const isControl =
      CONTROL_ROLES.has(role) || (element.hasAttribute("onclick") && element !== document.body);
    const isPastTheEdge =
      this.scrollsSideways && (box.right + scrollX > this.pageWidth || box.left + scrollX < 0);
    const flags = {
      control: isControl,
      field: FIELD_ROLES.has(role),
      native:
        isControl && element.matches("input, select, textarea") && style.appearance !== "none",
      disabled: (isControl && isDisabled(element)) || element.hasAttribute("inert"),
      labelled:
        isControl &&
        ((element.matches("input, select, textarea") &&
          (labelsOf(element).some(isSeenAtAll) || liesOnADrawing(element))) ||
          drawingAround(element) !== undefined),
      decorative: element.getAttribute("aria-hidden") === "true",
      expanded: element.getAttribute("aria-expanded") === "true",
      collapsed: element.getAttribute("aria-expanded") === "false",
      watchesPointer: element.hasAttribute("onmouseenter") || element.hasAttribute("onmouseover"),
      animatedForever: this.animated.get(element) === Infinity,
      animating: Number.isFinite(this.animated.get(element)),
      selfUpdating: isRestless(element),
      broken: this.isBroken(element, style),
      dark:
        element === document.documentElement &&
        (style.colorScheme.includes("dark") ||
          Boolean(document.querySelector("meta[name=color-scheme][content*=dark]"))),
      fixedWidth: isPastTheEdge && hasOwnWidth(element),
      hasOverflowingContent:
        this.scrollsSideways && box.left + scrollX + element.scrollWidth > this.pageWidth + 1,
    };
    const held = Object.entries(flags).filter(([, holds]) => holds);
    return held.length > 0 ? held.map(([name]) => name) : undefined;
  }

  /**
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   */
  isBroken(element, style) {
    if (element instanceof HTMLImageElement) {
      return element.complete
        ? element.naturalWidth === 0 && Boolean(element.getAttribute("src") || element.currentSrc)
        : brokenSources.has(element.src);
    }
    return this.failedLoads.some(
      (url) =>
        style.backgroundImage.includes(`"${url}"`) ||
        (element instanceof HTMLInputElement && element.src === url),
    );
  }

  /** The window is the root's clip, whichever element lends it its `overflow`. */
  windowClip() {
    const { overflowX, overflowY, direction } = styleOf(this.source);
    const page = pageScroller();
    const opens = [overflowX, overflowY].map(
      (overflow) => overflow !== "hidden" && overflow !== "clip",
    );
    const travel = travelOf(page, opens, [direction === "rtl", false]);
    // A phone's window grows to hold a page that is too wide, and is then panned.
    const box = [0, 0, page.clientWidth, page.clientHeight];
    return { box, cuts: [true, true], travel, scrolled: [scrollX, scrollY], isLocked: !opens[1] };
  }

  /**
   * @param {Text} text
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {number} parent
   */
  text(text, element, style, parent) {
    const { data } = text;
    // Preserved spaces have width, and at the end of a line they hang out of its box.
    const pieces =
      style.whiteSpaceCollapse !== "collapse" && data.length < 2000
        ? /\S+(?: \S+)*?(?= {2}|\s*$|[\n\t]| \S{12})/gm
        : /\S(?:[^]*\S)?/g;
    /** @type {Box[]} */
    const lines = [];
    for (const piece of data.matchAll(pieces)) {
      this.range.setStart(text, piece.index);
      this.range.setEnd(text, piece.index + piece[0].length);
      for (const { left, top, right, bottom } of this.range.getClientRects()) {
        const last = lines.at(-1);
        if (last?.top === top)
          Object.assign(last, {
            left: Math.min(last.left, left),
            right: Math.max(last.right, right),
          });
        else if (right > left) lines.push({ left, top, right, bottom });
      }
    }
    const words = recase(data, style.textTransform).replace(/\s+/g, " ").trim();
    const isIcon = !tidy(words) || isIconLigature(element, style);
    const hangs = style.whiteSpace === "pre-wrap" && lines.length > 1;
    const trimmed = lines.map((line, index) =>
      hangs && index < lines.length - 1
        ? { ...line, right: line.right - parseFloat(style.fontSize) * 0.3 }
        : line,
    );
    if (lines.length > 0)
      this.nodes.push({
        parent,
        words: withoutPort(words),
        lines: trimmed.map((line) => letterBoxOf(line, words, style)),
        flags: isIcon ? ["icon"] : undefined,
      });
  }

  /**
   * The words on an `<input>` button have no text node to measure.
   * @param {HTMLInputElement} button
   * @param {CSSStyleDeclaration} style
   * @param {DOMRect} box
   * @param {number} parent
   */
  caption(button, style, box, parent) {
    const words = recase(button.value, style.textTransform).trim();
    if (!words || style.whiteSpace !== "pre" || parseFloat(style.textIndent) !== 0) return;
    const inner = contentBox(button, style, box);
    const { width } = Object.assign(clearedCanvas(), {
      font: `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`,
    }).measureText(words);
    const left = Math.max(inner.left, (inner.left + inner.right - width) / 2);
    const middle = (inner.top + inner.bottom) / 2;
    const half = parseFloat(style.fontSize) * 0.36;
    Object.assign(this.nodes[parent], { clip: clipOf(button, style, box) });
    this.nodes.push({ parent, words, lines: [[left, middle - half, left + width, middle + half]] });
  }
}

/**
 * The part of a line's box that its letters reach.
 * @param {Box} line
 * @param {string} words
 * @param {CSSStyleDeclaration} style
 * @returns {Edges}
 */
function letterBoxOf({ left, top, right, bottom }, words, style) {
  const { ascent, descent } = fontOf(style);
  const em = (bottom - top) / (ascent + descent || 1);
  const baseline = top + ascent * em;
  const rise = /^[acegmnopqrsuvwxyz.,\s-]*$/.test(words) ? 0.52 : 0.72;
  const drop = /[gjpqy]/.test(words) ? 0.2 : 0;
  return [left, Math.max(top, baseline - rise * em), right, Math.min(bottom, baseline + drop * em)];
}

/**
 * @param {Element} element
 * @param {string} role
 */
function identityOf(element, role) {
  const isNamed =
    CONTROL_ROLES.has(role) ||
    role === "img" ||
    role === "iframe" ||
    element.hasAttribute("aria-label");
  return {
    tag: element.localName,
    id: element.getAttribute("id") ?? undefined,
    classes: element.getAttribute("class") ?? undefined,
    role: role || undefined,
    name: isNamed ? withoutPort(nameOf(element, role)) : undefined,
    ignores: element.getAttribute("data-qa-ignore") ?? undefined,
  };
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {DOMRect} box
 */
function clipOf(element, style, box) {
  const overflows = [style.overflowX, style.overflowY];
  const isContained = /paint|strict|content/.test(style.contain);
  const cuts = overflows.map((overflow) => overflow !== "visible" || isContained);
  if (!cuts.includes(true) || /^(contents|table-row)/.test(style.display)) return undefined;
  const scale =
    element instanceof HTMLElement && element.offsetWidth > 0 ? box.width / element.offsetWidth : 1;
  const inset = (/** @type {string} */ side) =>
    parseFloat(style.getPropertyValue(`border-${side}-width`)) * scale;
  const { direction, flexDirection } = style;
  const isReversed = [
    (direction === "rtl") !== (flexDirection === "row-reverse"),
    flexDirection === "column-reverse",
  ];
  return {
    box: [
      box.left + inset("left"),
      box.top + inset("top"),
      box.right - inset("right"),
      box.bottom - inset("bottom"),
    ],
    cuts,
    travel: travelOf(element, overflows.map(scrolls), isReversed).map((length) => length * scale),
    scrolled: [element.scrollLeft, element.scrollTop],
    // A flex or grid container holds no lines of its own, so it draws no ellipsis.
    ellipsis: [
      style.textOverflow !== "clip" && !/flex|grid/.test(style.display),
      style.webkitLineClamp !== "none",
    ],
  };
}

/**
 * How much further a person could scroll a pane: left, up, right and down.
 * @param {Element} pane
 * @param {boolean[]} opens Whether each axis scrolls.
 * @param {boolean[]} isReversed
 */
function travelOf(pane, opens, isReversed) {
  const [[left, right], [up, down]] = [
    [pane.scrollLeft, pane.scrollWidth - pane.clientWidth],
    [pane.scrollTop, pane.scrollHeight - pane.clientHeight],
  ].map(([at, most], axis) => {
    if (!opens[axis] || most <= 0) return [0, 0];
    if (isReversed[axis] && at <= 0) return [most + at, -at];
    return [at, most - at];
  });
  return [left, up, right, down];
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {DOMRect} box
 * @returns {Box}
 */
function contentBox(element, style, box) {
  const left = box.left + element.clientLeft;
  const top = box.top + element.clientTop;
  const right = left + element.clientWidth - parseFloat(style.paddingRight);
  const bottom = top + element.clientHeight - parseFloat(style.paddingBottom);
  return {
    left: left + parseFloat(style.paddingLeft),
    top: top + parseFloat(style.paddingTop),
    right,
    bottom,
  };
}

/**
 * Whether its width is its own doing, and not its parent's or its content's.
 * @param {Element} element
 */
function hasOwnWidth(element) {
  const declared = element.computedStyleMap();
  const lengths = ["width", "min-width", "flex-basis"].map((property) =>
    String(declared.get(property)),
  );
  return (
    lengths.some((length) => length !== "0px" && length.includes("px")) ||
    (PICTURES.has(element.localName) && lengths[0] === "auto")
  );
}

/** @param {Element} label */
function isSeenAtAll(label) {
  return (
    label.checkVisibility({ opacityProperty: true, visibilityProperty: true }) &&
    hasArea(label.getBoundingClientRect())
  );
}

function failedLoads() {
  const loads = /** @type {PerformanceResourceTiming[]} */ (
    performance.getEntriesByType("resource")
  );
  return loads
    .filter((load) => load.responseStatus >= 400 && /css|input/.test(load.initiatorType))
    .map((load) => load.name);
}

/** @param {number} room */
function survey(room) {
  const surveyor = new Surveyor(room);
  const root = document.documentElement;
  if (root) withLabelsIndexed(() => surveyor.element(root, undefined, false));
  const { nodes, styles, leftOut } = surveyor;
  const now = new Date();
  const minutes = [
    now.getHours() * 60 + now.getMinutes(),
    now.getUTCHours() * 60 + now.getUTCMinutes(),
  ];
  return {
    nodes,
    styles: [...styles.keys()].map((style) => JSON.parse(style)),
    leftOut,
    window: [innerWidth, innerHeight],
    minutes,
  };
}
