"""From the rows of a Claude Code transcript to turns."""

import re
from collections.abc import Iterator
from pathlib import Path

from daybook.common import accounts
from daybook.common.records import string
from daybook.hosts import rows, tools
from daybook.hosts.claude_code import words
from daybook.hosts.trail import Trail
from daybook.hosts.turn import EDIT, Conversation, Position, RawStep, RawTurn, Row

_WANTED = (
    *(b'"user"', b'"assistant"', b'"queued_command"', b'"queue-operation"'),
    *(b'"ai-title"', b'"custom-title"', b'"away_summary"'),
)
_NO_PARENT = "first"  # the mark of a prompt that begins the conversation
_SUBAGENT_TOOLS = ("Agent", "Task")
_NOT_RUN = ("Permission ", "[Tool call skipped", "<tool_use_error>Cancelled")
_PLAN_APPROVED = "User has approved"
_SUBAGENT_DEPTH = 4
_HEADLESS = "sdk-cli"  # `claude -p`. Editors in which a person types use the other SDK entrypoints


class Reader:
    def __init__(self, conversation: Conversation, start: Position) -> None:
        self._conversation = conversation
        self._start = rows.resumed(conversation.path, start)
        self._trail = Trail(conversation.host, self._start)
        self._turn: RawTurn | None = None
        self._calls: dict[str, Row] = {}  # the current turn's, by id
        self._subagents: list[str] = []
        self._inline = RawTurn("", "", None)  # subagents' rows that stand in this same file
        self._queue: list[str] = []
        self._handed_over: list[str] = []  # messages from the queue that no attachment has shown
        self._rewound: list[str] = []
        self._is_chained = False  # whether rows name their parents
        self._accounts: dict[str, str] = {}  # a title can come before the first prompt

    def turns(self) -> Iterator[RawTurn]:
        for offset, row in rows.jsonl(self._conversation.path, self._start.offset, _WANTED):
            if row.get("isSidechain") or row.get("type") == "progress":
                _subagent_row(self._inline, row)
            elif written := words.accounts_in(row):
                self._accounts |= written
            elif row.get("type") == "user":
                yield from self._user_row(offset, row)
            elif self._turn:
                self._other_row(self._turn, row)
        yield from self._finish()

    def _finish(self) -> Iterator[RawTurn]:
        if turn := self._turn:
            turn.takes_back += self._rewound
            turn.accounts, self._accounts = self._accounts, {}
            turn.delegated = list(self._inline.steps)
            for agent in dict.fromkeys(self._subagents):
                turn.delegated += _subagent_steps(Path(self._conversation.path), agent)
            turn.lift_reasons()
            yield turn
        self._calls, self._subagents, self._handed_over = {}, [], []
        self._inline = RawTurn("", "", None)

    def _other_row(self, turn: RawTurn, row: Row) -> None:
        kind = row.get("type")
        if kind == rows.OVERSIZE:
            turn.steps.append(tools.oversize())
        elif kind == "assistant":
            self._is_chained = bool(row.get("parentUuid"))
            self._accounts.pop(accounts.RECAP, None)  # the turn has gone on since
            for call in _assistant_row(turn, row):
                self._calls[string(call.get("id"))] = call
                self._update_task(turn, call)
        elif kind == "attachment":
            self._attachment(turn, rows.table(row.get("attachment")))
        elif kind == "queue-operation":
            self._queue_operation(turn, row)

    # What the user sent

    def _user_row(self, offset: int, row: Row) -> Iterator[RawTurn]:
        content = rows.blocks(rows.table(row.get("message")).get("content"))
        results = [block for block in content if block.get("type") == "tool_result"]
        said = self._said(row, content)
        if not results:
            self._notice_rewind(row)
            if said.text or said.plan:
                rewound, self._rewound = self._rewound, []
                yield from self._finish()
                self._begin(offset, row, said).takes_back = rewound
        if not self._turn:
            return
        if not results and (said != words.Said() or row.get("isMeta")):
            self._turn.aliases.add(string(row.get("promptId")))
        for block in results:
            self._result(self._turn, row, block)
        if results:  # a note that the user typed with an approval
            self._turn.user_says(said.text)
        elif said.resumes:
            self._turn.pause()

    def _said(self, row: Row, content: list[Row]) -> words.Said:
        text = rows.text(content)
        self._notice_finished_subagents(text)
        said = words.read(text)
        if plan := string(row.get("planContent")):
            return words.Said(string(row.get("planFeedback")), plan)
        if words.is_machines(row) and not said.plan:
            return words.Said(resumes=True)
        if row.get("isMeta"):
            return words.Said(resumes=said.resumes)
        if not text and any("source" in block for block in content):
            return words.Said("[image]")
        return said

    def _begin(self, offset: int, row: Row, said: words.Said) -> RawTurn:
        uuid = string(row.get("uuid")) or f"{self._conversation.session}:{offset}"
        key = string(row.get("turnPromptId")) or uuid  # a fork rewrites promptId, and not these
        turn = self._turn = RawTurn(key, said.text, rows.moment(row.get("timestamp")), turn=uuid)
        turn.plan = said.plan
        turn.is_scripted = row.get("entrypoint") == _HEADLESS
        if row.get("gitBranch") != "HEAD":
            turn.branch = string(row.get("gitBranch"))
        self._trail.begin(turn, offset, _parent(row))
        return turn

    def _notice_rewind(self, row: Row) -> None:
        """After a rewind, what the user sends hangs from the same row as the prompt taken back."""
        parent = _parent(row)
        if parent == _NO_PARENT and not self._is_chained:
            return
        if parent:
            self._rewound += self._trail.take_back(self._trail.turns_since(parent))

    def _attachment(self, turn: RawTurn, attachment: Row) -> None:
        if attachment.get("type") != "queued_command":
            return
        text = rows.text(attachment.get("prompt"))
        self._notice_finished_subagents(text)
        if words.is_machines(attachment) or attachment.get("isMeta"):
            if text in self._handed_over:
                turn.steps = [step for step in turn.steps if step.text != text.strip()]
        elif text in self._handed_over:
            self._handed_over.remove(text)
        elif words.read(text).resumes:
            turn.not_users.append(text.strip())
        else:
            turn.user_says(words.read(text).text)

    def _queue_operation(self, turn: RawTurn, row: Row) -> None:
        """Some versions show a message that was typed during a turn only here."""
        operation, text = row.get("operation"), string(row.get("content"))
        if operation == "enqueue":
            self._queue.append(text)
        elif operation == "popAll":
            self._queue.clear()
        elif self._queue:
            text = self._queue.pop(self._queue.index(text) if text in self._queue else 0)
            is_shown = "reason" in row or any(step.text == text.strip() for step in turn.steps)
            if words.read(text).resumes:
                turn.not_users.append(text.strip())
            elif operation == "remove" and not is_shown and not text.startswith("/"):
                self._handed_over.append(text)
                turn.user_says(words.read(text).text)

    # What came of a call

    def _result(self, turn: RawTurn, row: Row, block: Row) -> None:
        call_id = string(block.get("tool_use_id"))
        call = self._calls.get(call_id, {})
        name, given = call.get("name"), rows.table(call.get("input"))
        details = rows.table(row.get("toolUseResult"))
        output = _output(block)
        if block.get("is_error"):
            _failure(turn, call_id, call, output, string(row.get("userFeedback")))
            return
        if given.get("run_in_background") or details.get("backgroundTaskId"):
            turn.more_output(call_id, output, failed=False, finished=False)
        else:
            turn.result(call_id, output, failed=False)
        if name == "AskUserQuestion" or details.keys() >= {"questions", "answers"}:
            turn.answer(call_id, words.answers(turn.questions(call_id), details, output))
            turn.user_says(string(details.get("response")))
        elif name == "ExitPlanMode" and output.startswith(_PLAN_APPROVED):
            quoted = output.partition("## Approved Plan")[2].partition("\n")[2]
            plan = string(details.get("plan")) or string(given.get("plan")) or quoted
            turn.plan = f"{turn.plan}\n\n{plan}".strip()
            turn.drop(call_id)
        elif name == "TaskCreate":
            self._create_task(turn, call_id, given, details, output)
        elif name in _SUBAGENT_TOOLS and (agent := _agent_id(details, output)):
            self._subagents.append(agent)
            if details.get("isAsync"):
                self._trail.hold(agent, turn)

    def _notice_finished_subagents(self, text: str) -> None:
        if text.startswith("<task-notification>"):
            self._trail.release(text.partition("<task-id>")[2].partition("<")[0])

    def _create_task(
        self, turn: RawTurn, call_id: str, given: Row, details: Row, output: str
    ) -> None:
        task = rows.table(details.get("task"))
        number = task.get("id") or "".join(re.findall(r"^Task #(\w+)", output)) or call_id
        if subject := string(given.get("subject") or task.get("subject")):
            self._trail.tasks[str(number)] = subject
            turn.open_items = list(self._trail.tasks.values())

    def _update_task(self, turn: RawTurn, call: Row) -> None:
        given = rows.table(call.get("input"))
        number, tasks = str(given.get("taskId")), self._trail.tasks
        if call.get("name") != "TaskUpdate" or number not in tasks:
            return
        tasks[number] = string(given.get("subject")) or tasks[number]
        if given.get("status") in tools.CLOSED:
            del tasks[number]
        turn.open_items = list(tasks.values())


def _parent(row: Row) -> str:
    if "parentUuid" not in row:
        return ""
    return string(row["parentUuid"]) or _NO_PARENT


def _output(block: Row) -> str:
    return rows.without(rows.text(block.get("content")), "system-reminder").strip()


def _failure(turn: RawTurn, call_id: str, call: Row, output: str, feedback: str) -> None:
    reason = feedback or words.refusal(output)
    if reason is None:
        turn.result(call_id, output, failed=True)
        turn.answer(call_id, {})
        if output.startswith(_NOT_RUN):
            turn.not_run(call_id)
    elif call.get("name") != "ExitPlanMode":
        turn.refuse(call_id, reason)
    elif reason:  # without one it may be an approval: the host clears the context in this way
        plan = string(rows.table(call.get("input")).get("plan"))
        turn.refuse(call_id, reason, tools.plan_title(plan))


def _assistant_row(turn: RawTurn, row: Row) -> list[Row]:
    """Adds its steps to the turn, and returns its tool calls."""
    message = rows.table(row.get("message"))
    if row.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
        return []
    calls = []
    for block in rows.blocks(message.get("content")):
        if block.get("type") == "text" and block.get("text") != "No response requested.":
            turn.say(string(block.get("text")))
        elif block.get("type") == "tool_use":
            tools.record_call(turn, block.get("id"), block.get("name"), block.get("input"))
            calls.append(block)
            if turn.steps and _is_plan_file(turn.steps[-1]):
                turn.drop(block.get("id"))
    return calls


def _is_plan_file(step: RawStep) -> bool:
    """The host keeps plans in a folder of its own, so writing one changes nothing in a project."""
    return step.kind == EDIT and "/.claude/plans/" in step.text.replace("\\", "/")


def _agent_id(details: Row, output: str) -> str:
    agent = string(details.get("agentId")) or "".join(re.findall(r"(?m)^agentId: (\w+)", output))
    return agent if re.fullmatch(r"[\w-]+", agent) else ""


def _subagent_row(work: RawTurn, row: Row) -> None:
    if row.get("type") == "progress":
        row = rows.table(rows.table(row.get("data")).get("message"))
    if row.get("type") == "assistant":
        _assistant_row(work, row)
    for block in rows.blocks(rows.table(row.get("message")).get("content")):
        if block.get("type") != "tool_result":
            continue
        call_id, output = string(block.get("tool_use_id")), _output(block)
        if block.get("is_error"):
            _failure(work, call_id, {}, output, string(row.get("userFeedback")))
        else:
            work.result(call_id, output, failed=False)


def _subagent_steps(transcript: Path, agent: str, depth: int = 1) -> list[RawStep]:
    work = RawTurn(agent, "", None)
    nested = []
    folders = (transcript.parent / rows.stem(transcript) / "subagents", transcript.parent)
    for folder in folders:
        for _, row in rows.jsonl(folder / f"agent-{agent}.jsonl", 0, _WANTED):
            _subagent_row(work, row)
            child = _agent_id(rows.table(row.get("toolUseResult")), "")
            if child and depth < _SUBAGENT_DEPTH:
                nested += _subagent_steps(transcript, child, depth + 1)
    return work.steps + nested
