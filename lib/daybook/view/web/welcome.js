// What to do first, on the page of a project with no conversation.

import { address } from "./address.js";
import { command, commandBox, shellLine } from "./commands.js";
import { el } from "./dom.js";
import { counted } from "./format.js";
import { entries, memory } from "./memory.js";
import { heading } from "./parts.js";

export function firstSteps() {
  const hosts = memory.health?.hosts ?? {};
  const wired = Object.keys(hosts).filter((name) => hosts[name].startsWith("wired"));
  const found = el("a", { href: address("search") }, counted(entries.size, "entry", "entries"));
  const others = entries.size && [" Facts and notes so far: ", found, "."];
  const step = (title, text, line) =>
    el("li.card", el("h2", title), el("p", text), commandBox(title.toLowerCase(), line));
  return [
    heading("No conversation is saved yet", "Once one is, you can read and check it here.", others),
    el(
      "ol.steps",
      wired.length
        ? step("Work as usual", `Each turn in ${wired.join(", ")} is saved as it ends.`, "")
        : step(
            "Connect your agents",
            "From then on, each turn is saved as you work.",
            shellLine(...memory.program, "setup"),
          ),
      step(
        "Load past conversations",
        "Bring in what your agents have kept of this project.",
        command("import"),
      ),
      step(
        "Make this page again",
        "It shows the memory as it was when it was made.",
        command("view"),
      ),
    ),
  ];
}
