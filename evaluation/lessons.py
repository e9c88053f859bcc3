"""Replay real conversations with reflection, and score what was told. README.md has the method."""

import argparse
import json
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from itertools import pairwise, takewhile
from pathlib import Path
from statistics import median
from unittest import mock

from daybook import DaybookError, Memory
from daybook.capture.state import State
from daybook.index import refresh, telling, terms
from daybook.index.timeline import Timeline
from daybook.inject import facts, lessons, pointers, wakeup
from daybook.inject.told import Listener, Told
from daybook.llm import providers
from daybook.reflect import due, printed
from evaluation import datasets, history, prompts
from evaluation.datasets import Row
from evaluation.history import History, Moment
from evaluation.reflections import Answers
from evaluation.replay import Past
from evaluation.report import isolate, table

_CALL_TAKES = 30  # seconds


def _own_moments(past: History) -> Iterator[list[Moment]]:
    """Each conversation's, without the turns that it repeats as a fork."""
    ended = {entry.anchor.id: when for when, entry in past.endings()}
    for session, moments in past.conversations.items():
        kept = (each._replace(ended=ended[each.id]) for each in moments if each.id in ended)
        if own := [each for each in kept if past.entries[each.id].anchor.session == session]:
            yield own


def _endings(past: History) -> Iterator[tuple[float, Moment]]:
    """When each conversation was read: once it had ended, and whenever it had fallen idle."""
    for own in _own_moments(past):
        if past.entries[own[0].id].anchor.scripted:
            continue
        for moment, following in pairwise(own):
            if following.sent - moment.ended > due.IDLE + _CALL_TAKES:
                yield moment.ended + due.IDLE + _CALL_TAKES, moment
        yield own[-1].ended + _CALL_TAKES, own[-1]


class Replay:
    def __init__(self, past: History, folder: Path, answers: Answers | None) -> None:
        self._history = past
        self._past = Past(past, folder)
        self._answers = answers
        self._states: dict[str, State] = {}
        self._heard: dict[str, list[str]] = defaultdict(list)
        self.memory = Memory(folder)
        self.lines: dict[str, list[str]] = {}  # by turn: all that its conversation had been told
        self.cued: Counter[str] = Counter()  # by conversation
        self.standing_sizes: list[int] = []
        self.ever_standing: dict[str, set[str]] = {}  # by lesson: the turns that it rested on
        self.tokens: list[int] = []
        self.refusals: list[str] = []
        self.changes = 0

    def run(self) -> None:
        events = [(each.sent, False, each) for own in _own_moments(self._history) for each in own]
        if self._answers:
            events += [(when, True, moment) for when, moment in _endings(self._history)]
        for when, is_ending, moment in sorted(events):
            with mock.patch("time.time", return_value=when):
                store = self._past.at(moment._replace(sent=when))
                if is_ending:
                    self._reflect(moment.session)
                else:
                    refresh.using(store, [], partial(self._turn, moment=moment))

    def _reflect(self, session: str) -> None:
        while self._answers and (offer := self.memory.reflect_next(session=session))["due"]:
            key = due.progress_of(self._past.store, session).offered[-1]
            prompt = printed.offer(offer)
            given = self._answers.to(key, prompt)
            if given is None:
                self.refusals.append("no answer is kept")
                return
            self.tokens.append(providers.estimated(given, prompt).tokens)
            try:
                outcomes = self.memory.reflect_save(given)["lessons"]
            except DaybookError as error:
                self.refusals.append(str(error))
                return
            self.changes += len(outcomes)
            self.refusals += [each["why"] for each in outcomes if not each["saved"]]

    def _tell(self, session: str, told: Told) -> None:
        state = self._states[session]
        self._states[session] = state._replace(shown=(*state.shown, *told.ids))
        self._heard[session] += told.text.split("\n")

    def _start(self, index: refresh.Index, session: str) -> None:
        timeline = Timeline(index)
        woken = wakeup.compose(timeline)
        self._states[session] = State(session=session, named=woken.shown.named)
        self._tell(session, Told(woken.text, tuple(woken.shown.ids)))
        self.standing_sizes.append(facts.learned(timeline).size)
        self.cued[session] = 0
        for each in index.catalog.lessons(telling.STANDING):
            lesson = telling.lesson_of(each.finding)
            turns = {event.entries[0] for event in lesson.evidence}
            self.ever_standing.setdefault(lesson.id, set()).update(turns)

    def _turn(self, index: refresh.Index, moment: Moment) -> None:
        """As the hooks would see it: the prompt, and then its edits and its errors."""
        session, store, entry = moment.session, index.store, self._history.entries[moment.id]
        if session not in self._states:
            self._start(index, session)
        moments = self._history.conversations[session]
        held = tuple(each.id for each in takewhile(lambda each: each.id != moment.id, moments))
        self._states[session] = self._states[session]._replace(held=held, last="".join(held[-1:]))
        before = len(self._heard[session])
        if terms.telling_words(moment.prompt[: terms.SMALL_TALK]):
            known = self._states[session]._asdict()
            at = pointers.situation(moment.prompt, known, store.project.branches.feature, "daybook")
            at = at._replace(now=datetime.fromtimestamp(moment.sent))
            self._tell(session, pointers.for_prompt(index.catalog, at, [], points=True)[0])
        learned = lessons.Lessons(index.catalog, [])
        for path in entry.edits:
            self._tell(session, lessons.tell(learned.for_files([path], self._listener(session))))
        for error in filter(None, (run.error for run in entry.commands)):
            self._tell(session, lessons.tell(learned.for_errors(error, self._listener(session))))
        self.cued[session] += sum(map(_is_lesson, self._heard[session][before:]))
        self.lines[moment.id] = list(self._heard[session])

    def _listener(self, session: str) -> Listener:
        state = self._states[session]
        return Listener("daybook", held=state.shown, turns=state.held)


def _is_lesson(line: str) -> bool:
    return bool(re.fullmatch(r"- .*\((?:[\d-]+, )?(?:the user|from) ?.*\) \[\w{12}\]", line))


def _served(replay: Replay, repeats: list[Row]) -> list[Row]:
    found = []
    for row in (each for each in repeats if each["kind"] != "state"):
        lines = [line for line in replay.lines.get(row["id"], ()) if re.search(row["must"], line)]
        found.append({"kind": row["kind"], "lesson": row["lesson"], "lines": lines})
    return found


def _figures(replay: Replay, labels: Path | None) -> tuple[dict[str, object], Row]:
    """And what a judge needs to read."""
    every = replay.memory.lessons(ended=True)
    told = Counter(each["told"] for each in every)
    figures: dict[str, object] = {
        "Conversations": len(replay.cued),
        "Calls": len(replay.tokens),
        "Tokens a call, at the median": round(median(replay.tokens or [0])),
        "Tokens a call, at most": max(replay.tokens, default=0),
        "Changes proposed, and refused": f"{replay.changes}, {len(replay.refusals)}",
        "Lessons at the end": ", ".join(f"{count} {how}" for how, count in sorted(told.items())),
        "Most characters of standing lessons": max(replay.standing_sizes),
        "Cued lessons a conversation": replay.cued.total() / len(replay.cued),
    }
    details: Row = {
        "lessons": every,
        "ever_standing": list(replay.ever_standing),
        "refusals": replay.refusals,
    }
    if labels:
        details["repeats"] = served = _served(replay, datasets.rows(labels / "repeats.jsonl"))
        by_lesson = [row for row in served if any(map(_is_lesson, row["lines"]))]
        stood = set().union(*replay.ever_standing.values())
        momentary = [row["id"] in stood for row in datasets.rows(labels / "momentary.jsonl")]
        figures["Repeats told first"] = sum(bool(row["lines"]) for row in served) / len(served)
        figures["By a lesson"] = len(by_lesson) / len(served)
        figures["Momentary remarks' turns behind a standing lesson"] = sum(momentary)
    return figures, details


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_mutually_exclusive_group(required=True).add_argument
    add("--coding", type=Path, metavar="DIR", help="the coding set's folder")
    add("--second", type=Path, metavar="DIR", help="the second project's transcripts")
    add = parser.add_argument
    add("--answers", type=Path, metavar="FILE", help="the model's answers (default: those kept)")
    add("--model", default="", metavar="COMMAND", help="answers what that file lacks")
    add("--no-reflection", action="store_true", help="score what is told with no model")
    add("--work", type=Path, metavar="DIR", help="keep the stores here")
    add(
        "--details", type=Path, metavar="FILE", help="write the lessons, and the lines that matched"
    )
    return parser


def main() -> None:
    arguments = _parser().parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        work = (arguments.work or Path(temporary)).resolve()
        isolate(work)
        project = "coding" if arguments.coding else "second"
        transcripts = arguments.second or prompts.unpacked(arguments.coding, work)
        past = history.load(transcripts, work / project)
        kept = arguments.answers or prompts.LABELS / f"{project}-reflections.jsonl"
        answers = None if arguments.no_reflection else Answers(kept, past, arguments.model)
        replay = Replay(past, work / f"{project}-replay", answers)
        replay.run()
        figures, details = _figures(replay, arguments.coding)
        table(f"Lessons: {project}", ["Measure", "Figure"], figures.items())
        if arguments.details:
            arguments.details.write_text(json.dumps(details, ensure_ascii=False, indent=1))
