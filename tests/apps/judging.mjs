// Runs `crew qa` on an app of the corpus, in a scratch folder, with a browser that reaches only loopback.
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { apps, installed } from "./apps.mjs";

const here = import.meta.dirname;
export const labels = JSON.parse(readFileSync(join(here, "labels.json"), "utf8"));
const programs = process.env.CREW_BIN ?? join(here, "../../target/release");
const paths = [programs, join(installed, "python/bin"), join(installed, "node_modules/.bin")];
process.env.PATH = [...paths, process.env.PATH].join(":");
process.env.CREW_BROWSER = join(here, "browser");
process.env.APP_PASSWORD = "plum-tree-4471";

export function judge(flags, folder) {
  const env = {
    ...process.env,
    HOME: join(folder, "../home"),
    CREW_DIR: join(folder, "../record"),
  };
  const done = spawnSync("crew", ["--json", "qa", ...flags], {
    cwd: folder,
    env,
    encoding: "utf8",
    maxBuffer: 1 << 28,
  });
  return JSON.parse(done.stdout);
}

export const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(apps);

export const journeyOf = (name) => join(here, "journeys", `${name}.journey`);

/** Sets an app up afresh under `runs`. Returns its folder, and the flags that serve it. */
export function setUp(name, runs) {
  const folder = join(installed, runs, name, "app");
  rmSync(join(folder, ".."), { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  mkdirSync(join(folder, "../home"));
  return { folder, flags: apps[name](folder) };
}
