"""Comments in a host's JSON settings, which are the user's and must outlive our changes."""

import re
from collections import defaultdict
from collections.abc import Iterator

_COMMENT = r"//[^\n]*|/\*.*?\*/"
_STRING = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_TOKEN = rf"(?s){_COMMENT}|{_STRING}|[{{}}\[\],:]|[^\s{{}}\[\],:/]+"
_END = "\n"  # names the place before a closing bracket

Place = tuple[str | int, ...]  # the keys and indexes down to a member


def without(text: str) -> str:
    return re.sub(_TOKEN, lambda token: " " if _is_comment(token[0]) else token[0], text)


def has_more(text: str, other: str) -> bool:
    """Whether a text has a comment that the other lacks."""
    return any(_is_comment(token) and token not in other for token in re.findall(_TOKEN, text))


def carried(old: str, new: str) -> str:
    """`new` is indented JSON. It gets each comment of `old`, by the member that it was about."""
    above, beside = _comments(old)
    if not above and not beside:
        return new
    lines = new.split("\n")
    starts = {place: _line_number(new, start) for place, start, _ in reversed(list(_walk(new)))}
    every = (*above.items(), *beside.items())
    lost = [text for place, texts in every if place not in starts for text in texts]
    for place in filter(starts.__contains__, beside):
        lines[starts[place]] += "".join(f" {text}" for text in beside[place])
    for place in reversed(list(filter(starts.__contains__, above))):
        line = lines[starts[place]]
        indent = line.removesuffix(line.lstrip())
        lines[starts[place]] = "".join(f"{indent}{text}\n" for text in above[place]) + line
    return "\n".join([*lost, *lines])


def _comments(text: str) -> tuple[dict[Place, list[str]], dict[Place, list[str]]]:
    """Those on the lines above a member, and those that end a member's line."""
    above: dict[Place, list[str]] = defaultdict(list)
    beside: dict[Place, list[str]] = defaultdict(list)
    waiting: list[str] = []
    last: tuple[Place, int] | None = None  # the place of the last token, and where it starts
    for place, start, token in _walk(text):
        if not _is_comment(token):
            if waiting:
                above[place] += waiting
            waiting, last = [], (place, start)
        elif last and "\n" not in text[last[1] : start + len(token)]:
            beside[last[0]].append(token)
        else:
            waiting.append(token)
    if waiting:
        above[(_END,)] += waiting
    return above, beside


def _walk(text: str) -> Iterator[tuple[Place, int, str]]:
    """Each token but the separators, with the member that it is part of, and where it starts."""
    place: list[str | int] = []  # an object's key is empty until it has been read
    for found in re.finditer(_TOKEN, text):
        token = found[0]
        if token == ",":
            place[-1] = place[-1] + 1 if isinstance(place[-1], int) else ""
        elif token in ("}", "]"):
            place.pop()
            yield (*place, _END), found.start(), token
        elif token != ":":
            if place and place[-1] == "" and not _is_comment(token):
                place[-1] = token.strip("\"'")
            yield tuple(place), found.start(), token
            if token in ("{", "["):
                place.append("" if token == "{" else 0)


def _is_comment(token: str) -> bool:
    return token.startswith("/")


def _line_number(text: str, start: int) -> int:
    return text.count("\n", 0, start)
