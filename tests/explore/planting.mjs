// What the apps with no build step share: serving files with faults planted in them, and HTTP chores.
import { readFileSync, statSync } from "node:fs";
import { extname, join } from "node:path";
import { text } from "node:stream/consumers";

const TYPES = {
  ".css": "text/css",
  ".html": "text/html; charset=utf-8",
  ".jpg": "image/jpeg",
  ".js": "text/javascript; charset=utf-8",
  ".json": "application/json",
  ".png": "image/png",
  ".svg": "image/svg+xml",
};

const NOT_FOUND = `<!doctype html><html lang="en"><title>Not found</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<h1>Not found</h1><p><a href="/">Home</a></p>`;

/** Where `make target/apps` installs other people's apps. */
export const installed = join(import.meta.dirname, "../../target/apps/node_modules");

export function send(response, status, body, headers = {}) {
  const usual = { "Content-Type": TYPES[".html"], "Cache-Control": "no-store" };
  response.writeHead(status, { ...usual, ...headers });
  response.end(body);
}

export function sendJson(response, status, value) {
  send(response, status, JSON.stringify(value), { "Content-Type": TYPES[".json"] });
}

export function urlOf(request) {
  return new URL(request.url, "http://localhost");
}

/** The fields of a form or of a JSON object. */
export async function fieldsOf(request) {
  const body = await text(request);
  if (body && request.headers["content-type"]?.includes("json")) return JSON.parse(body);
  return Object.fromEntries(new URLSearchParams(body));
}

/** The edits of the faults that are on. An edit is `{ file, from, to }`. */
export function editsOf(faults, chosen) {
  return [...chosen].flatMap((id) => faults[id].edits ?? []);
}

/** The new text of each edited file. It throws if an edit does not fit in exactly one place. */
function applyEdits(folder, edits) {
  const edited = new Map();
  for (const { file, from, to } of edits) {
    const path = join(folder, file);
    const parts = (edited.get(path) ?? readFileSync(path, "utf8")).split(from);
    if (parts.length !== 2) {
      throw new Error(`${path} should hold this once, not ${parts.length - 1} times: ${from}`);
    }
    edited.set(path, parts.join(to));
  }
  return edited;
}

/** A handler that serves a folder as if the edits had been made, so no page shows a switch. */
export function serveFolder(folder, edits = []) {
  const edited = applyEdits(folder, edits);
  return (request, response) => {
    const { pathname } = urlOf(request);
    const path = join(folder, pathname === "/" ? "index.html" : pathname);
    const isFile = statSync(path, { throwIfNoEntry: false })?.isFile();
    if (!isFile) return send(response, 404, NOT_FOUND);
    const type = TYPES[extname(path)] ?? "application/octet-stream";
    send(response, 200, edited.get(path) ?? readFileSync(path), { "Content-Type": type });
  };
}

/** An app whose server keeps no data. `buttons` names the button behind each path that is posted to. */
export function staticApp(folder, edits, buttons = {}) {
  const serveFile = serveFolder(folder, edits);
  const pressed = new Set();
  function handle(request, response) {
    const { pathname } = urlOf(request);
    const isPost = request.method === "POST";
    if (isPost && pathname === "/reset") return sendJson(response, 200, {});
    if (isPost && pathname in buttons) {
      pressed.add(buttons[pathname]);
      return sendJson(response, 200, {});
    }
    serveFile(request, response);
  }
  return { handle, pressed };
}
