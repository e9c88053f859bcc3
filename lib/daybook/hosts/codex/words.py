"""Telling the user's words from what Codex writes around them, or in their name."""

import json
import re
from typing import NamedTuple

from daybook.common.records import string, strings
from daybook.hosts import rows
from daybook.hosts.turn import Row

_INJECTED = (
    "# AGENTS.md instructions",
    "<environment_context>",
    "<user_instructions>",
    "<skill>",
    "<turn_aborted>",
    "<user_shell_command>",
    "<user_action>",
    "<subagent_notification>",
    "<hook_prompt",
    "<codex_internal_context",
    "<codex_delegation>",
    "<recommended_plugins>",
    "<heartbeat>",
)
_CONTEXT_OPENINGS = (
    "# Context from my IDE setup:",
    "# Files mentioned by the user:",
    "# Selected text:",
    "# Review findings:",
    "# Diff comments:",
    "<in-app-browser-context",
)
_REQUEST = r"(?m)^## My request(?: for Codex)?:[ \t]*"
_IMAGE_TAG = r"(?m)^(?:<image(?: name=[^\n]*)?>|</image>)$\n?"
_QUESTION_REPLY = "send_user_message_question_reply"
APPROVAL = "Implement the plan."
_PLAN_FILE = r"Read the approved plan at (.+) and implement it\."
_PLAN_OPENINGS = ("PLEASE IMPLEMENT THIS PLAN:", "A previous agent produced the plan below")
OWN_OPENINGS = (*_INJECTED, *_CONTEXT_OPENINGS, *_PLAN_OPENINGS, APPROVAL, "Read the approved plan")
_OTHER_CHOICE = "None of the above"
_NOTE = "user_note: "

_JS_STRING = r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`)"""
_JS_FIELD = rf"""["']?(step|status)["']?\s*:\s*({_JS_STRING})"""


class Said(NamedTuple):
    text: str = ""  # the user's own
    answers: tuple[tuple[str, str], ...] = ()  # each question, with its answer
    approves: bool = False  # the plan that was proposed last, unless one of these gives another
    plan: str = ""
    plan_file: str = ""

    @property
    def is_empty(self) -> bool:
        return self == Said()


def read(text: str) -> Said:
    """A text in the user's role."""
    text = text.strip()
    if "<image" in text:
        text = re.sub(_IMAGE_TAG, "", text).strip()
    if text.startswith(_CONTEXT_OPENINGS):
        text = re.split(_REQUEST, text, maxsplit=1)[-1].strip() or "[attachment]"
    if text.startswith(_INJECTED):
        return Said()
    if text.startswith(f"<{_QUESTION_REPLY}>"):
        return Said(answers=_replies(_inside(text, _QUESTION_REPLY)))
    if text.startswith("<realtime_delegation>"):
        return Said(_inside(text, "input"))
    return _approval(text) or Said(text)


def _inside(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0].strip()


def _approval(text: str) -> Said | None:
    if text == APPROVAL:
        return Said(approves=True)
    if text.startswith(_PLAN_OPENINGS):
        return Said(approves=True, plan=text.partition("\n")[2].strip())
    if text.startswith("Read the approved plan") and (named := re.fullmatch(_PLAN_FILE, text)):
        return Said(approves=True, plan_file=named[1])
    return None


def _replies(listing: str) -> tuple[tuple[str, str], ...]:
    replies = rows.blocks(rows.table(f'{{"replies": {listing}}}').get("replies"))
    return tuple((string(item.get("question")), string(item.get("answer"))) for item in replies)


def reply(text: str) -> str:
    """What the agent said, without the marks that only the host reads."""
    text = rows.without(text, "oai-mem-citation")
    return text.replace("<proposed_plan>", "").replace("</proposed_plan>", "").strip()


def answers(arguments: Row, output: Row) -> dict[str, str]:
    """By question, from a call of request_user_input and its output."""
    given = rows.table(output.get("answers"))
    found = {}
    for question in rows.blocks(arguments.get("questions")):
        chosen = strings(rows.table(given.get(string(question.get("id")))).get("answers"))
        if len(chosen) > 1:
            chosen = tuple(choice for choice in chosen if choice != _OTHER_CHOICE)
        own_words = [choice.removeprefix(_NOTE) for choice in chosen]
        found[string(question.get("question"))] = "; ".join(own_words)
    return found


def tasks_in_script(script: str) -> list[Row] | None:
    """Newer models call their tools from JavaScript, and no other row shows the task list."""
    _, called, call = script.rpartition("tools.update_plan(")
    if not called:
        return None
    fields = re.findall(_JS_FIELD, call) or re.findall(_JS_FIELD, script)
    steps = [_literal(value) for name, value in fields if name == "step"]
    statuses = [_literal(value) for name, value in fields if name == "status"]
    if not steps or len(steps) != len(statuses):  # it is computed, so it cannot be read
        return None
    return [{"step": step, "status": status} for step, status in zip(steps, statuses, strict=True)]


def _literal(source: str) -> str:
    try:
        return string(json.loads(source))
    except ValueError:
        return re.sub(r"\\(.)", r"\1", source[1:-1])
