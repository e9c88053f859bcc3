"""Stored text as a skill may hold it: on one line, and with nothing that a host would act on."""

import re

from daybook.common.text import one_line, plain
from daybook.skills.naming import Words

_SHORTEST_FENCE = 3
_QUOTE_LENGTH = 200
_COMMAND_LENGTH = 200
_VALUE_LENGTH = 30
_LONGEST_WORD = 70
# As it loads a skill, a host runs !`command` and !{command}, and fills in $1 and $ARGUMENTS.
_EXPANDED = r"(?<=!)(?=[`{])|(?<=\$)(?=\d|ARGUMENTS)|(?<=```)(?=!)"
_FILE_MENTION = r"(?<![\w`])@(?=[\w./~])"  # one host attaches the file


def inert(text: str) -> str:
    return re.sub(_EXPANDED, " ", text)


def prose(text: str, limit: int = _QUOTE_LENGTH) -> str:
    """It can open no code span, tag or comment."""
    text = re.sub(_FILE_MENTION, "", one_line(plain(text), limit))
    return inert(text.translate(str.maketrans('`<>"', "'‹›'")))


def quoted(text: str) -> str:
    return f'"{prose(text)}"'


def code(text: str, limit: int = _COMMAND_LENGTH) -> str:
    line = one_line(plain(text), limit).replace("`", "'")
    return inert(f"`{line}`")


def command(words: Words) -> str:
    """A command as it ran, without the long texts that it carried and the ids in its addresses."""
    return code(re.sub(r"(?<=/)\d{2,}\b(?![.-])", "…", " ".join(map(_shortened, words))))


def _shortened(word: str) -> str:
    if len(word) <= _VALUE_LENGTH or (len(word) <= _LONGEST_WORD and not re.search(r"\s", word)):
        return word
    key = re.match(r"""['"]?([\w-]+=)""", word)
    return f'{key[1]}"…"' if key else '"…"'


def fenced(lines: list[str]) -> str:
    longest_run = max(map(len, re.findall("`+", " ".join(lines))), default=0)
    fence = "`" * max(_SHORTEST_FENCE, longest_run + 1)
    return inert("\n".join([f"{fence}sh", *lines, fence]))


def runs_on_loading(text: str) -> bool:
    return bool(re.search(r"(?:^|\s)!`[^`]+`|```!", text))
