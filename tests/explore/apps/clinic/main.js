import { computed, createApp, reactive, ref } from "vue";
import * as components from "./components.js";
import { api, fault, store, toast, useAction, useFetch, when } from "./store.js";

const HomePage = {
  setup() {
    const wait = ref(null);
    const checkWait = useAction(async () => {
      wait.value = await api("GET", "/wait");
      toast("Waiting time updated");
    });
    const dismiss = () =>
      (store[fault("dismiss_is_dead") ? "noticeDismissed" : "noticeSeen"] = true);
    async function copyLink() {
      try {
        await navigator.clipboard.writeText(`${location.origin}/book`);
        toast("Link copied");
      } catch {
        toast(`The link is ${location.origin}/book`);
      }
    }
    return { store, wait, checkWait, dismiss, copyLink };
  },
  template: `
    <div v-if="!store.noticeSeen" class="notice row spread">
      <span>Flu jabs are now available at reception.</span>
      <button class="secondary" @click="dismiss">Dismiss</button>
    </div>
    <h1>Hello, {{ store.me.profile.name }}</h1>
    <div class="tiles">
      <section class="card stack">
        <h2>See a clinician</h2>
        <p class="muted">Choose a time that suits you, or share the booking page.</p>
        <div class="row wrap">
          <AppLink to="/book" class="button">Book an appointment</AppLink>
          <button class="secondary" @click="copyLink">Copy link</button>
        </div>
      </section>
      <section class="card stack">
        <h2>Walk-in clinic</h2>
        <LoadingNote v-if="checkWait.busy">Asking reception…</LoadingNote>
        <p v-else class="muted">{{ wait ? 'The wait is about ' + wait.minutes + ' minutes.' : 'Open on weekdays from 8 to 11.' }}</p>
        <div class="row"><button class="secondary" :disabled="checkWait.busy" @click="checkWait.run">Check waiting time</button></div>
      </section>
    </div>`,
};

const BookPage = {
  setup() {
    const step = ref(1);
    const booked = ref(null);
    const form = reactive({
      service: null,
      clinician: null,
      at: null,
      reason: "",
      phone: store.me.profile.phone,
    });
    const tried = ref(false);
    const errors = computed(() =>
      !tried.value
        ? {}
        : {
            reason: !form.reason.trim()
              ? "Tell us briefly why you are coming."
              : form.reason.length > 500 && "Use 500 characters or fewer.",
            phone:
              !/^\+?[\d ()-]{7,20}$/.test(form.phone.trim()) &&
              "Enter a phone number, such as 020 7946 0123.",
          },
    );
    function review() {
      tried.value = true;
      if (!errors.value.reason && !errors.value.phone) step.value = 4;
    }
    const confirm = useAction(async () => {
      booked.value = await api("POST", "/appointments", {
        ...form,
        service: form.service.id,
        clinician: form.clinician.id,
      });
    });
    const confirmation = computed(
      () => `See you on ${when(booked.value.at)} with ${booked.value.clinician.name}.`,
    );
    return { store, step, form, errors, review, confirm, booked, confirmation, when };
  },
  template: `
    <h1>Book an appointment</h1>
    <section v-if="booked" class="card stack">
      <h2>You are booked in</h2>
      <p>{{ confirmation }}</p>
      <p><AppLink to="/appointments">View my appointments</AppLink></p>
    </section>
    <section v-else class="card stack">
      <p class="muted">Step {{ step }} of 4. Your choices are not kept if you leave this page.</p>
      <template v-if="step === 1">
        <h2>What do you need?</h2>
        <button v-for="service in store.me.services" :key="service.id" class="secondary choice"
          @click="form.service = service; step = 2">
          {{ service.name }} <span class="muted">{{ service.minutes }} min</span>
        </button>
      </template>
      <template v-else-if="step === 2">
        <h2>Choose a time</h2>
        <BaseDropdown label="Clinician" placeholder="Select a clinician" :options="store.me.clinicians"
          :modelValue="form.clinician" @update:modelValue="form.clinician = $event; form.at = null" />
        <SlotPicker v-if="form.clinician" :clinician="form.clinician" v-model="form.at" />
        <div class="row spread">
          <button class="secondary" @click="step = 1">Back</button>
          <button :disabled="!form.at" @click="step = 3">Continue</button>
        </div>
      </template>
      <form v-else-if="step === 3" class="stack" novalidate @submit.prevent="review">
        <h2>About your visit</h2>
        <FormField label="Reason for visit" v-model="form.reason" :error="errors.reason" />
        <FormField label="Phone" type="tel" v-model="form.phone" :error="errors.phone" />
        <div class="row spread">
          <button type="button" class="secondary" @click="step = 2">Back</button>
          <button>Review</button>
        </div>
      </form>
      <template v-else>
        <h2>Check your booking</h2>
        <dl>
          <dt>Service</dt><dd>{{ form.service.name }}</dd>
          <dt>Clinician</dt><dd>{{ form.clinician.name }}</dd>
          <dt>Time</dt><dd>{{ when(form.at) }}</dd>
          <dt>Reason</dt><dd>{{ form.reason }}</dd>
          <dt>Phone</dt><dd>{{ form.phone }}</dd>
        </dl>
        <div class="row spread">
          <button class="secondary" :disabled="confirm.busy" @click="step = 3">Back</button>
          <button :disabled="confirm.busy" @click="confirm.run">Confirm booking</button>
        </div>
      </template>
    </section>`,
};

const AppointmentsPage = {
  setup() {
    const [all, refresh] = useFetch("/appointments");
    const ui = reactive({
      tab: "Upcoming",
      moving: null,
      at: null,
      cancelling: null,
      reading: null,
    });
    const shown = computed(() =>
      all.value.filter((each) => !each.summary === (ui.tab === "Upcoming")),
    );
    const move = useAction(async () => {
      await api("PATCH", `/appointments/${ui.moving.id}`, { at: ui.at });
      await refresh();
      ui.moving = null;
      toast("Appointment moved");
    });
    const cancel = useAction(async () => {
      await api("DELETE", `/appointments/${ui.cancelling.id}`);
      await refresh();
      ui.cancelling = null;
      toast("Appointment cancelled");
    });
    const closeSummary = () => (ui[fault("summary_stuck") ? "selected" : "reading"] = null);
    return { all, ui, shown, move, cancel, closeSummary, when };
  },
  template: `
    <h1>My appointments</h1>
    <div class="tabs">
      <button v-for="tab in ['Upcoming', 'Past']" :key="tab" :class="{ active: ui.tab === tab }" @click="ui.tab = tab">{{ tab }}</button>
    </div>
    <LoadingNote v-if="!all" />
    <p v-else-if="!shown.length" class="muted">Nothing here. <AppLink to="/book">Book an appointment</AppLink></p>
    <article v-else v-for="item in shown" :key="item.id" class="card row spread">
      <div>
        <h2>{{ item.service.name }}</h2>
        <p>{{ when(item.at) }} with {{ item.clinician.name }}</p>
        <p class="muted">{{ item.reason }}</p>
      </div>
      <button v-if="item.summary" class="secondary" @click="ui.reading = item">View summary</button>
      <ActionMenu v-else label="Manage">
        <button @click="ui.moving = item; ui.at = null">Reschedule</button>
        <button @click="ui.cancelling = item">Cancel appointment</button>
      </ActionMenu>
    </article>
    <BaseModal v-if="ui.moving" title="Choose a new time" @close="ui.moving = null">
      <SlotPicker :clinician="ui.moving.clinician" v-model="ui.at" />
      <div class="row end"><button :disabled="!ui.at || move.busy" @click="move.run">Save new time</button></div>
    </BaseModal>
    <BaseModal v-if="ui.cancelling" title="Cancel this appointment?" @close="ui.cancelling = null">
      <p>Your time on {{ when(ui.cancelling.at) }} will be offered to someone else.</p>
      <div class="row end">
        <button class="secondary" @click="ui.cancelling = null">Keep it</button>
        <button class="danger" :disabled="cancel.busy" @click="cancel.run">Cancel appointment</button>
      </div>
    </BaseModal>
    <BaseModal v-if="ui.reading" title="Visit summary" @close="closeSummary">
      <p>{{ ui.reading.summary }}</p>
    </BaseModal>`,
};

const MessagesPage = {
  setup() {
    const [messages, refresh] = useFetch("/messages");
    const draft = ref(null);
    const send = useAction(async () => {
      await api("POST", "/messages", draft.value);
      await refresh();
      draft.value = null;
      toast("Message sent");
    });
    function compose() {
      send.errors = {};
      draft.value = { subject: "", body: "" };
    }
    return { messages, draft, send, compose, fault };
  },
  template: `
    <div class="row spread"><h1>Messages</h1><button @click="compose">New message</button></div>
    <LoadingNote v-if="!messages" />
    <article v-for="message in messages" :key="message.id" class="card">
      <h2 :class="{ whole: fault('subject_spills') }"><AppLink :to="'/messages/' + message.id">{{ message.subject }}</AppLink></h2>
      <p class="muted">{{ message.reply ? 'Answered' : 'Awaiting a reply' }}</p>
    </article>
    <BaseModal v-if="draft" title="New message" @close="draft = null">
      <form class="stack" novalidate @submit.prevent="send.run">
        <FormField label="Subject" v-model="draft.subject" :error="send.errors.subject" />
        <FormField label="Message" type="textarea" v-model="draft.body" :error="send.errors.body" />
        <div class="row end">
          <button type="button" class="secondary" @click="draft = null">Discard</button>
          <button :disabled="send.busy">Send message</button>
        </div>
      </form>
    </BaseModal>`,
};

const ThreadPage = {
  setup() {
    const [messages] = useFetch("/messages");
    const id = Number(store.path.split("/")[2]);
    const message = computed(() => messages.value.find((each) => each.id === id));
    return { messages, message, fault };
  },
  template: `
    <p><AppLink to="/messages">All messages</AppLink></p>
    <LoadingNote v-if="!messages" />
    <h1 v-else-if="!message">This message is no longer here</h1>
    <template v-else>
      <h1>{{ message.subject }}</h1>
      <article class="card"><h2>You</h2><p>{{ message.body }}</p></article>
      <article v-if="message.reply || fault('thread_blanks')" class="card">
        <h2>{{ message.reply.from }}</h2><p>{{ message.reply.body }}</p>
      </article>
      <p v-else class="muted">We usually reply within two working days.</p>
    </template>`,
};

const ProfilePage = {
  setup() {
    const form = reactive({ ...store.me.profile });
    const asking = ref(false);
    const save = useAction(async () => {
      try {
        store.me.profile = await api("PUT", "/me", form);
        toast("Profile saved");
      } finally {
        if (fault("profile_forgets")) Object.assign(form, store.me.profile);
      }
    });
    const signOut = useAction(async () => {
      await api("POST", "/sign-out");
      store.me.session = "signed-out";
    });
    const destroy = useAction(async () => {
      await api("DELETE", "/me");
      store.me.session = "deleted";
    });
    return { form, asking, save, signOut, destroy };
  },
  template: `
    <h1>My profile</h1>
    <form class="card stack" novalidate @submit.prevent="save.run">
      <FormField label="Full name" v-model="form.name" :error="save.errors.name" />
      <FormField label="Email" type="email" v-model="form.email" :error="save.errors.email" />
      <FormField label="Phone" type="tel" v-model="form.phone" :error="save.errors.phone" />
      <FormField label="Date of birth" type="date" v-model="form.born" :error="save.errors.born" />
      <div class="row"><button :disabled="save.busy">Save profile</button></div>
    </form>
    <section class="card row wrap">
      <button class="secondary" :disabled="signOut.busy" @click="signOut.run">Sign out</button>
      <button class="danger" @click="asking = true">Delete account</button>
    </section>
    <BaseModal v-if="asking" title="Delete your account?" @close="asking = false">
      <p>Your appointments will be cancelled.</p>
      <div class="row end">
        <button class="secondary" @click="asking = false">Keep it</button>
        <button class="danger" :disabled="destroy.busy" @click="destroy.run">Yes, delete</button>
      </div>
    </BaseModal>`,
};

const PAGES = {
  "/": HomePage,
  "/book": BookPage,
  "/appointments": AppointmentsPage,
  "/messages": MessagesPage,
  "/profile": ProfilePage,
};
const LINKS = {
  "/": "Home",
  "/appointments": "Appointments",
  "/messages": "Messages",
  "/profile": "Profile",
};

const app = createApp({
  setup() {
    const load = useAction(async () => (store.me = await api("GET", "/me")));
    const signIn = useAction(async () => {
      await api("POST", "/sign-in");
      await load.run();
    });
    load.run();
    return { store, load, signIn, LINKS, page: computed(() => PAGES[store.path] ?? ThreadPage) };
  },
  template: `
    <header>
      <strong>Willowbank Clinic</strong>
      <nav v-if="store.me?.session === 'active'">
        <AppLink v-for="(name, to) in LINKS" :key="to" :to="to" :class="{ active: to === store.path }">{{ name }}</AppLink>
      </nav>
    </header>
    <main class="stack">
      <LoadingNote v-if="load.busy" />
      <p v-else-if="!store.me">We could not reach the clinic. Please reload.</p>
      <component v-else-if="store.me.session === 'active'" :is="page" :key="store.path" />
      <template v-else>
        <h1>{{ store.me.session === 'deleted' ? 'Your account was deleted' : 'You are signed out' }}</h1>
        <div class="row"><button :disabled="signIn.busy" @click="signIn.run">Continue as demo patient</button></div>
      </template>
    </main>
    <footer class="muted">In an emergency, call 999. <a href="/privacy">Privacy notice</a></footer>
    <div v-if="store.toast" class="toast" role="status">{{ store.toast }}</div>`,
});
for (const [name, component] of Object.entries(components)) app.component(name, component);
app.mount("#root");
