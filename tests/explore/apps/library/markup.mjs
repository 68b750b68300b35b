// The pieces that the library's pages are made of.
import { randomUUID } from "node:crypto";

export function esc(value) {
  return String(value ?? "").replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function markdown(source) {
  const bold = esc(source).replace(/\*\*(.+?)\*\*/g, "<strong>$1</strong>");
  return bold.replace(/\*(.+?)\*/g, "<em>$1</em>");
}

export function day(date) {
  const style = { dateStyle: "medium", timeZone: "UTC" };
  return new Date(date).toLocaleDateString("en-GB", style);
}

export function field(label, name, value, attributes = "") {
  return `<label>${label}<input name="${name}" value="${esc(value)}" ${attributes}></label>`;
}

export function choice(label, name, options, chosen) {
  const option = (words) => `<option ${words === chosen ? "selected" : ""}>${esc(words)}</option>`;
  return `<label>${label}<select name="${name}">${options.map(option).join("")}</select></label>`;
}

/** A form with a token, by which the server knows it if it is sent twice. */
export function form(path, content, attributes = 'class="card"') {
  const token = `<input type="hidden" name="token" value="${randomUUID()}">`;
  return `<form method="post" action="${path}" ${attributes}>${token}${content}</form>`;
}

export function action(path, label, question = "") {
  const button = `<button class="plain">${label}</button>`;
  return form(path, button, `data-confirm="${esc(question)}"`);
}

export function row(...items) {
  return `<div class="row">${items.join("")}</div>`;
}

export function table(headings, rows) {
  const head = headings.map((heading) => `<th>${heading}</th>`).join("");
  const line = (cells) => `<tr>${cells.map((cell) => `<td>${cell}</td>`).join("")}</tr>`;
  return `<table><thead><tr>${head}</tr></thead><tbody>${rows.map(line).join("")}</tbody></table>`;
}

function navigation() {
  return `<nav><a href="/">Catalogue</a><a href="/loans">Loans</a><a href="/members">Members</a>
    <a href="/report">Report</a><a href="/account">Account</a></nav>${action("/sign-out", "Sign out")}`;
}

export function layout({ title, content, error }, flash, isSignedIn) {
  return `<!doctype html><html lang="en"><meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Elm Street Library</title><link rel="icon" href="data:,">
    <link rel="stylesheet" href="/style.css"><script defer src="/page.js"></script>
    <header><strong>Elm Street Library</strong>${isSignedIn ? navigation() : ""}</header>
    <main><h1>${esc(title)}</h1>
    ${flash ? `<p class="flash" role="status">${flash}</p>` : ""}
    ${error ? `<p class="error" role="alert">${esc(error)}</p>` : ""}
    ${content}</main>`;
}
