"""Replay failed commands and first edits: python -m evaluation.failures TRANSCRIPTS [--read]

The transcripts are imported, and their turns are then journalled again one at a time, in the order
of time. Before each, the tool hook is given that turn's failed commands and edits.
"""

import argparse
import json
import math
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from daybook.capture import importer
from daybook.capture.update import Update
from daybook.common import calls
from daybook.hooks import gate
from daybook.hosts.turn import Conversation, Moment
from daybook.inject import sieve
from daybook.inject.tool import Hook
from daybook.store import copies
from daybook.store.copies import EDIT, RUN, Step, Turn
from daybook.store.entry import Anchor
from daybook.store.store import Store
from evaluation.report import isolate

_NEXT_STEPS = 8


class Firing(NamedTuple):
    kind: str
    turn: Turn
    place: int  # of the step
    text: str

    def describe(self) -> str:
        """With what the agent did next, unaided, by which a reader can tell whether it helps."""
        step, *following = self.turn.steps[self.place : self.place + 1 + _NEXT_STEPS]
        next_steps = "\n".join(f"{each.kind}: {each.text[:300]!r}" for each in following)
        return (
            f"## {self.kind}, {self.turn.at}\n\nThe task: {self.turn.prompt[:400]!r}\n\n"
            f"{step.kind}: {step.text[:400]}\n{step.output}\n\nInjected:\n{self.text}\n\n"
            f"What the agent did next, without it:\n{next_steps}\n"
        )


def _turns(transcripts: Path, folder: Path) -> list[Turn]:
    folder.mkdir()
    store = Store(folder, workspace=True)
    importer.run(store, [transcripts])
    return turns_of(store)


def turns_of(store: Store) -> list[Turn]:
    found = (turn for name in copies.names(store) for turn in copies.read(store, name))
    return sorted(found, key=lambda turn: turn.at)


def _payload(store: Store, turn: Turn, step: Step) -> dict[str, object]:
    common: dict[str, object] = {"session_id": turn.session, "cwd": str(store.project.folder)}
    if step.kind == EDIT:
        given = {"file_path": step.text}
        return common | {"hook_event_name": calls.BEFORE, "tool_name": "Edit", "tool_input": given}
    failure = {"tool_name": "Bash", "tool_input": {"command": step.text}, "error": step.output}
    return common | {"hook_event_name": calls.FAILURE} | failure


def _ask(store: Store, turn: Turn, step: Step) -> str:
    payload = _payload(store, turn, step)
    if gate.rules_out(json.dumps(payload).encode()):
        return ""
    return Hook(store, Moment(Conversation(turn.host, turn.session), calls.Call(payload))).answer()


def replay(turns: list[Turn], folder: Path, counts: Counter[str]) -> Iterator[Firing]:
    folder.mkdir()
    store = Store(folder, workspace=True)
    edited = set()
    for turn in turns:
        for place, step in enumerate(turn.steps):
            if step.kind == RUN and step.failed:
                kind = "failed commands"
            elif step.kind == EDIT and (turn.session, step.text) not in edited:
                kind = "first edits"
                edited.add((turn.session, step.text))
            else:
                continue
            counts[kind] += 1
            if text := _ask(store, turn, step):
                yield Firing(kind, turn, place, text)
        _journal(store, turn)


def _journal(store: Store, turn: Turn) -> None:
    with store.writing():
        update = Update(store)
        update.put(turn, Anchor(), str)
        update.write()
    sieve.update(store, math.inf)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("transcripts", type=Path, help="a folder with one project's transcripts")
    parser.add_argument("--read", action="store_true", help="print every firing in its context")
    arguments = parser.parse_args()
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        isolate(folder)
        turns = _turns(arguments.transcripts, folder / "imported")
        firings = list(replay(turns, folder / "replayed", counts))
    for firing in firings if arguments.read else ():
        print(firing.describe())
    for kind, count in counts.items():
        own = [firing for firing in firings if firing.kind == kind]
        characters = sum(len(firing.text) for firing in own)
        print(f"{kind}: {len(own)} firings in {count}, {characters:,} characters in all")


if __name__ == "__main__":
    main()
