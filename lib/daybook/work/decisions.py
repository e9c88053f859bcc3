"""What the user decided, corrected and refused, in the user's own words and nobody else's."""

from daybook.common.text import one_line
from daybook.store.entry import Remark
from daybook.work import wording
from daybook.work.layout import Line
from daybook.work.turns import Turn

# In characters
_TYPED = 1000  # a longer message is mostly pasted
_BRIEF = 160  # so short a message is seldom pasted
_OCCASION = 110

# Where not all fit, what the user took the trouble to interrupt for stays.
_INTERRUPTION = 1
_ASIDE = -1

_PASTED_MESSAGE = (" severity", "consider ", "can you check", "⎿", "❯")
_FILLERS = frozenset("also and but hmm just ok okay please so yeah yes".split())
_COMMANDING = frozenset(
    """actually always avoid don't dont drop ignore instead keep leave never no nope only prefer
    revert skip stick stop undo use""".split()
)
_COMMANDING_PAIRS = ("do not", "go with", "make sure", "not that", "switch to", "from now")
_PERSONAL = frozenset("i i'd i'll i'm let's lets our please we we'll we're you".split())
_CUES = (
    *(" never ", " always ", " must ", " do not ", " don't ", " dont ", " should not "),
    *(" shouldn't ", " no need ", " instead ", " rather than ", " alone ", " make sure "),
    *(" on purpose ", " go with ", " going with ", " stick to ", " stick with ", " prefer "),
    *(" decided ", " out of scope ", " for now ", " should use ", " should be using "),
    *(" we use ", " we'll use ", " will use ", " only use ", " use only "),
    *(" i would ", " i'd ", " i want ", " i do want ", " we want "),
    *(f" option {name} " for name in "12345abcd"),
    *(f" let's {verb} " for verb in "use keep leave skip drop remove not switch rename".split()),
)
_DOUBTS = tuple(
    f" {negation} {verb} "
    for negation in ("don't", "dont", "do not")
    for verb in "know think see understand recall remember get".split()
)


def of(turns: list[Turn]) -> list[Line]:
    """Oldest first, so that a later line overrules an earlier one."""
    found: dict[tuple[str, str], Line] = {}
    for turn in turns:
        lines = [_ruling(turn.entry.prompt, turn.id)]
        lines += [_remark(remark, turn.id) for remark in turn.entry.remarks]
        for line in filter(None, lines):
            found.pop((line.text, line.note), None)
            found[line.text, line.note] = line
    return list(found.values())


def _decides(sentence: str, is_brief: bool) -> bool:
    """It commands, or the user speaks in it. A pasted report does neither."""
    if "?" in sentence or not sentence[0].isalnum() or sentence.startswith("If "):
        return False
    words = [word.strip(",.;:!()") for word in sentence.lower().replace("’", "'").split()]
    said = f" {' '.join(words)} "
    if (
        " wonder" in said
        or any(doubt in said for doubt in _DOUBTS)
        or not wording.substance(sentence)
    ):
        return False
    opening = [word for word in words if word not in _FILLERS and not word.isdecimal()][:2]
    if sentence.startswith("No ") and not is_brief:  # as in "No such file"
        return False
    if _COMMANDING.intersection(opening[:1]) or " ".join(opening) in _COMMANDING_PAIRS:
        return True
    is_own = is_brief or not _PERSONAL.isdisjoint(words)
    return is_own and any(cue in said for cue in _CUES)


def _typed(message: str) -> str:
    """Without what the user quoted or pasted."""
    unfenced = "\n".join(wording.request(message).replace('"""', "```").split("```")[::2])
    if len(unfenced) > _TYPED or any(sign in f" {unfenced.lower()}" for sign in _PASTED_MESSAGE):
        return ""
    return unfenced.removeprefix("- ").replace("\n- ", "\n")


def _ruling(message: str, entry_id: str) -> Line | None:
    typed = _typed(message)
    is_brief = len(message) <= _BRIEF and "\n" not in typed
    sentences = list(wording.sentences(typed))
    rulings = [n for n, sentence in enumerate(sentences) if _decides(sentence, is_brief)]
    if not rulings:
        return None
    kept = sentences[rulings[0] : rulings[-1] + 2]  # the next sentence often gives the reason
    if "?" in kept[-1]:
        del kept[-1]
    if kept[-1] != sentences[-1] and not kept[-1].endswith((".", "!")):
        kept.append("…")  # it breaks off at the end of a line
    return Line(f'"{wording.flat(" ".join(kept))}"', entry_id)


def _remark(remark: Remark, entry_id: str) -> Line | None:
    said, about = wording.flat(remark.text), one_line(wording.flat(remark.about), _OCCASION)
    if remark.kind == "answer":
        return Line(f'"{said}"', entry_id, about and f"asked: {about}", _INTERRUPTION)
    if remark.kind == "refusal" and said:
        return Line(f'"{said}"', entry_id, f"refusing {about}".strip(), _INTERRUPTION)
    if remark.kind == "refusal":
        return Line(f"Refused, giving no reason: {about}", entry_id, "", _ASIDE) if about else None
    if ruling := _ruling(remark.text, entry_id):
        return ruling._replace(weight=_INTERRUPTION)
    if "?" in said or not wording.keywords(_typed(remark.text)):
        return None
    return Line(f'"{said}"', entry_id, "said while the agent worked")
