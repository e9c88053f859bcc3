// The page changes nothing. It gives a person the command that does.

import { byId, el, fill, icon } from "./dom.js";
import { memory } from "./memory.js";

const TOAST_MILLISECONDS = 8000;
let toastTimer;

/** A quote or a backslash goes outside the quotes, where fish reads it as sh does. */
function quoted(word) {
  if (/^[\w./-][\w@%+=:,./-]*$/.test(word)) return word;
  const text = word.replace(/['\\]/g, "'\\$&'");
  return `'${text.replaceAll("\t", `'"$(printf '\\t')"'`)}'`; // a pasted tab would complete a name
}

/** Empty if a word has a control character, which a terminal would obey when it is pasted. */
export function shellLine(...words) {
  const line = words.map(quoted).join(" ");
  return /[^\P{Cc}\n]/u.test(line) ? "" : line;
}

/** It works from any folder. */
export function command(...words) {
  return shellLine(...memory.program, "--project", memory.folder, ...words);
}

/** A shell reads all of it before it runs any, so no line is taken for another's answer. */
export function inTurn(lines) {
  return lines.filter(Boolean).join(" &&\n");
}

export function hideToast() {
  byId("toast").replaceChildren();
}

function showToast(message, line) {
  clearTimeout(toastTimer);
  const code = el("code");
  code.textContent = line; // character for character, since it may be copied from here
  fill(byId("toast"), el("strong", message), code);
}

async function copy(line) {
  try {
    await navigator.clipboard.writeText(line);
  } catch {
    showToast("The browser would not copy it. It is selected, so copy it from here.", line);
    getSelection().selectAllChildren(byId("toast").lastChild);
    return;
  }
  showToast("Copied. Paste it into a terminal.", line);
  toastTimer = setTimeout(hideToast, TOAST_MILLISECONDS);
}

/** `purpose` ends the sentence "Copy the command to …". */
export function copyButton(label, purpose, line) {
  if (!line) return null;
  const attributes = {
    type: "button",
    title: line,
    "aria-label": `${label}: copy the command to ${purpose}`,
    click: () => copy(line),
  };
  return el("button.button", attributes, icon("copy"), label);
}

export function commandBox(purpose, line) {
  return line && el("div.command-box", el("code", line), copyButton("Copy", purpose, line));
}

function correction(entry, typed) {
  const text = typed.replace(/[^\P{Cc}\n\t]/gu, " ").trim();
  if (!text || text === entry.stated.trim()) return "";
  const wing = entry.wing && !entry.is_global ? [`--wing=${entry.wing}`] : [];
  return command("remember", "--replaces", entry.id, ...wing, "--", text);
}

/** One field for each entry. Those that are left as they were get no command. */
function askForCorrection(chosen) {
  const preview = byId("correction-command");
  const button = byId("correction-copy");
  const fields = chosen.map((entry) => Object.assign(el("textarea"), { value: entry.stated }));
  const update = () => {
    const lines = chosen.map((entry, place) => correction(entry, fields[place].value));
    preview.textContent = inTurn(lines);
    button.disabled = !preview.textContent;
  };
  const note = chosen.find((entry) => entry.kind === "note");
  const scope = byId("correction-scope");
  scope.hidden = !note;
  fill(
    scope,
    "This replaces the line that is most like it. To change more, edit ",
    el("code", note?.source),
  );
  const label = (field) => el("label", { input: update }, "What is true instead?", field);
  fill(byId("correction-fields"), fields.map(label));
  button.onclick = () => {
    byId("correction").close();
    copy(preview.textContent);
  };
  update();
  byId("correction").showModal();
}

export function correctButton(chosen) {
  const click = () => askForCorrection(chosen);
  const label = chosen.length > 1 ? `Correct ${chosen.length}…` : "Correct…";
  return el("button.button", { type: "button", "aria-haspopup": "dialog", click }, label);
}
