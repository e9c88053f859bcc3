// The search view: the field, its filters, and the hits with their matches marked.

import { address, amendAddress } from "./address.js";
import { command, commandBox } from "./commands.js";
import { el, fill, icon } from "./dom.js";
import { kindName } from "./entry.js";
import { find, patternOf, wordsOf } from "./finding.js";
import { counted, distinct, shortened, timeName } from "./format.js";
import { authorOf, entries } from "./memory.js";
import { branchName, coverage, fold, heading, meta, nothing, paged, tag } from "./parts.js";
import { marked } from "./prose.js";

const FIRST_HITS = 8; // laying text out is most of what a keystroke costs
const MORE_HITS = 40;
const ROOM_FOR_FILTERS = "(width >= 36rem)";
// In characters
const EXCERPT = 190;
const BEFORE_MATCH = 60;

/** Around the words side by side, or else around the first of them. */
function excerpt(text, words) {
  const pattern = patternOf(words);
  const places = pattern ? [patternOf([words.join(" ")]), pattern].map((p) => text.search(p)) : [];
  const match = places.find((place) => place >= 0) ?? 0;
  if (match <= BEFORE_MATCH) return marked(shortened(text, EXCERPT), pattern);
  const fromWord = text.slice(match - BEFORE_MATCH).replace(/^\S{0,20}\s+/, "");
  return marked(`…${shortened(fromWord, EXCERPT)}`, pattern);
}

function hitRow({ entry, own, rest }, query) {
  const words = wordsOf(query.q ?? "");
  const href = address("entry", entry.id, { q: query.q });
  const title = entry.conversation?.title ?? (entry.heading || kindName(entry));
  return el(
    "li.row.hit",
    el(
      "div.card-title",
      el("a.row-title", { href, "data-stop": "" }, title),
      entry.successor && tag("replaced", "bad"),
      entry.is_rewound && tag("rewound", "bad"),
    ),
    own && el("p.excerpt.own", el("span.unseen", "The user: "), excerpt(own, words)),
    rest && !query.own && el("p.excerpt", excerpt(rest, words)),
    meta(timeName(entry.at), branchName(entry.branch), entry.host, authorOf(entry)),
  );
}

function byMeaning(query) {
  const flags = { branch: query.branch, since: query.since, until: query.until };
  const given = Object.entries(flags).filter(([, value]) => value);
  const words = given.map(([name, value]) => `--${name}=${value}`);
  if (query.own) words.push("--from=user");
  const line = command("search", ...words, "--", query.q?.trim() || "your question");
  return [
    el("p.quiet", "This search goes by keyword. To search by meaning:"),
    commandBox("search by meaning", line),
  ];
}

function labelled(label, control) {
  return el("label.field", el("span", label), control);
}

function choiceOf(name, label, nameOf, query) {
  const values = distinct([...[...entries.values()].map(nameOf), query[name]]).sort();
  const option = (value) => el("option", { value, selected: value === query[name] }, value);
  const any = el("option", { value: "" }, "Any");
  return labelled(label, el("select", { name, disabled: !values.length }, any, values.map(option)));
}

function searchForm(query) {
  const input = (name, type, more) => el("input", { name, type, value: query[name], ...more });
  const field = input("q", "search", {
    id: "query",
    "aria-label": "Words to search for",
    placeholder: 'Words, or "an exact phrase"',
    spellcheck: "false",
  });
  const own = input("own", "checkbox", { value: "1", checked: Boolean(query.own) });
  const filters = fold(
    "Filters",
    el(
      "div.filters",
      choiceOf("branch", "Branch", (entry) => entry.branch, query),
      choiceOf("host", "Host", (entry) => entry.host, query),
      choiceOf("author", "Author", authorOf, query),
      labelled("File", input("file", "text", { placeholder: "Part of a path" })),
      labelled("From", input("since", "date")),
      labelled("To", input("until", "date")),
    ),
    el("label.check", own, "Only the user’s own words"),
  );
  filters.open =
    matchMedia(ROOM_FOR_FILTERS).matches || Object.keys(query).some((name) => name !== "q");
  return el(
    "form.search",
    { role: "search", autocomplete: "off", submit: (event) => event.preventDefault() },
    el("div.query", icon("search"), field),
    filters,
  );
}

function noHits() {
  if (!entries.size) return nothing("Nothing to search", "This page has no entry.");
  return nothing("No entry matches", "Try fewer words or filters, or search by meaning.");
}

export function searchView(first) {
  const form = searchForm(first);
  const count = el("p.count", { role: "status" });
  const advice = el("div.by-meaning");
  const results = el("div");

  function show(query) {
    const hits = find(query);
    const list = paged(
      el("ul.card.rows"),
      hits,
      (hit) => hitRow(hit, query),
      MORE_HITS,
      FIRST_HITS,
    );
    count.textContent = counted(hits.length, "entry", "entries");
    fill(advice, byMeaning(query));
    fill(results, hits.length ? list : noHits());
  }

  form.addEventListener("input", () => {
    const query = Object.fromEntries(new FormData(form));
    amendAddress(query);
    show(query);
  });
  show(first);
  const content = [heading("Search"), coverage(), form, advice, count, results];
  return { title: "Search", content, focus: form.elements.q };
}
