"""Whether time grows in step with the text, even on text that is made to provoke backtracking."""

import timeit
from collections.abc import Callable

from daybook.index import chunks, terms
from daybook.redaction import redact
from daybook.store import journal
from daybook.store.settings import Settings
from evaluation import corpus
from evaluation.report import table

Job = Callable[[str], object]

_SMALL = 100_000  # characters
_LARGE = 1_000_000
_REPEATS = 5
# Each, repeated, would make a careless pattern go quadratic.
_AWKWARD = (
    *("a", " ", "\n", "字", "# a\n", "```\n", "<!-- id:", "<private>"),
    *("sk-", "eyJ", "://a:", "token=", 'password="', "bearer "),
    *("-----BEGIN PRIVATE KEY", "mysql ", "curl -u "),
)


def report() -> None:
    prose = " ".join(corpus.sentences())
    jobs: dict[str, Job] = {"redaction": redact, "chunking": _chunk}
    rows = []
    for name, job in jobs.items():
        worst = max(_ratio(job, unit) for unit in _AWKWARD)
        rows.append([name, f"{_ratio(job, prose):.1f}", f"{worst:.1f}"])
    table("Time at ten times the size", ["Step", "Prose", "Worst of the awkward texts"], rows)


def _chunk(text: str) -> None:
    size = Settings().index.chunk_size
    for section in journal.parse(text):
        for piece in chunks.split(section, size):
            terms.words(piece.text)


def _ratio(job: Job, unit: str) -> float:
    return _seconds(job, unit, _LARGE) / _seconds(job, unit, _SMALL)


def _seconds(job: Job, unit: str, size: int) -> float:
    text = (unit * (size // len(unit) + 1))[:size]
    return min(timeit.repeat(lambda: job(text), number=1, repeat=_REPEATS))


if __name__ == "__main__":
    report()
