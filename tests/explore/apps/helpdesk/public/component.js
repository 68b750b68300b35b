const styles = new CSSStyleSheet();
styles.replaceSync(await (await fetch("style.css")).text());

export const SPINNER = '<p role="status"><span class="spinner"></span> Loading…</p>';

class Refusal extends Error {}

export function esc(value) {
  return String(value).replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

export function markdown(source) {
  const bold = esc(source).replace(/\*\*(.+?)\*\*/g, "<strong>$1</strong>");
  return bold.replace(/\*(.+?)\*/g, "<em>$1</em>");
}

export async function api(method, path, fields) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(`/api/${path}`, { method, headers, body: JSON.stringify(fields) });
  const answer = await response.json();
  if (!response.ok) throw new Refusal(answer.error);
  return answer;
}

export function toast(message) {
  document.querySelector("desk-app").announce(message);
}

/** An element whose `data-click`, `data-change`, `data-input` and `data-submit` name its methods. */
export class Component extends HTMLElement {
  constructor() {
    super();
    this.attachShadow({ mode: "open" });
    this.shadowRoot.adoptedStyleSheets = [styles];
    for (const type of ["click", "change", "input"]) {
      this.shadowRoot.addEventListener(type, (event) => this.onEvent(event));
    }
    this.shadowRoot.addEventListener("submit", (event) => this.onSubmit(event));
  }

  connectedCallback() {
    this.show(SPINNER);
    this.attempt(
      () => this.load(),
      (message) => this.show(`<p>${esc(message)}</p>`),
    );
  }

  find(selector) {
    return this.shadowRoot.querySelector(selector);
  }

  show(markup) {
    this.shadowRoot.innerHTML = markup;
  }

  async attempt(work, complain) {
    try {
      await work();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      complain(error.message);
    }
  }

  onEvent({ type, target }) {
    const control = target.closest(`[data-${type}]`);
    if (!control) return;
    control.closest("details.menu")?.removeAttribute("open");
    this.attempt(() => this[control.dataset[type]](control), toast);
  }

  async onSubmit(event) {
    event.preventDefault();
    const form = event.target;
    const button = form.querySelector(".primary");
    const alert = form.querySelector(".error");
    const fields = Object.fromEntries(new FormData(form));
    alert.textContent = "";
    button.disabled = !form.hasAttribute("data-concurrent");
    await this.attempt(
      () => this[form.dataset.submit](fields),
      (message) => (alert.textContent = message),
    );
    button.disabled = false;
  }
}
