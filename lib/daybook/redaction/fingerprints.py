"""Finding a value again without keeping it.

A fingerprint is `SALT.KIND.LENGTH.TAG.DIGEST`. Hashing every window of a text would be slow, so
the tag, two bytes of a cheap salted hash of the value's start, says where to look, and the digest
decides. As with any hash, whoever holds one can test guesses: it hides a random value, not a PIN.
"""

import hashlib
import os
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from daybook.redaction.spans import MARK, PRIVATE, Span

_KINDS = {"s": MARK, "p": PRIVATE}
_SALT_BYTES = 6
_DIGEST_BYTES = 5
_TAG_BYTES = 2
_WIDE_WINDOW = 7
_NARROW_WINDOW = 3  # for values that are too short for the wide one


class _Print(NamedTuple):
    salt: bytes
    mark: str
    length: int
    tag: bytes
    digest: str


@lru_cache(maxsize=1024)
def _parse(fingerprint: str) -> _Print | None:
    try:
        salt, kind, length, tag, digest = fingerprint.split(".")
        parsed = _Print(bytes.fromhex(salt), _KINDS[kind], int(length), bytes.fromhex(tag), digest)
    except (ValueError, KeyError):
        return None  # a damaged state file must not stop capture
    if len(parsed.tag) != _TAG_BYTES or len(parsed.salt) != _SALT_BYTES:
        return None
    return parsed


def _digest(value: str, salt: bytes) -> str:
    data = value.encode(errors="surrogatepass")
    return hashlib.blake2b(data, key=salt, digest_size=_DIGEST_BYTES).hexdigest()


def _window(length: int) -> int:
    if length > _WIDE_WINDOW:
        return _WIDE_WINDOW
    return min(_NARROW_WINDOW, length - 1)


@lru_cache(maxsize=64)
def _table(salt: bytes, offset: int) -> bytes:
    return hashlib.shake_128(salt + bytes([offset])).digest(256)


def _tags(text: str, salt: bytes, window: int) -> bytes:
    """For each character, a byte that hashes the window starting there.

    The text is treated as one big integer, so that the loop over its characters runs in C.
    """
    low_bytes = text.encode("utf-32-le", errors="surrogatepass")[::4]
    mixed = 0
    for offset in range(window):
        mixed ^= int.from_bytes(low_bytes[offset:].translate(_table(salt, offset)), "little")
    return mixed.to_bytes(len(low_bytes), "little")


def make(values: Sequence[tuple[str, str]], earlier: Sequence[str]) -> list[str]:
    """Fingerprints of (value, mark) pairs. A conversation keeps one salt, so one pass finds all."""
    salts = (parsed.salt for parsed in map(_parse, earlier) if parsed)
    salt = next(salts, os.urandom(_SALT_BYTES))
    letters = {mark: letter for letter, mark in _KINDS.items()}
    made = []
    for value, mark in values:
        tag = _tags(value, salt, _window(len(value)))[:_TAG_BYTES]
        made.append(f"{salt.hex()}.{letters[mark]}.{len(value)}.{tag.hex()}.{_digest(value, salt)}")
    return made


def find(text: str, fingerprints: Sequence[str]) -> Iterator[tuple[Span, str]]:
    tags: dict[tuple[bytes, int], bytes] = {}
    for wanted in filter(None, map(_parse, fingerprints)):
        key = (wanted.salt, _window(wanted.length))
        if key not in tags:
            tags[key] = _tags(text, *key)
        at = tags[key].find(wanted.tag)
        while at >= 0:
            if _digest(text[at : at + wanted.length], wanted.salt) == wanted.digest:
                yield (at, at + wanted.length), wanted.mark
            at = tags[key].find(wanted.tag, at + 1)
