// A route answers with a page, a `location` or some `json`. If it answers with nothing, that is a 404.
import { DAYS, PRICES } from "./data.mjs";
import { choice, esc, field, form, link, list, money, row, tabs } from "./markup.mjs";

export const NOT_FOUND = {
  status: 404,
  title: "Page not found",
  content: link("/", "Go to the schedule"),
};

const PLANS = Object.keys(PRICES);
const byId = (items, id) => items.find((item) => item.id === Number(id));
const bookingsOf = (data, id) => data.bookings.filter((booking) => booking.classId === id);
const statusOf = (member) => (member.frozenFor ? "Frozen" : "Active");
const refused = (page, error) => ({ ...page, status: 422, error });

// Classes

function schedule({ data, fields }) {
  const day = DAYS.includes(fields.day) ? fields.day : "All week";
  const shown = data.classes.filter((lesson) => day === "All week" || lesson.day === day);
  const rows = shown.map((lesson) => {
    const left = lesson.places - bookingsOf(data, lesson.id).length;
    return [
      link(`/classes/${lesson.id}`, lesson.name),
      `${lesson.day} ${lesson.time}`,
      `with ${lesson.coach}`,
      left > 0 ? `${left} places left` : "Full",
    ];
  });
  const days = tabs(["All week", ...DAYS], day, (name) =>
    DAYS.includes(name) ? `/?day=${name}` : "/",
  );
  return { title: "Class schedule", content: days + list(rows, "No classes on this day.") };
}

function attendance({ data, on }, lesson) {
  const booked = bookingsOf(data, lesson.id).slice(0, lesson.places);
  if (booked.length === 0 && !on.has("empty_roster")) return "No attendance to show.";
  const present = booked.filter((booking) => booking.isPresent).length;
  return `Attendance: ${Math.round((100 * present) / booked.length)}%`;
}

function classPage(call) {
  const { data, id, fields } = call;
  const lesson = byId(data.classes, id);
  if (!lesson) return null;
  const bookings = bookingsOf(data, id);
  const rows = bookings.map((booking, index) => [
    link(`/members/${booking.memberId}`, byId(data.members, booking.memberId).name),
    index < lesson.places
      ? `<label class="check"><input type="checkbox" autocomplete="off" data-booking="${booking.id}" ${booking.isPresent ? "checked" : ""}>Checked in</label>`
      : "On the waiting list",
    form(`/bookings/${booking.id}/remove`, '<button class="plain">Remove</button>', "inline"),
  ]);
  const members = choice(
    "Member",
    "member",
    [{ id: "", name: "Choose a member" }, ...data.members],
    fields.member,
  );
  const verb = bookings.length < lesson.places ? "Book a place" : "Join waiting list";
  return {
    title: lesson.name,
    content: `${row(`<span>${lesson.day} at ${lesson.time}, with ${lesson.coach}</span>`, '<button class="plain" id="copy">Copy link</button>')}
      <h2>Roster</h2><p id="attendance">${attendance(call, lesson)}</p>
      ${list(rows, "Nobody has booked yet.")}
      ${form(`/classes/${id}`, `${members}<button>${verb}</button>`)}`,
  };
}

function book(call) {
  const { data, on, id, fields } = call;
  const lesson = byId(data.classes, id);
  if (!lesson) return null;
  const member = byId(data.members, fields.member);
  const bookings = bookingsOf(data, id);
  if (!member) return refused(classPage(call), "Choose a member first.");
  if (member.frozenFor) return refused(classPage(call), "A frozen member cannot book.");
  if (bookings.some((booking) => booking.memberId === member.id)) {
    return refused(classPage(call), "That member is already on the roster.");
  }
  const isFull = bookings.length >= lesson.places;
  const into = isFull && on.has("waitlist_fails") ? lesson.waiting : data.bookings;
  into.push({ id: data.nextId++, classId: id, memberId: member.id, isPresent: false });
  return {
    location: `/classes/${id}`,
    flash: isFull ? "Added to the waiting list." : "Place booked.",
  };
}

function removeBooking({ data, id }) {
  const booking = byId(data.bookings, id);
  if (!booking) return { location: "/", flash: "That booking was already removed." };
  data.bookings = data.bookings.filter((other) => other !== booking);
  return { location: `/classes/${booking.classId}`, flash: "Booking removed." };
}

function checkIn(call) {
  const { data, on, id, fields } = call;
  const booking = byId(data.bookings, id);
  if (!booking) return null;
  const changed = on.has("check_in_unsaved") ? structuredClone(data) : data;
  byId(changed.bookings, id).isPresent = fields.present === "true";
  return { json: attendance({ data: changed, on }, byId(data.classes, booking.classId)) };
}

// Members

function membersPage({ data, on, fields: { q = "", status = "Any" } }) {
  const shown = data.members
    .filter((member) => member.name.toLowerCase().includes(q.trim().toLowerCase()))
    .filter((member) => status === "Any" || statusOf(member) === status);
  const rows = shown.map((member) => [
    link(`/members/${member.id}`, member.name),
    esc(member.email),
    member.plan,
    statusOf(member),
  ]);
  const nobody = q ? `No member matches “${on.has("search_markup") ? q : esc(q)}”.` : "No members.";
  return {
    title: "Members",
    content: `${row(link("/join", "Add a member"))}
      <form class="filters" role="search">${field("Search by name", "q", q, 'type="search"')}
      ${choice("Status", "status", ["Any", "Active", "Frozen"], status)}<button>Search</button></form>
      ${list(rows, nobody)}`,
  };
}

function contactFields({ name, email }) {
  return (
    field("Full name", "name", name, 'required maxlength="80"') +
    field("Email", "email", email, 'required inputmode="email" maxlength="120"')
  );
}

function contactError(data, { name = "", email = "" }, id) {
  if (!name.trim()) return "Enter the member's name.";
  if (!/^\S+@\S+\.\S+$/.test(email)) return "Enter an email address, such as kim@example.com.";
  const isTaken = data.members.some((other) => other.email === email && other.id !== id);
  return isTaken ? "Another member has that email address." : "";
}

function membership(member, on) {
  const path = `/members/${member.id}/freeze`;
  if (member.frozenFor) {
    return form(path, `<p>Frozen for ${esc(member.frozenFor)}.</p><button>Unfreeze</button>`);
  }
  const isStuck = on.has("freeze_stuck");
  const cancel = `<button type="button" class="plain" data-close="${isStuck ? "pause" : "freeze"}">Cancel</button>`;
  const lengths = choice("Length", "length", ["1 month", "2 months", "3 months"]);
  return `${row(`<span>${member.plan} plan, ${money(PRICES[member.plan])} a month</span>`, '<button class="plain" data-open="freeze">Freeze membership</button>')}
    <dialog id="freeze" aria-labelledby="freeze-title" ${isStuck ? 'closedby="none"' : ""}>
    <h2 id="freeze-title">Freeze this membership?</h2>
    ${form(path, lengths + row(cancel, "<button>Freeze</button>"), "")}</dialog>`;
}

function memberPage({ data, on, id, fields }, typed) {
  const member = byId(data.members, id);
  if (!member) return null;
  const values = { ...member, ...typed };
  const goals = `<label>Training goals<textarea name="goals" rows="3" maxlength="500">${esc(values.goals)}</textarea></label>`;
  const booked = data.bookings
    .filter((booking) => booking.memberId === id)
    .map((booking) => byId(data.classes, booking.classId));
  const panels = {
    Profile:
      membership(member, on) +
      form(`/members/${id}`, `${contactFields(values)}${goals}<button>Save profile</button>`),
    Classes: list(
      booked.map((lesson) => [
        link(`/classes/${lesson.id}`, lesson.name),
        `${lesson.day} ${lesson.time}`,
      ]),
      "No classes booked.",
    ),
  };
  const tab = fields.tab === "Classes" ? "Classes" : "Profile";
  return {
    title: member.name,
    content: tabs(Object.keys(panels), tab, (name) => `/members/${id}?tab=${name}`) + panels[tab],
  };
}

function saveMember(call) {
  const { data, on, id, fields } = call;
  const member = byId(data.members, id);
  if (!member) return null;
  const { name, email, goals } = fields;
  const error = contactError(data, fields, id);
  if (error) {
    return refused(
      memberPage(call, on.has("goals_lost") ? { name, email } : { name, email, goals }),
      error,
    );
  }
  Object.assign(member, { name: name.trim(), email, goals });
  return { location: `/members/${id}`, flash: "Profile saved." };
}

function freeze({ data, id, fields }) {
  const member = byId(data.members, id);
  if (!member) return null;
  member.frozenFor = fields.length ?? "";
  return {
    location: `/members/${id}`,
    flash: member.frozenFor ? "Membership frozen." : "Membership resumed.",
  };
}

// Joining

function detailsStep(values) {
  return {
    title: "New member: details",
    content: `<p class="muted">Step 1 of 3</p>${form("/join", `${contactFields(values)}<button>Continue</button>`)}`,
  };
}

function saveDetails({ data, fields }) {
  const error = contactError(data, fields);
  if (error) return refused(detailsStep(fields), error);
  data.draft = { plan: "Standard", ...data.draft, name: fields.name.trim(), email: fields.email };
  return { location: "/join/plan" };
}

function planStep({ data }) {
  if (!data.draft) return { location: "/join" };
  const options = PLANS.map((id) => ({ id, name: `${id}, ${money(PRICES[id])} a month` }));
  const content =
    choice("Plan", "plan", options, data.draft.plan) +
    row(link("/join", "Back"), "<button>Continue</button>");
  return {
    title: "New member: plan",
    content: `<p class="muted">Step 2 of 3</p>${form("/join/plan", content)}`,
  };
}

function savePlan({ data, fields }) {
  if (!data.draft) return { location: "/join" };
  if (PLANS.includes(fields.plan)) data.draft.plan = fields.plan;
  return { location: "/join/review" };
}

function reviewStep({ data, on }) {
  if (!data.draft && !on.has("back_to_review")) return { location: "/members" };
  const { name, email, plan } = data.draft;
  const content = `<p>${esc(name)} (${esc(email)}) joins on the ${plan} plan.</p>${row(link("/join/plan", "Back"), "<button>Create membership</button>")}`;
  return {
    title: "New member: review",
    content: `<p class="muted">Step 3 of 3</p>${form("/join/review", content)}`,
  };
}

function finishJoining({ data }) {
  if (!data.draft) return { location: "/join" };
  const member = { ...data.draft, id: data.nextId++, goals: "", frozenFor: "" };
  data.members.push(member);
  data.draft = null;
  return { location: `/members/${member.id}`, flash: "Membership created." };
}

// Payments

function paymentsPage({ data, fields }) {
  const rows = data.payments.map((payment) => [
    esc(byId(data.members, payment.memberId).name),
    money(payment.amount),
    esc(payment.method),
    esc(payment.reference),
  ]);
  const total = data.payments.reduce((sum, payment) => sum + payment.amount, 0);
  const inputs = [
    choice("Member", "member", data.members, fields.member),
    field("Amount", "amount", fields.amount, 'type="number" step="0.01" required'),
    choice("Method", "method", ["Card", "Cash", "Transfer"], fields.method),
    field("Reference", "reference", fields.reference, 'maxlength="80"'),
  ];
  return {
    title: "Payments",
    content: `${row(`<span>Taken this month: ${money(total)}</span>`, '<button class="plain" disabled>Close the month</button>', '<span class="muted">A month can be closed on its last day.</span>')}
      ${list(rows, "No payments yet.")}<h2>New payment</h2>
      ${form("/payments", `${inputs.join("")}<button>Record payment</button>`, "card background")}`,
  };
}

function recordPayment(call) {
  const { data, fields } = call;
  const member = byId(data.members, fields.member);
  const amount = Number(fields.amount);
  if (!member) return refused(paymentsPage(call), "Choose a member first.");
  if (!(amount > 0 && amount <= 5000)) {
    return refused(paymentsPage(call), "Enter an amount from $0.01 to $5,000.");
  }
  data.payments.push({
    memberId: member.id,
    amount,
    method: fields.method,
    reference: fields.reference,
  });
  return { location: "/payments", flash: "Payment recorded." };
}

export const routes = {
  "GET /": schedule,
  "GET /classes/:id": classPage,
  "POST /classes/:id": book,
  "POST /bookings/:id/remove": removeBooking,
  "POST /bookings/:id/check-in": checkIn,
  "GET /members": membersPage,
  "GET /members/:id": memberPage,
  "POST /members/:id": saveMember,
  "POST /members/:id/freeze": freeze,
  "GET /join": ({ data }) => detailsStep(data.draft ?? {}),
  "POST /join": saveDetails,
  "GET /join/plan": planStep,
  "POST /join/plan": savePlan,
  "GET /join/review": reviewStep,
  "POST /join/review": finishJoining,
  "GET /payments": paymentsPage,
  "POST /payments": recordPayment,
};
