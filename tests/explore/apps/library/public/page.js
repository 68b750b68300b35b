document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.querySelector("#copy")?.addEventListener("click", () => {
  navigator.clipboard.writeText(location.href).catch(() => prompt("Copy this link", location.href));
});

document.querySelector("#count")?.addEventListener("click", async ({ target: button }) => {
  const result = document.querySelector("#stock");
  button.disabled = true;
  result.innerHTML = '<span class="spinner"></span> Counting…';
  try {
    const response = await fetch("/report/stock");
    result.textContent = await response.json();
  } catch {
    result.textContent = "The stock could not be counted. Try again.";
  }
  button.disabled = false;
});

// A note is sent in the background, so that it adds no entry to the history.
document.querySelector("#notes")?.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.note.value.trim()) return;
  event.preventDefault();
  const body = new URLSearchParams(new FormData(form));
  await fetch(form.action, { method: "POST", body, redirect: "manual" });
  location.replace(form.action.replace("/notes", ""));
});
