// The months that had work, with each day shaded by its turns.

import { address } from "./address.js";
import { el } from "./dom.js";
import { counted, dayName, distinct, monthName } from "./format.js";

const WEEKDAYS = ["M", "T", "W", "T", "F", "S", "S"];
const SHADE_STEPS = [0, 0.5, 1.3, 2.5]; // where each shade begins, in multiples of a usual day
const ARROWS = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -7, ArrowDown: 7 };

function dayCell(day, activity) {
  const label = String(Number(day.slice(8)));
  const count = activity.counts.get(day);
  if (!count) return el("span.day", { "aria-hidden": "true" }, label);
  const shade = SHADE_STEPS.filter((step) => count >= step * activity.usual).length;
  const isChosen = day === activity.chosen;
  const title = `${dayName(day)}: ${counted(count, "turn")}`;
  const attributes = {
    href: address("work", "", { day: isChosen ? "" : day }),
    id: `day-${day}`,
    title,
    "aria-label": title,
    "aria-current": isChosen && "date",
    tabindex: day === activity.entrance ? 0 : -1,
  };
  return el(`a.day.shade-${shade}`, attributes, label);
}

function monthGrid(month, activity) {
  const date = new Date(`${month}-01T00:00Z`);
  const blanks = (date.getUTCDay() + WEEKDAYS.length - 1) % WEEKDAYS.length;
  const cells = Array.from({ length: blanks }, () => el("span"));
  for (; date.toISOString().startsWith(month); date.setUTCDate(date.getUTCDate() + 1)) {
    cells.push(dayCell(date.toISOString().slice(0, 10), activity));
  }
  const weekdays = WEEKDAYS.map((name) => el("span.weekday", { "aria-hidden": "true" }, name));
  return el("div.month", el("p.month-name", monthName(month)), el("div.days", weekdays, cells));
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
export function calendar(counts, chosen) {
  const days = [...counts.keys()].sort();
  const entrance = counts.has(chosen) ? chosen : days.at(-1);
  const usual = [...counts.values()].sort((one, other) => one - other)[Math.floor(days.length / 2)];
  const activity = { counts, chosen, entrance, usual };
  const months = distinct(days.map((day) => day.slice(0, 7)));
  const strip = el(
    "div.months",
    { keydown: moveInCalendar, scroll: follow, click: keepOffset },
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

  function settle() {
    strip.scrollLeft = calendarOffset ?? strip.scrollWidth;
    calendarOffset = null;
    const day = strip.querySelector("[aria-current]");
    day?.closest(".month").scrollIntoView({ block: "nearest", inline: "nearest" });
    follow();
  }

  new ResizeObserver(() => strip.isConnected && follow()).observe(strip);
  const turning = el("div.turning", earlier, later);
  return {
    element: el("nav.calendar.card", { "aria-label": "Days with work" }, turning, strip),
    settle,
  };
}
