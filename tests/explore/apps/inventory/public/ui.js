export const $ = (selector) => document.querySelector(selector);
export const esc = (value) =>
  String(value ?? "").replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
export const row = (...parts) => `<div class="row">${parts.join("")}</div>`;
export const submit = (words) => `<button>${words}</button>`;

export function button(words, action, id = "", attributes = "") {
  return `<button type="button" class="plain" data-action="${action}" data-id="${id}" ${attributes}>${words}</button>`;
}

export function field(label, name, value, attributes = 'required maxlength="120"') {
  return `<label>${label}<input name="${name}" value="${esc(value)}" ${attributes}></label>`;
}

/** An option is its words, or a record with an id and a name. */
export function choice(label, name, options, chosen) {
  const tags = options.map((option) => {
    const value = String(option.id ?? option);
    return `<option value="${esc(value)}" ${value === String(chosen) ? "selected" : ""}>${esc(option.name ?? option)}</option>`;
  });
  return `<label>${label}<select name="${name}">${tags.join("")}</select></label>`;
}

export function form(name, parts, className = "") {
  return `<form data-form="${name}" class="${className}"><p class="error" role="alert"></p>${parts.join("")}</form>`;
}

export function list(rows, whenEmpty) {
  if (rows.length === 0) return `<div class="card muted">${whenEmpty}</div>`;
  const line = (cells) => `<li>${cells.map((cell) => `<div>${cell}</div>`).join("")}</li>`;
  return `<ul class="list">${rows.map(line).join("")}</ul>`;
}

export function openDialog(title, name, parts, verb) {
  const buttons = row(button("Cancel", "close"), submit(verb));
  $("dialog").innerHTML = `<h2 id="dialog-title">${title}</h2>${form(name, [...parts, buttons])}`;
  $("dialog").showModal();
}

let timer;

export function toast(words) {
  $("#notice").textContent = words;
  clearTimeout(timer);
  timer = setTimeout(() => ($("#notice").textContent = ""), 3000);
}
