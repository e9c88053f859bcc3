"""What Copilot CLI's model said and did, and what the user answered it."""

import re

from daybook.common.records import items, string
from daybook.hosts import rows, tools
from daybook.hosts.copilot import words
from daybook.hosts.turn import EDIT, RawTurn, Row

_SHELLS = ("bash", "powershell")
_SHELL_READERS = ("read_bash", "read_powershell", "write_bash", "write_powershell")
_OLD_EDITOR = "str_replace_editor"  # one tool for viewing, creating and editing
_OWN_FILE = r"[/\\]session-state[/\\][0-9a-f-]{36}[/\\]"  # such as a plan: not the project's
_ANSWERED = r"User (?:responded|selected):\s*"


class Activity:
    def __init__(self, turn: RawTurn, tasks: dict[str, str]) -> None:
        self._turn = turn
        self._tasks = tasks
        self._calls: dict[str, tuple[str, Row]] = {}  # each one's tool and arguments
        self._running: dict[str, str] = {}  # the call that each shell in the background began with

    def add(self, kind: object, data: Row) -> None:
        if kind == "assistant.message":
            self._turn.say(string(data.get("content")))
            for request in rows.blocks(data.get("toolRequests")):
                self._call(request)
        elif kind == "tool.execution_complete":
            self._end(string(data.get("toolCallId")), data)
        elif kind == "human_response.recorded":
            self._response(string(data.get("toolCallId")), rows.table(data.get("response")))

    def _call(self, request: Row) -> None:
        turn, call_id = self._turn, string(request.get("toolCallId"))
        name, given = string(request.get("name")), rows.table(request.get("arguments"))
        if name == _OLD_EDITOR:
            name = "view" if given.get("command") == "view" else "edit"
        self._calls[call_id] = (name, given)
        if name == "ask_user":
            turn.ask(call_id, [string(given.get("message") or given.get("question"))])
        elif name == "task_complete":
            turn.say(string(given.get("summary")))
        elif name not in _SHELL_READERS:
            steps = tools.steps(name, request.get("arguments"))
            own = [step for step in steps if step.kind == EDIT and re.search(_OWN_FILE, step.text)]
            turn.call(call_id, [step for step in steps if step not in own])

    def _end(self, call_id: str, data: Row) -> None:
        if data.get("success") is False:
            self._failure(call_id, rows.table(data.get("error")))
            return
        turn, (name, given) = self._turn, self._calls.get(call_id, ("", {}))
        text = words.without_context(string(rows.table(data.get("result")).get("content")))
        if name in _SHELLS:
            self._output(call_id, text)
        elif name in _SHELL_READERS:
            self._output(self._running.pop(string(given.get("shellId")), ""), text)
        elif name == "ask_user" and (opening := re.match(_ANSWERED, text)):
            turn.answer(call_id, dict.fromkeys(turn.questions(call_id), text[opening.end() :]))
        elif name == "sql" and self._changes_tasks(string(given.get("query"))):
            turn.drop(call_id)
        else:
            turn.result(call_id, text, failed=False)

    def _failure(self, call_id: str, error: Row) -> None:
        message = words.without_context(string(error.get("message")))
        reason = words.refusal(message)
        if reason is not None:
            self._turn.refuse(call_id, reason)
            return
        self._turn.result(call_id, message, failed=True)
        if error.get("code") in ("denied", "rejected"):
            self._turn.not_run(call_id)

    def _output(self, call_id: str, text: str) -> None:
        output, failed, running = words.result(text)
        self._turn.more_output(call_id, output, failed=failed, finished=not running)
        if running:
            self._running[running] = call_id

    def _changes_tasks(self, query: str) -> bool:
        if "todos" not in query.lower():
            return False
        from daybook.hosts.copilot import tasks  # it brings SQLite, which most turns do without

        left = tasks.after(query, self._tasks)
        if left is None:
            return False
        self._tasks.clear()
        self._tasks |= left
        self._turn.open_items = list(left.values())
        return True

    def _response(self, call_id: str, response: Row) -> None:
        turn = self._turn
        plan = string(response.get("planContent") or response.get("summary"))
        if response.get("responseKind") != "exit_plan_mode":
            if answers := _answers(response):
                turn.answer(call_id, answers)
        elif response.get("approved"):
            turn.plan = f"{turn.plan}\n\n{plan}".strip()
            turn.drop(call_id)
        else:
            turn.refuse(call_id, string(response.get("feedback")), tools.plan_title(plan))


def _answers(response: Row) -> dict[str, str]:
    """By question. A form has one message, and a title for each of its fields."""
    message, given = string(response.get("message")), rows.table(response.get("content"))
    fields = rows.table(rows.table(response.get("requestedSchema")).get("properties"))
    answers = {}
    for name, value in given.items():
        title = string(rows.table(fields.get(name)).get("title")) or name
        question = message if len(fields) == 1 else f"{message} ({title})"
        answers[question] = "; ".join(map(_in_words, items(value) or [value]))
    return answers


def _in_words(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value) if isinstance(value, str | int | float) else ""
