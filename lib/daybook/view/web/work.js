// Pieces of work: all of them under the calendar, and one with its whole brief.

import { address, amendAddress, listAddress } from "./address.js";
import { leadingNote, shortBrief, wholeBrief } from "./brief.js";
import { calendar } from "./calendar.js";
import { command, copyButton } from "./commands.js";
import { el, fill } from "./dom.js";
import { counted, dayName, dayOf, distinct, grouped, isWithin, periodName } from "./format.js";
import { conversations, pieces } from "./memory.js";
import {
  aboutTurns,
  branchName,
  choices,
  coverage,
  fileLink,
  heading,
  labelled,
  meta,
  nothing,
  paged,
  section,
  tag,
  upLink,
} from "./parts.js";
import { firstSteps } from "./welcome.js";

const CARDS_AT_ONCE = 20;
const FILES_AT_ONCE = 8;

function aboutPiece(piece, turns = piece.turns) {
  return meta(branchName(piece.branch || turns.at(-1).branch), aboutTurns(turns));
}

function conversationRow(conversation) {
  const href = address("conversation", conversation.key);
  const link = el("a.row-title", { href, "data-stop": "" }, conversation.title);
  return el("li.row", link, meta(aboutTurns(conversation.turns)));
}

function readingLink(piece, turns) {
  const [first, ...others] = distinct(turns.map((turn) => turn.conversation));
  if (others.length) {
    const count = counted(others.length + 1, "conversation");
    return el("a.onward", { href: address("work", piece.key) }, `${count} →`);
  }
  const href =
    turns[0] === first.turns[0]
      ? address("conversation", first.key)
      : address("entry", turns[0].id);
  return el("a.onward", { href }, "Read the conversation →");
}

function pieceCard({ piece, turns }, range) {
  const title = el("a", { href: address("work", piece.key), "data-stop": "" }, piece.title);
  return el(
    "article.card.piece",
    el("div.card-title", el("h2", title), piece.brief.left && tag("open", "warm")),
    aboutPiece(piece, turns),
    shortBrief(piece, turns, range),
    readingLink(piece, turns),
  );
}

function rangeName({ since, until }) {
  if (since && until)
    return since === until ? `on ${dayName(since)}` : `from ${periodName(since, until)}`;
  return since ? `since ${dayName(since)}` : until && `up to ${dayName(until)}`;
}

function filterBar(query, count) {
  const choice = (text, open) => {
    const href = address("work", "", { ...query, open });
    return { id: `only-${text}`, href, text, isCurrent: Boolean(open) === Boolean(query.open) };
  };
  const everyDay = el("a", { href: address("work", "", { open: query.open }) }, "Show all days");
  const what = `${counted(count, "piece", "pieces")} of ${query.open ? "open work" : "work"}`;
  const days = rangeName(query);
  return el(
    "div.bar.filter",
    el("p", { role: "status" }, days ? [`${what} ${days} `, everyDay] : what),
    choices([choice("All", ""), choice("Open", "1")]),
  );
}

/** Each with its turns of those days. The one that was last worked on then comes first. */
function pieceList(query) {
  const isInRange = (turn) => isWithin(dayOf(turn.at), query);
  const shown = [...pieces.values()]
    .map((piece) => ({ piece, turns: piece.turns.filter(isInRange) }))
    .filter(({ piece, turns }) => turns.length && (!query.open || piece.brief.left));
  if (query.until)
    shown.sort((one, other) => other.turns.at(-1).at.localeCompare(one.turns.at(-1).at));
  const advice = query.open
    ? "Work is open while it has a task left, a failing check or a question that waits."
    : "No turn is recorded on these days.";
  const cards = paged(el("div.cards"), shown, (each) => pieceCard(each, query), CARDS_AT_ONCE);
  return [filterBar(query, shown.length), shown.length ? cards : nothing("Nothing here", advice)];
}

function rangeForm(query, onChange) {
  const field = (label, name) =>
    labelled(label, el("input", { type: "date", name, value: query[name] }));
  const input = () => onChange({ ...query, ...Object.fromEntries(new FormData(form)) });
  const submit = (event) => event.preventDefault();
  const hint = el(
    "p.quiet",
    "Choose a day, a week or a month. With Shift, a second day ends the range.",
  );
  const form = el(
    "form.range",
    { input, submit },
    field("From", "since"),
    field("To", "until"),
    hint,
  );
  return form;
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
  const months = calendar(new Map([...byDay].map(([day, own]) => [day, own.length])), query);
  const list = el("div", pieceList(query));
  const form = rangeForm(query, (typed) => {
    amendAddress(typed);
    months.mark(typed);
    fill(list, pieceList(typed));
  });
  const amount = `${counted(conversations.size, "conversation")}, ${counted(turns.length, "turn")}`;
  const content = [
    heading("Work", `${amount}, ${periodName(days[0], days.at(-1))}`),
    coverage(),
    el("div.calendar.card", months.element, form),
    list,
  ];
  return { title: "Work", content, whenShown: months.settle };
}

function changedFiles(turns) {
  const byFile = [...grouped(turns, (turn) => turn.edits)];
  if (!byFile.length) return null;
  byFile.sort(([, one], [, other]) => other.length - one.length);
  const row = ([path, own]) =>
    el("li.row.split", fileLink(path), meta(counted(own.length, "turn")));
  return section("Files changed", paged(el("ul.card.rows.changed"), byFile, row, FILES_AT_ONCE));
}

export function pieceView(key) {
  const piece = pieces.get(key);
  if (!piece) return null;
  const { session } = piece.conversations.at(-1);
  const which =
    key === piece.branch ? `--branch=${piece.branch}` : session && `--session=${session}`;
  const note = leadingNote(piece.brief.note, piece);
  const content = [
    upLink(listAddress("work"), "Work"),
    heading(piece.title),
    el(
      "div.bar",
      aboutPiece(piece),
      which && copyButton("Brief", "print the brief", command("resume", which)),
    ),
    coverage(),
    note && el("div.card.leading", note),
    wholeBrief(piece),
    section(
      counted(piece.conversations.length, "conversation"),
      paged(el("ul.card.rows"), piece.conversations.toReversed(), conversationRow, CARDS_AT_ONCE),
    ),
    changedFiles(piece.turns),
  ];
  return { title: piece.title, content };
}
