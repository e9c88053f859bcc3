"""Choose the ranking's weights, and score the choice on each corpus in turn with that one left out.

Each question's candidates and their signals are gathered once, so a try costs a few milliseconds.
The rules that reorder a finished list, such as that for near-duplicates, are not applied.
"""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from daybook import Memory
from daybook.index import refresh
from daybook.search import fusion, pipeline, ranking
from daybook.search.fusion import Signals, Weights
from daybook.store.store import Store
from evaluation import datasets
from evaluation.datasets import Case
from evaluation.report import isolate, table

Array = NDArray[Any]


class _Column(NamedTuple):
    corpus: str
    set: str
    say: float  # in the choice: a small set has little
    kind: str = ""  # of question, if not all


_COLUMNS = {
    "LoCoMo": _Column("locomo", "locomo", 1),
    "Commits": _Column("coding", "commits", 0.5),
    "Questions": _Column("coding", "questions", 0.5),
    "Second": _Column("second", "second", 1),
    "Questions, paraphrases": _Column("coding", "questions", 0.25, "paraphrase"),
    "Second, paraphrases": _Column("second", "second", 0.25, "paraphrase"),
    "Sample, English": _Column("sample", "sample-en", 0.25),
    "Sample, Chinese": _Column("sample", "sample-zh", 0.1),
}
_RANGES = {
    "words": (0.5, 2.0),
    "phrase": (0.0, 1.0),
    "whole": (0.0, 1.0),
    "opening": (0.0, 0.8),
    "neighbour": (0.0, 1.5),
    "thread": (0.0, 0.7),
    "brevity": (0.0, 0.9),
    "period": (0.3, 1.5),
}
_TRIES = 600
_BEST_TRIES = 20  # their mean is chosen, since the very best is mostly luck
_KEPT = 50  # candidates for each question
_HITS_READ = 5
_SOFTNESS = 0.015  # of a score: a hit that is this near to fifth place counts in part
_ABSENT = -9.0


class Asked(NamedTuple):
    set: str
    kind: str
    gold: list[list[str]]
    units: dict[str, list[tuple[float, ...]]]  # for each document: its signals, then its two lifts
    needed_model: bool = True


def gather(case: Case) -> list[Asked]:
    if problem := Memory(case.project).index()["problem"]:
        raise SystemExit(problem)
    return refresh.using(Store(case.project), [], lambda index: list(_gather(case, index)))


def _gather(case: Case, index: refresh.Index) -> Iterator[Asked]:
    unit_of: dict[int, str] = {}
    for question in filter(lambda question: question.gold, case.questions):
        asked = pipeline.Asked(question.text, question.today, _HITS_READ)
        search = pipeline.Search(asked, pipeline.Where(index), pipeline.Retrievers())
        if not (search.may_do_without_meaning and search.is_sure(search.gather()[0])):
            search.add_meaning()
        query, (pool, dense) = search.query, search.gather()
        signals = ranking.signals(pool.rows, pool.matches, dense)
        lifts = partial(ranking.with_time, dict.fromkeys(signals, 0.0), pool.rows, query.period)
        period, recency = lifts(Weights(period=1, recency=0)), lifts(Weights(period=0))
        usual = {key: fusion.score(each, Weights()) + period[key] for key, each in signals.items()}
        units: dict[str, list[tuple[float, ...]]] = {}
        for key in sorted(usual, key=usual.__getitem__, reverse=True)[:_KEPT]:
            if key not in unit_of:
                unit_of[key] = getattr(index.catalog.document(key).anchor, case.unit)
            units.setdefault(unit_of[key], []).append((*signals[key], period[key], recency[key]))
        yield Asked(case.name, question.kind, question.gold, units, bool(dense.cosines))


class Scorer:
    """Recall@5 in each column, for any weights."""

    def __init__(self, asked: list[Asked]) -> None:
        self._questions = len(asked)
        units = [found for each in asked for found in each.units.values()]
        self._starts = np.cumsum([0, *map(len, units)])[:-1]
        self._slots = [
            n * _KEPT + k for n, each in enumerate(asked) for k in range(len(each.units))
        ]
        columns: Any = np.array([row for found in units for row in found]).T.copy()
        self._signals = Signals(*columns[:-2])
        self._period, self._recency = columns[-2:]

        facts = [(n, group) for n, each in enumerate(asked) for group in each.gold]
        self._asker = [n for n, _ in facts]
        self._is_right = np.zeros((len(facts), _KEPT), bool)
        for row, (n, group) in zip(self._is_right, facts, strict=True):
            row[: len(asked[n].units)] = [unit in group for unit in asked[n].units]
        shares = {
            name: np.array([_share(asked[n], column) for n in self._asker])
            for name, column in _COLUMNS.items()
        }
        self.columns = [name for name in shares if shares[name].any()]
        self._shares = np.array([shares[name] / shares[name].sum() for name in self.columns])

    def _margins(self, weights: Weights) -> Array:
        """By how much each needed fact leads the fifth of the other hits."""
        scores = (
            fusion.score(self._signals, weights) + weights.period * self._period + self._recency
        )
        lists = np.full(self._questions * _KEPT, _ABSENT)
        lists[self._slots] = np.maximum.reduceat(scores, self._starts)
        by_fact = lists.reshape(-1, _KEPT)[self._asker]
        right = np.where(self._is_right, by_fact, _ABSENT).max(axis=1)
        others = np.sort(np.where(self._is_right, _ABSENT, by_fact))
        return np.asarray(right - others[:, -_HITS_READ])

    def recall(self, weights: Weights) -> Array:
        return np.asarray(self._shares @ (self._margins(weights) > 0))

    def soft_recall(self, weights: Weights) -> Array:
        """It changes smoothly with the weights, so that no one question decides the choice."""
        return np.asarray(self._shares @ (1 + np.tanh(self._margins(weights) / _SOFTNESS)) / 2)


def _share(asked: Asked, column: _Column) -> float:
    if asked.set != column.set or column.kind not in ("", asked.kind):
        return 0
    return 1 / len(asked.gold)


class Choice:
    """Random tries at the weights, with one rule switched off or none."""

    def __init__(self, scorer: Scorer, without: str = "") -> None:
        self._scorer = scorer
        ranges = [(0.0, 0.0) if name == without else span for name, span in _RANGES.items()]
        least, most = np.array(ranges).T
        self._tries = np.random.default_rng(0).uniform(least, most, (_TRIES, len(ranges)))
        self._merits = np.array([scorer.soft_recall(_weights(each)) for each in self._tries])

    def best(self, left_out: str = "") -> Weights:
        columns = [_COLUMNS[name] for name in self._scorer.columns]
        says = [0 if column.corpus == left_out else column.say for column in columns]
        leading = np.argsort(self._merits @ says)[-_BEST_TRIES:]
        return _weights(self._tries[leading].mean(axis=0))

    def unseen(self) -> list[float]:
        """Each column's recall, under weights that were chosen without its corpus."""
        return [
            float(self._scorer.recall(self.best(left_out=_COLUMNS[name].corpus))[n])
            for n, name in enumerate(self._scorer.columns)
        ]


def _weights(values: Array) -> Weights:
    return Weights(**dict(zip(_RANGES, values.round(2).tolist(), strict=True)))


def report(scorer: Scorer) -> None:
    choice = Choice(scorer)
    corpora = dict.fromkeys(_COLUMNS[name].corpus for name in scorer.columns)
    chosen = {f"without {corpus}": choice.best(corpus) for corpus in corpora}
    chosen |= {"on all": choice.best(), "shipped": Weights()}
    lines = [[name, *(getattr(each, rule) for rule in _RANGES)] for name, each in chosen.items()]
    table("Weights", ["Chosen", *_RANGES], lines)

    recalls = {"shipped, on what it has seen": scorer.recall(Weights()).tolist()}
    recalls["every rule"] = choice.unseen()
    for rule in [name for name in _RANGES if name != "words"]:
        recalls[f"without {rule}"] = Choice(scorer, rule).unseen()
    says = [_COLUMNS[name].say for name in scorer.columns]
    lines = [[name, *row, float(np.average(row, weights=says))] for name, row in recalls.items()]
    table("Recall@5 on the corpus that was left out", ["Ranking", *scorer.columns, "Mean"], lines)


def report_model_use(asked: list[Asked]) -> None:
    spared = defaultdict(list)
    for each in asked:
        spared[each.set, each.kind].append(not each.needed_model)
    lines = [[*key, len(found), sum(found) / len(found)] for key, found in sorted(spared.items())]
    table("Questions answered without the model", ["Set", "Kind", "n", "Share"], lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    datasets.add_flags(parser)
    arguments = parser.parse_args()
    if not (arguments.data or arguments.locomo or arguments.coding or arguments.second):
        parser.error("the sample is one corpus, so none can be left out. Give --data or --second")
    with tempfile.TemporaryDirectory() as temporary:
        work = (arguments.work or Path(temporary)).resolve()
        isolate(work)
        asked = [each for case in datasets.named(arguments, work) for each in gather(case)]
    report_model_use(asked)
    report(Scorer(asked))
