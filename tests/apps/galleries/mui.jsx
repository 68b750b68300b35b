import * as M from "@mui/material";
import { DatePicker, LocalizationProvider } from "@mui/x-date-pickers";
import { AdapterDayjs } from "@mui/x-date-pickers/AdapterDayjs";
import { useState } from "react";
import { createRoot } from "react-dom/client";
import { CITIES, MEALS, ROOMS, useOrder } from "./order.jsx";

function Booking() {
  const { order, set, summary } = useOrder();
  const [tab, setTab] = useState(0);
  const [isAsking, setAsking] = useState(false);
  const [isBooked, setBooked] = useState(false);
  const items = (names) =>
    names.map((name) => (
      <M.MenuItem key={name} value={name}>
        {name}
      </M.MenuItem>
    ));
  return (
    <LocalizationProvider dateAdapter={AdapterDayjs}>
      <M.CssBaseline />
      <M.AppBar position="sticky">
        <M.Toolbar>
          <M.Typography variant="h6" sx={{ flex: 1 }}>
            Booking
          </M.Typography>
          <M.Badge badgeContent={4} color="error">
            <M.Avatar>A</M.Avatar>
          </M.Badge>
        </M.Toolbar>
      </M.AppBar>
      <M.Stack spacing={3} sx={{ p: 2, maxWidth: 600 }}>
        <M.Tabs value={tab} onChange={(_, next) => setTab(next)} variant="scrollable">
          {["Stay", "Extras", "Payment", "Reviews", "Directions"].map((name) => (
            <M.Tab key={name} label={name} />
          ))}
        </M.Tabs>
        <M.Stepper activeStep={1}>
          {["Room", "Guest", "Pay"].map((name) => (
            <M.Step key={name}>
              <M.StepLabel>{name}</M.StepLabel>
            </M.Step>
          ))}
        </M.Stepper>
        <M.TextField label="Guest name" onChange={(event) => set("guest", event.target.value)} />
        <M.TextField
          select
          label="Room type"
          value={order.room ?? ""}
          onChange={(event) => set("room", event.target.value)}
        >
          {items(ROOMS)}
        </M.TextField>
        <M.TextField
          select
          label="Meals"
          slotProps={{ select: { multiple: true } }}
          value={order.meals ?? []}
          onChange={(event) => set("meals", event.target.value)}
        >
          {items(MEALS)}
        </M.TextField>
        <M.Autocomplete
          options={CITIES}
          onChange={(_, city) => set("city", city)}
          renderInput={(field) => <M.TextField {...field} label="City" />}
        />
        <DatePicker label="Arrival" onChange={(day) => set("arrival", day?.format("YYYY-MM-DD"))} />
        <M.Slider
          aria-label="Budget"
          defaultValue={20}
          step={5}
          valueLabelDisplay="auto"
          onChange={(_, value) => set("budget", value)}
        />
        <M.FormControlLabel
          label="Late check-out"
          control={<M.Checkbox onChange={(_, on) => set("late", on)} />}
        />
        <M.FormControlLabel
          label="Newsletter"
          control={<M.Switch onChange={(_, on) => set("news", on)} />}
        />
        <M.RadioGroup row onChange={(_, value) => set("pay", value)}>
          {["Card", "Cash"].map((name) => (
            <M.FormControlLabel key={name} value={name} label={name} control={<M.Radio />} />
          ))}
        </M.RadioGroup>
        <M.Rating defaultValue={3} />
        <M.Accordion>
          <M.AccordionSummary>House rules</M.AccordionSummary>
          <M.AccordionDetails>No noise after ten.</M.AccordionDetails>
        </M.Accordion>
        <M.Pagination count={8} size="small" />
        <M.Alert severity="info">Prices include tax.</M.Alert>
        <M.Stack direction="row" spacing={1}>
          <M.Chip label="Sea view" onDelete={() => {}} />
          <M.CircularProgress size={24} />
          <M.Fab size="small" aria-label="Add">
            +
          </M.Fab>
        </M.Stack>
        <M.Button variant="contained" onClick={() => setAsking(true)}>
          Book now
        </M.Button>
        <M.Button>Call me</M.Button>
      </M.Stack>
      <M.Dialog open={isAsking}>
        <M.DialogTitle>Confirm</M.DialogTitle>
        <M.DialogContent>{summary}</M.DialogContent>
        <M.DialogActions>
          <M.Button
            onClick={() => {
              setAsking(false);
              setBooked(true);
            }}
          >
            That’s right
          </M.Button>
        </M.DialogActions>
      </M.Dialog>
      <M.Snackbar
        open={isBooked}
        autoHideDuration={2000}
        onClose={() => setBooked(false)}
        message="Booked"
      />
    </LocalizationProvider>
  );
}

createRoot(document.getElementById("app")).render(<Booking />);
