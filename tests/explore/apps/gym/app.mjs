// A gym's front desk: pages rendered on the server, and forms that post and redirect.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fieldsOf, send, sendJson, serveFolder, urlOf } from "../../planting.mjs";
import { freshData } from "./data.mjs";
import { layout } from "./markup.mjs";
import { NOT_FOUND, routes } from "./routes.mjs";

export const faults = {
  search_markup: {
    kind: "markup",
    lines: 2,
    what: "a search that finds no member is rendered as HTML",
  },
  waitlist_fails: {
    kind: "server-error",
    lines: 3,
    what: "joining a full class's waiting list answers 500",
  },
  empty_roster: {
    kind: "junk-text",
    lines: 3,
    what: "with its last booking removed, a class's attendance is NaN%",
  },
  check_in_unsaved: {
    kind: "not-saved",
    lines: 4,
    what: "a check-in says it was saved, and a reload undoes it",
  },
  freeze_stuck: {
    kind: "stuck-dialog",
    lines: 4,
    what: "the dialog that freezes a membership cannot be closed",
  },
  payment_twice: {
    kind: "double-submit",
    lines: 4,
    what: "a double click records a payment twice",
  },
  goals_lost: {
    kind: "text-lost",
    lines: 5,
    what: "a refused profile comes back without the goals that were typed",
  },
  back_to_review: {
    kind: "broken-back",
    lines: 7,
    what: "going back to the review after adding a member answers 500",
  },
};

const DELAYS = { "POST /payments": 350 };

export function createApp(on) {
  const serveFile = serveFolder(join(import.meta.dirname, "public"));
  let data = freshData();

  /** A form that was already accepted gets the same answer again, and changes nothing. */
  function answerOnce(route, id, fields) {
    const key = JSON.stringify(fields);
    const isGuarded = !(route === "POST /payments" && on.has("payment_twice"));
    if (isGuarded && data.answered.has(key)) return data.answered.get(key);
    const answer = routes[route]?.({ data, on, id, fields }) ?? NOT_FOUND;
    if (fields.token && answer.location) data.answered.set(key, answer);
    return answer;
  }

  async function handle(request, response) {
    const { pathname, searchParams } = urlOf(request);
    const route = `${request.method} ${pathname.replace(/\d+/, ":id")}`;
    if (/\.(css|js)$/.test(pathname)) return serveFile(request, response);
    if (route === "POST /reset") {
      data = freshData();
      return sendJson(response, 200, {});
    }
    const fields = { ...Object.fromEntries(searchParams), ...(await fieldsOf(request)) };
    const answer = answerOnce(route, Number(pathname.match(/\d+/)?.[0]), fields);
    if (answer.flash) data.flash = answer.flash;
    await sleep(DELAYS[route] ?? 0);
    if (answer.location) return send(response, 303, "", { Location: answer.location });
    if (answer.json) return sendJson(response, 200, answer.json);
    const body = layout(answer, data.flash);
    data.flash = "";
    // A refused form may be kept, so that Back does not ask to send it again.
    const headers = request.method === "POST" ? { "Cache-Control": "private, no-cache" } : {};
    send(response, answer.status ?? 200, body, headers);
  }

  return { handle, pressed: new Set() };
}
