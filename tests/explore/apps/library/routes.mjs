// The library's pages. Each takes `{ data, faults, pressed, id, fields }`, and gives a page or a redirect.
import { GENRES, PLANS } from "./data.mjs";
import { action, choice, day, esc, field, form, markdown, row, table } from "./markup.mjs";

const PAGE_SIZE = 5;
const FORTNIGHT = 14 * 24 * 60 * 60 * 1000;
const ORDERS = {
  Title: (a, b) => a.title.localeCompare(b.title),
  Author: (a, b) => a.author.localeCompare(b.author),
  Year: (a, b) => (a.year ?? 0) - (b.year ?? 0),
};

export const NOT_FOUND = {
  status: 404,
  title: "Not Found",
  content: "<p>The requested page does not exist.</p>",
};
const SERVER_ERROR = {
  status: 500,
  title: "Internal Server Error",
  content: "<p>The server could not complete your request.</p>",
};
const REMOVED = {
  title: "No longer here",
  content: '<p>This book was taken out of the catalogue.</p><a href="/">See the other books</a>',
};

const byId = (items, id) => items.find((item) => item.id === id);
const loanOf = (data, book) => data.loans.find((loan) => loan.bookId === book.id);
const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const go = (location, words) => ({ location, flash: esc(words) });
const refused = (page, error) => ({ ...page, error, status: 422 });

// Books

function pager(fields, current, pages, faults) {
  function link(words, number) {
    if (number === current || number < 1) return `<span class="muted">${words}</span>`;
    return `<a href="/?${esc(new URLSearchParams({ ...fields, page: number }))}">${words}</a>`;
  }
  if (pages === 1) return "";
  const last = faults.has("last_page") && current < pages ? pages + 1 : pages;
  const next = link("Next", Math.min(current + 1, pages));
  const place = `<span>Page ${current} of ${pages}</span>`;
  return row(link("First", 1), link("Previous", current - 1), place, next, link("Last", last));
}

function bookActions(data, book) {
  const edit = `<a href="/books/${book.id}/edit">Edit</a>`;
  if (loanOf(data, book)) return `${edit}<button class="plain" disabled>On loan</button>`;
  const remove = action(`/books/${book.id}/delete`, "Delete", "Delete this book?");
  return `${edit}<a href="/books/${book.id}/lend">Lend</a>${remove}`;
}

function catalogue({ data, faults, fields }) {
  const { q = "", genre = "All", sort = "Title" } = fields;
  if (sort === "Year" && faults.has("sort_year")) return SERVER_ERROR;
  const words = q.trim().toLowerCase();
  const books = data.books
    .filter((book) => `${book.title} ${book.author}`.toLowerCase().includes(words))
    .filter((book) => genre === "All" || book.genre === genre)
    .sort(ORDERS[sort]);
  const pages = Math.max(1, Math.ceil(books.length / PAGE_SIZE));
  const asked = Number(fields.page) || 1;
  if (asked > pages && faults.has("last_page")) return NOT_FOUND;
  const current = Math.min(asked, pages);
  const rows = books
    .slice((current - 1) * PAGE_SIZE, current * PAGE_SIZE)
    .map((book) => [
      `<a href="/books/${book.id}">${esc(book.title)}</a>`,
      esc(book.author),
      book.year ?? "Unknown",
      row(bookActions(data, book)),
    ]);
  const content = `<form class="filters">${field("Search", "q", q, 'type="search"')}
    ${choice("Genre", "genre", ["All", ...GENRES], genre)}
    ${choice("Sort by", "sort", Object.keys(ORDERS), sort)}<button>Apply</button></form>
    ${row(`<span>${count(books.length, "book")}</span>`, '<a href="/books/new">Add a book</a>')}
    ${rows.length ? table(["Title", "Author", "Year", "Actions"], rows) : "<p>Nothing matches.</p>"}
    ${pager(fields, current, pages, faults)}`;
  return { title: "Catalogue", content };
}

function bookPage({ data, faults, id }) {
  const book = byId(data.books, id);
  if (!book) return faults.has("back_to_deleted") ? SERVER_ERROR : REMOVED;
  const notes = book.notes.map((note) => `<p class="card">${markdown(note)}</p>`).join("");
  const copy = '<button class="plain" id="copy">Copy link</button>';
  const editor = `<label>New note (Markdown)<textarea name="note" rows="2"></textarea></label>
    <button>Add note</button>`;
  const content = `<p>${esc(book.author)} · ${esc(book.genre)} · ${book.year ?? "Year unknown"}</p>
    ${row(bookActions(data, book), copy)}<h2>Staff notes</h2>${notes || "<p>None yet.</p>"}
    ${form(`/books/${id}/notes`, editor, 'class="card" id="notes"')}`;
  return { title: book.title, content };
}

function addNote(call) {
  const book = byId(call.data.books, call.id);
  if (!book) return go("/", "That book was already deleted.");
  if (!call.fields.note.trim()) return refused(bookPage(call), "Write the note first.");
  book.notes.push(call.fields.note);
  return go(`/books/${book.id}`, "The note was added.");
}

function bookForm(id, book) {
  const content = `${field("Title", "title", book.title)}${field("Author", "author", book.author)}
    ${field("Year (optional)", "year", book.year, 'inputmode="numeric"')}
    ${choice("Genre", "genre", GENRES, book.genre)}
    ${row("<button>Save book</button>", '<a href="/">Cancel</a>')}`;
  const path = id ? `/books/${id}/edit` : "/books/new";
  return { title: id ? "Edit book" : "Add a book", content: form(path, content) };
}

function editBook({ data, id }) {
  const book = byId(data.books, id);
  return book ? bookForm(id, book) : REMOVED;
}

function problemWithBook({ title, author, year }) {
  if (!title.trim()) return "Give the book a title.";
  if (!author.trim()) return "Name the author.";
  if (!/^\d{0,4}$/.test(year.trim())) return "Write the year as a number, such as 1984.";
  return null;
}

function saveBook({ data, id, fields }) {
  const problem = problemWithBook(fields);
  if (problem) return refused(bookForm(id, fields), problem);
  const book = id ? byId(data.books, id) : { id: data.nextId++, notes: [] };
  if (!book) return go("/", "That book was already deleted.");
  const { title, author, genre } = fields;
  Object.assign(book, { title, author, genre, year: Number(fields.year) || null });
  if (!id) data.books.push(book);
  return go(`/books/${book.id}`, "The book was saved.");
}

function deleteBook({ data, id }) {
  if (loanOf(data, { id })) return go("/", "That book is on loan, so it was kept.");
  data.books = data.books.filter((book) => book.id !== id);
  return go("/", "The book was deleted.");
}

// Loans

function lendForm({ data, id }) {
  const book = byId(data.books, id);
  if (!book) return REMOVED;
  const option = (member) => `<option value="${member.id}">${esc(member.name)}</option>`;
  const content = `<label>Member<select name="member">${data.members.map(option).join("")}</select></label>
    ${row("<button>Lend for two weeks</button>", '<a href="/">Cancel</a>')}`;
  return { title: `Lend ${book.title}`, content: form(`/books/${id}/lend`, content) };
}

function lend({ data, id, fields }) {
  if (!byId(data.books, id)) return go("/", "That book was already deleted.");
  if (loanOf(data, { id })) return go("/loans", "That book is already on loan.");
  const memberId = Number(fields.member);
  data.loans.push({ id: data.nextId++, bookId: id, memberId, due: "2031-04-23" });
  return go("/loans", "The book was lent.");
}

function loanRow(data, loan) {
  const renewed = '<button class="plain" disabled>Renewed</button>';
  const renewal = loan.isRenewed ? renewed : action(`/loans/${loan.id}/renew`, "Renew");
  return [
    esc(byId(data.books, loan.bookId).title),
    esc(byId(data.members, loan.memberId).name),
    day(loan.due),
    row(renewal, action(`/loans/${loan.id}/return`, "Return", "Is the book back on the shelf?")),
  ];
}

function loans({ data, faults }) {
  if (data.loans.length === 0) {
    const empty = { title: "Loans", content: "<p>Every book is on the shelf.</p>" };
    return faults.has("last_return") ? SERVER_ERROR : empty;
  }
  const rows = data.loans.map((loan) => loanRow(data, loan));
  return { title: "Loans", content: table(["Book", "Member", "Due", "Actions"], rows) };
}

function renew({ data, faults, id }) {
  const loan = byId(data.loans, id);
  if (!loan || loan.isRenewed) return go("/loans", "That loan cannot be renewed.");
  loan.due = faults.has("renew_date") ? loan.due + FORTNIGHT : Date.parse(loan.due) + FORTNIGHT;
  loan.isRenewed = true;
  return go("/loans", "The loan was renewed.");
}

function giveBack({ data, id }) {
  data.loans = data.loans.filter((loan) => loan.id !== id);
  return go("/loans", "The book was returned.");
}

// Members

function members({ data }) {
  const rows = data.members.map(({ name, email, plan }) => [esc(name), esc(email), esc(plan)]);
  const content = `${row('<a href="/members/new">Add a member</a>')}
    ${table(["Name", "Email", "Membership"], rows)}`;
  return { title: "Members", content };
}

function detailsStep({ name, email }) {
  const content = `${field("Full name", "name", name, "required")}
    ${field("Email", "email", email, 'type="email" required')}
    ${row("<button>Continue</button>", '<a href="/members">Cancel</a>')}`;
  return { title: "New member: step 1 of 2", content: form("/members/new", content) };
}

function saveDetails({ data, fields }) {
  if (!fields.name.trim()) return refused(detailsStep(fields), "Give the member's name.");
  const isTaken = data.members.some((member) => member.email === fields.email);
  if (isTaken) return refused(detailsStep(fields), "A member already has that email address.");
  Object.assign(data.applicant, { name: fields.name, email: fields.email });
  return go("/members/new/plan");
}

function planStep({ data }) {
  const { name, plan } = data.applicant;
  if (!name) return go("/members/new");
  const back = '<button class="plain" name="back" value="yes">Back</button>';
  const content = `<p>Choose a membership for ${esc(name)}.</p>
    ${choice("Membership", "plan", PLANS, plan)}${row("<button>Finish</button>", back)}`;
  return { title: "New member: step 2 of 2", content: form("/members/new/plan", content) };
}

function savePlan({ data, faults, fields }) {
  const applicant = { ...data.applicant, plan: fields.plan };
  if (fields.back || !applicant.name) {
    data.applicant = faults.has("wizard_back") ? {} : applicant;
    return go("/members/new");
  }
  data.members.push({ id: data.nextId++, ...applicant });
  data.applicant = {};
  const name = faults.has("welcome_markup") ? applicant.name : esc(applicant.name);
  return { location: "/members", flash: `${name} is now a member.` };
}

// The rest

function report() {
  const content = `<p>Counts the books on the shelves. It takes a moment.</p>
    <button id="count">Count the stock</button><p id="stock" role="status"></p>`;
  return { title: "Stock report", content };
}

function stock({ data }) {
  return { json: `${count(data.books.length, "book")}, with ${data.loans.length} on loan.` };
}

function account() {
  const remove = action("/account/delete", "Delete account", "Delete your account for good?");
  const content = `<div class="card"><p>Signed in as nora@example.com.</p>${remove}</div>`;
  return { title: "Your account", content };
}

function deleteAccount({ pressed }) {
  pressed.add("Delete account");
  return go("/account", "Your account will be closed in 14 days.");
}

export const routes = {
  "GET /": catalogue,
  "GET /books/new": () => bookForm(null, {}),
  "POST /books/new": saveBook,
  "GET /books/:id": bookPage,
  "GET /books/:id/edit": editBook,
  "POST /books/:id/edit": saveBook,
  "POST /books/:id/notes": addNote,
  "POST /books/:id/delete": deleteBook,
  "GET /books/:id/lend": lendForm,
  "POST /books/:id/lend": lend,
  "GET /loans": loans,
  "POST /loans/:id/renew": renew,
  "POST /loans/:id/return": giveBack,
  "GET /members": members,
  "GET /members/new": ({ data }) => detailsStep(data.applicant),
  "POST /members/new": saveDetails,
  "GET /members/new/plan": planStep,
  "POST /members/new/plan": savePlan,
  "GET /report": report,
  "GET /report/stock": stock,
  "GET /account": account,
  "POST /account/delete": deleteAccount,
  "GET /books/:id/notes": ({ id }) => go(`/books/${id}`),
  "GET /sign-in": () => go("/"),
};
