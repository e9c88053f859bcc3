"""From the rows of a Codex rollout to turns."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from daybook.common import accounts, files
from daybook.common.records import string
from daybook.hosts import rows
from daybook.hosts.codex import words
from daybook.hosts.codex.activity import Activity
from daybook.hosts.trail import Trail
from daybook.hosts.turn import Conversation, Position, RawStep, RawTurn, Row, entry_id

_SHORT_HASH = 7
_OWN_WORK_BEGINS = "You are the newly spawned agent"  # before it, a fork repeats its parent
_BEFORE_SUMMARY = r"\AAnother language model started to solve.*\n"


class Reader:
    def __init__(self, conversation: Conversation, start: Position, home: Path) -> None:
        self._conversation = conversation
        self._start = rows.resumed(conversation.path, start)
        self._home = home
        self._trail = Trail(conversation.host, self._start)
        self._now: Activity | None = None
        self._task = ""  # the host's id of the turn that is under way
        self._task_offset = 0
        self._time: datetime | None = None
        self._git: Row = {}
        self._rewound: list[str] = []
        self._accounts: dict[str, str] = {}
        # The model's own record has the host's texts in the user's role too. An event that
        # repeats one shows it to be the user's, but the oldest rollouts have no events.
        self._unconfirmed: list[tuple[int, str]] = []
        self._has_events = False
        self._last_event = ("", False)  # its text, and whether it was an item

    def turns(self) -> Iterator[RawTurn]:
        for offset, row in rows.jsonl(self._conversation.path, self._start.offset):
            self._time = rows.moment(row.get("timestamp")) or self._time
            payload = rows.table(row.get("payload")) or row
            self._git = rows.table(payload.get("git")) or self._git
            if row.get("type") == "session_meta":
                self._rewound += self._reverted(row)
            elif row.get("type") == "turn_context":
                if (
                    payload.get("turn_id", self._task) != self._task
                ):  # the row that began it is torn
                    self._task = ""
            elif payload.get("type") == "task_started":
                self._start_task(string(payload.get("turn_id")), offset)
            elif row.get("type") == "compacted":
                summary = re.sub(_BEFORE_SUMMARY, "", string(payload.get("message")))
                self._accounts[accounts.COMPACTION] = summary
            elif payload.get("type") == "thread_name_updated":
                self._accounts[accounts.TITLE] = string(payload.get("thread_name"))
            else:
                yield from self._row(offset, payload)
        yield from self._accept_unconfirmed()
        if self._rewound and not self._now:  # nothing has been said since
            self._now = Activity(RawTurn("", "", self._time), is_itemised=False)
        self._accounts |= self._listed_title()
        yield from self._finish()

    def _listed_title(self) -> dict[str, str]:
        session = self._conversation.session
        listed = rows.jsonl(
            self._home / "session_index.jsonl", 0, (session.encode(errors="replace"),)
        )
        titles = [string(row.get("thread_name")) for _, row in listed if row.get("id") == session]
        return {accounts.TITLE: titles[-1]} if titles else {}

    def _start_task(self, task: str, offset: int) -> None:
        if task and task != self._task:
            self._task, self._task_offset = task, offset

    def _row(self, offset: int, payload: Row) -> Iterator[RawTurn]:
        kind, item = payload.get("type"), rows.table(payload.get("item"))
        if kind == "message" and payload.get("role") == "user":
            self._unconfirmed.append((offset, rows.text(payload.get("content"))))
        elif kind == "user_message":
            has_image = payload.get("images") or payload.get("local_images")
            text = string(payload.get("message")) or ("[image]" if has_image else "")
            yield from self._confirmed(offset, text, is_item=False)
        elif kind == "item_completed" and item.get("type") == "UserMessage":
            self._start_task(string(payload.get("turn_id")), offset)
            text = rows.text(item.get("content")) or "[image]"
            yield from self._confirmed(offset, text, is_item=True)
        elif kind == "thread_rolled_back" and isinstance(count := payload.get("num_turns"), int):
            yield from self._accept_unconfirmed()
            self._rewound += self._trail.take_back(count)
        elif kind in ("task_complete", "turn_aborted"):
            yield from self._accept_unconfirmed()
            if self._now and self._now.turn.last_words:
                self._now.turn.pause()
        else:
            if kind in ("message", "function_call", "custom_tool_call"):
                yield from self._accept_unconfirmed()
            if self._now and (self._now.is_itemised or self._is_under_way() or not self._task):
                self._now.add(payload)

    def _is_under_way(self) -> bool:
        return bool(self._now and self._task and self._now.turn.key == self._task)

    def _confirmed(self, offset: int, text: str, *, is_item: bool) -> Iterator[RawTurn]:
        is_twin = not self._unconfirmed and self._last_event == (text, not is_item)
        self._has_events, self._last_event = True, (text, is_item)
        if is_twin and self._now:  # some versions give each message in both forms
            self._now.is_itemised = True
            return
        if self._unconfirmed:
            offset = self._unconfirmed[-1][0]
        self._unconfirmed = []
        yield from self._user(offset, text, is_item=is_item)

    def _accept_unconfirmed(self) -> Iterator[RawTurn]:
        unconfirmed, self._unconfirmed = self._unconfirmed, []
        for offset, text in unconfirmed:
            if not self._has_events:
                yield from self._user(offset, text, is_item=False)

    def _user(self, offset: int, text: str, *, is_item: bool) -> Iterator[RawTurn]:
        said = words.read(text)
        if said.is_empty:
            return
        if self._now and self._is_under_way():
            turn = self._now.turn
            self._now.is_itemised |= is_item
            if turn.steps or said.text != turn.prompt:
                turn.user_says(said.text)
        else:
            before = self._now
            yield from self._finish()
            turn = self._begin(offset, said.text, is_item)
            if said.approves:
                self._approve(turn, said, before)
        for question, answer in said.answers:
            turn.answer(question, {question: answer})

    def _begin(self, offset: int, prompt: str, is_item: bool) -> RawTurn:
        turn = RawTurn(self._task or f"{self._conversation.session}:{offset}", prompt, self._time)
        turn.branch = string(self._git.get("branch"))
        turn.commit = string(self._git.get("commit_hash"))[:_SHORT_HASH]
        self._trail.begin(turn, self._task_offset if self._task else offset)
        self._now = Activity(turn, is_item)
        return turn

    def _approve(self, turn: RawTurn, said: words.Said, before: Activity | None) -> None:
        turn.plan = said.plan or self._read_plan(said.plan_file)
        if not turn.plan and before and before.proposed_plan:
            turn.plan = before.proposed_plan
            turn.position = before.turn.position  # the plan is needed again with this turn
        if not turn.plan:
            turn.prompt = words.APPROVAL  # nothing was proposed, so the user typed it

    def _read_plan(self, name: str) -> str:
        """Only from the host's own folder: a prompt must not make us read any file."""
        if not name:
            return ""
        plan = ""
        if within := re.search(r"attachments[/\\]([\w-]+)[/\\]([\w-]+\.md)$", name):
            with suppress(OSError, files.UnreadableError):
                plan = files.read(self._home / "attachments" / within[1] / within[2]).text
        return plan.strip() or "[the file that held the plan is gone]"

    def _finish(self) -> Iterator[RawTurn]:
        if not self._now:
            return
        turn = self._now.turn
        turn.takes_back, self._rewound = self._rewound, []
        turn.accounts, self._accounts = self._accounts, {}
        for thread, is_running in self._now.subagents.items():
            for path in self._rollouts(thread):
                turn.delegated += _subagent_steps(path, turn, until=self._time or turn.at)
            if is_running:
                self._trail.hold(thread, turn)
            else:
                self._trail.release(thread)
        yield turn

    def _rollouts(self, thread: str) -> list[Path]:
        """A thread's files. Each lies in the folder of the day on which it was begun."""
        if not re.fullmatch(r"[\w-]+", thread):
            return []
        folder, pattern = Path(self._conversation.path).parent, f"*{thread}*.jsonl*"
        found = set(folder.glob(pattern))
        if len(folder.parents) > 3 and folder.parents[2].name == "sessions":
            found.update(folder.parents[2].glob(f"*/*/*/{pattern}"))
        return sorted(found, key=lambda path: path.name)

    def _reverted(self, opening: Row) -> Iterator[str]:
        """A rewind leaves the thread's file as it is, and goes on from within it in a new one."""
        first_lost, own_name = opening.get("ordinal"), rows.stem(Path(self._conversation.path))
        is_continuation = f"{self._conversation.session}_" in own_name
        if not is_continuation or not isinstance(first_lost, int):
            return
        for path in self._rollouts(self._conversation.session):
            if rows.stem(path) >= own_name:
                continue
            for _, row in rows.jsonl(path, 0, (b'"task_started"',)):
                task, ordinal = rows.table(row.get("payload")).get("turn_id"), row.get("ordinal")
                if isinstance(ordinal, int) and ordinal >= first_lost:
                    yield entry_id(self._conversation.host, string(task))


def _subagent_steps(path: Path, parent: RawTurn, until: datetime) -> list[RawStep]:
    """What a subagent did for one turn of its parent."""
    work = Activity(RawTurn("", "", None), is_itemised=False)
    is_for_this_turn = True
    for _, row in rows.jsonl(path):
        payload = rows.table(row.get("payload"))
        if payload.get("type") == "task_started":
            is_for_this_turn = _was_started_by(row, parent, until)
        elif _OWN_WORK_BEGINS in rows.text(payload.get("output")):
            work.turn.steps.clear()
        elif is_for_this_turn:
            item = rows.table(payload.get("item"))
            work.is_itemised |= item.get("type") in ("CommandExecution", "FileChange")
            work.add(payload)
    return work.turn.steps


def _was_started_by(task: Row, parent: RawTurn, until: datetime) -> bool:
    """Older versions do not name the parent's turn, so there the time must tell."""
    if named := string(rows.table(task.get("payload")).get("root_turn_id")):
        return named == parent.key
    return parent.at <= (rows.moment(task.get("timestamp")) or parent.at) <= until
