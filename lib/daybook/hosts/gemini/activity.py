"""What Gemini CLI's model said and did. The log repeats a message each time that it grows."""

import re
from contextlib import suppress
from pathlib import Path, PurePosixPath

from daybook.common import files
from daybook.common.records import string
from daybook.hosts import rows, tools
from daybook.hosts.gemini import storage, words
from daybook.hosts.turn import RawStep, RawTurn, Row

_ENDED = ("success", "error", "cancelled")
_REFUSED = ("Reason: User denied execution", "Reason: User did not allow tool call")
_NOT_RUN = r"Tool execution (?:for .* )?(?:denied|blocked)|Tool \S+ not found"
_PLAN_FEEDBACK = "Plan rejected. User feedback: "
_PLAN_PLACE = r"(?m)^The (?:approved implementation )?plan is stored at: (.+\.md)$"
_OWN_FILE = r"[^\n]*[/\\]\.gemini[/\\]tmp[/\\]"  # a plan or a note, which is not the project's


class Activity:
    def __init__(self, turn: RawTurn, tasks: dict[str, str], subagents: Path | None) -> None:
        self._turn = turn
        self._tasks = tasks
        self._subagents = subagents  # the folder of their logs
        self._seen: set[str] = set()  # messages and calls
        self._ended: set[str] = set()
        self._plans: dict[str, str] = {}  # by file name

    def add(self, message: Row) -> None:
        text = words.text_of(message.get("content"))
        if text and self._is_new(message) and not text.startswith(words.INTERRUPTED):
            self._turn.say(text)
        for call in rows.blocks(message.get("toolCalls")):
            call_id = string(call.get("id"))
            if self._is_new(call):
                tools.record_call(self._turn, call_id, call.get("name"), call.get("args"))
            if call.get("status") in _ENDED and call_id not in self._ended:
                self._ended.add(call_id)
                self._end(call_id, call)

    def _is_new(self, item: Row) -> bool:
        name = string(item.get("id"))
        is_new = not name or name not in self._seen
        self._seen.add(name)
        return is_new

    def _end(self, call_id: str, call: Row) -> None:
        turn, result = self._turn, words.result_of(call)
        self._turn.delegated += self._subagent_steps(string(call.get("agentId")))
        if call["status"] == "success":
            self._success(call_id, string(call.get("name")), rows.table(call.get("args")), result)
        elif call["status"] == "cancelled" and any(sign in result for sign in _REFUSED):
            turn.refuse(call_id, "", "a plan" if call.get("name") == "exit_plan_mode" else "")
        else:
            turn.result(call_id, result, failed=True)
            if call["status"] == "cancelled" or re.match(_NOT_RUN, result):
                turn.not_run(call_id)

    def _success(self, call_id: str, name: str, given: Row, result: str) -> None:
        turn = self._turn
        if name == "run_shell_command":
            turn.result(call_id, words.printed(result), words.has_failed(result))
        elif name == "ask_user":
            self._answers(call_id, result)
        elif name == "exit_plan_mode":
            self._verdict(call_id, result)
        elif name.startswith("tracker_"):
            turn.drop(call_id)
            self._track(name, given, result)
        elif name in ("write_file", "replace") and re.match(_OWN_FILE, result):
            turn.drop(call_id)
            self._write_plan(given)
        else:
            turn.result(call_id, result, failed=False)

    def _answers(self, call_id: str, result: str) -> None:
        by_number = rows.table(rows.table(result).get("answers"))
        if by_number:
            asked = enumerate(self._turn.questions(call_id))
            answers = {question: string(by_number.get(str(n))) for n, question in asked}
            self._turn.answer(call_id, answers)

    def _write_plan(self, given: Row) -> None:
        name = _file_name(string(given.get("file_path")))
        if "content" in given:
            self._plans[name] = string(given["content"])
        elif name in self._plans:
            old, new = string(given.get("old_string")), string(given.get("new_string"))
            self._plans[name] = self._plans[name].replace(old, new, 1)

    def _verdict(self, call_id: str, result: str) -> None:
        plan = self._plan("".join(re.findall(_PLAN_PLACE, result)[-1:]))
        if result.startswith("Plan approved"):
            self._turn.plan = f"{self._turn.plan}\n\n{plan}".strip()
            self._turn.drop(call_id)
        elif result.startswith("Plan rejected"):
            said = result.partition(_PLAN_FEEDBACK)[2].rpartition("\n\nThe plan is stored at")[0]
            self._turn.refuse(call_id, said, tools.plan_title(plan))

    def _plan(self, path: str) -> str:
        """As this turn wrote it, or else as the file is now."""
        if _file_name(path) in self._plans:
            return self._plans[_file_name(path)]
        with suppress(OSError, files.UnreadableError):
            return files.read(Path(path)).text if path else ""
        return ""

    def _track(self, name: str, given: Row, result: str) -> None:
        number = string(given.get("id"))
        if created := re.match(r"Created task (\w+): (.+)", result):
            self._tasks[created[1]] = created[2]
        elif name == "tracker_update_task" and number in self._tasks:
            self._tasks[number] = string(given.get("title")) or self._tasks[number]
            if given.get("status") == "closed":
                del self._tasks[number]
        else:
            return
        self._turn.open_items = list(self._tasks.values())

    def _subagent_steps(self, agent: str) -> list[RawStep]:
        if not self._subagents or not re.fullmatch(r"[\w-]+", agent):
            return []
        work = RawTurn(agent, "", None)
        activity = Activity(work, {}, None)  # a subagent cannot start another
        for _, row in storage.log(self._subagents / f"{agent}.jsonl", 0, (b'"toolCalls"',)):
            activity.add(row)
        return work.steps


def _file_name(path: str) -> str:
    return PurePosixPath(path.replace("\\", "/")).name
