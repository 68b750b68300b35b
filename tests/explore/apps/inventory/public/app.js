import { byId, db, move, save } from "./store.js";
import { $, button, choice, esc, field, form, list, openDialog, row, submit, toast } from "./ui.js";

const CATEGORIES = ["Packaging", "Tools", "Safety"];
const SHIPPING = ["Standard", "Express", "Collection"];
const FEES = { Standard: 5, Express: 18, Collection: 0 };
const SIGNS = { Delivery: 1, Sale: -1, Damage: -1 };
const NO_FILTER = { search: "", category: "All" };
const COUNT = 'type="number" required min="1" max="100000"';

const filter = { ...NO_FILTER };
let draft = { step: 1 };

const money = (amount) =>
  amount.toLocaleString("en-US", { style: "currency", currency: db.settings.currency });
const isLow = (item) => item.quantity <= db.settings.lowAt;
const itemLink = (item) => `<a href="#/items/${item.id}">${esc(item.name)}</a>`;
const hidden = (id) => `<input type="hidden" name="id" value="${id}">`;

// Screens

function overview() {
  const value = db.items.reduce((sum, item) => sum + item.quantity * item.cost, 0);
  const open = db.orders.filter((order) => order.status === "Open");
  const tile = (title, figure) => `<div class="card"><h2>${title}</h2>${figure}</div>`;
  const low = db.items
    .filter(isLow)
    .map((item) => [
      itemLink(item),
      `${item.quantity} left`,
      button("Reorder", "reorder", item.id),
    ]);
  return `<h1>${esc(db.settings.warehouse)}</h1>
    <div class="tiles">${tile("Items", db.items.length)}${tile("Stock value", money(value))}${tile("Open orders", open.length)}</div>
    <h2>Running low</h2>${list(low, "Everything is well stocked.")}`;
}

function itemRows() {
  const search = filter.search.trim().toLowerCase();
  const rows = db.items
    .filter((item) => `${item.name} ${item.sku}`.toLowerCase().includes(search))
    .filter((item) => ["All", item.category].includes(filter.category))
    .map((item) => [itemLink(item), esc(item.sku), item.category, `${item.quantity} in stock`]);
  return list(rows, row("<span>No items match.</span>", button("Clear filters", "clearFilters")));
}

function items() {
  return `<h1>Items</h1>${row(button("Add item", "addItem"))}
    <div class="filters" role="search">${field("Search", "search", filter.search, 'type="search"')}
    ${choice("Category", "category", ["All", ...CATEGORIES], filter.category)}</div>
    <div id="results">${itemRows()}</div>`;
}

function itemDetails(item) {
  const supplier = byId(db.suppliers, item.supplierId);
  return list([
    ["SKU", esc(item.sku)],
    ["In stock", item.quantity],
    ["Unit cost", money(item.cost)],
    ["Supplier", esc(supplier?.name ?? "None")],
  ]);
}

function itemPage(id, tab = "details") {
  const item = byId(db.items, id);
  if (!item) return '<h1>No such item</h1><p><a href="#/items">See all items</a></p>';
  const tabButton = (words, name) =>
    `<button role="tab" aria-selected="${name === tab}" class="${name === tab ? "" : "plain"}" data-action="tab" data-id="${id}/${name}">${words}</button>`;
  const history = item.history.map(({ change, reason }) => [
    reason,
    change > 0 ? `+${change}` : change,
  ]);
  return `<h1>${esc(item.name)}</h1>
    ${row(button("Adjust stock", "adjust", id), button("Check availability", "availability", id), button("Copy SKU", "copy", id))}
    <p id="availability" role="status"></p>
    <div class="tabs" role="tablist">${tabButton("Details", "details")}${tabButton("History", "history")}</div>
    <div role="tabpanel">${tab === "history" ? list(history, "No movements yet.") : itemDetails(item)}</div>`;
}

function orders() {
  const rows = db.orders
    .toReversed()
    .map((order) => [
      `<strong>PO-${order.id}</strong><br>${esc(order.note)}`,
      `${order.quantity} × ${itemLink(byId(db.items, order.itemId))}`,
      `${order.status}, ${order.shipping.toLowerCase()}`,
      button("Receive", "receive", order.id, order.status === "Open" ? "" : "disabled"),
    ]);
  return `<h1>Purchase orders</h1>${row('<a href="#/new-order">New order</a>', '<a href="/terms.html">Ordering terms</a>')}${list(rows, "No orders yet.")}`;
}

function orderReview() {
  const item = byId(db.items, draft.itemId);
  const fee = FEES[draft.shipping];
  const total = item.cost * draft.quantity + fee;
  return list([
    [`${Number(draft.quantity)} × ${esc(item.name)}`, money(item.cost * draft.quantity)],
    ["Shipping", draft.shipping],
    ["Note", esc(draft.note) || "None"],
    ["Total, with shipping", money(total)],
  ]);
}

function newOrder() {
  const back = button("Back", "previousStep");
  const steps = {
    1: () => [
      choice("Item", "itemId", db.items, draft.itemId),
      field("Quantity", "quantity", draft.quantity ?? 10, COUNT),
      submit("Next"),
    ],
    2: () => [
      choice("Shipping", "shipping", SHIPPING, draft.shipping),
      field("Note for the supplier", "note", draft.note, 'maxlength="200"'),
      row(back, submit("Next")),
    ],
    3: () => [orderReview(), row(back, submit("Place order"))],
  };
  return `<h1>New order</h1><p class="muted">Step ${draft.step} of 3</p>${form("order", steps[draft.step](), "card")}`;
}

function suppliers() {
  const cards = db.suppliers.map(
    (supplier) =>
      `<div class="card supplier"><h2>${esc(supplier.name)}</h2><p class="muted">${esc(supplier.email)}</p>${button("Remove", "removeSupplier", supplier.id)}</div>`,
  );
  return `<h1>Suppliers</h1>${row(button("Add supplier", "addSupplier"))}<div class="tiles">${cards.join("")}</div>`;
}

function settings() {
  const { warehouse, currency, lowAt } = db.settings;
  const parts = [
    field("Warehouse name", "warehouse", warehouse),
    choice("Currency", "currency", ["USD", "EUR", "GBP"], currency),
    field("Low stock level", "lowAt", lowAt, COUNT),
    submit("Save settings"),
  ];
  return `<h1>Settings</h1>${form("settings", parts, "card")}`;
}

const SCREENS = {
  overview,
  items: (id, tab) => (id ? itemPage(id, tab) : items()),
  orders,
  "new-order": newOrder,
  suppliers,
  settings,
};

function render() {
  const [, name, ...rest] = location.hash.split("/");
  const current = Object.hasOwn(SCREENS, name) ? name : "overview";
  const links = ["Overview", "Items", "Orders", "Suppliers", "Settings"].map((words) => {
    const path = words.toLowerCase();
    return `<a href="#/${path}" ${path === current ? 'aria-current="page"' : ""}>${words}</a>`;
  });
  $("#root").replaceChildren();
  $("#root").innerHTML =
    `<aside><strong>Stockroom</strong><nav>${links.join("")}</nav></aside><main>${SCREENS[current](...rest)}</main>`;
}

function commit(words) {
  save();
  $("dialog").close();
  render();
  toast(words);
}

// Buttons

const actions = {
  close: () => $("dialog").close(),
  tab: (path) => location.replace(`#/items/${path}`),
  clearFilters() {
    Object.assign(filter, NO_FILTER);
    render();
  },
  copy(id) {
    navigator.clipboard.writeText(byId(db.items, id).sku).then(
      () => toast("SKU copied"),
      () => toast("Select the SKU to copy it"),
    );
  },
  addItem() {
    const parts = [
      field("Name", "name"),
      field("SKU", "sku"),
      choice("Category", "category", CATEGORIES),
      field("Unit cost", "cost", "", 'type="number" required min="0" max="100000" step="0.01"'),
      choice("Supplier", "supplierId", [{ id: "", name: "None" }, ...db.suppliers]),
    ];
    openDialog("New item", "item", parts, "Save item");
  },
  adjust(id) {
    const parts = [
      hidden(id),
      choice("Reason", "reason", Object.keys(SIGNS)),
      field("Units", "units", 1, COUNT),
    ];
    openDialog("Adjust stock", "adjustment", parts, "Apply");
  },
  async availability(id) {
    const result = $("#availability");
    result.innerHTML = '<span class="spinner"></span> Asking the supplier…';
    try {
      const response = await fetch(
        `/api/availability?sku=${encodeURIComponent(byId(db.items, id).sku)}`,
      );
      const { days } = await response.json();
      result.textContent = days ? `Ships in ${days} days.` : "The supplier has none at present.";
    } catch {
      result.textContent = "The supplier could not be reached. Try again.";
    }
  },
  reorder(itemId) {
    draft = { step: 1, itemId };
    location.hash = "#/new-order";
  },
  previousStep() {
    Object.assign(draft, Object.fromEntries(new FormData($("main form"))));
    draft.step -= 1;
    render();
  },
  receive(id) {
    const order = byId(db.orders, id);
    move(byId(db.items, order.itemId), order.quantity, `Order PO-${id}`);
    order.status = "Received";
    commit("Order received");
  },
  addSupplier() {
    const email = field("Email", "email", "", 'type="email" required maxlength="120"');
    openDialog("New supplier", "supplier", [field("Company", "name"), email], "Save supplier");
  },
  removeSupplier(id) {
    if (db.items.some((item) => item.supplierId === Number(id))) {
      return toast("A supplier with items cannot be removed");
    }
    db.suppliers = db.suppliers.filter((supplier) => supplier.id !== Number(id));
    commit("Supplier removed");
  },
};

// Forms. Each answers with a message if it refuses.

const forms = {
  item({ name, sku, category, cost, supplierId }) {
    if (!name || !sku) return "Enter a name and a SKU.";
    if (db.items.some((item) => item.sku === sku)) return "Another item has that SKU.";
    db.items.push({
      id: db.nextId++,
      name,
      sku,
      category,
      cost: Number(cost),
      supplierId: Number(supplierId),
      quantity: 0,
      history: [],
    });
    Object.assign(filter, NO_FILTER);
    commit("Item added");
  },
  adjustment({ id, reason, units }) {
    const item = byId(db.items, id);
    const change = SIGNS[reason] * units;
    if (item.quantity + change < 0) return `There are only ${item.quantity} in stock.`;
    move(item, change, reason);
    commit("Stock adjusted");
  },
  order(values) {
    Object.assign(draft, values);
    if (draft.step < 3) {
      draft.step += 1;
      return render();
    }
    const { itemId, quantity, shipping, note } = draft;
    db.orders.push({
      id: db.nextId++,
      itemId,
      quantity: Number(quantity),
      shipping,
      note,
      status: "Open",
    });
    draft = { step: 1 };
    location.hash = "#/orders";
    commit("Order placed");
  },
  supplier({ name, email }) {
    if (!name) return "Enter the company's name.";
    db.suppliers.push({ id: db.nextId++, name, email });
    commit("Supplier added");
  },
  settings({ warehouse, currency, lowAt }) {
    if (!warehouse) return "Enter the warehouse's name.";
    db.settings = { warehouse, currency, lowAt: Number(lowAt) };
    commit("Settings saved");
  },
};

document.addEventListener("click", ({ target }) => {
  const { action, id } = target.closest("[data-action]")?.dataset ?? {};
  actions[action]?.(id);
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const entries = [...new FormData(event.target)].map(([name, value]) => [name, value.trim()]);
  const refusal = forms[event.target.dataset.form](Object.fromEntries(entries));
  event.target.querySelector(".error").textContent = refusal ?? "";
});

document.addEventListener("input", ({ target }) => {
  if (!target.closest(".filters")) return;
  filter[target.name] = target.value;
  $("#results").innerHTML = itemRows();
});

addEventListener("hashchange", () => {
  $("dialog").close();
  render();
});

render();
