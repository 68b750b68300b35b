// A tool hire shop: pages rendered on the server, forms that post and redirect, and a little script.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { editsOf, fieldsOf, send, sendJson, serveFolder, urlOf } from "../../planting.mjs";
import { faults } from "./faults.mjs";
import { document, missing } from "./html.mjs";
import { openShop, routes } from "./shop.mjs";

export { faults };

export function createApp(on) {
  const serveFile = serveFolder(join(import.meta.dirname, "public"), editsOf(faults, on));
  let shop = openShop();

  async function handle(request, response) {
    const { pathname, searchParams } = urlOf(request);
    const route = `${request.method} ${pathname.replace(/\d+/, ":id")}`;
    if (/\.(css|js)$/.test(pathname)) return serveFile(request, response);
    if (route === "POST /reset") {
      shop = openShop();
      return sendJson(response, 200, {});
    }
    const isPost = request.method === "POST";
    const form = isPost ? await fieldsOf(request) : Object.fromEntries(searchParams);
    const id = Number(pathname.match(/\d+/)?.[0]);
    const key = form.nonce && `${pathname} ${JSON.stringify(form)}`;
    const result = shop.accepted.get(key) ?? routes[route]?.({ shop, on, id, form }) ?? missing;
    if (key && result.notice) shop.accepted.set(key, result);
    if (isPost) await sleep(250);
    if (result.to) {
      shop.notice = result.notice;
      return send(response, 303, "", { Location: result.to });
    }
    const page = document(result, shop.notice);
    shop.notice = "";
    send(response, result.status ?? 200, page);
  }

  return { handle, pressed: new Set() };
}
