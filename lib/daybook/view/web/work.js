// Pieces of work: all of them under the calendar, and one with its whole brief.

import { address } from "./address.js";
import { calendar } from "./calendar.js";
import { command, commandBox, copyButton, shellLine } from "./commands.js";
import { el } from "./dom.js";
import { counted, dayName, dayOf, grouped, periodName } from "./format.js";
import { conversations, entries, memory, pieces } from "./memory.js";
import {
  aboutTurns,
  branchName,
  coverage,
  entryLink,
  fileLink,
  fold,
  heading,
  meta,
  nothing,
  paged,
  section,
  tag,
  upLink,
} from "./parts.js";
import { inline, textOf } from "./prose.js";

const CARDS_AT_ONCE = 20;
const LINES_ON_A_CARD = 2;
const LINES_UNFOLDED = 8;
const BRIEF_PARTS = {
  note: "As it was left",
  goal: "Goal",
  history: "First commits",
  first: "First asked",
  links: "Links",
  decided: "Decided",
  left: "Still open",
  asked: "Last asked",
  ended: "Ended",
  since: "Since then",
  plan: "Approved plan",
  reverted: "Taken back",
  done: "Done",
  checked: "Last check",
  earlier: "Earlier",
  later: "Also asked",
};

function briefLine(line) {
  const entry = entries.get(line.id);
  const text = entry ? entryLink(entry, inline(line.text)) : inline(line.text);
  return el("li", el("span.line", text, line.note && el("span.quiet", ` (${line.note})`)));
}

function briefRow(part, ...content) {
  return el(`div.brief-row.${part}`, el("dt", BRIEF_PARTS[part]), el("dd", content));
}

/** The newest lines, since a later one overrules an earlier one. */
function shortRow(part, lines, piece) {
  if (!lines?.length) return null;
  const others = lines.length - LINES_ON_A_CARD;
  const more = el("a.quiet", { href: address("work", piece.key) }, `and ${others} more`);
  const shown = part === "left" ? lines.slice(0, LINES_ON_A_CARD) : lines.slice(-LINES_ON_A_CARD);
  return briefRow(part, el("ul", shown.map(briefLine)), others > 0 && more);
}

function wholeRow(part, lines) {
  if (!lines) return null;
  const earlier = lines.slice(0, -LINES_UNFOLDED);
  return briefRow(
    part,
    earlier.length && fold(`${earlier.length} earlier`, el("ul", earlier.map(briefLine))),
    el("ul", lines.slice(-LINES_UNFOLDED).map(briefLine)),
  );
}

function aboutPiece(piece) {
  const branch = piece.branch || piece.turns.at(-1).branch;
  return meta(branchName(branch), aboutTurns(piece.turns));
}

function conversationRow(conversation) {
  const href = address("conversation", conversation.key);
  const link = el("a.row-title", { href, "data-stop": "" }, conversation.title);
  return el("li.row", link, meta(aboutTurns(conversation.turns)));
}

function readingLink(piece) {
  const [first, ...others] = piece.conversations;
  if (others.length) {
    const count = counted(piece.conversations.length, "conversation");
    return el("a.onward", { href: address("work", piece.key) }, `${count} →`);
  }
  return el("a.onward", { href: address("conversation", first.key) }, "Read the conversation →");
}

function pieceCard(piece) {
  const { brief } = piece;
  const title = el("a", { href: address("work", piece.key), "data-stop": "" }, piece.title);
  const saysMore = (line) => !line.note && !textOf(line.text).includes(piece.title.slice(0, -1));
  const goal = brief.note ?? brief.goal?.filter(saysMore);
  const decided = brief.decided?.filter((line) => !line.is_aside);
  return el(
    "article.card.piece",
    el("div.card-title", el("h2", title), piece.open.length && tag("open", "warm")),
    aboutPiece(piece),
    el(
      "dl.brief.short",
      shortRow(brief.note ? "note" : "goal", goal, piece),
      shortRow("decided", decided, piece),
      shortRow("left", piece.open, piece),
      shortRow("asked", brief.asked?.filter(saysMore), piece),
      shortRow("ended", brief.ended, piece),
      shortRow("since", brief.since, piece),
    ),
    readingLink(piece),
  );
}

function firstSteps() {
  const hosts = memory.health?.hosts ?? {};
  const wired = Object.keys(hosts).filter((name) => hosts[name].startsWith("wired"));
  const found = el("a", { href: address("search") }, counted(entries.size, "entry", "entries"));
  const others = entries.size && [" Facts and notes so far: ", found, "."];
  const step = (title, text, line) =>
    el("li.card", el("h2", title), el("p", text), commandBox(title.toLowerCase(), line));
  return [
    heading("No conversation is saved yet", "Once one is, you can read and check it here.", others),
    el(
      "ol.steps",
      wired.length
        ? step("Work as usual", `Each turn in ${wired.join(", ")} is saved as it ends.`, "")
        : step(
            "Connect your agents",
            "From then on, each turn is saved as you work.",
            shellLine(...memory.program, "setup"),
          ),
      step(
        "Load past conversations",
        "Bring in what your agents have kept of this project.",
        command("import"),
      ),
      step(
        "Make this page again",
        "It shows the memory as it was when it was made.",
        command("view"),
      ),
    ),
  ];
}

function filterBar(query, count) {
  const isOpenOnly = Boolean(query.open);
  const choice = (label, open, isCurrent) => {
    const href = address("work", "", { day: query.day, open });
    return el("a", { href, id: `only-${label}`, "aria-current": isCurrent && "true" }, label);
  };
  const everyDay = el("a", { href: address("work", "", { open: query.open }) }, "Show all days");
  const what = `${counted(count, "piece", "pieces")} of ${isOpenOnly ? "open work" : "work"}`;
  return el(
    "div.bar",
    el("p", { role: "status" }, query.day ? [`${what} on ${dayName(query.day)} `, everyDay] : what),
    el("div.choices", choice("All", "", !isOpenOnly), choice("Open", "1", isOpenOnly)),
  );
}

function noWork() {
  const advice = "No turn of a conversation is recorded on these days.";
  return [heading("Work"), coverage(), nothing("No work to show", advice)];
}

export function workView(query) {
  if (!conversations.size && !coverage()) return { title: "Welcome", content: firstSteps() };
  if (!pieces.size) return { title: "Work", content: noWork() };
  const turns = [...pieces.values()].flatMap((piece) => piece.turns);
  const byDay = grouped(turns, (turn) => [dayOf(turn.at)]);
  const days = [...byDay.keys()].sort();
  const months = calendar(new Map([...byDay].map(([day, own]) => [day, own.length])), query.day);
  const shown = [...pieces.values()]
    .filter((piece) => !query.day || piece.turns.some((turn) => dayOf(turn.at) === query.day))
    .filter((piece) => !query.open || piece.open.length);
  const amount = `${counted(conversations.size, "conversation")}, ${counted(turns.length, "turn")}`;
  const content = [
    heading("Work", `${amount}, ${periodName(days[0], days.at(-1))}`),
    coverage(),
    months.element,
    filterBar(query, shown.length),
    shown.length
      ? paged(el("div.cards"), shown, pieceCard, CARDS_AT_ONCE)
      : nothing(
          "Nothing here",
          "Work is open while it has tasks left, a failing check or a question.",
        ),
  ];
  return { title: "Work", content, whenShown: months.settle };
}

function changedFiles(turns) {
  const byFile = [...grouped(turns, (turn) => turn.edits)];
  if (!byFile.length) return null;
  byFile.sort(([, one], [, other]) => other.length - one.length);
  const row = ([path, own]) =>
    el("li.row.split", fileLink(path), meta(counted(own.length, "turn")));
  return section("Files changed", paged(el("ul.card.rows.changed"), byFile, row, LINES_UNFOLDED));
}

export function pieceView(key) {
  const piece = pieces.get(key);
  if (!piece) return null;
  const { session } = piece.conversations.at(-1);
  const which = piece.branch ? `--branch=${piece.branch}` : session && `--session=${session}`;
  const rows = Object.keys(BRIEF_PARTS).map((part) => wholeRow(part, piece.brief[part]));
  const content = [
    upLink(address("work"), "Work"),
    heading(piece.title),
    el(
      "div.bar",
      aboutPiece(piece),
      which && copyButton("Brief", "print the brief", command("resume", which)),
    ),
    coverage(),
    el("dl.card.brief", { "aria-label": "Brief" }, rows),
    section(
      counted(piece.conversations.length, "conversation"),
      paged(el("ul.card.rows"), piece.conversations.toReversed(), conversationRow, CARDS_AT_ONCE),
    ),
    changedFiles(piece.turns),
  ];
  return { title: piece.title, content };
}
