// TodoMVC's Backbone example, with faults planted in its files as they are served.
import { join } from "node:path";
import { editsOf, installed, staticApp } from "../../planting.mjs";

const edit = (file, from, to) => ({ file, from, to });

// Without these the twin is not sound: a long title runs off the page, and the script asks for a
// file outside the example.
const REPAIRS = [
  edit("bower_components/todomvc-common/base.css", "white-space: pre;", "white-space: pre-line;"),
  edit("bower_components/todomvc-common/base.js", "getFile('learn.json', Learn);", ""),
];

export const faults = {
  title_markup: {
    kind: "markup",
    lines: 1,
    what: "a title is rendered as HTML",
    edits: [edit("index.html", "<label><%- title %>", "<label><%= title %>")],
  },
  clear_undefined: {
    kind: "junk-text",
    lines: 2,
    what: "a button says Clear completed (undefined)",
    edits: [edit("index.html", "(<%= completed %>)", "(<%= String(completed.length) %>)")],
  },
  clear_throws: {
    kind: "exception",
    lines: 3,
    what: "Clear completed throws",
    edits: [
      edit(
        "js/views/app-view.js",
        "app.todos.completed(), 'destroy'",
        "app.todos.done(), 'destroy'",
      ),
    ],
  },
  tick_not_kept: {
    kind: "not-saved",
    lines: 3,
    what: "a ticked todo is active again after a reload",
    edits: [edit("js/models/todo.js", "this.save(", "this.set(")],
  },
};

export function createApp(chosen) {
  const folder = join(installed, "todomvc/examples/backbone");
  return staticApp(folder, [...REPAIRS, ...editsOf(faults, chosen)]);
}
