// A lending library: pages rendered on the server, forms that post and redirect, and a sign-in.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fieldsOf, send, sendJson, serveFolder, urlOf } from "../../planting.mjs";
import { freshData } from "./data.mjs";
import { field, form, layout } from "./markup.mjs";
import { NOT_FOUND, routes } from "./routes.mjs";

export const signIn = "sign-in.journey";
export const avoid = ["Delete account"];

export const faults = {
  last_page: {
    kind: "broken-link",
    lines: 1,
    what: "the pager's Last link goes one page too far, to a 404",
  },
  sort_year: { kind: "broken-option", lines: 2, what: "sorting by year answers 500" },
  renew_date: { kind: "junk-text", lines: 2, what: "a renewed loan is due on Invalid Date" },
  note_twice: { kind: "double-submit", lines: 3, what: "a double click adds a note twice" },
  wizard_back: { kind: "text-lost", lines: 4, what: "Back in the wizard empties its first page" },
  welcome_markup: {
    kind: "markup",
    lines: 4,
    what: "a new member's name is rendered as HTML in the notice",
  },
  back_to_deleted: {
    kind: "broken-back",
    lines: 4,
    what: "going back to a book after deleting it answers 500",
  },
  last_return: { kind: "emptied-list", lines: 5, what: "returning the last loan answers 500" },
};

const PASSWORD = "quiet-please-42";
const SESSION = "librarian=nora";
const DELAYS = { "POST /books/:id/notes": 300, "GET /report/stock": 1500 };

function signInPage(email) {
  const content = `${field("Email", "email", email, 'type="email" required')}
    ${field("Password", "password", "", 'type="password" required')}<button>Sign in</button>`;
  return { title: "Staff sign-in", content: form("/sign-in", content) };
}

function answerStranger(route, fields) {
  if (route === "GET /sign-in") return signInPage("");
  if (route !== "POST /sign-in") return { location: "/sign-in" };
  if (fields.password === PASSWORD) return { location: "/", cookie: SESSION };
  return { ...signInPage(fields.email), status: 401, error: "That password is not right." };
}

/** A form that was already accepted gets the same answer again, and changes nothing. */
function answerOnce(route, call) {
  const { answered } = call.data;
  const key = JSON.stringify(call.fields);
  const isUnguarded = route === "POST /books/:id/notes" && call.faults.has("note_twice");
  if (answered.has(key) && !isUnguarded) return answered.get(key);
  const answer = routes[route](call);
  if (call.fields.token && answer.location) answered.set(key, answer);
  return answer;
}

function answerStaff(route, call) {
  if (route === "POST /sign-out") {
    call.pressed.add("Sign out");
    return { location: "/sign-in", cookie: "librarian=; Max-Age=0" };
  }
  if (route === "POST /sign-in") return { location: "/" };
  return route in routes ? answerOnce(route, call) : NOT_FOUND;
}

function redirect(response, { location, cookie }) {
  if (cookie) response.setHeader("Set-Cookie", `${cookie}; Path=/; HttpOnly`);
  send(response, 303, "", { Location: location });
}

export function createApp(chosen) {
  const serveFile = serveFolder(join(import.meta.dirname, "public"));
  const pressed = new Set();
  let data = freshData();

  function sendPage(request, response, page, isSignedIn) {
    const body = layout(page, data.flash, isSignedIn);
    data.flash = "";
    // A refused form may be kept, so that Back does not ask to send it again.
    const headers = request.method === "POST" ? { "Cache-Control": "private, no-cache" } : {};
    send(response, page.status ?? 200, body, headers);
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
    const id = Number(pathname.match(/\d+/)?.[0]);
    const call = { data, faults: chosen, pressed, id, fields };
    const isSignedIn = request.headers.cookie?.includes(SESSION);
    const answer = isSignedIn ? answerStaff(route, call) : answerStranger(route, fields);
    if (answer.flash) data.flash = answer.flash;
    await sleep(DELAYS[route] ?? 0);
    if (answer.location) return redirect(response, answer);
    if (answer.json) return sendJson(response, 200, answer.json);
    sendPage(request, response, answer, isSignedIn);
  }

  return { handle, pressed };
}
