// The page changes nothing. It gives a person the command that does.

import { byId, el, fill, icon } from "./dom.js";
import { memory } from "./memory.js";

const TOAST_MILLISECONDS = 8000;
let toastTimer;

/** A quote or a backslash goes outside the quotes, where fish reads it as sh does. */
function quoted(word) {
  if (/^[\w./-][\w@%+=:,./-]*$/.test(word)) return word;
  return `'${word.replace(/['\\]/g, "'\\$&'")}'`;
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

function correction(entry, text) {
  const wing = entry.wing && !entry.is_global ? [`--wing=${entry.wing}`] : [];
  return command("remember", "--replaces", entry.id, ...wing, "--", text);
}

export function askForCorrection(entry) {
  const field = byId("correction-text");
  const preview = byId("correction-command");
  const button = byId("correction-copy");
  const update = () => {
    const text = field.value.replace(/[^\P{Cc}\n]/gu, " ").trim();
    preview.textContent = correction(entry, text);
    button.disabled = !text;
  };
  const scope = byId("correction-scope");
  scope.hidden = entry.kind !== "note";
  fill(
    scope,
    "This replaces the line that is most like it. To change more, edit ",
    el("code", entry.source),
  );
  field.value = entry.fact;
  field.oninput = update;
  button.onclick = () => {
    byId("correction").close();
    copy(preview.textContent);
  };
  update();
  byId("correction").showModal();
}
