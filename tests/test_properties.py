import json
import os
import shutil
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import pytest
from helpers import NOTES, SAMPLES, Project
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from daybook import hosts
from daybook.capture import copying
from daybook.capture.cleaning import Cleaner
from daybook.common.text import plain
from daybook.hosts.turn import Conversation, RawStep, RawTurn
from daybook.index import chunks
from daybook.redaction import redact
from daybook.skills import commands, effects
from daybook.store import journal
from evaluation.corpus import save_turns

PIECES = [
    "\n",
    "\r",
    "    ",
    "### 10:00",
    "## Session",
    "```",
    "~~~",
    "<!-- id:aaaaaaaaaaaa -->",
    "-->",
    "---",
    "- User: ",
]
PIECES += [
    '"',
    "*",
    " AND ",
    "NEAR(",
    "\\",
    "\u2028",
    "\x85",
    "\0",
    "\ud800",
    "last week",
    "31 Feb",
    "9999-12-31",
    "十月",
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=8), max_size=12).map("".join)
shared = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@shared
@given(prompt=texts, reply=texts, command=texts, name=texts)
def test_any_captured_text_comes_back_as_exactly_one_entry(home, prompt, reply, command, name):
    project = Project(Path(tempfile.mkdtemp(dir=home)))
    turns = [RawTurn(key, f"a{prompt}z", datetime(2026, 3, 20, tzinfo=UTC)) for key in "12"]
    for turn in turns:
        turn.steps = [
            RawStep("run", command, command, True),
            RawStep("edit", name),
            RawStep("say", f"a{reply}z"),
        ]
        turn.branch = name
    save_turns(project.store, Conversation("codex", f"s{name}", name), turns)
    said = [(redact(f"a{prompt}z"), redact(f"a{reply}z"))]
    assert [(turn.prompt, turn.reply) for turn in project.turns()] == said * 2
    assert [turn.anchor.turn for turn in project.turns()] == ["1", "2"]
    (copy,) = project.memory.transcript(project.turns()[0].anchor.id)["turns"]
    assert [(copy["prompt"], copy["reply"])] == said


@given(text=texts, times=st.integers(1, 60), size=st.integers(200, 1000))
def test_the_chunker_loses_no_text(text, times, size):
    lines = [line for line in plain(text * times).split("\n") if not line.startswith(("#", "<!--"))]
    entries = journal.parse("\n".join(["# Note", *lines]))
    pieces = [piece.text for entry in entries for piece in chunks.split(entry, size)]
    assert "".join("".join(pieces).split()) == "".join("".join(lines).split())
    assert all(len(piece) <= size for piece in pieces)


@shared
@given(query=texts, value=texts)
def test_no_query_is_a_syntax_error(project, query, value):
    if not project.root.exists():
        project.day("2026-01-05", *NOTES)
        project.memory.index()
    memory = project.memory
    assert memory.search(f"invoices {query}", 20)
    assert memory.search(f"x{query}", wing=f"no{value}", file=value) == []
    assert memory.notices == []


@settings(shared, max_examples=20)
@given(
    st.lists(
        st.tuples(st.integers(1, 3), st.lists(st.sampled_from(NOTES), max_size=4)),
        min_size=2,
        max_size=6,
    )
)
def test_an_index_updated_step_by_step_ranks_like_a_rebuilt_one(home, steps):
    project = Project(Path(tempfile.mkdtemp(dir=home)))
    os.environ["DAYBOOK_INDEX_BUDGET"] = "60"
    for day, notes in steps:
        path = project.day(f"2026-01-0{day}", *notes)
        if not notes:
            path.unlink()
        stepwise = project.memory.search("when is the database reset?", 10)
    shutil.rmtree(project.root / "index", ignore_errors=True)
    assert project.memory.search("when is the database reset?", 10) == stepwise


values = st.recursive(
    st.none() | st.booleans() | st.integers() | texts,
    lambda v: st.lists(v, max_size=2),
    max_leaves=3,
)


def spoil(node, data):
    """The same JSON with one value, at any depth, of another kind."""
    if isinstance(node, dict | list) and node and data.draw(st.integers(0, 5)):
        key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        node = node.copy()
        node[key] = spoil(node[key], data)
        return node
    return data.draw(values | st.just({}))


@pytest.mark.parametrize("name", ["claude-code/1*.jsonl", "codex/*33-23*.jsonl"])
@settings(shared, max_examples=40)
@given(data=st.data())
def test_readers_survive_unknown_and_broken_rows(project, home, name, data):
    lines = next(SAMPLES.glob(name)).read_bytes().splitlines()
    broken = [json.dumps(spoil(json.loads(line), data)).encode() for line in lines]
    junk = [b'{"type": "new", "user": 1}', lines[5][:40], b"[" * 5000, data.draw(st.binary())]
    path = home / "spoilt.jsonl"
    path.write_bytes(b"\n".join([lines[0], *junk, *broken, *lines[1:]]))
    conversation = Conversation(name.split("/")[0], "s", str(path))
    replies = [copy.reply for copy in copying.copies_of(project.store, conversation)]
    assert "Nothing is left to do." in replies


def has_prompt(path):
    return b'"thread_source":"subagent"' not in path.read_bytes().replace(b" ", b"")


@pytest.mark.parametrize("host", ["claude-code", "codex"])
@settings(shared, max_examples=25)
@given(data=st.data())
def test_readers_survive_broken_fields_in_questions_plans_and_tasks(project, home, host, data):
    samples = [path for path in SAMPLES.glob(f"decisions/{host}/*/*-*.jsonl") if has_prompt(path)]
    sample = data.draw(st.sampled_from(sorted(samples)))
    rows = [json.loads(line) for line in sample.read_text().splitlines()]
    path = home / "spoilt.jsonl"
    spoilt = [*(spoil(row, data) for row in rows), *rows]
    path.write_text("".join(json.dumps(row) + "\n" for row in spoilt))
    assert copying.copies_of(project.store, Conversation(host, "s", str(path)))


@shared
@given(data=st.data())
def test_readers_of_plugin_events_survive_broken_fields(project, data):
    payload = json.loads((SAMPLES / "openclaw-agent-end.json").read_text())
    first, *rest = payload["event"]["messages"]
    payload["event"]["messages"] = [first, *(spoil(message, data) for message in rest)]
    event = hosts.get("openclaw").event(payload)
    cleaner = Cleaner(project.store, event.conversation)
    copy = copying.Copier(project.store, event.conversation, cleaner).copy(event.turns[0])
    assert copy.prompt == "Fix the cart test"
    parts = [
        {"type": "text", "text": "Hi"},
        spoil({"type": "text", "text": "", "synthetic": True}, data),
    ]
    assert hosts.get("opencode").event({"sessionID": "s", "parts": parts}).prompt.startswith("Hi")


SHELL = [
    *"'\"`;|&(){}<>#\\\n= ",
    "$(",
    "<<E",
    "\nE",
    "<a b>",
    "git ",
    "push",
    "sh -c ",
    "find -exec ",
    "x",
]


@shared
@given(script=st.lists(st.sampled_from(SHELL), max_size=12).map("".join))
def test_any_script_can_be_read_as_a_skills(script):
    assert "pushes" in effects.of(f"~~~sh\n{script}\n~~~\n\n~~~sh\ngit push\n~~~")
    for pattern in commands.patterns_in(script):
        assert not pattern.is_run_by("y=1; walrus")
