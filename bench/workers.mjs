// The shared queue: its rate against pgbench's on the same server, and a soak under random kills.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as pause } from "node:timers/promises";
import { interleave, root, row, run, scratch } from "./harness.mjs";

const [WORKERS, SECONDS] = ["8", "3"];
const SOAK = { tasks: 300, workers: 4, killEvery: 1500 };
const AGENT = `#!/bin/sh
cat >/dev/null
case $CREW_PHASE in
triage) echo "experiential: no" ;;
build) echo once >> "task-$CREW_TASK" ;;
*) echo "VERDICT: PASS" ;;
esac
`;
const FILL = `INSERT INTO tasks (project, brief, state, progress, pinned_to, tries, is_alone, due, created, updated)
  SELECT 'bench', '{}', 'done', '{}', 'bench', 0, 0, 0, 0, 0 FROM generate_series(1, 100000); ANALYZE tasks`;

/** Debian keeps pgbench off PATH. */
const DEBIAN = "/usr/lib/postgresql";
const pgbench = existsSync(DEBIAN)
  ? join(DEBIAN, readdirSync(DEBIAN)[0], "bin/pgbench")
  : "pgbench";
const git = (/** @type {string[]} */ ...words) =>
  run(["git", "-c", "user.name=Bench", "-c", "user.email=bench@example.com", ...words]);

/** @param {() => Promise<string>} database Makes one, and gives its URL. */
async function rates(database) {
  const [few, many, theirs] = [await database(), await database(), await database()];
  const claims = (/** @type {string} */ url) => () =>
    1000 / Number(run([join(root, "target/release/examples/claims"), url, WORKERS, SECONDS]));
  const updates = () =>
    1000 /
    Number(
      /tps = ([\d.]+)/.exec(
        run([pgbench, "-b", "simple-update", "-c", WORKERS, "-j", WORKERS, "-T", SECONDS, theirs]),
      )?.[1],
    );
  run([pgbench, "--initialize", "--quiet", theirs]);
  claims(many)();
  run(["psql", "--no-psqlrc", "--dbname", many, "--command", FILL]);
  const [ours, full, peer] = interleave(3, [claims(few), claims(many), updates]).map(
    (each) => each * 1000,
  );
  row(
    "1000 claims and completions on PostgreSQL, by 8 workers",
    ours,
    "1000 of pgbench's simple-update",
    peer,
    4,
  );
  row("The same with 100,000 finished tasks", full, "with none", ours, 1.2);
}

/** @param {string} url */
async function soak(url) {
  mkdirSync(join(scratch, "soak/agent"), { recursive: true });
  writeFileSync(join(scratch, "soak/agent/agent"), AGENT, { mode: 0o755 });
  git("init", "--quiet", "soak/source");
  git("-C", "soak/source", "commit", "--quiet", "--allow-empty", "--message=Begin");
  git("clone", "--quiet", "--bare", "soak/source", "soak/shop.git");
  const shared = [
    `CREW_DATABASE_URL=${url}`,
    `CREW_SHARED_DIR=${join(scratch, "soak/shared")}`,
    "CREW_LEASE_SECONDS=3",
  ];
  const on = (/** @type {number} */ home) => [
    ...shared,
    `CREW_HOME=${join(scratch, `soak/home-${home}`)}`,
    "crew",
    "--json",
  ];
  const crew = (/** @type {string[]} */ ...words) => JSON.parse(run(["env", ...on(0), ...words]));
  const homes = Array.from({ length: SOAK.workers }, (_, home) => home);
  homes.forEach((home) => run(["env", ...on(home), "init", "--agent-command", "soak/agent/agent"]));
  crew("project", "add", "shop", "--repo", "soak/shop.git", "--simultaneity", "8");
  const tasks = Array.from(
    { length: SOAK.tasks },
    () => crew("task", "add", "shop", "Add a file", "--workflow", "chore").id,
  );

  const start = (/** @type {number} */ home) =>
    spawn("env", [...on(home), "run", "--jobs", "2"], { stdio: "ignore" });
  const workers = homes.map(start);
  process.on("exit", () => workers.forEach((worker) => worker.kill()));
  const began = performance.now();
  let [kills, resumed] = [0, 0];
  for (
    let status = crew("status");
    status.running.length + status.queued.length + status.parked.length;
    status = crew("status")
  ) {
    if (status.running.length > 8) throw new Error("more tasks ran than simultaneity allows");
    // A phase that is killed three times parks, as it should. Any other park is a fault.
    for (const task of status.parked) {
      if (!task.reason.includes("its worker stopped"))
        throw new Error(`task ${task.id} parked: ${task.reason}`);
      crew("task", "resume", `${task.id}`);
      resumed += 1;
    }
    await pause(Math.random() * 2 * SOAK.killEvery);
    const home = Math.floor(Math.random() * SOAK.workers);
    workers[home].kill("SIGKILL");
    workers[home] = start(home);
    kills += 1;
  }
  await Promise.all(workers.map((worker) => worker.kill() && once(worker, "exit")));

  const landed = git(
    "-C",
    "soak/shop.git",
    "log",
    "--format=%(trailers:key=Crew-Task,valueonly)",
  ).split(/\s+/);
  const isOnce = (/** @type {number} */ id) =>
    landed.filter((task) => task === `${id}`).length === 1 &&
    git("-C", "soak/shop.git", "show", `HEAD:task-${id}`) === "once\n";
  const [merged, seconds] = [
    tasks.filter(isOnce).length,
    Math.round((performance.now() - began) / 1000),
  ];
  console.log(
    `| A soak of ${SOAK.tasks} tasks on ${SOAK.workers} homes: ${kills} kills in ${seconds} s, ${resumed} resumed | ${merged} merged exactly once | | | ${SOAK.tasks} |`,
  );
  if (merged !== SOAK.tasks) throw new Error("the soak lost a task, or merged one twice");
}

export default async function () {
  const server = spawn(join(root, "scripts/postgres"), { stdio: ["pipe", "pipe", "inherit"] });
  const answers = createInterface(server.stdout)[Symbol.asyncIterator]();
  const database = async () => (
    server.stdin.write("database\n"),
    String((await answers.next()).value)
  );
  await rates(database);
  await soak(await database());
  server.stdin.end();
  await once(server, "exit");
}
