// Stockroom: one page of plain JavaScript with hash routes, data in localStorage, and one JSON call.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { editsOf, sendJson, staticApp, urlOf } from "../../planting.mjs";

const edit = (from, to, file = "app.js") => ({ file, from, to });

export const faults = {
  terms_missing: {
    kind: "broken-link",
    lines: 2,
    what: "the link to the ordering terms leads to a 404",
    edits: [edit('href="/terms.html"', 'href="/terms"')],
  },
  availability_hangs: {
    kind: "endless-spinner",
    lines: 2,
    what: "checking an item that the supplier has run out of never ends",
    edits: [
      edit(
        'result.textContent = days ? `Ships in ${days} days.` : "The supplier has none at present.";',
        "if (days) result.textContent = `Ships in ${days} days.`;",
      ),
    ],
  },
  clear_is_dead: {
    kind: "dead-control",
    lines: 3,
    what: "Clear filters, under a search that finds nothing, does nothing",
    edits: [edit('"clearFilters"', '"resetFilters"')],
  },
  supplier_spills: {
    kind: "long-text",
    lines: 4,
    what: "a long company name runs out of its card",
    edits: [
      edit(".tiles h2 {", ".supplier h2 {\n  overflow-wrap: normal;\n}\n.tiles h2 {", "style.css"),
    ],
  },
  damage_throws: {
    kind: "exception",
    lines: 4,
    what: "adjusting the stock for damage throws",
    edits: [
      edit(
        "move(item, change, reason);",
        'if (reason === "Damage") db.writeOffs.push({ id, units });\n    move(item, change, reason);',
      ),
    ],
  },
  collection_nan: {
    kind: "junk-text",
    lines: 4,
    what: "an order for collection has a total of NaN",
    edits: [edit("Collection: 0", "Pickup: 0")],
  },
  currency_unsaved: {
    kind: "not-saved",
    lines: 4,
    what: "a reload undoes a change of currency",
    edits: [
      edit(
        "JSON.stringify(db)",
        'JSON.stringify({ ...db, settings: { ...db.settings, currency: "USD" } })',
        "store.js",
      ),
    ],
  },
  no_supplier_blank: {
    kind: "blank-page",
    lines: 5,
    what: "opening an item that has no supplier leaves a blank page",
    edits: [edit('supplier?.name ?? "None"', "supplier.name")],
  },
};

const SOLD_OUT = ["TL-400"];

export function createApp(chosen) {
  const files = staticApp(join(import.meta.dirname, "public"), editsOf(faults, chosen));
  async function handle(request, response) {
    const { pathname, searchParams } = urlOf(request);
    if (pathname !== "/api/availability") return files.handle(request, response);
    await sleep(700);
    sendJson(response, 200, { days: SOLD_OUT.includes(searchParams.get("sku")) ? null : 5 });
  }
  return { handle, pressed: files.pressed };
}
