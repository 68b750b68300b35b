// Those with no `edits` are in shop.mjs.
export const faults = {
  weekly_dead: {
    kind: "dead-control",
    lines: 1,
    what: "Show weekly prices does nothing",
    edits: [{ file: "shop.js", from: '"#price-period"', to: '"#price-toggle"' }],
  },
  cover_nan: {
    kind: "junk-text",
    lines: 3,
    what: "ticking damage cover makes the estimate £NaN",
    edits: [{ file: "shop.js", from: "booking.dataset.coverRate", to: "booking.dataset.cover" }],
  },
  repair_twice: { kind: "double-submit", lines: 3, what: "a double click logs a repair twice" },
  note_markup: { kind: "markup", lines: 4, what: "a note on a rental is rendered as HTML" },
  late_return: { kind: "server-error", lines: 4, what: "taking back an overdue tool answers 500" },
  job_lost: {
    kind: "text-lost",
    lines: 4,
    what: "a refused booking comes back without the job's description",
  },
  back_to_cancel: {
    kind: "broken-back",
    lines: 5,
    what: "going back after cancelling a booking answers 500",
  },
  long_customer: {
    kind: "long-text-overflow",
    lines: 6,
    what: "a long customer name pushes the list of rentals off the page",
    edits: [{ file: "shop.css", from: ".customer {", to: ".customer {\n  white-space: nowrap;" }],
  },
};
