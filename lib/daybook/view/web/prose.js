// Stored text as elements. view/markup.py describes the trees that markdown arrives in.

import { address } from "./address.js";
import { el } from "./dom.js";
import { entries } from "./memory.js";
import { asTyped, densest, matchesIn } from "./words.js";

const INLINE_TAGS = new Set(["a", "code", "em", "s", "strong"]);
const BLOCK_TAGS = new Set("blockquote hr li p table tbody td th thead tr ul".split(" "));
const TAGS_WITH_DETAIL = new Set(["a", "ol", "pre"]);
const HEADINGS = { h1: "h3", h2: "h3" }; // the page's own come before an entry's
const OUR_WORDS = "footer, summary, .speaker, .standing, .telling, .lesson-line";
const NEARBY = 400; // characters

/** With a link on each "[ID]" that names an entry of the page. */
export function withCitations(text) {
  return text.split(/\[([0-9a-f]{12,16})\]/).map((part, place) => {
    if (place % 2 === 0) return part;
    if (!entries.has(part)) return `[${part}]`;
    return el("a.citation", { href: address("entry", part) }, `[${part}]`);
  });
}

function webLink(href, children) {
  if (!/^https?:\/\//i.test(href)) return children;
  return el("a", { href, title: href, target: "_blank", rel: "noopener noreferrer" }, children);
}

function codeBlock(language, [code]) {
  const lines = language === "diff" ? diffLines(code.split("\n")) : code;
  return el("div.code", language && el("span.language", language), el("pre", el("code", lines)));
}

export function diffLines(lines) {
  const kinds = { "+": "ins", "-": "del", "@": "span.gap" };
  return lines.map((line) => {
    const sign = line.charAt(0);
    return el(
      `${kinds[sign] ?? "span"}.diff-line`,
      el("span.sign", sign),
      withCitations(line.slice(1)),
      "\n",
    );
  });
}

function built(node) {
  if (typeof node === "string") return withCitations(node);
  const [tag, ...rest] = node;
  const detail = TAGS_WITH_DETAIL.has(tag) ? rest.shift() : "";
  if (tag === "pre") return codeBlock(detail, rest);
  const children = rest.map(built);
  if (tag === "a") return webLink(detail, children);
  if (tag === "ol") return el("ol", { start: detail }, children);
  if (tag === "table") return el("div.wide", el("table", children));
  if (/^h[1-6]$/.test(tag)) return el(HEADINGS[tag] ?? "h4", children);
  return el(INLINE_TAGS.has(tag) || BLOCK_TAGS.has(tag) ? tag : "span", children);
}

export function inline(markup) {
  return typeof markup === "string" ? markup : markup.map(built);
}

export function prose(markup) {
  if (!markup) return null;
  return el("div.prose", typeof markup === "string" ? el("p", built(markup)) : markup.map(built));
}

/** For daybook's own messages, which put commands between backticks. */
export function withCode(message) {
  return message.split("`").map((part, place) => (place % 2 ? el("code", part) : part));
}

function nodeText(node) {
  if (typeof node === "string") return node;
  const [tag, detail] = node;
  const text = textOf(node.slice(TAGS_WITH_DETAIL.has(tag) ? 2 : 1));
  if (tag === "a") return `${text} (${detail})`;
  return INLINE_TAGS.has(tag) ? text : `${text}\n`;
}

export function textOf(markup) {
  return typeof markup === "string" ? markup : markup.map(nodeText).join("");
}

/** `matches` come in order, each with its `start` and `end`. Those that overlap get one mark. */
export function marked(text, matches) {
  const parts = [];
  let done = 0;
  for (const { start, end } of matches) {
    if (start > done || !parts.length) parts.push(text.slice(done, start), el("mark"));
    parts.at(-1).append(...el("span", text.slice(Math.max(start, done), end)).childNodes);
    done = Math.max(done, end);
  }
  return [parts, text.slice(done)];
}

/** Marks what is asked for, and gives the mark that has the most of it close by. */
export function markWithin(element, asked) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  const found = [];
  let offset = 0;
  for (const node of nodes.filter((each) => !each.parentElement.closest(OUR_WORDS))) {
    const text = node.data.normalize();
    const matches = matchesIn(asTyped(text), asked);
    if (matches.length) {
      const span = el("span", marked(text, matches));
      const marks = span.querySelectorAll("mark");
      const placed = ({ start, term }, n) => ({
        start: offset + start,
        term,
        mark: marks[n] ?? span,
      });
      found.push(...matches.map(placed));
      node.replaceWith(span);
    }
    offset += text.length;
  }
  return densest(found, NEARBY)?.mark;
}
