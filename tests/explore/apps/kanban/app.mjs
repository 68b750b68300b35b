// Tackboard: a kanban board in React, Radix and Tailwind, with a JSON backend.
import { setTimeout as sleep } from "node:timers/promises";
import { find, isDate, isEmail, Refusal, serve, text, validate } from "./serve.mjs";

export const faults = {
  duplicate_is_dead: {
    kind: "dead-control",
    lines: 2,
    what: "Duplicate, in a card's menu, does nothing",
  },
  title_spills: { kind: "overflow", lines: 2, what: "a long card title runs out of its card" },
  shortcuts_stuck: {
    kind: "stuck-dialog",
    lines: 3,
    what: "the keyboard shortcuts dialog cannot be closed",
  },
  activity_object: {
    kind: "junk-text",
    lines: 4,
    what: "after a card is moved, its Activity tab says [object Object]",
  },
  comment_markup: { kind: "markup", lines: 4, what: "a comment is rendered as HTML" },
  invites_twice: { kind: "double", lines: 4, what: "a double click on Send invite sends two" },
  priority_unsaved: {
    kind: "not-saved",
    lines: 4,
    what: "a reload undoes a change of a card's priority",
  },
  last_label_crashes: {
    kind: "emptied",
    lines: 6,
    what: "deleting the last label blanks the page",
  },
};

const COLUMNS = [
  { id: "todo", name: "To do" },
  { id: "doing", name: "In progress" },
  { id: "done", name: "Done" },
];

const newCard = (fields) => ({
  description: "",
  priority: "Medium",
  due: "",
  comments: [],
  activity: [{ type: "created" }],
  ...fields,
});

const seed = () => ({
  session: "active",
  columns: COLUMNS,
  settings: { name: "Compiler 2.0", mentions: true, digest: false },
  cards: [
    newCard({
      id: 1,
      column: "todo",
      title: "Fix undefined behaviour in parser",
      description: "The lexer reads past the null terminator on an empty file.",
      priority: "High",
      due: "2031-03-14",
      comments: [{ id: 1, author: "Priya Nair", text: "I can reproduce this on main." }],
    }),
    newCard({ id: 2, column: "todo", title: "Write the migration guide", priority: "Low" }),
    newCard({ id: 3, column: "doing", title: "Warn about null pointer checks", due: "2031-04-02" }),
    newCard({ id: 4, column: "done", title: "Set up nightly builds" }),
  ],
  labels: [
    { id: 1, name: "Bug" },
    { id: 2, name: "Feature" },
  ],
  members: [
    { id: 1, name: "Sam Okafor", email: "sam@example.test", role: "Owner" },
    { id: 2, name: "Priya Nair", email: "priya@example.test", role: "Editor" },
  ],
  invites: [],
});

function cardFields(body) {
  const [title, description, due] = [body.title, body.description, body.due].map(text);
  validate({
    title: !title ? "Give the card a title." : title.length > 500 && "Use 500 characters or fewer.",
    description: description.length > 2000 && "Use 2,000 characters or fewer.",
    due: due && !isDate(due) && "Enter a real date.",
    priority: !["Low", "Medium", "High"].includes(body.priority) && "Choose a priority.",
  });
  return { title, description, due, priority: body.priority };
}

export function createApp(on) {
  const pressed = new Set();
  let db = seed();
  let nextId = 100;
  const without = (list, id) => list.filter((item) => String(item.id) !== id);

  const routes = {
    "POST /reset": () => void (db = seed()),
    "GET /api/board": () => db,
    "POST /api/cards": ({ body }) => {
      const card = newCard({
        ...cardFields(body),
        id: nextId++,
        column: find(COLUMNS, body.column).id,
      });
      db.cards.push(card);
      return card;
    },
    "PUT /api/cards/:id": ({ id, body }) => {
      const card = find(db.cards, id);
      const { priority, ...fields } = cardFields(body);
      Object.assign(card, fields, on.has("priority_unsaved") ? {} : { priority });
      return { ...card, priority };
    },
    "POST /api/cards/:id/move": ({ id, body }) => {
      const card = find(db.cards, id);
      const to = find(COLUMNS, body.column);
      card.column = to.id;
      card.activity.push({ type: "moved", to });
      return card;
    },
    "POST /api/cards/:id/comments": ({ id, body }) => {
      const card = find(db.cards, id);
      const said = text(body.text);
      validate({
        text: !said
          ? "Write a comment first."
          : said.length > 1000 && "Use 1,000 characters or fewer.",
      });
      card.comments.push({ id: nextId++, author: "Sam Okafor", text: said });
      return card;
    },
    "DELETE /api/cards/:id": ({ id }) => void (db.cards = without(db.cards, id)),
    "POST /api/invites": async ({ body }) => {
      pressed.add("Send invite");
      const { invites, members } = db;
      const email = text(body.email).toLowerCase();
      validate({ email: !isEmail(email) && "Enter an email address, such as kim@example.com." });
      if ([...members, ...invites].some((person) => person.email === email)) {
        throw new Refusal(409, "Already invited.", { email: "That person is already invited." });
      }
      await sleep(300); // the email is sent
      const invite = { id: nextId++, email, role: body.role === "Viewer" ? "Viewer" : "Editor" };
      invites.push(invite);
      return invite;
    },
    "DELETE /api/invites/:id": ({ id }) => void (db.invites = without(db.invites, id)),
    "POST /api/labels": ({ body }) => {
      const name = text(body.name);
      const taken = db.labels.some((label) => label.name.toLowerCase() === name.toLowerCase());
      validate({
        name:
          (!name && "Give the label a name.") ||
          (name.length > 30 && "Use 30 characters or fewer.") ||
          (taken && "That label already exists."),
      });
      db.labels.push({ id: nextId++, name });
      return db.labels;
    },
    "DELETE /api/labels/:id": ({ id }) => (db.labels = without(db.labels, id)),
    "PATCH /api/settings": ({ body }) => {
      const { name, mentions, digest } = { ...db.settings, ...body };
      validate({
        name: !text(name)
          ? "Give the board a name."
          : text(name).length > 60 && "Use 60 characters or fewer.",
      });
      return (db.settings = { name: text(name), mentions: !!mentions, digest: !!digest });
    },
    "GET /api/summary": async () => {
      await sleep(1500);
      return {
        total: db.cards.length,
        done: db.cards.filter((card) => card.column === "done").length,
      };
    },
    "POST /api/sign-in": () =>
      void (db = db.session === "deleted" ? seed() : { ...db, session: "active" }),
    "POST /api/sign-out": () => {
      pressed.add("Sign out");
      db.session = "signed-out";
    },
    "DELETE /api/account": () => {
      pressed.add("Delete account");
      db.session = "deleted";
    },
  };

  const handle = serve({
    name: "kanban",
    title: "Tackboard",
    pages: /^\/(team|settings)?$/,
    globals: () => ({ FAULTS: [...on] }),
    articles: {
      "/help": [
        "Tackboard help",
        "<p>Add a card to a column, and use its menu to move it along as the work gets done.</p>",
      ],
    },
    routes,
  });
  return { handle, pressed };
}
