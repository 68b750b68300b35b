// `open --time`. It is not joined with the other files here: only a page whose clock is set gets it.

/**
 * Shifts every way of asking for the present. Timers and `performance` keep their own time.
 * @param {string} time What the clock said at `setAt`.
 * @param {number} setAt The real time, in milliseconds.
 */
function setClock(time, setAt) {
  const FormerDate = Date;
  const formerNow = Date.now;
  const elapsed = Math.max(0, performance.timeOrigin + performance.now() - setAt);
  const shift = Math.ceil(Date.parse(time) + elapsed - formerNow());
  const now = () => formerNow() + shift;

  Date.now = now;
  globalThis.Date = new Proxy(FormerDate, {
    construct: (target, args, kind) =>
      Reflect.construct(target, args.length > 0 ? args : [now()], kind),
    apply: () => new FormerDate(now()).toString(),
  });
  FormerDate.prototype.constructor = globalThis.Date;

  const formats = Intl.DateTimeFormat.prototype;
  const formerFormat = Object.getOwnPropertyDescriptor(formats, "format")?.get;
  const formerParts = formats.formatToParts;
  Object.defineProperty(formats, "format", {
    get() {
      const format = formerFormat?.call(this);
      return (date = now()) => format(date);
    },
  });
  formats.formatToParts = function (/** @type {any} */ date = now()) {
    return formerParts.call(this, date);
  };

  const temporal = Reflect.get(globalThis, "Temporal");
  if (!temporal) return;
  const instant = () => temporal.Instant.fromEpochMilliseconds(now());
  const zoned = (zone = temporal.Now.timeZoneId()) => instant().toZonedDateTimeISO(zone);
  Object.assign(temporal.Now, {
    instant,
    zonedDateTimeISO: zoned,
    plainDateTimeISO: (/** @type {string=} */ zone) => zoned(zone).toPlainDateTime(),
    plainDateISO: (/** @type {string=} */ zone) => zoned(zone).toPlainDate(),
    plainTimeISO: (/** @type {string=} */ zone) => zoned(zone).toPlainTime(),
  });
}
