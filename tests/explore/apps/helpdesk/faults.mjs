// Those with no `edits` are in backend.mjs.
const edit = (file, from, to) => ({ file, from, to });

export const faults = {
  hd1: {
    kind: "exception",
    lines: 1,
    what: "sorting the tickets by customer throws",
    edits: [
      edit(
        "tickets.js",
        "a.email.localeCompare(b.email)",
        "a.customer.email.localeCompare(b.customer.email)",
      ),
    ],
  },
  hd2: {
    kind: "endless-spinner",
    lines: 2,
    what: "a search of the articles that finds nothing never ends",
    edits: [
      edit(
        "pages.js",
        "const entries = articles.map",
        "if (articles.length === 0) return;\n    const entries = articles.map",
      ),
    ],
  },
  hd3: {
    kind: "junk-text",
    lines: 2,
    what: "assigning a ticket logs Assigned to [object Object]",
  },
  hd4: {
    kind: "text-lost",
    lines: 2,
    what: "a refused ticket comes back with its fields empty",
    edits: [
      edit(
        "tickets.js",
        'const ticket = await api("POST", "tickets", fields);',
        'this.find("form").reset();\n    const ticket = await api("POST", "tickets", fields);',
      ),
    ],
  },
  hd5: {
    kind: "double-submit",
    lines: 3,
    what: "a double click posts a reply twice",
    edits: [
      edit("tickets.js", '<form data-submit="reply"', '<form data-submit="reply" data-concurrent'),
    ],
  },
  hd6: {
    kind: "dead-control",
    lines: 3,
    what: "Escalate, in a ticket's menu, does nothing",
    edits: [edit("tickets.js", 'data-click="escalate"', 'data-action="escalate"')],
  },
  hd7: {
    kind: "not-saved",
    lines: 4,
    what: "the Weekly digest switch says it was saved, and a reload undoes it",
  },
  hd8: {
    kind: "server-error",
    lines: 7,
    what: "inserting a saved reply that one wrote oneself answers 500",
  },
};
