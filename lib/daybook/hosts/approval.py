"""The answer of a hook that a host runs before one of the agent's shell commands."""

import shlex

from daybook.common import paths
from daybook.common.records import string, table
from daybook.hosts import verbs
from daybook.hosts.turn import Row


def decide(payload: Row) -> dict[str, str]:
    """Empty where the host's own rules should decide."""
    command = string(table(payload.get("tool_input")).get("command")).strip()
    if verbs.needs_nobody(_by_name(command)):
        return _decision("allow", "daybook only reads here, or saves what the user said")
    if verbs.needs_a_person(command):
        return _decision("ask", "daybook leaves this decision to a person")
    return {}


def _by_name(command: str) -> str:
    """Where PATH lacks daybook, the skills give the launcher's whole path."""
    spelling = shlex.quote(paths.launcher().as_posix())
    if command.startswith(f"{spelling} "):
        return f"daybook{command.removeprefix(spelling)}"
    return command


def _decision(decision: str, reason: str) -> dict[str, str]:
    return {"permissionDecision": decision, "permissionDecisionReason": reason}
