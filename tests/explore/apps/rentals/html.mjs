import { randomUUID } from "node:crypto";

export const esc = (text) => String(text ?? "").replace(/[&<>"']/g, (c) => `&#${c.charCodeAt(0)};`);
export const pounds = (amount) => `£${amount.toFixed(2)}`;
export const each = (items, render) => items.map(render).join("");
export const nonce = () => `<input type="hidden" name="nonce" value="${randomUUID()}">`;

export function options(names, chosen) {
  return each(names, (name) => `<option${name === chosen ? " selected" : ""}>${name}</option>`);
}

export function facts(pairs) {
  return `<dl>${each(Object.entries(pairs), ([name, value]) => `<dt>${name}</dt><dd>${esc(value)}</dd>`)}</dl>`;
}

export const missing = {
  status: 404,
  title: "Page not found",
  body: `<p>There is nothing here. <a href="/">See all tools</a></p>`,
};

export function document({ title, body, error }, notice) {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${esc(title)} · Millbrook Tool Hire</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="/shop.css">
<script type="module" src="/shop.js"></script>
</head>
<body>
<header><strong>Millbrook Tool Hire</strong>
<nav><a href="/">Tools</a><a href="/rentals">Rentals</a><a href="/workshop">Workshop</a></nav></header>
<main>
<h1>${esc(title)}</h1>
${notice ? `<p class="notice" role="status">${esc(notice)}</p>` : ""}
${error ? `<p class="problem" role="alert">${esc(error)}</p>` : ""}
${body}
</main>
</body>
</html>`;
}
