// What `daybook status` said when the page was made.

import { command, copyButton } from "./commands.js";
import { el } from "./dom.js";
import { capitalised, counted, dayName, distinct, number, timeName } from "./format.js";
import { memory } from "./memory.js";
import { heading, meta, section, tag } from "./parts.js";
import { withCode } from "./prose.js";
import { INJECTION_KINDS } from "./told.js";

export function healthProblems() {
  return distinct([...memory.health.problems, ...memory.problems]);
}

function problemList() {
  const rows = healthProblems().map((text) => el("li.row", withCode(capitalised(text))));
  if (!rows.length) return el("p.notice.good", el("strong", "No problems."));
  return section(counted(rows.length, "problem"), el("ul.card.rows.problems", rows));
}

function factTable(rows) {
  const row = ([name, value]) => el("div.brief-row", el("dt", name), el("dd", value));
  return el("dl.card.brief", Object.entries(rows).map(row));
}

function aboutStore(health) {
  const [when, ...host] = health.last_capture.split(" ");
  const captured = when.includes("T") ? timeName(when) : dayName(when);
  return factTable({
    Project: el("code", health.project),
    Store: el("code", health.store),
    Shared: health.shared ? ".memsearch/ in the work tree is read too" : "Nothing",
    Trusted: health.trusted ? "Yes" : "No: what came with the repository is not injected",
    "Last capture": when ? [captured, ...host].join(" ") : "None yet",
    Subagents: capitalised(health.subagents),
  });
}

function aboutSearch({ index, model, llm }) {
  const left = distinct([
    index.stale && `${counted(index.stale, "file")} to read`,
    index.backlog && `${counted(index.backlog, "chunk")} to embed`,
  ]).join(", ");
  const calls = `${llm.calls_today} of ${llm.daily_cap} calls today`;
  const size = `${counted(index.entries, "entry", "entries")} in ${counted(index.files, "file")}`;
  return factTable({
    Index: `${size} (${index.engine})`,
    Backlog: left ? `${left}. The next searches do that` : "None",
    "Search model": model,
    "Language model":
      llm.provider === "none" ? "None" : `${llm.provider}, billed through ${llm.billing}; ${calls}`,
  });
}

function aboutHosts(hosts) {
  const state = (text) => tag(text, text.startsWith("wired") ? "good" : "plain");
  const absent = Object.keys(hosts).filter((name) => hosts[name] === "not found");
  const present = Object.keys(hosts).filter((name) => !absent.includes(name));
  const rows = present.map((name) => [name, state(hosts[name])]);
  if (absent.length) rows.push(["Not found", absent.join(", ")]);
  return factTable(Object.fromEntries(rows));
}

function aboutInjections(injected) {
  if (!injected.conversations) return null;
  const head = ["Kind", "Times", "Characters", "Entries", "Opened"];
  const row = ([kind, { times, characters, entries, opened }]) =>
    el(
      "tr",
      el("th", { scope: "row" }, INJECTION_KINDS[kind]),
      [times, characters, entries, opened].map((count) => el("td", number(count))),
    );
  const columns = head.map((name) => el("th", { scope: "col" }, name));
  const rows = Object.entries(injected.kinds).map(row);
  return section(
    "Injected",
    meta(
      `${counted(injected.conversations, "conversation")} since ${dayName(injected.since)}`,
      `${counted(injected.characters_per_conversation, "character")} on average`,
      `at most ${number(injected.most_characters)}`,
    ),
    el("div.card.wide", el("table.figures", el("thead", el("tr", columns)), el("tbody", rows))),
  );
}

export function healthView() {
  const { health } = memory;
  const content = [
    heading("Health"),
    el(
      "div.bar",
      meta(`As of ${timeName(memory.made)}`, `daybook ${memory.version}`),
      copyButton("Status", "see how things stand now", command("status")),
    ),
    problemList(),
    section("Store", aboutStore(health)),
    section("Hosts", aboutHosts(health.hosts)),
    section("Search and models", aboutSearch(health)),
    aboutInjections(health.injected),
  ];
  return { title: "Health", content };
}
