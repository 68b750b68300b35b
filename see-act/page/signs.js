// What a page says of its own state: that it is loading, that these words are an error, or that they will soon go.

/** A logo or an ornament turns more slowly than this, in milliseconds. */
const SLOWEST_SPINNER = 4000;
/** A page with no control and fewer letters than this, while it is loading, is a splash screen. */
const LONGEST_SPLASH = 120;
const MOST_ANCESTORS_ASKED = 8;

/** @param {Element} element */
function namesOf(element) {
  return `${element.localName} ${element.getAttribute("id") ?? ""} ${element.getAttribute("class") ?? ""}`;
}

/** Whether the page itself says that it is waiting for something. */
function showsLoading() {
  const signs = document.querySelectorAll(
    '[aria-busy="true"], progress:not([value]), [role=progressbar]:not([aria-valuenow])',
  );
  return (
    runningAnimations().some(isASpinner) ||
    [...signs].some((sign) => unshadowed(sign).checkVisibility()) ||
    /^\s*((loading|please wait)\b|\p{L}+ing( [\p{L} ]{1,30})?(…|\.\.\.)\s*$)/imu.test(
      document.body?.innerText ?? "",
    )
  );
}

/**
 * A dot that pulses to say "live" is endless too.
 * @param {Animation} animation
 */
function isASpinner(animation) {
  const { effect } = animation;
  if (lengthOf(animation) !== Infinity || !(effect instanceof KeyframeEffect) || !effect.target)
    return false;
  if (Number(effect.getTiming().duration) > SLOWEST_SPINNER) return false;
  const names = lineage(unshadowed(effect.target)).slice(0, 3).map(namesOf);
  if (animation instanceof CSSAnimation) names.push(animation.animationName);
  return (
    /spin|load|skeleton|progress|shimmer|placeholder|busy/i.test(names.join(" ")) ||
    effect.getKeyframes().some((frame) => frame.rotate || /rotate/.test(String(frame.transform)))
  );
}

/** Whether a person can do nothing yet but wait. */
function isStarting() {
  if (document.readyState === "loading") return true;
  const controls = roots.flatMap((root) => [
    ...root.querySelectorAll("a[href], button, input, select, textarea, [role=button], iframe"),
  ]);
  return (
    !controls.some(isSeenAtAll) &&
    tidy(document.body?.innerText ?? "").length < LONGEST_SPLASH &&
    showsLoading()
  );
}

/**
 * Whether an element's words are set as an error, and not as an example or a log.
 * @param {number} number
 */
function isShownAsAnError(number) {
  const element = elementOf(number);
  const around = lineage(element)
    .filter((outer) => styleOf(outer).display !== "inline" || outer.localName.includes("-"))
    .filter((outer) => outer !== document.body && outer !== document.documentElement)
    .slice(0, MOST_ANCESTORS_ASKED);
  if (around.some((outer) => takesText(outer))) return false;
  const isMarked = (/** @type {Element} */ outer) =>
    /^alert/.test(roleOf(outer)) || /error|exception|danger|crash|fatal/i.test(namesOf(outer));
  const [red, green, blue] = colourOf(styleOf(around[0] ?? element).color);
  return around.some(isMarked) || red > 2 * Math.max(green, blue) + 40;
}

/**
 * Whether an element is part of a toast, or of another message that is meant to go by itself.
 * @param {number} number
 */
function isInANotice(number) {
  return lineage(elementOf(number))
    .slice(0, MOST_ANCESTORS_ASKED)
    .some(
      (outer, height) =>
        /^(status|alert)$/.test(roleOf(outer)) ||
        outer.hasAttribute("aria-live") ||
        /toast|snack|notif|notice|flash/i.test(namesOf(outer)) ||
        (height <= 2 && styleOf(outer).position === "fixed"),
    );
}
