"""Each host's transcripts, recorded and in older forms, through `daybook import`."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from helpers import BARE, SAMPLES, Project, database, holding, jsonl

pytestmark = pytest.mark.quick

FIX = """- User: Fix the cart test
- Agent: Fixed: total() added 1 to every sum.
- Edited: src/cart.py
- Failed: `python3 src/test_cart.py`: AssertionError: total is off by one
- Ran: `cd src && python3 test_cart.py`"""
SHORT = "- User: Build it\n- Agent: It does not build.\n- Failed: `make`: error: no rule"
HOSTS = ["claude-code", "codex", "opencode", "openclaw", "gemini", "copilot"]


def sample(host, home):
    if host == "opencode":
        return database("opencode.sql", home / ".local/share/opencode/opencode.db")
    if host == "openclaw":
        return database(
            "openclaw-agent.sql", home / ".openclaw/agents/main/agent/openclaw-agent.sqlite"
        )
    return SAMPLES / host


@pytest.mark.parametrize("host", HOSTS)
def test_a_recorded_conversation_gives_the_same_entry_in_every_host(project, home, host):
    source = sample(host, home)
    done = project.run("import", source)
    assert "importing: " in done.stderr
    (fix,) = [
        entry for entry in project.entries() if "Fix the cart" in entry.text
    ]  # forks repeat it
    assert (fix.text, fix.anchor.host) == (FIX, host)
    for noise in (
        "MARK-",
        "SKILL-BODY",
        "PROBE-RAN",
        "User: /compact",
        "User: /clear",
        "<environment_context>",
    ):
        assert not holding(noise, project.root)
    assert "[Result: failed]" in project.run("transcript", fix.anchor.id, python=BARE).stdout
    assert project.json("import", source)["added"] == 0


@pytest.mark.parametrize("host", HOSTS[:3])
def test_a_fork_adds_only_its_own_turn_and_a_subagent_only_its_report(project, home, host):
    project.run("import", sample(host, home))
    prompts = [body.split("\n")[0] for body in project.bodies()]
    assert len(prompts) == len(set(prompts))
    assert "- User: Try another approach" in prompts
    assert not [prompt for prompt in prompts if "List the Python files" in prompt]
    assert any("There are two Python files." in body for body in project.bodies())
    assert "Subagents      left out" in project.run("status").stdout


def test_older_codex_rollouts(project, home):
    def message(role, text):
        return {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}

    output = json.dumps({"output": "error: no rule", "metadata": {"exit_code": 2}})
    items = [
        message("user", "<environment_context>cwd</environment_context>"),
        message("user", "Build it"),
        {
            "type": "function_call",
            "name": "shell",
            "call_id": "1",
            "arguments": '{"command": ["bash", "-lc", "make"]}',
        },
        {"type": "function_call_output", "call_id": "1", "output": output},
        message("assistant", "It does not build."),
    ]
    jsonl(
        home / "old/bare.jsonl",
        [{"id": "a", "timestamp": "2025-06-01T10:00:00Z", "instructions": ""}, *items],
    )
    wrapped = [
        {"type": "response_item", "timestamp": "2025-10-01T10:00:00Z", "payload": item}
        for item in items
    ]
    jsonl(home / "old/wrapped.jsonl", [{"type": "session_meta", "payload": {"id": "b"}}, *wrapped])
    project.run("import", home / "old")
    assert project.bodies() == [SHORT, SHORT]
    assert [entry.anchor.at[:7] for entry in project.entries()] == ["2025-06", "2025-10"]


def test_older_opencode_storage_gives_the_same_entries_as_its_database(project, home):
    path, storage = (
        database("opencode.sql", home / "new.db"),
        home / ".local/share/opencode/storage",
    )
    with closing(sqlite3.connect(path)) as db:
        for name, parent in db.execute("SELECT id, parent_id FROM session"):
            jsonl(
                storage / f"session/p/{name}.json",
                [{"directory": str(project.path), "parentID": parent}],
            )
        for kind, owner in (("message", "session_id"), ("part", "message_id")):
            for name, folder, data in db.execute(f"SELECT id, {owner}, data FROM {kind}"):
                jsonl(storage / f"{kind}/{folder}/{name}.json", [json.loads(data)])
    assert project.json("import")["added"] == 3
    assert project.json("import", path)["added"] == 0


def test_older_openclaw_sessions_without_their_heartbeats(project, home):
    def row(n, role, content, **more):
        message = {"role": role, "content": content, **more}
        return {
            "type": "message",
            "id": f"m{n}",
            "timestamp": "2026-02-01T10:00:00Z",
            "message": message,
        }

    folder, head = (
        home / ".openclaw/agents/main/sessions",
        {"type": "session", "cwd": str(project.path)},
    )
    beats = [
        r
        for n in range(12)
        for r in (row(n, "user", "Anything due?"), row(n, "assistant", "HEARTBEAT_OK"))
    ]
    call = {"type": "toolCall", "id": "c", "name": "exec", "arguments": {"command": "make"}}
    turn = [row(20, "user", "Build it"), row(21, "assistant", [call])]
    turn += [row(22, "toolResult", "error: no rule", toolCallId="c", isError=True)]
    jsonl(folder / "a.jsonl", [head, *beats, *turn, row(23, "assistant", "It does not build.")])
    for n in range(3):
        jsonl(folder / f"empty{n}.jsonl", [head])
    project.run("import")
    assert project.bodies() == [SHORT]


def openclaw_payload(workspace, **context):
    payload = json.loads((SAMPLES / "openclaw-agent-end.json").read_text())
    payload["ctx"] |= {"workspaceDir": str(workspace), **context}
    return payload


def test_openclaws_live_event_and_its_database_give_one_entry(project, home):
    project.hook("stop", openclaw_payload(project.path, trigger="heartbeat"), "--host", "openclaw")
    assert not project.root.exists()
    project.hook("stop", openclaw_payload(project.path), "--host", "openclaw")
    project.run("import", sample("openclaw", home))
    assert project.bodies().count(FIX) == 1


def test_openclaw_agents_inside_one_repository_keep_apart_unless_told(project, home):
    one, two = Project(project.path / "agents-one"), Project(project.path / "agents-two")
    two.hook("session_start", openclaw_payload(two.path, sessionId="b"), "--host", "openclaw")
    one.hook("stop", openclaw_payload(one.path), "--host", "openclaw")
    assert [len(each.json("search", "cart")) for each in (one, two, project)] == [1, 0, 0]
    two.run("config", "set", "dir", one.root)
    assert len(two.json("search", "cart")) == 1


def test_openclaws_transcript_tool_shows_no_other_agents_conversation(project, home):
    path = sample("openclaw", home)
    assert project.json("transcript", path)["turns"]
    assert not project.json("transcript", path, "--confined")["turns"]


def test_import_takes_this_projects_own_or_with_all_each_into_its_own(project, home):
    other, gone = Project(home / "other").init(), Project(home / "gone")
    for each in (project, other, gone):
        each.chat().ask(f"Hi from {each.path.name}").say("Hello.")
    shutil.rmtree(gone.path)
    assert project.json("import")["added"] == 1
    assert not other.root.exists()
    assert "is gone" in project.run("import", "--all").stderr
    assert other.bodies() == ["- User: Hi from other\n- Agent: Hello."]
    assert len(project.entries()) == 1


def test_import_names_what_it_cannot_read_and_goes_on(project):
    good = project.chat().ask("Hi").say("Hello.").path
    assert "does not exist" in project.run("import", "nope.jsonl", code=2).stderr
    good.write_text(good.read_text() + '{"type": "user",}\n')
    done = project.run("import", "src/cart.py", good, code=1)
    assert "cart.py is not a transcript" in done.stderr
    assert "1 rows of" in done.stderr
    assert len(project.entries()) == 1
