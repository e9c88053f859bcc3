// The search view: the field, its filters, and the hits with their matches marked.

import { address, amendAddress } from "./address.js";
import { command, commandBox } from "./commands.js";
import { el, fill, icon } from "./dom.js";
import { kindName } from "./entry.js";
import { find, findPieces, indexing, isIndexed } from "./finding.js";
import { counted, distinct, shortened, timeName } from "./format.js";
import { endingTag } from "./history.js";
import { authorOf, entries } from "./memory.js";
import {
  aboutTurns,
  branchName,
  coverage,
  fold,
  heading,
  labelled,
  meta,
  nothing,
  paged,
  tag,
} from "./parts.js";
import { marked } from "./prose.js";
import { densest, matchesIn, parsed } from "./words.js";

const FIRST_HITS = 8; // laying text out is most of what a keystroke costs
const MORE_HITS = 40;
const FIRST_PIECES = 3;
const ROOM_FOR_FILTERS = "(width >= 36rem)";
// In characters
const EXCERPT = 190;
const BEFORE_MATCH = 60;

/** Around the place that has the most of what is asked. */
function excerpt(text, asked) {
  const match = densest(matchesIn(text, asked), EXCERPT - BEFORE_MATCH)?.start ?? 0;
  const fromWord = () => text.slice(match - BEFORE_MATCH).replace(/^\S{0,20}\s+/, "");
  const shown =
    match > BEFORE_MATCH ? `…${shortened(fromWord(), EXCERPT)}` : shortened(text, EXCERPT);
  return marked(shown, matchesIn(shown, asked));
}

function hitRow({ entry, own, rest }, asked, query) {
  const href = address("entry", entry.id, { q: query.q });
  const isTurn = Boolean(entry.conversation);
  const title = isTurn ? entry.conversation.title : entry.heading || kindName(entry);
  const excerpts = [
    own && el("p.excerpt.own", el("span.unseen", "The user: "), excerpt(own, asked)),
    rest && !query.own && el("p.excerpt", excerpt(rest, asked)),
  ];
  return el(
    "li.row.hit",
    el(
      "div.card-title",
      el("a.row-title", { href, "data-stop": "" }, title),
      el(
        "span.actions",
        endingTag(entry),
        entry.changed_by && tag("changed later", "warm"),
        entry.is_rewound && tag("rewound", "bad"),
      ),
    ),
    isTurn ? excerpts : excerpts.reverse(),
    meta(
      entry.about && kindName(entry),
      timeName(entry.at),
      branchName(entry.branch),
      entry.host,
      authorOf(entry),
    ),
  );
}

function pieceRow(piece) {
  const link = el(
    "a.row-title",
    { href: address("work", piece.key), "data-stop": "" },
    piece.title,
  );
  return el(
    "li.row.hit",
    el("div.card-title", link, tag("piece of work", "good")),
    meta(branchName(piece.branch), aboutTurns(piece.turns)),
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
    placeholder: 'A question, a branch, or "an exact phrase"',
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
  return nothing("No entry matches", "Try other words or fewer filters, or search by meaning.");
}

export function searchView(first) {
  const form = searchForm(first);
  const count = el("p.count", { role: "status" });
  const advice = el("div.by-meaning");
  const results = el("div");

  function show() {
    const query = Object.fromEntries(new FormData(form));
    const asked = parsed(query.q);
    const [named, hits] = [findPieces(asked, query), find(asked, query)];
    const row = (hit) => hitRow(hit, asked, query);
    const amount = counted(hits.length, "entry", "entries");
    const soFar = isIndexed() ? "" : " so far. Older ones are being indexed";
    fill(count, named.length && `${counted(named.length, "piece")} of work, `, amount, soFar);
    fill(advice, byMeaning(query));
    fill(
      results,
      named.length && paged(el("ul.card.rows.named"), named, pieceRow, MORE_HITS, FIRST_PIECES),
      hits.length && paged(el("ul.card.rows"), hits, row, MORE_HITS, FIRST_HITS),
      !named.length && !hits.length && isIndexed() && noHits(),
    );
  }

  form.addEventListener("input", () => {
    amendAddress(Object.fromEntries(new FormData(form)));
    show();
  });
  if (!isIndexed()) indexing.then(() => form.isConnected && show());
  show();
  const content = [heading("Search"), coverage(), form, count, results, advice];
  return { title: "Search", content, focus: form.elements.q };
}
