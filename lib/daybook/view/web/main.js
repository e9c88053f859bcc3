// Shows the view that the address names. view/document.py joins this and all that it imports.
//
// A view gives its `title` and `content`. It may add `focus`, the field to type in, and
// `whenShown`, which runs once the content is on the screen and may give an element to scroll to.
// `detail` gives the part of that element which must be seen.
// Its `tab` is the view that it belongs to, if that is not the one in its address.

import { address, arrive, here, visit } from "./address.js";
import { command, commandBox } from "./commands.js";
import { conversationView, entryView } from "./conversation.js";
import { byId, el, fill } from "./dom.js";
import { filesView, fileView } from "./files.js";
import { currentStop, markTab, setUpFrame, stops } from "./frame.js";
import { healthView } from "./health.js";
import { knownView } from "./known.js";
import { forgotten, memory } from "./memory.js";
import { coverage, heading } from "./parts.js";
import { searchView } from "./search.js";
import { toldView } from "./told.js";
import { waitingView } from "./waiting.js";
import { pieceView, workView } from "./work.js";

const VIEWS = new Map([
  ["known", memory.health && (({ query }) => knownView(query))],
  ["work", ({ name, query }) => (name ? pieceView(name) : workView(query))],
  ["conversation", ({ name }) => conversationView(name)],
  ["entry", ({ name, query }) => entryView(name, query)],
  ["search", ({ query }) => searchView(query)],
  ["files", ({ name, query }) => (name ? fileView(name) : filesView(query))],
  ["told", memory.health && toldView],
  ["waiting", memory.health && waitingView],
  ["health", memory.health && healthView],
]);

const FIRST_VIEW = memory.health ? "known" : "work";

function missingView({ view, name }) {
  const start = el("a", { href: address(FIRST_VIEW) }, "Go to the start.");
  if (view === "entry" && forgotten.has(name)) {
    const title = "That entry was forgotten";
    return { title, content: heading(title, "Its text is gone, and no agent is told it. ", start) };
  }
  const title = "This page does not have that";
  const content = [
    heading(title, "It may be newer than the page, or no longer in the memory. ", start),
    coverage(),
    view === "entry" && commandBox("look for the entry", command("expand", "--", name)),
  ];
  return { title, content };
}

/** Its start, unless that would leave the detail below the screen. */
function bringIntoView(target, detail) {
  target.scrollIntoView();
  if (detail?.getBoundingClientRect().bottom > innerHeight) {
    detail.scrollIntoView({ block: "center" });
  }
}

function showView() {
  const place = here();
  place.view ||= FIRST_VIEW;
  const formerFocus = document.activeElement.id;
  arrive();
  document.querySelector("dialog[open]")?.close();
  const view = VIEWS.get(place.view)?.(place) ?? missingView(place);
  document.title = `${view.title} · ${memory.project} · daybook`;
  markTab(view.tab ?? place.view);
  fill(byId("main"), view.content);
  const target = view.whenShown?.();
  const { scroll, stop } = visit();
  if (target && scroll === null) bringIntoView(target, view.detail?.());
  else scrollTo(0, scroll ?? 0);
  // A filter that was just used keeps the focus, so that the keyboard can go on from there.
  const filter = byId("main").querySelector(`a[id="${CSS.escape(formerFocus)}"]`);
  (filter ?? stops()[stop] ?? target ?? view.focus ?? byId("main")).focus({ preventScroll: true });
}

history.scrollRestoration = "manual";
addEventListener("hashchange", (event) => {
  Object.assign(visit(new URL(event.oldURL).hash), { scroll: scrollY, stop: currentStop() });
  showView();
});
setUpFrame();
showView();
