import { Component, SPINNER, api, esc, toast } from "./component.js";

const SWITCHES = {
  alerts: "Email alerts",
  digest: "Weekly digest",
  autoAssign: "Assign new tickets to me",
};

function articleEntry({ title, text }) {
  return `<details class="card"><summary>${title}</summary><p>${text}</p></details>`;
}

class ArticleSearch extends Component {
  load() {
    this.show(`<h1>Articles</h1><form class="row" data-submit="search">
      <input class="grow" type="search" name="q" aria-label="Search the articles" placeholder="Search the articles">
      <button class="primary">Search</button><span class="error" role="alert"></span></form><div id="results"></div>`);
    return this.search({ q: "" });
  }

  async search({ q }) {
    const results = this.find("#results");
    results.innerHTML = SPINNER;
    const articles = await api("GET", `articles?${new URLSearchParams({ q })}`);
    const entries = articles.map(articleEntry);
    results.innerHTML = entries.join("") || "<p>No article mentions that.</p>";
  }
}

class ReportPage extends Component {
  async load() {
    this.show(`<h1>Report</h1>${SPINNER}`);
    const counts = await api("GET", "report");
    const tiles = counts.map(
      ({ status, count }) => `<div class="card grow"><h2>${count}</h2>${status}</div>`,
    );
    this.show(`<h1>Report</h1><div class="row">${tiles.join("")}</div>`);
  }
}

class DeskSwitch extends Component {
  load() {
    const isOn = this.hasAttribute("on");
    this
      .show(`<label class="row"><input type="checkbox" role="switch" data-change="save" ${isOn ? "checked" : ""}>
      ${SWITCHES[this.dataset.key]}</label>`);
  }

  async save({ checked }) {
    await api("PATCH", "settings", { [this.dataset.key]: checked });
    toast("Settings saved");
  }
}

function savedReplyRow({ id, name, text }) {
  return `<div class="row"><p class="grow"><strong>${esc(name)}</strong><br>${esc(text)}</p>
    <button data-click="removeSavedReply" value="${id}">Remove</button></div>`;
}

class SettingsPage extends Component {
  async load() {
    const requests = ["settings", "saved-replies", "invites"].map((path) => api("GET", path));
    const [settings, savedReplies, invited] = await Promise.all(requests);
    const switches = Object.keys(SWITCHES).map(
      (key) => `<desk-switch data-key="${key}" ${settings[key] ? "on" : ""}></desk-switch>`,
    );
    this
      .show(`<h1>Settings</h1><section class="card"><h2>Notifications</h2>${switches.join("")}</section>
      <section class="card"><h2>Saved replies</h2><div id="saved"></div>
        <button data-click="openEditor">New saved reply</button></section>
      <form id="invite" class="card" data-submit="invite"><h2>Team</h2><ul id="invited"></ul>
        <label>Colleague's email<input name="email" type="email" required></label>
        <p class="error" role="alert"></p><button class="primary">Send invite</button></form>
      <section class="card"><h2>Danger zone</h2><button data-click="deleteAccount">Delete account</button></section>
      <dialog aria-label="New saved reply"><form data-submit="addSavedReply"><h2>New saved reply</h2>
        <label>Name<input name="name"></label><label>Text<input name="text"></label>
        <p class="error" role="alert"></p><div class="row"><button class="primary">Save</button>
        <button type="button" data-click="closeEditor">Cancel</button></div></form></dialog>`);
    this.showSavedReplies(savedReplies);
    this.showInvited(invited);
  }

  showSavedReplies(savedReplies) {
    this.find("#saved").innerHTML = savedReplies.map(savedReplyRow).join("") || "<p>None yet.</p>";
  }

  showInvited(emails) {
    this.find("#invited").innerHTML = emails
      .map((email) => `<li>${esc(email)} is invited</li>`)
      .join("");
  }

  openEditor() {
    this.find("dialog form").reset();
    this.find("dialog .error").textContent = "";
    this.find("dialog").showModal();
  }

  closeEditor() {
    this.find("dialog").close();
  }

  async addSavedReply(fields) {
    this.showSavedReplies(await api("POST", "saved-replies", fields));
    this.closeEditor();
  }

  async removeSavedReply(button) {
    button.disabled = true;
    this.showSavedReplies(await api("DELETE", `saved-replies/${button.value}`));
  }

  async invite(fields) {
    this.showInvited(await api("POST", "invites", fields));
    this.find("#invite").reset();
  }

  async deleteAccount() {
    if (!confirm("Delete your account for good?")) return;
    await api("DELETE", "account");
    toast("Your account will be closed in 14 days");
  }
}

customElements.define("article-search", ArticleSearch);
customElements.define("report-page", ReportPage);
customElements.define("desk-switch", DeskSwitch);
customElements.define("settings-page", SettingsPage);
