import * as M from "@mantine/core";
import "@mantine/core/styles.css";
import { useState } from "react";
import { createRoot } from "react-dom/client";
import { CITIES, MEALS, ROOMS, useOrder } from "./order.jsx";

function Booking() {
  const { set, summary } = useOrder();
  const [isAsking, setAsking] = useState(false);
  const [isBooked, setBooked] = useState(false);
  return (
    <M.Stack p="md" maw={600}>
      <M.Title order={3}>Booking</M.Title>
      <M.Tabs defaultValue="Stay">
        <M.Tabs.List>
          {["Stay", "Extras", "Payment", "Reviews", "Directions"].map((name) => (
            <M.Tabs.Tab key={name} value={name}>
              {name}
            </M.Tabs.Tab>
          ))}
        </M.Tabs.List>
      </M.Tabs>
      <M.Stepper active={1} size="xs">
        {["Room", "Guest", "Pay"].map((name) => (
          <M.Stepper.Step key={name} label={name} />
        ))}
      </M.Stepper>
      <M.TextInput
        label="Guest name"
        required
        onChange={(event) => set("guest", event.target.value)}
      />
      <M.Select label="Room type" data={ROOMS} onChange={(value) => set("room", value)} />
      <M.MultiSelect label="Meals" data={MEALS} onChange={(value) => set("meals", value)} />
      <M.Select
        label="City"
        searchable
        limit={5}
        data={CITIES}
        onChange={(value) => set("city", value)}
      />
      <M.Slider
        thumbLabel="Budget"
        defaultValue={20}
        step={5}
        onChange={(value) => set("budget", value)}
      />
      <M.Checkbox label="Late check-out" onChange={(event) => set("late", event.target.checked)} />
      <M.Switch label="Newsletter" onChange={(event) => set("news", event.target.checked)} />
      <M.SegmentedControl data={["Card", "Cash"]} onChange={(value) => set("pay", value)} />
      <M.Group>
        <M.Rating defaultValue={3} />
        <M.Indicator label="4" size={16}>
          <M.Avatar>A</M.Avatar>
        </M.Indicator>
        <M.Chip>Sea view</M.Chip>
        <M.Loader size="sm" />
        <M.CloseButton aria-label="Close" variant="filled" />
      </M.Group>
      <M.PasswordInput label="Door code" />
      <M.NumberInput label="Nights" defaultValue={2} />
      <M.Accordion>
        <M.Accordion.Item value="rules">
          <M.Accordion.Control>House rules</M.Accordion.Control>
          <M.Accordion.Panel>No noise after ten.</M.Accordion.Panel>
        </M.Accordion.Item>
      </M.Accordion>
      <M.Pagination total={5} />
      <M.Button onClick={() => setAsking(true)}>Book now</M.Button>
      <M.Button variant="light">Call me</M.Button>
      {isBooked && <M.Notification onClose={() => setBooked(false)}>Booked</M.Notification>}
      <M.Modal title="Confirm" opened={isAsking} onClose={() => setAsking(false)}>
        <M.Text>{summary}</M.Text>
        <M.Button
          onClick={() => {
            setAsking(false);
            setBooked(true);
          }}
        >
          That’s right
        </M.Button>
      </M.Modal>
    </M.Stack>
  );
}

createRoot(document.getElementById("app")).render(
  <M.MantineProvider>
    <Booking />
  </M.MantineProvider>,
);
