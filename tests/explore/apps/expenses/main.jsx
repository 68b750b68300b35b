import { useEffect, useState, useSyncExternalStore } from "react";
import { createRoot } from "react-dom/client";
import {
  Badge,
  Button,
  Card,
  cn,
  Confirm,
  CopyLink,
  Field,
  Menu,
  MenuItem,
  Muted,
  Select,
  Spinner,
  Switch,
  Tabs,
  Toaster,
  useForm,
  useToast,
} from "../kanban/ui.jsx";
import {
  CATEGORIES,
  CURRENCIES,
  fault,
  formatDate,
  inDollars,
  money,
  signIn,
  total,
  track,
  update,
  useStore,
} from "./store.js";

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const navigate = (path) => void (location.hash = path);
const Title = (props) => <h1 className="mr-auto text-2xl font-semibold" {...props} />;
const isAmount = (value) => value >= 0.01 && value <= 100000;
const AMOUNT_RULE = "Enter an amount from 0.01 to 100,000.";
const required = (value, message, max) =>
  !value.trim() ? message : value.length > max && `Use ${max} characters or fewer.`;

function validate(fields) {
  if (Object.values(fields).some(Boolean)) throw Object.assign(new Error("Invalid"), { fields });
}

function Rows({ rows }) {
  return (
    <dl className="grid grid-cols-[8rem_minmax(0,1fr)] gap-2 text-sm">
      {rows.map(([name, value]) => (
        <div key={name} className="contents">
          <dt className="text-zinc-600">{name}</dt>
          <dd className="font-medium">{value}</dd>
        </div>
      ))}
    </dl>
  );
}

const ExpenseRows = ({ expense }) => (
  <Rows
    rows={[
      ["Merchant", expense.merchant],
      ["Date", formatDate(expense.date)],
      ["Category", expense.category],
      ["Amount", money(Number(expense.amount), expense.currency)],
      ["Claim", money(inDollars(expense))],
      ["Purpose", expense.purpose],
      ["Billable", expense.billable ? "Yes" : "No"],
    ]}
  />
);

const NO_FILTERS = { search: "", category: "All categories", from: "" };

function ExpenseList() {
  const { expenses, settings } = useStore();
  const [filters, setFilters] = useState(NO_FILTERS);
  const bind = (key) => ({
    value: filters[key],
    onChange: (value) => setFilters({ ...filters, [key]: value }),
  });
  const shown = expenses
    .filter((expense) =>
      expense.merchant.toLowerCase().includes(filters.search.trim().toLowerCase()),
    )
    .filter((expense) => [NO_FILTERS.category, expense.category].includes(filters.category))
    .filter((expense) => expense.date >= filters.from)
    .sort((a, b) => b.date.localeCompare(a.date));
  const stats = {
    "Total shown": total(shown),
    "Awaiting approval": total(expenses.filter((expense) => expense.status === "Pending")),
    "Monthly budget": settings.budget,
  };
  return (
    <>
      <div className="flex items-center">
        <Title>Expenses</Title>
        <Button onClick={() => navigate("/new")}>New expense</Button>
      </div>
      <div className="grid gap-3 sm:grid-cols-3">
        {Object.entries(stats).map(([name, amount]) => (
          <Card key={name}>
            <Muted>{name}</Muted>
            <p className="text-xl font-semibold">{money(amount)}</p>
          </Card>
        ))}
      </div>
      <div className="grid grid-cols-2 items-end gap-3 sm:grid-cols-4">
        <Field label="Search" type="search" placeholder="Merchant" {...bind("search")} />
        <Select
          label="Category"
          options={[NO_FILTERS.category, ...CATEGORIES]}
          {...bind("category")}
        />
        <Field label="From" type="date" {...bind("from")} />
        <Button
          variant="outline"
          disabled={Object.keys(filters).every((key) => filters[key] === NO_FILTERS[key])}
          onClick={() => setFilters(NO_FILTERS)}
        >
          Clear filters
        </Button>
      </div>
      <Card className="divide-y divide-zinc-200">
        {shown.length === 0 && (
          <Muted>{expenses.length ? "No expenses match these filters." : "No expenses yet."}</Muted>
        )}
        {shown.map((expense) => (
          <div key={expense.id} className="flex items-center gap-3 py-2">
            <div className="mr-auto min-w-0">
              <a href={`#/expenses/${expense.id}`} className="font-medium hover:underline">
                {expense.merchant}
              </a>
              <Muted>
                {formatDate(expense.date)} · {expense.category}
              </Muted>
            </div>
            <Badge>{expense.status}</Badge>
            <span className="min-w-16 shrink-0 text-right text-sm tabular-nums">
              {money(inDollars(expense))}
            </span>
          </div>
        ))}
      </Card>
    </>
  );
}

function ExpenseDetail({ id }) {
  const toast = useToast();
  const [asking, setAsking] = useState(false);
  const [leaving, setLeaving] = useState(false);
  const expense = useStore().expenses.find((each) => String(each.id) === id);
  if (leaving) return null;
  if (!expense && !fault("deleted_blanks")) return <Gone>This expense was deleted</Gone>;
  function destroy() {
    setLeaving(true);
    update(({ expenses }) => ({ expenses: expenses.filter((each) => each !== expense) }));
    navigate("/");
    toast("Expense deleted");
  }
  return (
    <>
      <a href="#/" className="justify-self-start text-sm underline">
        All expenses
      </a>
      <div className="flex items-center gap-3">
        <Title>{expense.merchant}</Title>
        <Badge>{expense.status}</Badge>
      </div>
      <Card>
        <ExpenseRows expense={expense} />
      </Card>
      <div className="flex gap-2">
        <CopyLink>Copy link</CopyLink>
        <Button
          variant="destructive"
          disabled={expense.status === "Paid"}
          onClick={() => setAsking(true)}
        >
          Delete
        </Button>
      </div>
      {asking && (
        <Confirm
          title="Delete this expense?"
          action="Delete expense"
          onConfirm={destroy}
          onClose={() => setAsking(false)}
        >
          The claim will be withdrawn.
        </Confirm>
      )}
    </>
  );
}

function Gone({ children }) {
  return (
    <>
      <Title>{children}</Title>
      <a href="#/" className="justify-self-start text-sm underline">
        All expenses
      </a>
    </>
  );
}

const STEPS = ["Details", "Amount", "Purpose", "Review"];
const CHECKS = [
  ({ merchant, date, category }) => ({
    merchant: required(merchant, "Enter the merchant.", 400),
    date: !/^20\d\d-\d\d-\d\d$/.test(date) && "Enter a date between 2000 and 2099.",
    category: !category && "Choose a category.",
  }),
  ({ amount }) => ({ amount: !isAmount(Number(amount)) && AMOUNT_RULE }),
  ({ purpose }) => ({ purpose: required(purpose, "Say what it was for.", 500) }),
  () => ({}),
];
const BLANK = {
  merchant: "",
  date: "",
  category: "",
  amount: "",
  currency: "USD",
  purpose: "",
  billable: false,
};

function Wizard() {
  const toast = useToast();
  const [step, setStep] = useState(0);
  const [declared, setDeclared] = useState(false);
  const last = step === STEPS.length - 1;
  async function next(values) {
    validate(CHECKS[step](values));
    if (!last) return setStep(step + 1);
    await sleep(400);
    const added = {
      ...values,
      merchant: values.merchant.trim(),
      amount: Number(values.amount),
      status: "Pending",
    };
    update(({ expenses, lastId = 100 }) => ({
      lastId: lastId + 1,
      expenses: [...expenses, { ...added, id: lastId + 1 }],
    }));
    navigate("/");
    toast("Expense submitted");
  }
  const form = useForm(BLANK, next, { guarded: !fault("submits_twice") });
  const { values, field } = form;
  function back() {
    if (step === 1 && fault("back_forgets")) form.setValues(BLANK);
    setStep(step - 1);
  }
  return (
    <>
      <Title>New expense</Title>
      <ol className="grid grid-cols-4 gap-2 text-sm">
        {STEPS.map((name, index) => (
          <li
            key={name}
            aria-current={index === step ? "step" : undefined}
            className={cn(
              "border-t-4 pt-1",
              index <= step ? "border-emerald-700 font-medium" : "border-zinc-300 text-zinc-600",
            )}
          >
            {name}
          </li>
        ))}
      </ol>
      <Card>
        <form {...form.props}>
          {step === 0 && (
            <>
              <Field label="Merchant" {...field("merchant")} />
              <Field
                label="Date"
                type="date"
                min="2000-01-01"
                max="2099-12-31"
                {...field("date")}
              />
              <Select
                label="Category"
                placeholder="Select a category"
                options={CATEGORIES}
                {...field("category")}
              />
            </>
          )}
          {step === 1 && (
            <>
              <Field label="Amount" type="number" min="0.01" step="0.01" {...field("amount")} />
              <Select label="Currency" options={CURRENCIES} {...field("currency")} />
              <Muted>
                You will claim{" "}
                {money(
                  inDollars({
                    ...values,
                    amount: isAmount(Number(values.amount)) ? values.amount : 0,
                  }),
                )}
              </Muted>
            </>
          )}
          {step === 2 && (
            <>
              <Field label="Business purpose" {...field("purpose")} />
              <Switch
                label="Billable to a client"
                checked={values.billable}
                onChange={field("billable").onChange}
              />
            </>
          )}
          {last && (
            <>
              <ExpenseRows expense={values} />
              <label className="flex items-center gap-2 text-sm">
                <input
                  type="checkbox"
                  className="size-4"
                  checked={declared}
                  onChange={(event) => setDeclared(event.target.checked)}
                />
                I confirm that this claim is accurate
              </label>
            </>
          )}
          <div className="flex justify-between">
            {step === 0 ? (
              <Button variant="outline" onClick={() => navigate("/")}>
                Cancel
              </Button>
            ) : (
              <Button variant="outline" disabled={form.pending} onClick={back}>
                Back
              </Button>
            )}
            <Button type="submit" disabled={form.pending || (last && !declared)}>
              {last ? "Submit expense" : "Next"}
            </Button>
          </div>
        </form>
      </Card>
      <Muted>Nothing is saved until you submit.</Muted>
    </>
  );
}

const GROUPS = {
  Category: (expense) => expense.category,
  Month: (expense) => formatDate(expense.date, { month: "long", year: "numeric" }),
  Status: (expense) => expense.status,
};

function Breakdown() {
  const toast = useToast();
  const { expenses } = useStore();
  const [by, setBy] = useState("Category");
  const rows = [...new Set(expenses.map(GROUPS[by]))].map((name) => [
    name,
    money(total(expenses.filter((expense) => GROUPS[by](expense) === name))),
  ]);
  function exportCsv() {
    const quote = (value) =>
      `"${(fault("export_throws") ? value : String(value)).replaceAll('"', '""')}"`;
    const lines = expenses.map((expense) =>
      [expense.date, expense.merchant, inDollars(expense)].map(quote).join(),
    );
    const link = document.createElement("a");
    link.href = URL.createObjectURL(
      new Blob([["date,merchant,usd", ...lines].join("\n")], { type: "text/csv" }),
    );
    link.download = "expenses.csv";
    link.click();
    toast("Export ready");
  }
  return (
    <Card className="grid grid-cols-1 gap-4">
      <Select label="Group by" options={Object.keys(GROUPS)} value={by} onChange={setBy} />
      <Rows rows={[...rows, ["Total", money(total(expenses))]]} />
      <Button variant="outline" className="justify-self-start" onClick={exportCsv}>
        Export CSV
      </Button>
    </Card>
  );
}

function Payouts() {
  const toast = useToast();
  const approved = useStore().expenses.filter((expense) => expense.status === "Approved");
  const [asking, setAsking] = useState(false);
  const [busy, setBusy] = useState(false);
  async function request() {
    track("Request payout");
    setBusy(true);
    await sleep(1500);
    if (fault("payout_spins")) return;
    update(({ expenses }) => ({
      expenses: expenses.map((each) =>
        each.status === "Approved" ? { ...each, status: "Paid" } : each,
      ),
    }));
    setBusy(false);
    toast("Payout requested");
  }
  return (
    <Card className="grid justify-items-start gap-3">
      <Muted>Approved and not yet paid</Muted>
      <p className="text-xl font-semibold">{money(total(approved))}</p>
      <Button disabled={busy || approved.length === 0} onClick={() => setAsking(true)}>
        {busy ? (
          <>
            <Spinner /> Processing…
          </>
        ) : (
          "Request payout"
        )}
      </Button>
      {asking && (
        <Confirm
          title="Request a payout?"
          action="Confirm"
          variant="default"
          onConfirm={request}
          onClose={() => setAsking(false)}
        >
          {money(total(approved))} will go to your account ending in 4417.
        </Confirm>
      )}
    </Card>
  );
}

function Reports() {
  return (
    <>
      <Title>Reports</Title>
      <Tabs panels={{ Breakdown: <Breakdown />, Payouts: <Payouts /> }} />
    </>
  );
}

function Settings() {
  const toast = useToast();
  const { settings } = useStore();
  const [asking, setAsking] = useState(false);
  const form = useForm(settings, ({ name, budget, reminders }) => {
    validate({
      name: required(name, "Enter your name.", 80),
      budget: !isAmount(Number(budget)) && AMOUNT_RULE,
    });
    update(() => ({ settings: { name: name.trim(), budget: Number(budget), reminders } }));
    toast("Settings saved");
  });
  function destroy() {
    track("Delete account");
    update(() => ({ session: "deleted", expenses: [] }));
  }
  return (
    <>
      <Title>Settings</Title>
      <Card>
        <form {...form.props}>
          <Field label="Full name" autoComplete="name" {...form.field("name")} />
          <Field
            label="Monthly budget"
            type="number"
            min="0.01"
            step="0.01"
            hint="In US dollars."
            {...form.field("budget")}
          />
          <Switch
            label="Remind me about missing receipts"
            checked={form.values.reminders}
            onChange={form.field("reminders").onChange}
          />
          <Button type="submit" className="justify-self-start">
            Save settings
          </Button>
        </form>
      </Card>
      <Card className="grid justify-items-start gap-3">
        <h2 className="font-semibold">Danger zone</h2>
        <Button variant="destructive" onClick={() => setAsking(true)}>
          Delete account
        </Button>
      </Card>
      {asking && (
        <Confirm
          title="Delete your account?"
          action="Delete account"
          onConfirm={destroy}
          onClose={() => setAsking(false)}
        >
          Every expense on this device will be erased.
        </Confirm>
      )}
    </>
  );
}

function onHashChange(listener) {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}

function Page({ path }) {
  const id = /^\/expenses\/(\d+)$/.exec(path)?.[1];
  if (id) return <ExpenseDetail key={id} id={id} />;
  const View = { "/": ExpenseList, "/new": Wizard, "/reports": Reports, "/settings": Settings }[
    path
  ];
  return View ? <View /> : <Gone>There is no such page</Gone>;
}

function App() {
  const { session, settings } = useStore();
  const path = useSyncExternalStore(onHashChange, () => location.hash.slice(1) || "/");
  useEffect(() => void scrollTo(0, 0), [path]);
  function signOut() {
    track("Sign out");
    update(() => ({ session: "signed-out" }));
  }
  if (session !== "active") {
    return (
      <main className="grid justify-items-center gap-4 p-12">
        <h1 className="text-xl font-semibold">
          {session === "deleted" ? "Your account was deleted" : "You are signed out"}
        </h1>
        <Button onClick={signIn}>Open the demo</Button>
      </main>
    );
  }
  return (
    <div className="mx-auto grid max-w-3xl grid-cols-1 gap-4 p-4 pb-20">
      <header className="flex items-center gap-3 border-b border-zinc-200 pb-3 whitespace-nowrap">
        <span className="font-bold text-emerald-800">Outlay</span>
        <nav className="mr-auto flex">
          {Object.entries({ "/": "Expenses", "/reports": "Reports", "/settings": "Settings" }).map(
            ([to, name]) => (
              <a
                key={to}
                href={`#${to}`}
                aria-current={to === path ? "page" : undefined}
                className="rounded-md px-2 py-1.5 text-sm aria-[current]:bg-emerald-100"
              >
                {name}
              </a>
            ),
          )}
        </nav>
        <Menu label="Account" icon="user">
          <MenuItem onSelect={signOut}>Sign out</MenuItem>
        </Menu>
      </header>
      <main className="grid grid-cols-1 gap-4">
        <Page path={path} />
      </main>
      <footer className="flex flex-wrap justify-between gap-2 text-sm text-zinc-600">
        <span>Signed in as {settings.name}</span>
        <a href={fault("policy_404") ? "/docs/policy.html" : "/policy.html"} className="underline">
          Expense policy
        </a>
      </footer>
    </div>
  );
}

createRoot(document.getElementById("root")).render(
  <Toaster>
    <App />
  </Toaster>,
);
