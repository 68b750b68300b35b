const KEY = "stockroom";

const ITEMS = [
  ["Packing tape", "PK-100", "Packaging", 48, 1.8, 1],
  ["Small carton", "PK-210", "Packaging", 6, 0.65, 1],
  ["Box cutter", "TL-031", "Tools", 14, 4.5, 2],
  ["Label printer", "TL-400", "Tools", 2, 129, 2],
  ["Work gloves", "SF-012", "Safety", 30, 3.2, 2],
];

const seed = () => ({
  nextId: 100,
  items: ITEMS.map(([name, sku, category, quantity, cost, supplierId], index) => ({
    id: index + 1,
    name,
    sku,
    category,
    quantity,
    cost,
    supplierId,
    history: [{ change: quantity, reason: "Opening stock" }],
  })),
  suppliers: [
    { id: 1, name: "Northern Packaging", email: "orders@northern.example" },
    { id: 2, name: "Hale Tools", email: "sales@hale.example" },
  ],
  orders: [
    { id: 41, itemId: 1, quantity: 24, shipping: "Standard", note: "", status: "Received" },
    {
      id: 42,
      itemId: 2,
      quantity: 200,
      shipping: "Standard",
      note: "Use the side door.",
      status: "Open",
    },
  ],
  settings: { warehouse: "Main warehouse", currency: "USD", lowAt: 10 },
});

export const db = JSON.parse(localStorage.getItem(KEY)) ?? seed();

export function save() {
  localStorage.setItem(KEY, JSON.stringify(db));
}

export const byId = (records, id) => records.find((record) => record.id === Number(id));

export function move(item, change, reason) {
  item.history.unshift({ change, reason });
  item.quantity += change;
}
