// The lines of a piece of work's brief: a few for its card, or all of them.

import { address } from "./address.js";
import { el } from "./dom.js";
import { dayInYear, dayOf, isWithin, shortened } from "./format.js";
import { lessonLine } from "./history.js";
import { entries } from "./memory.js";
import { changeNote, entryLink, fold, linkTo } from "./parts.js";
import { inline, textOf } from "./prose.js";

const LINES_ON_A_CARD = 2;
const LINES_UNFOLDED = 8;
const REPLY = 300; // characters
const BRIEF_PARTS = {
  left: "Still open",
  perhaps: "Perhaps settled",
  learned: "Learned",
  decided: "Decided",
  changed: "Partly changed",
  goal: "Goal",
  history: "First commits",
  first: "First asked",
  links: "Links",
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

/** The agent is given an id, which tells a person nothing. */
function withLinkToChange(remark) {
  const [, start, id] = remark.match(/^(.*?)changed later: see (\w+)$/) ?? [];
  return entries.has(id) ? [start, linkTo(id, el("u", "changed later"))] : remark;
}

/** A line says of which day it is, unless the whole piece is of that day. */
function lineContent(line, piece) {
  const entry = entries.get(line.id);
  const isOtherDay = (turn) => dayOf(turn.at) !== dayOf(entry.at);
  const needsDay = entry && [piece.turns[0], piece.turns.at(-1)].some(isOtherDay);
  return el(
    "span.line",
    needsDay && el("time.line-day", { datetime: dayOf(entry.at) }, dayInYear(entry.at)),
    entry ? entryLink(entry, inline(line.text)) : inline(line.text),
    line.note && el("span.quiet", " (", withLinkToChange(line.note), ")"),
  );
}

function briefItems(lines = [], piece) {
  return lines.map((line) => el("li", lineContent(line, piece)));
}

function briefRow(part, ...content) {
  return el(`div.brief-row.${part}`, el("dt", BRIEF_PARTS[part]), el("dd", content));
}

export function leadingNote(lines, piece) {
  return lines?.length && el("p.piece-note", lineContent(lines.at(-1), piece));
}

/** The newest lines, since a later one overrules an earlier one. */
function shortRow(part, lines, piece) {
  if (!lines?.length) return null;
  const others = lines.length - LINES_ON_A_CARD;
  const more = el("a.quiet", { href: address("work", piece.key) }, `and ${others} more`);
  const shown = part === "left" ? lines.slice(0, LINES_ON_A_CARD) : lines.slice(-LINES_ON_A_CARD);
  return briefRow(part, el("ul", briefItems(shown, piece)), others > 0 && more);
}

/** The brief as far as it rests on those days. `turns` are the piece's in them. */
function briefWithin(piece, turns, range) {
  const isInRange = (line) =>
    entries.has(line.id) && isWithin(dayOf(entries.get(line.id).at), range);
  const part = (name) => (piece.brief[name] ?? []).filter(isInRange);
  const last = turns.at(-1);
  const quoted = (text, turn) => ({ text, id: turn.id });
  const asked = textOf(last.said[0]?.text ?? "");
  const answer = textOf(last.reply || last.text);
  return {
    note: [...part("earlier").filter((line) => !line.is_aside), ...part("note")],
    goal: part("goal"),
    decided: part("decided"),
    left: part("left"),
    done: turns.flatMap((turn) => turn.commits.map((each) => quoted(each.subject, turn))),
    asked: asked ? [quoted(`"${shortened(asked.trim(), REPLY)}"`, last)] : [],
    ended: answer ? [quoted(shortened(answer.trim(), REPLY), last)] : [],
    ...(last === piece.turns.at(-1) && { asked: part("asked"), ended: part("ended") }),
  };
}

/** A note tells how it ended. Else the last exchange must. */
export function shortBrief(piece, turns, range) {
  const brief = range.since || range.until ? briefWithin(piece, turns, range) : piece.brief;
  const saysMore = (line) => !line.note && !textOf(line.text).includes(piece.title.slice(0, -1));
  const hasNote = brief.note?.length;
  const rows = {
    goal: !hasNote && brief.goal?.filter(saysMore),
    decided: brief.decided?.filter((line) => !line.is_aside),
    done: brief !== piece.brief && brief.done,
    left: brief.left,
    asked: !hasNote && brief.asked?.filter(saysMore),
    ended: !hasNote && brief.ended,
    since: brief.since,
  };
  const shown = Object.entries(rows).map(([part, lines]) => shortRow(part, lines, piece));
  return [leadingNote(brief.note, piece), el("dl.brief.short", shown)];
}

function wholeRow(part, items) {
  if (!items.length) return null;
  const earlier = items.slice(0, -LINES_UNFOLDED);
  return briefRow(
    part,
    earlier.length && fold(`${earlier.length} earlier`, el("ul", earlier)),
    el("ul", items.slice(-LINES_UNFOLDED)),
  );
}

export function wholeBrief(piece) {
  const changed = piece.turns.filter((turn) => turn.changed_by);
  const items = {
    learned: [...new Set(piece.turns.flatMap((turn) => turn.lessons))].map(lessonLine),
    changed: changed.map((turn) => el("li", entryLink(turn), changeNote(turn))),
  };
  const row = (part) => wholeRow(part, items[part] ?? briefItems(piece.brief[part], piece));
  return el("dl.card.brief", { "aria-label": "Brief" }, Object.keys(BRIEF_PARTS).map(row));
}
