"""Replay real conversations in time order, and see what each would have been told at its start."""

import argparse
import random
import re
import subprocess
import tempfile
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from statistics import median
from typing import NamedTuple

from daybook import Memory
from daybook.capture import importer
from daybook.common import injection
from daybook.common.text import one_line
from daybook.store import journal
from daybook.store.entry import Entry
from daybook.store.store import Store
from evaluation.datasets import sections
from evaluation.report import isolate, table

_NO_FEATURE = ("", "HEAD", "main", "master")
_CITATION = r"\[([0-9a-f]{12})\]"
_SEED = 0

# How much of the record the judge is shown, in characters.
_CITED_PROMPT = 500
_CITED_REPLY = 420
_OTHER_PROMPT = 130
_LAST_REPLY = 900
_NEXT_TURNS = 4

_QUESTION = """\
# Are these briefs right?

A developer works with a coding agent. When a new conversation starts on a git branch that has been
worked on before, the agent is handed a brief, which a program made from the earlier conversations.
Each item has the brief, the record that it was made from (shortened, with `…` at each cut), and the
start of the conversation that really came next. Ids in square brackets name turns of the record.

For each item, answer three questions.

- `goal`: would a reader of the brief have the right idea of what the work on this branch is for,
  going by the record and by what the next conversation went on to do? true or false.
- `nothing_false`: true unless the brief states something that the record or the next conversation
  shows to have been untrue when the brief was made. Examples: an item given as left that was done,
  or words given as the user's decision that were not the user's or were no such thing.
- `nothing_missing`: true unless the record has something that the next conversation plainly needed
  and the brief lacks.

Answer with one JSON object a line, and give the reason for each false:

    {"item": "NAME", "goal": true, "nothing_false": true, "nothing_missing": true, "why": ""}
"""


class Start(NamedTuple):
    """A conversation that begins on a branch which an earlier one had worked on."""

    turns: list[Entry]
    earlier: list[Entry]  # every turn so far of the conversations that had been on that branch
    wake_up: str
    brief: str

    @property
    def branch(self) -> str:
        return self.turns[0].anchor.branch

    def leads_with_its_branch(self) -> bool:
        """The first entry that is cited is of that work, and the branch is named before it."""
        cited = re.search(_CITATION, self.wake_up)
        if not cited or self.branch not in self.wake_up[: cited.start()]:
            return False
        return cited[1] in {entry.anchor.id for entry in self.earlier}


def _time(entry: Entry) -> datetime:
    return datetime.fromisoformat(entry.anchor.at)


def _git(project: Path, *words: str) -> None:
    subprocess.run(["git", "-C", str(project), *words], check=True, capture_output=True)


def _imported(transcripts: Path, project: Path) -> list[Entry]:
    if not project.exists():
        project.mkdir(parents=True)
        _git(project, "init", "-b", "main")
        importer.run(Store(project), [transcripts])
    return sorted((section.entry for section in sections(project)), key=_time)


def _add(project: Path, entry: Entry) -> None:
    path = Store(project).root / "memory" / f"{entry.anchor.at[:10]}.md"
    path.parent.mkdir(parents=True, exist_ok=True)
    text = path.read_text("utf-8") if path.exists() else ""
    path.write_text(journal.append(text, entry), "utf-8")


def replay(entries: list[Entry], project: Path) -> Iterator[Start]:
    """The store holds only the turns that had begun, and git is on the conversation's branch."""
    _git(project, "init", "-b", "main")
    sessions_by_branch: dict[str, set[str]] = {}
    seen: set[str] = set()
    for number, entry in enumerate(entries):
        session, branch = entry.anchor.session, entry.anchor.branch
        before = sessions_by_branch.setdefault(branch, set())
        if session not in seen and before and branch not in _NO_FEATURE:
            _git(project, "symbolic-ref", "HEAD", f"refs/heads/{branch}")
            memory = Memory(project)
            yield Start(
                turns=[each for each in entries[number:] if each.anchor.session == session],
                earlier=[each for each in entries[:number] if each.anchor.session in before],
                wake_up=injection.wrap(memory.wake_up()),
                brief=memory.resume()["text"],
            )
        seen.add(session)
        if not entry.anchor.rewound:
            before.add(session)
        _add(project, entry)


def _told(entry: Entry, prompt: int, reply: int) -> str:
    anchor = entry.anchor
    lines = [f"- [{anchor.id}] {anchor.at[5:16]} User: {one_line(entry.prompt, prompt)}"]
    if anchor.rewound:
        lines.append("(the user took this turn back)")
    if entry.plan:
        lines.append(f"Approved plan: {one_line(entry.plan, prompt)}")
    lines += [f"User's {each.kind}: {one_line(each.text, prompt)}" for each in entry.remarks]
    if reply:
        lines.append(f"Agent: {one_line(entry.reply, reply)}")
    if anchor.tasks:
        lines.append(f"Open in the task list: {one_line('; '.join(entry.open_items), prompt)}")
    lines += [f"Committed: {commit.subject}" for commit in entry.commits]
    if entry.edits:
        lines.append(f"(edited {len(entry.edits)} files)")
    if anchor.check:
        lines.append(f"(last test or build {anchor.check})")
    return " | ".join(lines)


def _item(name: str, start: Start) -> str:
    cited = set(re.findall(_CITATION, start.brief))
    lines = [f"## Item {name}", "", "### The brief", "", start.brief, "", "### The record", ""]
    place = ("", "")
    for entry in start.earlier:
        if place != (entry.anchor.session, entry.anchor.branch):
            place = (entry.anchor.session, entry.anchor.branch)
            lines.append(f"Conversation {place[0][-6:]}, on {place[1] or 'no branch'}:")
        if entry is start.earlier[-1]:
            lines.append(_told(entry, _CITED_PROMPT, _LAST_REPLY))
        elif entry.anchor.id in cited:
            lines.append(_told(entry, _CITED_PROMPT, _CITED_REPLY))
        else:
            lines.append(_told(entry, _OTHER_PROMPT, 0))
    lines += ["", "### The next conversation", ""]
    lines += [_told(entry, _CITED_PROMPT, _CITED_REPLY) for entry in start.turns[:_NEXT_TURNS]]
    return "\n".join(lines)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m evaluation.briefs", description=__doc__)
    add = parser.add_argument
    add("transcripts", type=Path, metavar="DIR", help="one project's transcripts")
    add("--work", type=Path, metavar="DIR", help="keep the imported store here, to reuse it")
    add("--judge", type=Path, metavar="FILE", help="write a sample of briefs for a judge to read")
    add("--sample", type=int, nargs=2, default=[0, 30], metavar=("FROM", "TO"), help="of a shuffle")
    return parser


def main() -> None:
    arguments = _parser().parse_args()
    with tempfile.TemporaryDirectory() as temporary, tempfile.TemporaryDirectory() as project:
        work = (arguments.work or Path(temporary)).resolve()
        isolate(work)
        entries = _imported(arguments.transcripts.resolve(), work / "imported")
        starts = list(replay(entries, Path(project)))
    if not starts:
        raise SystemExit("no conversation there continues a branch")
    wake_ups = [len(start.wake_up) for start in starts]
    briefs = [len(start.brief) for start in starts]
    lines: list[list[object]] = [
        ["Conversations", len({entry.anchor.session for entry in entries})],
        ["That continue a branch", len(starts)],
        ["Whose wake-up leads with its work", sum(map(Start.leads_with_its_branch, starts))],
        ["Wake-up, median and longest", f"{median(wake_ups):.0f}, {max(wake_ups)}"],
        ["Brief, median and longest", f"{median(briefs):.0f}, {max(briefs)}"],
    ]
    table("Replay", ["", "Count"], lines)
    if arguments.judge:
        random.Random(_SEED).shuffle(starts)
        chosen = starts[slice(*arguments.sample)]
        items = [_item(start.turns[0].anchor.id, start) for start in chosen]
        arguments.judge.write_text("\n\n".join([_QUESTION, *items]) + "\n", "utf-8")


if __name__ == "__main__":
    main()
