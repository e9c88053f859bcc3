"""Asking a set's questions and averaging the scores."""

import subprocess
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import date
from functools import partial
from statistics import mean
from typing import Any

from daybook import Hit, Memory
from daybook.index import refresh, terms
from daybook.recall import auto
from daybook.store.store import Store
from evaluation import metrics
from evaluation.benchmark import DAYBOOK
from evaluation.datasets import Case, Question
from evaluation.report import table

Searcher = Callable[[Question], list[Hit]]
Scores = dict[
    tuple[str, str], dict[str, float]
]  # by set and kind of question; the kind "all" is the whole set
DEPTH = 50  # hits asked for, so that ten distinct sessions can be among them


def shipped(case: Case, **options: Any) -> Searcher:
    memory = Memory(case.project)
    if problem := memory.index()["problem"]:
        raise SystemExit(problem)

    def search(question: Question) -> list[Hit]:
        hits = memory.search(question.text, DEPTH, question.now, **options)
        if memory.notices:  # a fall-back would be scored as the real thing
            raise SystemExit(memory.notices[0])
        return hits

    return search


def score(cases: list[Case], searcher: Callable[[Case], Searcher] = shipped) -> Scores:
    rows = defaultdict(list)
    for case in cases:
        search = searcher(case)
        for question in case.questions:
            hits = search(question)
            row = {"strong": float(any(hit.match == "strong" for hit in hits[:5]))}
            if question.gold:
                row |= metrics.score(
                    list(dict.fromkeys(getattr(hit, case.unit) for hit in hits)), question.gold
                )
                if case.name in ("locomo", "commits"):
                    sessions = list(dict.fromkeys(hit.session for hit in hits))
                    row["session R@10"] = metrics.recall(
                        sessions, [[name] for name in question.sessions], 10
                    )
                rows[case.name, "all"].append(row)
            rows[case.name, question.kind].append(row)
    return {
        key: {"n": len(found)} | {name: mean(row[name] for row in found) for name in found[0]}
        for key, found in rows.items()
    }


def _pointers(case: Case, index: refresh.Index) -> dict[str, list[tuple[bool, bool]]]:
    found = defaultdict(list)
    for question in case.questions:
        ids = auto.pointers(
            index, question.text, "", (), date.fromisoformat(question.now or str(date.today()))
        )
        turns = {
            index.catalog.document(index.catalog.find(name)[0]).anchor.get(case.unit, name)
            for name in ids
        }
        found[question.kind].append((bool(ids), any(turns & set(group) for group in question.gold)))
    return found


def auto_recall(cases: list[Case]) -> Iterator[tuple[str, str, int, float, float]]:
    """For each kind of question: how often the prompt hook's search fires, and how often it names a right entry."""
    for case in cases:
        if case.name not in ("locomo", "commits"):
            for kind, found in refresh.using(
                Store(case.project), [], partial(_pointers, case)
            ).items():
                yield (
                    case.name,
                    kind,
                    len(found),
                    mean(float(a) for a, _ in found),
                    mean(float(b) for _, b in found),
                )


def report(cases: list[Case]) -> None:
    columns = ["n", "R@1", "R@5", "R@10", "MRR", "NDCG@10", "session R@10", "strong"]
    rows = [
        [*key, *(found.get(name, "") for name in columns)]
        for key, found in sorted(score(cases).items())
        if key[1] != "commit"
    ]
    table("Search", ["Set", "Kind", *columns], rows)
    table("Auto-recall", ["Set", "Kind", "n", "Fires", "Right entry"], auto_recall(cases))


def layers(cases: list[Case]) -> Iterator[tuple[str, str, float, int]]:
    """What an agent reads: five hits, then the first three expanded, then their transcripts, until it has the answer.

    The answer is in hand when the text read holds four fifths of the words of the labelled answer.
    """
    found = defaultdict(list)
    for case in cases:

        def read(*words: str, case: Case = case) -> str:
            return subprocess.run(
                [*DAYBOOK, *words], cwd=case.project, capture_output=True, encoding="utf-8"
            ).stdout

        for question in [
            question for question in case.questions if question.answer and question.gold
        ][:40]:
            wanted = set(terms.extract(question.answer))
            text = read("search", question.text, "--now", question.now or str(date.today()))
            ids = [
                line[1:].partition("]")[0] for line in text.splitlines() if line.startswith("[")
            ][:3]
            for layer, asked in (("search", []), ("expand", ids), ("transcript", ids)):
                for name in asked:
                    if len(wanted & set(terms.extract(text))) < 0.8 * len(wanted):
                        text += read(layer, name, *["--context", "1"] * (layer == "transcript"))
                held = len(wanted & set(terms.extract(text))) >= 0.8 * len(wanted)
                found[case.name, layer].append((float(held), len(text.encode()) / 4))
    for (name, layer), rows in found.items():
        yield name, layer, mean(held for held, _ in rows), round(mean(tokens for _, tokens in rows))
