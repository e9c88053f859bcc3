"""Score the shipped pipeline, from capture to hit. Each flag from --ablations on adds a table."""

import argparse
import tempfile
from pathlib import Path

from evaluation import ablations, datasets, layers, scoring
from evaluation.report import isolate


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    datasets.add_flags(parser)
    own = ("PROJECT", "QUESTIONS")
    add("--own", type=Path, nargs=2, metavar=own, help="see `questions`")
    add("--ablations", action="store_true", help="score each mode and each fusion")
    add("--plot", type=Path, metavar="FILE", help="the same, and draw them")
    add("--chunks", action="store_true", help="score other chunk sizes")
    add("--layers", action="store_true", help="measure what each layer of recall yields and costs")
    add("--sizes", action="store_true", help="check `strong` among 10 and 100,000 entries")
    add("--milvus", action="store_true", help="score Milvus Lite, filled at once and turn by turn")
    add("--models", nargs="+", default=[], metavar="MODEL[@FILE]", help="compare these embedders")
    add("--reranker", metavar="MODEL", help="score --rerank with this cross-encoder")
    return parser


def main() -> None:
    arguments = _parser().parse_args()
    if arguments.own:  # with the user's own settings, since it is their store
        scoring.report(list(datasets.own(*arguments.own)))
        return
    with tempfile.TemporaryDirectory() as temporary:
        work = (arguments.work or Path(temporary)).resolve()
        isolate(work)
        cases = datasets.named(arguments, work)
        scoring.report([*cases, *datasets.fresh(cases)])
        if arguments.layers:
            layers.report(cases)
        if arguments.ablations or arguments.plot:
            ablations.ranking(cases, arguments.plot)
        if arguments.chunks:
            ablations.chunk_sizes(cases)
        if arguments.sizes:
            ablations.sizes(cases, work)
        if arguments.milvus:
            ablations.milvus(cases)
        if arguments.models or arguments.reranker:
            ablations.embedders(cases, work, arguments.models, arguments.reranker)
