"""Replay real conversations with reflection, and score what was told. README.md has the method."""

import json
import re
import tempfile
from collections import Counter
from pathlib import Path
from statistics import median

from daybook.index import telling
from daybook.index.timeline import Timeline
from daybook.inject import facts
from daybook.inject.told import Told
from evaluation import datasets, projects
from evaluation.datasets import Row
from evaluation.history import Moment
from evaluation.replay import Replay
from evaluation.report import isolate, table


class _Standing:
    """The standing lessons at each conversation's start."""

    def __init__(self) -> None:
        self.sizes: list[int] = []
        self.turns: dict[str, set[str]] = {}  # by lesson: those that it rested on

    def __call__(self, timeline: Timeline, _moment: Moment) -> None:
        self.sizes.append(facts.learned(timeline).size)
        for each in timeline.index.catalog.lessons(telling.STANDING):
            lesson = telling.lesson_of(each.finding)
            turns = {event.entries[0] for event in lesson.evidence}
            self.turns.setdefault(lesson.id, set()).update(turns)


def _is_lesson(line: str) -> bool:
    return bool(re.fullmatch(r"- .*\((?:[\d-]+, )?(?:the user|from) ?.*\) \[\w{12}\]", line))


def _lines(texts: list[Told]) -> list[str]:
    return [line for told in texts for line in told.text.split("\n")]


def _served(replay: Replay, repeats: list[Row]) -> list[Row]:
    found = []
    for row in (each for each in repeats if each["kind"] != "state"):
        lines = [
            line
            for line in _lines(replay.before.get(row["id"], []))
            if re.search(row["must"], line)
        ]
        found.append({"kind": row["kind"], "lesson": row["lesson"], "lines": lines})
    return found


def _figures(
    replay: Replay, standing: _Standing, labels: Path | None
) -> tuple[dict[str, object], Row]:
    """And what a judge needs to read."""
    every = replay.memory.lessons(ended=True)
    told = Counter(each["told"] for each in every)
    later = _lines([each for own in replay.heard.values() for each in own])
    figures: dict[str, object] = {
        "Conversations": len(replay.woken),
        "Calls": len(replay.tokens),
        "Tokens a call, at the median": round(median(replay.tokens or [0])),
        "Tokens a call, at most": max(replay.tokens, default=0),
        "Changes proposed, and refused": f"{replay.changes}, {len(replay.refusals)}",
        "Lessons at the end": ", ".join(f"{count} {how}" for how, count in sorted(told.items())),
        "Most characters of standing lessons": max(standing.sizes),
        "Cued lessons a conversation": sum(map(_is_lesson, later)) / len(replay.woken),
        "Characters a conversation, after the wake-up": sum(map(len, later)) // len(replay.woken),
    }
    details: Row = {
        "lessons": every,
        "ever_standing": list(standing.turns),
        "refusals": replay.refusals,
    }
    if labels:
        details["repeats"] = served = _served(replay, datasets.rows(labels / "repeats.jsonl"))
        by_lesson = [row for row in served if any(map(_is_lesson, row["lines"]))]
        stood = set().union(*standing.turns.values())
        momentary = [row["id"] in stood for row in datasets.rows(labels / "momentary.jsonl")]
        figures["Repeats told first"] = sum(bool(row["lines"]) for row in served) / len(served)
        figures["By a lesson"] = len(by_lesson) / len(served)
        figures["Momentary remarks' turns behind a standing lesson"] = sum(momentary)
    return figures, details


def main() -> None:
    parser = projects.parser(__doc__)
    parser.add_argument(
        "--details", type=Path, metavar="FILE", help="write the lessons, and the lines that matched"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        work = (arguments.work or Path(temporary)).resolve()
        isolate(work)
        project, standing = projects.named(arguments, work), _Standing()
        project.replay.run(watch=standing)
        figures, details = _figures(project.replay, standing, arguments.coding)
        table(f"Lessons: {project.name}", ["Measure", "Figure"], figures.items())
        if arguments.details:
            arguments.details.write_text(json.dumps(details, ensure_ascii=False, indent=1))
