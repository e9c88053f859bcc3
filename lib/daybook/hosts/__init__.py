"""Hosts only translate: each module here turns one host's payloads and transcripts into `Turn`s."""

import importlib
from pathlib import Path
from typing import cast

from daybook.errors import UsageError
from daybook.hosts.turn import Conversation, Host

NAMES = ("claude-code", "codex", "opencode", "openclaw")


def get(name: str) -> Host:
    if name not in NAMES:
        raise UsageError(f"there is no host {name!r}. Use one of {', '.join(NAMES)}")
    return cast(Host, importlib.import_module(f"daybook.hosts.{name.replace('-', '_')}"))


def conversations(path: Path) -> list[Conversation] | None:
    """The conversations in a file of any host, or None if it is no transcript."""
    for name in NAMES:
        if (found := get(name).conversations(path)) is not None:
            return found
    return None
