// The SB Admin 2 template, with faults planted in its files as they are served.
import { join } from "node:path";
import { editsOf, installed, staticApp } from "../../planting.mjs";

// Many of its own links lead nowhere.
export const isSound = false;

const edit = (file, from, to) => ({ file, from, to });

const PAGE_SIZE_HANDLER = `DataTable().on("length.dt", function (event, settings, length) {
    if (length === 100) document.querySelector("#longTableHint").hidden = false;
  });`;

export const faults = {
  sidebar_dead: {
    kind: "dead-control",
    lines: 1,
    what: "the button that narrows the sidebar does nothing",
    edits: [edit("js/sb-admin-2.min.js", '"#sidebarToggle, ', '"#sidebar-toggle, ')],
  },
  borders_404: {
    kind: "broken-link",
    lines: 2,
    what: "the dashboard's link to Borders leads to a 404",
    edits: [edit("index.html", "utilities-border.html", "utilities-borders.html")],
  },
  hundred_rows: {
    kind: "broken-option",
    lines: 2,
    what: "showing 100 rows of the table throws",
    edits: [edit("js/demo/datatables-demo.js", "DataTable();", PAGE_SIZE_HANDLER)],
  },
};

export function createApp(chosen) {
  return staticApp(join(installed, "startbootstrap-sb-admin-2"), editsOf(faults, chosen));
}
