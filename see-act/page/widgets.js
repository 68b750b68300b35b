// Fields and lists that a page draws itself.

/** How far from a field its wrapper may be. */
const WRAPPER_HEIGHT = 3;

/** Code editors that take keys in a hidden field, and the lines that they draw. */
const EDITORS = ".monaco-editor, .CodeMirror, .ace_editor";
const EDITOR_LINES = ".view-line, .CodeMirror-line, .ace_line";

/**
 * What a person presses in place of a field that is hidden inside a drawn one.
 * @param {Element} field
 */
function drawingAround(field) {
  if (field instanceof HTMLSelectElement) return drawnTwinOf(field);
  if (!field.matches("input, textarea, [role=spinbutton], [role=textbox]") || !isDisplayed(field))
    return undefined;
  if (isAnEditor(field)) return field.closest(EDITORS) ?? undefined;
  const isTiny = boxesOf(field).every((box) => box.right - box.left < 8);
  if (!isTiny && !sightFromRoot(field).hiddenBy) return undefined;
  // A box of one pixel is how a field is kept for screen readers and the keyboard alone.
  const wrappers = lineage(parentOf(field))
    .filter((outer, height) => height > 0 || hasArea(outer.getBoundingClientRect()))
    .slice(0, WRAPPER_HEIGHT)
    .filter((outer) => outer !== document.body && outer.getBoundingClientRect().height < 100);
  const isSeen = (/** @type {Element} */ outer) =>
    hasArea(outer.getBoundingClientRect()) && !sightFromRoot(outer).hiddenBy;
  // The parts of an empty date show only once it has the focus.
  if (datePartsNear(field).length > 0) return wrappers.find(isSeen);
  if (wrappers.length === 0 || sightFromRoot(wrappers[0]).hiddenBy) {
    const opensIt = (/** @type {Element} */ outer) => styleOf(outer).cursor === "pointer";
    return opensAList(field) ? wrappers.filter(isSeen).find(opensIt) : undefined;
  }
  const showsTheChoice = (/** @type {Element} */ inner) =>
    opensAList(field) && inner === wrappers[0] && Boolean(inner.textContent?.trim());
  const isDrawn = (/** @type {Element} */ inner) =>
    inner !== field && isSeenAtAll(inner) && (paints(inner, null) || showsTheChoice(inner));
  if (field.matches("[type=range]") || opensAList(field))
    return wrappers.filter(isSeen).find((outer) => [...subtree(outer)].some(isDrawn));
  const invitesAClick = (/** @type {Element} */ inner) =>
    isDrawn(inner) && styleOf(inner).cursor === "pointer" && !CONTROL_ROLES.has(roleOf(inner));
  const isABox = field.matches("[type=checkbox], [type=radio]");
  return isABox ? [...subtree(wrappers[0])].find(invitesAClick) : undefined;
}

/** @param {Element} field */
function opensAList(field) {
  return field.matches("[role=combobox], [aria-haspopup=listbox], [aria-haspopup=tree]");
}

/**
 * The list that a library draws after a native one, which it hides.
 * @param {HTMLSelectElement} list
 */
function drawnTwinOf(list) {
  const next = unshadowed(list.nextElementSibling);
  const twin = next?.querySelector("[role=combobox]");
  return twin && isSeenAtAll(twin) && sightFromRoot(list).hiddenBy ? twin : undefined;
}

/**
 * Whether a field only takes the keys for an editor, which keeps the text and draws it elsewhere.
 * @param {Element} field
 */
function isAnEditor(field) {
  return (
    hasEditContext(field) ||
    (field instanceof HTMLTextAreaElement && !field.readOnly && field.closest(EDITORS) !== null)
  );
}

/**
 * @param {Element} field
 * @returns {string | null}
 */
function textOfEditor(field) {
  const editor = field.closest(EDITORS);
  if (!editor) return Reflect.get(field, "editContext")?.text ?? null;
  return [...editor.querySelectorAll(EDITOR_LINES)]
    .sort((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top)
    .map((line) => (line.textContent ?? "").replaceAll("\u00a0", " ").replaceAll("\u200b", ""))
    .join("\n");
}

/** @param {Element} part */
function unitOf(part) {
  const names = `${part.getAttribute("data-type")} ${part.getAttribute("aria-label")}`;
  const named = /year|month|meridiem|dayperiod|am\/pm|day|hour|minute|second/i.exec(names)?.[0];
  if (named) return /meridiem|period|\//i.test(named) ? "meridiem" : named.toLowerCase();
  const most = Number(part.getAttribute("aria-valuemax"));
  if (most > 999) return "year";
  if (most >= 28 && most <= 31) return "day";
  return most === 12 ? "month" : null;
}

/**
 * The parts of the date or time field that an element is, or stands for.
 * @param {Element} element
 */
function datePartsNear(element) {
  const standsForIt = !element.matches("input:not([aria-hidden], [hidden]), textarea, select");
  const holders = standsForIt ? lineage(element).slice(0, WRAPPER_HEIGHT + 1) : [];
  for (const holder of holders) {
    const parts = [...holder.querySelectorAll("[role=spinbutton], [role=textbox][data-type]")];
    if (parts.length >= 2) return parts.length <= 7 && parts.every(unitOf) ? parts : [];
    if (element.localName !== "input" && !element.matches("[role=spinbutton]")) return [];
  }
  return [];
}

/** The parts of the date that is being filled. @type {Element[]} */
let dateParts = [];

/**
 * The unit of each part, if the element is a date or a time in parts. One part that is named by itself takes its own digits.
 * @param {Element} element
 */
function beginDate(element) {
  dateParts = roleOf(element) === "spinbutton" ? [] : datePartsNear(element);
  return dateParts.map(unitOf);
}

/** @param {number} index */
function focusDatePart(index) {
  const part = dateParts[index];
  if (part instanceof HTMLElement && focusedElement() !== part) part.focus();
  return nextFrame();
}

function datePartTexts() {
  return dateParts.map(
    (part) => part.getAttribute("aria-valuenow") ?? tidy(part.textContent ?? ""),
  );
}

/**
 * @param {number} number
 * @param {boolean} takesFocus
 */
async function sliderValue(number, takesFocus) {
  const slider = elementOf(number);
  if (takesFocus && slider instanceof HTMLElement) slider.focus();
  await nextTask();
  if (slider instanceof HTMLInputElement) return slider.valueAsNumber;
  return parseFloat(slider.getAttribute("aria-valuenow") ?? "");
}

/**
 * Whether an element is a list of choices, or opens one. Pressing anything else to find out could do anything.
 * @param {number} number
 * @returns {"open" | "closed" | null}
 */
function listState(number) {
  const named = elementOf(number);
  const element = (named instanceof HTMLSelectElement && drawnTwinOf(named)) || named;
  const holdsOptions = /^(listbox|radiogroup|tablist|menu)$/.test(roleOf(element));
  if (holdsOptions && !(element instanceof HTMLInputElement)) return "open";
  const around = lineage(element).slice(0, WRAPPER_HEIGHT);
  const opener = around.find(
    (outer, height) =>
      roleOf(outer) === "combobox" ||
      /^(listbox|menu|tree|true)$/.test(outer.getAttribute("aria-haspopup") ?? "") ||
      (height === 0 && outer.hasAttribute("aria-expanded")),
  );
  if (opener) return opener.matches("[aria-expanded=true], [data-expanded]") ? "open" : "closed";
  const isNamedSo = /(?<!user-)select(?!ed|-none|ion)|dropdown|combo|picker/i;
  const hasOptions = unshadowed(element.nextElementSibling)?.matches(
    "[role=listbox], :has(> [role=option])",
  );
  const isAList = hasOptions || around.some((outer) => isNamedSo.test(namesOf(outer)));
  return isAList ? "closed" : null;
}

/** Whether a list that takes several choices is open. It stays so after each. */
function showsAMultipleChoice() {
  return roots
    .flatMap((root) => [...root.querySelectorAll("[role=listbox][aria-multiselectable=true]")])
    .some(isSeenAtAll);
}

/** Selects the text of an open list's search field. Returns whether it has one with the focus. */
function beginSearching() {
  const field = focusedElement();
  if (!(field instanceof HTMLInputElement) || !takesText(field) || isReadOnly(field)) return false;
  field.select();
  return true;
}

/**
 * Whether an element is in a menu, a list or a dialog that floats over the page.
 * @param {number} number
 */
function isInAPopup(number) {
  const around = lineage(elementOf(number));
  const popup = around.findIndex(
    (outer) =>
      /^(menu|listbox|dialog|alertdialog)$/.test(roleOf(outer)) ||
      /dropdown-menu|popover|popup/.test(namesOf(outer)),
  );
  const floats = (/** @type {Element} */ outer) =>
    /absolute|fixed/.test(styleOf(outer).position) && styleOf(outer).zIndex !== "auto";
  return (
    popup >= 0 &&
    (around[popup].matches(":modal, :popover-open") || around.slice(popup, popup + 2).some(floats))
  );
}

/**
 * @param {number} first
 * @param {number} second
 */
function haveOnePlace(first, second) {
  const [a, b] = [first, second].map((number) =>
    edgesOf(elementOf(number).getBoundingClientRect()),
  );
  return a.every((edge, side) => Math.abs(edge - b[side]) <= 4);
}

/**
 * The choice that a drawn list shows beside its own field, which it keeps empty for searching.
 * @param {number} number
 */
function drawnChoice(number) {
  const field = elementOf(number);
  if (!(field instanceof HTMLInputElement) || !opensAList(field)) return "";
  // Element Plus calls both its choice and its prompt a selected placeholder, and makes the prompt transparent.
  const isNoChoice = (/** @type {Element} */ part) =>
    /selected/.test(namesOf(part))
      ? /transparent/.test(namesOf(part))
      : /placeholder/i.test(namesOf(part));
  for (const wrapper of lineage(parentOf(field)).slice(0, WRAPPER_HEIGHT)) {
    if (wrapper.matches("label, form, :has(label)") || wrapper.querySelectorAll("input").length > 1)
      break;
    const parts = [...subtree(wrapper)].filter(
      (part) => isSeenAtAll(part) && !lineage(part).slice(0, 2).some(isNoChoice),
    );
    const texts = parts.flatMap((part) =>
      [...part.childNodes].filter((node) => node instanceof Text),
    );
    const choice = texts
      .map((text) => text.data.trim())
      .filter(Boolean)
      .join(" ");
    if (choice) return choice;
  }
  return "";
}

/**
 * Whether only its class says that a control is disabled.
 * @param {number} number
 */
function isStyledAsDisabled(number) {
  return [...elementOf(number).classList].some((name) =>
    /^(is-|ui-state-|\w+--)?disabled$/.test(name),
  );
}
