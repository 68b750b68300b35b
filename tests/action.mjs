// Runs the steps of action.yml as a runner would, with folders in place of GitHub's cache and artifacts.
// Usage: node tests/action.mjs STORE [INPUT=VALUE...]. It prints the action's outputs, and exits as the job would.
import { spawnSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  readdirSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";

const root = join(import.meta.dirname, "..");
const action = parse(readFileSync(join(root, "action.yml"), "utf8"));
const [store, ...given] = process.argv.slice(2);
// Each job has the same paths, and none of the files of the one before.
const temporary = join(store, "runner");
rmSync(temporary, { recursive: true, force: true });
mkdirSync(temporary, { recursive: true });
mkdirSync(join(store, "artifacts"), { recursive: true });

/** @param {string} line */
function pair(line) {
  const [name, ...value] = line.split("=");
  return [name, value.join("=")];
}

/** By its name in an expression. @type {Record<string, string>} */
const values = {};
for (const [name, input] of Object.entries(action.inputs)) values[`inputs.${name}`] = input.default;
for (const [name, value] of given.map(pair)) values[`inputs.${name}`] = value;

/** @param {Record<string, unknown>} keys */
function expanded(keys = {}) {
  const expand = (/** @type {unknown} */ text) =>
    String(text).replace(/\$\{\{ (\S+) \}\}/g, (_, name) => values[name] ?? "");
  return Object.fromEntries(Object.entries(keys).map(([key, text]) => [key, expand(text)]));
}

/** @param {string} condition */
function holds(condition) {
  const parts = /^(\S+) ([=!])= '(.*)'$/.exec(condition);
  if (!parts) throw new Error(`this runner cannot read the condition ${condition}`);
  return ((values[parts[1]] ?? "") === parts[3]) === (parts[2] === "=");
}

/**
 * @param {string} from
 * @param {string} to
 */
function copy(from, to) {
  if (existsSync(from)) cpSync(from, to, { recursive: true });
  return existsSync(from);
}

/** Each returns its outputs. @type {Record<string, (keys: Record<string, string>) => Record<string, string> | void>} */
const standIns = {
  "actions/cache/restore": ({ key, path }) => ({
    "cache-hit": String(copy(join(store, "cache", key), path)),
  }),
  "actions/cache/save": ({ key, path }) => void copy(path, join(store, "cache", key)),
  "actions/upload-artifact": ({ name, path }) => {
    rmSync(join(store, "artifacts", name), { recursive: true, force: true });
    copy(path, join(store, "artifacts", name));
  },
  "actions/download-artifact": ({ pattern, path }) => {
    const names = readdirSync(join(store, "artifacts")).filter((name) =>
      name.startsWith(pattern.replace("*", "")),
    );
    for (const name of names) copy(join(store, "artifacts", name), join(path, name));
  },
};

/** @param {{run: string, env?: Record<string, string>}} step */
function runInAShell(step) {
  const outputs = join(temporary, "outputs");
  writeFileSync(outputs, "");
  const { status } = spawnSync("bash", ["-e", "-o", "pipefail", "-c", step.run], {
    cwd: expanded(step)["working-directory"],
    stdio: ["ignore", 2, 2],
    env: {
      ...process.env,
      ...expanded(step.env),
      RUNNER_TEMP: temporary,
      GITHUB_ACTION_PATH: root,
      GITHUB_OUTPUT: outputs,
      GITHUB_PATH: join(temporary, "path"),
      GITHUB_STEP_SUMMARY: join(store, "summary.md"),
    },
  });
  process.exitCode = status ?? 1;
  return Object.fromEntries(readFileSync(outputs, "utf8").split("\n").map(pair));
}

for (const step of action.runs.steps) {
  if (process.exitCode || (step.if && !holds(step.if))) continue;
  const outputs = step.uses
    ? standIns[step.uses.split("@")[0]](expanded(step.with))
    : runInAShell(step);
  for (const [name, value] of Object.entries(outputs ?? {}))
    values[`steps.${step.id}.outputs.${name}`] = value;
}
console.log(`verdict=${expanded(action.outputs.verdict).value}`);
