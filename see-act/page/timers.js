// Runs in the page's own world, where alone its timers can be seen. It tells settling whether work that the step
// started is still to come: a short timer, an animation frame, or a response that is being read.
(() => {
  const LONGEST_WAIT = 500;
  const LONGEST_MENTIONED = 5000;
  /** Work that schedules itself more often than this in a row is a clock or a poll. */
  const LONGEST_CHAIN = 3;

  /** @type {Set<unknown>} */
  const pending = new Set();
  /** Timers that are too long to wait for, but worth a mention. @type {Set<unknown>} */
  const later = new Set();
  /** How many turns, one after another, each timer has had in this step. @type {Map<string, number>} */
  const repeats = new Map();
  /** @type {Set<string>} */
  const polls = new Set();
  let chain = 0;

  addEventListener("crew-qa:step", () => [pending, later, repeats].forEach((work) => work.clear()));
  addEventListener("crew-qa:idle", (event) => pending.size > 0 && event.preventDefault());
  addEventListener("crew-qa:later", (event) => later.size > 0 && event.preventDefault());

  /**
   * @param {object} owner
   * @param {string} name
   * @param {(call: (...args: unknown[]) => unknown, args: unknown[]) => unknown} around
   */
  function wrap(owner, name, around) {
    const apply = (
      /** @type {Function} */ original,
      /** @type {unknown} */ self,
      /** @type {unknown[]} */ args,
    ) => around((...passed) => Reflect.apply(original, self, passed), args);
    Reflect.set(owner, name, new Proxy(Reflect.get(owner, name), { apply }));
  }

  /**
   * @param {string} schedule
   * @param {string} cancel
   * @param {string} family Those of one family share their ids.
   */
  function track(schedule, cancel, family) {
    const forget = (/** @type {unknown} */ id) =>
      [pending, later].forEach((work) => work.delete(`${family} ${id}`));
    wrap(window, schedule, (call, [callback, ...rest]) => {
      const delay = Number(rest[0]) || 0;
      if (typeof callback !== "function" || delay > LONGEST_MENTIONED)
        return call(callback, ...rest);
      // A poll that awaits between its turns has no chain, so it is known by its code and its delay.
      const kind =
        delay >= 20 ? `${delay} ${Function.prototype.toString.call(callback).slice(0, 200)}` : "";
      const [link, turn] = [chain + 1, (repeats.get(kind) ?? 0) + 1];
      const id = call(
        /** @this {unknown} */
        function (/** @type {unknown[]} */ ...args) {
          forget(id);
          if (kind) repeats.set(kind, Math.max(repeats.get(kind) ?? 0, turn));
          if (turn >= LONGEST_CHAIN) polls.add(kind);
          // Only the first turn of an interval is waited for, and nothing that it starts.
          chain = schedule === "setInterval" ? LONGEST_CHAIN : link;
          try {
            return Reflect.apply(callback, this, args);
          } finally {
            chain = 0;
          }
        },
        ...rest,
      );
      if (link <= LONGEST_CHAIN && !polls.has(kind))
        (delay > LONGEST_WAIT ? later : pending).add(`${family} ${id}`);
      return id;
    });
    wrap(window, cancel, (call, [id]) => (forget(id), call(id)));
  }

  track("setTimeout", "clearTimeout", "timer");
  track("setInterval", "clearInterval", "timer");
  track("requestAnimationFrame", "cancelAnimationFrame", "frame");

  for (const reading of ["text", "json", "blob", "arrayBuffer"]) {
    wrap(Response.prototype, reading, (call) => {
      const body = /** @type {Promise<unknown>} */ (call());
      pending.add(body);
      return body.finally(() => pending.delete(body));
    });
  }
})();
