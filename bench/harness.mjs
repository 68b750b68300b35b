// What every benchmark shares: running commands, timing them in turn, and printing a row.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const root = join(import.meta.dirname, "..");
export const peers = join(root, "target/peers");
export const scratch = mkdtempSync(join(tmpdir(), "crew-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

process.env.PATH = `${join(root, "target/release")}:${process.env.PATH}`;
process.env.CREW_HOME = join(scratch, "home");

/**
 * Sends what follows to a phase directory of its own.
 * @param {string} name
 */
export function phase(name) {
  process.env.CREW_DIR = join(scratch, name);
  mkdirSync(process.env.CREW_DIR, { recursive: true });
}

/**
 * Runs a command to its end and returns its stdout. Any status but those allowed ends the benchmark.
 * @param {string[]} words
 * @param {{input?: string, allowed?: number[], cwd?: string}} options
 */
export function run([program, ...args], { input = "", allowed = [0], cwd = scratch } = {}) {
  const done = spawnSync(program, args, {
    input,
    cwd,
    encoding: "utf8",
    maxBuffer: 1 << 28,
    timeout: 600_000,
  });
  if (!allowed.includes(done.status ?? -1))
    throw new Error(`${program} ${args.join(" ")}: ${done.error ?? done.stderr + done.stdout}`);
  return done.stdout;
}

/** @param {() => unknown} work */
export function milliseconds(work) {
  const began = performance.now();
  work();
  return performance.now() - began;
}

/** @param {number[]} values */
export function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/**
 * The median of each measure. They take turns, so that a busy moment costs them alike. The first round only warms up.
 * @param {number} rounds
 * @param {((round: number) => number)[]} measures
 */
export function interleave(rounds, measures) {
  const taken = Array.from({ length: rounds + 1 }, (_, round) =>
    measures.map((measure) => measure(round)),
  ).slice(1);
  return measures.map((_, index) => median(taken.map((round) => round[index])));
}

/**
 * @param {string} work
 * @param {number} ours
 * @param {string} peer What ours is set against.
 * @param {number} theirs
 * @param {number} target The greatest ratio that meets the target.
 */
export function row(work, ours, peer, theirs, target, unit = "ms") {
  const figure = (/** @type {number} */ value) => `${value.toFixed(value < 10 ? 1 : 0)} ${unit}`;
  const ratio = ours / theirs;
  console.log(
    `| ${work} | ${figure(ours)} | ${peer}: ${figure(theirs)} | ${ratio.toFixed(2)} | ${target}${ratio > target ? " (missed)" : ""} |`,
  );
}

/**
 * Serves a folder with serve-artifact.
 * @param {string} folder
 */
export async function serve(folder) {
  const server = spawn("serve-artifact", [folder], { stdio: ["ignore", "pipe", "ignore"] });
  process.on("exit", () => server.kill());
  const [ready] = await once(server.stdout, "data");
  server.stdout.destroy();
  server.unref();
  return { origin: `http://127.0.0.1:${/\d+/.exec(String(ready))?.[0]}`, pid: server.pid ?? 0 };
}

/**
 * The most memory that a process has held, in MB.
 * @param {number | string} pid
 */
export function peakMemory(pid) {
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;
}

/**
 * The id of this run's daemon.
 * @param {string} mode
 */
export function daemon(mode) {
  const has = (
    /** @type {string} */ pid,
    /** @type {string} */ file,
    /** @type {string} */ text,
  ) => {
    try {
      return readFileSync(`/proc/${pid}/${file}`, "utf8").includes(text);
    } catch {
      return false; // It has ended, or is not a process.
    }
  };
  return (
    readdirSync("/proc").find((pid) => has(pid, "cmdline", mode) && has(pid, "environ", scratch)) ??
    "none"
  );
}
