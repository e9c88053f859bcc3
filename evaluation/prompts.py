"""Score what real prompts are told. README.md has the method and the figures.

The labels name turns, so this counts a text by the turns behind it. That serves for tuning. The
figures come from judges, who read what `--texts` writes.
"""

import json
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from daybook.index import refresh
from daybook.index.timeline import Timeline
from daybook.inject.told import Told
from daybook.store import lessons
from daybook.store.entry import LESSON
from daybook.store.store import Store
from evaluation import datasets, projects
from evaluation.datasets import LABELS, Row
from evaluation.history import History, Moment
from evaluation.report import isolate, table

_COLUMNS = ("Prompts", "Firings", "Useful", "Only noise", "To gain", "Served", "By wake-up")


class Labelled(NamedTuple):
    """The sets hold the ids of entries."""

    moment: Moment
    useful: frozenset[str]
    related: frozenset[str]


class Scored(NamedTuple):
    labels: Labelled
    fired: Told
    pointed: set[str]  # the turns behind that
    woken: set[str]
    heard: set[str]  # and behind all that its conversation had been told by then


def labelled(past: History, rows: list[Row]) -> Iterator[Labelled]:
    """Rows about the same prompt add up, so that later readings can be appended."""
    moments = {moment.turn: moment for own in past.conversations.values() for moment in own}
    by_prompt: dict[str, list[Row]] = {}
    for row in rows:
        by_prompt.setdefault(row["prompt_turn"], []).append(row)
    for turn, readings in by_prompt.items():
        useful, related = (
            frozenset(
                moments[name].id for row in readings for name in row[label] if name in moments
            )
            for label in ("useful", "related")
        )
        if entry := past.entries.get(moments[turn].id):
            yield Labelled(moments[turn]._replace(session=entry.anchor.session), useful, related)


def _grounds(store: Store, ids: set[str]) -> dict[str, set[str]]:
    """The turns on which each of these entries rests."""

    def read(index: refresh.Index) -> dict[str, set[str]]:
        timeline, found = Timeline(index), {}
        for entry in timeline.read(timeline.ever(ids=ids)):
            found[entry.id] = {entry.id, *entry.anchor.read.split(",")}
            if entry.anchor.kind == LESSON:
                events = lessons.parse(entry.anchor, entry.heading, entry.text).events
                found[entry.id] = {name for event in events for name in event.entries}
        return found

    return refresh.using(store, [], read)


def scored(project: projects.Project, labels: list[Labelled]) -> Iterator[Scored]:
    replay = project.replay
    replay.run({each.moment.session for each in labels})
    every = {name for each in labels for told in replay.before[each.moment.id] for name in told.ids}
    grounds = _grounds(Store(project.folder), every)

    def turns(texts: Iterable[Told]) -> set[str]:
        ids = (name for told in texts for name in told.ids if name not in told.named)
        return {turn for name in ids for turn in grounds.get(name, ())}

    for each in labels:
        fired, before = replay.prompted.get(each.moment.id, Told()), replay.before[each.moment.id]
        yield Scored(each, fired, turns([fired]), turns(before[:1]), turns(before))


def figures(found: list[Scored]) -> list[object]:
    """As `_COLUMNS` names them. A pointer that nobody has read counts as noise."""
    fired = [each for each in found if each.fired.text]
    to_gain = [each for each in found if each.labels.useful]
    return [
        len(found),
        len(fired),
        _share([bool(each.pointed & each.labels.useful) for each in fired]),
        _share([not each.pointed & (each.labels.useful | each.labels.related) for each in fired]),
        len(to_gain),
        _share([bool(each.heard & each.labels.useful) for each in to_gain]),
        _share([bool(each.woken & each.labels.useful) for each in to_gain]),
    ]


def _share(outcomes: list[bool]) -> float | str:
    return mean(map(float, outcomes)) if outcomes else ""


def _texts(project: projects.Project, found: list[Scored]) -> Iterator[Row]:
    for each in found:
        moment = each.labels.moment
        if each.fired.text or each.labels.useful:
            yield {
                "id": moment.id,
                "session": moment.session,
                "prompt": moment.prompt,
                "useful": sorted(each.labels.useful),
                "fired": each.fired.text,
                "why": each.fired.why,
                "heard": [told.text for told in project.replay.before[moment.id]],
            }


def main() -> None:
    parser = projects.parser(__doc__)
    parser.add_argument("--texts", type=Path, metavar="FILE", help="write what was told")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        work = (arguments.work or Path(temporary)).resolve()
        isolate(work)
        project = projects.named(arguments, work)
        rows = datasets.rows(arguments.coding / "prompts.jsonl") if arguments.coding else []
        rows += datasets.rows(LABELS / f"{project.name}.jsonl")
        found = list(scored(project, list(labelled(project.past, rows))))
        by_ground = {"all": found} | {
            why: [each for each in found if why in each.fired.why.split("; ")]
            for why in sorted({why for each in found for why in each.fired.why.split("; ")} - {""})
        }
        lines = ([why, *figures(own)] for why, own in by_ground.items())
        table(f"Real prompts: {project.name}", ["Ground", *_COLUMNS], lines)
        if arguments.texts:
            texts = _texts(project, found)
            arguments.texts.write_text("".join(f"{json.dumps(row)}\n" for row in texts))
