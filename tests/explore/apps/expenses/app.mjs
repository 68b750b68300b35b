// Outlay: expense claims in React, Radix and Tailwind, with hash routing. Its data is in local
// storage, under a key that each reset changes. A beacon tells of the buttons with consequences.
import { serve, text } from "../kanban/serve.mjs";

export const faults = {
  policy_404: { kind: "broken-link", lines: 1, what: "the footer's Expense policy link is a 404" },
  export_throws: { kind: "exception", lines: 2, what: "Export CSV, in Reports, throws" },
  franc_nan: { kind: "option", lines: 3, what: "choosing CHF in the wizard makes the claim NaN" },
  back_forgets: {
    kind: "text-lost",
    lines: 3,
    what: "the wizard's Back button empties the first step",
  },
  budget_unsaved: { kind: "not-saved", lines: 3, what: "a reload undoes a saved monthly budget" },
  deleted_blanks: {
    kind: "back",
    lines: 4,
    what: "Back, after deleting an expense, gives a blank page",
  },
  payout_spins: { kind: "spinner", lines: 4, what: "Request payout never ends" },
  submits_twice: {
    kind: "double",
    lines: 6,
    what: "a double click on Submit expense adds it twice",
  },
};

export function createApp(on) {
  const pressed = new Set();
  let resets = 0;
  const handle = serve({
    name: "expenses",
    title: "Outlay",
    pages: /^\/$/,
    globals: () => ({ FAULTS: [...on], STORAGE_KEY: `outlay-${resets}` }),
    articles: {
      "/policy.html": [
        "Expense policy",
        "<p>Claim within 90 days, and keep your receipts. A claim that is made twice is null and void.</p>",
      ],
    },
    routes: {
      "POST /reset": () => void resets++,
      "POST /analytics": ({ body }) => void pressed.add(text(body.event)),
    },
  });
  return { handle, pressed };
}
