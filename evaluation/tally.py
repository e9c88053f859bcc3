"""What a transcript holds, counted from its raw rows.

This is the yardstick for daybook's readers, so it shares no code with them.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

Row = dict[str, Any]

PROMPT = "prompts"
ADDED = "mid-turn messages"
ANSWER = "answers with their questions"
REFUSAL = "reasons for refusals"
PLAN = "approved plans"
OPEN = "tasks open at a turn's end"
COMMIT = "commits"
HOST = "host-written texts"

_HOST_TEXT = re.compile(
    r"<(local-command-\w+|bash-std\w+|task-notification|ide_\w+|system-reminder)>"
    r"|\[Request interrupted by user|Operation stopped by hook: "
)
_NO_ANSWER = "No response requested."
_PLAN_OPENING = "Implement the following plan:"
_PLAN_CLOSING = "If you need specific details from before exiting plan mode"
_REASON = re.compile(r"the user said:\n|the following reason for the rejection:")
_REASON_CLOSING = "\n\nNote: The user's next message may contain"
_REQUEST = re.compile(r"^## My request for \w+:$", re.M)

_GIT = re.compile(r"\bgit(?: +-[Cc] +\S+)* +(commit|cherry-pick|revert|rebase)\b")
_COMMIT_LINE = re.compile(r"^\[[^\]\n]+ ([0-9a-f]{7,})\] (.+)", re.M)
_QUIET = re.compile(r"\bcommit\b[^\n]*? (?:-q|--quiet)\b")
_SUBJECT = re.compile(
    r"""[^\n]*?(?:<<-? ?['"]?\w+[^\n]*\n(.+)|-a?m (["'])(?!\$\()(.+?)(?:\2|\n))"""
)


class Item(NamedTuple):
    kind: str
    text: str
    place: str  # the row or turn that holds it, which a fork repeats
    detail: str = ""  # an answer's question, or a commit's hash
    excluded: str = ""  # why the journal need not have it


class Tally:
    """The items of one session, and the steps that both transcript formats share."""

    def __init__(self, session: str) -> None:
        self.session = session
        self.items: list[Item] = []
        self.place = ""
        self.tasks: dict[str, tuple[str, str]] = {}  # id: (subject, status)
        self.tasks_changed = False
        self.unanswered: int | None = None  # the last prompt's index, until the agent answers

    def add(self, kind: str, text: str, detail: str = "", excluded: str = "") -> None:
        if text.strip():
            self.items.append(Item(kind, text.strip(), self.place, detail, excluded))

    def exclude(self, index: int, why: str) -> None:
        self.items[index] = self.items[index]._replace(excluded=why)

    def prompt(self, kind: str, text: str, replaces_last: bool = False) -> None:
        if not text.strip():
            return
        self.end_turn()
        if self.unanswered is not None:
            if text.strip().startswith(self.items[self.unanswered].text):
                self.exclude(self.unanswered, "got no answer, and was sent again")
            elif replaces_last:
                self.exclude(self.unanswered, "got no answer, and was rewritten")
        self.unanswered = len(self.items)
        self.add(kind, text)

    def set_tasks(self, tasks: list[Row], subject: str) -> None:
        self.tasks = {task[subject]: (task[subject], task["status"]) for task in tasks}
        self.tasks_changed = True

    def end_turn(self) -> None:
        why = "" if self.tasks_changed else "the turn did not touch the list"
        for subject, status in self.tasks.values():
            if status in ("pending", "in_progress"):
                self.add(OPEN, subject, excluded=why)
        self.tasks_changed = False

    def commits(self, command: str, output: str, succeeded: bool) -> None:
        calls = list(_GIT.finditer(command))
        if not calls:
            return
        only_rebase = all(call[1] == "rebase" for call in calls)
        why = "replayed by a rebase" if only_rebase else ""
        for sha, subject in _COMMIT_LINE.findall(output):
            self.add(COMMIT, subject, sha, why)
        if not succeeded:
            return
        for call in calls:
            self.quiet_commit(command[call.start(1) :], output)

    def quiet_commit(self, command: str, output: str) -> None:
        """Git prints nothing, so only a log that follows can show the hash."""
        message = _SUBJECT.match(command)
        if not message or not _QUIET.match(command):
            return
        subject = message[1] or message[3]
        logged = re.search(rf"^([0-9a-f]{{7,}}) {re.escape(subject)}$", output, re.M)
        self.add(COMMIT, subject, logged[1] if logged else "")


class Messages(Tally):
    """A transcript of `user` and `assistant` rows."""

    def __init__(self, session: str) -> None:
        super().__init__(session)
        self.calls: dict[str, Row] = {}
        self.prompt_parent: str | None = None
        self.command = ""  # a slash command, until it is clear who answers it
        self.queue: list[Row] = []

    def read(self, rows: list[Row]) -> None:
        attached = {_text(row.get("attachment", {}).get("prompt")) for row in rows}
        for row in rows:
            if row.get("isSidechain"):
                self.add(HOST, _text(row.get("message", {}).get("content")))
            elif row.get("type") == "queue-operation":
                self.queue_operation(row, attached)
            elif row.get("type") == "attachment":
                self.attachment(row)
            elif row.get("type") == "assistant":
                self.assistant(row)
            elif row.get("type") == "user":
                self.user(row)
        self.drop_command()

    def queue_operation(self, row: Row, attached: set[str]) -> None:
        """Some versions hand a queued message to the agent and write no other row for it."""
        if row["operation"] == "enqueue":
            self.queue.append(row)
            return
        if not self.queue:
            return
        queued = self.queue.pop(0)
        text = _text(queued.get("content"))
        if row["operation"] != "remove" or text in attached or _HOST_TEXT.match(text):
            return
        self.place = queued["timestamp"]
        self.add(ADDED, text)

    def attachment(self, row: Row) -> None:
        attachment = row["attachment"]
        if attachment["type"] != "queued_command":
            return
        self.place = row["uuid"]
        origin = attachment.get("origin", {}).get("kind", "human")
        typed = attachment.get("commandMode") == "prompt" and origin == "human"
        self.add(ADDED if typed else HOST, _text(attachment["prompt"]))

    def assistant(self, row: Row) -> None:
        message = row["message"]
        calls = [block for block in _blocks(message["content"]) if block["type"] == "tool_use"]
        silent = not calls and _text(message["content"]).strip() in ("", _NO_ANSWER)
        if silent or message.get("model") == "<synthetic>":
            return
        if self.command:
            self.prompt(PROMPT, self.command)
            self.command = ""
        self.unanswered = None
        self.calls.update({call["id"]: call for call in calls})

    def user(self, row: Row) -> None:
        blocks = _blocks(row["message"]["content"])
        results = [block for block in blocks if block["type"] == "tool_result"]
        by_host = row.get("isMeta") or row.get("isCompactSummary")
        typed = []
        for text in (block["text"] for block in blocks if block["type"] == "text"):
            if by_host or _HOST_TEXT.match(text.lstrip()):
                self.add(HOST, text)
            else:
                typed.append(text)
        # What the agent says next answers the notification, not an earlier command.
        if _text(blocks).startswith("<task-notification>"):
            self.drop_command()
        if results or typed:
            self.drop_command()
            self.place = row["uuid"]
        for result in results:
            self.result(result, row.get("toolUseResult"))
        if results:
            self.add(ADDED, "\n".join(typed))
        elif typed:
            self.typed("\n".join(typed), row.get("parentUuid"))

    def drop_command(self) -> None:
        self.add(PROMPT, self.command, excluded="a slash command that the host answers itself")
        self.command = ""

    def typed(self, text: str, parent: str | None) -> None:
        if text.startswith(("<command-name>", "<command-message>")):
            self.command = f"{_inside('command-name', text)} {_inside('command-args', text)}"
            self.add(HOST, text)
            return
        if text.startswith("<bash-input>"):
            command = "!" + _inside("bash-input", text)
            self.add(PROMPT, command, excluded="a shell command that the host runs itself")
            self.add(HOST, text)
            return
        replaces_last = parent == self.prompt_parent
        self.prompt_parent = parent
        if not text.startswith(_PLAN_OPENING):
            self.prompt(PROMPT, text, replaces_last)
            return
        plan, closing, rest = text.removeprefix(_PLAN_OPENING).partition(_PLAN_CLOSING)
        self.prompt(PLAN, plan, replaces_last)
        self.add(HOST, _PLAN_OPENING)
        self.add(HOST, closing + rest)

    def result(self, block: Row, details: object) -> None:
        call = self.calls.get(block["tool_use_id"], {})
        name, given = call.get("name"), call.get("input", {})
        output = _text(block.get("content"))
        if not isinstance(details, dict):
            details = {}
        failed = bool(block.get("is_error"))
        if failed and output.startswith("The user doesn't want to proceed"):
            self.refusal(output)
        elif name == "Bash":
            self.commits(given.get("command", ""), output, not failed)
        elif failed:
            return
        elif name == "AskUserQuestion":
            for question, answer in details.get("answers", {}).items():
                self.add(ANSWER, answer, question)
        elif name == "ExitPlanMode" and output.startswith("User has approved"):
            self.add(PLAN, details.get("plan") or given.get("plan", ""))
        elif name == "TodoWrite" and "todos" in given:
            self.set_tasks(given["todos"], "content")
        elif name == "TaskCreate" and "task" in details:
            self.tasks[details["task"]["id"]] = (given["subject"], "pending")
            self.tasks_changed = True
        elif name == "TaskUpdate" and given.get("taskId") in self.tasks:
            subject, status = self.tasks[given["taskId"]]
            updated = (given.get("subject", subject), given.get("status", status))
            self.tasks[given["taskId"]] = updated
            self.tasks_changed = True

    def refusal(self, output: str) -> None:
        output, closing, rest = output.partition(_REASON_CLOSING)
        opening, *reason = _REASON.split(output, maxsplit=1)
        self.add(HOST, opening)
        self.add(HOST, closing + rest)
        self.add(REFUSAL, "".join(reason))


class Rollout(Tally):
    """A transcript of rows with a `payload`."""

    def __init__(self, meta: Row) -> None:
        super().__init__(meta["id"])
        source = meta.get("source")
        self.subagent = isinstance(source, dict) and "subagent" in source
        self.prompted_turn = ""
        self.turn = ""
        self.calls: dict[str, Row] = {}
        self.running: dict[str, str] = {}  # commands that outlived their call, by process

    def read(self, rows: list[Row]) -> None:
        payloads = [row.get("payload", {}) for row in rows]
        typed = {each["message"] for each in payloads if each.get("type") == "user_message"}
        for row, payload in zip(rows, payloads, strict=True):
            kind = payload.get("type")
            if kind == "message" and payload["role"] == "user":
                for block in payload["content"]:
                    text = block.get("text", "")
                    if self.subagent or text not in typed:
                        self.add(HOST, text)
            elif self.subagent:
                continue
            # A torn line can swallow the start of a turn, whose context still names it.
            elif kind == "task_started" or row.get("type") == "turn_context":
                self.turn = payload.get("turn_id", self.turn)
            elif kind == "user_message":
                self.message(payload["message"], row["timestamp"])
            elif kind == "agent_message":
                self.unanswered = None
            elif kind == "function_call":
                self.unanswered = None
                self.calls[payload["call_id"]] = payload
            elif kind == "function_call_output" and payload["call_id"] in self.calls:
                self.result(self.calls[payload["call_id"]], _text(payload["output"]))

    def message(self, text: str, timestamp: str) -> None:
        *wrapper, text = _REQUEST.split(text, maxsplit=1)
        self.add(HOST, "".join(wrapper))
        if self.turn and self.turn == self.prompted_turn:
            self.add(ADDED, text)
            return
        self.prompted_turn = self.turn
        self.place = self.turn or timestamp
        self.prompt(PROMPT, text)

    def result(self, call: Row, output: str) -> None:
        given = _object(call["arguments"])
        if call["name"] == "update_plan":
            self.set_tasks(given.get("plan", []), "step")
        elif call["name"] == "request_user_input":
            answers = _object(output).get("answers", {})
            for question in given.get("questions", []):
                chosen = answers.get(question["id"], {}).get("answers", [])
                self.add(ANSWER, ", ".join(chosen), question["question"])
        elif call["name"] in ("exec_command", "write_stdin"):
            command = given.get("cmd") or self.running.get(str(given.get("session_id")), "")
            if process := re.search(r"Process running with session ID (\d+)", output):
                self.running[process[1]] = command
            self.commits(command, output, "Process exited with code 0" in output)


def _blocks(content: str | list[Row] | None) -> list[Row]:
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return content or []


def _text(content: str | list[Row] | None) -> str:
    return "\n".join(block["text"] for block in _blocks(content) if "text" in block)


def _inside(tag: str, text: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0]


def _object(text: str) -> Row:
    """Real transcripts have torn lines, which hold nothing that can be counted."""
    try:
        return dict(json.loads(text))
    except ValueError:
        return {}


def _rows(path: Path) -> Iterator[Row]:
    with path.open(encoding="utf-8") as lines:
        yield from filter(None, map(_object, lines))


def read(path: Path) -> Tally:
    rows = list(_rows(path))
    tally: Messages | Rollout
    if rows and rows[0].get("type") == "session_meta":
        tally = Rollout(rows[0]["payload"])
    else:
        sessions = (row["sessionId"] for row in reversed(rows) if "sessionId" in row)
        tally = Messages(next(sessions, path.stem))
    tally.read(rows)
    tally.end_turn()
    return tally
