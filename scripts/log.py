"""List conversations, newest first, or report a day's work.

Examples:
  daybook log --branch fix/export
  daybook log --standup                       the last working day, ready to paste
  daybook log --standup --since "last week"
"""

from typing import Any

from _boot import cli

from daybook.api import Memory
from daybook.common.text import counted, one_line

_OPEN = 160  # characters


def _describe(conversation: dict[str, Any]) -> str:
    facts = [conversation[key] for key in ("author", "host", "branch")]
    facts.append(counted(conversation["turns"], "turn"))
    for key, noun in (("edited", "file"), ("commits", "commit")):
        if conversation[key]:
            facts.append(counted(len(conversation[key]), noun))
    if conversation["session"]:
        facts.append(f"session {conversation['session']}")
    ended = conversation["ended"][:16].replace("T", " ")
    lines = [f"{ended} {conversation['title']} [{conversation['id']}]"]
    lines.append("  " + " ".join(" · ".join(filter(None, facts)).split()))
    if conversation["open"]:
        lines.append(f"  Open: {one_line('; '.join(conversation['open']), _OPEN)}")
    return "\n".join(lines)


def _parser() -> cli.Parser:
    parser = cli.parser("log", __doc__)
    add = parser.add_argument
    add("--branch", metavar="NAME", help="only conversations on this branch")
    add("--since", metavar="DATE", help="from this day on: 2026-03-20, 'last week', '3 Feb'")
    add("--until", metavar="DATE", help="up to and including this day")
    add("--file", metavar="PATH", help="only conversations that edited this file or folder")
    add("-k", "--top-k", type=int, metavar="N", help="how many (default: 10, or all since a day)")
    add("--standup", action="store_true", help="by piece of work, what is done and what is open")
    add("--now", metavar="TIME", help="the time that words such as 'yesterday' count from")
    add("--chat", metavar="KEY", help="only what was said in this group or channel")
    return parser


def main(argv: list[str]) -> None:
    arguments = _parser().parse_args(argv)
    memory = Memory(arguments.project, chat=arguments.chat)
    wanted = {key: getattr(arguments, key) for key in ("branch", "since", "until", "file", "now")}
    if arguments.standup:
        report = memory.standup(**wanted)
        cli.show(arguments, report, report["text"])
    else:
        found = memory.log(arguments.top_k, **wanted)
        cli.show(arguments, found, "\n".join(map(_describe, found)) or "No conversation was found.")
    cli.tell(memory.notices)


if __name__ == "__main__":
    cli.run(main)
