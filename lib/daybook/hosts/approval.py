"""Which of our commands an agent may run unasked, and which always need a person.

The installer writes these as the host's own rules. A plugin cannot carry rules, so it answers through a hook.
"""

import re
from typing import Any

from daybook.common.records import table

READ_ONLY = ("search", "expand", "transcript", "wake-up", "status", "list")
GATED = ("skills install", "notes accept", "forget", "trust")
# Plain words and quoted text in which a shell expands nothing. No operator, redirection or substitution can match.
_WORD = r"""(?:[\w@%+=:,./-]|'[^']*'|"[^"$`\\!]*")++"""


def decide(payload: dict[str, Any]) -> dict[str, Any]:
    command = str(table(payload.get("tool_input")).get("command", "")).strip()
    if re.fullmatch(rf"daybook (?:{'|'.join(READ_ONLY)})(?: +{_WORD})*", command):
        decision, reason = "allow", "daybook only reads here"
    elif re.search(rf"\bdaybook\b[^\n;&|]*? (?:{'|'.join(GATED)})\b", command):
        decision, reason = "ask", "daybook leaves this decision to a person"
    else:
        return {}
    answer = {
        "hookEventName": "PreToolUse",
        "permissionDecision": decision,
        "permissionDecisionReason": reason,
    }
    return {"hookSpecificOutput": answer}
