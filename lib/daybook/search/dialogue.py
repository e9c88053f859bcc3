"""A conversation's turns for reading: which of them to show, and as what text."""

from collections.abc import Iterator

from daybook.common.text import cut
from daybook.errors import DaybookError
from daybook.search.hit import OF_CHAT
from daybook.store import copies
from daybook.store.copies import Step, Turn

_WHOLE = 30_000  # characters of a conversation shown when no turn is named
_LONGEST_TEXT = 40_000
_LABELS = {
    copies.SAY: "[Assistant]",
    copies.RUN: "[Command]",
    copies.EDIT: "[Edit]",
    copies.MESSAGE: "[Human]",
    copies.ANSWER: "[Human]",
    copies.REFUSAL: "[Human refused]",
}
_OCCASIONS = {
    copies.MESSAGE: "[During]",
    copies.ANSWER: "[Assistant asked]",
    copies.REFUSAL: "[Assistant proposed]",
}


def _labelled(label: str, text: str) -> str:
    if len(text) > _LONGEST_TEXT:
        text = f"{cut(text, _LONGEST_TEXT)}\n[… this text is cut: --query finds the rest …]"
    return f"{label} {text}".rstrip()


def label_at(step: Step, place: int) -> str:
    """Whose words stand at this place, in a step's text and then its output."""
    if place > len(step.text) and step.output:
        return "[Result: failed]" if step.failed else "[Result]"
    return _LABELS.get(step.kind, "[Tool]")


def time_of(turn: Turn) -> str:
    return turn.at[:16].replace("T", " ")


def step_lines(step: Step) -> Iterator[str]:
    if step.about and step.kind in _OCCASIONS:
        yield _labelled(_OCCASIONS[step.kind], step.about)
    yield _labelled(_LABELS.get(step.kind, "[Tool]"), step.text)
    if step.failed:
        yield _labelled("[Result: failed]", step.output)
    elif step.output:
        yield _labelled("[Result]", step.output)


def has_reply_in_steps(turn: Turn) -> bool:
    """The steps repeat the reply, unless they were cut to fit the copy."""
    said = "\n\n".join(step.text for step in turn.steps if step.kind == copies.SAY)
    return turn.reply in said or all(part in said for part in turn.reply.split("\n\n"))


def render(turn: Turn) -> str:
    title = f"--- {time_of(turn)} · turn {turn.turn} · id {turn.id}"
    if turn.rewound:
        title += " · rewound: the user took this turn back"
    if turn.chat:
        title += f" · {OF_CHAT}"
    lines = [title, _labelled("[Human]", turn.prompt)]
    if turn.plan:
        lines.append(_labelled("[Approved plan]", turn.plan))
    for step in turn.steps:
        lines += step_lines(step)
    if not has_reply_in_steps(turn):
        lines.append(_labelled("[Reply]", turn.reply))
    lines += [_labelled("[Unanswered]", question) for question in turn.unanswered]
    lines += [_labelled("[Open]", item) for item in turn.open_items]
    return "\n".join(lines)


def around(turns: list[Turn], name: str, context: int) -> list[Turn]:
    for n, turn in enumerate(turns):
        if name == turn.id or turn.turn.startswith(name):
            return turns[max(n - context, 0) : n + context + 1]
    raise DaybookError(f"this conversation has no turn {name!r}. Leave out --turn to see the ids")


def opening(turns: list[Turn], notices: list[str]) -> list[Turn]:
    """As many of the first turns as there is room for."""
    room = _WHOLE
    for count, turn in enumerate(turns):
        if room <= 0:
            hint = f"Go on with --turn {turn.id} --context 2, or use --query"
            notices.append(f"showing {count} of {len(turns)} turns. {hint}")
            return turns[:count]
        room -= len(render(turn))
    return turns
