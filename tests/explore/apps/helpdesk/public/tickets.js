import { Component, api, esc, markdown, toast } from "./component.js";

const STATUSES = ["Open", "Waiting", "Solved"];
const ORDERS = {
  Subject: (a, b) => a.subject.localeCompare(b.subject),
  Customer: (a, b) => a.email.localeCompare(b.email),
  Status: (a, b) => a.status.localeCompare(b.status),
};

function option(value, words, chosen) {
  return `<option value="${value}" ${value === chosen ? "selected" : ""}>${esc(words)}</option>`;
}

function ticketRow({ id, subject, email, status }) {
  return `<tr><td><a href="#/ticket/${id}">${esc(subject)}</a></td><td>${esc(email)}</td><td>${status}</td></tr>`;
}

class TicketList extends Component {
  order = null;
  isReversed = false;

  async load() {
    this.tickets = await api("GET", "tickets");
    const statuses = ["Any", ...STATUSES].map((status) => option(status, status));
    this
      .show(`<div class="row"><h1 class="grow">Tickets</h1><a class="primary" href="#/new">New ticket</a></div>
      <div class="row"><label class="grow">Filter<input type="search" data-input="showRows"></label>
      <label>Show<select data-change="showRows">${statuses.join("")}</select></label></div><div id="rows"></div>`);
    this.showRows();
  }

  heading(name) {
    const arrow = this.isReversed ? " ▼" : " ▲";
    return `<th><button data-click="sort" value="${name}">${name}${name === this.order ? arrow : ""}</button></th>`;
  }

  showRows() {
    const words = this.find("input").value.trim().toLowerCase();
    const status = this.find("select").value;
    const rows = this.tickets
      .filter((ticket) => `${ticket.subject} ${ticket.email}`.toLowerCase().includes(words))
      .filter((ticket) => status === "Any" || ticket.status === status)
      .map(ticketRow);
    const headings = Object.keys(ORDERS).map((name) => this.heading(name));
    const table = `<table><tr>${headings.join("")}</tr>${rows.join("")}</table>`;
    this.find("#rows").innerHTML = rows.length > 0 ? table : "<p>No tickets match.</p>";
  }

  sort({ value: order }) {
    this.tickets.sort(ORDERS[order]);
    this.isReversed = order === this.order && !this.isReversed;
    this.order = order;
    if (this.isReversed) this.tickets.reverse();
    this.showRows();
  }
}

class NewTicket extends Component {
  load() {
    this.show(`<h1>New ticket</h1><form class="card" data-submit="create">
      <label>Subject<input name="subject"></label>
      <label>Customer email<input name="email" inputmode="email"></label>
      <label>Problem (Markdown)<textarea name="text" rows="4"></textarea></label>
      <p class="error" role="alert"></p>
      <div class="row"><button class="primary">Create ticket</button><a href="#/">Cancel</a></div></form>`);
  }

  async create(fields) {
    const ticket = await api("POST", "tickets", fields);
    if (this.isConnected) location.hash = `/ticket/${ticket.id}`;
  }
}

function messageCard({ from, text }) {
  return `<article class="card"><small>${esc(from)}</small><div class="prose">${markdown(text)}</div></article>`;
}

class TicketPage extends Component {
  async load() {
    this.path = `tickets/${this.ticketId}`;
    const requests = [this.path, "agents", "saved-replies"].map((path) => api("GET", path));
    const [ticket, agents, savedReplies] = await Promise.all(requests);
    const people = [{ id: 0, name: "Nobody" }, ...agents].map(({ id, name }) =>
      option(id, name, ticket.agentId),
    );
    const statuses = STATUSES.map((status) => option(status, status, ticket.status));
    const saved = savedReplies.map(({ id, name }) => option(id, name));
    this.show(`<h1>${esc(ticket.subject)}</h1><div class="row"><p id="facts" class="grow"></p>
      <details class="menu"><summary>More</summary><div><button data-click="copyLink">Copy link</button>
        <button id="escalate" data-click="escalate">Escalate</button><button disabled>Merge</button></div></details></div>
      <div class="row"><label class="grow">Assignee<select data-change="assign">${people.join("")}</select></label>
      <label class="grow">Status<select data-change="setStatus">${statuses.join("")}</select></label></div>
      <div id="thread"></div>
      <form data-submit="reply" class="card">
        <label>Your reply (Markdown)<textarea name="text" rows="3" data-input="preview"></textarea></label>
        <section id="preview" aria-label="Preview" hidden><small>Preview</small><div class="prose"></div></section>
        <label>Insert a saved reply<select data-change="insert"><option value="">Choose…</option>${saved.join("")}</select></label>
        <p class="error" role="alert"></p><button class="primary">Add reply</button></form>`);
    this.showTicket(ticket);
  }

  showTicket({ id, priority, messages, log }) {
    const events = log.map((event) => `<li>${esc(event)}</li>`);
    this.find("#facts").textContent = `Ticket ${id} · ${priority} priority`;
    this.find("#escalate").disabled = priority === "Urgent";
    this.find("#thread").innerHTML =
      `${messages.map(messageCard).join("")}<ul>${events.join("")}</ul>`;
  }

  async update(fields) {
    this.showTicket(await api("PATCH", this.path, fields));
  }

  assign({ value }) {
    return this.update({ agentId: Number(value) });
  }

  setStatus({ value }) {
    return this.update({ status: value });
  }

  escalate() {
    return this.update({ priority: "Urgent" });
  }

  copyLink() {
    navigator.clipboard.writeText(location.href).then(
      () => toast("Link copied"),
      () => toast("Copy the link from the address bar"),
    );
  }

  preview() {
    const { value } = this.find("textarea");
    this.find("#preview").hidden = !value;
    this.find("#preview div").innerHTML = markdown(value);
  }

  async insert({ value: id }) {
    if (!id) return;
    const { text } = await api("POST", `saved-replies/${id}/uses`, { ticketId: this.ticketId });
    const box = this.find("textarea");
    box.value = `${box.value}\n${text}`.trim();
    this.preview();
  }

  async reply(fields) {
    this.showTicket(await api("POST", `${this.path}/replies`, fields));
    this.find("form").reset();
    this.preview();
  }
}

customElements.define("ticket-list", TicketList);
customElements.define("new-ticket", NewTicket);
customElements.define("ticket-page", TicketPage);
