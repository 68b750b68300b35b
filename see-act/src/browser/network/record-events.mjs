// Records the CDP events that the network tracker's tests replay, from a real Chromium on a loopback page.
// In this folder: node record-events.mjs > events.jsonl

import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";

const METHODS =
  /^(Network\.(requestWillBeSent|responseReceived|loading(Finished|Failed))|Page\.frameNavigated)$/;
/** The keys that are kept, at any depth. */
const KEYS =
  `ms method params requestId loaderId frameId type request url response redirectResponse status mimeType
  errorText canceled blockedReason corsErrorStatus corsError frame id`.split(/\s+/);

const holding = new EventEmitter();
const server = createServer((request, response) => {
  const path = request.url?.split("?")[0];
  if (path === "/held") holding.emit("held", response);
  else if (path === "/missing") response.writeHead(404).end();
  else if (path === "/reset") request.socket.destroy();
  else if (path === "/old") response.writeHead(302, { location: "/new" }).end();
  else if (path === "/cut")
    response.writeHead(200, { "content-length": 100 }).write("half", () => request.socket.end());
  else response.writeHead(200, { "content-type": "text/html" }).end("<link rel=icon href=data:,>");
});
await once(server.listen(0, "127.0.0.1"), "listening");
const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());

const profile = mkdtempSync(join(tmpdir(), "network-events-"));
const flags = ["--headless", "--remote-debugging-pipe", "--disable-background-networking"];
if (process.getuid?.() === 0) flags.push("--no-sandbox");
const browser = spawn(
  process.env.CREW_BROWSER || "chromium-headless-shell",
  [...flags, "--disable-back-forward-cache", `--user-data-dir=${profile}`],
  { stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] },
);
const toBrowser = /** @type {import("node:stream").Writable} */ (browser.stdio[3]);
const fromBrowser = /** @type {import("node:stream").Readable} */ (browser.stdio[4]);

const messages = new EventEmitter();
/** @type {number | undefined} When the scenario that is being recorded began. */
let began;
let unread = "";
fromBrowser.setEncoding("utf8").on("data", (chunk) => {
  const parts = (unread + chunk).split("\0");
  unread = parts.pop() ?? "";
  for (const part of parts) {
    const { id, method, params, result } = JSON.parse(part);
    if (began !== undefined && METHODS.test(method) && !part.includes('"url":"data:')) {
      const line = JSON.stringify({ ms: Date.now() - began, method, params }, KEYS);
      console.log(line.replaceAll(`:${port}/`, ":8000/"));
    }
    messages.emit(String(id ?? method), result);
  }
});

let lastId = 0;
/** @type {string | undefined} */
let sessionId = undefined;
/** @param {string} method @param {object} params */
async function call(method, params = {}) {
  toBrowser.write(JSON.stringify({ id: ++lastId, method, params, sessionId }) + "\0");
  return (await once(messages, String(lastId)))[0];
}
/** @param {string} expression */
const run = (expression) => call("Runtime.evaluate", { expression, awaitPromise: true });
/** @param {string} path */
const load = (path) =>
  Promise.all([
    once(messages, "Page.loadEventFired"),
    call("Page.navigate", { url: `http://127.0.0.1:${port}${path}` }),
  ]);
/** Runs a script, and returns the response to the request for /held that it makes. @param {string} script */
const hold = async (script) => (await Promise.all([once(holding, "held"), run(script)]))[0][0];
/** @param {string} name @param {() => Promise<unknown>} perform */
async function scenario(name, perform) {
  await load("/");
  console.log(JSON.stringify({ scenario: name }));
  began = Date.now();
  await perform();
  await run("new Promise((done) => setTimeout(done, 200))");
  began = undefined;
}

const { targetId } = await call("Target.createTarget", { url: "about:blank" });
({ sessionId } = await call("Target.attachToTarget", { targetId, flatten: true }));
await call("Page.enable");
await call("Network.enable");

await scenario("failures", async () => {
  for (const url of ["/missing", "/missing", "/reset", `http://localhost:${port}/other`])
    await run(`fetch("${url}").then((r) => r.text()).catch(() => {})`);
});
await scenario("cancelled", async () => {
  await hold(
    `c = new AbortController(); void fetch("/held", { signal: c.signal }).catch(() => {})`,
  );
  await run("c.abort()");
});
await scenario("redirect", () => run(`fetch("/old").then((r) => r.text())`));
await scenario("poll", async () => {
  for (let turn = 0; turn < 4; turn++) {
    await run(`fetch("/poll?at=" + Date.now()).then((r) => r.text())`);
    await run("new Promise((done) => setTimeout(done, 60))");
  }
});
await scenario("long poll", async () => {
  const first = await hold(`void fetch("/held").then((r) => r.text()).then(() => fetch("/held"))`);
  first.end("news");
  await once(holding, "held");
});
await scenario("body cut off", () =>
  run(`new Promise((done) => {
    const request = new XMLHttpRequest();
    request.onloadend = done;
    request.open("GET", "/cut");
    request.send();
  })`),
);
await scenario("navigation", async () => {
  await hold(`void fetch("/held")`);
  await load("/next");
});

sessionId = undefined;
toBrowser.end();
await once(browser, "exit");
server.closeAllConnections();
server.close();
rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
