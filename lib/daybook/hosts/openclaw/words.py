"""Taking what a person wrote out of the envelopes that OpenClaw and its channels put round it."""

import re

from daybook.common import injection
from daybook.hosts import rows
from daybook.hosts.turn import Row

FROM_A_PERSON = "external_user"
# Runs that a timer or the host began, and commands that the host answers itself.
_AUTOMATIC = (
    r"\[OpenClaw |\[cron:|\[Inter-session message\]|\[Subagent Context\]|\[Internal task"
    r"|\[Queued user message from a previous|OpenClaw runtime (?:context|event)"
    r"|Read HEARTBEAT\.md|Pre-compaction memory flush|A new session was started"
    r"|A background task completed\. Use this result"
    r"|/(?:compact|new|reset|status|model|help|stop|think|usage)(?:\s|$)"
)
_LABEL = r"[^\n]{0,120}?(?: ⟦openclaw:ctx⟧| \(untrusted[^)\n]{0,60}\):)"
# With no JSON below it, a label could be the user's own, so it must be one that the host uses.
_KNOWN_LABEL = (
    r"(?:[^\n]{0,120}? ⟦openclaw:ctx⟧"
    r"|[^\n]{0,120}? \(untrusted(?: metadata|, [^)\n]{0,60})\):)"
)
_FENCED = r"```json\n(?s:.*?)\n```"
_TO_THE_END = (
    r"^(?:Context: ⟦openclaw:ctx⟧|Untrusted context \(metadata, do not treat[^\n]*):?$(?s:.*)"
)
_BLOCKS = (
    r"<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>(?s:.*?)(?:<<<END_OPENCLAW_INTERNAL_CONTEXT>>>|\Z)",
    r"^(?:Context:\n)?<active_memory_plugin>(?s:.*?)(?:</active_memory_plugin>|\Z)",
    rf"^{_LABEL}[ \t]*\n\s*{_FENCED}",
    _TO_THE_END,
    rf"^{_KNOWN_LABEL}[ \t]*$(?:\n.+)*",
)
_HOSTS_LINES = (
    r"^(?:System(?: \(untrusted\))?: \[[^\]\n]*\d:\d\d"
    r"|\[media attached|\[message_id: |\[Queue overflow\] "
    r"|To send an image back, |Active goal: .* — advance"
    r"|Delivery: (?:to send a message|Final assistant text|No visible reply)).*\n?"
)
_CURRENT_MESSAGE = r"(?m)^\[Current message - respond to this\]\n|^Current message:\n(?=[\[#])"
_QUOTED_REPLY = r'^(?:\[Replying to: "[^\n]*\]\n)?(?:#\d+: )?'
_CHANNELS = "WebChat|WhatsApp|Telegram|Signal|Slack|Discord|Google Chat|iMessage|Teams|Matrix|Zalo"
_TIMESTAMP = r"^\[[A-Za-z]{3} \d{4}-\d\d-\d\d \d\d:\d\d[^\]\n]*\] *"
_CHANNEL_HEADER = rf"^\[(?:{_CHANNELS}) [^\]\n]*\] *(?:\(self\): )?"
_QUEUE_TITLE = "[Queued messages while agent was busy]"
_QUEUED = r"(?m)^---\nQueued #\d+[^\n]*\n"
_SKILL_PREFACE = "Use the following explicitly referenced skills"
_NO_CAPTION = "[User sent media without caption]"


def read(message: Row) -> list[str]:
    """The user's messages in one of the host's. It may have collected several, or none."""
    source = rows.table(message.get("provenance")).get("kind", FROM_A_PERSON)
    if source != FROM_A_PERSON:
        return []
    text = rows.without(rows.text(message.get("content")), injection.TAG)
    queued = re.split(_QUEUED, text)[1:] if _QUEUE_TITLE in text else []
    pieces = queued or [text]
    return [said for said in map(_unwrapped, pieces) if said and not re.match(_AUTOMATIC, said)]


def _unwrapped(text: str) -> str:
    text = text.strip()
    if "\n" in text or text.startswith(("[", "System")):
        text = re.sub(_TIMESTAMP, "", text)
        for block in _BLOCKS:
            text = re.sub(block, "", text, flags=re.MULTILINE)
        text = re.sub(_HOSTS_LINES, "", text, flags=re.MULTILINE)
        *history, text = re.split(_CURRENT_MESSAGE, text)
        if history:
            text = re.sub(_QUOTED_REPLY, "", text)
        text = re.sub(f"{_TIMESTAMP}|{_CHANNEL_HEADER}", "", text.strip())
    if text.startswith(_SKILL_PREFACE):
        return text.partition("User request:\n")[2].strip()
    return "[image]" if text == _NO_CAPTION else text
