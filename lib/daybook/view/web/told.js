// What the agent is told: today's wake-up, and the latest injections with their causes.

import { address } from "./address.js";
import { command, commandBox } from "./commands.js";
import { el } from "./dom.js";
import { counted, distinct, shortened, timeName } from "./format.js";
import { conversations, entries, memory } from "./memory.js";
import {
  branchName,
  citedEntry,
  entryLink,
  fileLink,
  fold,
  gist,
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

const INJECTIONS_AT_ONCE = 20;
const CAUSE = 90; // characters
const CITATIONS_UNFOLDED = 3;
export const INJECTION_KINDS = {
  "wake-up": "Wake-up",
  prompt: "With a prompt",
  failure: "After a command failed",
  command: "With a command",
  file: "Before an edit",
  subagent: "To a subagent",
};
const REASONS = new Map([
  ["start", "the conversation began"],
  ["resumption", "the conversation was resumed"],
  ["compaction", "the conversation was compacted"],
  ["same error", "the same error was met before"],
  ["names the file", "an entry names that file"],
]);

/** A line exactly as it is told. */
function toldLine(line) {
  const isTitle = line.endsWith(":") && !line.startsWith("- ");
  return el(isTitle ? "span.told-title" : "span", withCitations(line), "\n");
}

function wakeUp({ text, branch, is_on: isOn }) {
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
    !memory.is_trusted && distrust,
    el("pre.card.wake-up", text.split("\n").map(toldLine)),
  );
}

/** The files or the prompt that called for it. The record has no text, so they are the turn's. */
function cause({ kind, files, turn: id }) {
  if (kind === "wake-up") return null;
  const turn = entries.get(id);
  if (!turn) return el("p.cause.quiet", "Its turn is not in the memory.");
  const paths = files.map((path) => [fileLink(path), ", "]);
  const label = kind === "prompt" ? "The prompt: " : `${files.length ? "in" : "In"} the turn: `;
  return el(
    "p.cause",
    paths,
    el("span.quiet", label),
    entryLink(turn, shortened(gist(turn), CAUSE)),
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
    cause(injection),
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
      ? paged(el("ul.card.rows"), latest, injectionRow, INJECTIONS_AT_ONCE)
      : nothing(
          "Nothing yet",
          "Each time that an agent is told something unasked, it is listed here.",
        ),
  );
}

export function toldView() {
  const title = "What the agent is told";
  const content = [
    heading(title, "All that reaches a conversation without anybody asking for it."),
    withContents(wakeUp(memory.wake_up), injections(memory.injections)),
  ];
  return { title, content };
}
