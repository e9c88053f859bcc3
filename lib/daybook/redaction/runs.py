"""Long runs of a key's characters, and words joined by a colon. Most texts have none."""

from daybook.redaction.spans import Span, byte_table

_KEY_CHARACTERS = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-~+"
# Turns a text into its outline, in which a plain search finds the runs.
_OUTLINE = byte_table(_KEY_CHARACTERS, b"x" * len(_KEY_CHARACTERS))
_LONG_RUN = b"x" * 16
_IN_PASSWORD = _KEY_CHARACTERS + b"!@#$%^&*."
_PAIR_OUTLINE = byte_table(_IN_PASSWORD + b":", b"x" * len(_IN_PASSWORD) + b":")
_PAIR = b"x:" + b"x" * 8


def find(text: str) -> list[Span]:
    return _runs(text, _OUTLINE, _LONG_RUN)


def pairs(text: str) -> list[int]:
    """Each colon that joins a word to one with both cases."""
    words = ((at + 1, text[at + 2 : end]) for at, end in _runs(text, _PAIR_OUTLINE, _PAIR))
    return [colon for colon, word in words if not word.islower() and not word.isupper()]


def _runs(text: str, table: bytes, opening: bytes) -> list[Span]:
    outline = text.encode("ascii", "replace").translate(table) + b" "
    runs = []
    end = 0
    while (start := outline.find(opening, end)) >= 0:
        end = outline.find(b" ", start)
        runs.append((start, end))
    return runs


def could_be_random(text: str, start: int, end: int) -> bool:
    """Whether it has both cases and a digit, or else is one word where an argument stands."""
    run = text[start:end]
    if run.replace("_", "").replace("-", "").isalpha():
        return False
    if run.islower() or run.isupper():
        return run.isalnum() and text.endswith(('"', "'", " login "), 0, start)
    return True
