"""Fit the weights by which a list chooses its sentences, and try them on an unseen project.

evaluation/answers.md has the method.
"""

import argparse
import tempfile
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import NamedTuple

import numpy as np

from daybook.index import refresh
from daybook.search import cues, quotes, search, sentences, snippet_score
from daybook.search.pipeline import Result, Retrievers, Where
from daybook.search.snippet_score import Signs
from daybook.store.store import Store
from evaluation import answers
from evaluation.answers import Asked
from evaluation.report import isolate, table

_HITS = 5
_STEPS = 12  # of Newton's method
_SHRINKING = 1.0
_MOST_A_QUESTION = 2  # answers that count; an identifier may stand in twenty sentences


class Listed(NamedTuple):
    asked: Asked
    results: list[Result]


def _lists(project: Path, questions: Path, labels: Path) -> list[Listed]:
    def listed(index: refresh.Index, asked: Asked) -> Listed:
        cue, where = cues.of_query(asked.text, date.fromisoformat(asked.now), _HITS), Where(index)
        found = search.describe(search.rank(cue, where, Retrievers()), where, _HITS)
        return Listed(asked, [each.result for each in found])

    asked = answers.questions(questions, labels, project)
    return refresh.using(Store(project), [], lambda index: [listed(index, each) for each in asked])


def _sentences(listed: Listed) -> Iterator[tuple[Signs, bool]]:
    """Each with whether it holds a passage of the answer."""
    wordings = [wording for passage in listed.asked.passages for wording in passage]
    for number, result in enumerate(listed.results):
        text = sentences.of(result.document)
        for sentence, signs in zip(
            text, snippet_score.signs(listed.results, number, text), strict=True
        ):
            if signs:
                yield signs, any(answers.stands_in(each, sentence.text) for each in wordings)


def fit(lists: list[Listed]) -> Signs:
    """Logistic regression."""
    rows, labels, shares = [], [], []
    for found in (list(_sentences(each)) for each in lists):
        share = _MOST_A_QUESTION / max(sum(label for _, label in found), _MOST_A_QUESTION)
        rows += [[1, *signs] for signs, _ in found]
        labels += [label for _, label in found]
        shares += [share if label else 1 for _, label in found]
    x, y, counts = np.array(rows, float), np.array(labels, float), np.array(shares)
    weights = np.zeros(x.shape[1])
    penalty = np.diag([0, *[_SHRINKING] * len(Signs._fields)])
    for _ in range(_STEPS):
        chance = 1 / (1 + np.exp(-x @ weights))
        curvature = (x.T * counts * chance * (1 - chance)) @ x + penalty
        weights -= np.linalg.solve(curvature, x.T @ (counts * (chance - y)) + penalty @ weights)
    return Signs._make(weights[1:].tolist())


def _misses(lists: list[Listed], weights: Signs) -> int:
    return sum(not answers.is_in(quotes.of(each.results, weights), each.asked) for each in lists)


def _out_of_reach(lists: list[Listed]) -> int:
    """No choice of sentences could answer these."""

    def whole(result: Result) -> str:
        return " ".join(sentence.text for sentence in sentences.of(result.document))

    return sum(not answers.is_in(list(map(whole, each.results)), each.asked) for each in lists)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m evaluation.quoting", description=__doc__)
    names = ("PROJECT", "QUESTIONS", "ANSWERS")
    parser.add_argument("--set", nargs=3, type=Path, metavar=names, action="append", required=True)
    given = parser.parse_args().set
    if not given[1:]:
        parser.error("give --set twice or more, so that one can be left out")
    with tempfile.TemporaryDirectory() as work:
        isolate(Path(work))
        sets = [_lists(*paths) for paths in given]
    rows = []
    for paths, own in zip(given, sets, strict=True):
        unseen = fit([each for other in sets if other is not own for each in other])
        misses = _misses(own, snippet_score.WEIGHTS), _misses(own, unseen), _out_of_reach(own)
        rows.append([paths[0].name, len(own), *misses])
    head = ["Set", "Questions", "Shipped weights", "Fitted on the others", "In no listed entry"]
    table("Not in the list", head, rows)
    fitted = fit([each for own in sets for each in own])
    columns = zip(Signs._fields, snippet_score.WEIGHTS, fitted, strict=True)
    table("Weights", ["Sign", "Shipped", "Fitted on all"], columns)


if __name__ == "__main__":
    main()
