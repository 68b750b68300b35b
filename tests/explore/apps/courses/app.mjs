// A course planner: one page, rendered in the browser, over a JSON API.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { editsOf, fieldsOf, sendJson, serveFolder, urlOf } from "../../planting.mjs";
import { api, seed } from "./api.mjs";
import { faults } from "./faults.mjs";

export { faults };

export function createApp(on) {
  const serveFile = serveFolder(join(import.meta.dirname, "public"), editsOf(faults, on));
  let db = seed();

  async function handle(request, response) {
    const { pathname } = urlOf(request);
    const route = `${request.method} ${pathname.replace(/\d+/, ":id")}`;
    if (route === "POST /reset") {
      db = seed();
      return sendJson(response, 200, {});
    }
    if (!(route in api)) return serveFile(request, response);
    const id = Number(pathname.match(/\d+/)?.[0]);
    const body = await fieldsOf(request);
    const result = structuredClone(api[route]({ db, on, id, body }));
    await sleep(request.method === "GET" ? 80 : 220);
    sendJson(response, result.status ?? 200, result);
  }

  return { handle, pressed: new Set() };
}
