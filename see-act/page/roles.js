// Roles and states, after the HTML accessibility mappings.

/** @param {string} names */
function setOf(names) {
  return new Set(names.split(" "));
}

const FIELD_ROLES = setOf("textbox searchbox combobox listbox spinbutton slider");
const CONTROL_ROLES = FIELD_ROLES.union(
  setOf(
    "button link checkbox radio switch tab option menuitem menuitemcheckbox menuitemradio treeitem",
  ),
);
const NAMED_BY_CONTENT = CONTROL_ROLES.difference(FIELD_ROLES).union(setOf("heading tooltip"));

const TAG_ROLES = new Map(
  Object.entries({
    article: "article",
    aside: "complementary",
    blockquote: "blockquote",
    button: "button",
    details: "group",
    dialog: "dialog",
    fieldset: "group",
    figure: "figure",
    form: "form",
    frame: "iframe",
    hr: "separator",
    iframe: "iframe",
    li: "listitem",
    main: "main",
    menu: "list",
    meter: "meter",
    nav: "navigation",
    ol: "list",
    option: "option",
    output: "status",
    p: "paragraph",
    progress: "progressbar",
    search: "search",
    summary: "button",
    table: "table",
    td: "cell",
    textarea: "textbox",
    tr: "row",
    ul: "list",
  }),
);

const INPUT_ROLES = new Map(
  Object.entries({
    button: "button",
    checkbox: "checkbox",
    file: "button",
    image: "button",
    number: "spinbutton",
    radio: "radio",
    range: "slider",
    reset: "button",
    search: "searchbox",
    submit: "button",
  }),
);

/** @param {Element} element */
function roleOf(element) {
  const given = element.getAttribute("role")?.trim().toLowerCase().split(/\s+/)[0];
  if (given === "none" || given === "presentation" || given === "generic") {
    const native = nativeRole(element);
    return CONTROL_ROLES.has(native) || native === "iframe" ? native : "";
  }
  return given === "image" ? "img" : given || nativeRole(element);
}

/** @param {Element} element */
function nativeRole(element) {
  const tag = element.localName;
  const isLabelled = () =>
    element.hasAttribute("aria-label") || element.hasAttribute("aria-labelledby");
  if (element instanceof HTMLInputElement)
    return element.list ? "combobox" : (INPUT_ROLES.get(element.type) ?? "textbox");
  if (element instanceof HTMLSelectElement)
    return element.multiple || element.size > 1 ? "listbox" : "combobox";
  if (isEditableRoot(element) || hasEditContext(element)) return "textbox";
  switch (tag) {
    case "a":
      return element.hasAttribute("href") ? "link" : "";
    case "img":
      return element.getAttribute("alt") === "" && !isLabelled() ? "" : "img";
    case "svg":
      return isLabelled() || element.querySelector(":scope > title") ? "img" : "";
    case "canvas":
    case "video":
    case "audio":
      return tag;
    case "section":
      return isLabelled() ? "region" : "";
    case "th":
      return element.getAttribute("scope") === "row" ? "rowheader" : "columnheader";
    case "header":
    case "footer":
      if (element.closest("article, aside, main, nav, section")) return "";
      return tag === "header" ? "banner" : "contentinfo";
    default:
      return TAG_ROLES.get(tag) ?? (/^h[1-6]$/.test(tag) ? "heading" : "");
  }
}

/** @param {Element} element */
function isEditableRoot(element) {
  return (
    element.hasAttribute("contenteditable") &&
    element instanceof HTMLElement &&
    element.isContentEditable
  );
}

/** @param {Element} element */
function hasEditContext(element) {
  return Boolean(Reflect.get(element, "editContext"));
}

/** @param {Element} element */
function isDisabled(element) {
  return element.matches(':disabled, [aria-disabled="true"], [aria-disabled="true"] *');
}

/** @param {Element} element */
function isReadOnly(element) {
  return element.matches('input[readonly], textarea[readonly], [aria-readonly="true"]');
}

/** @param {Element} element */
function isPassword(element) {
  if (!(element instanceof HTMLInputElement)) return false;
  const isDotted = !["none", ""].includes(
    styleOf(element).getPropertyValue("-webkit-text-security"),
  );
  return element.type === "password" || isDotted;
}

/**
 * What is true of an element, in the outline's words.
 * @param {Element} element
 * @param {string} role
 */
function statesOf(element, role) {
  const states = [];
  if (role === "heading")
    states.push(
      `level=${element.getAttribute("aria-level") ?? /\d/.exec(element.localName)?.[0] ?? 2}`,
    );
  if (element instanceof HTMLInputElement) {
    if (element.indeterminate || element.checked)
      states.push(element.indeterminate ? "mixed" : "checked");
    if (/date|time|month|week|color|file/.test(element.type)) states.push(`type=${element.type}`);
  }
  if (element instanceof HTMLOptionElement && element.selected) states.push("selected");
  if (element.localName === "summary" && parentOf(element)?.hasAttribute("open"))
    states.push("expanded");
  for (const attribute of element.getAttributeNames()) {
    const state = /^aria-(checked|pressed|selected|expanded|invalid|busy|current|sort)$/.exec(
      attribute,
    )?.[1];
    const value = state && element.getAttribute(attribute);
    if (value && value !== "false" && value !== "none")
      states.push(value === "true" ? state : `${state}=${value}`);
  }
  if (CONTROL_ROLES.has(role) && isDisabled(element)) states.push("disabled");
  if (FIELD_ROLES.has(role) && isReadOnly(element)) states.push("readonly");
  if (element instanceof HTMLSelectElement && role === "combobox") {
    const options = [...element.options]
      .filter((option) => !option.hidden)
      .map((option) => tidy(option.label));
    states.push(`options=${options.slice(0, 8).join("|")}${options.length > 8 ? "|…" : ""}`);
  }
  return [...new Set(states)];
}

/**
 * What a field holds, or null for an element that holds nothing.
 * @param {Element} element
 */
function heldValue(element) {
  if (element instanceof HTMLInputElement) {
    if (element.type === "file")
      return [...(element.files ?? [])].map((file) => file.name).join(", ");
    return /^(checkbox|radio|button|submit|reset|image)$/.test(element.type) ? null : element.value;
  }
  if (isAnEditor(element)) return textOfEditor(element);
  if (element instanceof HTMLTextAreaElement) return element.value;
  if (element instanceof HTMLSelectElement)
    return [...element.selectedOptions].map((option) => tidy(option.label)).join(", ");
  if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement) {
    return element.hasAttribute("value") ? String(element.value) : null;
  }
  if (element instanceof HTMLElement && isEditableRoot(element))
    return element.innerText.replaceAll("\u00a0", " ").replace(/\n+$/, "");
  return element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow");
}
