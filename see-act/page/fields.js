// Fields and lists of options.

/** Inputs that a person fills with a picker. */
const PICKED = /^(date|time|month|week|datetime-local|color|range)$/;

/** @param {Element} element */
function takesText(element) {
  if (element instanceof HTMLInputElement) return FIELD_ROLES.has(nativeRole(element));
  return (
    element instanceof HTMLTextAreaElement ||
    hasEditContext(element) ||
    (element instanceof HTMLElement && element.isContentEditable)
  );
}

/** The field that is being filled. @type {Element | null} */
let filling = null;

/** Where the target was, if it is only words. @type {Box | null} */
let placeOfWords = null;

/** @param {number} number */
function fieldFacts(number) {
  const element = elementOf(number);
  const isOnlyWords =
    !takesText(element) &&
    !FIELD_ROLES.has(roleOf(element)) &&
    styleOf(element).cursor !== "pointer";
  placeOfWords = isOnlyWords ? element.getBoundingClientRect() : null;
  return {
    takesText: takesText(element),
    // A frame that has never had the focus gives its body all the same.
    isFocused: focusedElement() === element && element !== document.body,
    picker: element instanceof HTMLInputElement && PICKED.test(element.type) ? element.type : null,
    isDrawnSlider:
      roleOf(element) === "slider" &&
      (!(element instanceof HTMLInputElement) || drawingAround(element) !== undefined),
    dateUnits: beginDate(element),
  };
}

/**
 * How `fill` sets an element.
 * @param {number} number
 * @returns {"text" | "list" | "checkbox" | "radio" | "radios"}
 */
function kindOfField(number) {
  const element = elementOf(number);
  const role = roleOf(element);
  if (role === "checkbox" || role === "switch") return "checkbox";
  if (role === "radio") return "radio";
  if (element.querySelector("input[type=radio], [role=radio]")) return "radios";
  if (element instanceof HTMLSelectElement) return "list";
  if (takesText(element)) {
    const opensAPicker = element.getAttribute("aria-haspopup") === "dialog";
    const needsAChoice = role === "combobox" && !element.hasAttribute("list") && !opensAPicker;
    return needsAChoice || (isReadOnly(element) && listState(number)) ? "list" : "text";
  }
  const isTyped = role === "slider" || element.querySelector("[role=spinbutton]") !== null;
  return !isTyped && !(element instanceof HTMLInputElement) && listState(number) ? "list" : "text";
}

/**
 * Selects what typing will replace. A click may have passed the focus to another field, as search boxes do.
 * Null if no field takes the keys.
 * @param {number} number
 * @param {boolean} appends
 */
function beginTyping(number, appends) {
  const target = elements.get(number);
  const isTyping = () => takesText(focusedElement() ?? document.documentElement);
  if (!isTyping() && target instanceof HTMLElement) target.focus();
  const field = focusedElement();
  if (!field || !isTyping() || isReadOnly(field)) return null;
  // Words may turn into a field. But a tap beside another field is moved onto that one.
  const drawn = (field.closest(EDITORS) ?? field).getBoundingClientRect();
  if (placeOfWords && !hasArea(overlap(placeOfWords, drawn))) return null;
  endSecret();
  filling = field;
  const needsKeys = isAnEditor(field) || !isTextField(field);
  if (!isAnEditor(field)) {
    if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) field.select();
    else getSelection()?.selectAllChildren(field);
    if (appends) getSelection()?.modify("move", "forward", "documentboundary");
  }
  return {
    held: typedValue() ?? "",
    isEditor: needsKeys,
    isPassword: isPassword(field),
    hasLines: !(field instanceof HTMLInputElement),
  };
}

function typedValue() {
  return filling?.isConnected ? heldValue(filling) : null;
}

/** An editor draws what was typed a frame later. */
async function typedValueOnceDrawn() {
  if (filling && (isAnEditor(filling) || !isTextField(filling))) await nextFrame();
  return typedValue();
}

/** @param {Element} element */
function announceChange(element) {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

/**
 * Does what a picker does. The keys that would do it differ with the locale. False if the input refuses the value.
 * @param {number} number
 * @param {string} value
 */
function pickValue(number, value) {
  const input = elementOf(number);
  if (!(input instanceof HTMLInputElement)) return false;
  if (value && !Object.assign(document.createElement("input"), { type: input.type, value }).value)
    return false;
  filling = input;
  input.focus();
  input.value = value;
  announceChange(input);
  return true;
}

/**
 * The options of a native list, or null for any other element.
 * @param {number} number
 */
function optionsOf(number) {
  const list = elementOf(number);
  if (!(list instanceof HTMLSelectElement) || drawnTwinOf(list)) return null;
  const options = [...list.options].map((option) => ({
    label: tidy(option.label),
    value: option.value,
    isOffered: !option.matches(":disabled") && styleOf(option).display !== "none",
  }));
  return {
    options,
    takesMany: list.multiple,
    dropsDown: nativeRole(list) === "combobox",
    isOpen: list.matches(":open"),
  };
}

/**
 * Makes these the chosen options, unless they are already.
 * @param {number} number
 * @param {number[]} indexes
 */
function chooseOptions(number, indexes) {
  const list = elementOf(number);
  if (!(list instanceof HTMLSelectElement)) return;
  const options = [...list.options];
  if (options.every((option, index) => option.selected === indexes.includes(index))) return;
  list.focus();
  options.forEach((option, index) => (option.selected = indexes.includes(index)));
  announceChange(list);
}

/** What has the focus, in the outline's words. */
function focusInWords() {
  const focused = focusedElement();
  if (!focused || focused === document.body) return null;
  const role = roleOf(focused);
  return role ? `${role} "${nameOf(focused, role)}"` : describe(focused);
}

/**
 * @param {number} number
 * @param {string} text
 */
function holds(number, text) {
  return heldValue(elementOf(number)) === text;
}

/** A field with a mask moves its caret a moment after it gets the focus. */
async function awaitCaret() {
  const LONGEST_WAIT = 150;
  const began = performance.now();
  while (askPage("pending") && performance.now() - began < LONGEST_WAIT) await nextFrame();
}

/** Returns whether the field is one line of text, and still has the focus. */
function selectAllAgain() {
  if (!(filling instanceof HTMLInputElement) || focusedElement() !== filling) return false;
  filling.select();
  return true;
}
