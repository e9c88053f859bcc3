"""How often the answer stands in the list that `search` prints, and the tokens read for an answer.

README.md has the method.
"""

import argparse
import hashlib
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from datetime import date
from itertools import pairwise
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from daybook import Memory
from daybook.common import paths
from daybook.store.store import Store
from evaluation import datasets
from evaluation.datasets import Case, Row, rows
from evaluation.report import isolate, table

_LABELS = Path(__file__).parent / "labels"
_HITS_OPENED = 3
_ENOUGH = 0.8  # the share of a passage's pairs of words that must stand in one hit
_BYTES_A_TOKEN = 4
_DIGEST_LENGTH = 8
_HIT = r"(?m)^\[([0-9a-f]{12,16})\]"


class Asked(NamedTuple):
    text: str
    kind: str
    now: str
    passages: list[list[str]]  # the answer needs them all, each in any one of its wordings


class Reading(NamedTuple):
    is_listed: bool
    list_tokens: float
    is_found: bool  # in the list, or in a hit that was expanded
    tokens: float
    commands: int


def mark(passage: str) -> str:
    """What a label holds in place of a passage: its number of words, and their digest."""
    return _mark(_words(passage))


def _mark(words: list[str]) -> str:
    return f"{len(words)}:{hashlib.sha256(' '.join(words).encode()).hexdigest()[:_DIGEST_LENGTH]}"


def questions(path: Path, labels: Path, project: Path) -> list[Asked]:
    marks = {row["id"]: row["answer"] for row in rows(labels)}
    said = dict(_turns(project))
    return [_asked(row, marks[row["id"]], said) for row in rows(path) if row["id"] in marks]


def _turns(project: Path) -> Iterator[tuple[str, str]]:
    for path in Store(project).root.glob("transcripts/*.jsonl"):
        for turn in map(json.loads, path.read_bytes().splitlines()):
            yield turn["turn"], " ".join(turn.get(part, "") for part in ("prompt", "plan", "reply"))


def _asked(row: Row, marks: list[list[str]], said: dict[str, str]) -> Asked:
    words = _words(" ".join(said.get(turn, "") for group in row["gold"] for turn in group))
    passages = [[_passage(each, words, row["id"]) for each in wordings] for wordings in marks]
    return Asked(row["question"], row["kind"], row.get("asked", str(date.today())), passages)


def _passage(wanted: str, words: list[str], question: str) -> str:
    length = int(wanted.partition(":")[0])
    for start in range(len(words)):
        if _mark(words[start : start + length]) == wanted:
            return " ".join(words[start : start + length])
    raise SystemExit(f"{question}: its turns do not have the passage {wanted}")


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def stands_in(passage: str, text: str) -> bool:
    wanted, held = _words(passage), _words(text)
    if len(wanted) == 1:
        return wanted[0] in held
    pairs = set(pairwise(wanted))
    return len(pairs.intersection(pairwise(held))) >= _ENOUGH * len(pairs)


def answers(text: str, asked: Asked) -> bool:
    """Only a hit counts, and not the words that a list suggests for another try."""
    return is_in(re.split(_HIT, re.sub(r"(?m)^(?:Words|Next).*", "", text))[1:], asked)


def is_in(hits: list[str], asked: Asked) -> bool:
    return all(
        any(stands_in(wording, hit) for wording in passage for hit in hits)
        for passage in asked.passages
    )


def read(project: Path, asked: Asked) -> Reading:
    def output(*words: str) -> str:
        command = [sys.executable, str(paths.ROOT / "scripts/_boot.py"), *words]
        return subprocess.check_output(command, cwd=project, encoding="utf-8")

    listed = text = output("search", f"--now={asked.now}", "--", asked.text)
    commands = 1
    for entry in re.findall(_HIT, listed)[:_HITS_OPENED]:
        if not answers(text, asked):
            text += output("expand", entry)
            commands += 1
    is_listed, is_found = answers(listed, asked), answers(text, asked)
    return Reading(is_listed, _tokens(listed), is_found, _tokens(text), commands)


def _tokens(text: str) -> float:
    return len(text.encode()) / _BYTES_A_TOKEN


def _row(kind: str, readings: list[Reading]) -> list[object]:
    found = sum(each.is_found for each in readings)
    return [
        kind,
        len(readings),
        sum(not each.is_listed for each in readings),
        round(mean(each.list_tokens for each in readings)),
        len(readings) - found,
        round(sum(each.tokens for each in readings) / max(found, 1)),
        mean(float(each.commands) for each in readings),
    ]


def _report(case: Case, path: Path, labels: str) -> None:
    Memory(case.project).index()
    asked = questions(path, _LABELS / labels, case.project)
    readings = [read(case.project, each) for each in asked]
    by_kind: dict[str, list[Reading]] = {"all": readings}
    for question, reading in zip(asked, readings, strict=True):
        by_kind.setdefault(question.kind, []).append(reading)
    head = ["Kind", "Questions", "Not in the list", "Tokens a list", "Not after expand"]
    head += ["Tokens an answer", "Commands"]
    table(f"Answers: {case.name}", head, [_row(kind, found) for kind, found in by_kind.items()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    datasets.add_flags(parser)
    arguments = parser.parse_args()
    coding = arguments.coding or (arguments.data and arguments.data / "coding")
    if not (coding or arguments.second):
        parser.error("give --data, --coding or --second: only those sets have labelled answers")
    with tempfile.TemporaryDirectory() as temporary:
        work = (arguments.work or Path(temporary)).resolve()
        isolate(work)
        for case in datasets.named(arguments, work):
            if case.name == "questions":
                _report(case, coding / "questions.jsonl", "coding-answers.jsonl")
            elif case.name == "second":
                _report(case, _LABELS / "second-questions.jsonl", "second-answers.jsonl")
