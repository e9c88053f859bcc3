"""What `search --all-projects` costs, beside the same search in one project."""

import argparse
import tempfile
from pathlib import Path
from statistics import median

from daybook import Memory
from evaluation import corpus, processes
from evaluation.report import isolate, table

_SEARCHES = {
    "Rare words": ["ticket 17", "--mode", "keyword"],
    "Common words": ["class instance attribute lookup", "--mode", "keyword"],
    "The default, with sure keywords": ["class instance attribute lookup"],
    "With the model": ["why would shoppers give up before paying?", "--mode", "hybrid"],
}


def _fill(work: Path, projects: int, entries: int) -> list[Path]:
    """Each has a size of its own, and so a text of its own."""
    folders = [work / f"project-{number}" for number in range(projects)]
    for number, folder in enumerate(folders):
        if not folder.exists():
            corpus.fill(folder, entries + number)
        Memory(folder).index()
    return folders


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m evaluation.projects", description=__doc__)
    add = parser.add_argument
    add("--projects", type=int, default=20)
    add("--entries", type=int, default=200, help="in each project")
    add("--runs", type=int, default=7)
    add("--work", type=Path, metavar="DIR", help="keep the stores here, to reuse their vectors")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        work = (arguments.work or Path(temporary)).resolve()
        isolate(work)
        here = _fill(work, arguments.projects, arguments.entries)[0]
        launcher = processes.write_launcher(work)
        rows = []
        for name, words in _SEARCHES.items():
            one, every = [], []
            for _ in range(arguments.runs):  # in turn, so that both meet the same load
                command = launcher.command("search", *words)
                one.append(processes.measure(command, here).processor_seconds)
                every.append(
                    processes.measure([*command, "--all-projects"], here).processor_seconds
                )
            rows.append([name, median(one), median(every), median(every) / median(one)])
    table("Processor seconds", ["Search", "One project", "All projects", "Ratio"], rows)


if __name__ == "__main__":
    main()
