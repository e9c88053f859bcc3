"""What the agent did in one turn, from the rows of a Codex rollout.

Newer rollouts describe each finished item. Older ones hold only the model's own messages.
"""

import re

from daybook.common.records import string
from daybook.hosts import rows, tools
from daybook.hosts.codex import words
from daybook.hosts.turn import RUN, RawStep, RawTurn, Row

_CALLS = ("function_call", "custom_tool_call")
_OUTPUTS = ("function_call_output", "custom_tool_call_output")
_HEADER_LENGTH = 300  # an output begins with the host's own lines
_DECLINED = r'(?:exec command|patch) rejected by user$|Rejected\(\\?"rejected by user\\?"\)'


class Activity:
    def __init__(self, turn: RawTurn, is_itemised: bool) -> None:
        self.turn = turn
        self.is_itemised = is_itemised  # then the model's own messages mostly repeat the items
        self.proposed_plan = ""
        self.subagents: dict[str, bool] = {}  # each one's thread, and whether it is still running
        self._calls: dict[str, Row] = {}
        self._processes: dict[str, str] = {}  # the call that started each one that is running

    def add(self, payload: Row) -> None:
        kind = payload.get("type")
        if kind == "item_completed":
            self._item(rows.table(payload.get("item")))
        elif kind in _CALLS:
            self._call(payload)
        elif kind in _OUTPUTS:
            self._output(payload)
        elif kind == "message" and payload.get("role") == "assistant" and not self.is_itemised:
            self._say(rows.text(payload.get("content")))
        elif kind == rows.OVERSIZE:
            self.turn.steps.append(tools.oversize())

    def _say(self, text: str) -> None:
        if not (self.proposed_plan and self.proposed_plan in text):
            self.turn.say(words.reply(text))
        elif rest := words.reply(text.replace(self.proposed_plan, "")):
            self.turn.say(rest)
        if "<proposed_plan>" in text:
            plan = text.partition("<proposed_plan>")[2].partition("</proposed_plan>")[0]
            self.proposed_plan = plan.strip()

    def _item(self, item: Row) -> None:
        kind = item.get("type")
        if kind == "Plan":
            plan = string(item.get("text")).strip()
            if plan != self.proposed_plan:
                self.turn.say(plan)
            self.proposed_plan = plan
        elif kind == "SubAgentActivity":
            thread = string(item.get("agent_thread_id"))
            self.subagents[thread] = item.get("kind") != "completed"
        elif not self.is_itemised:
            return
        elif kind == "AgentMessage" and item.get("delivery") != "async":
            self._say(rows.text(item.get("content")))
        elif kind == "CommandExecution":
            self._finished(item, [RawStep(RUN, tools.shell_text(item.get("command")))])
        elif kind == "FileChange":
            changes = rows.table(item.get("changes"))
            self._finished(item, [tools.edit(path, _written(changes[path])) for path in changes])

    def _finished(self, item: Row, steps: list[RawStep]) -> None:
        self.turn.call("item", steps)
        if item.get("status") == "declined":
            self.turn.refuse("item", "")  # Codex has the user give a reason as the next prompt
        else:
            failed = item.get("status") == "failed" or bool(item.get("exit_code"))
            self.turn.result("item", string(item.get("aggregated_output")), failed)

    def _call(self, call: Row) -> None:
        call_id, name = string(call.get("call_id")), string(call.get("name"))
        arguments = call.get("arguments") or call.get("input")
        self._calls[call_id] = call
        if name == "request_user_input_async":
            asked = rows.blocks(rows.table(arguments).get("questions"))
            for title in (string(question.get("title")) for question in asked):
                self.turn.ask(title, [title])  # its answer names the question, and not the call
        elif name == "exec" and self.is_itemised:
            tools.record_task_list(self.turn, words.tasks_in_script(string(arguments)))
        elif name in ("request_user_input", "update_plan"):
            tools.record_call(self.turn, call_id, name, arguments)
        elif not self.is_itemised and name != "write_stdin":
            self.turn.call(call_id, tools.steps(name, arguments))

    def _output(self, payload: Row) -> None:
        call_id = string(payload.get("call_id"))
        call = self._calls.get(call_id, {})
        name, arguments = call.get("name"), rows.table(call.get("arguments"))
        wrapped = rows.table(payload.get("output"))
        if name == "request_user_input":
            if "answers" in wrapped:
                self.turn.answer(call_id, words.answers(arguments, wrapped))
            return
        if name in ("spawn_agent", "send_input"):
            self.subagents[string(wrapped.get("agent_id") or arguments.get("target"))] = False
        if self.is_itemised:
            return
        if name == "write_stdin":  # it brings more output of a command that was still running
            call_id = self._processes.get(str(arguments.get("session_id")), "")
        self._result(call_id, wrapped, rows.text(payload.get("output")))

    def _result(self, call_id: str, wrapped: Row, text: str) -> None:
        output = string(wrapped.get("output")) or text
        header = output[:_HEADER_LENGTH]
        if "rejected by user" in header and re.search(_DECLINED, header):
            self.turn.refuse(call_id, "")
            return
        exited = re.search(r"(?:Exit code:|exited with code) (\d+)", header)
        running = re.search(r"Process running with session ID (\d+)", header)
        if exited or running:
            output = output.partition("Output:\n")[2]
        code = rows.table(wrapped.get("metadata")).get("exit_code") or (exited and int(exited[1]))
        finished = not running and not header.startswith("aborted by user")
        self.turn.more_output(call_id, output, failed=bool(code), finished=finished)
        if running:
            self._processes[running[1]] = call_id


def _written(change: object) -> str:
    fields = rows.table(change)
    return string(fields.get("content") or fields.get("unified_diff"))
