// What several views are made of.

import { address, visit } from "./address.js";
import { el, icon } from "./dom.js";
import { counted, dayName, distinct, number, periodName, shortened } from "./format.js";
import { authorOf, entries, forgotten, memory } from "./memory.js";
import { textOf } from "./prose.js";

// In characters
const GIST = 160;
const SAYS_LITTLE = 30;
const LONG_TEXT = 1200;

const LONG_TEXT_LINES = 18;
const MOST_NAMES = 3;

export function heading(title, ...lede) {
  return el("header.heading", el("h1", title), lede.length && el("p.lede", lede));
}

export function section(title, ...children) {
  return el("section.section", { tabindex: -1 }, el("h2", title), children);
}

/** The sections of a long view, after a button for each that leads to it. */
export function withContents(...sections) {
  const button = (target) => {
    const click = () => {
      target.scrollIntoView();
      target.focus({ preventScroll: true });
    };
    return el("button.button", { type: "button", click }, target.firstChild.textContent);
  };
  return [el("nav.actions", { "aria-label": "In this view" }, sections.map(button)), sections];
}

/** A section's title, with the number of its items. */
export function withCount(title, items) {
  return [title, items.length && el("span.quiet", ` · ${number(items.length)}`)];
}

export function nothing(title, ...advice) {
  return el("div.nothing", el("strong", title), el("p", advice));
}

export function tag(text, tone = "plain") {
  return el(`span.tag.${tone}`, text);
}

export function upLink(href, ...text) {
  return el("a.up", { href }, "← ", text);
}

export function fold(title, ...children) {
  return el("details.fold", el("summary", title), el("div.folded", children));
}

/** The element, or only its start and a button for the rest. `text` is what it holds. */
export function clampedIfLong(element, text) {
  if (text.length < LONG_TEXT && text.split("\n").length < LONG_TEXT_LINES) return element;
  const box = el("div.clamp.clamped", { tabindex: -1 }, element);
  const showAll = () => {
    box.classList.remove("clamped");
    box.focus({ preventScroll: true }); // the button has gone
  };
  return [box, el("button.button.unclamp", { type: "button", click: showAll }, "Show all")];
}

export function meta(...items) {
  const shown = items.flat().filter(Boolean);
  return el(
    "p.meta",
    shown.map((item) => el("span", item)),
  );
}

export function branchName(branch) {
  return branch && el("span.branch", icon("branch"), el("span.unseen", "branch "), branch);
}

export function fileLink(path, text = path) {
  return el("a.path", { href: address("files", path) }, text);
}

/** When, where, by whom and how much. */
export function aboutTurns(turns) {
  const named = (nameOf) => distinct(turns.map(nameOf)).slice(0, MOST_NAMES).join(", ");
  const commits = distinct(turns.flatMap((turn) => turn.commits.map((each) => each.subject)));
  return [
    periodName(turns[0].at, turns.at(-1).at),
    named((turn) => turn.host),
    named(authorOf),
    counted(turns.length, "turn"),
    commits.length && counted(commits.length, "commit"),
  ];
}

/** What an entry is about. "Yes, do that" says little without the answer. */
export function gist(entry) {
  const planned = textOf(entry.plan).trim().split("\n", 1)[0];
  const asked = (textOf(entry.said[0]?.text || entry.text) || planned).trim();
  const parts = asked.length < SAYS_LITTLE ? [asked, textOf(entry.reply)] : [asked];
  return shortened(parts.filter(Boolean).join(" → ").trim(), GIST) || "(no words)";
}

export function linkTo(id, ...text) {
  return el("a", { href: address("entry", id) }, text);
}

export function entryLink(entry, ...text) {
  return linkTo(entry.id, text.length ? text : gist(entry));
}

/** What an id stands for, when the page has no entry for it. */
function absence(id) {
  if (memory.commits.includes(id)) return ["The commit ", el("code", id)];
  const fate = forgotten.has(id) ? "was forgotten" : "is no longer in the memory";
  return ["An entry that ", fate, ": ", el("code", id)];
}

/** The entry behind an id that something cites, in a line. */
export function citedEntry(id, ...more) {
  const entry = entries.get(id);
  if (!entry) return el("li.cited.quiet", el("span", absence(id)));
  return el("li.cited", el("span.when", dayName(entry.at)), el("span", entryLink(entry), more));
}

/** For an entry that no longer holds, what says so. */
export function changeNote({ changed_by: id }) {
  const entry = entries.get(id);
  if (!entry) return [" See ", memory.commits.includes(id) ? "the commit " : "", el("code", id)];
  const link = linkTo(id, el("u", entry.about ? `the note “${entry.heading}”` : gist(entry)));
  return el("span.quiet", ` What holds since ${dayName(entry.at)}: `, link);
}

/** Links of which one is current. Each option has an `id`, `href`, `text` and `isCurrent`. */
export function choices(options) {
  const link = ({ id, href, text, isCurrent }) =>
    el("a", { id, href, "aria-current": isCurrent && "true" }, text);
  return el("div.choices", options.map(link));
}

export function labelled(label, control) {
  return el("label.field", el("span", label), control);
}

/** Fills a list `step` items at a time, so that a long one appears at once. */
export function paged(list, items, render, step, atFirst = step) {
  const { shown } = visit();
  let count = 0;
  const more = el("button.button.more", { type: "button", "data-stop": "", click: showMore });

  function showUpTo(wanted) {
    list.append(...items.slice(count, wanted).map(render));
    count = Math.min(wanted, items.length);
    shown.set(list.className, count);
    more.textContent = `Show more (${number(items.length - count)} left)`;
    more.hidden = count === items.length;
  }

  function showMore() {
    const first = count;
    showUpTo(count + step);
    const item = list.children[first];
    (item.querySelector("[data-stop]") ?? item).focus({ preventScroll: true });
  }

  showUpTo(Math.max(shown.get(list.className) ?? 0, atFirst));
  return [list, more];
}

/** Said wherever a missing day could be taken for a day without work. */
export function coverage() {
  const { asked, covered } = memory;
  if (!memory.is_cut && !asked.first && !asked.last) return null;
  const which = covered.first
    ? `This page covers ${periodName(covered.first, covered.last)}`
    : "This page covers days on which nothing was recorded";
  const why = memory.is_cut ? ", because the whole memory is too large for one page" : ", as asked";
  return el(
    "p.notice",
    el("strong", which),
    `${why}. ${memory.health ? "Facts and notes of any age are included. " : ""}For other days, run `,
    el("code", "daybook view --since DAY --until DAY"),
    ".",
  );
}
