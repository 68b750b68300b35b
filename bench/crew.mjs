// The dispatcher's own cost, with an agent that answers at once.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import {
  interleave,
  median,
  milliseconds,
  peakMemory,
  phase,
  row,
  run,
  scratch,
} from "./harness.mjs";

const TASKS = 10;
const POINTS =
  "discoverability help-accuracy defaults happy-path malformed-input error-quality exit-behavior output-clarity state-effects repeatability feel";
/** Prints the microseconds of each of 40 steps. */
const TIMED_STEPS = `term-act run -- true >&2; for step in $(seq 40); do began=$(date +%s%6N); term-act run --saw Seen -- true >&2; echo $(($(date +%s%6N) - began)); done`;
const AGENT = `#!/bin/sh
prompt=$(cat)
case $CREW_PHASE in
triage) case $prompt in *Blocked*) echo "BLOCKED: as asked" ;; esac; echo "experiential: yes"; echo 'terminal_targets: ["true"]' ;;
map) echo 'card: {"goal": "Add a file", "files": ["src"]}' ;;
build) seq 3 > "src/task-$CREW_TASK" ;;
qa) case $prompt in *Timed*) ${TIMED_STEPS} ;; *) term-act run -- true ;; esac
    crew verdict PASS --saw Seen --summary Fine ${POINTS.split(" ")
      .map((point) => `--point=${point}=pass:1:Seen`)
      .join(" ")}; echo "VERDICT: PASS" ;;
*) echo "VERDICT: PASS" ;;
esac
`;
const FILL = `import sqlite3, sys
db = sqlite3.connect(sys.argv[1])
columns = "project, brief, state, progress, settings, pinned_to, tries, is_alone, due, created, updated"
db.executemany(f"INSERT INTO tasks ({columns}) SELECT {columns} FROM tasks WHERE id = 1", [()] * int(sys.argv[2]))
db.commit()`;

const crew = (/** @type {string} */ home, /** @type {string[]} */ ...words) =>
  JSON.parse(run(["env", `CREW_HOME=${join(scratch, home)}`, "crew", "--json", ...words]));
const git = (/** @type {string[]} */ ...words) =>
  run(["git", "-c", "user.name=Bench", "-c", "user.email=bench@example.com", ...words]);

/**
 * A home with a project of a hundred files, and so many tasks that have been through the crew.
 * @param {string} home
 * @param {number} tasks
 */
function worked(home, tasks) {
  git("clone", "--quiet", "--bare", "source", `${home}.git`);
  crew(home, "init", "--agent-command", "agent/agent");
  crew(
    home,
    "project",
    "add",
    "shop",
    "--repo",
    `${home}.git`,
    "--environment-type",
    "terminal",
    "--simultaneity",
    "1",
    "--gate",
    "test=true",
    "--qa-steps",
    "50",
  );
  for (let n = 0; n < tasks; n++) crew(home, "task", "add", "shop", "Add a file");
  return milliseconds(() => crew(home, "run", "--until-idle"));
}

/** @param {string} home */
async function dashboard(home) {
  const server = spawn("crew", ["--json", "dashboard"], {
    env: { ...process.env, CREW_HOME: join(scratch, home) },
    stdio: ["ignore", "pipe", "ignore"],
  });
  const { url, link } = JSON.parse(String((await once(server.stdout, "data"))[0]));
  const cookie = (await fetch(link, { redirect: "manual" })).headers
    .getSetCookie()[0]
    .split(";")[0];
  const times = [];
  for (let n = 0; n < 21; n++) {
    const began = performance.now();
    await (await fetch(`${url}/tasks?state=done&before=90`, { headers: { cookie } })).text();
    times.push(performance.now() - began);
  }
  server.kill();
  return median(times);
}

export default async function () {
  phase("crew");
  ["agent", "source/src"].forEach((folder) =>
    mkdirSync(join(scratch, folder), { recursive: true }),
  );
  writeFileSync(join(scratch, "agent/agent"), AGENT, { mode: 0o755 });
  for (let n = 0; n < 100; n++)
    writeFileSync(join(scratch, `source/src/file-${n}`), `${n}\n`.repeat(100));
  [
    ["init", "--quiet"],
    ["add", "--all"],
    ["commit", "--quiet", "--message=Begin"],
  ].forEach((words) => git("-C", "source", ...words));

  // In a shell's loop, so that the cost of starting it from Node is not counted.
  const [whole, [status]] = [
    worked("few", TASKS),
    interleave(5, [
      () =>
        milliseconds(() =>
          run(["sh", "-c", "for n in $(seq 100); do git -C source status; done"]),
        ) / 100,
    ]),
  ];
  row("A phase, on average, from triage to merge", whole / TASKS / 10, "`git status`", status, 25);
  /** @type {{phase: string, milliseconds: number}[]} */
  const entries = Array.from(
    { length: TASKS },
    (_, n) => crew("few", "task", "show", `${n + 1}`).timeline,
  ).flat();
  const typical = (/** @type {string} */ name) =>
    median(entries.filter((entry) => entry.phase === name).map((entry) => entry.milliseconds));
  const [slowest] = entries.map((entry) => entry.phase).sort((a, b) => typical(b) - typical(a));
  row(`The slowest phase, ${slowest}`, typical(slowest), "`git status`", status, 25);

  const { id } = crew("few", "task", "add", "shop", "Timed");
  crew("few", "run", "--until-idle");
  const turns = join(crew("few", "task", "show", `${id}`).folder, "turns");
  const reply = readFileSync(
    join(turns, readdirSync(turns).find((name) => name.endsWith("hazel.reply.md")) ?? ""),
    "utf8",
  );
  const [forwarded, direct] = [reply, run(["sh", "-c", TIMED_STEPS])].map(
    (lines) => median((lines.match(/^\d+$/gm) ?? []).map(Number)) / 1000,
  );
  row(
    "A terminal step through the fence",
    forwarded,
    "the same, direct",
    direct,
    Number(Math.max(1.1, 1 + 5 / direct).toFixed(2)),
  );

  worked("many", 1);
  Object.entries({ few: 100 - TASKS, many: 100_000 }).forEach(([home, count]) =>
    run(["python3", "-c", FILL, join(scratch, home, "crew.db"), `${count}`]),
  );
  const onBoth = (/** @type {(home: string) => number} */ measure) =>
    interleave(
      15,
      ["many", "few"].map((home) => () => measure(home)),
    );
  const [manyStatus, fewStatus] = onBoth((home) => milliseconds(() => crew(home, "status")));
  row("`crew status` with 100,000 finished tasks", manyStatus, "with 100", fewStatus, 2);
  const [manyClaim, fewClaim] = onBoth((home) => {
    const task = crew(home, "task", "add", "shop", "Blocked");
    const time = milliseconds(() => crew(home, "run", "--until-idle"));
    crew(home, "task", "cancel", `${task.id}`);
    return time;
  });
  row("Claiming and working one phase with 100,000", manyClaim, "with 100", fewClaim, 2);
  row(
    "A page of the dashboard with 100,000",
    await dashboard("many"),
    "with 100",
    await dashboard("few"),
    2,
  );

  const idle = spawn("crew", ["run"], {
    env: { ...process.env, CREW_HOME: join(scratch, "many") },
    stdio: "ignore",
  });
  const ticks = () =>
    readFileSync(`/proc/${idle.pid}/stat`, "utf8")
      .split(" ")
      .slice(13, 15)
      .reduce((sum, part) => sum + Number(part), 0);
  const before = await pause(500).then(ticks);
  row(
    "An idle `crew run`: CPU time in 5 s",
    10 * ((await pause(5000).then(ticks)) - before),
    "one tick",
    10,
    1,
  );
  row("Its peak memory", peakMemory(idle.pid ?? 0), "the limit", 30, 1, "MB");
  idle.kill();
}
