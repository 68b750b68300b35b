import { ask, busy, button, call, field, form, h, say, select, spinner } from "./ui.js";

const ORDERS = {
  Title: (a, b) => a.title.localeCompare(b.title),
  Credits: (a, b) => a.credits - b.credits,
};
const VERDICTS = ["Poor", "Fair", "Good", "Very good", "Excellent"];

const card = (...children) => h("li", { className: "card" }, ...children);
const grow = (...children) => h("div", { className: "grow" }, ...children);
const courseLink = ({ id, title }) => h("a", { href: `#/courses/${id}` }, title);

export function catalogue(courses) {
  const list = h("ul", { className: "list" });
  const search = h("input", { type: "search", oninput: draw });
  const order = select({ onchange: draw }, Object.keys(ORDERS), "Title");
  function draw() {
    const query = search.value.trim().toLowerCase();
    const rows = courses
      .filter(({ title, teacher }) => `${title} ${teacher}`.toLowerCase().includes(query))
      .sort(ORDERS[order.value])
      .map((course) =>
        card(grow(courseLink(course), h("p", {}, course.teacher)), `${course.credits} credits`),
      );
    list.replaceChildren(...(rows.length > 0 ? rows : [card("No course matches your search.")]));
  }
  draw();
  const filters = h(
    "div",
    { className: "row" },
    field("Search courses", search),
    field("Sort by", order),
  );
  return [h("h1", {}, "Catalogue"), filters, list];
}

function overview(course, refresh) {
  const terms = () => select({ name: "term" }, ["Autumn", "Spring", "Summer"], "Autumn");
  const add = () =>
    ask("Choose a term", field("Term", terms()), "Add course", async (values) => {
      await call("PUT", `plan/${course.id}`, values);
      await refresh(`${course.title} was added to your plan.`);
    });
  return [
    h("p", {}, `Taught by ${course.teacher}, for ${course.credits} credits.`),
    h("p", {}, `Runs in: ${course.terms.join(", ")}.`),
    course.plannedFor
      ? h("p", {}, `In your plan for ${course.plannedFor}.`)
      : button("Add to my plan", add),
  ];
}

function syllabus(course) {
  if (!course.weeks?.length) return [h("p", {}, "The syllabus has not been published yet.")];
  return [
    h(
      "ol",
      {},
      course.weeks.map((topic) => h("li", {}, topic)),
    ),
  ];
}

function reviewFields(review) {
  const verdict = h("p", {}, VERDICTS[review.rating - 1]);
  const showVerdict = ({ target }) => (verdict.textContent = VERDICTS[target.value - 1]);
  const rating = select(
    { name: "rating", onchange: showVerdict },
    ["1", "2", "3", "4", "5"],
    String(review.rating),
  );
  const text = h("textarea", { name: "text", rows: 3, value: review.text });
  return [field("Your review", text), field("Rating out of 5", rating), verdict];
}

function reviews(course, refresh) {
  const change = (review) =>
    ask("Edit your review", reviewFields(review), "Save review", async (values) => {
      await call("PUT", `reviews/${review.id}`, values);
      await refresh("Your review was updated.");
    });
  const rows = course.reviews.map((review) =>
    card(
      grow(h("strong", {}, `${review.author}: ${review.rating} out of 5`), h("p", {}, review.text)),
      review.isMine && button("Edit review", () => change(review)),
    ),
  );
  return [
    rows.length > 0 ? h("ul", { className: "list" }, rows) : h("p", {}, "No reviews yet."),
    form(reviewFields({ rating: 3, text: "" }), "Post review", async (values) => {
      await call("POST", `courses/${course.id}/reviews`, values);
      await refresh("Your review was posted.");
    }),
  ];
}

const TABS = { overview, syllabus, reviews };

export function coursePage(course, refresh, asked) {
  const tab = Object.hasOwn(TABS, asked) ? asked : "overview";
  const links = Object.keys(TABS).map((name) =>
    h(
      "a",
      { href: `#/courses/${course.id}/${name}`, ariaCurrent: name === tab ? "page" : null },
      name[0].toUpperCase() + name.slice(1),
    ),
  );
  return [
    h("h1", {}, course.title),
    h("nav", { ariaLabel: "Course" }, links),
    ...TABS[tab](course, refresh),
  ];
}

function planList(plan, refresh) {
  if (!plan) return spinner();
  if (plan.length === 0) {
    return h("p", {}, "Your plan is empty. Add a course from the catalogue.");
  }
  const rows = plan.map((course) => {
    const move = busy(async ({ value }) => {
      const moved = await call("PUT", `plan/${course.id}`, { term: value });
      say(`${course.title} was moved to ${moved.term}.`);
    });
    const drop = () =>
      ask(
        `Remove ${course.title}?`,
        h("p", {}, "You can add it again later."),
        "Remove course",
        async () => {
          await call("DELETE", `plan/${course.id}`);
          await refresh(`${course.title} was removed.`);
        },
      );
    const term = select(
      { ariaLabel: `Term for ${course.title}`, onchange: move },
      course.terms,
      course.term,
    );
    return card(grow(courseLink(course)), term, button("Remove", drop));
  });
  return h("ul", { className: "list" }, rows);
}

export function planPage(plan, refresh) {
  const credits = plan.reduce((total, course) => total + course.credits, 0);
  return [
    h("h1", {}, "My plan"),
    h("p", {}, `${credits} credits planned this year.`),
    planList(plan, refresh),
  ];
}

function taskRow(task) {
  const path = `tasks/${task.id}`;
  const name = h("span", {}, task.name);
  const tick = busy(async ({ checked }) => {
    await call("PATCH", path, { isDone: checked });
    say(checked ? "The task is done." : "The task is open again.");
  });
  function rename() {
    const input = h("input", { name: "name", value: name.textContent });
    ask("Rename task", field("Task name", input), "Save", async (values) => {
      name.textContent = (await call("PATCH", path, values)).name;
      say("The task was saved.");
    });
  }
  const remove = () =>
    ask("Delete this task?", h("p", {}, name.textContent), "Delete task", async () => {
      await call("DELETE", path);
      row.remove();
      say("The task was deleted.");
    });
  const box = h("input", { type: "checkbox", checked: task.isDone, onchange: tick });
  const row = card(
    h("label", { className: "grow task" }, box, name),
    button("Rename", rename),
    button("Delete", remove),
  );
  return row;
}

export function tasksPage(tasks) {
  const list = h("ul", { className: "list" }, tasks.map(taskRow));
  const adder = form(
    field("New task", h("input", { name: "name" })),
    "Add task",
    async (values, node) => {
      list.append(taskRow(await call("POST", "tasks", values)));
      node.reset();
      say("The task was added.");
    },
  );
  return [h("h1", {}, "Tasks"), adder, list];
}
