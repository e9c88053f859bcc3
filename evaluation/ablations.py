"""The same questions with one thing changed."""

import os
import random
import shutil
import statistics
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date
from functools import partial
from pathlib import Path
from unittest import mock

from rank_bm25 import BM25Okapi

from daybook import Hit
from daybook.common import files
from daybook.index import embedders as embedding
from daybook.index import models, refresh, shadow, terms
from daybook.index.milvus import using
from daybook.recall.ranking import Weights
from daybook.recall.search import Options, Search
from daybook.store import journal
from daybook.store.store import Store
from evaluation import corpus
from evaluation.benchmark import DAYBOOK, measure
from evaluation.datasets import Case, Question
from evaluation.report import table
from evaluation.scoring import DEPTH, Scores, Searcher, score, shipped

_COLUMNS = {
    "LoCoMo": ("locomo", "all"),
    "Commits": ("commits", "all"),
    "Questions": ("questions", "all"),
    "Paraphrases": ("questions", "paraphrase"),
    "Sample, English": ("sample-en", "all"),
    "Sample, Chinese": ("sample-zh", "all"),
}
_PARTS = {
    "phrase": "phrases",
    "adapt": "the adaptive weight",
    "neighbour": "neighbours",
    "thread": "the conversation",
}
_PARTS |= {"substance": "the length prior", "period": "dates"}


def _recalls(scores: Scores) -> list[float | str]:
    return [scores.get(key, {}).get("R@5", "") for key in _COLUMNS.values()]


def baseline(case: Case) -> Searcher:
    """rank-bm25 over whole entries, with daybook's terms."""
    entries = [
        entry
        for path in sorted(case.project.glob(".memsearch/memory/*.md"))
        for entry in journal.parse(path.read_text("utf-8"))
    ]
    bm25 = BM25Okapi([terms.extract(entry.body) for entry in entries])
    blank = Hit._make([""] * len(Hit._fields))

    def search(question: Question) -> list[Hit]:
        best = (-bm25.get_scores(terms.extract(question.text, query=True))).argsort()[:DEPTH]
        return [
            blank._replace(turn=entries[n].anchor.turn, session=entries[n].anchor.session)
            for n in best
        ]

    return search


def _without(part: str, case: Case) -> Searcher:
    store, weights = Store(case.project), Weights(**{part: 0.0})

    def search(question: Question) -> list[Hit]:
        options = Options(
            date.fromisoformat(question.now or str(date.today())), DEPTH, weights=weights
        )
        return refresh.using(store, [], lambda index: Search(index, question.text, options).hits())

    return search


@contextmanager
def _copies(cases: list[Case], **env: str) -> Iterator[list[Case]]:
    """The cases on copies of their stores, under other settings."""
    moved = {case.project: case.project.with_name(f"{case.project.name}-copy") for case in cases}
    for old, new in moved.items():
        shutil.rmtree(new, ignore_errors=True)
        shutil.copytree(old, new)
    try:
        with mock.patch.dict(os.environ, env):
            yield [case._replace(project=moved[case.project]) for case in cases]
    finally:
        for new in moved.values():
            shutil.rmtree(new)


def ranking(cases: list[Case], plot: Path | None) -> None:
    searchers: dict[str, Callable[[Case], Searcher]] = {
        "rank-bm25": baseline,
        "dense": partial(shipped, mode="dense"),
        "keyword": partial(shipped, mode="keyword"),
        "rrf": partial(shipped, fusion="rrf"),
        "weighted": partial(shipped, fusion="weighted"),
        "context (default)": shipped,
        "context, reranked": partial(shipped, rerank=True),
    }
    rows = {name: _recalls(score(cases, searcher)) for name, searcher in searchers.items()}
    if plot:
        _draw(rows, plot)
    rows |= {
        f"without {name}": _recalls(score(cases, partial(_without, part)))
        for part, name in _PARTS.items()
    }
    for size in (500, 2000):
        with _copies(cases, DAYBOOK_INDEX_CHUNK_SIZE=str(size)) as copied:
            rows[f"chunks of {size:,} characters"] = _recalls(score(copied))
    table(
        "Ablations, Recall@5", ["Ranking", *_COLUMNS], ([name, *row] for name, row in rows.items())
    )


def _draw(rows: dict[str, list[float | str]], path: Path) -> None:
    from matplotlib.figure import Figure

    first = next(iter(rows.values()))
    columns = [(n, name) for n, name in enumerate(_COLUMNS) if first[n] != ""][:4]
    figure = Figure(figsize=(10, 2.8), layout="constrained")
    for axes, (n, name) in zip(figure.subplots(1, len(columns), sharey=True), columns, strict=True):
        colours = ["#1f6f8b" if "default" in label else "#b8c4cc" for label in rows]
        axes.bar_label(
            axes.barh(list(rows), [float(row[n]) for row in rows.values()], color=colours),
            fmt="%.2f",
            padding=2,
        )
        axes.set(title=name, xlim=(0, 1), xlabel="Recall@5", ylim=(len(rows) - 0.4, -0.6))
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


def _turn_by_turn(index: refresh.Index) -> None:
    """Send one chunk at a time and flush after each, so that each lands in a segment with its own BM25 statistics."""

    def send(server: shadow.Shadow) -> None:
        upsert = server.client.upsert

        def flushed(*arguments: object, **more: object) -> None:
            upsert(*arguments, **more)
            server.client.flush(server.name)

        with (
            mock.patch.object(server.client, "upsert", flushed),
            mock.patch.object(shadow, "_BATCH", 1),
        ):
            server.sync()

    embedder = embedding.load(index.store.settings)
    using(index, embedder.identity, len(embedder.embed(["size"])[0]), send)


def milvus(cases: list[Case]) -> None:
    rows = {"local": _recalls(score(cases))}
    with _copies(cases, DAYBOOK_MILVUS_URI="lite") as copied:
        rows["Milvus Lite"] = _recalls(score(copied))
    with _copies(cases, DAYBOOK_MILVUS_URI="lite") as copied:
        for case in copied:
            refresh.using(Store(case.project), [], _turn_by_turn)
        rows["Milvus Lite, filled one chunk at a time"] = _recalls(score(copied))
    table("Indexes, Recall@5", ["Index", *_COLUMNS], ([name, *row] for name, row in rows.items()))


def sizes(cases: list[Case], work: Path) -> None:
    """Whether `strong` means the same among ten entries and among 100,000 more."""
    case = next(case for case in reversed(cases) if case.name in ("questions", "sample-en"))
    asked = [question for question in case.questions if question.kind in ("simple", "unanswerable")]
    journals = sorted(case.project.glob(".memsearch/memory/*.md"))
    entries = {entry.anchor.turn: entry.body for path in journals for entry in journal.read(path)}
    small, chance = [], random.Random(0)
    for n, question in enumerate(asked):
        turns = [group[0] for group in question.gold if group[0] in entries]
        turns += chance.sample(sorted(entries), 10 - len(turns))
        text = "".join(
            f"### 10:00\n<!-- session:{t} turn:{t} -->\n{journal.item('', entries[t])}\n"
            for t in turns
        )
        files.write(work / f"ten/{n}/.memsearch/memory/2026-01-01.md", text.encode())
        small.append(case._replace(project=work / f"ten/{n}", questions=[question]))

    def row(name: str, stores: list[Case]) -> list[object]:
        found = score(stores)
        simple, unanswerable = (found[case.name, kind] for kind in ("simple", "unanswerable"))
        return [name, simple["R@5"], simple["strong"], unanswerable["strong"]]

    if not (large := work / "100000").exists():
        corpus.fill(large, 100_000)
    with _copies([case._replace(project=large, questions=asked)]) as copied:
        shutil.copytree(case.project / ".memsearch/memory", copied[0].project / "memory")
        rows = [row("10", small), row(f"{len(entries):,}", [case._replace(questions=asked)])]
        rows.append(row(f"{len(entries) + 100_000:,}", copied))
    table(
        "Store sizes",
        ["Entries", "Simple: Recall@5", "Simple: strong", "Unanswerable: strong"],
        rows,
    )


def embedders(cases: list[Case], names: list[str], reranker: str | None) -> None:
    rows = []
    for name in [*names, *[reranker] * bool(reranker)]:
        model, _, file = str(name).partition("@")
        rerank = name == reranker
        env = (
            {"DAYBOOK_RERANKER_MODEL": model}
            if rerank
            else {"DAYBOOK_EMBEDDING_MODEL": model, "DAYBOOK_EMBEDDING_FILE": file}
        )
        with _copies(cases, **env) as copied:
            scores = score(copied, partial(shipped, rerank=rerank))
            found = models.locate(
                models.Model(model) if rerank else models.chosen(Store(copied[0].project).settings)
            )
            command = [*DAYBOOK, "search", copied[0].questions[0].text, *["--rerank"] * rerank]
            seconds = statistics.median(
                measure(command, copied[0].project).seconds for _ in range(5)
            )
        megabytes = round((found.folder / found.file).stat().st_size / 1e6)
        ranks = [scores[language, "all"]["MRR"] for language in ("sample-en", "sample-zh")]
        rows.append(
            [
                f"{Path(model).name} {file}".strip(),
                megabytes,
                f"{seconds:.2f}",
                *_recalls(scores),
                *ranks,
            ]
        )
    table(
        "Models, Recall@5 unless marked",
        ["Model", "MB", "Cold search, s", *_COLUMNS, "English MRR", "Chinese MRR"],
        rows,
    )
