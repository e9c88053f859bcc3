"""Whose chat it is. Only the owner's are private memory, and any other is confined to itself."""

import re
from contextlib import suppress
from pathlib import Path

from daybook.common import files, records
from daybook.common.records import string, table
from daybook.errors import DaybookError
from daybook.hosts.turn import Row

# In a session's key. hooks/openclaw.js has the same patterns, for when no hook has answered.
SHARED = r"(^|:)(group|channel|hook):|:channel-|@g\.us"  # a webhook brings strangers' mail
DIRECT = r"(?:^|:)(?:direct|dm):([^:]+)"
_OPERATORS_CHANNEL = "webchat"  # the host's own page, terminal and command line


def of_run(key: str, context: Row, settings: Path) -> str:
    """The chat in which a run takes place. Empty for the owner's own."""
    lower = key.lower()
    if re.search(SHARED, lower):
        return key
    channel = string(context.get("channel") or context.get("messageProvider")).lower()
    sender = "" if channel == _OPERATORS_CHANNEL else string(context.get("senderId"))
    if direct := re.search(DIRECT, lower):
        channel = channel or "".join(lower[: direct.start()].split(":")[2:3])
        return "" if _is_owner(channel, sender or direct[1], context, settings) else key
    if not sender or _is_owner(channel, sender, context, settings):
        return ""
    return _guests(key, sender)  # by default, everybody's direct messages share one session


def of_message(key: str, message: Row) -> str | None:
    """The same, by what the host has noted on a message. None if it has noted nothing."""
    noted = table(message.get("__openclaw"))
    is_owner = noted.get("senderIsOwner")
    if not isinstance(is_owner, bool) or re.search(SHARED, key.lower()):
        return None
    if is_owner:
        return ""
    if re.search(DIRECT, key.lower()):
        return key
    return _guests(key, string(noted.get("senderId")) or "unknown")


def _guests(key: str, sender: str) -> str:
    return f"{key}:guest:{sender}"


def _is_owner(channel: str, sender: str, context: Row, settings: Path) -> bool:
    if isinstance(stated := context.get("senderIsOwner"), bool):
        return stated
    names = {sender.lower(), f"{channel}:{sender}".lower()}
    return not names.isdisjoint(owner.lower() for owner in _owners(channel, settings))


def _owners(channel: str, settings: Path) -> list[str]:
    """Where none is named, the only one whom a channel admits is its owner."""
    from daybook.hosts import wiring  # most runs have no sender

    config: Row = {}
    with suppress(OSError, DaybookError, ImportError):
        config = wiring.parse_settings(settings, files.read(settings).text, json5=True)
    named = _ids(table(config.get("commands")).get("ownerAllowFrom"))
    admitted = _ids(table(table(config.get("channels")).get(channel)).get("allowFrom"))
    return named or (admitted if len(admitted) == 1 else [])


def _ids(listed: object) -> list[str]:
    return [str(item) for item in records.items(listed)]
