"""A turn as daybook keeps it: redacted, then capped. The journal entry and the transcript copy both come from this."""

import hashlib
import re
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from daybook.capture import shell
from daybook.common import limits, paths
from daybook.common.text import cut, one_line
from daybook.hosts import rows
from daybook.hosts.turn import Conversation, Step, Turn
from daybook.store import journal
from daybook.store.redact import PRIVATE, private_parts, redact
from daybook.store.store import Store

Record = dict[str, Any]  # one line of a transcript copy; docs/store.md lists its fields
_COMMANDS = 6
_FILES = 20


def entry_id(host: str, key: str) -> str:
    return hashlib.sha256(f"{host}\n{key}".encode(errors="replace")).hexdigest()[:12]


def asks_recall(prompt: str) -> bool:
    return prompt.startswith(("/", "$")) and bool(
        re.match(r"(?:/skill |[/$](?:[\w-]+:)?)memory[-_]recall\b", prompt)
    )


def clean(text: str, limit: int, private: Iterable[str] = ()) -> str:
    for part in private:
        text = text.replace(part, PRIVATE)
    return cut(redact(rows.without(text, rows.OUR_TAG)).strip(), limit)


def _reply(steps: list[Step]) -> str:
    """What the agent said last, each time it stopped. A turn cut off mid-work has only its last remark."""
    said: list[str] = []
    closing: list[str] = []
    for step in [*steps, Step("pause")]:
        if step.kind == "pause":
            said += closing
        closing = [*closing, step.text] if step.kind == "say" else []
    return "\n\n".join(
        dict.fromkeys(said or [step.text for step in steps if step.kind == "say"][-1:])
    )


def _error_line(output: str) -> str:
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    lines = [line for line in lines if not line.startswith("Exit code")] or lines
    for pattern in (
        r"^[\w.]*(?:Error|Exception)\b.*:",
        r"(?i)\.\w+:\d+:|^fatal|^panic|--- FAIL",
        r"(?i)error|fail",
    ):
        if found := next((line for line in lines if re.search(pattern, line[:300])), None):
            return found
    return lines[-1] if lines else ""


def _fit(steps: list[Record]) -> list[Record]:
    """Shrink a long turn: first its outputs, then the steps in the middle."""
    for room in (limits.COPY_OUTPUT, 300, 0):
        for step in steps:
            keep = max(room, 300) if step["failed"] else room
            step["output"] = cut(step["output"], keep) if keep else ""
        sizes = [len(step["text"]) + len(step["output"]) + 60 for step in steps]
        if sum(sizes) <= limits.COPY_TURN:
            return steps
    first, last, room = 0, len(steps), limits.COPY_TURN
    while (room := room - sizes[first] - sizes[last - 1]) > 0:
        first, last = first + 1, last - 1
    mark = {
        "kind": "tool",
        "text": f"[… {last - first} steps cut …]",
        "output": "",
        "failed": False,
    }
    return [*steps[:first], mark, *steps[last:]]


def build(store: Store, conversation: Conversation, turn: Turn) -> Record | None:
    """None for a turn with nothing of its own to remember."""
    steps = [
        step
        for step in turn.steps
        if step.kind not in ("run", "tool") or not shell.is_recall(step.text)
    ]
    roots = (store.project.worktree, store.project.folder, conversation.cwd)
    private = private_parts(turn.prompt)
    kept: list[Record] = []
    for step in steps:
        if step.kind != "pause":
            text = paths.portable(step.text, *roots) if step.kind == "edit" else step.text
            # Files that were read are in the repository already, and are the likeliest place for a secret.
            skip = not step.failed and (step.kind == "edit" or text.lower().startswith("read "))
            output = "" if skip else clean(step.output, limits.COPY_OUTPUT, private)
            text = clean(
                text, limits.COPY_MESSAGE if step.kind == "say" else 4 * limits.COPY_OUTPUT, private
            )
            if text:
                kept.append(
                    {"kind": step.kind, "text": text, "output": output, "failed": step.failed}
                )

    prompt = clean(turn.prompt, limits.COPY_MESSAGE)
    edited = list(
        dict.fromkeys(
            step["text"] for step in kept if step["kind"] == "edit" and not step["failed"]
        )
    )
    ran = commands(kept)
    answered_by_host = not kept and re.match(r"/[\w:-]+(?:\s|$)", prompt)
    only_recalled = asks_recall(prompt) and not (edited or ran)
    if not prompt or answered_by_host or only_recalled:
        return None
    return {
        "id": entry_id(conversation.host, turn.key),
        "host": conversation.host,
        "session": conversation.session,
        "turn": turn.turn,
        "at": turn.at.astimezone().isoformat(timespec="seconds"),
        "branch": redact(turn.branch),
        "commit": turn.commit,
        "prompt": prompt,
        "reply": clean(_reply(steps), limits.COPY_MESSAGE, private),
        "edited": edited,
        "steps": _fit(kept),
        # For the journal and the ledger only. The size grows as more of the turn becomes known.
        "commands": ran,
        "size": sum(1 + bool(step.output) for step in turn.steps if step.kind != "pause"),
    }


def commands(steps: list[Record]) -> list[str]:
    """The journal's lines for the commands that matter: each once, failures first in line for the room."""
    lines: dict[tuple[str, bool], str] = {}
    for step in steps:
        if step["kind"] == "run" and not shell.only_looks(step["text"]):
            command = one_line(step["text"], 160)
            ticks = "`" * (max(map(len, re.findall("`+", command)), default=0) + 1)
            line = f"{ticks} {command} {ticks}" if "`" in command else f"`{command}`"
            if step["failed"] and step["output"].startswith(
                ("The user doesn't want", "Permission")
            ):
                continue  # it never ran
            error = one_line(_error_line(step["output"]), 160) if step["failed"] else ""
            item = journal.item(
                "Failed" if step["failed"] else "Ran", f"{line}: {error}" if error else line
            )
            lines.setdefault((command, step["failed"]), item)
    chosen = [key for key in lines if key[1]][: _COMMANDS // 2]
    chosen += [key for key in lines if not key[1]][len(chosen) - _COMMANDS :]
    return [line for key, line in lines.items() if key in chosen]


def _progress(record: Record) -> list[str]:
    """What the agent said while it worked. In a long turn that names findings which the last reply leaves out."""
    said = [
        step["text"]
        for step in record["steps"]
        if step["kind"] == "say" and step["text"] not in record["reply"]
    ]
    remarks = " ".join(one_line(text, 140) for text in dict.fromkeys(said))
    # A few words, such as "I'll run the test first.", only announce a step.
    return [journal.item("Progress", cut(remarks, limits.PROGRESS))] * (len(remarks) > 40)


def to_entry(record: Record, anchor: dict[str, str]) -> str:
    items = [journal.item("User", cut(record["prompt"], limits.PROMPT))]
    if record["reply"]:
        items.append(journal.item("Agent", cut(record["reply"], limits.REPLY)))
    if edited := record["edited"]:
        more = f" and {len(edited) - _FILES} more" if len(edited) > _FILES else ""
        items.append(journal.item("Edited", ", ".join(edited[:_FILES]) + more))
    fields = {key: record[key] for key in ("session", "turn", "id", "host", "branch", "commit")}
    items += [*record["commands"], *_progress(record)]
    return journal.render(datetime.fromisoformat(record["at"]), {**fields, **anchor}, items)
