// Those with no `edits` are in api.mjs.
const edit = (from, to) => ({ file: "views.js", from, to });

export const faults = {
  sort_throws: {
    kind: "exception",
    lines: 1,
    what: "sorting the catalogue by credits throws",
    edits: [edit("a.credits - b.credits", "a.credits.localeCompare(b.credits)")],
  },
  syllabus_blank: {
    kind: "blank-page",
    lines: 2,
    what: "the syllabus of a course that has none blanks the page",
    edits: [edit("!course.weeks?.length", "!course.weeks.length")],
  },
  moved_object: {
    kind: "junk-text",
    lines: 2,
    what: "moving a course says it went to [object Object]",
    edits: [edit("moved to ${moved.term}", "moved to ${moved}")],
  },
  empty_plan: {
    kind: "endless-spinner",
    lines: 3,
    what: "with its last course removed, the plan loads for ever",
    edits: [
      edit(
        'return h("p", {}, "Your plan is empty. Add a course from the catalogue.");',
        "return spinner();",
      ),
    ],
  },
  refusal_traps: {
    kind: "stuck-dialog",
    lines: 4,
    what: "once it has refused a term, the dialog that plans a course cannot be closed",
    edits: [
      {
        file: "ui.js",
        from: "problem.textContent = error.message;",
        to: 'problem.textContent = error.message;\n      if (node.closest("dialog") && node.elements.term) node.closest("dialog").dataset.saving = "true";',
      },
    ],
  },
  rating_wipes: {
    kind: "text-lost",
    lines: 4,
    what: "choosing a rating empties the review that was typed",
    edits: [
      edit(
        "onchange: showVerdict",
        "onchange: (event) => {\n showVerdict(event);\n event.target.form.elements.text.value = review.text;\n}",
      ),
    ],
  },
  rename_unsaved: {
    kind: "not-saved",
    lines: 5,
    what: "a task's new name shows, and a reload undoes it",
  },
  review_edit: {
    kind: "server-error",
    lines: 6,
    what: "saving a change to one's own review answers 500",
  },
};
