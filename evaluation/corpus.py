"""Made-up journals of any size, for the benchmark and the stress run. The same size always gives the same text."""

import json
import random
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path
from pydoc_data.topics import topics

from daybook.capture import writer
from daybook.hosts.turn import Conversation, Step, Turn
from daybook.store.store import Store
from evaluation.datasets import SAMPLE, rows


def sentences() -> list[str]:
    """From the sample journals and from Python's own reference, so that words have natural frequencies."""
    sample = [
        f"{row['user']} {row['agent']}"
        for row in rows(SAMPLE / "turns.jsonl")
        if row["lang"] == "en"
    ]
    text = " ".join(" ".join([*sample, *topics.values()]).split())
    found = {
        part
        for part in re.split(r"(?<=[.?]) ", text)
        if 25 < len(part) < 130 and not re.search(r"[*=+|-]{3}", part)
    }
    return sorted(found)


def fill(project: Path, entries: int) -> None:
    """Conversations of ten turns, spread over two years at most. Most turns are short and a few are long."""
    pool, chance = sentences(), random.Random(entries)
    project.mkdir(parents=True)
    store, start = Store(project, workspace=True), datetime(2025, 1, 1, 8, tzinfo=UTC)
    for first in range(0, entries, 10):
        turns = []
        for n in range(first, first + 10):
            at = start + timedelta(days=first * min(entries // 30, 730) // entries, minutes=n % 600)
            turn = Turn(f"turn-{n}", f"{chance.choice(pool)} (ticket {n})", at)
            length = min(round(chance.lognormvariate(0.6, 0.8)) or 1, 30)
            turn.steps = [
                Step("edit", f"src/part_{n % 300}.py"),
                Step("say", " ".join(chance.choices(pool, k=length))),
            ]
            turns.append(turn)
        writer.save(store, Conversation("claude-code", f"session-{first}", ""), turns)


def claude_rows(session: str, key: str, prompt: str, reply: str, padding: int = 0) -> str:
    """One turn as Claude Code writes it. `padding` adds that many bytes of the host's own bookkeeping."""
    common = {"sessionId": session, "timestamp": datetime.now(UTC).isoformat()}
    lines: list[dict[str, object]] = [
        {
            "type": "user",
            "uuid": key,
            "promptId": key,
            "turnPromptId": key,
            "message": {"content": prompt},
        },
        {"type": "attachment", "content": "x" * padding},
        {
            "type": "assistant",
            "uuid": f"{key}-reply",
            "message": {"content": [{"type": "text", "text": reply}]},
        },
    ]
    return "".join(json.dumps(common | line) + "\n" for line in lines)
