// A support desk: web components with shadow roots, over a JSON backend that takes 100 to 300 ms.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { editsOf, fieldsOf, sendJson, serveFolder, urlOf } from "../../planting.mjs";
import { freshData, routes } from "./backend.mjs";
import { faults } from "./faults.mjs";

export { faults };
export const avoid = ["Delete account"];

function latencyOf(route) {
  if (route === "GET /api/report") return 1500;
  return route.startsWith("GET") ? 100 + (route.length % 3) * 40 : 300;
}

export function createApp(chosen) {
  const serveFile = serveFolder(join(import.meta.dirname, "public"), editsOf(faults, chosen));
  const pressed = new Set();
  let data = freshData();

  async function handle(request, response) {
    const { pathname, searchParams } = urlOf(request);
    const route = `${request.method} ${pathname.replace(/\d+/, ":id")}`;
    if (route === "POST /reset") {
      data = freshData();
      return sendJson(response, 200, {});
    }
    if (!(route in routes)) return serveFile(request, response);
    const fields = { ...Object.fromEntries(searchParams), ...(await fieldsOf(request)) };
    const id = Number(pathname.match(/\d+/)?.[0]);
    const answer = structuredClone(routes[route]({ data, faults: chosen, pressed, id, fields }));
    await sleep(latencyOf(route));
    sendJson(response, answer.error ? answer.code : 200, answer);
  }

  return { handle, pressed };
}
