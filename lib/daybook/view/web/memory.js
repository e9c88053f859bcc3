// The memory that view/contents.py put into the page, with its parts linked to each other.
// Whatever is looked up by a stored name is in a Map, since a branch may be called "__proto__".

import { byId } from "./dom.js";
import { distinct } from "./format.js";

const EMPTY_ENTRY = {
  heading: "",
  host: "",
  branch: "",
  author: "",
  wing: "",
  chat: "",
  check: "",
  is_global: false,
  is_rewound: false,
  replaced_by: "",
  changed_by: "",
  about: "",
  stated: "",
  said: [],
  plan: "",
  reply: "",
  text: "",
  summary: "",
  unanswered: [],
  open_items: [],
  edits: [],
  more_edits: 0,
  commits: [],
  commands: [],
  progress: "",
  // Set below
  conversation: null,
  piece: null,
  successor: null,
};

export const memory = JSON.parse(byId("memory").textContent);

/** Oldest first. */
export const entries = new Map(
  memory.entries.map((each) => [
    each.id,
    { ...EMPTY_ENTRY, predecessors: [], lessons: [], ...each },
  ]),
);
export const conversations = new Map(memory.conversations.map((each) => [each.key, each]));
/** Newest first. */
export const pieces = new Map(memory.pieces.map((each) => [each.key, each]));
/** For each lesson, fact and note, whether it is told. */
export const known = new Map(
  Object.values(memory.known).flatMap((items) => items.map((each) => [each.id, each])),
);
export const forgotten = new Set(memory.forgotten);

/** Those that the page has. */
export function entriesNamed(ids) {
  return ids.map((id) => entries.get(id)).filter(Boolean);
}

export function authorOf(entry) {
  return entry.author || entry.wing;
}

for (const conversation of conversations.values()) {
  conversation.turns = entriesNamed(conversation.ids);
  for (const turn of conversation.turns) turn.conversation = conversation;
}

for (const piece of pieces.values()) {
  piece.turns = entriesNamed(piece.ids);
  piece.conversations = distinct(piece.turns.map((turn) => turn.conversation));
  for (const turn of piece.turns) turn.piece = piece;
}

for (const entry of entries.values()) {
  entry.successor = entries.get(entry.replaced_by);
  entry.successor?.predecessors.push(entry);
}

for (const { id, events } of memory.known.lessons) {
  const evidence = events.filter((event) => !["Replaced", "Retired"].includes(event.label));
  for (const turn of entriesNamed(distinct(evidence.map((event) => event.entries[0])))) {
    turn.lessons.push(entries.get(id));
  }
}
