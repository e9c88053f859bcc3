"""What the user said, chose and left open, in transcripts that the real hosts wrote."""

import json
import shutil
from pathlib import Path

import pytest
from helpers import SAMPLES, database, holding

from daybook.capture import importer
from daybook.store import backup
from daybook.store.entry import Remark

pytestmark = pytest.mark.quick

FOLDER = SAMPLES / "decisions"
HOSTS = ["claude-code", "codex", "opencode", "openclaw"]
PLAN = "# Split billing\n\n1. Move the ledger to tigerbeetle.\n2. Keep invoices in Postgres."


@pytest.fixture
def load(project, home):
    def run(host):
        source = FOLDER / host
        if host == "opencode":
            source = database("decisions/opencode/opencode.sql", home / "opencode.db")
        elif host == "openclaw":
            source = database("decisions/openclaw/openclaw-agent.sql", home / "agent.sqlite")
        elif host == "codex":
            shutil.copytree(source / "terminal/attachments", home / ".codex/attachments")
        assert importer.run(project.store, [source]).failed == []
        return project.turns()

    return run


def asked(turns, prompt):
    found = [turn for turn in turns if turn.prompt == prompt]
    assert found
    return found


@pytest.mark.parametrize("host", HOSTS)
def test_a_message_sent_during_a_turn_is_the_users_and_is_found(project, load, host):
    said = "leave the kestrel folder alone"
    holders = [turn for turn in load(host) if said in turn.user_words]
    assert {turn.user_words.count(said) for turn in holders} == {1}
    assert said in project.memory.search("kestrel folder", mode="keyword")[0].content


@pytest.mark.parametrize("host", HOSTS)
def test_only_tasks_that_are_still_open_are_kept(load, host):
    (turn,) = asked(load(host), "Migrate the tables")
    assert (turn.open_items, turn.anchor.tasks) == (("Backfill the kestrel table",), "1")


@pytest.mark.parametrize("host", HOSTS[:3])
def test_an_answer_stands_with_its_question(load, host):
    (turn,) = asked(load(host), "Pick a queue")
    assert turn.remarks[0] == Remark("answer", "Neither, use beanstalkd", "Which queue?")
    assert turn.unanswered == ()


def test_an_answer_that_comes_as_a_message_is_unwrapped(load):
    (turn,) = asked(load("codex"), "Pick a region")
    assert turn.remarks == (Remark("answer", "Europe", "Which region?"),)


def test_a_question_that_got_no_answer_is_marked(load):
    assert asked(load("opencode"), "Pick a font")[0].unanswered == ("Which font?",)


@pytest.mark.parametrize(
    ("host", "reason"),
    [
        ("claude-code", "we only use pnpm here"),
        ("opencode", "we only use pnpm here"),
        ("codex", ""),
    ],
)
def test_a_refused_command_has_its_reason_and_never_ran(load, host, reason):
    for turn in asked(load(host), "Install the packages"):
        assert (turn.remarks, turn.commands) == ((Remark("refusal", reason, "npm install"),), ())


def test_a_refused_plan_and_a_note_with_an_approval(load):
    refused, note = asked(load("claude-code"), "Plan the billing split")[0].remarks
    assert refused == Remark("refusal", "keep refunds out of it", "a plan: Split billing")
    assert note == Remark("message", "start with the ledger")


@pytest.mark.parametrize(("host", "count"), [("claude-code", 2), ("codex", 2), ("opencode", 1)])
def test_an_approved_plan_is_whole_and_the_hosts_words_are_not_the_users(load, host, count):
    turns = load(host)
    assert [turn.plan for turn in turns if turn.plan] == [PLAN] * count
    assert not [text for turn in turns for text in turn.user_words if "mplement" in text]


def test_a_plan_that_codex_proposes_is_the_reply(load):
    assert asked(load("codex"), "Plan the billing split")[0].reply == PLAN


@pytest.mark.parametrize("host", HOSTS)
def test_a_subagents_edits_and_commits_are_the_parent_turns(load, host):
    turns = load(host)
    (turn,) = asked(turns, "Delegate the fix")
    (commit,) = turn.commits
    assert (turn.edits, commit.subject, len(commit.hash)) == (
        ("src/cart.py",),
        "Fix the cart total",
        7,
    )
    assert turn.commands == ()
    assert [each for each in turns if each.commits] == [turn]


@pytest.mark.parametrize("host", HOSTS)
def test_a_turn_that_was_taken_back_is_flagged_and_never_injected(project, load, host):
    turns = load(host)
    assert {turn.prompt for turn in turns if turn.anchor.rewound} == {"Move it to memcached"}
    assert "rewound" in project.memory.search("memcached", mode="keyword")[0].flags
    assert "rewound" not in project.memory.search("valkey", mode="keyword")[0].flags
    assert "memcached" not in project.memory.wake_up()
    assert "memcached" not in project.chat().recall("did we move it to memcached?")


@pytest.mark.parametrize("host", HOSTS)
def test_a_second_import_changes_nothing(project, load, home, host):
    load(host)
    before = {path: path.read_bytes() for path in project.root.rglob("*") if path.is_file()}
    source = next(iter([*home.glob("*.db"), *home.glob("*.sqlite"), FOLDER / host]))
    importer.run(project.store, [source])
    del before[project.root / backup.NOTE]
    assert {path: path.read_bytes() for path in before} == before


def replay(project, host, folder):
    """Fire the recorded hooks, each with as much of the transcript as the host had written."""
    live = shutil.copytree(folder, Path.home() / "live")
    whole = {
        path.name: path.read_text().splitlines(keepends=True) for path in live.glob("*-*.jsonl")
    }
    for line in (folder / "hooks.jsonl").read_text().splitlines():
        payload = json.loads(line) | {"cwd": str(project.path)}
        if payload["hook_event_name"] != "Stop":
            continue
        path = live / Path(payload["transcript_path"]).name
        key = payload.get("prompt_id") or payload.get("turn_id") or ""
        rows = whole[path.name]
        end = max(n for n, row in enumerate(rows) if key in row)
        path.write_text("".join(rows[: end + 1]))
        project.hook("stop", payload | {"transcript_path": str(path)}, "--host", host)
    return project.turns()


@pytest.mark.parametrize("host", HOSTS[:2])
def test_a_rewind_is_seen_live_too(project, host):
    turns = replay(project, host, FOLDER / host / "rewind")
    assert [bool(turn.anchor.rewound) for turn in turns] == [False, True, False]


def openclaw_runs(project):
    for line in (FOLDER / "openclaw/hooks.jsonl").read_text().splitlines():
        payload = json.loads(line)
        if "durationMs" in (payload.get("event") or {}) and "messages" in payload["event"]:
            payload["ctx"]["workspaceDir"] = str(project.path)
            yield payload


def test_openclaws_live_runs_give_what_its_database_gives(project, home):
    path = home / ".openclaw/agents/main/agent/openclaw-agent.sqlite"
    database("decisions/openclaw/openclaw-agent.sql", path)
    for payload in openclaw_runs(project):
        project.hook("stop", payload, "--host", "openclaw")
    turns = project.turns()
    assert asked(turns, "Tidy the cart")[0].user_words[1] == "leave the kestrel folder alone"
    assert asked(turns, "Migrate the tables")[0].open_items == ("Backfill the kestrel table",)
    assert asked(turns, "Delegate the fix")[0].edits == ("src/cart.py",)
    assert asked(turns, "Move it to memcached")[0].anchor.rewound
    assert not holding("background task completed", project.root)
    assert importer.run(project.store, [path]).added == 0
