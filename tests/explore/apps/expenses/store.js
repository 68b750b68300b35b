import { useSyncExternalStore } from "react";

export const fault = (id) => window.FAULTS.includes(id);
export const CATEGORIES = ["Travel", "Meals", "Software", "Office"];
export const CURRENCIES = ["USD", "EUR", "GBP", "CHF"];
const RATES = { USD: 1, EUR: 1.08, GBP: 1.27, [fault("franc_nan") ? "CHE" : "CHF"]: 1.12 };

const SEED = {
  session: "active",
  settings: { name: "Dana Whitfield", budget: 2000, reminders: true },
  expenses: [
    [1, "Northline Rail", "2025-03-04", "Travel", 182.4, "USD", "Approved", "Client visit"],
    [
      2,
      "Null Island Coffee",
      "2025-03-05",
      "Meals",
      14.5,
      "EUR",
      "Approved",
      "Breakfast with a candidate",
    ],
    [
      3,
      "Lintly",
      "2025-02-18",
      "Software",
      49,
      "USD",
      "Pending",
      "Finds undefined variables in our code",
    ],
    [4, "Paper & Pen", "2025-01-27", "Office", 23.99, "GBP", "Paid", "Notebooks for the workshop"],
  ].map(([id, merchant, date, category, amount, currency, status, purpose]) => ({
    id,
    merchant,
    date,
    category,
    amount,
    currency,
    status,
    purpose,
    billable: false,
  })),
};

let state = JSON.parse(localStorage.getItem(window.STORAGE_KEY)) ?? SEED;
if (fault("budget_unsaved")) {
  state = { ...state, settings: { ...state.settings, budget: SEED.settings.budget } };
}
const listeners = new Set();

function subscribe(listener) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const useStore = () => useSyncExternalStore(subscribe, () => state);

export function update(change) {
  state = { ...state, ...change(state) };
  localStorage.setItem(window.STORAGE_KEY, JSON.stringify(state));
  listeners.forEach((listener) => listener());
}

export const signIn = () =>
  update(({ session }) => (session === "deleted" ? SEED : { session: "active" }));
export const track = (event) => navigator.sendBeacon("/analytics", JSON.stringify({ event }));

export const inDollars = ({ amount, currency }) => Math.round(amount * RATES[currency] * 100) / 100;
export const total = (expenses) => expenses.reduce((sum, expense) => sum + inDollars(expense), 0);
export const money = (amount, currency = "USD") =>
  amount.toLocaleString("en-US", { style: "currency", currency });
export const formatDate = (day, options = { dateStyle: "medium" }) =>
  new Date(day).toLocaleDateString("en-US", { ...options, timeZone: "UTC" });
