// The months that had work, with each day shaded by its turns. Days, weeks and months are links.

import { address, here } from "./address.js";
import { el } from "./dom.js";
import { counted, dayName, distinct, isWithin, monthName } from "./format.js";

const WEEKDAYS = ["M", "T", "W", "T", "F", "S", "S"];
const SHADE_STEPS = [0, 0.5, 1.3, 2.5]; // where each shade begins, in multiples of a usual day
const ARROWS = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -7, ArrowDown: 7 };
const LONGEST_MONTH = 31;

function dayAfter(day, count) {
  const date = new Date(`${day}T00:00Z`);
  date.setUTCDate(date.getUTCDate() + count);
  return date.toISOString().slice(0, 10);
}

function rangeAddress(since, until) {
  return address("work", "", { since, until, open: here().query.open });
}

/** With Shift, the range that is chosen grows to this day. */
function extendRange(event, day) {
  const { since, until } = here().query;
  if (!event.shiftKey || !(since || until)) return;
  event.preventDefault();
  const [first, last] = [since || until, day].sort();
  location.hash = day < since ? rangeAddress(day, until || since) : rangeAddress(first, last);
}

function dayCell(day, activity) {
  const label = String(Number(day.slice(8)));
  const count = activity.counts.get(day);
  if (!count) return el("span.day", { "aria-hidden": "true", "data-day": day }, label);
  const shade = SHADE_STEPS.filter((step) => count >= step * activity.usual).length;
  const title = `${dayName(day)}: ${counted(count, "turn")}`;
  const attributes = {
    href: rangeAddress(day, day),
    id: `day-${day}`,
    title,
    "aria-label": title,
    "data-day": day,
    tabindex: day === activity.entrance ? 0 : -1,
    click: (event) => extendRange(event, day),
  };
  return el(`a.day.shade-${shade}`, attributes, label);
}

/** The keyboard has the two date fields for a range, so Tab passes over this link. */
function weekRow(monday, month, activity) {
  const days = WEEKDAYS.map((_, place) => dayAfter(monday, place));
  const title = `The week of ${dayName(monday)}`;
  const link = {
    href: rangeAddress(monday, days.at(-1)),
    id: `week-${month}-${monday}`,
    title,
    "aria-label": title,
    tabindex: -1,
  };
  const hasWork = days.some((day) => activity.counts.has(day));
  const cell = (day) => (day.startsWith(month) ? dayCell(day, activity) : el("span"));
  return [hasWork ? el("a.week", link, "›") : el("span"), days.map(cell)];
}

function monthGrid(month, activity) {
  const first = `${month}-01`;
  const all = Array.from({ length: LONGEST_MONTH }, (_, place) => dayAfter(first, place));
  const last = all.findLast((day) => day.startsWith(month));
  const weekday = (new Date(`${first}T00:00Z`).getUTCDay() + WEEKDAYS.length - 1) % WEEKDAYS.length;
  const rows = [];
  for (
    let monday = dayAfter(first, -weekday);
    monday <= last;
    monday = dayAfter(monday, WEEKDAYS.length)
  ) {
    rows.push(weekRow(monday, month, activity));
  }
  const names = ["", ...WEEKDAYS].map((name) =>
    el("span.weekday", { "aria-hidden": "true" }, name),
  );
  const title = el(
    "a.month-name",
    { href: rangeAddress(first, last), tabindex: -1 },
    monthName(month),
  );
  return el("div.month", title, el("div.days", names, rows));
}

/** Tab passes the calendar in one step, and the arrows go to the nearest day with work. */
function moveInCalendar(event) {
  const step = ARROWS[event.key];
  if (!step || event.altKey || event.metaKey || !event.target.matches("a.day")) return;
  event.preventDefault();
  const cells = [...event.currentTarget.querySelectorAll(".day")];
  if (step < 0) cells.reverse();
  const onward = cells.slice(cells.indexOf(event.target) + Math.abs(step));
  onward.find((cell) => cell.matches("a"))?.focus();
}

/** Where the months stood when a day was chosen, so that choosing does not move them. */
let calendarOffset = null;

function turningButton(strip, label, direction) {
  const click = () => strip.scrollBy(direction * strip.clientWidth, 0);
  const attributes = { type: "button", "aria-label": label, click };
  return el("button.button", attributes, direction < 0 ? "‹" : "›");
}

/** `counts` has the number of turns of each day. Call `settle` once it is on the screen. */
export function calendar(counts, range) {
  const days = [...counts.keys()].sort();
  const entrance = days.findLast((day) => isWithin(day, range)) ?? days.at(-1);
  const usual = [...counts.values()].sort((one, other) => one - other)[Math.floor(days.length / 2)];
  const activity = { counts, entrance, usual };
  const months = distinct(days.map((day) => day.slice(0, 7)));
  const strip = el(
    "div.months",
    {
      keydown: moveInCalendar,
      scroll: follow,
      click: keepOffset,
      focusin: ({ target }) => showMonth(target),
    },
    months.map((month) => monthGrid(month, activity)),
  );
  const earlier = turningButton(strip, "Earlier months", -1);
  const later = turningButton(strip, "Later months", 1);

  function keepOffset() {
    calendarOffset = strip.scrollLeft;
  }

  function follow() {
    earlier.disabled = strip.scrollLeft < 1;
    later.disabled = strip.scrollLeft + strip.clientWidth > strip.scrollWidth - 1;
  }

  function mark({ since, until }) {
    for (const cell of strip.querySelectorAll(".day")) {
      const isChosen = (since || until) && isWithin(cell.dataset.day, { since, until });
      cell.ariaCurrent = isChosen ? "date" : null;
    }
  }

  /** Sideways only, so that the page stays where it is. */
  function showMonth(cell) {
    const month = cell.closest(".month")?.getBoundingClientRect();
    const { left, right } = strip.getBoundingClientRect();
    if (month)
      strip.scrollLeft += Math.min(month.left - left, 0) + Math.max(month.right - right, 0);
  }

  function settle() {
    mark(range);
    strip.scrollLeft = calendarOffset ?? strip.scrollWidth;
    const day = strip.querySelector("a[aria-current]");
    if (day && calendarOffset === null) showMonth(day);
    calendarOffset = null;
    follow();
  }

  new ResizeObserver(() => strip.isConnected && follow()).observe(strip);
  const turning = el("div.turning", earlier, later);
  return {
    element: el("nav", { "aria-label": "Days with work" }, turning, strip),
    mark,
    settle,
  };
}
