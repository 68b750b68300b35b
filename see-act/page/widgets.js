// Fields and lists that a page draws itself.

/** How far from a field its wrapper may be. */
const WRAPPER_HEIGHT = 3;

/**
 * What a person presses in place of a native input that is hidden inside a drawn one.
 * @param {Element} input
 */
function drawingAround(input) {
  if (!input.matches("input, textarea, select, [role=spinbutton], [role=textbox]"))
    return undefined;
  if (!input.checkVisibility({ visibilityProperty: true })) return undefined;
  const isTiny = boxesOf(input).every((box) => box.right - box.left < 8);
  const isKnownToHide =
    input.matches("[type=range], [role=combobox], [type=checkbox], [type=radio]") ||
    datePartsNear(input).length > 0 ||
    isAnEditor(input);
  if (!isKnownToHide || !(isTiny || sightFromRoot(input).hiddenBy || isAnEditor(input)))
    return undefined;
  return lineage(parentOf(input))
    .slice(0, WRAPPER_HEIGHT)
    .filter((outer) => outer !== document.body)
    .find((outer) => {
      const box = outer.getBoundingClientRect();
      const isSnug = isAnEditor(input) || box.height < 100;
      return box.width >= 8 && box.height >= 8 && isSnug && !sightFromRoot(outer).hiddenBy;
    });
}

/**
 * Whether a field only takes the keys for an editor, which keeps the text and draws it elsewhere.
 * @param {Element} field
 */
function isAnEditor(field) {
  if (hasEditContext(field)) return true;
  const box = field.getBoundingClientRect();
  const isOutOfSight = box.width < 16 || box.height < 4 || styleOf(field).opacity === "0";
  return field instanceof HTMLTextAreaElement && isOutOfSight && !field.hasAttribute("aria-hidden");
}

/**
 * The lines that such an editor draws, or null if it has no marked lines.
 * @param {Element} field
 */
function textOfEditor(field) {
  const lines = lineage(field)
    .slice(0, WRAPPER_HEIGHT + 1)
    .map((outer) => [
      ...outer.querySelectorAll(".view-line, .CodeMirror-line, .ace_line, .cm-line"),
    ])
    .find((found) => found.length > 0);
  if (!lines) return Reflect.get(field, "editContext")?.text ?? null;
  return lines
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
  return parseFloat(slider.getAttribute("aria-valuenow") ?? "");
}

/**
 * Whether an element is a list of choices, or opens one. Pressing anything else to find out could do anything.
 * @param {number} number
 * @returns {"open" | "closed" | null}
 */
function listState(number) {
  const element = elementOf(number);
  if (/^(listbox|radiogroup|tablist|menu)$/.test(roleOf(element))) return "open";
  const around = lineage(element).slice(0, WRAPPER_HEIGHT);
  const opener = around.find(
    (outer, height) =>
      roleOf(outer) === "combobox" ||
      /^(listbox|menu|tree|true)$/.test(outer.getAttribute("aria-haspopup") ?? "") ||
      (height === 0 && outer.hasAttribute("aria-expanded")),
  );
  if (opener) return opener.getAttribute("aria-expanded") === "true" ? "open" : "closed";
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
