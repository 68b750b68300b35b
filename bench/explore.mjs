// `crew qa --explore` against Bombadil, and its memory over a long budget.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { peakMemory, peers, phase, root, row, run, scratch, serve } from "./harness.mjs";

const SECONDS = 60;
const LONG_SECONDS = 600;
/** Links on these pages lead to other sites, which this browser cannot resolve. */
const BROWSER = join(root, "tests/apps/browser");

/**
 * @param {string} url
 * @param {number} seconds
 */
async function explore(url, seconds) {
  const flags = ["--explore", `--budget=${seconds}`, "--seed=1", "--viewport=desktop"];
  const crew = spawn("crew", ["--json", "qa", url, ...flags, "--before=true"], {
    cwd: scratch,
    env: { ...process.env, CREW_BROWSER: BROWSER },
    stdio: ["ignore", "pipe", "ignore"],
  });
  let reply = "";
  crew.stdout.on("data", (data) => (reply += data));
  const ended = once(crew, "close").then(() => true);
  let memory = 0;
  do memory = peakMemory(crew.pid ?? 0) || memory;
  while (!(await Promise.race([ended, pause(500, false)])));
  /** @type {{actions: number, duration_ms: number}} */
  const explored = JSON.parse(reply).explored;
  return { ...explored, memory };
}

/**
 * How many actions it takes, with its default specification.
 * @param {string} url
 */
function bombadil(url) {
  const output = join(scratch, "bombadil");
  const flags = ["--headless", `--time-limit=${SECONDS}s`, "--width=1280", "--height=800"];
  if (process.getuid?.() === 0) flags.push("--no-sandbox");
  process.env.CHROME = BROWSER;
  const program = join(peers, "node_modules/.bin/bombadil");
  const words = ["browser", "test", url, `--output-path=${output}`, "--output-path-overwrite"];
  run([program, ...words, ...flags], { allowed: [0, 2] });
  const trace = readFileSync(join(output, "trace.jsonl"), "utf8").trim().split("\n");
  return trace.filter((line) => JSON.parse(line).action).length;
}

export default async function () {
  phase("explore");
  const todos = `${(await serve(join(peers, "node_modules/todomvc"))).origin}/examples/react/`;
  const admin = `${(await serve(join(peers, "node_modules/startbootstrap-sb-admin"))).origin}/dist/`;
  for (const [name, url] of Object.entries({ TodoMVC: todos, "an admin dashboard": admin })) {
    const ours = await explore(url, SECONDS);
    const theirs = (SECONDS * 1000) / bombadil(url);
    const work = `One action, exploring ${name} for ${SECONDS} s`;
    row(work, ours.duration_ms / ours.actions, "Bombadil", theirs, 0.33);
  }
  const manyApps = await serve(join(peers, "node_modules/todomvc"));
  const long = await explore(`${manyApps.origin}/`, LONG_SECONDS);
  const minutes = (long.duration_ms / 60_000).toFixed(0);
  row(`Memory, after exploring for ${minutes} minutes`, long.memory, "the limit", 150, 1, "MB");
}
