// The report reads whole without this. It adds the sliders, the replays and the full-size frames.

/** A longer pause in a replay is cut to this. */
const LONGEST_PAUSE = 1200;
/** @type {number | undefined} */
let playing;

/** @param {HTMLInputElement} slider */
function slide(slider) {
  const step = /** @type {HTMLElement} */ (slider.closest(".step"));
  step.style.setProperty("--split", `${slider.value}%`);
  for (const [nth, snapshot] of [...step.querySelectorAll(".replay .terminal")].entries()) {
    snapshot.classList.toggle("shown", nth === slider.valueAsNumber);
  }
}

/**
 * @param {HTMLInputElement} slider
 * @param {number} nth
 */
function play(slider, nth) {
  clearTimeout(playing);
  slider.valueAsNumber = nth;
  slide(slider);
  const times = [...(slider.closest(".step")?.querySelectorAll("[data-time]") ?? [])].map(
    (snapshot) => Number(snapshot.getAttribute("data-time")),
  );
  if (nth + 1 < times.length)
    playing = window.setTimeout(
      () => play(slider, nth + 1),
      Math.max(350, Math.min(LONGEST_PAUSE, times[nth + 1] - times[nth])),
    );
}

/** @param {Element} frame */
function enlarge(frame) {
  const dialog = /** @type {HTMLDialogElement} */ (document.querySelector("dialog"));
  const picture = /** @type {Element} */ (frame.firstElementChild);
  const copy = document.createElement("div");
  copy.className = "frame";
  copy.style.cssText = frame.getAttribute("style") ?? "";
  copy.append(picture.cloneNode(true));
  dialog.lastElementChild?.replaceChildren(copy);
  dialog.showModal();
}

addEventListener("input", ({ target }) => {
  clearTimeout(playing);
  if (target instanceof HTMLInputElement) slide(target);
});

addEventListener("click", ({ target }) => {
  const button = target instanceof Element ? target.closest("button") : null;
  if (button?.matches(".frame")) enlarge(button);
  if (button?.nextElementSibling instanceof HTMLInputElement) play(button.nextElementSibling, 0);
  if (target instanceof HTMLDialogElement) target.close();
});
