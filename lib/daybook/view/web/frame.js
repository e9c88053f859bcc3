// What stays while the views change: the list of views, the page's age, the theme and the keys.

import { address } from "./address.js";
import { hideToast } from "./commands.js";
import { byId, el, fill, icon } from "./dom.js";
import { timeName } from "./format.js";
import { healthProblems } from "./health.js";
import { newCount } from "./known.js";
import { memory } from "./memory.js";
import { waitingCount } from "./waiting.js";

const THEME_KEY = "daybook-theme";
const TABS_OF_ENTRIES = [
  { view: "work", label: "Work" },
  { view: "search", label: "Search" },
  { view: "files", label: "Files" },
];
const TABS = memory.health ? ownersTabs() : TABS_OF_ENTRIES; // an export has only those

function ownersTabs() {
  return [
    { view: "known", label: "What it knows", short: "Knows", count: newCount(), counts: "new" },
    ...TABS_OF_ENTRIES,
    { view: "told", label: "What the agent is told", short: "Told" },
    { view: "waiting", label: "Waiting for you", short: "Waiting", count: waitingCount() },
    { view: "health", label: "Health", count: healthProblems().length, counts: "to fix" },
  ];
}

function tabLink({ view, label, short = label, count, counts = "to review" }) {
  return el(
    "a",
    { href: address(view), "data-view": view },
    icon(view),
    el("span.long", label),
    el("span.short", short),
    count && el("span.badge", String(count), el("span.unseen", ` ${counts}`)),
  );
}

export function markTab(view) {
  for (const link of byId("views").children) {
    link.ariaCurrent = link.dataset.view === view ? "page" : null;
  }
}

function setTheme(theme) {
  const isDark = theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  if (theme) document.documentElement.dataset.theme = theme;
  byId("theme").ariaPressed = String(isDark);
}

/** Reads the choice, or saves a new one. A browser may deny a local file its storage. */
function keptTheme(chosen) {
  try {
    if (chosen) localStorage.setItem(THEME_KEY, chosen);
    return localStorage.getItem(THEME_KEY);
  } catch {
    return chosen;
  }
}

function switchTheme() {
  setTheme(keptTheme(byId("theme").ariaPressed === "true" ? "light" : "dark"));
}

/** The items between which `j` and `k` move. */
export function stops() {
  return [...byId("main").querySelectorAll("[data-stop]:not([hidden])")];
}

/** Which of them has the focus, or -1. */
export function currentStop() {
  return stops().indexOf(document.activeElement.closest("[data-stop]"));
}

function moveToStop(step) {
  const place = currentStop();
  const isOnScreen = (stop) => stop.getBoundingClientRect().bottom > 0;
  const next = place < 0 ? stops().find(isOnScreen) : stops()[place + step];
  next?.focus({ preventScroll: true });
  next?.closest("article, li, button").scrollIntoView({ block: "start" });
}

function goToSearch() {
  const field = byId("query");
  if (field) field.select();
  else location.hash = address("search");
}

const KEYS = new Map([
  ["/", goToSearch],
  ["?", () => byId("keys").showModal()],
  ["x", () => document.querySelector(".chosen button")?.focus()],
  ["j", () => moveToStop(1)],
  ["k", () => moveToStop(-1)],
  ...TABS.map((tab, place) => [String(place + 1), () => location.assign(address(tab.view))]),
]);

function onKey(event) {
  const { target } = event;
  if (event.isComposing) return;
  if (event.ctrlKey || event.metaKey || event.altKey || target.closest("dialog")) return;
  const isTyping = target.matches("input:not([type=checkbox]), select");
  if (event.key === "Escape") {
    hideToast();
    event.preventDefault(); // it would also empty a search field
    if (isTyping) byId("main").focus({ preventScroll: true });
  } else if (event.key === "Enter" && target.id === "query") {
    event.preventDefault(); // it would also follow the link
    stops()[0]?.focus();
  } else if (!isTyping && KEYS.has(event.key)) {
    event.preventDefault();
    KEYS.get(event.key)();
  }
}

export function setUpFrame() {
  fill(byId("views"), TABS.map(tabLink));
  const made = el("time", { datetime: memory.made }, timeName(memory.made));
  const again = el("span.long", el("code", "daybook view"), " makes it anew.");
  fill(byId("made"), el("span", "Made ", made), again);
  setTheme(keptTheme());
  byId("theme").addEventListener("click", switchTheme);
  byId("skip").addEventListener("click", () => byId("main").focus());
  byId("show-keys").addEventListener("click", KEYS.get("?"));
  for (const button of document.querySelectorAll("[data-closes]")) {
    button.addEventListener("click", () => button.closest("dialog").close());
  }
  document.addEventListener("keydown", onKey);
}
