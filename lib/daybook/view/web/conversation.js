// A conversation, read like a chat, and the address of a single entry.

import { address, listAddress } from "./address.js";
import { command, copyButton, shellLine } from "./commands.js";
import { byId, el } from "./dom.js";
import { kindName, noteCard, reveal, turnArticle } from "./entry.js";
import { dayOf, distinct } from "./format.js";
import { lessonCard } from "./lesson.js";
import { conversations, entries, known, memory } from "./memory.js";
import { aboutTurns, branchName, coverage, heading, meta, paged, upLink } from "./parts.js";
import { markWithin } from "./prose.js";
import { parsed } from "./words.js";

const TURNS_AT_ONCE = 100;

function conversationButtons({ session, reopen }) {
  if (!session) return null;
  const toFolder = shellLine("cd", memory.folder);
  const forget = command("forget", `--session=${session}`);
  return el(
    "span.actions",
    reopen && toFolder && copyButton("Reopen", "go on with it", `${toFolder} && ${reopen}`),
    copyButton("Forget the conversation", "forget this conversation", forget),
  );
}

/** It stays at the top, since a link may lead into the middle of a long conversation. */
function crumbs(conversation, piece) {
  const name = piece && (piece.branch || "Brief");
  return el(
    "nav.crumbs",
    { "aria-label": "Where this is" },
    el("a", { href: listAddress("work") }, "Work"),
    piece && el("a", { href: address("work", piece.key) }, name),
    el("span", conversation.title),
  );
}

function mayBePartial(turns) {
  const { first, last } = memory.covered;
  const endsEarly = memory.asked.last && dayOf(turns.at(-1).at) >= last;
  return dayOf(turns[0].at) <= first || endsEarly;
}

function conversationContent(conversation, target) {
  const { turns } = conversation;
  const piece = target?.piece ?? turns.findLast((turn) => turn.piece)?.piece;
  const branches = distinct(turns.map((turn) => turn.branch)).map(branchName);
  const atLeast = turns.indexOf(target) + TURNS_AT_ONCE;
  return [
    crumbs(conversation, piece),
    heading(conversation.title),
    el("div.bar", meta(branches, aboutTurns(turns)), conversationButtons(conversation)),
    mayBePartial(turns) && coverage(),
    paged(el("div.chat"), turns, turnArticle, TURNS_AT_ONCE, atLeast),
  ];
}

export function conversationView(key) {
  const conversation = conversations.get(key);
  if (!conversation) return null;
  return { title: conversation.title, tab: "work", content: conversationContent(conversation) };
}

/** `query.q` has the words of the search that led here. */
export function entryView(id, query) {
  const entry = entries.get(id);
  if (!entry) return null;
  let bestMark;
  const whenShown = () => {
    const article = byId(`entry-${id}`);
    bestMark = query.q ? markWithin(article, parsed(query.q)) : null;
    if (bestMark) reveal(bestMark);
    article.classList.add("target");
    return article;
  };
  const view = { whenShown, detail: () => bestMark };
  if (entry.conversation) {
    const content = conversationContent(entry.conversation, entry);
    return { ...view, title: entry.conversation.title, tab: "work", content };
  }
  const title = entry.heading || kindName(entry);
  const isStatement = known.has(id) && entry.kind !== "note";
  const card = isStatement ? lessonCard(entry, { isUnfolded: true }) : noteCard(entry);
  const [tab, list] = known.has(id) ? ["known", "What the project knows"] : ["work", "Work"];
  return { ...view, title, tab, content: [upLink(listAddress(tab), list), heading(title), card] };
}
