"""From the log of a Gemini CLI conversation to turns.

Its patches serve the model's context, so a turn that they remove has happened all the same.
"""

from collections.abc import Iterator
from pathlib import Path

from daybook.common import accounts
from daybook.common.records import string
from daybook.hosts import rows, tools
from daybook.hosts.gemini import storage, words
from daybook.hosts.gemini.activity import Activity
from daybook.hosts.trail import Trail
from daybook.hosts.turn import Conversation, Position, RawTurn, Row

_WANTED = (b'"type"', b'"$rewindTo"', b'"$patch"', b'"sessionId"', b'"summary"')
_GO_ON = "Please continue."


class Reader:
    def __init__(self, conversation: Conversation, start: Position) -> None:
        self._conversation = conversation
        self._start = rows.resumed(conversation.path, start)
        self._trail = Trail(conversation.host, self._start)
        self._turn = RawTurn("", "", None)  # for whatever comes before the first prompt
        self._activity = Activity(self._turn, {}, None)
        self._begun = ""  # the time of the turn's prompt, as the log writes it
        self._was_cancelled = False

    def turns(self) -> Iterator[RawTurn]:
        log = storage.log(self._conversation.path, self._start.offset, _WANTED)
        for offset, row in _without_copies(log):
            if row.get("type") == "user":
                yield from self._user_row(offset, row)
            else:
                self._other_row(row)
        yield from self._finish()

    def _finish(self) -> Iterator[RawTurn]:
        if self._turn.key:
            yield self._turn

    def _user_row(self, offset: int, row: Row) -> Iterator[RawTurn]:
        turn, content = self._turn, rows.blocks(row.get("content"))
        sent = words.read(words.text_of(content))
        typed = words.read(words.text_of(row.get("displayContent"))).text or sent.text
        has_results = any("functionResponse" in part for part in content)
        if sent.is_steering and has_results:
            turn.user_says(sent.text)
        elif has_results or not (sent.text or any("inlineData" in part for part in content)):
            return
        elif self._goes_on(sent.text, typed):
            turn.as_sent.append(sent.text)
            turn.pause()
        else:
            yield from self._finish()
            self._begin(offset, row, sent.text if sent.is_steering else typed or "[image]")
            if typed != sent.text:
                self._turn.as_sent.append(sent.text)

    def _goes_on(self, sent: str, typed: str) -> bool:
        """When the host or a hook makes the model go on, the row shows the turn's prompt again."""
        is_expanded = typed.startswith("/") and sent != _GO_ON
        return typed == self._turn.prompt and typed not in sent and not is_expanded

    def _begin(self, offset: int, row: Row, prompt: str) -> None:
        session, path = self._conversation.session, Path(self._conversation.path)
        key = string(row.get("id")) or f"{session}:{offset}"  # a fork keeps the id
        self._turn = RawTurn(key, prompt, rows.moment(row.get("timestamp")))
        self._activity = Activity(self._turn, self._trail.tasks, path.parent / session)
        self._begun, self._was_cancelled = string(row.get("timestamp")), False
        self._trail.begin(self._turn, offset, key)

    def _other_row(self, row: Row) -> None:
        kind = row.get("type")
        if kind == rows.OVERSIZE:
            self._turn.steps.append(tools.oversize())
        elif kind == "gemini" and string(row.get("timestamp")) >= self._begun:
            self._activity.add(row)  # and not an earlier turn's message, written again
        elif kind == "info" and row.get("content") == "Request cancelled.":
            self._was_cancelled = True
        elif "$rewindTo" in row:
            self._rewind(string(row["$rewindTo"]))
        elif title := string(rows.table(row.get("$set")).get("summary")):
            self._turn.accounts[accounts.TITLE] = title

    def _rewind(self, target: str) -> None:
        turn = self._turn
        if target == turn.key and (self._was_cancelled or not turn.last_words):
            return  # the host drops an interrupted turn in the same way, and its edits stay
        count = self._trail.turns_since(target) or self._trail.turns_since(self._original(target))
        turn.takes_back += self._trail.take_back(count)

    def _original(self, copy: str) -> str:
        """The id of the prompt that a compaction wrote again under another."""
        known = {mark for _, mark in self._trail.earlier}
        by_text: dict[str, str] = {}
        for _, row in storage.log(self._conversation.path, 0, (b'"user"',)):
            name, text = string(row.get("id")), words.text_of(row.get("content"))
            if name == copy:
                return by_text.get(text, "")
            if name in known:
                by_text[text] = name
        return ""


def _is_a_models_reply(content: object) -> bool:
    """And not a filler of the host's."""
    text = words.text_of(content)
    has_call = any("functionCall" in part for part in rows.blocks(content))
    return has_call or bool(text and not text.startswith(words.INTERRUPTED))


def _without_copies(log: Iterator[tuple[int, Row]]) -> Iterator[tuple[int, Row]]:
    """After a compaction the host writes the messages that it keeps again, with new ids.

    A copied reply names no model, and a copied prompt is known only by what follows it.
    """
    waiting: list[tuple[int, Row]] = []
    is_copying = False
    for offset, row in log:
        is_reply = row.get("type") == "gemini"
        if is_reply and "model" not in row and isinstance(row.get("content"), list):
            if _is_a_models_reply(row["content"]):
                is_copying = is_copying or bool(waiting)
                waiting.clear()
        elif row.get("type") == "user":
            waiting.append((offset, row))
            if not is_copying:
                yield from waiting[:-1]
                del waiting[:-1]
        else:
            ends_copies = "$patch" in row or "messages" in rows.table(row.get("$set"))
            if not (is_copying and ends_copies):
                yield from waiting
            waiting.clear()
            is_copying = False
            yield offset, row
    yield from waiting
