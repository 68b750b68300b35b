const TERMS = ["Autumn", "Spring", "Summer"];

export function seed() {
  const course = (id, title, teacher, credits, terms, weeks) => ({
    id,
    title,
    teacher,
    credits,
    terms,
    weeks,
  });
  return {
    courses: [
      course(
        1,
        "Linear Algebra",
        "Dr Ines Varga",
        6,
        ["Autumn", "Spring"],
        ["Vectors", "Matrices", "Eigenvalues"],
      ),
      course(
        2,
        "Urban Ecology",
        "Dr Sam Whitlock",
        4,
        ["Spring", "Summer"],
        ["Habitats", "Rivers", "Field trip"],
      ),
      course(3, "Documentary Film", "Noor Haddad", 3, ["Summer"], null),
      course(4, "Microeconomics", "Prof. Leo Brandt", 5, TERMS, [
        "Demand",
        "Firms",
        "Market failure",
      ]),
    ],
    plan: [{ id: 4, term: "Autumn" }],
    reviews: [
      {
        id: 1,
        courseId: 1,
        author: "Mika",
        rating: 4,
        text: "Hard, but well taught.",
        isMine: false,
      },
    ],
    tasks: [
      { id: 2, name: "Meet my adviser", isDone: false },
      { id: 3, name: "Order the textbooks", isDone: true },
    ],
    nextId: 4,
  };
}

const GONE = { status: 404, error: "That no longer exists." };
const refusal = (error) => ({ status: 422, error });
const byId = (items, id) => items.find((item) => item.id === id);

function remove(db, table, id) {
  db[table] = db[table].filter((item) => item.id !== id);
  return {};
}

export const api = {
  "GET /api/courses": ({ db }) => db.courses,
  "GET /api/courses/:id": ({ db, id }) => {
    const course = byId(db.courses, id);
    if (!course) return GONE;
    const reviews = db.reviews.filter(({ courseId }) => courseId === id);
    return { ...course, reviews, plannedFor: byId(db.plan, id)?.term };
  },

  "GET /api/plan": ({ db }) =>
    db.plan.map((entry) => ({ ...byId(db.courses, entry.id), ...entry })),
  "PUT /api/plan/:id": ({ db, id, body: { term } }) => {
    const course = byId(db.courses, id);
    if (!course) return GONE;
    if (!course.terms.includes(term))
      return refusal(`${course.title} runs only in ${course.terms.join(" and ")}.`);
    if (!byId(db.plan, id)) db.plan.push({ id });
    return Object.assign(byId(db.plan, id), { term });
  },
  "DELETE /api/plan/:id": ({ db, id }) => remove(db, "plan", id),

  "POST /api/courses/:id/reviews": ({ db, id, body }) => {
    const text = body.text?.trim();
    if (!text) return refusal("Write a few words about the course.");
    db.reviews.push({
      id: db.nextId++,
      courseId: id,
      author: "You",
      rating: Number(body.rating),
      text,
      isMine: true,
    });
    return {};
  },
  "PUT /api/reviews/:id": ({ db, on, id, body }) => {
    if (!byId(db.reviews, id)?.isMine) return GONE;
    const text = body.text?.trim();
    if (!text) return refusal("Write a few words about the course.");
    const review = byId(db.reviews, on.has("review_edit") ? body.id : id);
    return Object.assign(review, { text, rating: Number(body.rating) });
  },

  "GET /api/tasks": ({ db }) => db.tasks,
  "POST /api/tasks": ({ db, body }) => {
    if (!body.name?.trim()) return refusal("Give the task a name.");
    db.tasks.push({ id: db.nextId++, name: body.name.trim(), isDone: false });
    return db.tasks.at(-1);
  },
  "PATCH /api/tasks/:id": ({ db, on, id, body }) => {
    const task = byId(db.tasks, id);
    if (!task) return GONE;
    if ("isDone" in body) return Object.assign(task, { isDone: Boolean(body.isDone) });
    if (!body.name?.trim()) return refusal("Give the task a name.");
    return Object.assign(on.has("rename_unsaved") ? { ...task } : task, { name: body.name.trim() });
  },
  "DELETE /api/tasks/:id": ({ db, id }) => remove(db, "tasks", id),
};
