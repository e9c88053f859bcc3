"""Short one-way hashes by which a line is known again, though its text is not kept."""

import hashlib
from typing import NamedTuple

_BYTES = 3  # so few that countless lines share each mark
_WIDTH = 2 * _BYTES
_SHORTEST = 4  # characters. A shorter line, such as `})`, tells nothing


class Written(NamedTuple):
    """What a turn put in one file. The marks stand end to end."""

    path: str = ""  # empty if a script chose the file
    lines: str = ""
    fragments: str = ""  # the ends of replacements, which may be only parts of lines


def squeezed(line: str) -> str:
    """Without white space, which a formatter may change."""
    return "".join(line.split())


def of(line: str) -> str:
    """Empty for a line that says too little."""
    text = squeezed(line)
    if len(text) < _SHORTEST:
        return ""
    return hashlib.blake2s(text.encode(errors="replace"), digest_size=_BYTES).hexdigest()


def split(joined: str) -> set[str]:
    return {joined[start : start + _WIDTH] for start in range(0, len(joined), _WIDTH)}
