"""Telling the user's words from what Gemini CLI writes around them, or in their name."""

import re
from typing import NamedTuple

from daybook.common.records import string
from daybook.hosts import rows
from daybook.hosts.turn import Row

AFTER_COMPACTION = b'"content":[{"text":"Got it. Thanks for the additional context!"}]'
INTERRUPTED = "[The previous response was interrupted"

_HOSTS_OWN = (
    "<session_context>",
    "<state_snapshot>",
    "This is the Gemini CLI. We are setting up the context",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
    "- **Workspace Directories:**",
    "I ran the following shell command:",
    "User has manually exited Plan Mode.",
    "Background execution update:",
    "System: Potential loop detected.",
    "System: Please continue.",
)
_STEERING = "User steering update:\n<user_input>"
_ATTACHED = "--- Content from referenced files ---"
_TRAILER = r"(?:\n(?:Exit Code|Signal|Background PIDs|Process Group PGID): [^\n]*)+$"
_TRAILER_LENGTH = 400  # characters
_FAILED = r"(?m)^(?:Exit Code: -?[1-9]\d*|Signal: [1-9A-Z]\w*)$"


class Said(NamedTuple):
    text: str = ""
    is_steering: bool = False  # typed while the agent was working


def read(text: str) -> Said:
    """A text in the user's role."""
    text = without_context(text).partition(_ATTACHED)[0].strip()
    if text.startswith(_STEERING):
        return Said(text.removeprefix(_STEERING).rpartition("</user_input>")[0].strip(), True)
    return Said("" if text.startswith(_HOSTS_OWN) else text)


def without_context(text: str) -> str:
    """Without what hooks have added, ours among them."""
    return rows.without(text, "hook_context")


def text_of(content: object) -> str:
    """A message's parts as one text, less the model's thoughts."""
    parts = (part for part in rows.blocks(content) if not part.get("thought"))
    return "\n".join(filter(None, (string(part.get("text")) for part in parts)))


def result_of(call: Row) -> str:
    responses = (
        rows.table(part.get("functionResponse")) for part in rows.blocks(call.get("result"))
    )
    own = (found for found in responses if found.get("id") in (None, call.get("id")))
    response = rows.table(next(filter(None, own), {}).get("response"))
    text = without_context(string(response.get("output") or response.get("error"))).strip()
    if text.startswith("<untrusted_context"):
        return text.partition("\n")[2].removesuffix("</untrusted_context>").strip()
    return text


def has_failed(result: str) -> bool:
    """Of a shell command, whose exit code the host puts after its output."""
    return bool(re.search(_FAILED, result[-_TRAILER_LENGTH:]))


def printed(result: str) -> str:
    """What a shell command printed."""
    start, end = result[:-_TRAILER_LENGTH], result[-_TRAILER_LENGTH:]
    output = (start + re.sub(_TRAILER, "", end)).removesuffix("\nError: (none)")
    if output.startswith("Command: "):  # older versions repeat it
        output = output.partition("\nOutput: ")[2]
    return output.removeprefix("Output: ").removeprefix("(empty)").strip()
