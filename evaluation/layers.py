"""What each layer of recall yields and costs, for a scripted reader.

It takes five hits, then expands the first three, then opens their transcripts, and stops as soon as
it has the answer.
"""

import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from daybook.index import terms
from evaluation.datasets import Case, Question
from evaluation.processes import DAYBOOK
from evaluation.report import table

_QUESTIONS_A_CASE = 40
_HITS_OPENED = 3
_ENOUGH_OF_ANSWER = 0.8  # the share of the labelled answer's words that must have been read
_BYTES_A_TOKEN = 4
_DEEPER_LAYERS = {"expand": [], "transcript": ["--context", "1"]}  # with their flags


class _Reading(NamedTuple):
    """Where the reader stands after a layer."""

    layer: str
    has_answer: bool
    tokens: float


def report(cases: list[Case]) -> None:
    readings = defaultdict(list)
    for case in cases:
        answered = [question for question in case.questions if question.answer and question.gold]
        for question in answered[:_QUESTIONS_A_CASE]:
            for reading in _read(case.project, question):
                readings[case.name, reading.layer].append(reading)
    rows = []
    for (name, layer), found in readings.items():
        answered_share = mean(float(reading.has_answer) for reading in found)
        tokens = mean(reading.tokens for reading in found)
        rows.append([name, layer, answered_share, round(tokens)])
    table("Layers", ["Set", "Layer", "Answer in hand", "Tokens"], rows)


def _read(project: Path, question: Question) -> Iterator[_Reading]:
    text = _output(project, "search", question.text, "--now", str(question.today))
    yield _Reading("search", _answers(text, question), _tokens(text))
    ids = re.findall(r"(?m)^\[([^]\n]*)", text)[:_HITS_OPENED]
    for layer, flags in _DEEPER_LAYERS.items():
        for entry_id in ids:
            if not _answers(text, question):
                text += _output(project, layer, entry_id, *flags)
        yield _Reading(layer, _answers(text, question), _tokens(text))


def _output(project: Path, *words: str) -> str:
    done = subprocess.run([*DAYBOOK, *words], cwd=project, capture_output=True, encoding="utf-8")
    return done.stdout


def _answers(text: str, question: Question) -> bool:
    wanted = set(terms.extract(question.answer))
    held = wanted.intersection(terms.extract(text))
    return len(held) >= _ENOUGH_OF_ANSWER * len(wanted)


def _tokens(text: str) -> float:
    return len(text.encode()) / _BYTES_A_TOKEN
