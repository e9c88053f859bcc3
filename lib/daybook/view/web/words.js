// Text to search terms, by the rules of index/terms.py, and where in a text they stand.

import { memory } from "./memory.js";
import { stemmer } from "./vendor/stemmer.js";

const UNSPACED = ["Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Myanmar", "Khmer"]
  .map((script) => `\\p{sc=${script}}`)
  .join("");
// Where no space marks a word off, each character begins a pair.
const WORD = new RegExp(
  `[[\\p{L}\\p{N}\\p{M}_]--[${UNSPACED}]]{1,100}|(?=([${UNSPACED}]{1,2})).`,
  "gv",
);
const IS_UNSPACED = new RegExp(`^[${UNSPACED}]`, "v");
const BETWEEN_PARTS = /_+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z0-9])(?=[A-Z][a-z]{2})/;
const ACCENTS = /[\u0300-\u036f]/g;
const STOP_WORDS = new Set(memory.stop_words);
const LONGEST_QUERY = 500; // characters
const SHORTEST_PREFIX = 3;
const termsByWord = new Map();

/** Accents, spaces and quotation marks as a keyboard gives them. */
export function asTyped(text) {
  return text.normalize().replaceAll("\u00a0", " ").replace(/[‘’]/g, "'").replace(/[“”„]/g, '"');
}

/** A name from code gives itself and each of its parts. */
function stemsOf(word) {
  if (IS_UNSPACED.test(word)) return [...new Set([word, [...word][0]])];
  const parts = word.normalize("NFKD").replace(ACCENTS, "").split(BETWEEN_PARTS).filter(Boolean);
  const all = parts.length > 1 ? [parts.join(""), ...parts] : parts;
  const telling = all.map((part) => part.toLowerCase()).filter((part) => !STOP_WORDS.has(part));
  return telling.map((part) => stemmer(part));
}

function termsOfWord(word) {
  if (!termsByWord.has(word)) termsByWord.set(word, stemsOf(word));
  return termsByWord.get(word);
}

export function termsOf(text) {
  const terms = [];
  for (const [word, pair] of text.matchAll(WORD)) terms.push(...termsOfWord(pair ?? word));
  return terms;
}

/** The last word may be unfinished, so it is also a `prefix`. Quoted `phrases` stay together. */
export function parsed(typed = "") {
  const text = asTyped(typed.slice(0, LONGEST_QUERY));
  const words = [...text.matchAll(WORD)].map(([word, pair]) => pair ?? word);
  const ofWord = (word) => (IS_UNSPACED.test(word) ? word : termsOfWord(word));
  const terms = [...new Set(words.flatMap(ofWord))];
  const last = words.length && text.endsWith(words.at(-1)) && termsOfWord(words.at(-1))[0];
  const quoted = [...text.matchAll(/"([^"]+)"/g)].map(([, phrase]) => phrase.trim().toLowerCase());
  return {
    terms,
    prefix: last?.length >= SHORTEST_PREFIX ? last : "",
    phrases: quoted.filter(Boolean),
    literal: text.replaceAll('"', "").trim().toLowerCase(),
  };
}

/** Where a text has these strings, in any case. Each match has its `start`, `end` and `term`. */
export function literalMatches(text, strings) {
  if (!strings.length) return [];
  const longestFirst = strings.toSorted((one, other) => other.length - one.length);
  const escaped = longestFirst.map((each) => each.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return [...text.matchAll(new RegExp(escaped.join("|"), "gi"))].map(({ 0: found, index }) => ({
    start: index,
    end: index + found.length,
    term: found.toLowerCase(),
  }));
}

function termMatches(text, { terms, prefix }) {
  const matches = [];
  for (const { 0: single, 1: pair, index } of text.matchAll(WORD)) {
    const word = pair ?? single;
    const own = termsOfWord(word);
    const term =
      own.find((each) => terms.includes(each)) ??
      (prefix && own.some((each) => each.startsWith(prefix)) && prefix);
    if (term) matches.push({ start: index, end: index + (pair ? term : word).length, term });
  }
  return matches;
}

/** The most exact kind that the text has: of a phrase, of terms, or of the letters as typed. */
export function matchesIn(text, asked) {
  const ofPhrases = literalMatches(text, asked.phrases);
  const matches = ofPhrases.length ? ofPhrases : termMatches(text, asked);
  return matches.length || !asked.literal ? matches : literalMatches(text, [asked.literal]);
}

/** The first match of the shortest stretch that has the most terms, within `reach` characters. */
export function densest(matches, reach) {
  let best = { match: undefined, count: 0, length: 0 };
  for (const [place, match] of matches.entries()) {
    const terms = new Set();
    let length = 0;
    for (let n = place; matches[n]?.start < match.start + reach; n++) {
      if (!terms.has(matches[n].term)) length = matches[n].start - match.start;
      terms.add(matches[n].term);
    }
    const isTighter = terms.size === best.count && length < best.length;
    if (terms.size > best.count || isTighter) best = { match, count: terms.size, length };
  }
  return best.match;
}
