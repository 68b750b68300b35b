import { starter } from "./starter.js";

const $ = (selector) => document.querySelector(selector);
const DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"];
const SERVINGS = 4;

let db = JSON.parse(localStorage.getItem("recipe-box")) ?? structuredClone(starter);
let search = "";
let filter = "All";
let servings = SERVINGS;
let editingId = null;
let toastTimer;

const esc = (value) => String(value).replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
const route = () => location.hash.slice(2).split("/");
const recipeById = (id) => db.recipes.find((recipe) => recipe.id === id);
const current = () => recipeById(route()[1]);

function markdown(source) {
  const bold = esc(source).replace(/\*\*(.+?)\*\*/g, "<b>$1</b>");
  return bold.replace(/\*(.+?)\*/g, "<i>$1</i>");
}

function toast(message) {
  $("#toast").textContent = message;
  $("#toast").hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("#toast").hidden = true), 2000);
}

function commit(message) {
  localStorage.setItem("recipe-box", JSON.stringify(db));
  render();
  if (message) toast(message);
}

function scaled(line) {
  const factor = servings / SERVINGS;
  const amount = parseFloat(line);
  if (factor === 1 || Number.isNaN(amount)) return line;
  return `${Number((amount * factor).toFixed(2))} ${line.replace(/^[\d.]+\s*/, "")}`;
}

function addToShopping(text) {
  const added = new Date().toLocaleDateString("en-GB", { day: "numeric", month: "long" });
  db.shopping.push({ id: crypto.randomUUID(), text, isBought: false, added });
}

// Views

function tab(label, path, isActive) {
  return `<div class="tab ${isActive ? "active" : ""}" data-do="go" data-id="${path}">${label}</div>`;
}

function card(recipe) {
  const heart = db.favourites.includes(recipe.id) ? "❤️" : "🤍";
  return `<div class="card" data-do="go" data-id="recipe/${recipe.id}">
    <div class="picture">${recipe.emoji}</div><h3>${esc(recipe.title)}</h3>
    <div class="row spread"><span class="muted">${recipe.minutes} min · ${recipe.category}</span>
    <button data-do="favourite" data-id="${recipe.id}">${heart}</button></div></div>`;
}

function passesFilter(recipe) {
  if (filter === "Favourites") return db.favourites.includes(recipe.id);
  return filter === "All" || recipe.category === filter;
}

function cards() {
  const words = search.trim().toLowerCase();
  const matches = db.recipes.filter((recipe) => recipe.title.toLowerCase().includes(words));
  return matches.filter(passesFilter).map(card).join("") || "<p>No recipes here yet.</p>";
}

function recipesView() {
  const chip = (name) =>
    `<span class="chip ${name === filter ? "active" : ""}" data-do="filter" data-id="${name}">${name}</span>`;
  return `<div class="row"><input id="search" placeholder="Search recipes…" value="${esc(search)}">
    <button data-do="surprise" title="Surprise me">🎲</button>
    <button class="primary" data-do="newRecipe">+ New recipe</button></div>
    <div class="row">${["All", "Breakfast", "Dinner", "Dessert", "Favourites"].map(chip).join("")}</div>
    <div id="cards">${cards()}</div>`;
}

function ingredientsPane(recipe) {
  const lines = recipe.ingredients.map((line) => `<li>${esc(scaled(line))}</li>`);
  return `<div class="row"><button data-do="fewer" ${servings === 1 ? "disabled" : ""}>−</button>
    <span>Serves ${servings}</span><button data-do="more">+</button></div><ul>${lines.join("")}</ul>
    <button data-do="shop">🛒 Add to shopping list</button>`;
}

function notesPane(recipe) {
  const notes = recipe.notes.map((note) => `<p class="note">${esc(note)}</p>`);
  return `${notes.join("")}<textarea id="note" rows="2" placeholder="How did it turn out?"></textarea>
    <button class="primary" data-do="saveNote">Save note</button>`;
}

const PANES = {
  Ingredients: ingredientsPane,
  Method: (recipe) => `<div class="prose">${markdown(recipe.method) || "No method yet."}</div>`,
  Notes: notesPane,
};

function recipeView() {
  const recipe = current();
  const back = '<span class="link" data-do="go" data-id="">← All recipes</span>';
  if (!recipe) return `${back}<p>This recipe is no longer in your box.</p>`;
  const pane = route()[2] ?? "Ingredients";
  const tabs = Object.keys(PANES).map((name) =>
    tab(name, `recipe/${recipe.id}/${name}`, name === pane),
  );
  return `${back}<h2>${recipe.emoji} ${esc(recipe.title)}</h2>
    <div class="row"><button data-do="openPlanner">📅 Plan</button>
    <button data-do="copyLink">🔗 Copy link</button><button data-do="editRecipe">✏️</button>
    <button data-do="deleteRecipe">🗑️</button></div>
    <div class="tabs">${tabs.join("")}</div><div class="panel">${PANES[pane](recipe)}</div>`;
}

function shoppingRow(item) {
  return `<div class="line"><div class="grow link ${item.isBought ? "bought" : ""}" data-do="tick" data-id="${item.id}">
    ${item.isBought ? "✅" : "⬜"} ${esc(item.text)}</div>
    <button data-do="removeItem" data-id="${item.id}">✕</button></div>`;
}

function shoppingView() {
  const lastAdded = db.shopping.at(-1)?.added ?? "never";
  const rows = db.shopping.map(shoppingRow).join("");
  const hasBought = db.shopping.some((item) => item.isBought);
  return `<div class="row"><input id="item" placeholder="Add an item…">
    <button class="primary" data-do="addItem">Add</button></div>
    <div class="panel">${rows || "Nothing to buy."}</div>
    <div class="row spread"><span class="muted">Last added: ${lastAdded}</span>
    <button data-do="clearBought" ${hasBought ? "" : "disabled"}>Clear bought</button></div>`;
}

function planRow(day) {
  const recipe = recipeById(db.plan[day]);
  if (!recipe)
    return `<div class="line"><b>${day}</b><span class="muted">Nothing planned</span></div>`;
  return `<div class="line"><b>${day}</b>
    <span class="grow link" data-do="go" data-id="recipe/${recipe.id}">${esc(recipe.title)}</span>
    <button data-do="unplan" data-id="${day}">✕</button></div>`;
}

function profileView() {
  return `<div class="panel"><h2>Sam's kitchen</h2><div class="row">
    <button id="backup" data-do="backUp">☁️ Back up now</button><button data-do="signOut">Sign out</button>
    <button data-do="deleteAccount">Delete account</button></div><p id="backup-state"></p></div>`;
}

const VIEWS = {
  recipe: recipeView,
  shopping: shoppingView,
  plan: () => `<div class="panel">${DAYS.map(planRow).join("")}</div>`,
  profile: profileView,
  goodbye: () =>
    '<p>You are signed out.</p><button data-do="go" data-id="">Continue as a guest</button>',
};

function render() {
  const [page] = route();
  const pages = {
    "🍲 Recipes": "",
    "🛒 Shopping": "shopping",
    "📅 Week": "plan",
    "👤 Me": "profile",
  };
  const tabs = Object.entries(pages).map(([label, path]) => tab(label, path, path === page));
  $("#app").innerHTML = "";
  const view = (VIEWS[page] ?? recipesView)();
  $("#app").innerHTML = `<h1>Recipe Box</h1><div class="tabs">${tabs.join("")}</div>${view}`;
}

// Actions

function openEditor(recipe) {
  editingId = recipe?.id ?? null;
  $("#editor-title").textContent = recipe ? "Edit recipe" : "New recipe";
  $("#title").value = recipe?.title ?? "";
  $("#minutes").value = recipe?.minutes ?? 30;
  $("#category").value = recipe?.category ?? "Dinner";
  $("#ingredients").value = recipe?.ingredients.join("\n") ?? "";
  $("#method").value = recipe?.method ?? "";
  $("#preview").innerHTML = markdown($("#method").value);
  $("#editor-error").textContent = "";
  $("#editor").showModal();
}

function editorFields() {
  return {
    title: $("#title").value.trim(),
    minutes: Number($("#minutes").value),
    category: $("#category").value,
    ingredients: $("#ingredients")
      .value.split("\n")
      .filter((line) => line.trim()),
    method: $("#method").value,
  };
}

function problemWith({ title, minutes }) {
  if (!title) return "Please give the recipe a name.";
  if (!(minutes >= 1 && minutes <= 1440)) return "Minutes must be between 1 and 1440.";
  return null;
}

function complain(message) {
  $("#editor-error").textContent = message;
  $("#editor-error").animate({ opacity: [0.2, 1] }, 300);
}

const actions = {
  go: (path) => (location.hash = `/${path}`),
  filter(name) {
    filter = name;
    render();
  },
  favourite(id) {
    const others = db.favourites.filter((other) => other !== id);
    db.favourites = db.favourites.includes(id) ? others : [...others, id];
    commit();
  },
  surprise() {
    const recipe = db.recipes[new Date().getDate() % db.recipes.length];
    if (!recipe) return toast("Add a recipe first");
    actions.go(`recipe/${recipe.id}`);
  },
  newRecipe: () => openEditor(null),
  editRecipe: () => openEditor(current()),
  closeEditor: () => $("#editor").close(),
  saveRecipe() {
    const fields = editorFields();
    const problem = problemWith(fields);
    if (problem) return complain(problem);
    if (editingId) {
      Object.assign(recipeById(editingId), fields);
    } else {
      db.recipes.push({ id: `r${Date.now()}`, emoji: "🍽️", notes: [], ...fields });
      search = "";
      filter = "All";
    }
    $("#editor").close();
    commit("Recipe saved");
  },
  deleteRecipe() {
    if (!confirm("Delete this recipe?")) return;
    db.recipes.splice(db.recipes.indexOf(current()), 1);
    actions.go("");
    commit("Recipe deleted");
  },
  more() {
    servings++;
    render();
  },
  fewer() {
    servings--;
    render();
  },
  shop() {
    const isNew = (line) => !db.shopping.some((item) => item.text === line);
    const lines = current().ingredients.map(scaled).filter(isNew);
    lines.forEach(addToShopping);
    commit(lines.length > 0 ? "Added to your shopping list" : "Nothing new to add");
  },
  saveNote() {
    const note = $("#note").value.trim();
    if (!note) return toast("Write a note first");
    current().notes.push(note);
    commit("Note saved");
  },
  copyLink() {
    navigator.clipboard.writeText(location.href).then(
      () => toast("Link copied"),
      () => toast("Copy the link from the address bar"),
    );
  },
  openPlanner: () => $("#planner").showModal(),
  closePlanner: () => $("#planner").close(),
  savePlan() {
    db.plan[$("#day").value] = current().id;
    actions.closePlanner();
    commit(`Planned for ${$("#day").value}`);
  },
  unplan(day) {
    delete db.plan[day];
    commit();
  },
  addItem() {
    const text = $("#item").value.trim();
    if (!text) return toast("Type an item first");
    addToShopping(text);
    commit();
    $("#item").focus();
  },
  tick(id) {
    const item = db.shopping.find((other) => other.id === id);
    item.isBought = !item.isBought;
    commit();
  },
  removeItem(id) {
    db.shopping = db.shopping.filter((item) => item.id !== id);
    commit();
  },
  clearBought() {
    db.shopping = db.shopping.filter((item) => !item.isBought);
    commit();
  },
  backUp() {
    const button = $("#backup");
    const state = $("#backup-state");
    button.disabled = true;
    state.innerHTML = '<span class="spinner"></span> Backing up…';
    setTimeout(() => {
      localStorage.setItem("recipe-box-backup", JSON.stringify(db));
      state.textContent = "Your recipes are backed up.";
      button.disabled = false;
    }, 1500);
  },
  signOut() {
    navigator.sendBeacon("/api/sign-out");
    actions.go("goodbye");
  },
  deleteAccount() {
    if (!confirm("Delete your account and all your recipes?")) return;
    navigator.sendBeacon("/api/delete-account");
    db = structuredClone(starter);
    actions.go("goodbye");
    commit();
  },
};

document.addEventListener("click", (event) => {
  const control = event.target.closest("[data-do]");
  actions[control?.dataset.do]?.(control.dataset.id);
});

document.addEventListener("input", ({ target }) => {
  if (target.id === "method") $("#preview").innerHTML = markdown(target.value);
  if (target.id === "search") {
    search = target.value;
    $("#cards").innerHTML = cards();
  }
});

document.addEventListener("keydown", ({ key, target }) => {
  if (key === "Enter" && target.id === "item") actions.addItem();
});

window.addEventListener("hashchange", () => {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  servings = SERVINGS;
  render();
});

render();
