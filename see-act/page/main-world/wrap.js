// The files in this folder are joined inside one function, which runs in the page's own world. Only from there can the
// page's calls be seen. They talk to the isolated world by events: a cancelled event means yes.

/**
 * @param {object | undefined} owner Absent if this browser or origin lacks the interface.
 * @param {string} name
 * @param {(call: (...args: unknown[]) => unknown, args: unknown[], self: unknown) => unknown} around
 */
function wrap(owner, name, around) {
  if (!owner || typeof Reflect.get(owner, name) !== "function") return;
  const apply = (
    /** @type {Function} */ original,
    /** @type {unknown} */ self,
    /** @type {unknown[]} */ args,
  ) => around((...passed) => Reflect.apply(original, self, passed), args, self);
  Reflect.set(owner, name, new Proxy(Reflect.get(owner, name), { apply }));
}

/**
 * @param {string} question
 * @param {(subject: unknown) => boolean} isSo
 */
function answer(question, isSo) {
  addEventListener(`crew-qa:${question}`, (event) => {
    if (isSo(/** @type {CustomEvent} */ (event).detail)) event.preventDefault();
  });
}
