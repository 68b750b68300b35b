// Whether a click that changed nothing in the outline did anything at all.

/** Events that tell of an effect with no mark on the page. */
const EFFECT_EVENTS =
  "copy cut invalid play pause seeking volumechange ratechange fullscreenchange toggle reset message";

let sinceInput = {
  hasEffect: false,
  /** Something was drawn again, or came and went. */
  hasRedrawn: false,
  stored: "",
  theme: "",
  /** @type {Element | null} */
  focused: null,
};

for (const kind of EFFECT_EVENTS.split(" "))
  addEventListener(kind, () => (sinceInput.hasEffect = true), { capture: true });

addEventListener(
  "animationstart",
  ({ target, pseudoElement }) => {
    if (!(target instanceof Element)) return;
    const element = unshadowed(target);
    const isARipple = lineage(element).some((outer) => CONTROL_ROLES.has(roleOf(outer)));
    // Holding a spinner still for a frame makes it start again.
    const isEndless = styleOf(element, pseudoElement).animationIterationCount.includes("infinite");
    sinceInput.hasRedrawn ||= !isARipple && !isEndless;
  },
  { capture: true },
);

/** How the page looked when a menu was last about to open. */
let beforeTheMenu = "";
/** The item of that menu that was pressed is not marked as the chosen one. */
let hasPressedAnItem = false;

addEventListener(
  "pointerdown",
  (event) => {
    const path = event
      .composedPath()
      .filter((node) => node instanceof Element)
      .map(unshadowed);
    const item = path.find((element) => roleOf(element) === "menuitem");
    hasPressedAnItem = item !== undefined && !isTheSelectedOne(item) && !isASoundLink(item);
    if (!item && !isLargePage && path.some((element) => element.hasAttribute("aria-haspopup")))
      beforeTheMenu = looksOfThePage();
  },
  { capture: true },
);

function looksOfThePage() {
  const looks = (/** @type {Element} */ element) => [
    element.localName,
    ...["class", "style"].map((name) => lasting(name, element.getAttribute(name))),
    ...["src", "d", "data-theme"].map((name) => element.getAttribute(name)),
    heldValue(element),
    element.matches(":checked"),
  ];
  const drawn = [...subtree(document.documentElement)].filter(isDisplayed);
  return JSON.stringify([location.href, document.body?.innerText, drawn.map(looks)]);
}

/** Whether a click on a menu's item has left the page just as it was before the menu opened. */
function hasOnlyClosedItsMenu() {
  return (
    hasPressedAnItem &&
    !askPage("later") &&
    !hasUnreadableDrawings() &&
    beforeTheMenu === looksOfThePage()
  );
}

function beginWatchingEffects() {
  sinceInput = {
    hasEffect: false,
    hasRedrawn: false,
    stored: storedText(),
    theme: themeText(),
    focused: focusedElement(),
  };
}

/**
 * A number that keeps changing by itself may show the click's effect too, unless it is a clock.
 * @param {MutationRecord} record
 * @param {Node} owner
 */
function noteRedrawing({ type, addedNodes }, owner) {
  if (sinceInput.hasRedrawn || (isRestless(owner) && /\d:\d\d/.test(owner.textContent ?? "")))
    return;
  sinceInput.hasRedrawn =
    type === "characterData" ||
    [...addedNodes].some((node) => unshadowed(node).textContent?.trim());
}

function storedText() {
  try {
    return JSON.stringify([{ ...localStorage }, { ...sessionStorage }, document.cookie]);
  } catch {
    return ""; // A sandboxed frame has no storage.
  }
}

/** A script can restyle the page with no change to its markup. */
function themeText() {
  const { background, color, font } = styleOf(document.body ?? document.documentElement);
  return `${background} ${color} ${font}`;
}

/** Whether this document has stored, copied, played or refused something since the input. */
function hasHadAnEffect() {
  return (
    sinceInput.hasEffect ||
    askPage("effect") ||
    storedText() !== sinceInput.stored ||
    themeText() !== sinceInput.theme
  );
}

/**
 * @param {number} number
 * @returns {"sound" | "doubtful" | "redrew" | "dead"}
 */
function judgeClick(number) {
  const control = elementOf(number);
  const focused = focusedElement();
  const hasPassedTheFocus =
    focused !== null &&
    focused !== sinceInput.focused &&
    !lineage(control).includes(focused) &&
    !lineage(focused).includes(control);
  if (hasPassedTheFocus || isTheSelectedOne(control) || isASoundLink(control)) return "sound";
  const isInDoubt =
    // To a browser this is the top of the page. To most authors it is a link with nowhere to go yet.
    control.getAttribute("href") === "#" ||
    standsOutFromItsRow(control) ||
    invitesNoClick(control) ||
    showsAComplaint(control) ||
    hasUnreadableDrawings();
  if (isInDoubt) return "doubtful";
  return sinceInput.hasRedrawn ? "redrew" : "dead";
}

/** @param {Element} control */
function isTheSelectedOne(control) {
  const role = roleOf(control);
  if (/checkbox|switch/.test(role)) return false;
  const isMarked = (/** @type {Element} */ element) =>
    statesOf(element, "").some((state) => /^(selected|current|pressed|checked)/.test(state)) ||
    [...element.classList].some((name) => marksTheSelectedOne(name, element)) ||
    element.matches("[data-state=active], [data-state=on], [data-selected], [data-active]");
  const holder = parentOf(control);
  return isMarked(control) || (holder?.childElementCount === 1 && isMarked(holder));
}

/**
 * A class such as `tab-active` counts only if a sibling lacks it. Some libraries give one to every button.
 * @param {string} name
 * @param {Element} element
 */
function marksTheSelectedOne(name, element) {
  if (/^(is-?|.*--)?(active|selected|current|checked)$/i.test(name)) return true;
  const lacksIt = (/** @type {Node} */ other) =>
    other instanceof Element &&
    other.localName === element.localName &&
    !other.classList.contains(name);
  return (
    /active|selected|current/i.test(name) &&
    !/inactive|:/i.test(name) &&
    childrenOf(parentOf(element) ?? element).some(lacksIt)
  );
}

/**
 * A chip whose small cross alone has the pointer cursor, or a step of a progress bar that Tab skips.
 * @param {Element} control
 */
function invitesNoClick(control) {
  const hasThePointer = (/** @type {Element} */ element) => styleOf(element).cursor === "pointer";
  const isSkipped = roleOf(control) === "button" && control.getAttribute("tabindex") === "-1";
  const holdsAControl = [...control.children].map(unshadowed).some(hasThePointer);
  return !hasThePointer(control) && (isSkipped || holdsAControl);
}

/**
 * A link to where the page already is, or one that another program opens.
 * @param {Element} control
 */
function isASoundLink(control) {
  if (!(control instanceof HTMLAnchorElement) || !control.hasAttribute("href")) return false;
  if (control.protocol === "javascript:" || control.getAttribute("href") === "#") return false;
  const bare = (/** @type {string} */ url) => url.replace(/(\/|\/index\.html)?#?$/, "");
  const isInThisPage = control.href.split("#")[0] === location.href.split("#")[0];
  return (
    !control.protocol.startsWith("http") ||
    bare(control.href) === bare(location.href) ||
    (isInThisPage && (control.hash === "#top" || document.querySelector(":target") !== null))
  );
}

/**
 * In a row of three or more, the one that is drawn differently may be the selected one.
 * @param {Element} control
 */
function standsOutFromItsRow(control) {
  const looks = (/** @type {Element} */ element) =>
    `${element.getAttribute("class")} ${element.getAttribute("style")}`;
  const others = childrenOf(parentOf(control) ?? control)
    .filter((other) => other instanceof Element)
    .filter((other) => other !== control && other.localName === control.localName)
    .map(looks);
  return others.length >= 2 && new Set(others).size === 1 && others[0] !== looks(control);
}

/**
 * A form that has turned an entry back says nothing new when it is sent again.
 * @param {Element} control
 */
function showsAComplaint(control) {
  const form = lineage(control).find((outer) => outer.matches("form, dialog, [role=dialog]"));
  const complaints = form?.querySelectorAll(
    "[aria-invalid=true], [role=alert]:not(:empty), [class*=error]:not(:empty), [class*=invalid]",
  );
  return [...(complaints ?? [])].map(unshadowed).some(isDisplayed);
}

/** What WebGL or another site has drawn on a canvas cannot be compared. */
function hasUnreadableDrawings() {
  const canvases = [...document.querySelectorAll("canvas")].filter(isDisplayed);
  return (
    canvases.length > MOST_CANVASES || canvases.some((canvas) => !/[1-9]/.test(thumbnail(canvas)))
  );
}
