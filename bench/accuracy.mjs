// What `inspect` says of real pages as they are, and how many planted defects it finds in them. SET=tuning takes the other pages.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { phase, root, run } from "./harness.mjs";
import { heldOut, servePages, tuning } from "./pages.mjs";

/** @typedef {{x: number, y: number, width: number, height: number}} Box */
/** @typedef {{rule: string, severity: string, message: string, box: Box}} Finding */

const see = (/** @type {string[]} */ ...words) => JSON.parse(run(["see-act", "--json", ...words]));
const defects = () =>
  /** @type {Finding[]} */ (see("inspect").findings).filter(
    ({ severity }) => severity === "defect",
  );
const meet = (/** @type {Box} */ a, /** @type {Box} */ b) =>
  a.x <= b.x + b.width && b.x <= a.x + a.width && a.y <= b.y + b.height && b.y <= a.y + a.height;

export default async function () {
  phase("accuracy");
  const [urlOf, planter] = [
    await servePages(),
    `{ ${readFileSync(join(root, "bench/plant.js"), "utf8")} }`,
  ];
  const visits = (process.env.SET === "tuning" ? tuning() : heldOut()).flatMap((page) =>
    ["desktop", "mobile"].map((viewport) => ({ page, viewport })),
  );
  /** @type {Map<string, {planted: number, found: number}>} */
  const tally = new Map();
  let alarms = 0;
  for (const [nth, { page, viewport }] of visits.entries()) {
    const open = () => see("open", urlOf(page), "--viewport", viewport);
    open();
    for (const { rule, message } of defects())
      console.error(`as it is: ${page} on ${viewport}: ${rule}: ${message}`, (alarms += 1));
    const kinds = /** @type {string[]} */ (see("eval", `${planter}; plantable`).result);
    for (const kind of kinds.filter((_, index) => index === 0 || (index + nth) % 3 === 0)) {
      open();
      const planted = see("eval", `${planter}; plant(${JSON.stringify(kind)}, ${nth})`).result;
      if (!planted) continue;
      const isFound = defects().some(
        ({ rule, box }) => rule === planted.rule && meet(box, planted),
      );
      if (!isFound) console.error(`missed: ${page} on ${viewport}: ${kind}, seed ${nth}`);
      const { planted: before = 0, found = 0 } = tally.get(kind) ?? {};
      tally.set(kind, { planted: before + 1, found: found + Number(isFound) });
    }
  }
  see("close");
  console.log(
    `\n${alarms} defects reported on ${visits.length / 2} untouched pages, on both viewports.\n\n| Planted | Found |\n|---|---|`,
  );
  for (const [kind, { planted, found }] of tally)
    console.log(`| ${kind} | ${found} of ${planted} |`);
}
