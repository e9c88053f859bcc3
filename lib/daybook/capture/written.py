"""Marks of the lines that a turn wrote, for `why`. A line that redaction would change has none."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from daybook import shell
from daybook.capture.cleaning import Cleaner
from daybook.common.text import shares
from daybook.hosts import tools
from daybook.hosts.turn import EDIT, RUN, RawStep
from daybook.store import line_hashes
from daybook.store.line_hashes import Written

_TURN_TEXT = 160_000  # characters that are read, since each must be redacted within a hook's time
_MOST_LINES = 4_000
_MOST_CHANGES = 400
_TARGET = r"""(?:(?<![\d&])>>?|\btee(?: -a)? ) *(?:"([^"]+)"|'([^']+)'|([^\s"'<>|;&]+))"""
_PATCH_STARTS = ("+", "-", " ", "@@", "***", "\\")


class _Change(NamedTuple):
    path: str
    text: str  # as it now reads, with any unchanged lines around it
    added: list[str]
    is_replacement: bool = False


def of(
    steps: list[RawStep], cleaner: Cleaner, portable: Callable[[str], str]
) -> tuple[Written, ...]:
    changes = [change for step in steps for change in _changes(step)][-_MOST_CHANGES:]
    room = max(shares([len(change.text) for change in changes], _TURN_TEXT), default=0)
    lines: dict[str, dict[str, None]] = defaultdict(dict)
    fragments: dict[str, dict[str, None]] = defaultdict(dict)
    left = _MOST_LINES
    # All are cleaned first, because a later one can show that an earlier line holds a secret.
    cleaned = [cleaner.clean(change.text[:room], 2 * _TURN_TEXT) for change in changes]
    for change, text in zip(changes, cleaned, strict=True):
        harmless = set(map(line_hashes.squeezed, cleaner.mask(text).split("\n")))
        added = [line for line in change.added if line_hashes.squeezed(line) in harmless][:left]
        left -= len(added)
        lines[change.path] |= dict.fromkeys(map(line_hashes.of, added))
        if change.is_replacement:
            ends = {change.text.partition("\n")[0], change.text.rpartition("\n")[2]}
            fragments[change.path] |= {line_hashes.of(line): None for line in added if line in ends}
    return tuple(
        Written(portable(path), "".join(found), "".join(fragments[path]))
        for path, found in lines.items()
    )


def _changes(step: RawStep) -> Iterator[_Change]:
    if step.kind == EDIT and step.written and not step.failed:
        yield _of_edit(step)
    elif step.kind == RUN and "<<" in step.text:  # what follows the document may be what failed
        yield from _of_command(step.text[:_TURN_TEXT])


def _of_edit(step: RawStep) -> _Change:
    lines = step.written[:_TURN_TEXT].split("\n")
    if not step.replaced and _is_patch(lines):
        text = "\n".join(line[1:] for line in lines if line.startswith(("+", " ")))
        return _Change(step.text, text, [line[1:] for line in lines if line.startswith("+")])
    added = Counter(lines) - Counter(step.replaced.split("\n"))
    return _Change(step.text, "\n".join(lines), list(added), bool(step.replaced))


def _is_patch(lines: list[str]) -> bool:
    if lines[0] and not lines[0].startswith(("@@", "--- ")):
        return False
    has_change = any(line.startswith(("+", "@@")) for line in lines)
    return has_change and all(line.startswith(_PATCH_STARTS) for line in lines if line)


def _of_command(command: str) -> Iterator[_Change]:
    """The here-documents that go into a file, or to a program that may write them into one."""
    for pipeline in shell.split(command):
        programs = [each.program for each in shell.parse(pipeline)]
        reader, _, rest = pipeline.partition("\n")
        opened = re.search(shell.OPENS_DOCUMENT, reader)
        if not opened:
            continue
        document = rest.removesuffix(opened[1])
        target = re.search(_TARGET, reader)
        if "apply_patch" in reader:
            yield from map(_of_edit, tools.patch_steps(document))
        elif any(map(shell.is_interpreter, programs)):
            yield _Change("", document, document.split("\n"))
        elif target and {"cat", "tee"} & set(programs):
            path = "".join(target.groups("")).removeprefix("./")
            yield _Change(path, document, document.split("\n"))
