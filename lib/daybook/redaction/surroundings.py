"""The secrets that a hook can see around it: its environment and the project's `.env` files."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from daybook.redaction import finder, names, values
from daybook.redaction.spans import compiled

_MOST_FILES = 20  # in one folder
_MOST_BYTES = 256 * 1024
_NOT_REAL = ("example", "sample", "template", "tmpl", "tpl", "dist")
_SETTING = (
    r"(?m)^[ \t]*+(?:export[ \t]++)?([\w.-]++)[ \t]*+[=:][ \t]*+"
    r"""(?:"((?:[^"\\]|\\.){0,8000}+)"|'([^']{0,8000}+)'|(.*+))"""
)


def secrets(environ: Mapping[str, str], folders: Iterable[Path]) -> Iterator[str]:
    settings = list(environ.items())
    for folder in folders:
        for path in _env_files(folder):
            settings += _settings(path)
    for name, value in settings:
        yield from filter(values.is_distinctive, _secrets_of(name, value.strip()))


def _secrets_of(name: str, value: str) -> Iterator[str]:
    kind = names.kind_of(name)
    if kind and values.is_secret(value, kind, values.CERTAIN):
        yield value
    # A password inside an address or a connection string, or a token known by its shape.
    if not value.startswith("/"):
        yield from (value[start:end] for start, end in finder.secrets(value))


def _env_files(folder: Path) -> list[Path]:
    try:
        listed = os.listdir(folder)
    except OSError:
        return []
    return [folder / name for name in sorted(filter(_is_env_file, listed))[:_MOST_FILES]]


def _is_env_file(name: str) -> bool:
    if not name.startswith(".env.") and not name.endswith(".env"):
        return False
    return not any(word in _NOT_REAL for word in compiled(r"[._-]").split(name.lower()))


def _settings(path: Path) -> Iterator[tuple[str, str]]:
    try:
        if not path.is_file() or path.stat().st_size > _MOST_BYTES:
            return
        text = path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError):
        return
    for name, double, single, bare in compiled(_SETTING).findall(text):
        yield name, double.replace('\\"', '"') or single or bare.partition(" #")[0]
