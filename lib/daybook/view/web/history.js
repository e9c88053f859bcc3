// Whether a lesson or a fact is still so, and how it came to be.

import { el } from "./dom.js";
import { dayName, dayOf } from "./format.js";
import { authorOf, entries, known } from "./memory.js";
import { entryLink, linkTo, tag } from "./parts.js";

const HAPPENINGS = new Map([
  ["Ruled", "said as a rule"],
  ["Said", "said"],
  ["Seen", "seen in the agent’s work"],
  ["Scripted", "seen in a scripted run"],
  ["Retired", "retired"],
  ["Blocked", "blocked, for being like one that you dropped"],
  ["Undone", "undone"],
  ["Dropped", "dropped"],
  ["Kept", "kept in the notes"],
]);

/** With all that it replaced and all that replaced it, oldest first. Hands can make a loop. */
export function versionsOf(entry) {
  const found = new Set([entry]);
  for (const each of found) {
    for (const other of [...each.predecessors, each.successor]) {
      if (other && !other.conversation && other.kind !== "note") found.add(other);
    }
  }
  const depth = (each) => newerOnes(each).length;
  return [...found].sort((one, other) => depth(other) - depth(one));
}

function newerOnes(entry) {
  const chain = [entry];
  for (let next = entry.successor; next && !chain.includes(next); next = next.successor) {
    chain.push(next);
  }
  return chain.slice(1);
}

/** What stands in its place today, if anything does. */
export function latestVersion(entry) {
  return newerOnes(entry).at(-1);
}

/** Empty while it holds. */
export function endingOf(entry) {
  return entry.replaced_by ? "replaced" : (known.get(entry.id)?.ending ?? "").toLowerCase();
}

export function endingTag(entry) {
  const ending = endingOf(entry);
  return ending && tag(ending, ending === "kept" ? "good" : "bad");
}

function standingTag(entry) {
  return endingTag(entry) || tag("in force", "good");
}

export function quoteOf(event) {
  const [turn] = event.entries;
  return el("q", entries.has(turn) ? linkTo(turn, event.quote) : event.quote);
}

function historyStep(day, ...content) {
  return el("li.cited", el("span.when", dayName(day)), el("span", content));
}

function eventStep(event) {
  const what = HAPPENINGS.get(event.label);
  if (!what) return null; // its replacement comes next, and says so
  const [turn] = event.entries;
  const label = entries.has(turn) && !event.quote ? linkTo(turn, what) : what;
  const rewound = event.is_rewound && [" ", tag("rewound", "bad")];
  return historyStep(
    event.day,
    el("span.quiet", label),
    event.quote && [" ", quoteOf(event)],
    rewound,
  );
}

function versionSteps(version, isAlone) {
  const events = known.get(version.id)?.events ?? [];
  const author = authorOf(version);
  const saved = historyStep(
    dayOf(version.at),
    el("span.quiet", "remembered", author && ` by ${author}`),
  );
  return el(
    endingOf(version) ? "li.version.ended" : "li.version",
    !isAlone && el("p", standingTag(version), " ", entryLink(version)),
    el("ul.citations", events.length ? events.map(eventStep) : saved),
  );
}

/** Null if there is no more to it than its first words. */
export function historyOf(entry) {
  const versions = versionsOf(entry);
  const isAlone = versions.length === 1;
  if (isAlone && !known.get(entry.id)?.events[1]) return null;
  const steps = versions.map((version) => versionSteps(version, isAlone));
  return el("ol.history", { "aria-label": "History" }, steps);
}

/** A lesson in one line, for the turn or the work that it came from. */
export function lessonLine(entry) {
  const latest = latestVersion(entry);
  const onward = latest && [" Later: ", entryLink(latest), " ", endingTag(latest)];
  const link = entryLink(entry);
  const isVoid = !["", "kept"].includes(endingOf(entry));
  return el("li.lesson-line", standingTag(entry), " ", isVoid ? el("s", link) : link, onward);
}
