// Components in the manner of shadcn/ui. The expenses app uses them too.
import { createContext, useContext, useId, useRef, useState } from "react";
import {
  AlertDialog,
  Dialog,
  DropdownMenu,
  Select as SelectPrimitive,
  Switch as SwitchPrimitive,
  Tabs as TabsPrimitive,
  Toast,
} from "radix-ui";

export const cn = (...names) => names.filter(Boolean).join(" ");

const ICONS = {
  plus: "M5 12h14M12 5v14",
  x: "M18 6 6 18M6 6l12 12",
  more: "M4 12a1 1 0 1 0 2 0 1 1 0 1 0-2 0M11 12a1 1 0 1 0 2 0 1 1 0 1 0-2 0M18 12a1 1 0 1 0 2 0 1 1 0 1 0-2 0",
  trash: "M3 6h18M19 6v16H5V6M8 6V2h8v4",
  down: "m6 9 6 6 6-6",
  check: "M20 6 9 17l-5-5",
  link: "M9 17H7A5 5 0 0 1 7 7h2M15 7h2a5 5 0 1 1 0 10h-2M8 12h8",
  user: "M19 21v-2a4 4 0 0 0-4-4H9a4 4 0 0 0-4 4v2M8 7a4 4 0 1 0 8 0 4 4 0 1 0-8 0",
  loader: "M21 12a9 9 0 1 1-6.219-8.56",
};

export function Icon({ name, className }) {
  return (
    <svg
      viewBox="0 0 24 24"
      fill="none"
      stroke="currentColor"
      strokeWidth="2"
      strokeLinecap="round"
      strokeLinejoin="round"
      aria-hidden="true"
      className={cn("size-4 shrink-0", className)}
    >
      <path d={ICONS[name]} />
    </svg>
  );
}

export const Spinner = () => <Icon name="loader" className="animate-spin" />;

const VARIANTS = {
  default: "bg-zinc-900 text-white hover:bg-zinc-700",
  outline: "border border-zinc-300 bg-white hover:bg-zinc-100",
  ghost: "hover:bg-zinc-200",
  destructive: "bg-red-700 text-white hover:bg-red-800",
};

export function Button({ variant = "default", icon, className, children, ...props }) {
  return (
    <button
      type="button"
      className={cn(
        "inline-flex h-9 shrink-0 cursor-pointer items-center justify-center gap-2 rounded-md text-sm font-medium whitespace-nowrap transition-colors disabled:pointer-events-none disabled:opacity-50",
        icon ? "w-9" : "px-4",
        VARIANTS[variant],
        className,
      )}
      {...props}
    >
      {icon ? <Icon name={icon} /> : children}
    </button>
  );
}

export const Card = ({ className, ...props }) => (
  <div
    className={cn("min-w-0 rounded-xl border border-zinc-200 bg-white p-4 shadow-xs", className)}
    {...props}
  />
);

export const Badge = (props) => (
  <span
    className="shrink-0 rounded-md bg-zinc-100 px-2 py-0.5 text-xs font-medium text-zinc-700"
    {...props}
  />
);

export const Muted = (props) => <p className="text-sm text-zinc-600" {...props} />;

const CONTROL =
  "w-full min-w-0 rounded-md border border-zinc-300 bg-white px-3 text-sm shadow-xs aria-invalid:border-red-700";

export function Field({ label, error, hint, multiline, onChange, ...props }) {
  const id = useId();
  const Tag = multiline ? "textarea" : "input";
  return (
    <div className="grid min-w-0 grid-cols-1 content-start gap-1.5">
      <label htmlFor={id} className="text-sm font-medium">
        {label}
      </label>
      <Tag
        id={id}
        aria-invalid={!!error}
        aria-describedby={error || hint ? `${id}-note` : undefined}
        className={cn(CONTROL, multiline ? "min-h-20 py-2" : "h-9")}
        onChange={(event) => onChange(event.target.value)}
        {...props}
      />
      {(error || hint) && (
        <p
          id={`${id}-note`}
          role={error ? "alert" : undefined}
          className={cn("text-sm", error ? "text-red-700" : "text-zinc-600")}
        >
          {error || hint}
        </p>
      )}
    </div>
  );
}

const POPUP = "z-50 min-w-40 rounded-md border border-zinc-200 bg-white p-1 shadow-md";
const ITEM =
  "flex cursor-default items-center justify-between gap-2 rounded-sm px-2 py-1.5 text-sm outline-none select-none data-highlighted:bg-zinc-100";

export function Select({ label, value, onChange, options, error, placeholder }) {
  const id = useId();
  return (
    <div className="grid min-w-0 grid-cols-1 content-start gap-1.5">
      <label htmlFor={id} className="text-sm font-medium">
        {label}
      </label>
      <SelectPrimitive.Root value={value} onValueChange={onChange}>
        <SelectPrimitive.Trigger
          id={id}
          aria-invalid={!!error}
          className={cn(CONTROL, "flex h-9 items-center justify-between gap-2")}
        >
          <SelectPrimitive.Value placeholder={placeholder} />
          <Icon name="down" />
        </SelectPrimitive.Trigger>
        <SelectPrimitive.Portal>
          <SelectPrimitive.Content
            position="popper"
            sideOffset={4}
            className={cn(POPUP, "w-(--radix-select-trigger-width)")}
          >
            <SelectPrimitive.Viewport>
              {options.map((option) => (
                <SelectPrimitive.Item key={option} value={option} className={ITEM}>
                  <SelectPrimitive.ItemText>{option}</SelectPrimitive.ItemText>
                  <SelectPrimitive.ItemIndicator>
                    <Icon name="check" />
                  </SelectPrimitive.ItemIndicator>
                </SelectPrimitive.Item>
              ))}
            </SelectPrimitive.Viewport>
          </SelectPrimitive.Content>
        </SelectPrimitive.Portal>
      </SelectPrimitive.Root>
      {error && (
        <p role="alert" className="text-sm text-red-700">
          {error}
        </p>
      )}
    </div>
  );
}

export function Switch({ label, checked, onChange }) {
  const id = useId();
  return (
    <div className="flex items-center justify-between gap-4">
      <label htmlFor={id} className="text-sm font-medium">
        {label}
      </label>
      <SwitchPrimitive.Root
        id={id}
        checked={checked}
        onCheckedChange={onChange}
        className="h-6 w-11 shrink-0 rounded-full bg-zinc-300 p-0.5 data-[state=checked]:bg-zinc-900"
      >
        <SwitchPrimitive.Thumb className="block size-5 rounded-full bg-white transition-transform data-[state=checked]:translate-x-5" />
      </SwitchPrimitive.Root>
    </div>
  );
}

export function Menu({ label, icon, children }) {
  return (
    <DropdownMenu.Root>
      <DropdownMenu.Trigger asChild>
        <Button variant="ghost" icon={icon} aria-label={label} />
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content align="end" sideOffset={4} className={POPUP}>
          {children}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

export const MenuItem = (props) => <DropdownMenu.Item className={ITEM} {...props} />;

/** `panels` maps each tab's name to its content. */
export function Tabs({ panels }) {
  const names = Object.keys(panels);
  return (
    <TabsPrimitive.Root defaultValue={names[0]} className="grid grid-cols-1 gap-4">
      <TabsPrimitive.List className="flex w-fit flex-wrap rounded-lg bg-zinc-200/70 p-1">
        {names.map((name) => (
          <TabsPrimitive.Trigger
            key={name}
            value={name}
            className="rounded-md px-2.5 py-1 text-sm font-medium data-[state=active]:bg-white data-[state=active]:shadow-sm"
          >
            {name}
          </TabsPrimitive.Trigger>
        ))}
      </TabsPrimitive.List>
      {names.map((name) => (
        <TabsPrimitive.Content key={name} value={name}>
          {panels[name]}
        </TabsPrimitive.Content>
      ))}
    </TabsPrimitive.Root>
  );
}

const OVERLAY = "fixed inset-0 z-40 bg-black/50";
const PANEL =
  "fixed top-1/2 left-1/2 z-40 grid max-h-[90dvh] w-[calc(100%-2rem)] max-w-lg -translate-1/2 grid-cols-1 gap-4 overflow-y-auto rounded-lg bg-white p-6 shadow-lg";

export function Modal({ title, onClose, children }) {
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay className={OVERLAY} />
        <Dialog.Content className={PANEL} aria-describedby={undefined}>
          <Dialog.Title className="pr-8 text-lg font-semibold">{title}</Dialog.Title>
          {children}
          <Dialog.Close asChild>
            <Button
              variant="ghost"
              icon="x"
              aria-label="Close"
              className="absolute top-3 right-3"
            />
          </Dialog.Close>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

export function Confirm({ title, action, variant = "destructive", onConfirm, onClose, children }) {
  return (
    <AlertDialog.Root open onOpenChange={onClose}>
      <AlertDialog.Portal>
        <AlertDialog.Overlay className={OVERLAY} />
        <AlertDialog.Content className={PANEL}>
          <AlertDialog.Title className="text-lg font-semibold">{title}</AlertDialog.Title>
          <AlertDialog.Description className="text-sm text-zinc-600">
            {children}
          </AlertDialog.Description>
          <div className="flex justify-end gap-2">
            <AlertDialog.Cancel asChild>
              <Button variant="outline">Cancel</Button>
            </AlertDialog.Cancel>
            <AlertDialog.Action asChild>
              <Button variant={variant} onClick={onConfirm}>
                {action}
              </Button>
            </AlertDialog.Action>
          </div>
        </AlertDialog.Content>
      </AlertDialog.Portal>
    </AlertDialog.Root>
  );
}

const ToastContext = createContext(null);
export const useToast = () => useContext(ToastContext);

export function Toaster({ children }) {
  const [toast, setToast] = useState(null);
  return (
    <Toast.Provider duration={3000}>
      <ToastContext value={(message) => setToast({ message, key: performance.now() })}>
        {children}
      </ToastContext>
      {toast && (
        <Toast.Root
          key={toast.key}
          onOpenChange={() => setToast(null)}
          className="rounded-md border border-zinc-200 bg-white px-4 py-3 text-sm shadow-lg"
        >
          <Toast.Title>{toast.message}</Toast.Title>
        </Toast.Root>
      )}
      <Toast.Viewport className="fixed right-4 bottom-4 z-50 max-w-xs" />
    </Toast.Provider>
  );
}

export function CopyLink(props) {
  const toast = useToast();
  const copy = () =>
    Promise.resolve()
      .then(() => navigator.clipboard.writeText(location.href))
      .then(
        () => toast("Link copied"),
        () => toast("Copy the link from the address bar"),
      );
  return <Button variant="outline" aria-label="Copy link" onClick={copy} {...props} />;
}

/** A form's state. `submit(values)` may throw an error with a message for each of its `fields`. */
export function useForm(initial, submit, { guarded = true } = {}) {
  const toast = useToast();
  const [values, setValues] = useState(initial);
  const [errors, setErrors] = useState({});
  const [pending, setPending] = useState(false);
  const running = useRef(false);
  const field = (name) => ({
    value: values[name],
    error: errors[name],
    onChange(value) {
      setValues((old) => ({ ...old, [name]: value }));
      setErrors((old) => ({ ...old, [name]: undefined }));
    },
  });
  async function onSubmit(event) {
    event.preventDefault();
    if (running.current) return;
    running.current = guarded;
    setPending(guarded);
    try {
      await submit(values);
      setErrors({});
    } catch (error) {
      if (error.fields) setErrors(error.fields);
      else toast(error.message);
    } finally {
      running.current = false;
      setPending(false);
    }
  }
  const props = { onSubmit, noValidate: true, className: "grid grid-cols-1 gap-4" };
  return { values, setValues, field, pending, props };
}
