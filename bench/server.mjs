// serve-artifact against sirv, under wrk.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, truncateSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { interleave, peakMemory, peers, row, run, scratch, serve } from "./harness.mjs";

async function freePort() {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (listener.address());
  await once(listener.close(), "close");
  return String(port);
}

/**
 * Microseconds for each request. Any error ends the benchmark.
 * @param {string} origin
 */
function cost(origin) {
  const said = run([
    "wrk",
    "--threads",
    "1",
    "--connections",
    "32",
    "--duration",
    "2s",
    `${origin}/app.js`,
  ]);
  if (/errors|Non-2xx/.test(said)) throw new Error(said);
  return 1e6 / Number(/Requests\/sec:\s*([\d.]+)/.exec(said)?.[1]);
}

export default async function () {
  const site = join(scratch, "site");
  mkdirSync(site);
  writeFileSync(join(site, "app.js"), "/".repeat(20_000));
  writeFileSync(join(site, "film.mp4"), "");
  truncateSync(join(site, "film.mp4"), 1e9);
  const [ours, port] = [await serve(site), await freePort()];
  const sirv = spawn("node", [
    join(peers, "node_modules/sirv-cli/bin.js"),
    site,
    "--host",
    "127.0.0.1",
    "--port",
    port,
    "--no-logs",
  ]);
  await once(sirv.stdout, "data");
  const [ourCost, theirCost] = interleave(3, [
    () => cost(ours.origin),
    () => cost(`http://127.0.0.1:${port}`),
  ]);
  sirv.kill();
  row("Serve a 20 KB file to 32 connections", ourCost, "sirv", theirCost, 0.5, "µs");
  await (await fetch(`${ours.origin}/film.mp4`)).body?.pipeTo(new WritableStream());
  row("Peak memory, also after a 1 GB file", peakMemory(ours.pid), "the limit", 30, 1, "MB");
}
