"""The evaluation sets. Each is loaded into a store through daybook's own capture."""

import argparse
import json
import re
import shutil
import tarfile
import tempfile
from collections.abc import Iterator
from datetime import UTC, date, datetime
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from daybook import hosts
from daybook.capture import importer, writer
from daybook.hosts.turn import EDIT, SAY, Conversation, RawStep, RawTurn
from daybook.store import journal
from daybook.store.store import Store
from evaluation import capture

Row = dict[str, Any]  # of a data set, as it came

SAMPLE = Path(__file__).parent / "sample"
LABELS = Path(__file__).parent / "labels"
SECOND_QUESTIONS = LABELS / "second-questions.jsonl"
_SAMPLE_ASKED = "2026-04-27"
_LOCOMO_KINDS = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop", 5: "adversarial"}
_LOCOMO_TIME = "%I:%M %p on %d %B, %Y"


class Question(NamedTuple):
    text: str
    kind: str
    gold: list[list[str]]  # one group of ids for each fact that is needed; any id in a group counts
    sessions: list[str]
    now: str | None = None
    answer: str = ""

    @property
    def today(self) -> date:
        return date.fromisoformat(self.now) if self.now else date.today()


class Case(NamedTuple):
    """One store and the questions asked of it. `unit` is the field of a hit that `gold` names."""

    name: str
    project: Path
    questions: list[Question]
    unit: str = "turn"


def rows(path: Path) -> list[Row]:
    with path.open(encoding="utf-8-sig") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def sections(project: Path) -> list[journal.Section]:
    """All that a project's journals hold, oldest file first."""
    return sections_in(Store(project).root)


def sections_in(root: Path) -> list[journal.Section]:
    journals = sorted(root.glob("memory/*.md"))
    return [section for path in journals for section in journal.read(path)]


def copy(project: Path, new: Path) -> Path:
    """A new project with a copy of that one's store."""
    store = _store(new)
    store.claim()
    shutil.rmtree(store.root, ignore_errors=True)
    shutil.copytree(Store(project).root, store.root)
    return new


def _store(project: Path) -> Store:
    project.mkdir(parents=True, exist_ok=True)
    return Store(project, workspace=True)


def _save(store: Store, session: str, turns: list[RawTurn]) -> None:
    writer.write(store, writer.batches(store, Conversation(hosts.DEFAULT, session, ""), turns))


def _question(row: Row, asked: str | None = None) -> Question:
    return Question(
        text=row["question"],
        kind=row["kind"],
        gold=row["gold"],
        sessions=row.get("sessions", []),
        now=row.get("asked", asked),
        answer=row.get("answer", ""),
    )


def questions(path: Path) -> list[Question]:
    return [_question(row) for row in rows(path)]


def sample(work: Path) -> Iterator[Case]:
    store = _store(work / "sample")
    for session, group in groupby(rows(SAMPLE / "turns.jsonl"), lambda row: str(row["session"])):
        _save(store, session, [_sample_turn(row) for row in group])
    asked = rows(SAMPLE / "questions.jsonl")
    for language in ("en", "zh"):
        questions = [_question(row, _SAMPLE_ASKED) for row in asked if row["lang"] == language]
        yield Case(f"sample-{language}", store.project.folder, questions)


def _sample_turn(row: Row) -> RawTurn:
    turn = RawTurn(row["id"], row["user"], datetime.fromisoformat(row["at"]))
    turn.steps += [RawStep(EDIT, path) for path in row.get("edited", [])]
    turn.steps.append(RawStep(SAY, row["agent"]))
    return turn


def own(project: Path, path: Path) -> Iterator[Case]:
    """Questions about a user's own journals, from `python -m evaluation questions`."""
    yield Case("own", project, questions(path), unit="id")


def coding(folder: Path, work: Path) -> Iterator[Case]:
    store = _store(work / "coding")
    if not store.root.exists():
        with tempfile.TemporaryDirectory() as unpacked:
            with tarfile.open(folder / "sessions.tar.xz") as archive:
                archive.extractall(unpacked, filter="data")
            importer.run(store, [Path(unpacked)])
    commits = [
        Question(row["query"], "commit", gold=[[row["session"]]], sessions=[row["session"]])
        for row in rows(folder / "commits.jsonl")
    ]
    yield Case("commits", store.project.folder, commits, unit="session")
    yield Case("questions", store.project.folder, questions(folder / "questions.jsonl"))


def second(transcripts: Path, work: Path) -> Iterator[Case]:
    """From a folder with the longest copy of each of git-sync's sessions."""
    store = _store(work / "second")
    if not store.root.exists():
        importer.run(store, [transcripts])
    yield Case("second", store.project.folder, questions(SECOND_QUESTIONS))


def fresh(cases: list[Case]) -> Iterator[Case]:
    """Questions on the two real projects that no weight or rule has seen. Never tune on them."""
    for project in dict.fromkeys(case.project for case in cases):
        if (path := LABELS / f"{project.name}-fresh.jsonl").exists():
            yield Case(f"{project.name}-fresh", project, questions(path), unit="id")


def add_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--data", type=Path, metavar="DIR", help="a folder with locomo/ and coding/")
    add("--locomo", type=Path, metavar="PATH", help="locomo10.json, or a folder of conversations")
    add("--coding", type=Path, metavar="DIR", help="sessions.tar.xz, and the two question files")
    add("--second", type=Path, metavar="DIR", help="git-sync's transcripts, or a clone of it")
    add("--work", type=Path, metavar="DIR", help="keep the stores here, to reuse their vectors")


def named(arguments: argparse.Namespace, work: Path) -> list[Case]:
    """The sample, and the sets that those flags name."""
    talks, sessions = arguments.locomo, arguments.coding
    if arguments.data:
        talks = talks or arguments.data / "locomo"
        sessions = sessions or arguments.data / "coding"
    cases = list(sample(work))
    if talks:
        cases += locomo(talks, work)
    if sessions:
        cases += coding(sessions, work)
    if arguments.second:
        cases += second(_transcripts_of_second(arguments.second, work), work)
    return cases


def _transcripts_of_second(given: Path, work: Path) -> Path:
    if any(given.glob("*.jsonl")):
        return given
    unpacked = work / "second-transcripts"
    if not unpacked.exists():
        capture.unpack(given, capture.CHECKPOINTS, unpacked)
    return unpacked


class _Place(NamedTuple):
    """Where one of LoCoMo's utterances was saved."""

    turn: str
    session: str


def locomo(path: Path, work: Path) -> Iterator[Case]:
    """From a folder with a file for each conversation, or from the public locomo10.json."""
    for name, item in _locomo_items(path).items():
        store = _store(work / f"locomo-{name}")
        talk = item.get("conversation", item)
        places: dict[str, _Place] = {}
        starts = _session_starts(talk)
        for session, at in starts.items():
            places |= _save_session(store, session, at, talk[session])
        asked = max(starts.values()).date().isoformat()
        questions = [_locomo_question(row, places, asked) for row in item["qa"]]
        with_evidence = [question for question in questions if question.gold]
        yield Case("locomo", store.project.folder, with_evidence)


def _locomo_items(path: Path) -> dict[str, Row]:
    if path.is_dir():
        return {file.stem: json.loads(file.read_bytes()) for file in sorted(path.glob("*.json"))}
    items = json.loads(path.read_bytes())
    return {str(item.get("sample_id", n)): item for n, item in enumerate(items)}


def _session_starts(talk: Row) -> dict[str, datetime]:
    sessions = [key for key in talk if re.fullmatch(r"session_\d+", key)]
    return {
        session: datetime.strptime(talk[f"{session}_date_time"], _LOCOMO_TIME).replace(tzinfo=UTC)
        for session in sessions
    }


def _save_session(store: Store, session: str, at: datetime, said: list[Row]) -> dict[str, _Place]:
    """Two utterances make a turn. Returns the place of each, by its id."""
    turns = []
    places = {}
    for first in range(0, len(said), 2):
        pair = said[first : first + 2]
        turn = RawTurn(pair[0]["dia_id"], _spoken(pair[0]), at)
        if len(pair) == 2:
            turn.say(_spoken(pair[1]))
        turns.append(turn)
        for utterance in pair:
            places[utterance["dia_id"]] = _Place(turn.key, session)
    _save(store, session, turns)
    return places


def _spoken(utterance: Row) -> str:
    text = f"{utterance['speaker']}: {utterance['text']}"
    if caption := utterance.get("blip_caption"):
        text += f" [photo: {caption}]"
    return text


def _locomo_question(row: Row, places: dict[str, _Place], asked: str) -> Question:
    cited = re.findall(r"D\d+:\d+", " ".join(row.get("evidence", [])))
    evidence = sorted({places[key] for key in cited if key in places})
    kind = _LOCOMO_KINDS[row["category"]]
    answer = ""
    if kind == "single-hop":  # the only kind whose answers quote the text
        answer = str(row.get("answer", ""))
    gold = [[place.turn] for place in evidence]
    sessions = sorted({place.session for place in evidence})
    return Question(row["question"], kind, gold, sessions, asked, answer)
