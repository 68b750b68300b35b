const pounds = (amount) => `£${amount.toFixed(2)}`;

let isWeekly = false;
document.querySelector("#price-period")?.addEventListener("click", ({ target }) => {
  isWeekly = !isWeekly;
  target.textContent = isWeekly ? "Show daily prices" : "Show weekly prices";
  for (const price of document.querySelectorAll("[data-daily]")) {
    const daily = Number(price.dataset.daily);
    price.textContent = isWeekly ? `${pounds(daily * 7)} a week` : `${pounds(daily)} a day`;
  }
});

const booking = document.querySelector("#booking");
function estimate() {
  const { days, cover } = booking.elements;
  const rate =
    Number(booking.dataset.rate) + (cover.checked ? Number(booking.dataset.coverRate) : 0);
  document.querySelector("#estimate").textContent = days.validity.valid
    ? `Estimate: ${pounds(days.valueAsNumber * rate)}`
    : "Enter 1 to 28 days to see an estimate.";
}
if (booking) {
  booking.addEventListener("input", estimate);
  addEventListener("pageshow", estimate);
  estimate();
}

for (const form of document.querySelectorAll("form[data-once]")) {
  const button = form.querySelector("button");
  form.addEventListener("submit", () => (button.disabled = true));
  addEventListener("pageshow", () => (button.disabled = false));
}
