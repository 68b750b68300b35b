// What every gallery's booking form shares.
import { useState } from "react";

export const ROOMS = ["Single", "Double", "Suite"];
export const MEALS = ["Breakfast", "Lunch", "Dinner"];
export const CITIES = [...Array.from({ length: 120 }, (_, n) => `Town ${n + 1}`), "Lisbon", "Oslo"];

export const summaryOf = (order) =>
  Object.entries(order)
    .map(([name, value]) => `${name}: ${value}`)
    .join("; ");

export function useOrder() {
  const [order, setOrder] = useState({});
  const set = (name, value) => setOrder((former) => ({ ...former, [name]: value }));
  return { order, set, summary: summaryOf(order) };
}
