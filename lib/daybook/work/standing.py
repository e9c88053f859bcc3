"""Where work stands: what the user decided, what is done, and what is left."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from daybook.common.text import counted, one_line
from daybook.store.entry import FAILED, Commit, Remark
from daybook.work import wording
from daybook.work.turns import Turn

_TYPED = 600  # characters; a longer prompt is mostly pasted, and so not the user's own words
_OCCASION = 70
_ENDING = 400  # characters of a reply in which a closing question is looked for


class Line(NamedTuple):
    text: str
    id: str = ""  # the entry that it rests on
    note: str = ""  # a qualification, which is never cut
    weight: int = 0  # where not all fit, the heavier stay


def decided(turns: list[Turn]) -> list[Line]:
    """Only the user's own words, oldest first."""
    found: dict[str, Line] = {}
    for turn in turns:
        lines = [_ruling(turn.entry.prompt, turn.id)]
        lines += [_remark(remark, turn.id) for remark in turn.entry.remarks]
        for line in filter(None, lines):
            found.pop(line.text, None)
            found[line.text] = line
    return list(found.values())


def _ruling(said: str, entry_id: str) -> Line | None:
    """The sentences of a message that decide something."""
    said = wording.request(said)
    typed = "\n".join(said.replace('"""', "```").split("```")[::2])
    if len(typed) > _TYPED:
        return None
    sentences = list(wording.sentences(typed))
    rulings = [n for n, sentence in enumerate(sentences) if wording.decides(sentence)]
    if not rulings:
        return None
    # The sentence after a ruling often gives its reason.
    kept = sentences[rulings[0] : rulings[-1] + 2]
    if kept[-1].endswith("?"):
        del kept[-1]
    return Line(f'"{wording.flat(" ".join(kept))}"', entry_id)


def _remark(remark: Remark, entry_id: str) -> Line | None:
    said, about = wording.flat(remark.text), one_line(wording.flat(remark.about), _OCCASION)
    if remark.kind == "answer":
        return Line(f'"{said}"', entry_id, f"asked: {about}" if about else "", weight=2)
    if remark.kind == "refusal":
        if said:
            return Line(f'"{said}"', entry_id, f"refusing {about}".strip(), weight=2)
        return Line(f"Refused, giving no reason: {about}", entry_id, weight=-1) if about else None
    if ruling := _ruling(remark.text, entry_id):
        return ruling._replace(weight=2)
    if "?" in said or not wording.keywords(said):
        return None
    return Line(f'"{said}"', entry_id, weight=1)


def commits(turns: list[Turn]) -> list[tuple[Commit, Turn]]:
    """Oldest first, and one for each subject."""
    found = {commit.subject: (commit, turn) for turn in turns for commit in turn.entry.commits}
    return list(found.values())


def edited(turns: list[Turn]) -> list[str]:
    """The most often edited first. Scratch files outside the project count only if alone."""
    counts = Counter(path for turn in turns for path in turn.entry.edits)
    paths = [path for path, _ in counts.most_common()]
    return [path for path in paths if not path.startswith(("/", "~"))] or paths


def left(turns: list[Turn], is_followed: bool = False) -> list[Line]:
    return [*_failing(turns), *_waiting(turns[-1], is_followed), *open_items(turns)]


def unfinished(turns: list[Turn], is_followed: bool = False) -> list[Line]:
    """What is left, without a reply's closing question, which is often only an offer."""
    is_asking = bool(turns[-1].entry.unanswered) and not is_followed
    return left(turns, is_followed=not is_asking)


def _last_with(turns: list[Turn], key: str) -> int | None:
    return next((n for n in reversed(range(len(turns))) if getattr(turns[n].anchor, key)), None)


def _editing(turns: list[Turn]) -> int:
    return sum(1 for turn in turns if turn.entry.edits or turn.entry.commits)


def open_items(turns: list[Turn]) -> list[Line]:
    """The task list as the last turn that changed it left it."""
    place = _last_with(turns, "tasks")
    if place is None:
        return []
    turn, later = turns[place], _editing(turns[place + 1 :])
    note = f"may be done: {counted(later, 'later turn')} made changes" if later else ""
    return [Line(wording.flat(item), turn.id, note) for item in turn.entry.open_items]


def _failing(turns: list[Turn]) -> Iterator[Line]:
    place = _last_with(turns, "check")
    if place is None or turns[place].anchor.check != FAILED:
        return
    turn = turns[place]
    text = "The last test or build failed"
    for command in [command for command in turn.entry.commands if command.failed][-1:]:
        text = f"Failing when last run: `{command.text}` {command.error}".strip()
    note = "not run again after later changes" if _editing(turns[place + 1 :]) else ""
    yield Line(wording.flat(text), turn.id, note, weight=2)


def _waiting(last: Turn, is_followed: bool) -> Iterator[Line]:
    if is_followed:
        return
    for question in last.entry.unanswered or _closing_question(last.entry.reply):
        yield Line(
            f"The agent was waiting for an answer: {wording.flat(question)}", last.id, weight=1
        )


def _closing_question(reply: str) -> list[str]:
    ending = reply[-_ENDING:].rstrip("*_ \n")
    if not ending.endswith(("?", "？")):
        return []
    sentences = list(wording.sentences(ending.rpartition("\n")[2]))
    first = next(n for n, sentence in enumerate(sentences) if sentence.endswith(("?", "？")))
    return [" ".join(sentences[first:])]
