// Runs in a page. Plants one defect of a kind on an element that suits it, and answers with that element's box.

/** @param {Element} element */
const boxOf = (element) => element.getBoundingClientRect();
/** @param {string} selector */
const seen = (selector) =>
  /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]).filter((element) => {
    const { width, height, left, right } = boxOf(element);
    return (
      element.checkVisibility({ opacityProperty: true, visibilityProperty: true }) &&
      width > 8 &&
      height > 8 &&
      left >= 0 &&
      right <= innerWidth
    );
  });
/** @param {Element} element */
function wordsOf(element) {
  const range = new Range();
  range.selectNodeContents(element);
  return range.getBoundingClientRect();
}
/** @param {Element} element */
const isFilled = (element) => getComputedStyle(element).backgroundColor !== "rgba(0, 0, 0, 0)";
/** @param {Element} element */
const isInABar = (element) => Boolean(element.closest("nav"));
const buttons = () =>
  seen(".btn").filter(
    (button) =>
      isFilled(button) && button.innerText.trim().length > 5 && wordsOf(button).height < 32,
  );

/** @type {Record<string, {rule: string, among: () => HTMLElement[], css: (element: HTMLElement) => string, then?: (element: HTMLElement) => unknown}>} */
const kinds = {
  "icon 3 px low": {
    rule: "off-centre",
    among: () =>
      seen("i, svg").filter(
        ({ parentElement: holder }) =>
          holder &&
          isFilled(holder) &&
          !holder.innerText.trim() &&
          Math.abs(boxOf(holder).width - boxOf(holder).height) < 2 &&
          boxOf(holder).width < 200,
      ),
    css: () => "position: relative; top: 3px",
  },
  "label cut by its button": {
    rule: "clipped-text",
    among: buttons,
    css: (button) =>
      `width: ${wordsOf(button).width * 0.8}px; min-width: 0; overflow: hidden; white-space: nowrap`,
  },
  "paragraph cut short": {
    rule: "clipped-text",
    among: () => seen("p").filter((paragraph) => wordsOf(paragraph).height > 40),
    css: (paragraph) =>
      `height: ${parseFloat(getComputedStyle(paragraph).lineHeight) * 1.5}px; overflow: hidden`,
  },
  "block too wide": { rule: "overflow", among: () => seen("p, h2"), css: () => "min-width: 110vw" },
  "text pulled over a heading": {
    rule: "overlap",
    among: () =>
      seen(":is(h1, h2, h3, h4, h5) + p").filter((paragraph) => paragraph.innerText.length > 30),
    css: (paragraph) =>
      `position: relative; top: ${wordsOf(paragraph.previousElementSibling ?? paragraph).top - wordsOf(paragraph).top + 4}px`,
  },
  "footer under a bar": {
    rule: "out-of-reach",
    among: () =>
      seen("footer").filter(
        (footer) =>
          footer.innerText.trim() &&
          boxOf(footer).height < 250 &&
          boxOf(footer).bottom > document.documentElement.scrollHeight - 2,
      ),
    css: () => "",
    then: (footer) =>
      document.body.insertAdjacentHTML(
        "beforeend",
        `<div style="position: fixed; inset: auto 0 0; height: ${boxOf(footer).height}px; z-index: 9999; background: #333"></div>`,
      ),
  },
  "button past the left edge": {
    rule: "out-of-reach",
    among: buttons,
    css: (button) => `position: relative; left: ${-boxOf(button).left - 24}px`,
  },
  "label out of its button": {
    rule: "spill",
    among: buttons,
    css: (button) => `width: ${wordsOf(button).width * 0.7}px; min-width: 0; white-space: nowrap`,
  },
  "missing picture": {
    rule: "broken-image",
    among: () => seen("img"),
    css: (image) =>
      `width: ${boxOf(image).width}px; height: ${boxOf(image).height}px; display: block`,
    then: (image) =>
      new Promise((failed) => Object.assign(image, { onerror: failed, src: "/missing.png" })),
  },
  "transparent button": { rule: "invisible-control", among: buttons, css: () => "opacity: 0" },
};

/**
 * @param {string} name
 * @param {number} seed
 */
async function plant(name, seed) {
  const { rule, among, css, then } = kinds[name];
  const candidates = among().filter((element) => !isInABar(element));
  const element = candidates[seed % candidates.length];
  if (!element) return null;
  element.style.cssText += `${css(element)}; transition: none;`.replaceAll(";", " !important;");
  await then?.(element);
  const { x, y, width, height } = boxOf(element);
  return { rule, x: x + scrollX, y: y + scrollY, width, height };
}

Object.assign(window, { plant, plantable: Object.keys(kinds) });
