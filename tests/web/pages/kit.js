// What the small booking pages share. Each one ends by calling book() with the date, time, party, name and email.
const $ = (selector) => document.querySelector(selector);
const two = (n) => String(n).padStart(2, "0");
const iso = (d) => `${d.getFullYear()}-${two(d.getMonth() + 1)}-${two(d.getDate())}`;
const plus = (d, days) => new Date(d.getFullYear(), d.getMonth(), d.getDate() + days);
const say = (d, parts, locale = "en-GB") => (typeof d === "string" ? new Date(`${d}T12:00`) : d).toLocaleDateString(locale, parts);
const upTo = (n, from = 1) => Array.from({ length: n - from + 1 }, (_, i) => i + from);
const each = (items, draw) => items.map(draw).join("");
const TIMES = ["17:00", "17:30", "18:00", "18:30", "19:00", "19:30", "20:00", "20:30", "21:00"];
const twelve = (t, half = " PM") => `${t.slice(0, 2) - 12}:${t.slice(3)}${half}`;
const fields = (form) => Object.fromEntries(new FormData(form));
const S = {};
const book = async (more) => (await fetch("/book", { method: "POST", body: JSON.stringify({ ...S, ...more }) })).text();
const end = (html) => (document.body.innerHTML = html);
// Six weeks from the Monday on or before the first of the month, as most calendars draw it.
const weeks = (month) => upTo(41, 0).map((n) => plus(month, n - ((month.getDay() + 6) % 7)));
const monthAt = (ahead) => new Date(new Date().getFullYear(), new Date().getMonth() + ahead, 1);
