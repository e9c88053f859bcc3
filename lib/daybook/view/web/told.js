// What the agent is told: the wake-up, the standing facts and notes, and the latest injections.

import { address } from "./address.js";
import { command, commandBox } from "./commands.js";
import { el } from "./dom.js";
import { noteCard } from "./entry.js";
import { counted, distinct, timeName } from "./format.js";
import { conversations, entriesNamed, memory } from "./memory.js";
import {
  branchName,
  citedEntry,
  fold,
  heading,
  meta,
  nothing,
  paged,
  section,
  tag,
  withContents,
  withCount,
} from "./parts.js";
import { withCitations } from "./prose.js";

const NOTES_AT_ONCE = 10;
const CITATIONS_UNFOLDED = 3;
export const INJECTION_KINDS = {
  "wake-up": "Wake-up",
  prompt: "With a prompt",
  failure: "After a command failed",
  file: "Before an edit",
  subagent: "To a subagent",
};
const REASONS = new Map([
  ["start", "the conversation began"],
  ["compaction", "the conversation was compacted"],
  ["same error", "the same error was met before"],
  ["names the file", "an entry names that file"],
]);

/** A line exactly as it is told. */
function toldLine(line) {
  const isTitle = line.endsWith(":") && !line.startsWith("- ");
  return el(isTitle ? "span.told-title" : "span", withCitations(line), "\n");
}

function wakeUp({ wake_up: text, branch, is_on: isOn, is_trusted: isTrusted }) {
  const distrust = [
    el("p.notice", "This memory came with the repository. None of it is told until you trust it."),
    commandBox("trust this memory", command("trust")),
  ];
  return section(
    "Today’s wake-up",
    meta(
      "What a new conversation begins with",
      branchName(branch),
      counted(text.length, "character"),
    ),
    !isOn && el("p.notice", "The wake-up is turned off. This is what it would say."),
    !isTrusted && distrust,
    el("pre.card.wake-up", text.split("\n").map(toldLine)),
  );
}

function standingFacts(ids) {
  const facts = entriesNamed(ids);
  const how = ["Save one with ", el("code", 'daybook remember "FACT"'), ", or ask your agent to."];
  return section(
    withCount("Standing facts", facts),
    facts.length
      ? paged(el("div.cards.facts"), facts, noteCard, NOTES_AT_ONCE)
      : nothing("No fact is remembered", how),
  );
}

function durableNotes(ids) {
  const notes = entriesNamed(ids);
  const how = ["Write PROJECT.md in the store, or run ", el("code", "daybook notes propose"), "."];
  return section(
    withCount("Notes", notes),
    notes.length
      ? paged(el("div.cards.notes"), notes, noteCard, NOTES_AT_ONCE)
      : nothing("There are no notes", how),
  );
}

function injectionRow(injection) {
  const { ids } = injection;
  const reasons = injection.why.split("; "); // with a prompt, one for each entry
  const why = distinct(reasons).map((reason) => REASONS.get(reason) ?? reason);
  const conversation = conversations.get(injection.session);
  const href = conversation && address("conversation", conversation.key);
  const cite = (id, place) =>
    citedEntry(
      id,
      why.length > 1 && reasons.length === ids.length && [" ", tag(reasons[place])],
      injection.opened.includes(id) && [" ", tag("opened", "good")],
    );
  const cited = el("ul.citations", ids.map(cite));
  return el(
    "li.row",
    { tabindex: -1, "data-stop": "" },
    el("p", el("strong", INJECTION_KINDS[injection.kind]), why.length && `: ${why.join("; ")}`),
    meta(
      timeName(injection.at),
      counted(injection.characters, "character"),
      href && el("a", { href }, conversation.title),
    ),
    ids.length > CITATIONS_UNFOLDED ? fold(`${ids.length} entries`, cited) : ids.length && cited,
  );
}

function injections(latest) {
  return section(
    withCount("Injected lately, and why", latest),
    latest.length
      ? paged(el("ul.card.rows"), latest, injectionRow, NOTES_AT_ONCE)
      : nothing(
          "Nothing yet",
          "Each time that an agent is told something unasked, it is listed here.",
        ),
  );
}

export function toldView() {
  const { told } = memory;
  const title = "What the agent is told";
  const content = [
    heading(title, "All that reaches a conversation without anybody asking for it."),
    withContents(
      wakeUp(told),
      standingFacts(told.facts),
      durableNotes(memory.notes),
      injections(told.injections),
    ),
  ];
  return { title, content };
}
