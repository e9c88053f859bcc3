// Numbers, days and lists in words. A time is "2026-03-20 14:30", on the clock of its writer.

const MONTHS =
  "January February March April May June July August September October November December".split(
    " ",
  );
const NUMBERS = new Intl.NumberFormat("en");
const COMPACT = new Intl.NumberFormat("en", { notation: "compact" });

export function number(count) {
  return NUMBERS.format(count);
}

export function compact(count) {
  return COMPACT.format(count);
}

export function counted(count, noun, plural = `${noun}s`) {
  return `${number(count)} ${count === 1 ? noun : plural}`;
}

export function dayOf(time) {
  return time.slice(0, 10);
}

export function isWithin(day, { since, until }) {
  return (!since || day >= since) && (!until || day <= until);
}

export function monthName(time) {
  return `${MONTHS[Number(time.slice(5, 7)) - 1]} ${time.slice(0, 4)}`;
}

export function dayName(time) {
  const month = MONTHS[Number(time.slice(5, 7)) - 1];
  if (!month) return time;
  return `${Number(time.slice(8, 10))} ${month.slice(0, 3)} ${time.slice(0, 4)}`;
}

export function dayInYear(time) {
  return dayName(time).slice(0, -" 2026".length);
}

export function clockOf(time) {
  return time.slice(11, 16);
}

export function timeName(time) {
  return `${dayName(time)}, ${clockOf(time)}`;
}

export function periodName(first, last) {
  if (dayOf(first) === dayOf(last)) return dayName(first);
  const isOneYear = first.slice(0, 4) === last.slice(0, 4);
  const start = isOneYear ? dayInYear(first) : dayName(first);
  return `${start} to ${dayName(last)}`;
}

/** It ends with a whole word, unless that is a very long one. */
export function shortened(text, most) {
  const line = text.slice(0, 2 * most).replace(/\s+/g, " ");
  if (line.length <= most) return line;
  return `${line.slice(0, most).replace(/ \S{0,16}$/, "")}…`.toWellFormed();
}

export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Each value that is not empty, once. */
export function distinct(values) {
  return [...new Set(values)].filter(Boolean);
}

/** The items under each key that `keysOf` gives for them. */
export function grouped(items, keysOf) {
  const groups = new Map();
  for (const item of items) {
    for (const key of keysOf(item)) {
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key).push(item);
    }
  }
  return groups;
}
