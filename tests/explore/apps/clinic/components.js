import { onMounted, onUnmounted, ref, useId, watch } from "vue";
import { api, fault, navigate, toast, when } from "./store.js";

function useDocumentEvent(type, listener) {
  onMounted(() => document.addEventListener(type, listener));
  onUnmounted(() => document.removeEventListener(type, listener));
}

function usePopup() {
  const open = ref(false);
  const root = ref(null);
  useDocumentEvent("click", (event) => {
    if (!root.value?.contains(event.target)) open.value = false;
  });
  useDocumentEvent("keydown", (event) => {
    if (event.key === "Escape") open.value = false;
  });
  return { open, root };
}

export const AppLink = {
  props: ["to"],
  setup: () => ({ navigate }),
  template: `<a :href="to" @click.prevent="navigate(to)"><slot /></a>`,
};

export const LoadingNote = {
  template: `<p class="loading"><span class="spinner"></span><slot>Loading…</slot></p>`,
};

// As such modals often are, this one is plain divs, with no role and no focus trap.
export const BaseModal = {
  props: ["title"],
  emits: ["close"],
  setup(_, { emit }) {
    useDocumentEvent("keydown", (event) => event.key === "Escape" && emit("close"));
  },
  template: `
    <Teleport to="body">
      <div class="modal-backdrop" @click.self="$event.detail < 2 && $emit('close')">
        <div class="modal stack">
          <div class="row spread">
            <h2>{{ title }}</h2>
            <button class="icon" aria-label="Close" @click="$emit('close')">
              <svg viewBox="0 0 24 24" aria-hidden="true"><path d="M18 6 6 18M6 6l12 12" /></svg>
            </button>
          </div>
          <slot />
        </div>
      </div>
    </Teleport>`,
};

export const BaseDropdown = {
  props: ["label", "placeholder", "options", "modelValue"],
  emits: ["update:modelValue"],
  setup: () => ({ ...usePopup(), id: useId() }),
  template: `
    <div class="field popup-root" ref="root">
      <label :for="id">{{ label }}</label>
      <button :id="id" type="button" class="dropdown" aria-haspopup="listbox" :aria-expanded="open" @click="open = !open">
        {{ modelValue?.name ?? placeholder }}
        <svg viewBox="0 0 24 24" aria-hidden="true"><path d="m6 9 6 6 6-6" /></svg>
      </button>
      <ul v-if="open" class="popup wide" role="listbox">
        <li v-for="option in options" :key="option.id" role="option" tabindex="0"
          :aria-selected="option.id === modelValue?.id" @keydown.enter="$event.target.click()"
          @click="$emit('update:modelValue', option); open = false">{{ option.name }}</li>
      </ul>
    </div>`,
};

export const ActionMenu = {
  props: ["label"],
  setup: usePopup,
  template: `
    <div class="popup-root" ref="root">
      <button class="secondary" :aria-expanded="open" @click="open = !open">{{ label }}</button>
      <div v-if="open" class="popup" @click="open = false"><slot /></div>
    </div>`,
};

export const FormField = {
  props: ["label", "type", "error", "modelValue"],
  emits: ["update:modelValue"],
  setup: () => ({ id: useId() }),
  template: `
    <div class="field" :class="{ invalid: error }">
      <label :for="id">{{ label }}</label>
      <textarea v-if="type === 'textarea'" :id="id" rows="3" :value="modelValue"
        @input="$emit('update:modelValue', $event.target.value)"></textarea>
      <input v-else :id="id" :type="type ?? 'text'" :value="modelValue"
        @input="$emit('update:modelValue', $event.target.value)">
      <span v-if="error" class="error">{{ error }}</span>
    </div>`,
};

export const SlotPicker = {
  props: ["clinician", "modelValue"],
  emits: ["update:modelValue"],
  setup(props) {
    const times = ref(null);
    watch(
      () => props.clinician.id,
      async (id) => {
        times.value = null;
        const found = await api("GET", `/clinicians/${id}/slots`).catch((error) => {
          toast(error.message);
          return [];
        });
        if (id !== props.clinician.id) return;
        if (found.length || !fault("no_slots_spins")) times.value = found;
      },
      { immediate: true },
    );
    return { times, when };
  },
  template: `
    <LoadingNote v-if="!times">Finding times…</LoadingNote>
    <p v-else-if="!times.length" class="muted">{{ clinician.name }} has no free times in the next two days.</p>
    <div v-else class="slots">
      <button v-for="at in times" :key="at" type="button" class="secondary" :aria-pressed="at === modelValue"
        @click="$emit('update:modelValue', at === modelValue ? null : at)">{{ when(at) }}</button>
    </div>`,
};
