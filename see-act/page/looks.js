// How an element is drawn, in the few terms that `inspect` needs. The same as `Style` in layout/src/scene/survey.rs.

/** @type {Map<string, Colour>} */
const colours = new Map();
/** How far a font reaches above and below its baseline, in ems. @type {Map<string, {ascent: number, descent: number}>} */
const fonts = new Map();
/** @type {OffscreenCanvasRenderingContext2D | null} */
let scratchCanvas = null;

function clearedCanvas() {
  scratchCanvas ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  if (!scratchCanvas) throw new Error("there is no canvas");
  scratchCanvas.clearRect(0, 0, 1, 1);
  return scratchCanvas;
}

/**
 * A colour in any CSS notation, as sRGB.
 * @param {string} css
 * @returns {Colour}
 */
function colourOf(css) {
  const known = colours.get(css);
  if (known) return known;
  const context = clearedCanvas();
  context.fillStyle = css;
  context.fillRect(0, 0, 1, 1);
  const [red, green, blue, alpha] = context.getImageData(0, 0, 1, 1).data;
  colours.set(css, [red, green, blue, alpha]);
  return [red, green, blue, alpha];
}

/** @param {CSSStyleDeclaration} style */
function fontOf({ fontFamily }) {
  const known = fonts.get(fontFamily);
  if (known) return known;
  const { fontBoundingBoxAscent, fontBoundingBoxDescent } = Object.assign(clearedCanvas(), {
    font: `100px ${fontFamily}`,
  }).measureText("x");
  const font = { ascent: fontBoundingBoxAscent / 100, descent: fontBoundingBoxDescent / 100 };
  fonts.set(fontFamily, font);
  return font;
}

/**
 * Text with the origin left out of its URLs, so that it reads alike on any port.
 * @param {string} text
 */
function withoutOrigin(text) {
  const relative = text.replaceAll(`${location.origin}/`, "/");
  return relative.length > 300 ? digest(relative) : relative;
}

/**
 * Words with the app's own port left out, as that differs from one run to the next.
 * @param {string} words
 */
function withoutPort(words) {
  const { port } = location;
  if (!port || !words.includes(port)) return words;
  return words.replace(new RegExp(`(?<=:|%3A|port:? )${port}(?!\\d)`, "gi"), "PORT");
}

/** @param {string} text */
function digest(text) {
  let hash = 0;
  for (let index = 0; index < text.length; index++)
    hash = (Math.imul(hash, 31) + text.charCodeAt(index)) | 0;
  return String(hash);
}

/**
 * Whether a transform turns or mirrors, after which boxes say little about what is drawn.
 * @param {CSSStyleDeclaration} style
 */
function isRotated({ transform, rotate, writingMode }) {
  if ((rotate !== "none" && parseFloat(rotate) !== 0) || writingMode !== "horizontal-tb")
    return true;
  if (transform === "none") return false;
  const { a, b, c, d } = new DOMMatrix(transform);
  return a < 0 || d < 0 || Math.abs(b) + Math.abs(c) > 0.01;
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {boolean} isItem It is laid out by a flex or grid container.
 */
function flowOf(element, { display, cssFloat }, isItem) {
  if (display === "contents") return "none";
  const isReplaced = LEAVES.has(element.localName) || element instanceof SVGElement;
  if (display === "inline" && !isReplaced) return "inline";
  if (display.startsWith("inline") || isItem || cssFloat !== "none") return "atomic";
  return "block";
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {boolean} isItem It is laid out by a flex or grid container.
 */
function layoutOf(element, style, isItem) {
  const { display, position, transform, translate, zIndex, filter, contain, clipPath, maskImage } =
    style;
  const isPlaced = position !== "static";
  const isTransformed = transform !== "none" || translate !== "none" || style.scale !== "none";
  const containsFixed =
    isTransformed ||
    filter !== "none" ||
    /paint|layout|strict|content/.test(contain) ||
    style.willChange.includes("transform");
  const isNudged = position === "relative" && (parseFloat(style.top) || parseFloat(style.left));
  const z = zIndex !== "auto" && (isPlaced || isItem) ? Number(zIndex) : undefined;

  const hasEmptyClip =
    isPlaced && /^rect\((\dpx), \1, \1, \1\)/.test(style.getPropertyValue("clip"));
  return {
    flow: flowOf(element, style, isItem),
    isFlexOrGrid: display.endsWith("flex") || display.endsWith("grid"),
    position,
    z: isPlaced && element.matches(":modal, :popover-open") ? 2 ** 31 - 1 : z,
    stacks:
      containsFixed ||
      style.opacity !== "1" ||
      style.isolation === "isolate" ||
      position === "fixed" ||
      position === "sticky",
    containsFixed,
    isShifted: Boolean(isNudged) || isTransformed || style.margin.includes("-"),
    isRotated: isRotated(style),
    isClippedAway:
      hasEmptyClip || /^(inset\((50|100)%\)|circle\(0)/.test(clipPath) || facesAway(element, style),
    isMasked: maskImage !== "none" || clipPath !== "none",
    isTinted: filter !== "none" || style.mixBlendMode !== "normal",
  };
}

/**
 * @param {CSSStyleDeclaration} style
 * @param {DOMRect} box
 */
function paintOf(style, box) {
  const { opacity, backgroundImage, borderWidth, borderTopLeftRadius: radius } = style;
  const sides = borderWidth === "0px" ? [] : ["top", "right", "bottom", "left"];
  const borderColours = sides.map((side) =>
    colourOf(style.getPropertyValue(`border-${side}-color`)),
  );
  const borders = sides.map((side, index) =>
    borderColours[index][3] > 0 ? parseFloat(style.getPropertyValue(`border-${side}-width`)) : 0,
  );
  const shortSide = Math.min(box.width, box.height);
  return {
    opacity: Number(opacity),
    fadesIn:
      Number(opacity) < FAINTEST &&
      /opacity|all/.test(style.transitionProperty) &&
      style.transitionDuration !== "0s",
    isHidden: style.visibility !== "visible",
    letsClicksThrough: style.pointerEvents === "none",
    background: colourOf(style.backgroundColor),
    image:
      backgroundImage === "none"
        ? undefined
        : `${withoutOrigin(backgroundImage)} ${style.backgroundPosition} ${style.backgroundSize}`,
    borders: sides.length > 0 ? borders : undefined,
    borderColour: borderColours.find((_, index) => borders[index] > 0),
    radius:
      radius === "0px"
        ? 0
        : Math.min(
            shortSide / 2,
            parseFloat(radius) * (radius.includes("%") ? shortSide / 100 : 1),
          ) || 0,
    hasShadow: style.boxShadow !== "none",
  };
}

/** @param {CSSStyleDeclaration} style */
function letteringOf(style) {
  const isOutlined =
    style.textShadow !== "none" ||
    style.webkitTextStrokeWidth !== "0px" ||
    style.backgroundClip === "text";
  const font = {
    size: parseFloat(style.fontSize),
    weight: Number(style.fontWeight),
    family: style.fontFamily,
  };
  return { colour: colourOf(style.webkitTextFillColor), isOutlined, font };
}

/**
 * What `::before` and `::after` draw, as a text that differs whenever their drawing does.
 * @param {Element} element
 */
function generatedBy(element) {
  const drawn = ["::before", "::after"]
    .map((side) => styleOf(element, side))
    .filter((style) => {
      if (
        style.content === "none" ||
        style.display === "none" ||
        style.opacity === "0" ||
        style.visibility !== "visible"
      )
        return false;
      const isEmpty = /^"\s*"$/.test(style.content);
      return (
        !isEmpty ||
        style.backgroundColor !== TRANSPARENT ||
        style.backgroundImage !== "none" ||
        style.borderWidth !== "0px"
      );
    });
  if (drawn.length === 0) return undefined;
  const looks = drawn.map((style) => [
    style.content,
    style.inset,
    style.margin,
    style.padding,
    style.transform,
    style.translate,
    style.font,
    style.verticalAlign,
  ]);
  const fills = (/** @type {CSSStyleDeclaration} */ style) =>
    style.backgroundColor !== TRANSPARENT || style.backgroundImage !== "none";
  return {
    look: digest(looks.join()),
    content: drawn.map((style) => withoutOrigin(style.content)).join(""),
    hasWords: drawn.some((style) => /^".*[\p{L}\p{N}]/u.test(style.content)),
    isLayer: drawn.some((style) => style.position === "absolute" && fills(style)),
  };
}

/**
 * What a picture shows, as a text that differs whenever its drawing does.
 * @param {Element} picture
 * @param {DOMRect} box
 */
function pictureIn(picture, box) {
  if (picture instanceof HTMLImageElement) return { source: withoutOrigin(picture.currentSrc) };
  if (!(picture instanceof SVGElement)) return { source: picture.localName };
  const parts =
    box.width > 200
      ? []
      : [...picture.children].slice(0, 16).map((part) => part.getBoundingClientRect());
  const drawn = parts.filter((part) => part.width + part.height > 0);
  const left = Math.min(...drawn.map((part) => part.left));
  const top = Math.min(...drawn.map((part) => part.top));
  const shapes = digest(
    picture.innerHTML.replace(/ (id|class|data-[\w-]+)="[^"]*"|#[\w:-]+(?=\))|\s+/g, ""),
  );
  return {
    source: shapes,
    offset: drawn.length > 0 ? [left - box.left, top - box.top] : undefined,
    paints: paintsOf(picture),
  };
}

/**
 * The colours of a simple SVG, if they are all plain.
 * @param {SVGElement} picture
 */
function paintsOf(picture) {
  const parts = [...picture.querySelectorAll(":not(g, title, desc)")];
  if (
    parts.length === 0 ||
    parts.length > 4 ||
    !parts.every((part) => part instanceof SVGGeometryElement)
  )
    return undefined;
  const paints = parts
    .map((part) => styleOf(part))
    .flatMap(({ fill, stroke }) => [fill, stroke])
    .filter((paint) => paint !== "none");
  return paints.some((paint) => paint.startsWith("url")) ? undefined : paints.map(colourOf);
}
