"""Score auto-recall on real prompts. README.md has the method and the figures."""

import argparse
import json
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from evaluation import datasets, history, replay, scoring
from evaluation.datasets import Row
from evaluation.history import History
from evaluation.replay import Prompt
from evaluation.report import isolate, table

LABELS = Path(__file__).parent / "labels"
_GIVEN = "given"  # the prompts that come with the coding set
_PARTS = (_GIVEN, "tuning", "test")
_COLUMNS = (
    "Prompts",
    "Firings",
    "Useful",
    "Not in wake-up",
    "Only noise",
    "To gain",
    "Served",
    "By wake-up",
)


class Labelled(NamedTuple):
    """The three sets hold the host's ids of turns."""

    part: str
    prompt: Prompt
    useful: frozenset[str]
    related: frozenset[str]
    judged: frozenset[str]


class Scored(NamedTuple):
    project: str
    labels: Labelled
    woken: frozenset[str]
    pointed: frozenset[str]
    text: str

    @property
    def unread(self) -> frozenset[str]:
        return self.pointed - self.labels.judged


def labelled(past: History, rows: list[Row]) -> list[Labelled]:
    """Rows about the same prompt add up, so that later readings can be appended."""
    by_prompt: dict[tuple[str, str], list[Row]] = {}
    for row in rows:
        by_prompt.setdefault((row["session"], row["prompt_turn"]), []).append(row)
    return [_labelled(past, readings) for readings in by_prompt.values()]


def _labelled(past: History, readings: list[Row]) -> Labelled:
    row = readings[0]
    moments = past.conversations[row["session"]]
    place = [moment.turn for moment in moments].index(row["prompt_turn"])
    moment = moments[place]._replace(prompt=row.get("prompt", moments[place].prompt))
    prompt = Prompt(moment, moments[:place], frozenset(row["exclude_sessions"]))
    useful, related, judged = (
        frozenset(turn for reading in readings for turn in reading[label])
        for label in ("useful", "related", "judged")
    )
    return Labelled(row.get("part", _GIVEN), prompt, useful, related, judged)


def scored(project: str, past: History, labels: list[Labelled], work: Path) -> Iterator[Scored]:
    by_moment = {each.prompt.moment: each for each in labels}

    def turns(ids: list[str]) -> frozenset[str]:
        return frozenset(past.entries[name].anchor.turn for name in ids if name in past.entries)

    for outcome in replay.run(past, [each.prompt for each in labels], work / "replay"):
        own = by_moment[outcome.prompt.moment]
        yield Scored(project, own, turns(outcome.woken), turns(outcome.pointed), outcome.text)


def figures(found: list[Scored]) -> list[object]:
    """As `_COLUMNS` names them. A pointer that nobody has read counts as noise."""
    fired = [each for each in found if each.pointed]
    to_gain = [each for each in found if each.labels.useful]
    return [
        len(found),
        len(fired),
        _share([bool(each.pointed & each.labels.useful) for each in fired]),
        _share([bool((each.pointed - each.woken) & each.labels.useful) for each in fired]),
        _share([not each.pointed & (each.labels.useful | each.labels.related) for each in fired]),
        len(to_gain),
        _share([bool((each.pointed | each.woken) & each.labels.useful) for each in to_gain]),
        _share([bool(each.woken & each.labels.useful) for each in to_gain]),
    ]


def _share(outcomes: list[bool]) -> float | str:
    return mean(map(float, outcomes)) if outcomes else ""


def report(found: list[Scored]) -> None:
    groups: dict[tuple[str, str], list[Scored]] = {}
    for each in found:
        for project in (each.project, scoring.ALL):
            groups.setdefault((each.labels.part, project), []).append(each)
    groups[scoring.ALL, scoring.ALL] = found
    rows = [
        [*key, *figures(group), sum(len(each.unread) for each in group)]
        for key, group in sorted(groups.items())
        if key != (_GIVEN, scoring.ALL)
    ]
    table("Real prompts", ["Part", "Project", *_COLUMNS, "Unread pointers"], rows)


def _write_firings(found: list[Scored], path: Path) -> None:
    rows = [
        {
            "project": each.project,
            "part": each.labels.part,
            "session": each.labels.prompt.moment.session,
            "prompt_turn": each.labels.prompt.moment.turn,
            "text": each.text,
            "unread": sorted(each.unread),
        }
        for each in found
        if each.pointed
    ]
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--coding", type=Path, metavar="DIR", required=True, help="the coding set's folder")
    add("--second", type=Path, metavar="DIR", help="the second project's transcripts")
    add("--parts", nargs="+", choices=_PARTS, default=_PARTS, help="leave out `test` to tune")
    add("--work", type=Path, metavar="DIR", help="keep the imported conversations here")
    add("--firings", type=Path, metavar="FILE", help="write what was injected, and what is unread")
    return parser


def unpacked(coding: Path, work: Path) -> Path:
    folder = work / "coding-transcripts"
    if not folder.exists():
        with tarfile.open(coding / "sessions.tar.xz") as archive:
            archive.extractall(folder, filter="data")
    return folder


def _score(arguments: argparse.Namespace, work: Path) -> Iterator[Scored]:
    transcripts = {"coding": unpacked(arguments.coding, work), "second": arguments.second}
    given = {"coding": datasets.rows(arguments.coding / "prompts.jsonl"), "second": []}
    for project, folder in transcripts.items():
        if folder:
            past = history.load(folder, work / project)
            labels = labelled(past, given[project] + datasets.rows(LABELS / f"{project}.jsonl"))
            chosen = [each for each in labels if each.part in arguments.parts]
            yield from scored(project, past, chosen, work)


def main() -> None:
    arguments = _parser().parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        work = (arguments.work or Path(temporary)).resolve()
        isolate(work)
        found = list(_score(arguments, work))
        report(found)
        if arguments.firings:
            _write_firings(found, arguments.firings)
        cases = [*datasets.sample(work), *datasets.coding(arguments.coding, work)]
        scoring.report_auto_recall(cases)
