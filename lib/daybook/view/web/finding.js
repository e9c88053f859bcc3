// Search by keyword: an entry matches if it has every word, in any case, also inside a longer word.

import { dayOf } from "./format.js";
import { authorOf, entries } from "./memory.js";
import { textOf } from "./prose.js";

const MOST_WORDS = 12;
const LONGEST_QUERY = 2000; // characters
const LONGEST_TYPED = 600; // characters; a longer message is mostly pasted
let searchable;

/** Accents, spaces and apostrophes as a keyboard gives them. */
function asTyped(text) {
  return text.normalize().replaceAll("\u00a0", " ").replaceAll("’", "'");
}

function textsOf(entry) {
  const others = [
    entry.heading,
    ...[entry.text, entry.reply, entry.plan, ...entry.said.map((said) => said.about)].map(textOf),
    entry.summary,
    ...entry.unanswered,
    ...entry.open_items,
    ...entry.commits.map((commit) => `${commit.hash} ${commit.subject}`),
    ...entry.edits,
    ...entry.commands.map((ran) => `${ran.text} ${ran.error}`),
    entry.progress,
  ];
  const own = asTyped(entry.said.map((said) => textOf(said.text)).join("\n"));
  const rest = asTyped(others.filter(Boolean).join("\n"));
  const lowerAll = `${own}\n${rest}\n${entry.id}`.toLowerCase();
  return { entry, own, rest, lowerOwn: own.toLowerCase(), lowerAll };
}

/** Newest first. They are made when the search view opens, and so before the first keystroke. */
function searchableTexts() {
  searchable ??= [...entries.values()].reverse().map(textsOf);
  return searchable;
}

/** Words between double quotes stay together. */
export function wordsOf(query) {
  const found = asTyped(query.slice(0, LONGEST_QUERY)).match(/"[^"]*"?|[^\s"]+/g) ?? [];
  const words = found.map((word) => word.replaceAll('"', "").trim());
  return words.filter(Boolean).slice(0, MOST_WORDS);
}

export function patternOf(words) {
  if (!words.length) return null;
  const longestFirst = words.toSorted((one, other) => other.length - one.length);
  const literals = longestFirst.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return new RegExp(`(${literals.join("|")})`, "i");
}

function passesFilters(entry, query) {
  const day = dayOf(entry.at);
  const file = query.file?.toLowerCase();
  const hasFile = (path) => path.toLowerCase().includes(file);
  return (
    (!query.branch || entry.branch === query.branch) &&
    (!query.host || entry.host === query.host) &&
    (!query.author || authorOf(entry) === query.author) &&
    (!query.since || day >= query.since) &&
    (!query.until || day <= query.until) &&
    (!query.own || entry.said.length > 0) &&
    (!file || entry.edits.some(hasFile) || (entry.kind === "note" && hasFile(entry.source)))
  );
}

/** Facts come first, then what the user typed, then the rest. Words side by side count for more. */
function rankOf(texts, words, phrase) {
  if (!words.length || texts.entry.kind === "fact") return 0;
  const isTyped = texts.own.length <= LONGEST_TYPED;
  if (isTyped && words.every((word) => texts.lowerOwn.includes(word))) {
    return texts.lowerOwn.includes(phrase) ? 1 : 2;
  }
  return texts.lowerAll.includes(phrase) ? 3 : 4;
}

/** `query` has the words as `q`, and the filters. */
export function find(query) {
  const words = wordsOf(query.q ?? "").map((word) => word.toLowerCase());
  const phrase = words.join(" ");
  const ranks = [[], [], [], [], []];
  for (const texts of searchableTexts()) {
    const text = query.own ? texts.lowerOwn : texts.lowerAll;
    if (passesFilters(texts.entry, query) && words.every((word) => text.includes(word))) {
      ranks[rankOf(texts, words, phrase)].push(texts);
    }
  }
  return ranks.flat();
}
