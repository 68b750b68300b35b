// The server of a bundled single-page app. The expenses and clinic apps use it too.
import { readFile } from "node:fs/promises";
import { json } from "node:stream/consumers";

const BUILT = new URL("../../../../target/explore/built/", import.meta.url);
const ASSETS = { "/main.js": "text/javascript", "/style.css": "text/css" };

/** Thrown by a route to answer with an error. `fields` has a message for each bad field. */
export class Refusal extends Error {
  constructor(status, message, fields) {
    super(message);
    Object.assign(this, { status, fields });
  }
}

/** Refuses the request if any field has a message. */
export function validate(checks) {
  const bad = Object.entries(checks).filter(([, message]) => message);
  if (bad.length) throw new Refusal(422, bad[0][1], Object.fromEntries(bad));
}

export function find(list, id) {
  const found = list.find((item) => String(item.id) === String(id));
  if (!found) throw new Refusal(404, "That no longer exists.");
  return found;
}

export const text = (value) => (typeof value === "string" ? value.trim() : "");
export const isEmail = (value) => value.length <= 254 && /^[^\s@]+@[^\s@]+\.[^\s@]+$/.test(value);
export const isDate = (value) => /^\d{4}-\d\d-\d\d$/.test(value) && !isNaN(Date.parse(value));

const head = (title) =>
  `<!doctype html><html lang="en"><meta charset="utf-8"><title>${title}</title>
<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">`;

const article = (title, body) =>
  `${head(title)}<body style="font: 16px/1.6 system-ui; max-width: 40rem; margin: auto; padding: 1.5rem">
<main><h1>${title}</h1>${body}<p><a href="/">Back to the app</a></p></main>`;

/**
 * A node:http handler. `pages` matches the paths that get the app, `globals()` is put on its
 * window, `articles` maps a path to [title, HTML], and `routes` maps "METHOD /path/:id" to a
 * function of { id, query, body } that returns JSON.
 */
export function serve({ name, title, pages, globals, articles = {}, routes }) {
  async function answer(request) {
    const { pathname, searchParams: query } = new URL(request.url, "http://localhost");
    for (const [route, run] of Object.entries(routes)) {
      const pattern = new RegExp(`^${route.replace(":id", "([^/]+)")}$`);
      const match = pattern.exec(`${request.method} ${pathname}`);
      if (!match) continue;
      const body = (await json(request).catch(() => null)) ?? {};
      const result = await run({ id: match[1], query, body });
      return [200, "application/json", JSON.stringify(result ?? {})];
    }
    if (ASSETS[pathname]) {
      return [200, ASSETS[pathname], await readFile(new URL(name + pathname, BUILT))];
    }
    if (articles[pathname]) return [200, "text/html", article(...articles[pathname])];
    if (!pages.test(pathname)) return [404, "text/html", article("404 Not Found", "")];
    const page = `${head(title)}<link rel="stylesheet" href="/style.css">
<script>Object.assign(window, ${JSON.stringify(globals())})</script>
<script type="module" src="/main.js"></script><body><div id="root"></div>`;
    return [200, "text/html", page];
  }

  return async (request, response) => {
    const [status, type, body] = await answer(request).catch((error) => [
      error.status ?? 500,
      "application/json",
      JSON.stringify({
        error: error instanceof Refusal ? error.message : "Internal Server Error",
        fields: error.fields,
      }),
    ]);
    response.writeHead(status, {
      "Content-Type": `${type}; charset=utf-8`,
      "Cache-Control": "no-store",
    });
    response.end(body);
  };
}
