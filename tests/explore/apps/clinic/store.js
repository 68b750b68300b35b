import { reactive, ref } from "vue";

export const fault = (id) => window.FAULTS.includes(id);
export const store = reactive({ me: null, path: location.pathname, toast: "", noticeSeen: false });

export function navigate(path) {
  if (path !== store.path) history.pushState(null, "", path);
  store.path = path;
  scrollTo(0, 0);
}
addEventListener("popstate", () => (store.path = location.pathname));

let toastTimer;
export function toast(message) {
  store.toast = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (store.toast = ""), 3000);
}

export async function api(method, path, body) {
  const response = await fetch(`/api${path}`, {
    method,
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
  const data = await response.json();
  if (!response.ok) throw Object.assign(new Error(data.error), { fields: data.fields });
  return data;
}

/** Runs one action at a time, and keeps the messages of a refusal. */
export function useAction(action) {
  const state = reactive({
    busy: false,
    errors: {},
    async run(...args) {
      if (state.busy) return;
      state.busy = true;
      try {
        await action(...args);
        state.errors = {};
      } catch (error) {
        state.errors = error.fields ?? {};
        if (!error.fields) toast(error.message);
      } finally {
        state.busy = false;
      }
    },
  });
  return state;
}

/** What a path returns, or null until it has, and a function that fetches it again. */
export function useFetch(path) {
  const data = ref(null);
  const refresh = () =>
    api("GET", path).then(
      (value) => (data.value = value),
      (error) => toast(error.message),
    );
  refresh();
  return [data, refresh];
}

export function when(at) {
  const options = { weekday: "short", day: "numeric", month: "short", timeZone: "UTC" };
  return `${new Date(at.slice(0, 10)).toLocaleDateString("en-GB", options)}, ${at.slice(11)}`;
}
