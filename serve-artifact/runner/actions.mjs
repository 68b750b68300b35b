// Runs an app's server actions. Calls and answers are JSON lines on stdin, which is a socket, so that whatever a
// handler prints stays apart from them.
import { AsyncLocalStorage } from "node:async_hooks";
import { createHash, randomUUID } from "node:crypto";
import { existsSync, realpathSync } from "node:fs";
import { readFile, rename, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { Socket } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const [dist, blobFolder] = process.argv.slice(2);
const server = new Socket({ fd: 0, readable: true, writable: true });
/** The id of the call that the running code belongs to. @type {AsyncLocalStorage<number>} */
const currentCall = new AsyncLocalStorage();

/**
 * @param {number} id
 * @param {number} status
 * @param {object} body
 */
function answer(id, status, body, retire = false) {
  server.write(`${JSON.stringify({ id, status, body: JSON.stringify(body), retire })}\n`);
}

/** @param {unknown} error */
function fail(error, retire = false) {
  console.error(error);
  const words =
    error instanceof Error
      ? error.message
      : typeof error === "string"
        ? error
        : JSON.stringify(error);
  answer(
    currentCall.getStore() ?? 0,
    500,
    { ok: false, error: words ?? "the action failed" },
    retire,
  );
}

/**
 * @param {string} name
 * @returns {Promise<Record<string, unknown>>}
 */
async function exportsOf(name) {
  if (!existsSync(join(dist, name))) return {};
  const file = realpathSync(join(dist, name));
  const namespace = await import(pathToFileURL(file).href);
  // `import` only guesses at what a CommonJS module exports.
  return createRequire(file).cache[file]?.exports ?? namespace;
}

/** @param {string} key */
const blobFile = (key) => join(blobFolder, createHash("sha256").update(String(key)).digest("hex"));

const blobs = {
  /**
   * @param {string} key
   * @param {string | Uint8Array | ArrayBuffer | Blob} data
   */
  async put(key, data) {
    const [bytes, draft] = [
      data instanceof Blob ? await data.arrayBuffer() : data,
      join(blobFolder, randomUUID()),
    ];
    await writeFile(draft, bytes instanceof ArrayBuffer ? new Uint8Array(bytes) : bytes);
    await rename(draft, blobFile(key));
  },
  /** @param {string} key */
  get: async (key) => (existsSync(blobFile(key)) ? readFile(blobFile(key)) : null),
};

// An exit would end every call that is running. This child finishes those, and another takes the calls that follow.
process.exit = (code) => {
  fail(`the action ended its process with status ${code ?? 0}`, true);
  throw new Error("process.exit() was called");
};
process.on("uncaughtException", (error) => fail(error));
process.on("unhandledRejection", (error) => fail(error));

const modules = Promise.all(["actions.js", "privileged.js"].map(exportsOf));
await modules.catch(() => {}); // Each call reports it.

/** @param {{id: number, action: string | null, args: unknown}} call */
async function perform({ id, action, args }) {
  if (action === null) return answer(id, 200, {});
  const [actions, privileged] = await modules;
  const handler = Object.prototype.propertyIsEnumerable.call(actions, action)
    ? actions[action]
    : null;
  if (typeof handler !== "function")
    return answer(id, 404, { ok: false, error: `there is no action named ${action}` });
  const result = await handler({ privileged, blobs }, args);
  // Encoded here, so that a result with no JSON form is this call's failure.
  answer(id, 200, { ok: true, result: JSON.parse(JSON.stringify(result) ?? "null") });
}

for await (const line of createInterface({ input: server })) {
  const call = JSON.parse(line);
  currentCall.run(call.id, () => perform(call).catch(fail));
  // A handler that never yields must start before the next line, which may ask whether we are free, is answered.
  await new Promise(setImmediate);
}
