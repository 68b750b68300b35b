import { createContext, useContext, useEffect, useState } from "react";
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
  Modal,
  Muted,
  Select,
  Spinner,
  Switch,
  Tabs,
  Toaster,
  useForm,
  useToast,
} from "./ui.jsx";

const fault = (id) => window.FAULTS.includes(id);
const PRIORITIES = ["Low", "Medium", "High"];
const formatDate = (day) =>
  new Date(day).toLocaleDateString("en-GB", { dateStyle: "medium", timeZone: "UTC" });

async function api(method, path, body) {
  const response = await fetch(`/api${path}`, {
    method,
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
  const data = await response.json();
  if (!response.ok) throw Object.assign(new Error(data.error), { fields: data.fields });
  return data;
}

const BoardContext = createContext(null);

function useBoard() {
  const { board, setBoard } = useContext(BoardContext);
  const toast = useToast();
  const update = (key, change) => setBoard((old) => ({ ...old, [key]: change(old[key]) }));
  return {
    board,
    toast,
    set: (key, value) => update(key, () => value),
    add: (key, item) => update(key, (list) => [...list, item]),
    replace: (key, item) =>
      update(key, (list) => list.map((old) => (old.id === item.id ? item : old))),
    remove: (key, id) => update(key, (list) => list.filter((old) => old.id !== id)),
    attempt:
      (action) =>
      (...args) =>
        action(...args).catch((error) => toast(error.message)),
  };
}

function CardForm({ card, action, onSave, onClose }) {
  const { title = "", description = "", priority = "Medium", due = "" } = card;
  const form = useForm({ title, description, priority, due }, onSave);
  return (
    <form {...form.props}>
      <Field label="Title" {...form.field("title")} />
      <Field label="Description" multiline {...form.field("description")} />
      <div className="grid gap-4 sm:grid-cols-2">
        <Select label="Priority" options={PRIORITIES} {...form.field("priority")} />
        <Field label="Due date" type="date" {...form.field("due")} />
      </div>
      <div className="flex justify-end gap-2">
        <Button variant="outline" onClick={onClose}>
          Cancel
        </Button>
        <Button type="submit" disabled={form.pending}>
          {action}
        </Button>
      </div>
    </form>
  );
}

function Comments({ card }) {
  const { replace } = useBoard();
  const form = useForm({ text: "" }, async (values) => {
    replace("cards", await api("POST", `/cards/${card.id}/comments`, values));
    form.setValues({ text: "" });
  });
  return (
    <form {...form.props}>
      {card.comments.length === 0 && <Muted>No comments yet.</Muted>}
      {card.comments.map((comment) => (
        <div key={comment.id} className="rounded-md bg-zinc-100 p-3 text-sm">
          <p className="font-medium">{comment.author}</p>
          {fault("comment_markup") ? (
            <p dangerouslySetInnerHTML={{ __html: comment.text.replaceAll("\n", "<br>") }} />
          ) : (
            <p className="whitespace-pre-line">{comment.text}</p>
          )}
        </div>
      ))}
      <Field label="Add a comment" multiline hint="Drafts are not kept." {...form.field("text")} />
      <Button
        type="submit"
        className="justify-self-end"
        disabled={form.pending || !form.values.text.trim()}
      >
        Comment
      </Button>
    </form>
  );
}

function Activity({ card }) {
  const describe = ({ type, to }) =>
    type === "created"
      ? "created this card"
      : `moved this card to ${fault("activity_object") ? to : to.name}`;
  return (
    <ul className="grid gap-2 text-sm">
      {card.activity.map((event, index) => (
        <li key={index}>Sam Okafor {describe(event)}</li>
      ))}
    </ul>
  );
}

function TaskCard({ card }) {
  const { board, add, replace, remove, toast, attempt } = useBoard();
  const [dialog, setDialog] = useState(null);
  const close = () => setDialog(null);
  const move = attempt(async (column) => {
    replace("cards", await api("POST", `/cards/${card.id}/move`, { column: column.id }));
    toast(`Moved to ${column.name}`);
  });
  const duplicate = attempt(async () => {
    add(
      "cards",
      await api("POST", "/cards", { ...card, title: `${card.title.slice(0, 490)} (copy)` }),
    );
    toast("Card duplicated");
  });
  const destroy = attempt(async () => {
    await api("DELETE", `/cards/${card.id}`);
    remove("cards", card.id);
    toast("Card deleted");
  });
  async function save(values) {
    replace("cards", await api("PUT", `/cards/${card.id}`, values));
    close();
    toast("Card saved");
  }
  return (
    <Card>
      <div className="flex items-start justify-between gap-2">
        <button
          className={cn(
            "cursor-pointer py-2 text-left text-sm font-medium hover:underline",
            fault("title_spills") && "wrap-normal",
          )}
          onClick={() => setDialog("open")}
        >
          {card.title}
        </button>
        <Menu label={`Actions for ${card.title}`} icon="more">
          {board.columns
            .filter((column) => column.id !== card.column)
            .map((column) => (
              <MenuItem key={column.id} onSelect={() => move(column)}>
                Move to {column.name}
              </MenuItem>
            ))}
          <MenuItem onSelect={fault("duplicate_is_dead") ? undefined : duplicate}>
            Duplicate
          </MenuItem>
          <MenuItem onSelect={() => setDialog("delete")}>Delete</MenuItem>
        </Menu>
      </div>
      <div className="mt-1 flex flex-wrap items-center gap-2 text-xs text-zinc-600">
        <Badge>{card.priority}</Badge>
        {card.due && <span>Due {formatDate(card.due)}</span>}
      </div>
      {dialog === "open" && (
        <Modal title={card.title} onClose={close}>
          <Tabs
            panels={{
              Details: <CardForm card={card} action="Save changes" onSave={save} onClose={close} />,
              Comments: <Comments card={card} />,
              Activity: <Activity card={card} />,
            }}
          />
        </Modal>
      )}
      {dialog === "delete" && (
        <Confirm title="Delete this card?" action="Delete card" onConfirm={destroy} onClose={close}>
          Its comments go with it. This cannot be undone.
        </Confirm>
      )}
    </Card>
  );
}

function Summary() {
  const [summary, setSummary] = useState(null);
  useEffect(() => {
    api("GET", "/summary").then(
      ({ done, total }) => setSummary(`Cards done: ${done} of ${total}.`),
      () => setSummary("The summary is not available right now."),
    );
  }, []);
  return (
    <p role="status" className="flex items-center gap-2 text-sm">
      {summary ?? (
        <>
          <Spinner /> Crunching the numbers…
        </>
      )}
    </p>
  );
}

function BoardPage() {
  const { board, add, toast } = useBoard();
  const [adding, setAdding] = useState(null);
  const [summary, setSummary] = useState(false);
  async function create(values) {
    add("cards", await api("POST", "/cards", { ...values, column: adding.id }));
    setAdding(null);
    toast("Card created");
  }
  return (
    <>
      <div className="flex flex-wrap items-center gap-2">
        <h1 className="mr-auto text-2xl font-semibold">{board.settings.name}</h1>
        <Button variant="outline" onClick={() => setSummary(true)}>
          Summary
        </Button>
        <CopyLink icon="link" />
      </div>
      <div className="grid grid-cols-1 items-start gap-4 md:grid-cols-3">
        {board.columns.map((column) => {
          const cards = board.cards.filter((card) => card.column === column.id);
          return (
            <section
              key={column.id}
              aria-label={column.name}
              className="grid grid-cols-1 gap-3 rounded-xl bg-zinc-100 p-3"
            >
              <div className="flex items-center justify-between">
                <h2 className="text-sm font-semibold">
                  {column.name} ({cards.length})
                </h2>
                <Button
                  variant="ghost"
                  icon="plus"
                  aria-label={`Add card to ${column.name}`}
                  onClick={() => setAdding(column)}
                />
              </div>
              {cards.map((card) => (
                <TaskCard key={card.id} card={card} />
              ))}
              {cards.length === 0 && <Muted>No cards here.</Muted>}
            </section>
          );
        })}
      </div>
      {adding && (
        <Modal title={`New card in ${adding.name}`} onClose={() => setAdding(null)}>
          <CardForm
            card={{}}
            action="Create card"
            onSave={create}
            onClose={() => setAdding(null)}
          />
        </Modal>
      )}
      {summary && (
        <Modal title="Board summary" onClose={() => setSummary(false)}>
          <Summary />
        </Modal>
      )}
    </>
  );
}

function InviteDialog({ onClose }) {
  const { add, toast } = useBoard();
  async function send(values) {
    add("invites", await api("POST", "/invites", values));
    onClose();
    toast("Invite sent");
  }
  const form = useForm({ email: "", role: "Editor" }, send, { guarded: !fault("invites_twice") });
  return (
    <Modal title="Invite a member" onClose={onClose}>
      <form {...form.props}>
        <Field label="Email" type="email" placeholder="kim@example.com" {...form.field("email")} />
        <Select label="Role" options={["Editor", "Viewer"]} {...form.field("role")} />
        <Button type="submit" className="justify-self-end" disabled={form.pending}>
          Send invite
        </Button>
      </form>
    </Modal>
  );
}

function TeamPage() {
  const { board, remove, toast, attempt } = useBoard();
  const [inviting, setInviting] = useState(false);
  const revoke = attempt(async (id) => {
    await api("DELETE", `/invites/${id}`);
    remove("invites", id);
    toast("Invite revoked");
  });
  return (
    <>
      <div className="flex items-center justify-between">
        <h1 className="text-2xl font-semibold">Team</h1>
        <Button onClick={() => setInviting(true)}>Invite member</Button>
      </div>
      {board.members.map((member) => (
        <Card key={member.id} className="flex items-center justify-between gap-3">
          <div>
            <p className="font-medium">{member.name}</p>
            <Muted>{member.email}</Muted>
          </div>
          <Badge>{member.role}</Badge>
        </Card>
      ))}
      <h2 className="font-semibold">Pending invites</h2>
      {board.invites.length === 0 && <Muted>Nobody is waiting to join.</Muted>}
      {board.invites.map((invite) => (
        <Card key={invite.id} className="flex items-center gap-3">
          <p className="mr-auto text-sm">{invite.email}</p>
          <Badge>{invite.role}</Badge>
          <Button
            variant="ghost"
            icon="x"
            aria-label={`Revoke invite for ${invite.email}`}
            onClick={() => revoke(invite.id)}
          />
        </Card>
      ))}
      {inviting && <InviteDialog onClose={() => setInviting(false)} />}
    </>
  );
}

function GeneralSettings() {
  const { board, set, toast, attempt } = useBoard();
  async function save(changes) {
    set("settings", await api("PATCH", "/settings", changes));
    toast("Settings saved");
  }
  const toggle = (key) => ({
    checked: board.settings[key],
    onChange: attempt((checked) => save({ [key]: checked })),
  });
  const form = useForm({ name: board.settings.name }, save);
  return (
    <Card className="grid grid-cols-1 gap-4">
      <form {...form.props}>
        <Field label="Board name" {...form.field("name")} />
        <Button
          type="submit"
          className="justify-self-start"
          disabled={form.pending || form.values.name === board.settings.name}
        >
          Save
        </Button>
      </form>
      <Switch label="Email me when I am mentioned" {...toggle("mentions")} />
      <Switch label="Weekly digest" {...toggle("digest")} />
    </Card>
  );
}

function LabelSettings() {
  const { board, set, attempt } = useBoard();
  const [deleting, setDeleting] = useState(null);
  const form = useForm({ name: "" }, async (values) => {
    set("labels", await api("POST", "/labels", values));
    form.setValues({ name: "" });
  });
  const destroy = attempt(async () => set("labels", await api("DELETE", `/labels/${deleting.id}`)));
  const newest = board.labels.at(-1);
  return (
    <Card className="grid grid-cols-1 gap-3">
      <Muted>
        {newest || fault("last_label_crashes")
          ? `Most recently added: ${newest.name}`
          : "No labels yet."}
      </Muted>
      {board.labels.map((label) => (
        <div key={label.id} className="flex items-center justify-between gap-3 text-sm">
          {label.name}
          <Button
            variant="ghost"
            icon="trash"
            aria-label={`Delete label ${label.name}`}
            onClick={() => setDeleting(label)}
          />
        </div>
      ))}
      <form {...form.props}>
        <Field label="New label" {...form.field("name")} />
        <Button type="submit" className="justify-self-start" disabled={form.pending}>
          Add label
        </Button>
      </form>
      {deleting && (
        <Confirm
          title="Delete this label?"
          action="Delete label"
          onConfirm={destroy}
          onClose={() => setDeleting(null)}
        >
          “{deleting.name}” will be removed from the board.
        </Confirm>
      )}
    </Card>
  );
}

function AccountSettings() {
  const { set, attempt } = useBoard();
  const [asking, setAsking] = useState(false);
  const destroy = attempt(async () => {
    await api("DELETE", "/account");
    set("session", "deleted");
  });
  return (
    <Card className="grid justify-items-start gap-3">
      <Muted>You are on the free plan. Single sign-on needs a team plan.</Muted>
      <Button variant="outline" disabled>
        Set up single sign-on
      </Button>
      <Button variant="destructive" onClick={() => setAsking(true)}>
        Delete account
      </Button>
      {asking && (
        <Confirm
          title="Delete your account?"
          action="Delete account"
          onConfirm={destroy}
          onClose={() => setAsking(false)}
        >
          All your boards will be removed for good.
        </Confirm>
      )}
    </Card>
  );
}

function SettingsPage() {
  return (
    <div className="grid max-w-xl grid-cols-1 gap-4">
      <h1 className="text-2xl font-semibold">Settings</h1>
      <Tabs
        panels={{
          General: <GeneralSettings />,
          Labels: <LabelSettings />,
          Account: <AccountSettings />,
        }}
      />
    </div>
  );
}

const PAGES = {
  "/": ["Board", BoardPage],
  "/team": ["Team", TeamPage],
  "/settings": ["Settings", SettingsPage],
};

function Shell() {
  const { set, attempt } = useBoard();
  const [path, setPath] = useState(location.pathname);
  const [shortcuts, setShortcuts] = useState(false);
  useEffect(() => {
    const sync = () => setPath(location.pathname);
    addEventListener("popstate", sync);
    return () => removeEventListener("popstate", sync);
  }, []);
  function navigate(event, to) {
    event.preventDefault();
    if (to !== path) history.pushState(null, "", to);
    setPath(to);
  }
  const signOut = attempt(async () => {
    await api("POST", "/sign-out");
    set("session", "signed-out");
  });
  const Page = PAGES[path][1];
  return (
    <>
      <header className="flex items-center gap-3 border-b border-zinc-200 bg-white px-4 py-2">
        <span className="font-bold whitespace-nowrap">Tackboard</span>
        <nav className="mr-auto flex">
          {Object.entries(PAGES).map(([to, [name]]) => (
            <a
              key={to}
              href={to}
              aria-current={to === path ? "page" : undefined}
              onClick={(event) => navigate(event, to)}
              className="rounded-md px-2 py-1.5 text-sm whitespace-nowrap aria-[current]:bg-zinc-100"
            >
              {name}
            </a>
          ))}
        </nav>
        <Menu label="Open user menu" icon="user">
          <MenuItem onSelect={() => setShortcuts(true)}>Keyboard shortcuts</MenuItem>
          <MenuItem asChild>
            <a href="/help">Help</a>
          </MenuItem>
          <MenuItem onSelect={signOut}>Sign out</MenuItem>
        </Menu>
      </header>
      <main className="mx-auto grid max-w-6xl grid-cols-1 gap-4 p-4 pb-20">
        <Page />
      </main>
      {shortcuts && (
        <Modal title="Keyboard shortcuts" onClose={() => setShortcuts(fault("shortcuts_stuck"))}>
          {Object.entries({
            "Next control": "Tab",
            "Open a card": "Enter",
            "Close a dialog": "Esc",
          }).map(([what, key]) => (
            <p key={key} className="flex justify-between text-sm">
              {what} <Badge>{key}</Badge>
            </p>
          ))}
        </Modal>
      )}
    </>
  );
}

function App() {
  const [board, setBoard] = useState(null);
  const [failed, setFailed] = useState(false);
  const load = () => api("GET", "/board").then(setBoard, () => setFailed(true));
  useEffect(() => void load(), []);
  if (failed)
    return (
      <p role="alert" className="p-8">
        The board could not be loaded. Please reload.
      </p>
    );
  if (!board)
    return (
      <p role="status" className="flex items-center gap-2 p-8">
        <Spinner /> Loading…
      </p>
    );
  if (board.session !== "active") {
    return (
      <main className="grid justify-items-center gap-4 p-12">
        <h1 className="text-xl font-semibold">
          {board.session === "deleted" ? "Your account was deleted" : "You are signed out"}
        </h1>
        <Button onClick={() => api("POST", "/sign-in").then(load, () => setFailed(true))}>
          Continue as demo user
        </Button>
      </main>
    );
  }
  return (
    <BoardContext value={{ board, setBoard }}>
      <Shell />
    </BoardContext>
  );
}

createRoot(document.getElementById("root")).render(
  <Toaster>
    <App />
  </Toaster>,
);
