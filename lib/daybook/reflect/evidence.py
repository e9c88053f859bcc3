"""What a conversation bears out: the user's own words, and the names that came up in it."""

import re
from collections.abc import Iterator

from daybook import llm
from daybook.common import sentences
from daybook.common.text import one_line
from daybook.store.entry import Entry

_LONGEST_QUOTE = 400  # characters
_AROUND = 50  # that are added at either end
_UNSPACED = r"\u3040-\u30ff\u3400-\u9fff\u0e00-\u0eff"
_TOKEN = rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+"


def own_words(turn: Entry) -> Iterator[str]:
    for message in turn.user_words:
        yield from (part for part, is_own in sentences.by_writer(message) if is_own)


def quoted(turn: Entry, quote: str) -> str:
    """The words as the user wrote them, or nothing if they did not.

    They run from the start of their sentence to the end of their clause, so no "not" is lost.
    """
    wanted = [word.casefold() for word in re.findall(_TOKEN, quote[: _LONGEST_QUOTE * 5])]
    for text in own_words(turn) if wanted else ():
        tokens = list(re.finditer(_TOKEN, text))
        words = [token[0].casefold() for token in tokens]
        for n in (n for n, word in enumerate(words) if word == wanted[0]):
            if words[n : n + len(wanted)] == wanted:
                return _widened(text, tokens[n].start(), tokens[n + len(wanted) - 1].end())
    return ""


def _widened(text: str, start: int, end: int) -> str:
    before = re.split(r"(?<=[.!?]) |(?<=[。！？])|(?<![:：])\n", text[:start])[-1]
    after = re.split(r"[,;] |(?<=[.!?]) |(?<=[。！？])|[\n，；]", text[end:], maxsplit=1)[0]
    if len(before) > _AROUND:
        before = "…" + before[-_AROUND:]
    if len(after) > _AROUND:
        after = after[:_AROUND] + "…"
    return one_line(f"{before}{text[start:end]}{after}", _LONGEST_QUOTE)


def text_of(turn: Entry, *, with_pastes: bool = False) -> str:
    """Without what tools printed. Anybody may have written that, or a paste."""
    said = turn.user_words if with_pastes else own_words(turn)
    occasions = (remark.about for remark in turn.remarks)
    commands = (run.text for run in turn.commands)
    parts = (turn.day, turn.anchor.branch, turn.plan, turn.reply, *turn.edits, *turn.open_items)
    return "\n".join([*said, *occasions, *commands, *parts])


def grounds_of(text: str, cited: Entry, turns: list[Entry]) -> tuple[list[Entry], list[str]]:
    """The turns that a lesson rests on, the cited one first, and its names that none has."""
    found, missing = [cited], llm.invented(text, text_of(cited))
    nearest_first = sorted(turns, key=lambda each: abs(each.seconds - cited.seconds))
    for turn in nearest_first if missing else ():
        still = [name for name in llm.invented(text, text_of(turn)) if name in missing]
        if still != missing:
            found, missing = [*found, turn], still
    return found, missing
