// A lesson or a remembered fact as a card, with the commands that decide on one or several.

import { command, copyButton, correctButton, inTurn } from "./commands.js";
import { el } from "./dom.js";
import { counted, dayName } from "./format.js";
import { endingOf, endingTag, historyOf, latestVersion, quoteOf, versionsOf } from "./history.js";
import { authorOf, known } from "./memory.js";
import { entryLink, fold, gist, meta, tag } from "./parts.js";
import { prose, withCode } from "./prose.js";

const SAYINGS = ["Ruled", "Said"]; // the events that have the user's words for it
const TELLINGS = new Map([
  ["always", ["always told", "good"]],
  ["on cue", ["told on its subject", "plain"]],
  ["held", ["held back until you keep it", "warm"]],
  ["never", ["not told", "bad"]],
]);

/** Whether and when an agent is told it, and why not. */
export function telling(entry) {
  const { kind, told, why, when, injections } = known.get(entry.id);
  const ending = endingOf(entry);
  if (ending)
    return el(
      "p.telling",
      endingTag(entry),
      ending === "kept"
        ? "Only its copy in your notes or facts is told, while you leave it there."
        : "No longer told.",
    );
  const cues = told === "on cue" && when.map((cue) => el("span.cue", cue));
  return el(
    "p.telling",
    kind === "decision" && told !== "never" && tag("in force", "good"),
    tag(...TELLINGS.get(told)),
    why && el("span", withCode(why)),
    cues,
    injections && el("span", `Told ${injections === 1 ? "once" : `${injections} times`}.`),
  );
}

function origin(entry) {
  const { kind, conversations, ending, events } = known.get(entry.id);
  const author = authorOf(entry);
  if (!kind) {
    const saver = author || (entry.host && `an agent in ${entry.host}`);
    const saved = `Remembered ${dayName(entry.at)}`;
    return meta(saver ? `${saved} by ${saver}` : saved, entry.is_global && "for all projects");
  }
  const said = events.filter(
    (event) => SAYINGS.includes(event.label) && (!event.is_rewound || ending === "Rewound"),
  );
  const times = new Set(said.map((event) => event.conversation)).size;
  const lastDay = said.map((event) => event.day).sort()[said.length - 1] ?? entry.at;
  return meta(
    times ? `Said in ${counted(times, "conversation")}` : "From the agent’s work",
    conversations > Math.max(times, 1) && `came up in ${conversations}`,
    times > 1 ? `last on ${dayName(lastDay)}` : dayName(lastDay),
    author,
  );
}

/** A decision shows all of it, since it is the kind that gets reversed. */
function past(entry, isUnfolded) {
  const history = historyOf(entry);
  if (!history || isUnfolded) return history;
  const versions = versionsOf(entry);
  const before = versions[versions.indexOf(entry) - 1];
  const latest = latestVersion(entry);
  return [
    before && el("p.replaces", "It replaced: ", el("s", entryLink(before))),
    latest && el("p.replaces", "Later: ", entryLink(latest)),
    fold("History", history),
  ];
}

/** For one or several. A lesson is kept or dropped, and a remembered fact is forgotten. */
export function decisionButtons(chosen) {
  const ids = (isWanted) => chosen.filter(isWanted).map((entry) => entry.id);
  const lessons = ids((entry) => entry.kind === "lesson" && !endingOf(entry));
  const facts = ids((entry) => entry.kind !== "lesson");
  const holding = chosen.filter((entry) => !endingOf(entry));
  const button = (label, noun, names, line) => {
    const which = chosen.length > 1 ? counted(names.length, noun) : `this ${noun}`;
    const text = chosen.length > 1 ? `${label} ${names.length}` : label;
    return names.length && copyButton(text, `${label.toLowerCase()} ${which}`, line);
  };
  return el(
    "span.actions",
    button("Keep", "lesson", lessons, command("lessons", "keep", ...lessons)),
    holding.length && correctButton(holding),
    button("Drop", "lesson", lessons, command("lessons", "drop", ...lessons)),
    button("Forget", "fact", facts, inTurn(facts.map((id) => command("forget", id)))),
  );
}

/** With `chosen`, a set of entries, it has a box that puts it there. */
export function lessonCard(entry, { chosen, isUnfolded } = {}) {
  const { ground, kind, is_new: isNew } = known.get(entry.id);
  const showsNew = isNew && !endingOf(entry);
  const box =
    chosen &&
    !endingOf(entry) &&
    el("input", {
      type: "checkbox",
      "aria-label": `Choose: ${gist(entry)}`,
      checked: chosen.has(entry),
      change: ({ target }) => (target.checked ? chosen.add(entry) : chosen.delete(entry)),
    });
  const classes = ["article.card.lesson", showsNew && "new", endingOf(entry) && "void"];
  const history = past(entry, isUnfolded || kind === "decision");
  const hasQuoteInHistory = history instanceof Element;
  return el(
    classes.filter(Boolean).join("."),
    { id: `entry-${entry.id}`, tabindex: -1, "data-stop": "" },
    el("div.lesson-text", box, prose(entry.text), showsNew && tag("new", "strong")),
    ground?.quote && !hasQuoteInHistory && el("p.quote", quoteOf(ground)),
    telling(entry),
    history,
    el("footer.entry-footer", origin(entry), decisionButtons([entry])),
  );
}
