// What waits for a person: proposed lines and skill candidates, beside the entries they rest on.

import { command, copyButton } from "./commands.js";
import { el } from "./dom.js";
import { capitalised, dayName, shortened } from "./format.js";
import { entries, entriesNamed, memory } from "./memory.js";
import {
  citedEntry,
  clampedIfLong,
  entryLink,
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
import { diffLines, textOf, withCode } from "./prose.js";

const USERS = "the user said";
const CLOSING_CITATIONS = /(?: \[[0-9a-f]{12,16}\]){1,100}$/;
const BULLET = /(?<=^[+-])- /;
const DECISIONS_AT_ONCE = 30;
const EVIDENCE_UNFOLDED = 3;
const EVIDENCE_LENGTH = 200; // characters

export function waitingCount() {
  return memory.waiting.proposals.length + memory.waiting.skills.length;
}

function keywordsOf(text) {
  return new Set(text.toLowerCase().match(/[\p{L}\p{N}]{3,}/gu));
}

/** Each line of an entry, with whose words it has. */
function passagesOf(entry) {
  const lines = (origin, markup) =>
    textOf(markup)
      .split("\n")
      .filter((text) => text.trim())
      .map((text) => ({ origin, text }));
  return [
    ...entry.said.flatMap((said) => lines(USERS, said.text)),
    ...lines(entry.kind, entry.text),
    ...entry.commands.map((ran) => ({ origin: "the agent ran", text: ran.text })),
    ...lines("the plan", entry.plan),
    ...lines("the agent said", entry.reply),
  ];
}

/**
 * The passage of an entry that has the most words in common with what is proposed.
 * The user's own wins if it has half as many.
 */
function bestPassage(entry, keywords) {
  const fitOf = (text) => [...keywordsOf(text)].filter((word) => keywords.has(word)).length;
  const passages = passagesOf(entry).map((each) => ({ ...each, entry, fit: fitOf(each.text) }));
  const [best] = passages.sort((one, other) => other.fit - one.fit);
  const own = passages.find((each) => each.origin === USERS && 2 * each.fit >= best.fit);
  return own ?? best ?? { origin: entry.kind, text: gist(entry), entry, fit: 0 };
}

function evidenceItem({ entry, origin, text }) {
  const doubt = (entry.replaced_by && "replaced") || (entry.is_rewound && "rewound");
  return el(
    "li",
    el("p.speaker", `${dayName(entry.at)} · ${origin}`, doubt && tag(doubt, "bad")),
    entryLink(entry, shortened(text, EVIDENCE_LENGTH)),
  );
}

/** What the user said comes first, and the closest of that before the rest. */
function evidence(item) {
  const keywords = keywordsOf(item.description ?? item.diff.join("\n"));
  const passages = entriesNamed(item.evidence).map((entry) => bestPassage(entry, keywords));
  const closeness = ({ fit, text, origin }) =>
    origin === USERS ? fit / Math.sqrt(text.length) : 0;
  passages.sort((one, other) => closeness(other) - closeness(one));
  const gone = item.evidence.filter((id) => !entries.has(id)).map((id) => citedEntry(id));
  const items = [...passages.map(evidenceItem), ...gone];
  const rest = items.splice(EVIDENCE_UNFOLDED);
  return el(
    "div.evidence",
    { role: "group", "aria-label": "Evidence" },
    items.length ? el("ul", items) : el("p.quiet", "It cites no entry."),
    rest.length && fold(`${rest.length} more`, el("ul", rest)),
  );
}

function decisionCard(item, top, buttons) {
  const lines = diffLines(item.diff[0]?.startsWith("@@ -0,0") ? item.diff.slice(1) : item.diff);
  const difference = el("pre.diff", { role: "group", "aria-label": "Change" }, lines);
  return el(
    "article.card.decision",
    { tabindex: -1, "data-stop": "" },
    top,
    el("div.verdict", el("span.actions", buttons), el("span.source", item.source)),
    el(
      "div.side-by-side",
      el("div", clampedIfLong(difference, item.diff.join("\n"))),
      evidence(item),
    ),
  );
}

function proposalCard(proposal) {
  const signs = proposal.diff.map((line) => line[0]).join("");
  const verb = { "+": "Add to", "-": "Remove from", "-+": "Replace in" }[signs];
  // The entries that it cites stand beside it, and its bullet would look like a minus.
  const diff = proposal.diff.map((line) => line.replace(CLOSING_CITATIONS, "").replace(BULLET, ""));
  return decisionCard({ ...proposal, diff }, el("h3", `${verb ?? "Change"} ${proposal.note}`), [
    copyButton("Accept", "accept this line", command("notes", "accept", proposal.id)),
    copyButton("Reject", "reject this line", command("notes", "reject", proposal.id)),
  ]);
}

function skillCard(skill) {
  const install = ({ shown, path }) =>
    copyButton(
      `Install in ${shown}`,
      "install this skill",
      command("skills", "install", skill.name, "--path", path),
    );
  const tags = [
    skill.is_update && tag("update", "warm"),
    skill.is_user_only && tag("only you can start it"),
  ];
  const top = [
    el("div.card-title", el("h3", skill.name), el("span.actions", tags)),
    el("p.quiet", withCode(capitalised(skill.reason || skill.description))),
  ];
  return decisionCard(skill, top, [
    skill.folders.map(install),
    copyButton(
      "Reject",
      skill.is_update ? "reject this update" : "reject this skill",
      command("skills", "reject", skill.name),
    ),
  ]);
}

function decisionSection(title, name, items, card, advice) {
  const cards = paged(el(`div.cards.${name}`), items, card, DECISIONS_AT_ONCE);
  const none = nothing("Nothing is waiting", withCode(advice));
  return section(withCount(title, items), items.length ? cards : none);
}

function decidedRow({ name, description, state, at, paths }) {
  const title = el(
    "div.card-title",
    el("strong", name),
    tag(state, state === "installed" ? "good" : "bad"),
  );
  const places = paths.map((path) => el("code", path));
  return el(
    "li.row",
    title,
    el("p.quiet", description),
    meta(at && `Last changed ${dayName(at)}`, places),
  );
}

function decidedSection(decided) {
  const newestFirst = decided.toSorted((one, other) => other.at.localeCompare(one.at));
  const rows = paged(el("ul.card.rows.decided"), newestFirst, decidedRow, DECISIONS_AT_ONCE);
  return section(withCount("Skills that you have decided on", decided), rows);
}

export function waitingView() {
  const { proposals, skills, decided } = memory.waiting;
  const title = "Waiting for you";
  const forNotes = "`daybook notes propose` looks for rules and facts that should last.";
  const forSkills = "`daybook skills mine` looks for work that recurs.";
  const sections = [
    decisionSection("Lines for the notes", "proposals", proposals, proposalCard, forNotes),
    decisionSection("Skill candidates", "skills", skills, skillCard, forSkills),
    ...(decided.length ? [decidedSection(decided)] : []),
  ];
  const content = [
    heading(title, "None of this takes effect until you run the command that accepts it."),
    proposals.length && skills.length ? withContents(...sections) : sections,
  ];
  return { title, content };
}
