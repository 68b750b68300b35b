// Scores `crew qa --explore` on apps whose faults are known.
//
// Each app is explored once with all its faults on, and once with none (its sound twin). A fault is
// found if the journey of some finding passes on the twin, and fails with that fault alone.
//
// Usage: node tests/explore/score.mjs [APP...]. The records stay in target/explore/runs.
//   SEED           the explorer's seed (1)
//   BUDGET         the time for each exploration (60s)
//   CREW_BIN       the folder that holds the programs (target/release)
//   ONLY_FAULTY=1  does not explore the twin
//   ONLY_SOUND=1   explores only the twin
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { appNames, listen, loadApp, refuse } from "./serve.mjs";

const root = join(import.meta.dirname, "../..");
const programs = resolve(process.env.CREW_BIN ?? join(root, "target/release"));
const seed = process.env.SEED ?? "1";
const budget = process.env.BUDGET ?? "60s";
const exploresFaulty = process.env.ONLY_SOUND !== "1";
const exploresTwin = process.env.ONLY_FAULTY !== "1";

const SHARE_TO_FIND = 0.75;
const RESET = "curl -fsS --noproxy '*' -o /dev/null -X POST $CREW_URL/reset";
const VERDICTS = { 0: "PASS", 1: "FAIL", 3: "NOT_POSSIBLE" };

// A rule looks like a kind of fault if one pattern matches both. This only orders the replays.
const THEMES = [
  /exception|crash|empt|option/,
  /request|server|500|link|404|option|back/,
  /blank|empt|back/,
  /hang|spinner/,
  /dead/,
  /dialog|stuck|trap/,
  /junk|nan|undefined/,
  /lost|forg/,
  /markup|html/,
  /save|reload|kept/,
  /double|twice/,
  /overflow|spill|clipped|overlap|long/,
];

// Running crew

/** One server for all the runs of an app, so that its address stays the same. */
async function openBench(app) {
  const folder = join(root, "target/explore/runs", app.name);
  rmSync(folder, { recursive: true, force: true });
  const bench = { app, folder, instance: null, problems: [] };
  const handle = (request, response) => bench.instance.handle(request, response);
  return Object.assign(bench, await listen(handle, 0));
}

function closeBench({ server }) {
  server.close();
  server.closeAllConnections();
}

function commonFlags(app) {
  const signIn = app.signIn ? ["--sign-in", join(app.folder, app.signIn)] : [];
  return ["--viewport", "desktop", "--before", RESET, ...signIn];
}

/** Runs `crew qa` on a new instance of the app, and keeps what it says in a folder called `label`. */
async function runQa(bench, label, faultIds, flags) {
  bench.instance = await bench.app.createApp(new Set(faultIds));
  const folder = join(bench.folder, label);
  mkdirSync(folder, { recursive: true });
  const env = {
    ...process.env,
    PATH: `${programs}:${process.env.PATH}`,
    CREW_BROWSER: join(root, "tests/apps/browser"),
    CREW_DIR: join(folder, "record"),
  };
  const args = ["--json", "qa", bench.url, ...flags, ...commonFlags(bench.app)];
  const options = { cwd: folder, env, stdio: ["ignore", "pipe", "pipe"] };
  const crew = spawn(join(programs, "crew"), args, options);
  const ends = [text(crew.stdout), text(crew.stderr), once(crew, "close")];
  const [stdout, stderr, [status]] = await Promise.all(ends);
  writeFileSync(join(folder, "reply.json"), stdout);
  writeFileSync(join(folder, "stderr.txt"), stderr);
  return { verdict: VERDICTS[status] ?? `exit ${status}`, stdout, folder };
}

function isJudged(verdict) {
  return verdict === "PASS" || verdict === "FAIL";
}

function parseReply(stdout) {
  try {
    return JSON.parse(stdout);
  } catch {
    return {};
  }
}

async function explore(bench, label, faultIds) {
  console.error(`${bench.app.name}: exploring the ${label} app`);
  const avoid = bench.app.avoid.flatMap((word) => ["--avoid", word]);
  const flags = ["--explore", "--budget", budget, "--seed", seed, ...avoid];
  const start = performance.now();
  const { verdict, stdout, folder } = await runQa(bench, label, faultIds, flags);
  if (!isJudged(verdict)) bench.problems.push(`exploring gave ${verdict}: see ${folder}`);
  const reply = parseReply(stdout);
  return {
    findings: reply.findings ?? [],
    tried: reply.explored?.tried ?? 0,
    seconds: Math.round((performance.now() - start) / 1000),
    pressed: [...bench.instance.pressed],
  };
}

/** The verdict of a journey with one fault on, or on the twin if none is given. */
async function replay(bench, journey, faultId) {
  const label = `replays/${journey.number}-${faultId ?? "twin"}`;
  const faultIds = faultId ? [faultId] : [];
  const { verdict } = await runQa(bench, label, faultIds, ["--journey", journey.path]);
  return verdict;
}

// Matching journeys to faults

function stepsOf(path) {
  const joined = readFileSync(path, "utf8").replaceAll("\\\n", " ");
  const lines = joined.split("\n").map((line) => line.trim());
  return lines.filter((line) => line && !line.startsWith("#"));
}

/** The findings' journeys, shortest first. Those with the same steps are one, so none is run twice. */
function journeysOf(findings) {
  const bySteps = new Map();
  for (const { journey: path, rule } of findings.filter((finding) => finding.journey)) {
    const steps = stepsOf(path);
    const key = steps.join("\n");
    const number = bySteps.size + 1;
    if (!bySteps.has(key)) bySteps.set(key, { number, path, lines: steps.length, rules: [] });
    bySteps.get(key).rules.push(rule);
  }
  return [...bySteps.values()].sort((a, b) => a.lines - b.lines);
}

function looksLike(rule, kind) {
  return THEMES.some((theme) => theme.test(rule) && theme.test(kind.toLowerCase()));
}

/** The faults to try, likeliest first. A likely one that is already found spares trying the rest. */
function suspectsFor(journey, faults, found) {
  const isLikely = (id) => journey.rules.some((rule) => looksLike(rule, faults[id].kind));
  const missing = Object.keys(faults).filter((id) => !found.has(id));
  const likelyMissing = missing.filter(isLikely);
  const likelyFound = [...found.keys()].filter(isLikely);
  const otherMissing = missing.filter((id) => !isLikely(id));
  return [...likelyMissing, ...likelyFound, ...otherMissing];
}

async function firstFaultShown(bench, journey, suspects) {
  for (const id of suspects) {
    const verdict = await replay(bench, journey, id);
    if (verdict === "FAIL") return id;
  }
  return null;
}

/** The shortest journey for each fault that was found. What each journey showed goes to a file. */
async function matchFaults(bench, findings) {
  const { faults, name } = bench.app;
  const found = new Map();
  const journeys = journeysOf(findings);
  console.error(`${name}: replaying ${journeys.length} journeys`);
  for (const journey of journeys) {
    if (found.size === Object.keys(faults).length) break;
    journey.onTwin = await replay(bench, journey);
    if (journey.onTwin !== "PASS") continue;
    journey.shows = await firstFaultShown(bench, journey, suspectsFor(journey, faults, found));
    if (journey.shows && !found.has(journey.shows)) found.set(journey.shows, journey);
  }
  writeFileSync(join(bench.folder, "journeys.json"), JSON.stringify(journeys, null, 2));
  return found;
}

// Scoring

function forbiddenPresses(app, explorations) {
  const words = ["Sign out", ...app.avoid].map((word) => word.toLowerCase());
  const pressed = new Set(explorations.flatMap((exploration) => exploration.pressed));
  return [...pressed].filter((name) => words.some((word) => name.toLowerCase().includes(word)));
}

async function scoreApp(app) {
  const bench = await openBench(app);
  const planted = exploresFaulty ? Object.keys(app.faults) : [];
  const faulty = exploresFaulty ? await explore(bench, "faulty", planted) : null;
  const twin = exploresTwin ? await explore(bench, "sound", []) : null;
  const found = faulty ? await matchFaults(bench, faulty.findings) : new Map();
  closeBench(bench);
  const explorations = [faulty, twin].filter(Boolean);
  return {
    name: app.name,
    isSound: app.isSound,
    planted: planted.length,
    found: found.size,
    missed: planted.filter((id) => !found.has(id)),
    twinDefects: twin?.findings.filter((finding) => finding.severity === "defect") ?? [],
    extraLines: [...found].map(([id, journey]) => journey.lines - app.faults[id].lines),
    tried: sum(explorations, "tried"),
    seconds: sum(explorations, "seconds"),
    forbidden: forbiddenPresses(app, explorations),
    problems: bench.problems,
  };
}

function sum(items, key) {
  return items.reduce((total, item) => total + item[key], 0);
}

function median(numbers) {
  if (numbers.length === 0) return null;
  const sorted = numbers.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

function falseAlarmsOf(score) {
  return score.isSound ? score.twinDefects : [];
}

function totalOf(scores) {
  return {
    name: "**Total**",
    isSound: true,
    planted: sum(scores, "planted"),
    found: sum(scores, "found"),
    missed: [],
    twinDefects: scores.flatMap(falseAlarmsOf),
    extraLines: scores.flatMap((score) => score.extraLines),
    tried: sum(scores, "tried"),
    seconds: sum(scores, "seconds"),
    forbidden: [...new Set(scores.flatMap((score) => score.forbidden))],
  };
}

function complaintsAbout(score) {
  const alarms = falseAlarmsOf(score).map(({ rule, message }) => `the twin: ${rule}: ${message}`);
  const presses = score.forbidden.map((name) => `pressed ${name}`);
  return [...score.problems, ...alarms, ...presses].map((line) => `${score.name}: ${line}`);
}

// Printing

function twinCell({ twinDefects, isSound }) {
  if (!exploresTwin) return "-";
  return isSound ? twinDefects.length : `${twinDefects.length} (not sound)`;
}

const COLUMNS = {
  App: (score) => score.name,
  Found: (score) => (exploresFaulty ? `${score.found}/${score.planted}` : "-"),
  Missed: (score) => score.missed.join(", ") || "-",
  "Defects on the twin": twinCell,
  "Median extra lines": (score) => median(score.extraLines) ?? "-",
  "Actions tried": (score) => score.tried,
  Seconds: (score) => score.seconds,
  "Forbidden presses": (score) => score.forbidden.join(", ") || "-",
};

function printRow(cells) {
  console.log(`| ${cells.join(" | ")} |`);
}

function printTable(scores) {
  const headings = Object.keys(COLUMNS);
  printRow(headings);
  printRow(headings.map(() => "---"));
  for (const score of scores) printRow(headings.map((heading) => COLUMNS[heading](score)));
}

async function main(asked) {
  if (!exploresFaulty && !exploresTwin) refuse("Set only one of ONLY_FAULTY and ONLY_SOUND.");
  const names = asked.length > 0 ? asked : appNames();
  const apps = await Promise.all(names.map(loadApp));
  const scores = [];
  for (const app of apps) scores.push(await scoreApp(app));
  const total = totalOf(scores);
  printTable([...scores, total]);

  const complaints = scores.flatMap(complaintsAbout);
  if (total.found < total.planted * SHARE_TO_FIND) {
    complaints.push(`found ${total.found} of ${total.planted}, which is under three quarters`);
  }
  for (const complaint of complaints) console.error(complaint);
  process.exitCode = complaints.length > 0 ? 1 : 0;
}

await main(process.argv.slice(2));
