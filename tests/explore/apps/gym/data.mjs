export const DAYS = ["Monday", "Wednesday", "Saturday"];
export const PRICES = { "Off-peak": 24, Standard: 39, Unlimited: 59 };

const MEMBERS = [
  ["Dana Whitfield", "dana@example.com", "Unlimited", "Deadlift 100 kg by June."],
  ["Marco Ruiz", "marco@example.com", "Standard", ""],
  ["Aiko Tanaka", "aiko@example.com", "Off-peak", "Recover from a knee injury."],
  ["Femi Adeyemi", "femi@example.com", "Standard", ""],
];

const CLASSES = [
  ["Sunrise Yoga", "Monday", "07:00", "Lena", 12],
  ["Barbell Basics", "Monday", "18:00", "Omar", 8],
  ["Reformer Pilates", "Wednesday", "12:30", "Lena", 2],
  ["Spin 45", "Wednesday", "19:00", "Kit", 16],
  ["Boxing Circuit", "Saturday", "10:00", "Omar", 10],
];

const BOOKINGS = [
  [1, 1],
  [1, 3],
  [2, 2],
  [3, 1],
  [3, 3],
  [4, 4],
  [4, 2],
  [5, 1],
];

export function freshData() {
  return {
    nextId: 100,
    members: MEMBERS.map(([name, email, plan, goals], index) => ({
      id: index + 1,
      name,
      email,
      plan,
      goals,
      frozenFor: index === 3 ? "1 month" : "",
    })),
    classes: CLASSES.map(([name, day, time, coach, places], index) => ({
      id: index + 1,
      name,
      day,
      time,
      coach,
      places,
    })),
    bookings: BOOKINGS.map(([classId, memberId], index) => ({
      id: index + 1,
      classId,
      memberId,
      isPresent: false,
    })),
    payments: [
      { memberId: 1, amount: 59, method: "Card", reference: "March dues" },
      { memberId: 2, amount: 39, method: "Cash", reference: "March dues" },
    ],
    draft: null,
    flash: "",
    answered: new Map(),
  };
}
