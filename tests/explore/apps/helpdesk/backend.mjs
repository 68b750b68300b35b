// The desk's API. Each route takes `{ data, faults, pressed, id, fields }`, and gives its JSON.
const AGENTS = [
  { id: 1, name: "Lena Fischer" },
  { id: 2, name: "Omar Haddad" },
];

const ARTICLES = [
  ["Resetting a password", "Send the customer a link from their profile. It lasts one hour."],
  ["Refunds", "A refund reaches the card within five working days."],
  ["Webhook fields", "The coupon field is null when the order had no coupon."],
];

const TICKETS = [
  ["Charged twice in March", "rosa@example.com", "Open", "My statement shows two payments."],
  [
    "Export fails",
    "ben@example.com",
    "Open",
    "Your guide says that the row order is undefined. Can I choose it?",
  ],
  [
    "Change of address",
    "yuki@example.com",
    "Waiting",
    "We moved. Where do I update the invoice address?",
  ],
  [
    "Cannot find my receipt",
    "carl@example.com",
    "Solved",
    "Could you send **last month's** again?",
  ],
];

function toTicket([subject, email, status, text], index) {
  const messages = [{ from: email, text }];
  return {
    id: index + 1,
    subject,
    email,
    status,
    priority: "Normal",
    agentId: 0,
    messages,
    log: [],
  };
}

export function freshData() {
  return {
    nextId: 10,
    tickets: TICKETS.map(toTicket),
    settings: { alerts: true, digest: false, autoAssign: false },
    savedReplies: [
      { id: 1, name: "Thanks", text: "Thanks for writing in. We are looking into it.", uses: [] },
    ],
    invited: [],
  };
}

const byId = (items, id) => items.find((item) => item.id === id);
const refuse = (error, code = 422) => ({ error, code });
const isEmail = (words) => /^[^\s@]+@[^\s@]+\.[^\s@]+$/.test(words.trim());

function withTicket(route) {
  return (call) => {
    const ticket = byId(call.data.tickets, call.id);
    return ticket ? route(ticket, call) : refuse("There is no such ticket.", 404);
  };
}

function createTicket({ data, fields }) {
  if (!fields.subject.trim()) return refuse("Give the ticket a subject.");
  if (!isEmail(fields.email)) return refuse("Enter the customer's email address in full.");
  if (!fields.text.trim()) return refuse("Describe the problem.");
  const ticket = toTicket([fields.subject, fields.email, "Open", fields.text], data.nextId++);
  data.tickets.unshift(ticket);
  return ticket;
}

function updateTicket(ticket, { faults, fields }) {
  Object.assign(ticket, fields);
  if ("agentId" in fields) {
    const agent = byId(AGENTS, fields.agentId) ?? { name: "nobody" };
    ticket.log.push(`Assigned to ${faults.has("hd3") ? agent : agent.name}`);
  }
  if (fields.status) ticket.log.push(`Status set to ${fields.status}`);
  if (fields.priority) ticket.log.push(`Priority set to ${fields.priority}`);
  return ticket;
}

function addReply(ticket, { fields }) {
  if (!fields.text.trim()) return refuse("Write the reply first.");
  ticket.messages.push({ from: "You", text: fields.text });
  return ticket;
}

function searchArticles({ fields }) {
  const words = fields.q.trim().toLowerCase();
  const matches = ARTICLES.filter((article) => article.join(" ").toLowerCase().includes(words));
  return matches.map(([title, text]) => ({ title, text }));
}

function updateSettings({ data, faults, fields }) {
  const isDropped = "digest" in fields && faults.has("hd7");
  if (!isDropped) Object.assign(data.settings, fields);
  return { ...data.settings, ...fields };
}

function createSavedReply({ data, faults, fields }) {
  const { name, text } = fields;
  if (!name.trim() || !text.trim()) return refuse("A saved reply needs a name and some text.");
  const uses = faults.has("hd8") ? null : [];
  data.savedReplies.push({ id: data.nextId++, name, text, uses });
  return data.savedReplies;
}

function deleteSavedReply({ data, id }) {
  data.savedReplies = data.savedReplies.filter((saved) => saved.id !== id);
  return data.savedReplies;
}

function useSavedReply({ data, id, fields }) {
  const saved = byId(data.savedReplies, id);
  if (!saved) return refuse("That saved reply was removed.", 404);
  if (!saved.uses) return refuse("Internal Server Error", 500);
  saved.uses.push(fields.ticketId);
  return saved;
}

function invite({ data, pressed, fields }) {
  if (!isEmail(fields.email)) return refuse("Enter your colleague's email address in full.");
  if (data.invited.includes(fields.email)) return refuse("They are already invited.", 409);
  pressed.add("Send invite");
  data.invited.push(fields.email);
  return data.invited;
}

function report({ data }) {
  const countOf = (status) => data.tickets.filter((ticket) => ticket.status === status).length;
  return ["Open", "Waiting", "Solved"].map((status) => ({ status, count: countOf(status) }));
}

function press(name) {
  return ({ pressed }) => {
    pressed.add(name);
    return {};
  };
}

export const routes = {
  "GET /api/tickets": ({ data }) => data.tickets,
  "POST /api/tickets": createTicket,
  "GET /api/tickets/:id": withTicket((ticket) => ticket),
  "PATCH /api/tickets/:id": withTicket(updateTicket),
  "POST /api/tickets/:id/replies": withTicket(addReply),
  "GET /api/agents": () => AGENTS,
  "GET /api/articles": searchArticles,
  "GET /api/report": report,
  "GET /api/settings": ({ data }) => data.settings,
  "PATCH /api/settings": updateSettings,
  "GET /api/saved-replies": ({ data }) => data.savedReplies,
  "POST /api/saved-replies": createSavedReply,
  "DELETE /api/saved-replies/:id": deleteSavedReply,
  "POST /api/saved-replies/:id/uses": useSavedReply,
  "GET /api/invites": ({ data }) => data.invited,
  "POST /api/invites": invite,
  "POST /api/sign-out": press("Sign out"),
  "DELETE /api/account": press("Delete account"),
};
