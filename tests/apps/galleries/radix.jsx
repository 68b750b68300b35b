import * as R from "@radix-ui/themes";
import "@radix-ui/themes/styles.css";
import { useState } from "react";
import { createRoot } from "react-dom/client";
import { CITIES, MEALS, ROOMS, useOrder } from "./order.jsx";

function List({ label, names, onChange }) {
  return (
    <R.Flex direction="column" gap="1">
      <R.Text size="2">{label}</R.Text>
      <R.Select.Root onValueChange={onChange}>
        <R.Select.Trigger placeholder="Choose one" />
        <R.Select.Content>
          {names.map((name) => (
            <R.Select.Item key={name} value={name}>
              {name}
            </R.Select.Item>
          ))}
        </R.Select.Content>
      </R.Select.Root>
    </R.Flex>
  );
}

function Booking() {
  const { set, summary } = useOrder();
  const [isBooked, setBooked] = useState(false);
  return (
    <R.Flex direction="column" gap="4" p="3" maxWidth="600px">
      <R.Heading>Booking</R.Heading>
      <R.Tabs.Root defaultValue="Stay">
        <R.Tabs.List>
          {["Stay", "Extras", "Payment", "Reviews", "Directions"].map((name) => (
            <R.Tabs.Trigger key={name} value={name}>
              {name}
            </R.Tabs.Trigger>
          ))}
        </R.Tabs.List>
      </R.Tabs.Root>
      <R.TextField.Root
        placeholder="Guest name"
        onChange={(event) => set("guest", event.target.value)}
      />
      <List label="Room type" names={ROOMS} onChange={(value) => set("room", value)} />
      <List label="City" names={CITIES} onChange={(value) => set("city", value)} />
      <R.CheckboxGroup.Root onValueChange={(value) => set("meals", value)}>
        {MEALS.map((name) => (
          <R.CheckboxGroup.Item key={name} value={name}>
            {name}
          </R.CheckboxGroup.Item>
        ))}
      </R.CheckboxGroup.Root>
      <R.Box>
        <R.Text>Budget</R.Text>
        <R.Slider defaultValue={[20]} step={5} onValueChange={([value]) => set("budget", value)} />
      </R.Box>
      <R.Text as="label">
        <R.Flex gap="2">
          <R.Checkbox onCheckedChange={(on) => set("late", on)} />
          Late check-out
        </R.Flex>
      </R.Text>
      <R.Text as="label">
        <R.Flex gap="2">
          <R.Switch onCheckedChange={(on) => set("news", on)} />
          Newsletter
        </R.Flex>
      </R.Text>
      <R.SegmentedControl.Root defaultValue="Card" onValueChange={(value) => set("pay", value)}>
        {["Card", "Cash"].map((name) => (
          <R.SegmentedControl.Item key={name} value={name}>
            {name}
          </R.SegmentedControl.Item>
        ))}
      </R.SegmentedControl.Root>
      <R.Flex gap="3" align="center">
        <R.Avatar fallback="A" />
        <R.Badge>Sea view</R.Badge>
        <R.Spinner />
        <R.Progress value={40} />
        <R.DropdownMenu.Root>
          <R.DropdownMenu.Trigger>
            <R.Button variant="soft">
              Options
              <R.DropdownMenu.TriggerIcon />
            </R.Button>
          </R.DropdownMenu.Trigger>
          <R.DropdownMenu.Content>
            <R.DropdownMenu.Item onSelect={() => set("cot", true)}>Add a cot</R.DropdownMenu.Item>
          </R.DropdownMenu.Content>
        </R.DropdownMenu.Root>
      </R.Flex>
      <R.Dialog.Root>
        <R.Dialog.Trigger>
          <R.Button>Book now</R.Button>
        </R.Dialog.Trigger>
        <R.Dialog.Content>
          <R.Dialog.Title>Confirm</R.Dialog.Title>
          <R.Dialog.Description>{summary}</R.Dialog.Description>
          <R.Dialog.Close>
            <R.Button onClick={() => setBooked(true)}>That’s right</R.Button>
          </R.Dialog.Close>
        </R.Dialog.Content>
      </R.Dialog.Root>
      <R.Button variant="outline">Call me</R.Button>
      {isBooked && (
        <R.Callout.Root>
          <R.Callout.Text>Booked</R.Callout.Text>
        </R.Callout.Root>
      )}
    </R.Flex>
  );
}

createRoot(document.getElementById("app")).render(
  <R.Theme>
    <Booking />
  </R.Theme>,
);
