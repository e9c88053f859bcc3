// Search by keyword, ranked by MiniSearch. The index is built in slices, between keystrokes.

import { dayOf, isWithin } from "./format.js";
import { authorOf, entries, known, pieces } from "./memory.js";
import { textOf } from "./prose.js";
import MiniSearch from "./vendor/minisearch.js";
import { asTyped, termsOf } from "./words.js";

const SLICE = 12; // milliseconds
const STATED_BOOST = 1.5; // for a fact or a lesson in force, which is a conclusion
const VOID_BOOST = 0.5; // for what was replaced or taken back
const SHORTEST_BRANCH = 3; // characters of a query that may name one

const index = new MiniSearch({
  idField: "number",
  fields: ["own", "rest"],
  tokenize: termsOf,
  processTerm: (term) => term,
});
/** Newest first, and so far as they are indexed. */
const searchable = [];

function textsOf(entry, number) {
  const quotes = known.get(entry.id)?.events.map((event) => event.quote) ?? [];
  const others = [
    known.get(entry.id)?.kind ? "" : entry.heading,
    ...[entry.text, entry.reply, entry.plan, ...entry.said.map((said) => said.about)].map(textOf),
    entry.summary,
    ...entry.unanswered,
    ...entry.open_items,
    ...entry.commits.map((commit) => `${commit.hash} ${commit.subject}`),
    ...entry.edits,
    ...entry.commands.map((ran) => `${ran.text} ${ran.error}`),
    entry.progress,
  ];
  const joined = (texts) => asTyped(texts.filter(Boolean).join("\n"));
  const own = joined([...entry.said.map((said) => textOf(said.text)), ...quotes]);
  const rest = joined(others);
  const lowerAll = `${own}\n${rest}\n${entry.id}`.toLowerCase();
  return { number, entry, own, rest, lowerOwn: own.toLowerCase(), lowerAll };
}

async function buildIndex() {
  let pause = performance.now() + SLICE;
  for (const entry of [...entries.values()].reverse()) {
    searchable.push(textsOf(entry, searchable.length));
    index.add(searchable.at(-1));
    if (performance.now() > pause) {
      await new Promise((resume) => setTimeout(resume));
      pause = performance.now() + SLICE;
    }
  }
}

export const indexing = buildIndex();

export function isIndexed() {
  return searchable.length === entries.size;
}

function passesFilters(entry, query) {
  const file = query.file?.toLowerCase();
  const hasFile = (path) => path.toLowerCase().includes(file);
  return (
    (!query.branch || entry.branch === query.branch) &&
    (!query.host || entry.host === query.host) &&
    (!query.author || authorOf(entry) === query.author) &&
    isWithin(dayOf(entry.at), query) &&
    (!file || entry.edits.some(hasFile) || (entry.kind === "note" && hasFile(entry.source)))
  );
}

function boostOf({ entry }) {
  if (entry.is_rewound || entry.replaced_by || known.get(entry.id)?.ending) return VOID_BOOST;
  return entry.stated ? STATED_BOOST : 1;
}

function ranked({ terms, prefix }, isOwnOnly) {
  const results = index.search(terms.join(" "), {
    fields: isOwnOnly ? ["own"] : ["own", "rest"],
    tokenize: () => terms,
    bm25: { k: 1.2, b: 0.75, d: 0 }, // the default `d` favours long turns, which have every word
    prefix: (term) => term === prefix,
  });
  const hits = results.map(({ id, score }) => ({ id, score: score * boostOf(searchable[id]) }));
  hits.sort((one, other) => other.score - one.score || one.id - other.id);
  return hits.map(({ id }) => searchable[id]);
}

/**
 * The best first. `asked` is the parsed text, and `query` has the filters. Where no term is found,
 * the letters are looked for as they were typed: an id, a part of a word, or "=>".
 */
export function find(asked, query) {
  const has = (texts, part) => (query.own ? texts.lowerOwn : texts.lowerAll).includes(part);
  const passes = (texts) =>
    (!query.own || texts.own) &&
    passesFilters(texts.entry, query) &&
    asked.phrases.every((phrase) => has(texts, phrase));
  const hits = ranked(asked, query.own).filter(passes);
  if (hits.length) return hits;
  return searchable.filter((texts) => passes(texts) && has(texts, asked.literal));
}

/** Those whose branch has the text in its name. */
export function findPieces({ literal, terms }, query) {
  if (literal.length < SHORTEST_BRANCH || !terms.length) return [];
  const isNamed = (piece) => piece.branch.toLowerCase().includes(literal);
  const passes = (piece) => piece.turns.some((turn) => passesFilters(turn, query));
  const found = [...pieces.values()].filter((piece) => isNamed(piece) && passes(piece));
  return found.sort((one, other) => one.branch.length - other.branch.length);
}
