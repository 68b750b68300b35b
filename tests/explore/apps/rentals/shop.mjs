import { each, esc, facts, missing, nonce, options, pounds } from "./html.mjs";

const COVER_RATE = 3;
const TOOLS = [
  { id: 1, name: "Hammer drill", group: "Building", rate: 14, about: "Comes with five bits." },
  { id: 2, name: "Cement mixer", group: "Building", rate: 22, about: "Holds 90 litres." },
  { id: 3, name: "Hedge trimmer", group: "Garden", rate: 12, about: "Cordless, two batteries." },
  { id: 4, name: "Floor sander", group: "Decorating", rate: 35, about: "Belts sold separately." },
];

export function openShop() {
  const rental = (id, tool, customer, state, daysLate = 0) => ({
    id,
    tool: TOOLS[tool],
    customer,
    state,
    daysLate,
    phone: `07700 900${id}`,
    days: 3,
    cover: false,
    job: "",
    notes: [],
  });
  return {
    rentals: [
      rental(101, 0, "Priya Raman", "Out"),
      rental(102, 3, "Tom Okafor", "Overdue", 2),
      rental(103, 2, "Helen Marsh", "Booked"),
    ],
    repairs: [{ id: 1, tool: "Cement mixer", problem: "The drum squeaks.", isFixed: false }],
    accepted: new Map(),
    drafts: new Map(),
    notice: "",
  };
}

const costOf = ({ tool, days, cover }) => days * (tool.rate + (cover ? COVER_RATE : 0));
const isOut = ({ state }) => state === "Out" || state === "Overdue";
const toRental = ({ id }, notice) => ({ to: `/rentals/${id}`, notice });

const withTool = (route) => (context) => {
  const tool = TOOLS.find(({ id }) => id === context.id);
  return tool ? route(tool, context) : missing;
};

const withRental = (route) => (context) => {
  const rental = context.shop.rentals.find(({ id }) => id === context.id);
  return rental ? route(rental, context) : missing;
};

/** A refused form redirects too, and the next page gets its values and the reason, once. */
function refuse(shop, to, error, values) {
  shop.drafts.set(to, { error, values });
  return { to };
}

function takeDraft(shop, path) {
  const draft = shop.drafts.get(path) ?? { values: {} };
  shop.drafts.delete(path);
  return draft;
}

function bookingProblem({ customer = "", phone = "", days }) {
  if (!customer.trim()) return "Enter the customer's name.";
  if (phone.trim() && !/^[\d +()-]{7,20}$/.test(phone))
    return "Enter a phone number such as 07700 900123, or leave it empty.";
  if (!/^\d+$/.test(days) || days < 1 || days > 28) return "A rental lasts from 1 to 28 days.";
}

function settled(rental) {
  return {
    title: `Rental ${rental.id}`,
    body: `<p>This rental is ${rental.state.toLowerCase()}, so there is nothing to confirm.</p>
      <p><a href="/rentals/${rental.id}">View the rental</a></p>`,
  };
}

const confirmation = (rental, label) => `<form method="post" class="actions" data-once>${nonce()}
  <button>${label}</button><a href="/rentals/${rental.id}">Not now</a></form>`;

export const routes = {
  "GET /": ({ form }) => {
    const query = (form.q ?? "").trim().toLowerCase();
    const found = TOOLS.filter(({ name, group }) =>
      `${name} ${group}`.toLowerCase().includes(query),
    );
    const card = (tool) => `<li class="panel"><h2><a href="/tools/${tool.id}">${tool.name}</a></h2>
      <p>${tool.group}</p><p data-daily="${tool.rate}">${pounds(tool.rate)} a day</p></li>`;
    const list = `<p><button id="price-period" class="quiet">Show weekly prices</button></p>
      <ul class="cards">${each(found, card)}</ul>`;
    return {
      title: "Tools for hire",
      body: `<form class="actions" role="search"><label>Find a tool <input name="q" value="${esc(form.q)}"></label>
        <button>Search</button></form>
        ${"q" in form ? `<p role="status">Tools found: ${found.length}. <a href="/">Clear the search</a></p>` : ""}
        ${found.length > 0 ? list : `<p>No tool matches “${esc(form.q)}”.</p>`}`,
    };
  },

  "GET /tools/:id": withTool((tool) => ({
    title: tool.name,
    body: `<p>${tool.about}</p>
      ${facts({ Department: tool.group, Day: pounds(tool.rate), Week: pounds(tool.rate * 7) })}
      <p><a class="button" href="/tools/${tool.id}/book">Book this tool</a></p>`,
  })),

  "GET /tools/:id/book": withTool((tool, { shop }) => {
    const { error, values } = takeDraft(shop, `/tools/${tool.id}/book`);
    return {
      title: `Book the ${tool.name.toLowerCase()}`,
      error,
      body: `<form id="booking" method="post" class="panel stack" data-once data-rate="${tool.rate}" data-cover-rate="${COVER_RATE}">
        ${nonce()}
        <label>Customer name <input name="customer" maxlength="200" value="${esc(values.customer)}"></label>
        <label>Phone (optional) <input name="phone" type="tel" value="${esc(values.phone)}"></label>
        <label>Days <input name="days" type="number" min="1" max="28" required value="${esc(values.days ?? 2)}"></label>
        <label>What is the job? (optional) <textarea name="job" rows="3">${esc(values.job)}</textarea></label>
        <label class="tick"><input type="checkbox" name="cover"${values.cover ? " checked" : ""}> Damage cover, ${pounds(COVER_RATE)} a day</label>
        <p id="estimate" aria-live="polite"></p><button>Confirm booking</button></form>`,
    };
  }),

  "POST /tools/:id/book": withTool((tool, { shop, on, form }) => {
    const problem = bookingProblem(form);
    const values = on.has("job_lost") ? { ...form, job: "" } : form;
    if (problem) return refuse(shop, `/tools/${tool.id}/book`, problem, values);
    const rental = {
      id: 101 + shop.rentals.length,
      tool,
      customer: form.customer.trim(),
      phone: form.phone?.trim(),
      days: Number(form.days),
      cover: Boolean(form.cover),
      job: form.job?.trim(),
      state: "Booked",
      daysLate: 0,
      notes: [],
    };
    shop.rentals.push(rental);
    return toRental(rental, "The booking is confirmed.");
  }),

  "GET /rentals": ({ shop }) => ({
    title: "Rentals",
    body: `<table><thead><tr><th>Rental</th><th>Customer</th><th>Tool</th><th>State</th></tr></thead><tbody>
      ${each(
        shop.rentals,
        (rental) => `<tr><td><a href="/rentals/${rental.id}">Rental ${rental.id}</a></td>
        <td class="customer">${esc(rental.customer)}</td><td>${rental.tool.name}</td><td>${rental.state}</td></tr>`,
      )}
      </tbody></table>`,
  }),

  "GET /rentals/:id": withRental((rental, { shop, on }) => {
    const path = `/rentals/${rental.id}`;
    const { error } = takeDraft(shop, path);
    const booked = `<form method="post" action="${path}/collect" class="actions" data-once>${nonce()}
      <button>Hand over</button><a href="${path}/cancel">Cancel booking</a></form>`;
    const notes = each(
      rental.notes,
      (note) => `<li>${on.has("note_markup") ? note : esc(note)}</li>`,
    );
    return {
      title: `Rental ${rental.id}`,
      error,
      body: `${facts({
        Tool: rental.tool.name,
        Customer: rental.customer,
        Phone: rental.phone || "Not given",
        Job: rental.job || "Not given",
        Days: rental.days,
        "Damage cover": rental.cover ? "Yes" : "No",
        Cost: pounds(costOf(rental)),
        State: rental.state,
      })}
        ${rental.state === "Booked" ? booked : ""}
        ${isOut(rental) ? `<p><a class="button" href="${path}/return">Take back</a></p>` : ""}
        <h2>Counter notes</h2>${notes ? `<ul>${notes}</ul>` : "<p>No notes yet.</p>"}
        <form method="post" action="${path}/notes" class="actions" data-once>${nonce()}
        <label>New note <input name="note" required></label><button>Add note</button></form>`,
    };
  }),

  "POST /rentals/:id/notes": withRental((rental, { shop, form }) => {
    if (!form.note?.trim())
      return refuse(shop, `/rentals/${rental.id}`, "Write a note first.", form);
    rental.notes.push(form.note.trim());
    return toRental(rental, "The note was added.");
  }),

  "POST /rentals/:id/collect": withRental((rental) => {
    if (rental.state !== "Booked") return toRental(rental, "This booking is no longer open.");
    rental.state = "Out";
    return toRental(rental, "The tool was handed over.");
  }),

  "GET /rentals/:id/return": withRental((rental) => {
    if (!isOut(rental)) return settled(rental);
    const fee = rental.daysLate * rental.tool.rate;
    return {
      title: `Take back the ${rental.tool.name.toLowerCase()}`,
      body:
        facts({ Hire: pounds(costOf(rental)), "Late fee": pounds(fee) }) +
        confirmation(rental, "Confirm return"),
    };
  }),

  "POST /rentals/:id/return": withRental((rental, { on }) => {
    if (!isOut(rental)) return toRental(rental, "This tool is not out.");
    if (rental.daysLate > 0) {
      const { rate } = on.has("late_return") ? rental.item : rental.tool;
      rental.notes.push(`Charged a late fee of ${pounds(rental.daysLate * rate)}.`);
    }
    rental.state = "Returned";
    return toRental(rental, "The tool is back in stock.");
  }),

  "GET /rentals/:id/cancel": withRental((rental, { shop, on }) => {
    if (rental.state !== "Booked" && !on.has("back_to_cancel")) return settled(rental);
    const booking = shop.rentals.find(({ id, state }) => id === rental.id && state === "Booked");
    return {
      title: "Cancel this booking?",
      body: `<p>${esc(booking.customer)} will not be charged.</p>${confirmation(rental, "Yes, cancel it")}`,
    };
  }),

  "POST /rentals/:id/cancel": withRental((rental) => {
    if (rental.state !== "Booked") return toRental(rental, "This booking is no longer open.");
    rental.state = "Cancelled";
    return { to: "/rentals", notice: `Booking ${rental.id} was cancelled.` };
  }),

  "GET /workshop": ({ shop, on }) => {
    const { error, values } = takeDraft(shop, "/workshop");
    const isGuarded = !on.has("repair_twice");
    const fix = (id) =>
      `<form method="post" action="/workshop/${id}/fixed" data-once><button class="quiet">Mark as fixed</button></form>`;
    return {
      title: "Workshop",
      error,
      body: `<form method="post" class="panel stack"${isGuarded ? " data-once" : ""}>${isGuarded ? nonce() : ""}
        <label>Tool <select name="tool">${options(
          TOOLS.map(({ name }) => name),
          values.tool,
        )}</select></label>
        <label>What is wrong? <input name="problem" required></label><button>Log repair</button></form>
        <h2>Repairs</h2><ul class="cards">${each(
          shop.repairs,
          (repair) => `<li class="panel"><h3>${esc(repair.tool)}</h3>
          <p>${esc(repair.problem)}</p>${repair.isFixed ? "<p><strong>Fixed</strong></p>" : fix(repair.id)}</li>`,
        )}</ul>`,
    };
  },

  "POST /workshop": ({ shop, form }) => {
    const problem = form.problem?.trim();
    if (!problem) return refuse(shop, "/workshop", "Say what is wrong with the tool.", form);
    shop.repairs.push({ id: shop.repairs.length + 1, tool: form.tool, problem, isFixed: false });
    return { to: "/workshop", notice: "The repair was logged." };
  },

  "POST /workshop/:id/fixed": ({ shop, id }) => {
    const repair = shop.repairs[id - 1];
    if (!repair) return missing;
    repair.isFixed = true;
    return { to: "/workshop", notice: "The repair is done." };
  },
};
