// The report reads whole without this. It adds the filter, copying, the sliders, the replays and the enlarged frames.

/**
 * @param {Element | Document} within
 * @param {string} selector
 */
function all(within, selector) {
  return /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);
}

/** @param {Element} within */
function inputIn(within) {
  return /** @type {HTMLInputElement} */ (within.querySelector("input"));
}

/** @param {Element} filter */
function applyFilter(filter) {
  const attempt = /** @type {Element} */ (filter.closest(".attempt"));
  const words = inputIn(filter).value.toLowerCase().split(/\s+/).filter(Boolean);
  const standing = filter.querySelector("[aria-pressed=true]")?.getAttribute("value") ?? "";
  /** @type {Set<string | undefined>} */
  const shown = new Set();
  for (const run of all(attempt, ".runs li")) {
    const text = run.textContent?.toLowerCase() ?? "";
    const hasTheStanding = !standing || run.dataset.standing === standing;
    run.hidden = !hasTheStanding || !words.every((word) => text.includes(word));
    if (!run.hidden) shown.add(run.dataset.journey);
  }
  const isFiltered = words.length > 0 || standing !== "";
  for (const journey of all(attempt, ".journey"))
    journey.hidden = isFiltered && !shown.has(journey.dataset.journey);
  for (const passed of all(attempt, ".passed")) {
    passed.hidden = passed.querySelector("li:not([hidden])") === null;
    passed.toggleAttribute("open", isFiltered);
  }
  all(attempt, ".no-match")[0].hidden = attempt.querySelector(".runs li:not([hidden])") !== null;
}

/**
 * @param {Element} filter
 * @param {Element} chosen
 */
function chooseStanding(filter, chosen) {
  for (const button of all(filter, "button")) button.ariaPressed = String(button === chosen);
  applyFilter(filter);
}

/**
 * A link may lead into a journey that is folded or filtered out.
 * @param {string} id
 */
function reveal(id) {
  for (let part = document.getElementById(id); part; part = part.parentElement) {
    part.hidden = false;
    if (part instanceof HTMLDetailsElement) part.open = true;
  }
}

/** @param {HTMLElement} button */
async function copy(button) {
  const code = /** @type {Element} */ (button.previousElementSibling);
  getSelection()?.selectAllChildren(code);
  try {
    await navigator.clipboard.writeText(code.textContent ?? "");
    button.textContent = "Copied";
  } catch {
    // A sandboxed or insecure page has no clipboard.
    button.textContent = "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

/**
 * @param {HTMLElement} frame
 * @param {string} percent How much of the baseline shows.
 */
function wipe(frame, percent) {
  inputIn(frame).value = percent;
  frame.style.setProperty("--split", `${percent}%`);
}

/** @param {HTMLElement} frame */
function enlarge(frame) {
  const dialog = /** @type {HTMLDialogElement} */ (document.querySelector("dialog"));
  const large = /** @type {HTMLElement} */ (frame.cloneNode(true));
  const button = all(large, ".view")[0];
  const view = Object.assign(document.createElement("div"), { className: "view" });
  view.append(...button.children);
  button.replaceWith(view);
  all(dialog, "form code")[0].textContent = frame.dataset.file ?? "";
  dialog.lastElementChild?.replaceChildren(large);
  dialog.showModal();
}

/** The animation frame that each replay waits for, while it plays. @type {Map<Element, number>} */
const playing = new Map();

/**
 * @param {Element} replay
 * @param {number} milliseconds
 */
function showMoment(replay, milliseconds) {
  const hasCome = (/** @type {HTMLElement} */ part) => Number(part.dataset.time) <= milliseconds;
  const screens = all(replay, ".terminal");
  const shown = screens.filter(hasCome).at(-1) ?? screens[0];
  for (const screen of screens) screen.hidden = screen !== shown;
  const keys = all(replay, "kbd");
  const latest = keys.filter(hasCome).at(-1);
  for (const key of keys) key.className = key === latest ? "latest" : hasCome(key) ? "" : "to-come";
  inputIn(replay).valueAsNumber = milliseconds;
  all(replay, ".clock span")[0].textContent = (milliseconds / 1000).toFixed(1);
}

/** @param {Element} replay */
function pause(replay) {
  cancelAnimationFrame(playing.get(replay) ?? 0);
  playing.delete(replay);
  all(replay, ".play")[0].textContent = "Play";
}

/** @param {Element} replay */
function play(replay) {
  const slider = inputIn(replay);
  const length = Number(slider.max);
  const start = performance.now() - (slider.valueAsNumber < length ? slider.valueAsNumber : 0);
  const advance = () => {
    const moment = Math.min(length, performance.now() - start);
    showMoment(replay, moment);
    if (moment < length) playing.set(replay, requestAnimationFrame(advance));
    else pause(replay);
  };
  all(replay, ".play")[0].textContent = "Pause";
  advance();
}

/**
 * The filter, the frame or the replay that a control belongs to.
 * @param {Element} control
 */
function partOf(control) {
  return /** @type {HTMLElement | null} */ (control.closest(".filter, .frame, .replay"));
}

addEventListener("input", ({ target }) => {
  if (!(target instanceof HTMLInputElement)) return;
  const part = partOf(target);
  if (part?.matches(".filter")) applyFilter(part);
  if (part?.matches(".frame")) wipe(part, target.value);
  if (part?.matches(".replay")) {
    pause(part);
    showMoment(part, target.valueAsNumber);
  }
});

addEventListener("click", ({ target }) => {
  if (!(target instanceof Element)) return;
  if (target instanceof HTMLDialogElement) target.close();
  const link = target.closest("a");
  if (link) reveal(link.hash.slice(1));
  const button = target.closest("button");
  if (!button) return;
  const part = partOf(button);
  if (button.matches(".copy")) copy(button);
  if (part?.matches(".filter")) chooseStanding(part, button);
  if (part && button.matches(".view")) enlarge(part);
  if (part && button.matches(".wipe button")) wipe(part, button.value);
  if (part && button.matches(".play")) (playing.has(part) ? pause : play)(part);
});

addEventListener("beforeprint", () => {
  const folded = all(document, ".whole-in-print:not([open])");
  const unfold = (/** @type {boolean} */ isOpen) =>
    folded.forEach((part) => part.toggleAttribute("open", isOpen));
  unfold(true);
  addEventListener("afterprint", () => unfold(false), { once: true });
});
