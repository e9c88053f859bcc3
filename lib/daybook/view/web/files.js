// The files that turns have changed, and for one path the conversations that changed it.

import { address, amendAddress, listAddress } from "./address.js";
import { command, copyButton } from "./commands.js";
import { el, fill, icon } from "./dom.js";
import { clockOf, counted, dayName, dayOf, distinct, grouped } from "./format.js";
import { entries, memory } from "./memory.js";
import {
  aboutTurns,
  branchName,
  coverage,
  entryLink,
  heading,
  meta,
  nothing,
  paged,
  tag,
  upLink,
} from "./parts.js";
import { marked } from "./prose.js";
import { literalMatches, parsed } from "./words.js";

const FILES_AT_ONCE = 40;
const CONVERSATIONS_AT_ONCE = 20;

function isOutside(path) {
  return /^[/~]/.test(path);
}

function editingTurns() {
  return [...entries.values()].filter((entry) => entry.conversation && entry.edits.length);
}

/** The last changed first, and those outside the project last. */
function everyFile() {
  const byPath = grouped(editingTurns().reverse(), (turn) => turn.edits);
  const found = [...byPath].map(([path, turns]) => ({ path, turns }));
  return found.sort((one, other) => isOutside(one.path) - isOutside(other.path));
}

function fileRow({ path, turns }, words) {
  const start = path.lastIndexOf("/") + 1;
  const withMarks = (text) => marked(text, literalMatches(text, words));
  const folder = el("span.quiet", withMarks(path.slice(0, start)));
  const name = withMarks(path.slice(start));
  const count = distinct(turns.map((turn) => turn.conversation)).length;
  return el(
    "li.row.split",
    el("a.path", { href: address("files", path), "data-stop": "" }, folder, el("wbr"), name),
    meta(counted(count, "conversation"), dayName(turns[0].at)),
  );
}

export function filesView(query) {
  const files = everyFile();
  const count = el("p.count", { role: "status" });
  const results = el("div");
  const field = el("input", {
    type: "search",
    id: "query",
    value: query.q,
    "aria-label": "Part of a path",
    placeholder: "Part of a path",
    autocomplete: "off",
    spellcheck: "false",
  });

  function show() {
    const words = distinct(parsed(field.value).literal.split(/\s+/));
    const found = files.filter(({ path }) => words.every((w) => path.toLowerCase().includes(w)));
    const row = (file) => fileRow(file, words);
    const lack = files.length ? "No such file" : "No file was changed yet";
    const none = nothing(lack, "Only files that an agent edited are listed here.");
    count.textContent = counted(found.length, "file");
    fill(results, found.length ? paged(el("ul.card.rows"), found, row, FILES_AT_ONCE) : none);
  }

  field.addEventListener("input", () => {
    amendAddress({ q: field.value });
    show();
  });
  show();
  const content = [
    heading("Files", "Choose a file to see the conversations that changed it."),
    coverage(),
    el("div.query", icon("search"), field),
    count,
    results,
  ];
  return { title: "Files", content, focus: field };
}

function changesIn([conversation, turns]) {
  const href = address("conversation", conversation.key);
  const isOneDay = dayOf(conversation.turns[0].at) === dayOf(conversation.turns.at(-1).at);
  const cite = (turn) =>
    el(
      "li.cited",
      isOneDay ? el("time.when", clockOf(turn.at)) : el("span.when", dayName(turn.at)),
      el("span", entryLink(turn), turn.is_rewound && [" ", tag("rewound", "bad")]),
    );
  return el(
    "article.card.changes",
    el("h2", el("a", { href, "data-stop": "" }, conversation.title)),
    meta(branchName(turns[0].branch), aboutTurns(conversation.turns)),
    el("ul.citations", turns.toReversed().map(cite)),
  );
}

/** Each folder of the path links to what was changed in it. */
function trail(path) {
  const parts = path.split("/");
  return parts.map((part, place) => {
    if (place === parts.length - 1) return el("strong", part);
    const href = address("files", parts.slice(0, place + 1).join("/"));
    return [part && el("a", { href }, part), "/", el("wbr")];
  });
}

/** `path` may be a folder. */
export function fileView(path) {
  const isInside = (edited) => `${edited}/`.startsWith(`${path}/`);
  const turns = editingTurns().filter((turn) => turn.edits.some(isInside));
  if (!turns.length) return null;
  const groups = [...grouped(turns.reverse(), (turn) => [turn.conversation])];
  const isFile = turns.some((turn) => turn.edits.includes(path));
  const whole = isOutside(path) ? path : `${memory.folder}/${path}`;
  const amount = `${counted(turns.length, "turn")} of ${counted(groups.length, "conversation")}`;
  const content = [
    upLink(listAddress("files"), "Files"),
    heading(el("span.trail", trail(path))),
    coverage(),
    el(
      "div.bar",
      meta(`Changed in ${amount}`),
      isFile && copyButton("Why", "find the turns behind its lines", command("why", whole)),
    ),
    paged(el("div.cards"), groups, changesIn, CONVERSATIONS_AT_ONCE),
  ];
  return { title: path, content };
}
