"""The secrets that a hook can see around it: its environment and the project's `.env` files."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from daybook.redaction import finder, names, runs
from daybook.redaction.spans import compiled

_MOST_FILES = 20  # in one folder
_SHORTEST_HOLDER = 16  # of a value that holds a secret among other things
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
        yield from _secrets_of(name, value.strip())


def _secrets_of(name: str, value: str) -> list[str]:
    kind = None if _is_folder(name, value) else names.kind_of(name)
    inner = _inner_secrets(value)
    if not kind and not inner:
        return []
    from daybook.redaction import values  # late: most environments hold no secret

    whole = [value] if kind and values.is_secret(value, kind, values.CERTAIN) else []
    return list(filter(values.is_distinctive, whole + inner))


def _is_folder(name: str, value: str) -> bool:
    """Every shell sets PWD, which elsewhere is short for "password"."""
    return name in ("PWD", "OLDPWD") and os.path.isabs(value)


def _inner_secrets(value: str) -> list[str]:
    """A password inside an address or a connection string, or a token known by its shape."""
    if len(value) < _SHORTEST_HOLDER or value.startswith("/"):
        return []
    if any(sign in value for sign in " :;=\n"):
        return [value[start:end] for start, end in finder.secrets(value)]
    # A single word with no vendor's prefix and no name is as likely an id.
    long_runs = runs.find(value)
    if not long_runs:
        return []
    from daybook.redaction import shapes  # late: few values have a long run

    return [value[start:end] for start, end in shapes.find(value, long_runs)]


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
