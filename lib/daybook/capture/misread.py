"""Hosts whose transcripts lacked a prompt that the prompt hook had seen."""

from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from daybook import __version__, hosts
from daybook.common import paths, records
from daybook.hosts.turn import Conversation

_REPORTED_FOR = timedelta(days=30)


class _Miss(NamedTuple):
    host_version: str = ""
    our_version: str = ""
    day: str = ""
    entry: str = ""


def _file() -> Path:
    return paths.data_dir() / "misread.json"


def _read() -> dict[str, _Miss]:
    stored = records.read_table(_file())
    return {host: records.build(_Miss, miss) for host, miss in stored.items()}


def _write(misses: dict[str, _Miss]) -> None:
    with suppress(OSError):
        records.write_table(_file(), {host: miss._asdict() for host, miss in misses.items()})


def note(conversation: Conversation, entry_id: str) -> None:
    version = hosts.get(conversation.host).version(conversation)
    miss = _Miss(version, __version__, str(date.today()), entry_id)
    _write(_read() | {conversation.host: miss})


def withdraw(entry_id: str) -> None:
    """The transcript was only late."""
    _write({host: miss for host, miss in _read().items() if miss.entry != entry_id})


def problems() -> list[str]:
    found = []
    for host, miss in _read().items():
        if miss.our_version == __version__ and miss.day >= str(date.today() - _REPORTED_FOR):
            version = f"{host} {miss.host_version}" if miss.host_version else f"this {host} version"
            found.append(
                f"{version} is not fully understood: on {miss.day} its transcript lacked a prompt "
                "that the hook had seen. The prompt was kept, but commands and edits may be "
                "missing. Upgrade daybook, then run `daybook import`"
            )
    return found
