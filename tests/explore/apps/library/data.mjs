export const GENRES = ["Fiction", "History", "Science", "Poetry"];
export const PLANS = ["Adult", "Student", "Family"];

const BOOKS = [
  ["A Room with a View", "E. M. Forster", "Fiction", 1908],
  ["Beowulf", "Anonymous", "Poetry", null],
  ["Cosmos", "Carl Sagan", "Science", 1980],
  ["Emma", "Jane Austen", "Fiction", 1815],
  ["Leaves of Grass", "Walt Whitman", "Poetry", 1855],
  ["Middlemarch", "George Eliot", "Fiction", 1871],
  ["Rejecting the null hypothesis", "Ines Barros", "Science", 2011],
  ["Silent Spring", "Rachel Carson", "Science", 1962],
  ["SPQR", "Mary Beard", "History", 2015],
  ["The Guns of August", "Barbara Tuchman", "History", 1962],
  ["The Silk Roads", "Peter Frankopan", "History", 2015],
  ["Wuthering Heights", "Emily Brontë", "Fiction", 1847],
];

function toBook([title, author, genre, year], index) {
  const notes = index === 0 ? ["The **spine** is loose, so lend it with care."] : [];
  return { id: index + 1, title, author, genre, year, notes };
}

export function freshData() {
  return {
    nextId: 100,
    books: BOOKS.map(toBook),
    members: [
      { id: 1, name: "Amara Okafor", email: "amara@example.com", plan: "Adult" },
      { id: 2, name: "Tomas Lind", email: "tomas@example.com", plan: "Student" },
      { id: 3, name: "Priya Nair", email: "priya@example.com", plan: "Family" },
    ],
    loans: [
      { id: 1, bookId: 3, memberId: 1, due: "2031-04-09", isRenewed: false },
      { id: 2, bookId: 6, memberId: 2, due: "2031-04-16", isRenewed: false },
    ],
    applicant: {},
    flash: "",
    answered: new Map(),
  };
}
