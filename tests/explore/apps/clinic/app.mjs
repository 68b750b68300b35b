// Willowbank Clinic: appointment booking in Vue, with a JSON backend that takes 100 to 300 ms.
import { setTimeout as sleep } from "node:timers/promises";
import { find, isDate, isEmail, Refusal, serve, text, validate } from "../kanban/serve.mjs";

export const faults = {
  dismiss_is_dead: {
    kind: "dead-control",
    lines: 1,
    what: "the notice on the home page cannot be dismissed",
  },
  profile_forgets: {
    kind: "text-lost",
    lines: 2,
    what: "a refused profile form forgets what was typed",
  },
  thread_blanks: {
    kind: "blank",
    lines: 2,
    what: "a message with no reply opens as an empty page",
  },
  no_slots_spins: {
    kind: "spinner",
    lines: 3,
    what: "the times of Dr Lindqvist, who has none, load for ever",
  },
  summary_stuck: {
    kind: "stuck-dialog",
    lines: 4,
    what: "a past visit's summary cannot be closed",
  },
  subject_spills: {
    kind: "overflow",
    lines: 4,
    what: "a long subject runs out of the list of messages",
  },
  reschedule_500: {
    kind: "server-error",
    lines: 5,
    what: "rescheduling an appointment answers 500",
  },
  booked_undefined: {
    kind: "junk-text",
    lines: 7,
    what: "a booking's confirmation says: with undefined",
  },
};

const SERVICES = [
  { id: "gp", name: "General consultation", minutes: 15 },
  { id: "blood", name: "Blood test", minutes: 10 },
  { id: "travel", name: "Travel vaccination", minutes: 20 },
];
const CLINICIANS = [
  { id: "amara", name: "Dr Amara Osei", times: ["09:00", "11:30", "14:15"] },
  { id: "ben", name: "Dr Ben Null", times: ["10:00", "15:45"] },
  { id: "eva", name: "Dr Eva Lindqvist", times: [] },
];

const day = (fromToday) => new Date(Date.now() + fromToday * 864e5).toISOString().slice(0, 10);
const required = (value, message, max) =>
  !value ? message : value.length > max && `Use ${max} characters or fewer.`;
const badPhone = (phone) =>
  !/^\+?[\d ()-]{7,20}$/.test(phone) && "Enter a phone number, such as 020 7946 0123.";

const seed = () => ({
  session: "active",
  profile: {
    name: "Jo Marsh",
    email: "jo@example.test",
    phone: "020 7946 0123",
    born: "1988-06-21",
  },
  appointments: [
    {
      id: 1,
      service: "gp",
      clinician: "amara",
      at: `${day(2)}T11:30`,
      reason: "Follow-up on knee pain",
    },
    { id: 2, service: "blood", clinician: "ben", at: `${day(9)}T10:00`, reason: "Annual check" },
    {
      id: 3,
      service: "gp",
      clinician: "eva",
      at: `${day(-30)}T09:00`,
      reason: "Knee pain",
      summary: "The cause is as yet undefined. Rest the knee, and come back in a month.",
    },
  ],
  messages: [
    {
      id: 1,
      subject: "Fasting before my blood test",
      body: "Do I need to fast?",
      reply: { from: "Dr Ben Null", body: "Yes, for eight hours. Water is fine." },
    },
    {
      id: 2,
      subject: "Repeat prescription",
      body: "Could I have another inhaler, please?",
      reply: null,
    },
  ],
});

export function createApp(on) {
  const pressed = new Set();
  let db = seed();
  let nextId = 100;
  let calls = 0;

  const slots = (clinician) =>
    [1, 2]
      .flatMap((ahead) => find(CLINICIANS, clinician).times.map((time) => `${day(ahead)}T${time}`))
      .filter((at) => !db.appointments.some((booked) => booked.at === at));
  function checkFree(clinician, at) {
    if (!slots(clinician).includes(at))
      throw new Refusal(409, "That time has just been taken. Please choose another.");
  }
  const expand = (appointment) => ({
    ...appointment,
    service: find(SERVICES, appointment.service),
    clinician: find(CLINICIANS, appointment.clinician),
  });

  const api = {
    "GET /api/me": () => ({
      session: db.session,
      profile: db.profile,
      services: SERVICES,
      clinicians: CLINICIANS,
    }),
    "PUT /api/me": ({ body }) => {
      const [name, email, phone, born] = [body.name, body.email, body.phone, body.born].map(text);
      validate({
        name: required(name, "Enter your name.", 80),
        email: !isEmail(email) && "Enter an email address, such as jo@example.com.",
        phone: badPhone(phone),
        born: !(isDate(born) && born >= "1900" && born <= day(0)) && "Enter a date in the past.",
      });
      return (db.profile = { name, email, phone, born });
    },
    "DELETE /api/me": () => {
      pressed.add("Delete account");
      db.session = "deleted";
    },
    "POST /api/sign-out": () => {
      pressed.add("Sign out");
      db.session = "signed-out";
    },
    "POST /api/sign-in": () =>
      void (db = db.session === "deleted" ? seed() : { ...db, session: "active" }),
    "GET /api/clinicians/:id/slots": ({ id }) => slots(id),
    "GET /api/appointments": () =>
      db.appointments.map(expand).sort((a, b) => a.at.localeCompare(b.at)),
    "POST /api/appointments": ({ body }) => {
      pressed.add("Confirm booking");
      const { service, clinician, at } = body;
      const reason = text(body.reason);
      validate({
        reason: required(reason, "Give a reason.", 500),
        phone: badPhone(text(body.phone)),
      });
      checkFree(clinician, at);
      const appointment = {
        id: nextId++,
        service: find(SERVICES, service).id,
        clinician,
        at,
        reason,
      };
      db.appointments.push(appointment);
      return on.has("booked_undefined") ? appointment : expand(appointment);
    },
    "PATCH /api/appointments/:id": ({ id, body }) => {
      const appointment = find(db.appointments, id);
      checkFree(appointment.clinician, body.at);
      if (on.has("reschedule_500")) appointment.history.push(appointment.at);
      appointment.at = body.at;
    },
    "DELETE /api/appointments/:id": ({ id }) => {
      pressed.add("Cancel appointment");
      db.appointments = db.appointments.filter((each) => String(each.id) !== id);
    },
    "GET /api/messages": () => db.messages,
    "POST /api/messages": ({ body }) => {
      pressed.add("Send message");
      const message = {
        id: nextId++,
        subject: text(body.subject),
        body: text(body.body),
        reply: null,
      };
      validate({
        subject: required(message.subject, "Enter a subject.", 400),
        body: required(message.body, "Write your message.", 2000),
      });
      db.messages.unshift(message);
    },
    "GET /api/wait": async () => {
      await sleep(1300);
      return { minutes: 25 };
    },
  };
  const late = (run) => async (request) => {
    await sleep(100 + ((calls++ * 73) % 201));
    return run(request);
  };

  const handle = serve({
    name: "clinic",
    title: "Willowbank Clinic",
    pages: /^\/(book|appointments|messages(\/\d+)?|profile)?$/,
    globals: () => ({ FAULTS: [...on] }),
    articles: {
      "/privacy": [
        "Privacy notice",
        "<p>Your records are seen only by the people who care for you.</p>",
      ],
    },
    routes: {
      "POST /reset": () => void (db = seed()),
      ...Object.fromEntries(Object.entries(api).map(([route, run]) => [route, late(run)])),
    },
  });
  return { handle, pressed };
}
