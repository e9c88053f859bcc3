"""From JSON, which a person or another program may have changed, to typed values."""

import json
from pathlib import Path
from typing import NamedTuple, TypeVar

from daybook.common import files

Record = TypeVar("Record", bound=NamedTuple)


def table(value: object) -> dict[str, object]:
    """A JSON object, parsed first if it is text. Anything else is empty."""
    if isinstance(value, dict):
        return value
    if isinstance(value, (str, bytes)):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return {}
    return value if isinstance(value, dict) else {}


def items(value: object) -> list[object]:
    return value if isinstance(value, list) else []


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def strings(value: object) -> tuple[str, ...]:
    return tuple(item for item in items(value) if isinstance(item, str))


def build(kind: type[Record], value: object) -> Record:
    """A record from a JSON object. A field that is missing or of another type keeps its default.

    Every field of `kind` has a default, and a tuple holds text.
    """
    given = table(value)
    fields: list[object] = []
    for name, default in kind._field_defaults.items():
        found = given.get(name)
        if isinstance(default, tuple):
            fields.append(strings(found))
        elif type(found) is type(default):
            fields.append(found)
        else:
            fields.append(default)
    return kind._make(fields)


def read_table(path: Path) -> dict[str, object]:
    """A JSON file that can be done without. A missing or damaged one reads as empty."""
    try:
        return table(files.read(path).text)
    except (OSError, files.UnreadableError):
        return {}


def write_table(path: Path, value: object) -> None:
    files.write(path, json.dumps(value, indent=1).encode() + b"\n", sync=False)


def read(kind: type[Record], path: Path) -> Record:
    return build(kind, read_table(path))


def write(path: Path, record: NamedTuple) -> None:
    write_table(path, record._asdict())
