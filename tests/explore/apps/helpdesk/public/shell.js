import { Component, api } from "./component.js";
import "./pages.js";
import "./tickets.js";

const PAGES = {
  new: "new-ticket",
  ticket: "ticket-page",
  articles: "article-search",
  report: "report-page",
  settings: "settings-page",
};

class DeskApp extends Component {
  load() {
    this.show(`<header class="row"><strong>Harbour Desk</strong>
      <nav class="row grow"><a href="#/">Tickets</a><a href="#/articles">Articles</a><a href="#/report">Report</a></nav>
      <details class="menu"><summary>Lena</summary><div>
        <a href="#/settings">Settings</a><button data-click="signOut">Sign out</button>
      </div></details></header><main></main><div class="toast" role="status" hidden></div>`);
    this.find("header").addEventListener("click", ({ target }) => {
      if (target.matches("a")) this.find("details").open = false;
    });
    window.addEventListener("hashchange", () => this.showPage());
    this.showPage();
  }

  showPage() {
    const [name, id] = location.hash.slice(2).split("/");
    const page = document.createElement(PAGES[name] ?? "ticket-list");
    page.ticketId = id;
    this.find("main").replaceChildren(page);
  }

  announce(message) {
    const toast = this.find(".toast");
    toast.textContent = message;
    toast.hidden = false;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => (toast.hidden = true), 2500);
  }

  async signOut() {
    await api("POST", "sign-out");
    this.find("header").hidden = true;
    this.find("main").innerHTML = '<h1>You are signed out</h1><a href="/">Sign in again</a>';
  }
}

customElements.define("desk-app", DeskApp);
