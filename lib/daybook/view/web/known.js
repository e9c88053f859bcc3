// The first view: what the project knows, by kind, under the weekly chart.

import { address, visit } from "./address.js";
import { weeklyChart } from "./chart.js";
import { command, commandBox } from "./commands.js";
import { el, fill } from "./dom.js";
import { noteCard } from "./entry.js";
import { counted, number } from "./format.js";
import { endingOf } from "./history.js";
import { decisionButtons, lessonCard } from "./lesson.js";
import { conversations, entries, known, memory } from "./memory.js";
import { choices, heading, nothing, paged, section, withContents, withCount } from "./parts.js";
import { firstSteps } from "./welcome.js";

const TITLE = "What the project knows";
const FIRST_CARDS = 5;
const MORE_CARDS = 25;
const KINDS = new Map([
  ["preference", "Preferences"],
  ["convention", "Conventions"],
  ["decision", "Decisions"],
  ["trap", "Traps"],
  ["fact", "Learned facts"],
  ["", "Remembered facts"],
]);
const CLAIMS = ["held", "always"]; // to a person's attention, the strongest first

function holds(item) {
  return !endingOf(entries.get(item.id));
}

const SELECTIONS = new Map([
  ["", ["In force", holds]],
  ["new", ["New", (item) => holds(item) && item.is_new]],
  ["always", ["Always told", (item) => holds(item) && item.told === "always"]],
  ["held", ["Held back", (item) => holds(item) && item.told === "held"]],
  ["ended", ["Ended", (item) => !holds(item)]],
]);

export function newCount() {
  return [...memory.known.lessons, ...memory.known.facts].filter(SELECTIONS.get("new")[1]).length;
}

/** New ones first, then those that wait for a person, and then what is told and said most. */
function byClaim(one, other) {
  const claim = ({ told }) => (CLAIMS.includes(told) ? CLAIMS.indexOf(told) : CLAIMS.length);
  return (
    other.is_new - one.is_new ||
    claim(one) - claim(other) ||
    other.conversations - one.conversations ||
    entries.get(other.id).at.localeCompare(entries.get(one.id).at)
  );
}

function selectionBar(items, current) {
  const options = [...SELECTIONS].map(([only, [label, isWanted]]) => {
    const count = items.filter(isWanted).length;
    const text = [label, " ", el("span.quiet", number(count))];
    const href = address("known", "", { only });
    return (count || !only) && { id: `only-${only}`, href, text, isCurrent: only === current };
  });
  return choices(options.filter(Boolean));
}

function kindSections(items, chosen) {
  return [...KINDS].flatMap(([kind, title]) => {
    const own = items.filter((item) => item.kind === kind).sort(byClaim);
    if (!own.length) return [];
    const card = (item) => lessonCard(entries.get(item.id), { chosen });
    const list = el(`div.cards.of-${kind || "remembered"}`);
    return section(withCount(title, own), paged(list, own, card, MORE_CARDS, FIRST_CARDS));
  });
}

function notesSections() {
  const notes = memory.known.notes.map((note) => entries.get(note.id));
  const cards = paged(el("div.cards.notes"), notes, noteCard, MORE_CARDS, FIRST_CARDS);
  return notes.length ? [section(withCount("Notes", notes), cards)] : [];
}

function howToLearn() {
  const work = el("a", { href: address("work") }, counted(conversations.size, "conversation"));
  return el(
    "div.card.advice",
    el("h2", "No lesson has been learned yet"),
    el("p.quiet", "A model can read the ", work, " so far, at about one small call for each."),
    commandBox("learn from the conversations", command("reflect")),
    el("p.quiet", "Or save a fact yourself, with ", el("code", 'daybook remember "FACT"'), "."),
  );
}

/** It floats above the cards while any is chosen. */
function chosenBar(chosen, cards) {
  const bar = el("div.chosen", { role: "region", "aria-label": "Chosen" });
  const clear = () => {
    for (const box of cards.querySelectorAll(":checked")) box.click();
    cards.focus({ preventScroll: true });
  };
  const update = () => {
    const count = el("strong", `${number(chosen.size)} chosen`);
    const none = el("button.button", { type: "button", click: clear }, "Choose none");
    fill(bar, chosen.size && [count, decisionButtons([...chosen]), none]);
  };
  cards.addEventListener("change", update);
  update();
  return bar;
}

export function knownView(query) {
  if (!known.size && !conversations.size) return { title: "Welcome", content: firstSteps() };
  const { lessons, facts } = memory.known;
  const only = SELECTIONS.has(query.only) ? query.only : "";
  const items = [...lessons, ...facts];
  const { chosen } = visit();
  const sections = kindSections(items.filter(SELECTIONS.get(only)[1]), chosen);
  if (!only) sections.push(...notesSections());
  const listed = sections.length > 1 ? withContents(...sections) : sections;
  const cards = el("div.listed", { tabindex: -1 }, listed);
  const lede =
    "A model wrote the lessons from past conversations. Keep, correct or drop them here.";
  const content = [
    lessons.length ? heading(TITLE, lede) : heading(TITLE),
    weeklyChart(),
    !lessons.length && conversations.size && howToLearn(),
    items.length && el("div.bar", selectionBar(items, only)),
    items.length && !sections.length && nothing("Nothing here", "Choose another list above."),
    cards,
    chosenBar(chosen, cards),
  ];
  return { title: TITLE, content };
}
