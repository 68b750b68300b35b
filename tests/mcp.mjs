// Drives `crew mcp` with the official client library. The arguments are the program and the folder of the example app.
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";

const [command, app] = process.argv.slice(2);
const client = new Client({ name: "test", version: "1" });
await client.connect(
  new StdioClientTransport({
    command,
    args: ["mcp"],
    env: /** @type {Record<string, string>} */ (process.env),
  }),
);
const { tools } = await client.listTools();
assert.deepEqual(
  tools.map(({ name }) => name),
  ["browser", "terminal", "image", "observe", "verdict", "qa"],
);
assert.ok(tools.every(({ description = "" }) => description.length <= 2048));
const browserKeys = /** @type {Record<string, {description: string}>} */ (
  tools[0].inputSchema.properties
);
assert.match(browserKeys.verb.description, /^click\(target.*^inspect\(/ms);
assert.match(browserKeys.target.description, /^For .*click.*^For .*type/ms);

for (const [keys, named] of /** @type {const} */ ([
  [{ verb: "click", target: "Save", expect: "Saved" }, /`expect`: invalid type/],
  [{ verb: "type", target: 7, text: "a" }, /`target`: invalid type/],
  [{ verb: "type", target: "Name", text: "a", timeout: [] }, /`timeout`: /],
  [{ verb: "shot", saw: 1 }, /`saw`/],
])) {
  assert.match(JSON.stringify(await client.callTool({ name: "browser", arguments: keys })), named);
}

/**
 * Makes a call that its tool's schema allows, and answers with its text and the number of its pictures.
 * @param {string} name
 * @param {Record<string, unknown>} keys
 */
async function call(name, keys, isError = false) {
  const schema = /** @type {object} */ (tools.find((tool) => tool.name === name)?.inputSchema);
  assert.equal(new AjvJsonSchemaValidator().getValidator(schema)(keys).errorMessage, undefined);
  const result = await client.callTool({ name, arguments: keys });
  const [{ text }, ...pictures] = /** @type {{text: string, data: string}[]} */ (result.content);
  assert.equal(result.isError, isError, text);
  assert.ok(pictures.every(({ data }) => data.startsWith("iVBOR")));
  return `${text} with ${pictures.length}`;
}

assert.match(
  await call("verdict", { verdict: "PASS", summary: "Unseen" }, true),
  /needs a ready frame/,
);
assert.match(await call("browser", { verb: "open", address: app }), /button "Add trip".* with 1/s);
assert.match(
  await call("browser", {
    verb: "click",
    target: "Add trip",
    expect: ["Say where"],
    saw: "A form",
  }),
  /\+ alert/,
);
assert.match(
  await call("browser", { verb: "click", target: "Launch", timeout: 0.2 }, true),
  /hint: .* with 0$/s,
);
assert.match(
  await call("browser", { verb: "click", target: "Add trip", expected: ["Never"] }, true),
  /takes no `expected`/,
);
assert.match(await call("browser", { verb: "shot", viewport: "both" }), / with 2/);
assert.match(
  await call("image", { verb: "zoom", image: "step:1", area: "0,0,40,40", guides: true }),
  / with 1/,
);
assert.match(await call("terminal", { verb: "start", command: ["cat"] }), /start/);
assert.match(await call("terminal", { verb: "type", text: "-n Hello", enter: true }), /-n Hello/);
await call("observe", { text: "It echoes" });
assert.match(
  await call("verdict", {
    verdict: "PASS",
    summary: "Seen",
    points: [{ id: "feel", mark: "pass", steps: [1], text: "Calm" }],
  }),
  /sealed/,
);

/** @type {(string | undefined)[]} */
const progress = [];
const explored = await client.callTool(
  {
    name: "qa",
    arguments: { target: `${app}/../split`, explore: true, budget: "5m", viewport: ["desktop"] },
  },
  undefined,
  { onprogress: ({ message }) => progress.push(message), timeout: 600_000 },
);
assert.equal(explored.isError, false);
assert.match(JSON.stringify(explored.content), /junk-text.*journey: \/.*FAIL/s);
assert.match(progress[0] ?? "", /states?, \d+ findings?, \d+ s left/);
assert.match(await call("qa", { target: app, explore: true, jobs: 0 }, true), /--jobs/);
await client.close();
