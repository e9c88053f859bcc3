"""A step's command as it is run nowadays, with each value that varied as a <parameter>."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import count, takewhile

from daybook.skills import kinds
from daybook.skills.naming import Words

Parameters = dict[str, list[str]]  # the values that each took
_Shape = tuple[object, ...]

_FADING = 0.93  # what a conversation counts for, beside the one after it
_WANTED = 3  # times as much counts a form that has what the user asked for
_MAJORITY = 0.6
_LEAST_VALUES = 3  # with fewer, what they share may be chance
_LEAST_API_SLASHES = 3
_LABELS_BY_SHAPE = {
    "version": r"v?\d+\.\d+\S*",
    "number": r"\d+",
    "text": r"[\"'].*",
    "range": r"[\w/~^.-]*\w\.\.\.?\w\S*",
    "path": r"\S*\.\w+|\.\S*|/\S+",
}
_LAYOUT_OPTIONS = ("json", "format")  # any of their values will do
_LABELS_BY_WORD = {
    "origin": "branch",
    "-b": "branch",
    "-m": "message",
    "rebase": "base",
    "pulls/": "pr-number",
    "issues/": "issue-number",
}
# Several lines, or what a host would take for the skill's arguments or for a command of its own.
_EXPANDED = r"\n|\$\d|\$ARGUMENTS|!`|```"


class Templates:
    """The commands of one routine, which share their parameters."""

    def __init__(self, least: int, is_wanted: Callable[[Words], bool]) -> None:
        self._run_of_change = max(least, 2)  # so many conversations in a row make a new habit
        self._is_wanted = is_wanted
        self.parameters: Parameters = {}

    def command(self, name: str, runs: list[list[Words]]) -> str:
        """`runs` has those that worked in each conversation, oldest first."""
        alike = self._usual(runs)
        lists = _argument_lists(name, [each[-1] for each in runs])
        if len(alike) < _MAJORITY * len(runs) <= len(lists) and _are_files(lists):
            return f"{name} {_fill('files', lists, self.parameters)}"
        return self._merge(name, alike)

    def _usual(self, runs: list[list[Words]]) -> list[Words]:
        """The runs of the most usual shape, one from each conversation."""
        weights: dict[_Shape, float] = defaultdict(float)
        by_shape = [{_shape(words): words for words in each} for each in runs]
        for age, shapes in enumerate(reversed(by_shape)):
            for shape, words in shapes.items():
                weights[shape] += _FADING**age * (_WANTED if self._is_wanted(words) else 1)
        latest = Counter(shape for each in by_shape[-self._run_of_change :] for shape in each)
        usual = max(weights, key=weights.__getitem__)
        habits = [shape for shape, times in latest.items() if times == self._run_of_change]
        if habits and usual not in latest:
            usual = habits[0]
        return [shapes[usual] for shapes in by_shape if usual in shapes]

    def _merge(self, name: str, alike: list[Words]) -> str:
        words = []
        before = ""
        for column in zip(*alike, strict=True):
            pieces = []
            for found in zip(*map(_pieces, column), strict=True):
                before = self._piece(name, before, self._current(list(found)))
                pieces.append(before)
            before = "".join(pieces)
            words.append(before)
        return " ".join(words)

    def _piece(self, name: str, before: str, values: list[str]) -> str:
        head, tail = _fixed_ends(values) if kinds.is_particular(name) else ("", "")
        values = [value.removeprefix(head).removesuffix(tail) for value in values]
        label = _label(before, values)
        if label in _LAYOUT_OPTIONS:
            values = [max(reversed(values), key=lambda value: (values.count(value), len(value)))]
        elif label == "number" and len(name.split()) > 2:  # as in `gh pr view 12`
            label = f"{name.split()[1]}-number"
        return f"{head}{_fill(label, values, self.parameters)}{tail}"

    def _current(self, values: list[str]) -> list[str]:
        """A value that gave way to another for good is no parameter."""
        latest = values[-self._run_of_change :]
        earlier = values[: -self._run_of_change]
        if len(set(latest)) == 1 and len(set(earlier)) == 1 and len(earlier) > 1:
            return latest
        return values


def _shared_start(texts: list[str]) -> str:
    columns = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
    return "".join(letters[0] for letters in columns)


def _fixed_ends(values: list[str]) -> tuple[str, str]:
    """What stays around the part that varies, as in `app:<tag>` and `locale/<lang>.po`."""
    if len(set(values)) < _LEAST_VALUES or any(re.search(r"[\s\"'$`]", each) for each in values):
        return "", ""
    head = re.sub(r"[^:/@]*$", "", _shared_start(values))
    ending = _shared_start([value.removeprefix(head)[::-1] for value in values])[::-1]
    tail = re.search(r"[./][A-Za-z].*", ending)
    return head, tail[0] if tail else ""


def _argument_lists(name: str, seen: list[Words]) -> list[str]:
    """What follows the step's name, in the runs that have no option and no pipe."""
    lists = []
    for words in seen:
        rest = words[len(name.split()) :]
        if " ".join(words).startswith(f"{name} ") and not any(word[0] in "-|" for word in rest):
            lists.append(" ".join(rest))
    return lists


def _are_files(lists: list[str]) -> bool:
    return all("." in text or "/" in text for text in lists)


def _pieces(word: str) -> list[str]:
    """The parts that can vary alone: `key=` and its value, or the segments of an API's path."""
    has_segments = word.count("/") >= _LEAST_API_SLASHES
    if has_segments and re.fullmatch(r"\w[\w/-]*/\d+(?:/[\w/-]*)?", word):
        return re.findall(r"[^/]+/?", word)
    if pair := re.fullmatch(r"([\w.-]+=)(.+)", word, re.DOTALL):
        return list(pair.groups())
    return [word]


def _shape(words: Words) -> _Shape:
    """Runs of one shape differ only in values. In an API's path, numbers keep their places."""
    shape = []
    for first, *rest in map(_pieces, words):
        option = first if first.startswith("-") or first.endswith("=") else ""
        numbers = tuple(piece.rstrip("/").isdecimal() for piece in rest[1:])
        shape.append((option, len(rest), numbers))
    return tuple(shape)


def _label(before: str, values: list[str]) -> str:
    """From the option, key or path segment that stands before the values, else from their look."""
    is_named_segment = before.endswith("/") and not values[0][:1].isdecimal()
    if before in _LABELS_BY_WORD and not is_named_segment:
        return _LABELS_BY_WORD[before]
    if named := re.fullmatch(r"--([\w-]+)=?|(?:\w+\.)*(\w{3,})=|(\w{3,}?)s?/", before):
        return "".join(filter(None, named.groups())).lower()
    for label, shape in _LABELS_BY_SHAPE.items():
        if all(re.fullmatch(shape, value, re.DOTALL) for value in values):
            return label
    return "name"


def _fill(label: str, values: list[str], parameters: Parameters) -> str:
    """The value if it never varied, else a parameter, which is added to `parameters`."""
    if len(set(values)) == 1 and not _is_one_off(label, values):
        return values[0]
    end = "/" if all(value.endswith("/") for value in values) else ""
    values = [value.removesuffix(end) for value in values]
    name = _parameter_name(label, values, parameters)
    parameters[name] = values
    return f"<{name}>{end}"


def _is_one_off(label: str, values: list[str]) -> bool:
    if re.search(_EXPANDED, values[0]):
        return True
    if label in _LAYOUT_OPTIONS:
        return False
    return len(values) == 1 and (label in _LABELS_BY_WORD.values() or _looks_one_off(values[0]))


def _looks_one_off(value: str) -> bool:
    return bool(re.fullmatch(r"""\d{2,}/?|v?\d+\.\d+\S*|["'].*\s.*""", value))


def _parameter_name(label: str, values: list[str], parameters: Parameters) -> str:
    # Values that went together, such as a version in a tag and in a push, are one parameter.
    for name, known in parameters.items():
        is_shared = label.endswith("-number") or not set(known).isdisjoint(values)
        if known == values or (name == label and is_shared):
            return name
    if label not in parameters:
        return label
    return next(f"{label}{n}" for n in count(2) if f"{label}{n}" not in parameters)
