"""Which of our commands an agent may run unasked, and which always need a person."""

import re

READ_ONLY = ("search", "expand", "transcript", "resume", "log", "why", "wake-up", "status", "list")
GATED = ("skills install", "notes accept", "forget", "redact", "trust")
# Plain words, and quoted text in which a shell expands nothing. No operator, redirection or
# substitution can match.
_WORD = r"""(?:[\w@%+=:,./-]|'[^']*'|"[^"$`\\!]*")++"""


def only_reads(command: str) -> bool:
    return bool(re.fullmatch(rf"daybook (?:{'|'.join(READ_ONLY)})(?: +{_WORD})*", command))


def needs_a_person(command: str) -> bool:
    return bool(re.search(rf"\bdaybook\b[^\n;&|]*? (?:{'|'.join(GATED)})\b", command))


def asks_recall(prompt: str) -> bool:
    """Whether a prompt starts our recall skill by name."""
    if not prompt.startswith(("/", "$")):
        return False
    return bool(re.match(r"(?:/skill |[/$](?:[\w-]+:)?)memory[-_]recall\b", prompt))
