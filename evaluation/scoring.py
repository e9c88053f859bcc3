"""Asking a set's questions and averaging the scores."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, time
from functools import partial
from statistics import mean
from typing import NamedTuple

from daybook import Hit, Memory
from daybook.index import refresh
from daybook.inject import pointers
from daybook.inject.grounds import Situation
from daybook.inject.told import Listener
from daybook.store.store import Store
from evaluation import metrics
from evaluation.datasets import Case, Question
from evaluation.report import table

Searcher = Callable[[Question], list[Hit]]
Measures = dict[str, float]  # by the name of each, such as "R@5"
Scores = dict[tuple[str, str], Measures]  # by set and kind of question, or by set and ALL

ALL = "all"
DEPTH = 50  # hits asked for, so that ten distinct sessions can be among them
_HITS_READ = 5
_SESSIONS_READ = 10
# Sets whose questions name sessions, and read nothing like a prompt.
_SESSION_SETS = ("locomo", "commits")
_COLUMNS = ("n", "R@1", "R@5", "R@10", "MRR", "NDCG@10", "session R@10", "strong", "stray")


class AutoRecall(NamedTuple):
    """How the prompt hook's search does on one kind of question."""

    name: str
    kind: str
    questions: int
    fires: float  # the share for which it gives a pointer
    right: float  # and the share for which one of them is right


def shipped(
    case: Case, mode: str = "auto", fusion: str | None = None, rerank: bool = False
) -> Searcher:
    memory = Memory(case.project)
    if problem := memory.index()["problem"]:
        raise SystemExit(problem)

    def search(question: Question) -> list[Hit]:
        hits = memory.search(
            question.text, DEPTH, question.now, mode=mode, fusion=fusion, rerank=rerank
        )
        if memory.notices:  # a fall-back would be scored as the real thing
            raise SystemExit(memory.notices[0])
        return hits

    return search


def score(cases: list[Case], searcher: Callable[[Case], Searcher] = shipped) -> Scores:
    measured = defaultdict(list)
    strays: dict[str, Counter[str]] = defaultdict(Counter)
    for case in cases:
        search = searcher(case)
        for question in case.questions:
            hits = search(question)
            strays[case.name].update(_wrong(case, question, hits))
            measures = _measure(case, question, hits)
            measured[case.name, question.kind].append(measures)
            if question.gold:
                measured[case.name, ALL].append(measures)
    scores = {key: _means(found) for key, found in measured.items()}
    for name, counts in strays.items():
        if (name, ALL) in scores:  # the most questions for which one entry is a wrong hit
            scores[name, ALL]["stray"] = max(counts.values(), default=0)
    return scores


def _wrong(case: Case, question: Question, hits: list[Hit]) -> list[str]:
    right = {name for group in question.gold for name in group}
    wrong = [hit for hit in hits[:_HITS_READ] if getattr(hit, case.unit) not in right]
    return [f"{case.project} {hit.turn or hit.id}" for hit in wrong]


def _measure(case: Case, question: Question, hits: list[Hit]) -> Measures:
    measures = {"strong": float(any(hit.match == "strong" for hit in hits[:_HITS_READ]))}
    if not question.gold:
        return measures
    found = _distinct(getattr(hit, case.unit) for hit in hits)
    measures |= metrics.score(found, question.gold)
    if case.name in _SESSION_SETS:
        sessions = _distinct(hit.session for hit in hits)
        wanted = [[session] for session in question.sessions]
        measures["session R@10"] = metrics.recall(sessions, wanted, _SESSIONS_READ)
    return measures


def _distinct(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(names))


def _means(found: list[Measures]) -> Measures:
    means = {name: mean(measures[name] for measures in found) for name in found[0]}
    return {"n": len(found), **means}


def auto_recall(cases: list[Case]) -> Iterator[AutoRecall]:
    for case in cases:
        if case.name not in _SESSION_SETS:
            yield from refresh.using(Store(case.project), [], partial(_auto_recall, case))


def _auto_recall(case: Case, index: refresh.Index) -> list[AutoRecall]:
    fired = defaultdict(list)
    right = defaultdict(list)
    for question in case.questions:
        pointed = _pointed_at(index, question, case.unit)
        fired[question.kind].append(float(bool(pointed)))
        right[question.kind].append(float(any(pointed & set(group) for group in question.gold)))
    return [
        AutoRecall(case.name, kind, len(fired[kind]), mean(fired[kind]), mean(right[kind]))
        for kind in fired
    ]


def _pointed_at(index: refresh.Index, question: Question, unit: str) -> set[str]:
    """The entries that the prompt hook would point at, named as `gold` names them."""
    now = datetime.combine(question.today, time.max)
    situation = Situation(question.text, now, Listener("daybook"))
    told, _ = pointers.for_prompt(index.catalog, situation, None, points=True)
    documents = [index.catalog.document(index.catalog.find(name)[0]) for name in told.ids]
    if unit == "id":
        return {document.entry for document in documents}
    return {getattr(document.anchor, unit) for document in documents}


def report(cases: list[Case]) -> None:
    rows = [
        [name, kind, *(measures.get(column, "") for column in _COLUMNS)]
        for (name, kind), measures in sorted(score(cases).items())
        if kind != "commit"  # its set has no other kind, so ALL says the same
    ]
    table("Search", ["Set", "Kind", *_COLUMNS], rows)
    report_auto_recall(cases)


def report_auto_recall(cases: list[Case]) -> None:
    table("Auto-recall", ["Set", "Kind", "n", "Fires", "Right entry"], auto_recall(cases))
