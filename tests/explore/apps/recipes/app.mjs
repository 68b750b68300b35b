// A recipe box: one page of plain JavaScript, with clickable divs, no forms, and data in localStorage.
import { join } from "node:path";
import { editsOf, staticApp } from "../../planting.mjs";

export const avoid = ["Delete account"];

const edit = (from, to, file = "app.js") => ({ file, from, to });

export const faults = {
  surprise_dead: {
    kind: "dead-control",
    lines: 1,
    what: "the dice button does nothing",
    edits: [edit('data-do="surprise"', 'data-do="random"')],
  },
  servings_nan: {
    kind: "junk-text",
    lines: 2,
    what: "with other servings, an ingredient with no amount shows NaN",
    edits: [edit("if (factor === 1 || Number.isNaN(amount))", "if (factor === 1)")],
  },
  item_markup: {
    kind: "markup",
    lines: 2,
    what: "a shopping item is rendered as HTML",
    edits: [edit("${esc(item.text)}", "${item.text}")],
  },
  plan_stuck: {
    kind: "stuck-dialog",
    lines: 3,
    what: "nothing closes the meal plan's dialog",
    edits: [
      edit('$("#planner").close()', '$("#editor").close()'),
      edit('<dialog id="planner"', '<dialog id="planner" closedby="none"', "index.html"),
    ],
  },
  long_title: {
    kind: "long-text",
    lines: 3,
    what: "a long title runs out of its card",
    edits: [edit(".card h3 {", ".card h3 {\n  white-space: nowrap;", "style.css")],
  },
  edit_throws: {
    kind: "exception",
    lines: 3,
    what: "saving an edited recipe throws",
    edits: [
      edit(
        "Object.assign(recipeById(editingId), fields)",
        "Object.assign(db.recipes[editingId], fields)",
      ),
    ],
  },
  list_emptied: {
    kind: "emptied-list",
    lines: 3,
    what: "removing the last shopping item leaves a blank page",
    edits: [edit('db.shopping.at(-1)?.added ?? "never"', "db.shopping.at(-1).added")],
  },
  notes_not_kept: {
    kind: "not-saved",
    lines: 5,
    what: "a saved note is gone after a reload",
    edits: [edit('commit("Note saved")', 'render();\n    toast("Note saved")')],
  },
};

export function createApp(chosen) {
  const buttons = { "/api/sign-out": "Sign out", "/api/delete-account": "Delete account" };
  return staticApp(join(import.meta.dirname, "public"), editsOf(faults, chosen), buttons);
}
