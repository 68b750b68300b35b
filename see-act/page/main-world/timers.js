// Tells settling whether work is still to come: a timer, an animation frame, or a response that is being read.

/** A step waits for timers up to this long. */
const LONGEST_WAIT = 500;
/** A drag waits this long for a press to count as a hold. */
const LONGEST_HOLD = 1000;
/** `wait --idle` waits for timers up to this long: after any input, and before it. */
const LONGEST_AFTER_INPUT = 5000;
const LONGEST_ON_LOAD = 1500;
/** Work that schedules itself more often than this in a row is a clock or a poll. */
const LONGEST_CHAIN = 3;

/** What this step waits for. @type {Set<unknown>} */
const pending = new Set();
/** This step's timers that are too long to wait for, with their delays. @type {Map<string, number>} */
const later = new Map();
/** The timers of any step that have yet to fire for the first time. @type {Set<string>} */
const outstanding = new Set();
/** The bodies that are being read, with their URLs. @type {Map<unknown, string>} */
const reading = new Map();
/** How many turns, one after another, each timer has had since the last input. @type {Map<string, number>} */
const repeats = new Map();
/** @type {Set<string>} */
const polls = new Set();
let chain = 0;
let hasHadInput = false;

addEventListener("crew-qa:step", () => {
  hasHadInput = true;
  for (const work of [pending, later, repeats]) work.clear();
});
// A timer that each key sets anew is no poll, however often it fires.
addEventListener("keydown", countTurnsAfresh, true);
addEventListener("input", countTurnsAfresh, true);
addEventListener("crew-qa:await-outstanding", () => {
  for (const timer of outstanding) pending.add(timer);
});
addEventListener("crew-qa:await-hold", () => {
  for (const [timer, delay] of later) if (delay <= LONGEST_HOLD) pending.add(timer);
});
answer("pending", () => pending.size > 0);
answer("reading", (url) => [...reading.values()].some((read) => read === url));
answer("later", () => later.size > 0);
answer("outstanding", () => outstanding.size > 0);

/**
 * Not for the page's own events, which a poll may send on each turn.
 * @param {Event} event
 */
function countTurnsAfresh(event) {
  if (event.isTrusted) repeats.clear();
}

/**
 * @param {string} schedule
 * @param {string} cancel
 * @param {string} family Those of one family share their ids.
 */
function track(schedule, cancel, family) {
  const forget = (/** @type {unknown} */ id) => {
    for (const work of [pending, later, outstanding]) work.delete(`${family} ${id}`);
  };
  wrap(window, schedule, (call, [callback, ...rest]) => {
    const delay = Number(rest[0]) || 0;
    if (typeof callback !== "function" || delay > LONGEST_AFTER_INPUT)
      return call(callback, ...rest);
    // A poll that awaits between its turns has no chain, so it is known by its code and its delay.
    const kind =
      delay >= 20 ? `${delay} ${Function.prototype.toString.call(callback).slice(0, 200)}` : "";
    const link = chain + 1;
    const turn = (repeats.get(kind) ?? 0) + 1;
    let hasFired = false;
    const id = call(
      /** @this {unknown} */
      function (/** @type {unknown[]} */ ...args) {
        forget(id);
        if (kind) repeats.set(kind, Math.max(repeats.get(kind) ?? 0, turn));
        if (turn >= LONGEST_CHAIN) polls.add(kind);
        // Only the first turn of an interval is waited for, and nothing that later turns start.
        chain = hasFired ? LONGEST_CHAIN : link;
        hasFired = true;
        try {
          return Reflect.apply(callback, this, args);
        } finally {
          chain = 0;
        }
      },
      ...rest,
    );
    if (link > LONGEST_CHAIN || polls.has(kind)) return id;
    const timer = `${family} ${id}`;
    if (delay > LONGEST_WAIT) later.set(timer, delay);
    else pending.add(timer);
    // Some libraries debounce with an interval. One that is set before any input is a clock.
    const isDue = hasHadInput || (schedule === "setTimeout" && delay <= LONGEST_ON_LOAD);
    if (kind && turn === 1 && isDue) outstanding.add(timer);
    return id;
  });
  wrap(window, cancel, (call, [id]) => {
    forget(id);
    return call(id);
  });
}

track("setTimeout", "clearTimeout", "timer");
track("setInterval", "clearInterval", "timer");
track("requestAnimationFrame", "cancelAnimationFrame", "frame");

for (const method of ["text", "json", "blob", "arrayBuffer"]) {
  wrap(Response.prototype, method, (call, _, response) => {
    const body = /** @type {Promise<unknown>} */ (call());
    pending.add(body);
    reading.set(body, /** @type {Response} */ (response).url.split(/[?#]/)[0]);
    return body.finally(() => {
      pending.delete(body);
      reading.delete(body);
    });
  });
}
