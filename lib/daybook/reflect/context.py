"""What is known already that a conversation could confirm, overturn, repeat or finish."""

from collections import Counter
from collections.abc import Iterable, Iterator
from math import log, sqrt

from daybook import hosts
from daybook.common import instructions
from daybook.common.text import one_line, plain
from daybook.index import telling, terms
from daybook.index.catalog import Catalog
from daybook.index.database import CUE
from daybook.index.timeline import Timeline
from daybook.store import global_facts, handovers
from daybook.store.entry import Entry
from daybook.store.finding import HANDOVER, MODEL, Finding
from daybook.store.handovers import Handover
from daybook.store.lessons import DROPPED

# In bytes
_LESSONS_ROOM = 6_000
_STANDING_ROOM = 2_500  # of that. They bear on any conversation, whatever its words
_DROPPED_ROOM = 800
_WRITTEN_ROOM = 1_200
_NOTES_ROOM = 2_700
_OPEN_ROOM = 600
_JOBS_ROOM = 1_200

_LINE = 300  # characters
_NOTE = 650
_OF_THE_USERS = 3  # a word of theirs counts so many times as much as one of the agent's
_FEWEST_SHARED = 2  # words, for a line of the project's instructions


def _line(text: str, limit: int = _LINE) -> str:
    return f"- {one_line(plain(text), limit)}"


def fitting(lines: Iterable[str], room: int) -> list[str]:
    """The first of them. `room` is in bytes."""
    found = []
    for line in lines:
        room -= len(line.encode(errors="replace")) + 1
        if room < 0:
            break
        found.append(line)
    return found


def _weights(turns: list[Entry]) -> dict[str, int]:
    others = (text for turn in turns for text in (turn.plan, turn.reply, *turn.edits))
    said = (text for turn in turns for text in turn.user_words)
    weights = dict.fromkeys(terms.extract(" ".join(others)), 1)
    return weights | dict.fromkeys(terms.extract(" ".join(said)), _OF_THE_USERS)


def by_bearing(texts: list[str], weights: dict[str, int], fewest: int = 0) -> list[int]:
    """The places of the texts, those that share the rarest words with the conversation first."""
    words = [set(stems) for stems in terms.stem(list(map(terms.words, texts)))]
    counts = Counter(word for own in words for word in own)

    def bearing(n: int) -> float:
        shared = words[n] & weights.keys()
        total = sum(weights[word] * log(1 + len(texts) / counts[word]) for word in shared)
        return total / sqrt(len(words[n]) + 1)

    related = (n for n, own in enumerate(words) if len(own & weights.keys()) >= fewest)
    return sorted(related, key=lambda n: -bearing(n))


def _lesson_line(found: Finding) -> str:
    lesson = telling.lesson_of(found)
    return _line(f"{lesson.id} ({lesson.kind}) {lesson.text}")


def _lessons(known: list[Finding], weights: dict[str, int]) -> list[str]:
    texts = [
        " ".join([each.text, *(cue.removeprefix(CUE) for cue in each.triggers)]) for each in known
    ]
    ranked = [known[n] for n in by_bearing(texts, weights)]
    standing = (each for each in ranked if each.weight >= telling.STANDING)
    first = fitting(map(_lesson_line, standing), _STANDING_ROOM)
    others = (line for line in map(_lesson_line, ranked) if line not in first)
    return [*first, *fitting(others, _LESSONS_ROOM - len("\n".join(first).encode()))]


def _related(texts: list[str], weights: dict[str, int], room: int, fewest: int) -> list[str]:
    return fitting((_line(texts[n]) for n in by_bearing(texts, weights, fewest)), room)


def _notes(timeline: Timeline, last: Entry) -> list[tuple[str, Handover]]:
    """A model's on other conversations, by id, the newest first."""
    return [
        (each.id, handovers.parse(each.anchor, each.finding.detail, each.finding.text))
        for each in reversed(timeline.of_kind(HANDOVER))
        if each.finding.finder == MODEL and each.anchor.session != last.anchor.session
    ]


def _earlier(notes: list[tuple[str, Handover]], weights: dict[str, int]) -> list[str]:
    texts = [f"{note.title}: {note.note}" for _, note in notes]
    related = by_bearing(texts, weights, _FEWEST_SHARED)
    return fitting((_line(f"[{notes[n][0]}] {texts[n]}", _NOTE) for n in related), _NOTES_ROOM)


def _open_work(notes: list[tuple[str, Handover]], catalog: Catalog, branch: str) -> Iterator[str]:
    for name, note in notes:
        session, is_open = note.anchor.session, note.left or note.status == handovers.OPEN
        if is_open and note.anchor.branch == branch and not catalog.is_closed(session, name):
            yield _line(f"session {session}: {'; '.join(note.left) or note.title}")


def _kinds_of_job(notes: list[tuple[str, Handover]]) -> list[str]:
    """The commonest first, and then the newest, so that a new kind can recur."""
    counts = Counter(job.name for _, note in notes for job in note.jobs)
    common = fitting((_line(name) for name, _ in counts.most_common()), _JOBS_ROOM * 2 // 3)
    return fitting(dict.fromkeys([*common, *map(_line, counts)]), _JOBS_ROOM)


def sections(timeline: Timeline, turns: list[Entry]) -> Iterator[str]:
    catalog, weights = timeline.index.catalog, _weights(turns)
    live = [each.finding for each in catalog.lessons(telling.HELD)]
    dropped = [lesson.text for lesson in timeline.ended_lessons(DROPPED)]
    stated = catalog.stated(but_in=global_facts.SOURCE)  # what is made from this may be shared
    written = [*stated, *instructions.lines_in(hosts.instructions(timeline.store.project.worktree))]
    notes = _notes(timeline, turns[-1])
    open_work = _open_work(notes, catalog, turns[-1].anchor.branch)
    parts = {
        "Known lessons": _lessons(live, weights),
        "Dropped by the user": _related(dropped, weights, _DROPPED_ROOM, 0),
        "Already written down": _related(written, weights, _WRITTEN_ROOM, _FEWEST_SHARED),
        "Notes on earlier conversations": _earlier(notes, weights),
        "Open work": fitting(open_work, _OPEN_ROOM),
        "Kinds of job so far": _kinds_of_job(notes),
    }
    return ("\n".join([f"# {title}", *lines]) for title, lines in parts.items() if lines)
