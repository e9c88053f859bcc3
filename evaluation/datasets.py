"""The evaluation sets. Each is loaded into a store through daybook's own capture."""

import json
import re
import tarfile
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from daybook.capture import importer, writer
from daybook.hosts.turn import Conversation, Step, Turn
from daybook.store.store import Store

SAMPLE = Path(__file__).parent / "sample"
_CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop", 5: "adversarial"}


class Question(NamedTuple):
    text: str
    kind: str
    gold: list[list[str]]  # one group of ids for each fact that is needed; any id in a group counts
    sessions: list[str]
    now: str | None = None
    answer: str = ""


class Case(NamedTuple):
    """One store and the questions asked of it. `unit` is the field of a hit that `gold` names."""

    name: str
    project: Path
    questions: list[Question]
    unit: str = "turn"


def rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def _store(project: Path) -> Store:
    project.mkdir(parents=True, exist_ok=True)
    return Store(project, workspace=True)


def _turn(key: str, at: datetime, prompt: str, reply: str) -> Turn:
    turn = Turn(key, prompt, at)
    turn.say(reply)
    return turn


def _question(row: dict[str, Any]) -> Question:
    return Question(
        row["question"],
        row["kind"],
        row["gold"],
        row.get("sessions", []),
        row.get("asked"),
        row.get("answer", ""),
    )


def sample(work: Path) -> Iterator[Case]:
    store = _store(work / "sample")
    for session, group in groupby(rows(SAMPLE / "turns.jsonl"), lambda row: str(row["session"])):
        turns = []
        for row in group:
            turns.append(_turn(row["id"], datetime.fromisoformat(row["at"]), row["user"], ""))
            turns[-1].steps += [
                *(Step("edit", path) for path in row.get("edited", [])),
                Step("say", row["agent"]),
            ]
        writer.save(store, Conversation("claude-code", session, ""), turns)
    asked = rows(SAMPLE / "questions.jsonl")
    for language in ("en", "zh"):
        questions = [
            _question({"asked": "2026-04-27"} | row) for row in asked if row["lang"] == language
        ]
        yield Case(f"sample-{language}", store.project.folder, questions)


def own(project: Path, path: Path) -> Iterator[Case]:
    """Questions about a user's own journals, from `python -m evaluation.questions`."""
    yield Case("own", project, [_question(row) for row in rows(path)], unit="id")


def coding(folder: Path, work: Path) -> Iterator[Case]:
    store = _store(work / "coding")
    if not store.root.exists():
        with (
            tempfile.TemporaryDirectory() as unpacked,
            tarfile.open(folder / "sessions.tar.xz") as archive,
        ):
            archive.extractall(unpacked, filter="data")
            importer.run(store, [Path(unpacked)])
    commits = [
        Question(row["query"], "commit", [[row["session"]]], [row["session"]])
        for row in rows(folder / "commits.jsonl")
    ]
    yield Case("commits", store.project.folder, commits, unit="session")
    yield Case(
        "questions",
        store.project.folder,
        [_question(row) for row in rows(folder / "questions.jsonl")],
    )


def _said(utterance: dict[str, str]) -> str:
    photo = f" [photo: {utterance['blip_caption']}]" if utterance.get("blip_caption") else ""
    return f"{utterance['speaker']}: {utterance['text']}{photo}"


def locomo(path: Path, work: Path) -> Iterator[Case]:
    """From a folder with a file for each conversation, or from the public locomo10.json."""
    if path.is_dir():
        samples = {file.stem: json.loads(file.read_bytes()) for file in sorted(path.glob("*.json"))}
    else:
        samples = {
            str(item.get("sample_id", n)): item
            for n, item in enumerate(json.loads(path.read_bytes()))
        }
    for name, item in samples.items():
        store, talk = _store(work / f"locomo-{name}"), item.get("conversation", item)
        entry_of: dict[str, tuple[str, str]] = {}
        dates = []
        for session in (key for key in talk if re.fullmatch(r"session_\d+", key)):
            at = datetime.strptime(talk[f"{session}_date_time"], "%I:%M %p on %d %B, %Y").replace(
                tzinfo=UTC
            )
            dates.append(at.date().isoformat())
            turns = []
            for n in range(0, len(talk[session]), 2):
                pair = talk[session][n : n + 2]
                entry_of |= {
                    utterance["dia_id"]: (pair[0]["dia_id"], session) for utterance in pair
                }
                turns.append(
                    _turn(pair[0]["dia_id"], at, _said(pair[0]), "".join(map(_said, pair[1:])))
                )
            writer.save(store, Conversation("claude-code", session, ""), turns)
        questions = []
        for row in item["qa"]:
            cited = re.findall(r"D\d+:\d+", " ".join(row.get("evidence", [])))
            if found := sorted({entry_of[key] for key in cited if key in entry_of}):
                gold, sessions = (
                    [[turn] for turn, _ in found],
                    sorted({session for _, session in found}),
                )
                answer = (
                    str(row.get("answer", "")) if row["category"] == 4 else ""
                )  # the kind that quotes the text
                questions.append(
                    Question(
                        row["question"],
                        _CATEGORIES[row["category"]],
                        gold,
                        sessions,
                        max(dates),
                        answer,
                    )
                )
        yield Case("locomo", store.project.folder, questions)
