// The pieces that the gym's pages are made of.
import { randomUUID } from "node:crypto";

export const esc = (value) =>
  String(value ?? "").replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
export const money = (amount) => `$${amount.toFixed(2)}`;
export const link = (path, words) => `<a href="${path}">${esc(words)}</a>`;
export const row = (...items) => `<div class="row">${items.join("")}</div>`;

export function field(label, name, value, attributes = "") {
  return `<label>${label}<input name="${name}" value="${esc(value)}" ${attributes}></label>`;
}

/** An option is its words, or a record with an id and a name. */
export function choice(label, name, options, chosen) {
  const tags = options.map((option) => {
    const value = String(option.id ?? option);
    return `<option value="${esc(value)}" ${value === chosen ? "selected" : ""}>${esc(option.name ?? option)}</option>`;
  });
  return `<label>${label}<select name="${name}">${tags.join("")}</select></label>`;
}

/** A form with a token, by which the server knows it if it is sent twice. */
export function form(path, content, className = "card") {
  const token = `<input type="hidden" name="token" value="${randomUUID()}">`;
  return `<form method="post" action="${path}" class="${className}">${token}${content}</form>`;
}

export function list(rows, whenEmpty) {
  if (rows.length === 0) return `<p class="card muted">${whenEmpty}</p>`;
  const line = (cells) => `<li>${cells.map((cell) => `<div>${cell}</div>`).join("")}</li>`;
  return `<ul class="list">${rows.map(line).join("")}</ul>`;
}

export function tabs(names, current, pathOf) {
  const tab = (name) =>
    `<a href="${pathOf(name)}" ${name === current ? 'aria-current="page"' : ""}>${name}</a>`;
  return `<nav class="tabs" aria-label="Views">${names.map(tab).join("")}</nav>`;
}

export function layout({ title, content, error }, flash) {
  return `<!doctype html><html lang="en"><meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>${esc(title)} · Ironworks Gym</title><link rel="icon" href="data:,">
    <link rel="stylesheet" href="/style.css"><script defer src="/page.js"></script>
    <header><strong>Ironworks Gym</strong><nav aria-label="Main"><a href="/">Schedule</a>
    <a href="/members">Members</a><a href="/payments">Payments</a></nav></header>
    <main><h1>${esc(title)}</h1><p id="notice" role="status">${esc(flash)}</p>
    ${error ? `<p class="error" role="alert">${esc(error)}</p>` : ""}
    ${content}</main>`;
}
