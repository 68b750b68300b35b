/** Builds an element. Strings among the children become text. */
export function h(tag, props = {}, ...children) {
  const node = Object.assign(document.createElement(tag), props);
  node.append(...children.flat().filter(Boolean));
  return node;
}

export class ApiError extends Error {}

export async function call(method, path, body) {
  const options = {
    method,
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(`/api/${path}`, options).catch(() => null);
  const result = await response?.json().catch(() => null);
  if (!response?.ok) throw new ApiError(result?.error ?? "Something went wrong. Please try again.");
  return result;
}

export const spinner = () =>
  h("p", { className: "loading", role: "status", ariaBusy: "true" }, "Loading…");
export const field = (label, control) => h("label", { className: "field" }, label, control);
export const button = (label, onclick) => h("button", { type: "button", onclick }, label);

export function select(props, values, chosen) {
  return h(
    "select",
    props,
    values.map((value) => h("option", { selected: value === chosen }, value)),
  );
}

export function say(message) {
  document.querySelector(".message").textContent = message;
}

/** A handler that turns its control off while it works, and reports a failure. */
export const busy =
  (work) =>
  async ({ target }) => {
    target.disabled = true;
    try {
      await work(target);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      say(error.message);
    } finally {
      target.disabled = false;
    }
  };

export function form(fields, label, save, ...otherButtons) {
  const problem = h("p", { className: "problem", role: "alert" });
  const submit = h("button", { className: "primary" }, label);
  const node = h("form", {}, fields, problem, h("div", { className: "row" }, submit, otherButtons));
  node.onsubmit = async (event) => {
    event.preventDefault();
    if (submit.disabled) return;
    submit.disabled = true;
    problem.textContent = "";
    try {
      await save(Object.fromEntries(new FormData(node)), node);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      problem.textContent = error.message;
    } finally {
      submit.disabled = false;
    }
  };
  return node;
}

/** A form in a dialog, which stays open while it saves. */
export function ask(title, fields, label, save) {
  const dialog = h("dialog", { ariaLabel: title, onclose: () => dialog.remove() });
  function dismiss(event) {
    event.preventDefault();
    if (!dialog.dataset.saving) dialog.close();
  }
  async function saveAndClose(values) {
    dialog.dataset.saving = "true";
    await save(values).finally(() => delete dialog.dataset.saving);
    dialog.close();
  }
  dialog.onkeydown = (event) => {
    if (event.key === "Escape") dismiss(event);
  };
  dialog.oncancel = dismiss;
  dialog.append(h("h2", {}, title), form(fields, label, saveAndClose, button("Cancel", dismiss)));
  document.body.append(dialog);
  dialog.showModal();
}
