// One entry: a turn as in a chat, and a fact or a note as a card.

import { address } from "./address.js";
import { command, copyButton, correctButton } from "./commands.js";
import { el } from "./dom.js";
import { capitalised, counted, dayInYear, dayName, timeName } from "./format.js";
import { lessonLine } from "./history.js";
import { telling } from "./lesson.js";
import { authorOf, conversations, entries, known, memory } from "./memory.js";
import { changeNote, clampedIfLong, entryLink, fileLink, fold, gist, tag } from "./parts.js";
import { prose, textOf } from "./prose.js";

const REMARKS = { prompt: "", message: " added", answer: " answered", refusal: " refused" };
const OCCASIONS = { message: "During", answer: "Asked", refusal: "Proposed" };

/** Pasted logs would else push the answer off the screen. */
function clamped(markup) {
  return clampedIfLong(prose(markup), textOf(markup));
}

function usersWords(said, entry) {
  const isYours = memory.is_trusted && !entry.chat;
  const speaker = `${entry.author || (isYours ? "You" : "Someone")}${REMARKS[said.kind]}`;
  const occasion = el("div.occasion", el("span.speaker", OCCASIONS[said.kind]), prose(said.about));
  return el(
    said.decides ? "div.said.decides" : "div.said",
    said.about && occasion,
    el("p.speaker", speaker, said.decides && tag("decision", "warm")),
    clamped(said.text),
  );
}

function approvedPlan(plan) {
  const title = textOf(plan).trim().split("\n", 1)[0];
  const folded = fold([el("strong", "Approved plan"), " ", title], prose(plan));
  folded.classList.add("plan");
  return folded;
}

function listed(title, texts) {
  const items = texts.map((text) => el("li", text));
  return texts.length && el("div.left-open", el("p.speaker", title), el("ul", items));
}

function commandLine(ran) {
  const failure = ran.failed && el("p.failure", tag("failed", "bad"), " ", ran.error);
  return el("li", el("code", ran.text), failure);
}

function doings(entry) {
  const { edits, commands, progress } = entry;
  const files = edits.map((path) => el("li", fileLink(path)));
  const unnamed = entry.more_edits && el("li.quiet", `and ${entry.more_edits} more`);
  const failures = commands.filter((ran) => ran.failed).length;
  const ran = [counted(commands.length, "command"), failures && `, ${failures} failed`];
  return el(
    "div.doings",
    edits.length &&
      fold(`Edited ${counted(edits.length + entry.more_edits, "file")}`, el("ul", files, unnamed)),
    commands.length && fold(ran, el("ul.ran", commands.map(commandLine))),
    progress && fold("Progress", el("p", progress)),
  );
}

function commitLine(commit) {
  const hash = commit.hash && el("code", commit.hash);
  return el("p.commit", tag("commit", "good"), hash, el("span", commit.subject));
}

function agentsPart(entry) {
  const check = { passed: tag("checks passed", "good"), failed: tag("checks failed", "bad") };
  const verdict = Object.hasOwn(check, entry.check) && check[entry.check];
  const hasSpoken = entry.reply || entry.progress || entry.commands.length;
  return el(
    "div.answer",
    hasSpoken && el("p.speaker", entry.host || "Agent", verdict),
    prose(entry.reply),
    entry.heading && el("p.speaker", entry.heading),
    prose(entry.text),
    entry.summary && el("p.quiet", `A model’s summary: ${entry.summary}`),
    listed("Unanswered", entry.unanswered),
    listed("Left open", entry.open_items),
    entry.commits.map(commitLine),
    doings(entry),
  );
}

function rewoundNote(entry) {
  const turns = entry.conversation?.turns ?? [];
  const instead = turns.slice(turns.indexOf(entry)).find((turn) => !turn.is_rewound);
  const onward = instead && [" It went on with: ", entryLink(instead)];
  return el("p.standing", tag("rewound", "bad"), " This turn was taken back.", onward);
}

/** Of a note, a correction replaces only the line that it means. */
function replacedNote({ kind, successor }) {
  const what = tag(kind === "note" ? "corrected" : "replaced", "bad");
  return el("p.standing", what, ` On ${dayName(successor.at)}, by: `, entryLink(successor));
}

function correctionNote(replaced) {
  return el("p.standing", tag("correction", "good"), " It replaces: ", entryLink(replaced));
}

function entryFooter(entry) {
  const link = { href: address("entry", entry.id), title: `A link to the entry ${entry.id}` };
  return el(
    "footer.entry-footer",
    el("a", link, entry.kind === "note" ? dayName(entry.at) : timeName(entry.at)),
    el("span.source", `${entry.source}:${entry.line}`),
    el(
      "span.actions",
      entry.conversation?.session &&
        copyButton("Transcript", "read all of this turn", command("transcript", entry.id)),
      correctButton([entry]),
      copyButton("Forget", "forget this entry", command("forget", entry.id)),
    ),
  );
}

function entryBox(name, entry, ...content) {
  const isVoid = entry.is_rewound || (entry.successor && entry.kind !== "note");
  const attributes = {
    id: `entry-${entry.id}`,
    tabindex: -1,
    "data-stop": "",
    "aria-label": `${capitalised(entry.kind)} of ${timeName(entry.at)}`,
  };
  const classes = isVoid ? `${name}.void` : name;
  return el(
    classes,
    attributes,
    entry.is_rewound && rewoundNote(entry),
    entry.successor && replacedNote(entry),
    entry.changed_by && el("p.standing", tag("changed later", "warm"), changeNote(entry)),
    content,
    entry.predecessors.map(correctionNote),
    entryFooter(entry),
  );
}

export function turnArticle(entry) {
  const said = entry.said.map((words) => usersWords(words, entry));
  const plan = entry.plan && approvedPlan(entry.plan);
  const lessons = entry.lessons.map(lessonLine);
  const learned = lessons.length && el("div.taught", el("p.speaker", "Learned"), el("ul", lessons));
  return entryBox("article.turn", entry, said, plan, agentsPart(entry), learned);
}

export function kindName(entry) {
  if (entry.kind === "handover") return "A model’s note";
  if (entry.about) return `The host’s ${entry.kind}`;
  return entry.is_global ? "Global fact" : capitalised(entry.kind);
}

/** A row of ids tells a person nothing. The days tell how often and how lately it was said. */
function dateCitation(link) {
  const cited = entries.get(link.textContent.slice(1, -1));
  link.title = `${timeName(cited.at)}: ${gist(cited)}`;
  link.className = "dated";
  link.textContent = dayInYear(cited.at);
}

export function noteCard(entry) {
  const kind = entry.kind === "note" ? entry.source.split("/").at(-1) : kindName(entry);
  const label = [kind, entry.heading, authorOf(entry)].filter(Boolean).join(" · ");
  const speaker = label !== "Fact" && el("p.speaker", label);
  const subject = conversations.get(entry.about);
  const href = address("conversation", entry.about);
  const card = entryBox(
    "article.card.note",
    entry,
    speaker,
    clamped(entry.text),
    listed("Left open", entry.open_items),
    subject && el("a.onward", { href }, "Read the conversation →"),
    known.has(entry.id) && telling(entry),
  );
  for (const link of card.querySelectorAll(".citation")) dateCitation(link);
  return card;
}

/** Undo the folding around an element. */
export function reveal(element) {
  element.closest(".clamped")?.classList.remove("clamped");
  element.closest("details")?.setAttribute("open", "");
}
