"""What is not the user's own is not credited to them."""

import json

import pytest
from helpers import jsonl
from taught import say

from daybook import hosts
from daybook.capture import importer, ledger
from daybook.hosts.claude_code import words

pytestmark = pytest.mark.quick
TASK = '{"task_id":"b7","tool_use_id":"toolu_1","description":"Run tests","task_type":"local_bash"}'


def queue(chat, text):
    for operation in ("enqueue", "remove"):
        chat.raw({"type": "queue-operation", "operation": operation, "content": text})
    return chat


def test_a_queued_task_is_no_message_and_import_mends_a_store_that_has_it(project, monkeypatch):
    queue(queue(project.chat().ask("Run them"), TASK), '{"port": 80}').say("Done.")
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(words, "_is_task_record", lambda text: False)
        importer.run(project.store, [])
    for path in project.root.glob("state/captured/*"):
        path.write_text(path.read_text().replace(f" {ledger.VERSION}\n", " 2\n"))
    assert "task_id" in project.bodies()[0]
    assert project.json("import")["completed"] == 1
    assert [remark.text for remark in project.turns()[0].remarks] == ['{"port": 80}']
    assert "task_id" not in project.run("transcript", project.turns()[0].anchor.id).stdout


def test_a_stop_hooks_reason_is_no_prompt_in_copilot(project, home):
    def row(kind, **data):
        return {
            "type": kind,
            "id": json.dumps(data),
            "timestamp": "2026-03-20T10:00:00Z",
            "data": data,
        }

    rows = [
        row("session.start", sessionId="s", context={"cwd": str(project.path)}),
        row("user.message", content="Fix it"),
        row("assistant.message", content="Fixed."),
        row("hook.end", hookType="agentStop", output={"decision": "block", "reason": "Lint first"}),
        row("user.message", content="Lint first", delivery="queued"),
        row("assistant.message", content="Linted."),
        row("user.message", content="Now the docs", delivery="queued"),
        row("assistant.message", content="Written."),
    ]
    project.run("import", jsonl(home / "events.jsonl", rows))
    turns = [(turn.prompt, turn.reply) for turn in project.turns()]
    assert turns == [("Fix it", "Fixed.\n\nLinted."), ("Now the docs", "Written.")]


@pytest.mark.parametrize("branch", ["main", "feeder"])
def test_scripted_runs_are_searchable_and_displace_nothing(project, branch):
    project.git("checkout", "-qB", branch)
    say(project, "Build the heron feeder", "Half is done. Go on?", gitBranch=branch)
    for _ in range(10):
        say(project, "Always check the walrus dashboard", entrypoint="sdk-cli", gitBranch=branch)
    for text in (project.told(), project.run("resume").stdout):
        assert "heron feeder" in text and "walrus" not in text
    assert project.finds("walrus") and project.json("notes", "propose") == {}


def test_an_editor_on_the_sdk_is_a_person_and_codex_exec_is_not(project, home):
    say(project, entrypoint="sdk-ts")
    assert not project.turns()[0].anchor.scripted
    for source in ("cli", "exec"):
        rows = [
            {"type": "session_meta", "payload": {"id": source, "source": source}},
            {"type": "event_msg", "payload": {"type": "user_message", "message": "Hi"}},
        ]
        (conversation,) = hosts.conversations(jsonl(home / f"rollout-{source}.jsonl", rows))
        assert next(hosts.get("codex").turns(conversation)).is_scripted == (source == "exec")
