// What a caller that chooses its own steps needs to know of a page, beyond the tree of read.js.

/** In the name of an element that tells of something that has just happened. */
const NOTICE_NAMES = /toast|snack|notif|notice|flash|messagelist|\balert/i;
const COMPLAINT_NAMES = /error|invalid|danger/i;
const CODE_TAGS = setOf("code pre kbd samp var");
const BAR_ROLES = setOf("navigation banner contentinfo complementary");
const ROW_ROLES = setOf("listitem row article");
const CHOICE_ROLES = setOf("navigation tablist menu menubar listbox radiogroup");
const HIGHEST_ROW = 8;
const MOST_HIDDEN_CONTROLS = 200;
const LONGEST_STORAGE = 200_000;
const WAITING_WORDS =
  /^(loading|please wait|(loading|searching|saving|fetching|submitting|sending|updating|deleting|generating|calculating)[\p{L} ]{0,30}(…|\.\.\.))$/iu;

/** @param {number[]} controls The numbers of this frame's controls. */
function overview(controls) {
  const found = controls.map((number) => elements.get(number) ?? document.documentElement);
  const isBlocked = blockingTest(found);
  return {
    controls: found.map((control) => controlFacts(control, isBlocked(control))),
    hoverRows: rowsWithHiddenControls().filter(({ number }) => !isBlocked(elementOf(number))),
    parts: partsOfThePage(),
    isLoading: showsASpinner(),
    isEmpty: hasNoMainContent(),
    storage: storedText().slice(0, LONGEST_STORAGE),
  };
}

/**
 * @param {Element} control
 * @param {boolean} isBlocked
 */
function controlFacts(control, isBlocked) {
  const around = lineage(control);
  const form = "form" in control ? unshadowed(/** @type {Element | null} */ (control.form)) : null;
  const row = rowAround(control);
  const isALink = control instanceof HTMLAnchorElement && control.hasAttribute("href");
  return {
    isBlocked,
    isSelected: isTheSelectedOne(control),
    isInNavigation: around.some((outer) => roleOf(outer) === "navigation"),
    isSubmit: form !== null && "type" in control && control.type === "submit",
    href:
      isALink && !/^(#|javascript:.*)?$/.test(control.getAttribute("href") ?? "")
        ? control.href
        : null,
    isForAFile: control.matches("a[download], input[type=file]"),
    hint: hintsOf(control),
    form: (form && numbers.get(form)) ?? null,
    row: row && { number: numbers.get(row) ?? 0, shape: shapeOf(control, row) },
    field: fieldRules(control),
  };
}

/**
 * What its markup calls it, and the icon that it shows.
 * @param {Element} control
 */
function hintsOf(control) {
  const names = ["name", "id", "autocomplete", "inputmode", "title", "data-method"];
  // A library makes up another id at each drawing.
  const values = names
    .map((name) => control.getAttribute(name) ?? "")
    .filter((value) => !/[:«]|_r_/.test(value));
  const icon = control.querySelector("svg, i")?.getAttribute("class") ?? "";
  return tidy([...values, icon].join(" "));
}

/**
 * Null if it is not set by typing or by choosing from a list.
 * @param {Element} control
 */
function fieldRules(control) {
  const number = numbers.get(control) ?? 0;
  const isAToggle = /^(checkbox|switch|radio)$/.test(roleOf(control));
  if (!isAToggle && (!FIELD_ROLES.has(roleOf(control)) || isReadOnly(control))) return null;
  const given = (/** @type {string} */ name) => control.getAttribute(name);
  const options = optionsOf(number)?.options.filter((option) => option.isOffered && option.value);
  const isUnset =
    control instanceof HTMLSelectElement
      ? !control.value
      : control.hasAttribute("data-placeholder");
  return {
    kind: kindOfField(number),
    inputType: control instanceof HTMLInputElement ? control.type : control.localName,
    placeholder: given("placeholder") ?? "",
    isRequired: control.matches("[required], [aria-required=true]"),
    isUnset,
    min: given("min"),
    max: given("max"),
    step: given("step"),
    minLength: Number(given("minlength")) || null,
    maxLength: Number(given("maxlength")) || null,
    pattern: given("pattern"),
    options: options?.map((option) => option.label).filter(Boolean) ?? [],
  };
}

/**
 * Tells whether a dialog or a menu keeps the pointer from a control.
 * @param {Element[]} controls
 * @returns {(control: Element) => boolean}
 */
function blockingTest(controls) {
  const modal = roots.flatMap((root) => [...root.querySelectorAll("dialog:modal")]).at(-1);
  const blocksClicks = document.body && styleOf(document.body).pointerEvents === "none";
  const backdrop = backdropOverThePage();
  const openLayers = new Set(backdrop ? controls.filter(isUnderThePointer).map(layerOf) : []);
  return (control) => {
    const around = lineage(control);
    if (around.some((outer) => outer.hasAttribute("inert"))) return true;
    if (modal) return !around.includes(modal);
    if (blocksClicks) return styleOf(control).pointerEvents === "none";
    if (!backdrop || around.includes(backdrop) || isUnderThePointer(control)) return false;
    const layer = layerOf(control);
    return !layer || !openLayers.has(layer);
  };
}

/** A fixed element that fills the window, and takes the clicks at its edge. */
function backdropOverThePage() {
  const edges = [
    { x: 2, y: innerHeight / 2 },
    { x: innerWidth - 20, y: innerHeight / 2 },
  ];
  const fillsTheWindow = (/** @type {Element} */ element) => {
    const { width, height } = element.getBoundingClientRect();
    const isLarge = width > 0.95 * innerWidth && height > 0.95 * innerHeight;
    return isLarge && styleOf(element).position === "fixed";
  };
  return edges.flatMap((point) => lineage(elementAt(point))).find(fillsTheWindow);
}

/** @param {Element} control */
function isUnderThePointer(control) {
  const box = control.getBoundingClientRect();
  const hit = elementAt({ x: box.left + box.width / 2, y: box.top + box.height / 2 });
  return lineage(hit).includes(control);
}

/** @param {Element} control */
function layerOf(control) {
  return lineage(control).find((outer) => styleOf(outer).position === "fixed");
}

/**
 * The row or the card of a list that a control is, or belongs to.
 * @param {Element} control
 */
function rowAround(control) {
  const around = lineage(control);
  if (around.some((outer) => CHOICE_ROLES.has(roleOf(outer)))) return null;
  const ownLength = tidy(control.textContent ?? "").length;
  const holdsMore = (/** @type {Element} */ row) =>
    row === control
      ? [...row.children].filter((child) => child.textContent?.trim()).length > 1
      : tidy(row.textContent ?? "").length > ownLength;
  // The last item of a list has no twin, but "Delete Honey" still names it.
  const label = control.getAttribute("aria-label") ?? "";
  const isNamed = (/** @type {Element} */ outer) =>
    outer !== control && label.includes(" ") && label.includes(` ${firstWordsIn(outer)}`);
  const isARow = (/** @type {Element} */ outer) =>
    (ROW_ROLES.has(roleOf(outer)) || hasATwin(outer) || isNamed(outer)) && holdsMore(outer);
  const near = around.slice(0, HIGHEST_ROW);
  return near.find((outer) => outer.localName === "tr") ?? near.find(isARow) ?? null;
}

/** @param {Element} element */
function firstWordsIn(element) {
  const texts = document.createTreeWalker(actual(element), NodeFilter.SHOW_TEXT);
  let words = "";
  while (!words && texts.nextNode()) words = tidy(texts.currentNode.textContent ?? "");
  return words;
}

/**
 * Whether it has a like neighbour, or the next column of a board has one like it.
 * @param {Element} element
 */
function hasATwin(element) {
  const isNamed = element.classList.length > 0 || element.localName.includes("-");
  if (!isNamed || element.localName === "label") return false;
  const parent = unshadowed(element.parentElement);
  const cousins = parent ? twinsOf(parent).flatMap((twin) => [...twin.children].slice(0, 3)) : [];
  const isInAList = [...(parent?.children ?? [])].length === 1;
  return (
    twinsOf(element).length > 0 ||
    (isInAList && cousins.some((other) => areAlike(element, unshadowed(other))))
  );
}

/** @param {Element} element */
function twinsOf(element) {
  const neighbours = [element.previousElementSibling, element.nextElementSibling].map(unshadowed);
  return neighbours.filter((other) => other !== null).filter((other) => areAlike(element, other));
}

/**
 * With few classes, all but the first may tell of a state. With many, each is a style.
 * @param {Element} one
 * @param {Element} other
 */
function areAlike(one, other) {
  const names = (/** @type {Element} */ { classList }) =>
    classList.length > 2 ? [...classList].slice(0, 4).join() : classList[0];
  const isAState = Math.min(one.classList.length, other.classList.length) === 1;
  return (
    one.localName === other.localName &&
    (isAState ? one.classList[0] === other.classList[0] : names(one) === names(other))
  );
}

/**
 * The same for the controls that have one place in their rows.
 * @param {Element} control
 * @param {Element} row
 */
function shapeOf(control, row) {
  const around = lineage(control);
  const place = (/** @type {Element} */ element) => {
    const siblings = childrenOf(parentOf(element) ?? element).filter(
      (other) => other instanceof Element && other.localName === element.localName,
    );
    return `${element.localName}${siblings.indexOf(element)}`;
  };
  return [row.localName, ...around.slice(0, around.indexOf(row)).map(place)].join(" ");
}

/** The first row of each shape that may show more when the pointer is over it. */
function rowsWithHiddenControls() {
  const isShown = (/** @type {Element} */ element) =>
    element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  const hidden = roots
    .flatMap((root) => [...root.querySelectorAll("button, a[href], [role=button]")])
    .slice(0, MOST_HIDDEN_CONTROLS)
    .filter((control) => !isShown(control) && !control.closest("[hidden], details, dialog"));
  /** @type {Map<string, number>} */
  const rows = new Map();
  for (const control of hidden) {
    const row = lineage(control)
      .slice(1, HIGHEST_ROW)
      .find((outer) => outer.matches("li, tr, article, .group") && isShown(outer));
    const number = row && numbers.get(row);
    const shape = row && shapeOf(control, row);
    if (number && shape && elements.has(number) && !rows.has(shape)) rows.set(shape, number);
  }
  return [...rows].map(([shape, number]) => ({ number, shape }));
}

/** The numbers of the elements whose words are of a special kind. */
function partsOfThePage() {
  /** @type {Record<"notices" | "complaints" | "code" | "unknown", number[]>} */
  const parts = { notices: [], complaints: [], code: [], unknown: [] };
  for (const [number, element] of elements) {
    const role = element.getAttribute("role") ?? "";
    const names = namesOf(element);
    const isLive = /^(status|alert|log)$/.test(role) || element.hasAttribute("aria-live");
    if (isLive || NOTICE_NAMES.test(names)) parts.notices.push(number);
    if (isAComplaint(element, names)) parts.complaints.push(number);
    if (CODE_TAGS.has(element.localName) || isEditableRoot(element) || element.matches(EDITORS))
      parts.code.push(number);
    if (element instanceof HTMLUnknownElement) parts.unknown.push(number);
  }
  return parts;
}

/**
 * @param {Element} element
 * @param {string} names
 */
function isAComplaint(element, names) {
  const hasWords = childrenOf(element).some((child) => child instanceof Text && child.data.trim());
  if (!hasWords) return false;
  const [red, green, blue] = colourOf(styleOf(element).color);
  return COMPLAINT_NAMES.test(names) || red > 2 * Math.max(green, blue) + 20;
}

/** Stricter than `showsLoading`: a sentence that trails off is none. */
function showsASpinner() {
  const isDrawn = (/** @type {Animation} */ { effect }) =>
    effect instanceof KeyframeEffect && effect.target !== null && isSeenAtAll(effect.target);
  const saysSo = (/** @type {Element} */ element) =>
    element.matches("progress:not([value])") ||
    childrenOf(element).some(
      (child) => child instanceof Text && WAITING_WORDS.test(child.data.trim()),
    );
  return (
    runningAnimations().filter(isASpinner).some(isDrawn) ||
    [...elements.values()].some((element) => saysSo(element) && isSeenAtAll(element))
  );
}

/** Whether the page has nothing but its bars: a header, links to other pages and a footer. */
function hasNoMainContent() {
  const main = unshadowed(document.querySelector("main, [role=main]"));
  const root = main?.checkVisibility() ? main : document.body;
  return root !== null && !drawsContent(root);
}

/**
 * @param {Element} element
 * @returns {boolean}
 */
function drawsContent(element) {
  const style = styleOf(element);
  if (UNREAD.has(element.localName) || style.display === "none") return false;
  if (BAR_ROLES.has(roleOf(element))) return false;
  if (LEAVES.has(element.localName) || element.matches("svg, select, button")) return true;
  if (style.backgroundImage.startsWith("url")) return true;
  return childrenOf(element).some((child) =>
    child instanceof Element ? drawsContent(child) : child instanceof Text && child.data.trim(),
  );
}

/** What keeps the page from being ready for a person, or null. */
function whyNotReady() {
  if (showsASpinner()) return "it still shows that it is loading";
  return hasNoMainContent() ? "its main part is empty" : null;
}
