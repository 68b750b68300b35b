// Serves one app on 127.0.0.1:$PORT (default 8000), with the named faults on.
// Usage: node tests/explore/serve.mjs APP [FAULT...|all]
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const appsFolder = join(import.meta.dirname, "apps");

export function appNames() {
  return readdirSync(appsFolder).filter((name) => existsSync(join(appsFolder, name, "app.mjs")));
}

export function refuse(message) {
  console.error(message);
  process.exit(2);
}

/** What an app's `app.mjs` exports, with the defaults filled in. */
export async function loadApp(name) {
  if (!appNames().includes(name)) refuse(`Name one of these apps: ${appNames().join(", ")}`);
  const folder = join(appsFolder, name);
  const exported = await import(pathToFileURL(join(folder, "app.mjs")).href);
  return { name, folder, avoid: [], isSound: true, ...exported };
}

/** Starts a server. A handler that throws answers 500, as it would under a framework. */
export async function listen(handle, port) {
  const server = createServer(async (request, response) => {
    try {
      await handle(request, response);
    } catch (error) {
      console.error(`${request.method} ${request.url}:`, error);
      if (!response.headersSent) response.writeHead(500);
      response.end("Internal Server Error");
    }
  });
  server.listen(port, "127.0.0.1");
  await once(server, "listening");
  return { server, url: `http://127.0.0.1:${server.address().port}` };
}

async function main([name, ...asked]) {
  const app = await loadApp(name);
  const known = Object.keys(app.faults);
  const chosen = asked.includes("all") ? known : asked;
  const unknown = chosen.find((id) => !known.includes(id));
  if (unknown) refuse(`${name} has no fault ${unknown}. It has: ${known.join(", ")}`);
  const instance = await app.createApp(new Set(chosen));
  const port = Number(process.env.PORT ?? 8000);
  const { url } = await listen((request, response) => instance.handle(request, response), port);
  console.log(url);
}

if (process.argv[1] === import.meta.filename) await main(process.argv.slice(2));
