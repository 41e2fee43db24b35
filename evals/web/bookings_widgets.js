// One booking form for each mix of stock npm widgets. What the widgets report, not what they show, is booked.
import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import dayjs from "dayjs";
import flatpickr from "flatpickr";
import "flatpickr/dist/flatpickr.css";
import ReactDate from "react-datepicker";
import "react-datepicker/dist/react-datepicker.css";
import ReactSelect from "react-select";
import { Autocomplete, Checkbox, FormControlLabel, MenuItem, TextField } from "@mui/material";
import { DatePicker, LocalizationProvider, TimePicker } from "@mui/x-date-pickers";
import { AdapterDayjs } from "@mui/x-date-pickers/AdapterDayjs";
import "@shoelace-style/shoelace/dist/themes/light.css";
import "@shoelace-style/shoelace/dist/components/switch/switch.js";

const picked = { marketing: "" };
const day = (value) => (picked.date = value && dayjs(value).format("YYYY-MM-DD"));
const time = (value) => (picked.time = value && dayjs(value).format("HH:mm"));
const SIZES = ["1", "2", "3", "4", "5", "6"];
const TIMES = ["18:00", "18:30", "19:00", "19:30", "20:00"];
const Labelled = ({ id, label, children }) => <div><label htmlFor={id}>{label}</label> {children ?? <input id={id} onChange={(event) => (picked[id] = event.target.value)} />}</div>;
const Who = () => <><Labelled id="name" label="Name" /><Labelled id="email" label="Email" /></>;

function Classic() {
  useEffect(() => {
    flatpickr("#fp", { onChange: ([value]) => day(value), altInput: true });
    $("#s2").select2({ width: 200 }).on("change", (event) => (picked.party = event.target.value));
    $("#s3").select2({ width: 200 }).on("change", (event) => (picked.time = event.target.value));
    picked.marketing = "on";
    document.querySelector("sl-switch").addEventListener("sl-change", (event) => (picked.marketing = event.target.checked ? "on" : ""));
  }, []);
  return <>
    <Labelled id="fp" label="Arrival"><input id="fp" /></Labelled>
    <Labelled id="s2" label="Guests"><select id="s2">{SIZES.map((n) => <option key={n} value={n}>{n} people</option>)}</select></Labelled>
    <Labelled id="s3" label="Time"><select id="s3">{TIMES.map((at) => <option key={at}>{at}</option>)}</select></Labelled>
    <Who /><p><sl-switch checked>Send me offers</sl-switch></p>
  </>;
}

function FlatpickrWithTime() {
  useEffect(() => void flatpickr("#fp", { enableTime: true, time_24hr: true, onChange: ([value]) => (day(value), time(value)) }), []);
  return <><Labelled id="fp" label="Date and time"><input id="fp" /></Labelled><Labelled id="party" label="Guests" /><Who /></>;
}

function ReactWidgets() {
  const [date, setDate] = useState(null);
  const list = (key, label, values) => <Labelled id={key} label={label}>
    <ReactSelect inputId={key} required onChange={(option) => (picked[key] = option.value)} options={values.map((value) => ({ value, label: value }))} />
  </Labelled>;
  return <>
    <Labelled id="rd" label="Date"><ReactDate id="rd" selected={date} onChange={(value) => (setDate(value), day(value))} /></Labelled>
    {list("party", "Guests", SIZES)}{list("time", "Time", TIMES)}{list("seating", "Seating", ["Terrace", "Bar", "No preference"])}<Who />
  </>;
}

const MuiWho = () => <>
  <TextField label="Name" onChange={(event) => (picked.name = event.target.value)} />
  <TextField label="Email" onChange={(event) => (picked.email = event.target.value)} />
  <FormControlLabel required control={<Checkbox />} label="I accept the terms" />
</>;
const MuiParty = () => <TextField select label="Guests" defaultValue="2" onChange={(event) => (picked.party = event.target.value)}>
  {SIZES.map((n) => <MenuItem key={n} value={n}>{n}</MenuItem>)}
</TextField>;
const MuiPickers = () => <><MuiParty /><DatePicker label="Date" onChange={day} /><TimePicker label="Time" onChange={time} /><MuiWho /></>;
const MuiLists = () => <>
  <MuiParty /><DatePicker label="Date" onChange={day} />
  <Autocomplete options={TIMES} onChange={(_, value) => (picked.time = value)} renderInput={(props) => <TextField {...props} label="Time" />} /><MuiWho />
</>;

async function finish(event) {
  event.preventDefault();
  await fetch("/book", { method: "POST", body: JSON.stringify(picked) });
  document.body.innerHTML = "<h1>Your booking is confirmed</h1>";
}
const Widgets = { Classic, FlatpickrWithTime, ReactWidgets, MuiPickers, MuiLists }[location.search.slice(1)];
createRoot(document.getElementById("root")).render(
  <LocalizationProvider dateAdapter={AdapterDayjs}><form onSubmit={finish}><h1>Book a table</h1><Widgets /><p><button>Book</button></p></form></LocalizationProvider>,
);
