"""Telling the user's words from what Claude Code writes around them, or in their name."""

import re
from typing import NamedTuple

from daybook.common import accounts, sentences
from daybook.common.records import string, strings, table
from daybook.hosts import rows
from daybook.hosts.turn import Row

# No user wrote these, but the agent may go on with the same turn after one.
_RESUMPTIONS = (
    "<task-notification>",
    "<bash-input>",
    "Stop hook feedback:",
    "<teammate-message",
    "<agent-message",
    "<cross-session-message",
    "<coordinator-task>",
    "<webhook-payload>",
    "<channel ",
    "<tick>",
)
_NOISE = (
    "<local-command-",
    "<bash-std",
    "<bash-exit-code>",
    "[Request interrupted",
    "[This turn ended before it finished.]",
    "[Image: source: ",
    "Operation stopped by hook",
    "Caveat: The messages below",
)
_WRAPPERS = (
    "system-reminder",
    "system-note",
    "system_instruction",
    "ide_opened_file",
    "ide_selection",
    "ide_diagnostics",
    "new-diagnostics",
    "user-prompt-submit-hook",
    "launch-selected-element",
    "mobile-simulator-selected-element",
)
_PLAN_OPENING = "Implement the following plan:\n"
OWN_OPENINGS = (*_RESUMPTIONS, *_NOISE, _PLAN_OPENING)
_PASTE = r"(?s)\n?<pasted_content\b[^>\n]*>\n?(.*?)(?:\n?</pasted_content\b[^>\n]*>\n?|\Z)"
_PLAN_FEEDBACK = "\n\nUser feedback on this plan: "
_PLAN_ENDINGS = (
    "\nIf you need specific details from before exiting plan mode",
    "\nIf this plan can be broken down into multiple independent tasks",
)

_REFUSALS = ("The user doesn't want to ", "The agent proposed a plan that was rejected by the user")
_BEFORE_REASON = r"(?i)the user said:\s|the following reason for the rejection:\s"
_AFTER_REASON = "\n\nNote: The user's next message may contain"
_HOSTS_REASONS = ("The user wants to clarify these questions", "The user has indicated they have")
_ANSWER_OPENINGS = (
    "Your questions have been answered:",
    "User has answered your questions:",
    "The user answered:",
)
_AFTER_ANSWER = r'"(?: selected preview:| user notes:|, "|\. You can now|\. Read the|\.?\s*$)'
_RECAP_ENDING = "(disable recaps in /config)"
_AROUND_SUMMARY = (
    r"(?s)\A.*?\nSummary:\s"
    r"|\A.*?\n\n(?:<system-reminder>.*?</system-reminder>)?"  # the heading is up to the model
    r"|\n(?:If you need specific details|Please continue the con).*"
)
_NO_ANSWER = ("(notes only)", "(no option selected)")


class Said(NamedTuple):
    text: str = ""  # the user's own
    plan: str = ""  # one that they approved
    resumes: bool = False  # the host is waking the agent


def read(text: str) -> Said:
    """A text in the user's role."""
    text = rows.without(text, *_WRAPPERS).strip()
    if text.startswith(_RESUMPTIONS) or _is_task_record(text):
        return Said(resumes=True)
    if text.startswith(_NOISE):
        return Said()
    if text.startswith(_PLAN_OPENING):
        plan, _, feedback = text.removeprefix(_PLAN_OPENING).partition(_PLAN_FEEDBACK)
        return Said(_before_plan_ending(feedback), _before_plan_ending(plan))
    if text.startswith("<command-") and (name := re.search(r"<command-name>([^<]*)", text)):
        arguments = text.partition("<command-args>")[2].rpartition("</command-args>")[0]
        return Said(f"{name[1]} {arguments}".strip())
    if "<pasted_content" in text:
        text = re.sub(_PASTE, lambda found: sentences.fenced(found[1]), text).strip()
    return Said(text)


def _is_task_record(text: str) -> bool:
    """The host queues its background tasks among the user's messages, as JSON."""
    fields = table(text).keys() if text.startswith("{") else set[str]()
    return "task_id" in fields and not fields.isdisjoint(("task_type", "tool_use_id"))


def _before_plan_ending(text: str) -> str:
    for ending in _PLAN_ENDINGS:
        text = text.partition(ending)[0]
    return text.strip()


def accounts_in(row: Row) -> dict[str, str]:
    """By kind. Empty for a row of the conversation itself."""
    if row.get("type") == "custom-title":
        return {accounts.NAME: string(row.get("customTitle"))}
    if row.get("type") == "ai-title":
        return {accounts.TITLE: string(row.get("aiTitle"))}
    if row.get("subtype") == "away_summary":
        return {accounts.RECAP: string(row.get("content")).removesuffix(_RECAP_ENDING)}
    if row.get("isCompactSummary"):
        text = rows.text(rows.table(row.get("message")).get("content"))
        return {accounts.COMPACTION: re.sub(_AROUND_SUMMARY, "", text)}
    return {}


def is_machines(row: Row) -> bool:
    """Whether a row, or a queued message, is marked as not a person's."""
    if row.get("promptSource") == "system" or row.get("rowSource") == "harness":
        return True
    origin = rows.table(row.get("origin")).get("kind", "human")
    return bool(origin != "human" or row.get("commandMode", "prompt") != "prompt")


def refusal(output: str) -> str | None:
    """The user's reason, which may be empty. None if the user did not refuse the call."""
    if not output.startswith(_REFUSALS):
        return None
    pieces = re.split(_BEFORE_REASON, output, maxsplit=1)
    if len(pieces) == 1:
        return ""
    reason = pieces[1].partition(_AFTER_REASON)[0].strip()
    return "" if reason.startswith(_HOSTS_REASONS) else reason


def answers(questions: list[str], details: Row, output: str) -> dict[str, str]:
    """By question. Without the details of the result, its text is read."""
    given = rows.table(details.get("answers")) or _answers_in_text(questions, output)
    annotations = rows.table(details.get("annotations"))
    found = {}
    for question, answer in given.items():
        chosen = [answer] if isinstance(answer, str) else strings(answer)
        note = string(rows.table(annotations.get(question)).get("notes"))
        parts = [part for part in dict.fromkeys([*chosen, note]) if part and part not in _NO_ANSWER]
        found[question] = "; ".join(parts)
    return found


def _answers_in_text(questions: list[str], output: str) -> dict[str, str]:
    if not output.startswith(_ANSWER_OPENINGS):
        return {}
    found = {}
    for question in questions or re.findall(r'"([^"]+)"="', output):
        if rest := output.partition(f'"{question}"="')[2]:
            found[question] = re.split(_AFTER_ANSWER, rest, maxsplit=1)[0]
    return found
