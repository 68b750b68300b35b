import { ApiError, call, h, spinner } from "./ui.js";
import { catalogue, coursePage, planPage, tasksPage } from "./views.js";

const SECTIONS = { courses: "Catalogue", plan: "My plan", tasks: "Tasks" };
const VIEWS = { courses: catalogue, plan: planPage, tasks: tasksPage };
const root = document.querySelector("#root");
let latest = 0;

function shell(section, content, message = "") {
  const links = Object.entries(SECTIONS).map(([name, label]) =>
    h("a", { href: `#/${name}`, ariaCurrent: name === section ? "page" : null }, label),
  );
  root.replaceChildren(
    h("header", {}, h("strong", {}, "Termwise"), h("nav", {}, links)),
    h("main", {}, h("p", { className: "message", role: "status" }, message), content),
  );
}

function currentRoute() {
  const [, section, id, tab] = location.hash.split("/");
  return { section: Object.hasOwn(VIEWS, section) ? section : "courses", id: Number(id), tab };
}

async function refresh(message) {
  const turn = ++latest;
  const { section, id, tab } = currentRoute();
  const isCourse = section === "courses" && id > 0;
  try {
    const data = await call("GET", isCourse ? `courses/${id}` : section);
    if (turn !== latest) return;
    root.replaceChildren();
    shell(section, (isCourse ? coursePage : VIEWS[section])(data, refresh, tab), message);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    if (turn === latest) shell(section, h("p", { role: "alert" }, error.message));
  }
}

function navigate() {
  document.querySelector("dialog")?.close();
  shell(currentRoute().section, spinner());
  refresh();
}

addEventListener("hashchange", navigate);
navigate();
