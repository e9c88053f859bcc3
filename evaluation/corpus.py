"""Made-up journals and transcripts, for the benchmark and the stress run."""

import json
import random
import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from pydoc_data.topics import topics
from typing import NamedTuple

from daybook import hosts
from daybook.capture import writer
from daybook.common import files
from daybook.common.text import one_line
from daybook.hosts.turn import EDIT, SAY, Conversation, RawStep, RawTurn
from daybook.index import terms
from daybook.store import layout, learned, lessons
from daybook.store.entry import LESSON, Anchor
from daybook.store.store import Store
from evaluation.datasets import SAMPLE, rows

OLD_BRANCH = "feat/oldest"  # of the first conversations

_TURNS_ON_BRANCH = 30
_SENTENCE_LENGTHS = range(26, 130)
_PLAIN_KEYWORDS = 5
_RULED_LINE = r"[*=+|-]{3}"
_START = datetime(2025, 1, 1, 8, tzinfo=UTC)
_TURNS_A_CONVERSATION = 10
_LESSON_LENGTH = 160
_CUES = 3
_ONE_RULE_IN = 10
_TURNS_A_DAY = 30  # more, once the days run out
_MOST_DAYS = 730
_WORKING_MINUTES = 600
_SOURCE_FILES = 300
# A reply's length in sentences is log-normal: most are short, and a few are long.
_REPLY_MU = 0.6
_REPLY_SIGMA = 0.8
_LONGEST_REPLY = 30


def sentences() -> list[str]:
    """From the sample and from Python's own reference, so that words have natural frequencies."""
    english = [row for row in rows(SAMPLE / "turns.jsonl") if row["lang"] == "en"]
    texts = [f"{row['user']} {row['agent']}" for row in english] + list(topics.values())
    prose = " ".join(" ".join(texts).split())
    found = set(re.split(r"(?<=[.?]) ", prose))
    fitting = [sentence for sentence in found if len(sentence) in _SENTENCE_LENGTHS]
    return sorted(sentence for sentence in fitting if not re.search(_RULED_LINE, sentence))


def questions(kind: str) -> list[str]:
    """The sample's, in English."""
    asked = rows(SAMPLE / "questions.jsonl")
    return [row["question"] for row in asked if (row["lang"], row["kind"]) == ("en", kind)]


def plain_questions() -> list[str]:
    """Questions in the words of some entry, as an agent that knows the project asks them."""
    asked = [each for each in sentences() if each.endswith("?")]
    return [each for each in asked if len(terms.words(each)) >= _PLAIN_KEYWORDS]


def save_turns(store: Store, conversation: Conversation, turns: list[RawTurn]) -> writer.Saved:
    return writer.write(store, writer.batches(store, conversation, turns))


def fill(project: Path, entries: int, steps: Callable[[int], list[RawStep]] | None = None) -> None:
    """Make a project with so many turns. The same number always gives the same text.

    `steps` gives more of them, for a turn's number.
    """
    pool = sentences()
    chance = random.Random(entries)
    project.mkdir(parents=True)
    store = Store(project, workspace=True)
    days = min(entries // _TURNS_A_DAY, _MOST_DAYS)
    for first in range(0, entries, _TURNS_A_CONVERSATION):
        morning = _START + timedelta(days=first * days // entries)
        numbers = range(first, first + _TURNS_A_CONVERSATION)
        turns = [_turn(number, morning, pool, chance) for number in numbers]
        for number, turn in zip(numbers, turns, strict=True):
            turn.steps[:0] = steps(number) if steps else []
        save_turns(store, Conversation(hosts.DEFAULT, f"session-{first}", ""), turns)


def add_lessons(root: Path, count: int) -> None:
    """Each has three of its own words as cues, and one in ten is said as a rule."""
    pool, chance = sentences(), random.Random(count)
    by_month: dict[str, list[str]] = {}
    for number in range(count):
        at = (_START + timedelta(hours=number)).isoformat()
        text = one_line(chance.choice(pool), _LESSON_LENGTH)
        words = sorted(terms.telling_words(text))
        when = tuple(chance.sample(words, min(len(words), _CUES)))
        label = lessons.SAID if number % _ONE_RULE_IN else lessons.RULED
        event = lessons.Event(label, at[:10], f"{number:06}", text, (f"{number:012}",))
        anchor = Anchor(id=f"{number:011x}f", kind=LESSON, at=at)
        lesson = lessons.Lesson(anchor, "fact", f"{text} ({number})", lessons.ALWAYS, when)
        by_month.setdefault(at[:7], []).append(learned.markdown_of(lesson.with_event(event)))
    for month, entries in by_month.items():
        files.write(root / layout.LESSONS / f"{month}.md", "\n\n".join(entries).encode())


def _turn(number: int, morning: datetime, pool: list[str], chance: random.Random) -> RawTurn:
    at = morning + timedelta(minutes=number % _WORKING_MINUTES)
    turn = RawTurn(f"turn-{number}", f"{chance.choice(pool)} (ticket {number})", at)
    turn.branch = OLD_BRANCH if number < _TURNS_ON_BRANCH else ""
    length = round(chance.lognormvariate(_REPLY_MU, _REPLY_SIGMA))
    length = min(max(length, 1), _LONGEST_REPLY)
    turn.steps = [
        RawStep(EDIT, f"src/part_{number % _SOURCE_FILES}.py"),
        RawStep(SAY, " ".join(chance.choices(pool, k=length))),
    ]
    return turn


class Transcript(NamedTuple):
    """A conversation's file as the default host writes it, and what that host sends to hooks."""

    project: Path
    session: str

    @property
    def path(self) -> Path:
        return self.project / f"{self.session}.jsonl"

    def payload(self, **more: str) -> str:
        common = {
            "session_id": self.session,
            "transcript_path": str(self.path),
            "cwd": str(self.project),
        }
        return json.dumps(common | more)

    def add_turn(self, key: str, prompt: str, reply: str, padding: int = 0) -> str:
        """Returns the stop hook's payload. `padding` is bytes of the host's own bookkeeping."""
        common = {"sessionId": self.session, "timestamp": datetime.now(UTC).isoformat()}
        ids = {"uuid": key, "promptId": key, "turnPromptId": key}
        said = [{"type": "text", "text": reply}]
        new_rows: list[dict[str, object]] = [
            {"type": "user", **ids, "message": {"content": prompt}},
            {"type": "attachment", "content": "x" * padding},
            {"type": "assistant", "uuid": f"{key}-reply", "message": {"content": said}},
        ]
        with self.path.open("a", encoding="utf-8") as file:
            file.writelines(json.dumps(common | row) + "\n" for row in new_rows)
        return self.payload(prompt_id=key, last_assistant_message=reply)
