// `see-act inspect` against axe-core, against itself on a page ten times the size, against its own sweep, and with causes to find.
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { interleave, milliseconds, peers, phase, row, run, scratch, serve } from "./harness.mjs";
import { servePages } from "./pages.mjs";

const see = (/** @type {string[]} */ ...words) => run(["see-act", "--json", ...words]);
const timed =
  (/** @type {string[]} */ ...words) =>
  () =>
    milliseconds(() => see(...words));

/** axe's own time, measured inside the page. Ours is the whole command's, with its record and its sheet. */
function axe() {
  const script =
    "(async () => { const began = performance.now(); await axe.run(); return performance.now() - began })()";
  return Number(JSON.parse(see("eval", script, "--timeout", "100")).result);
}

function loadAxe() {
  see(
    "eval",
    `new Promise((onload) => document.head.append(Object.assign(document.createElement("script"), { src: "/axe-core/axe.min.js", onload }))).then(() => true)`,
  );
}

/**
 * `crew qa` on one page of the dashboard, as it is and with one declaration that breaks much of it.
 * @param {string} url
 */
function findCauses(url) {
  const folder = join(peers, "node_modules/startbootstrap-sb-admin-2");
  const markup = readFileSync(join(folder, "index.local.html"), "utf8");
  const judge = (/** @type {string} */ name, /** @type {string} */ css) => {
    writeFileSync(join(folder, `${name}.local.html`), `${markup}<style>${css}</style>`);
    const words = ["crew", "--json", "qa", url.replace("index.", `${name}.`), "--pages", "1"];
    const options = ["--viewport", "mobile", "--ignore", "failed-request"];
    return () => {
      const { runs, findings } = JSON.parse(run([...words, ...options], { allowed: [0, 1] }));
      const defects = findings.filter(
        (/** @type {{severity: string}} */ found) => found.severity === "defect",
      );
      if (defects.length !== (css ? 1 : 0))
        throw new Error(`${name} has ${defects.length} defects`);
      return runs[0].duration_ms;
    };
  };
  const pushed = ".container-fluid { margin-left: 150px }";
  const [broken, sound] = interleave(5, [judge("broken", pushed), judge("sound", "")]);
  row(
    "Judge the dashboard with one margin that cuts off most of it",
    broken,
    "the sound page",
    sound,
    4,
  );
}

export default async function () {
  phase("eye");
  const urlOf = await servePages();
  for (const [name, page] of [
    ["an admin dashboard", "startbootstrap-sb-admin-2/index.html"],
    ["a landing page", "startbootstrap-agency/dist/index.html"],
  ]) {
    see("open", urlOf(page));
    loadAxe();
    const [ours, theirs] = interleave(7, [timed("inspect"), axe]);
    row(`Inspect ${name}`, ours, "axe-core", theirs, 1);
    row(
      "Sweep it from 320 to 1400",
      interleave(3, [timed("inspect", "--widths", "320..1400")])[0],
      "our one inspection",
      ours,
      30,
    );
  }

  findCauses(urlOf("startbootstrap-sb-admin-2/index.html"));

  mkdirSync(join(scratch, "cards/axe-core"), { recursive: true });
  copyFileSync(
    join(peers, "node_modules/axe-core/axe.min.js"),
    join(scratch, "cards/axe-core/axe.min.js"),
  );
  const { origin } = await serve(join(scratch, "cards"));
  const [small, large] = [1000, 10000].map((elements) => {
    const card = (/** @type {number} */ n) =>
      `<li><h3>Trip ${n}</h3><p>${n} nights away</p><a href="#${n}">View</a> <button>Book</button>`;
    const cards = Array.from({ length: elements / 5 }, (_, n) => card(n)).join("");
    writeFileSync(
      join(scratch, `cards/${elements}.html`),
      `<!doctype html><title>Trips</title><style>li { border: 1px solid; margin: 8px }</style><ul>${cards}</ul>`,
    );
    see("open", `${origin}/${elements}.html`);
    loadAxe();
    return interleave(3, [timed("inspect"), axe]);
  });
  row("Inspect 10,000 elements", large[0], "axe-core", large[1], 1);
  row("The same", large[0], "our own on 1,000", small[0], 12);
  see("close");
}
