"""A workflow's commands, with each argument that varied as a <parameter>."""

import re
from collections import Counter
from itertools import count
from typing import NamedTuple

from daybook.distil.workflows import Workflow

_Words = tuple[str, ...]
Parameters = dict[str, list[str]]  # the values that each took

_MAJORITY = 0.6
_LEAST_API_SLASHES = 3
_LABELS_BY_SHAPE = {
    "version": r"v?\d+\.\d+\S*",
    "number": r"\d+",
    "text": r"[\"'].*",
    "path": r"\S*\.\w+|\.\S*|/\S+",
}


class Template(NamedTuple):
    commands: tuple[str, ...]
    parameters: Parameters


def of(workflow: Workflow) -> Template:
    parameters: Parameters = {}
    commands = []
    for n, step in enumerate(workflow.steps):
        seen = [runs[n].words for runs in workflow.runs.values()]
        commands.append(_command(step, seen, parameters))
    return Template(tuple(commands), parameters)


def _command(step: str, seen: list[_Words], parameters: Parameters) -> str:
    usual_shape, times = Counter(map(_shape, seen)).most_common(1)[0]
    lists = _argument_lists(step, seen)
    if times < _MAJORITY * len(seen) <= len(lists):  # of different lengths, as with files to add
        are_files = all("." in text or "/" in text for text in lists)
        label = "files" if are_files else "arguments"
        return f"{step} {_fill(label, lists, parameters)}"
    return _merge([words for words in seen if _shape(words) == usual_shape], parameters)


def _argument_lists(step: str, seen: list[_Words]) -> list[str]:
    """What follows the step's name, in the runs that have no option and no pipe."""
    lists = []
    for words in seen:
        rest = words[len(step.split()) :]
        if " ".join(words).startswith(f"{step} ") and not any(word[0] in "-|" for word in rest):
            lists.append(" ".join(rest))
    return lists


def _merge(alike: list[_Words], parameters: Parameters) -> str:
    words = []
    before = ""
    for column in zip(*alike, strict=True):
        pieces = []
        for found in zip(*map(_pieces, column), strict=True):
            values = list(found)
            before = _fill(_label(before, values), values, parameters)
            pieces.append(before)
        before = "".join(pieces)
        words.append(before)
    return " ".join(words)


def _pieces(word: str) -> list[str]:
    """The parts that can vary alone: `key=` and its value, or the segments of an API's path."""
    has_segments = word.count("/") >= _LEAST_API_SLASHES
    if has_segments and re.fullmatch(r"\w[\w/-]*/\d+(?:/[\w/-]*)?", word):
        return re.findall(r"[^/]+/?", word)
    if pair := re.fullmatch(r"([\w-]+=)(.+)", word, re.DOTALL):
        return list(pair.groups())
    return [word]


def _shape(words: _Words) -> tuple[object, ...]:
    """Runs of one shape differ only in values. In an API's path, numbers keep their places."""
    shape = []
    for first, *rest in map(_pieces, words):
        option = first if first.startswith("-") or first.endswith("=") else ""
        numbers = tuple(piece.rstrip("/").isdecimal() for piece in rest[1:])
        shape.append((option, len(rest), numbers))
    return tuple(shape)


def _label(before: str, values: list[str]) -> str:
    """From the option, key or path segment that stands before the values, else from their look."""
    if named := re.fullmatch(r"--([\w-]+)=?|(\w{3,})=|(\w{3,}?)s?/", before):
        return "".join(filter(None, named.groups())).lower()
    for label, shape in _LABELS_BY_SHAPE.items():
        if all(re.fullmatch(shape, value, re.DOTALL) for value in values):
            return label
    return "name"


def _fill(label: str, values: list[str], parameters: Parameters) -> str:
    """The value if it never varied, else a parameter, which is added to `parameters`."""
    if len(set(values)) == 1:
        return values[0]
    end = "/" if all(value.endswith("/") for value in values) else ""
    values = [value.removesuffix(end) for value in values]
    name = _parameter_name(label, values, parameters)
    parameters[name] = values
    return f"<{name}>{end}"


def _parameter_name(label: str, values: list[str], parameters: Parameters) -> str:
    # Values that went together, such as a version in a tag and in a push, are one parameter.
    for name, known in parameters.items():
        if known == values or (name == label and set(known) & set(values)):
            return name
    if label not in parameters:
        return label
    return next(f"{label}{n}" for n in count(2) if f"{label}{n}" not in parameters)
