const notice = document.querySelector("#notice");

document.addEventListener("click", ({ target }) => {
  if (target.dataset.open) document.getElementById(target.dataset.open).showModal();
  if (target.dataset.close) document.getElementById(target.dataset.close)?.close();
});

document.querySelector("#copy")?.addEventListener("click", () => {
  navigator.clipboard.writeText(location.href).catch(() => {
    notice.textContent = "Copy the link from the address bar.";
  });
});

document.addEventListener("change", async ({ target: box }) => {
  if (!box.dataset.booking) return;
  const body = new URLSearchParams({ present: box.checked });
  try {
    const response = await fetch(`/bookings/${box.dataset.booking}/check-in`, {
      method: "POST",
      body,
    });
    document.querySelector("#attendance").textContent = await response.json();
    notice.textContent = "Attendance saved.";
  } catch {
    box.checked = !box.checked;
    notice.textContent = "The check-in did not go through. Try again.";
  }
});

// A payment is sent in the background, so that it adds no entry to the history.
document.querySelector("form.background")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  const body = new URLSearchParams(new FormData(form));
  try {
    const response = await fetch(form.action, { method: "POST", body, redirect: "manual" });
    if (response.type === "opaqueredirect") return location.replace(form.action);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    document.querySelector(".error")?.remove();
    form.prepend(page.querySelector(".error") ?? "The payment was not recorded.");
  } catch {
    notice.textContent = "The payment did not go through. Try again.";
  }
});
