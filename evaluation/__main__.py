"""Score the shipped pipeline, from capture to hit: python -m evaluation [--data DIR] [--ablations] [--layers]"""

import argparse
import tempfile
from pathlib import Path

from evaluation import ablations, datasets, scoring
from evaluation.report import isolate, table


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m evaluation", description=__doc__)
    parser.add_argument(
        "--data", type=Path, metavar="DIR", help="a folder with locomo/ and coding/"
    )
    parser.add_argument(
        "--locomo",
        type=Path,
        metavar="PATH",
        help="locomo10.json, or a folder of its conversations",
    )
    parser.add_argument(
        "--coding",
        type=Path,
        metavar="DIR",
        help="sessions.tar.xz, commits.jsonl and questions.jsonl",
    )
    parser.add_argument(
        "--own",
        type=Path,
        nargs=2,
        metavar=("PROJECT", "QUESTIONS"),
        help="see evaluation.questions",
    )
    parser.add_argument(
        "--ablations",
        action="store_true",
        help="also score each fusion, each part and each chunk size",
    )
    parser.add_argument(
        "--layers",
        action="store_true",
        help="also measure what each layer of recall yields and costs",
    )
    parser.add_argument(
        "--sizes", action="store_true", help="also check `strong` among 10 and 100,000 entries"
    )
    parser.add_argument(
        "--models",
        nargs="+",
        default=[],
        metavar="MODEL[@FILE]",
        help="also compare these embedders",
    )
    parser.add_argument(
        "--reranker", metavar="MODEL", help="also score --rerank with this cross-encoder"
    )
    parser.add_argument(
        "--milvus",
        action="store_true",
        help="also score Milvus Lite, filled at once and turn by turn",
    )
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw the ablations")
    parser.add_argument(
        "--work", type=Path, metavar="DIR", help="keep the stores here, to reuse their vectors"
    )
    arguments = parser.parse_args()
    if arguments.own:  # with the user's own settings, since it is their store
        scoring.report(list(datasets.own(*arguments.own)))
        return
    with tempfile.TemporaryDirectory() as temporary:
        work = (arguments.work or Path(temporary)).resolve()
        isolate(work)
        cases = list(datasets.sample(work))
        if locomo := arguments.locomo or (arguments.data and arguments.data / "locomo"):
            cases += datasets.locomo(locomo, work)
        if coding := arguments.coding or (arguments.data and arguments.data / "coding"):
            cases += datasets.coding(coding, work)
        scoring.report(cases)
        if arguments.layers:
            table("Layers", ["Set", "Layer", "Answer in hand", "Tokens"], scoring.layers(cases))
        if arguments.ablations or arguments.plot:
            ablations.ranking(cases, arguments.plot)
        if arguments.sizes:
            ablations.sizes(cases, work)
        if arguments.milvus:
            ablations.milvus(cases)
        if arguments.models or arguments.reranker:
            ablations.embedders(cases, arguments.models, arguments.reranker)


main()
