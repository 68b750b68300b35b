import "@shoelace-style/shoelace/dist/shoelace.js";
import "@shoelace-style/shoelace/dist/themes/light.css";
import { MEALS, ROOMS, summaryOf } from "./order.jsx";

const options = (names) =>
  names.map((name) => `<sl-option value="${name}">${name}</sl-option>`).join("");
const app = document.getElementById("app");
app.style =
  "display: grid; grid-template-columns: 100%; gap: 16px; max-width: 600px; font-family: sans-serif";
app.innerHTML = `
  <h3>Booking</h3>
  <sl-tab-group>${["Stay", "Extras", "Payment", "Reviews", "Directions"].map((name) => `<sl-tab slot="nav" panel="${name}">${name}</sl-tab><sl-tab-panel name="${name}">About ${name.toLowerCase()}</sl-tab-panel>`).join("")}</sl-tab-group>
  <sl-input name="guest" label="Guest name" clearable></sl-input>
  <sl-select name="room" label="Room type">${options(ROOMS)}</sl-select>
  <sl-select name="meals" label="Meals" multiple>${options(MEALS)}</sl-select>
  <sl-input name="arrival" label="Arrival" type="date"></sl-input>
  <sl-range name="budget" label="Budget" value="20" step="5"></sl-range>
  <sl-checkbox name="late">Late check-out</sl-checkbox>
  <sl-switch name="news">Newsletter</sl-switch>
  <sl-radio-group name="pay" label="Pay by"><sl-radio-button value="Card">Card</sl-radio-button><sl-radio-button value="Cash">Cash</sl-radio-button></sl-radio-group>
  <div><sl-rating label="Stars" value="3"></sl-rating> <sl-avatar initials="A"></sl-avatar> <sl-tag removable>Sea view</sl-tag> <sl-spinner></sl-spinner></div>
  <sl-details summary="House rules">No noise after ten.</sl-details>
  <sl-button id="book" variant="primary">Book now</sl-button>
  <sl-button>Call me</sl-button>
  <sl-dialog label="Confirm"><p></p><sl-button id="confirm" slot="footer">That’s right</sl-button></sl-dialog>
  <sl-alert duration="2000">Booked</sl-alert>`;

const order = {};
const dialog = app.querySelector("sl-dialog");
app.addEventListener(
  "sl-change",
  ({ target }) => (order[target.name] = target.checked ?? target.value),
);
app.querySelector("#book").onclick = () => {
  dialog.querySelector("p").textContent = summaryOf(order);
  dialog.show();
};
app.querySelector("#confirm").onclick = () => {
  dialog.hide();
  app.querySelector("sl-alert").toast();
};
