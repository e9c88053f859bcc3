"""The count of what reaches the journal, on made-up transcripts and journals."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from evaluation import capture, tally

JOURNAL = """### 10:00
<!-- session:one turn:row0 -->
- User: move the cart
    to valkey
- User added: leave kestrel alone
- Asked: Which queue?
- User answered: beanstalkd
- Proposed: `npm install`
- User refused: we only use pnpm
- User refused
- Agent: Moved.
- Plan: Split billing in two
- Open: Backfill
- Committed: `1a2b3c4` Move the cart
- Committed: Tidy up
"""


def user(content, **more):
    return {"type": "user", "message": {"role": "user", "content": content}, **more}


def agent(block):
    return {"type": "assistant", "message": {"role": "assistant", "content": [block]}}


def call(name, given, output="", failed=False, **details):
    result = {"type": "tool_result", "tool_use_id": name, "content": output, "is_error": failed}
    use = {"type": "tool_use", "id": name, "name": name, "input": given}
    return [agent(use), user([result], toolUseResult=details)]


def write(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    common = {"sessionId": path.stem, "timestamp": "2026-03-20T10:00:00Z", "cwd": "/shop"}
    lines = [
        json.dumps({"uuid": f"row{n}", "parentUuid": f"row{n - 1}", **common, **row})
        for n, row in enumerate(rows)
    ]
    path.write_text("\n".join(lines) + "\n")


@pytest.fixture
def folder(tmp_path):
    queued = {"type": "queued_command", "commandMode": "prompt", "prompt": "leave kestrel alone"}
    refusal = "The user doesn't want to proceed. To go on, the user said:\nwe only use pnpm"
    todos = [
        {"content": "Backfill", "status": "pending"},
        {"content": "Move", "status": "completed"},
    ]
    rows = [
        user("<command-name>/model</command-name>"),
        user("<local-command-stdout>Set the model</local-command-stdout>"),
        agent({"type": "text", "text": "No response requested."}),
        user("move the cart\nto valkey"),
        user("move the cart\nto valkey"),
        *call("AskUserQuestion", {}, answers={"Which queue?": "beanstalkd"}),
        {"type": "attachment", "attachment": queued},
        *call("Bash", {"command": "npm install"}, refusal, failed=True),
        *call("ExitPlanMode", {"plan": "Split billing in two"}, "User has approved your plan"),
        *call("TodoWrite", {"todos": todos}),
        *call("Bash", {"command": "git commit -m 'Move the cart'"}, "[main 1a2b3c4] Move the cart"),
        *call("Bash", {"command": "git commit -q -F - <<'EOF'\nTidy up\nEOF"}),
        *call("Bash", {"command": "git commit -q -m 'Never made'"}, "fatal", failed=True),
        agent({"type": "text", "text": "Moved."}),
    ]
    write(tmp_path / "transcripts/one.jsonl", rows)
    write(tmp_path / "transcripts/fork.jsonl", rows)
    return tmp_path / "transcripts"


def missed(folder, journal):
    outcomes, _ = capture.match(capture.expected(folder), list(capture.parse(journal)))
    return [each.item.kind for each in outcomes if not each.reached and not each.item.excluded]


def test_a_whole_journal_misses_nothing_and_an_empty_one_everything(folder):
    assert missed(folder, JOURNAL) == []
    assert sorted(missed(folder, "")) == sorted([*capture.LABELS, tally.COMMIT])


@pytest.mark.parametrize(
    ("old", "new", "kinds"),
    [
        ("User added:", "User:", [tally.ADDED]),
        ("Which queue?", "Which cache?", [tally.ANSWER]),
        ("1a2b3c4", "9999999", [tally.COMMIT]),
        ("billing in", "[… 10 characters cut …]", [tally.PLAN]),
        ("leave kestrel alone", "leave kestrel", [tally.ADDED]),
        ("the cart\n    to", "[… 11 characters cut …]", []),
        ("only use", "[REDACTED]", []),
    ],
)
def test_what_counts_as_reached(folder, old, new, kinds):
    assert missed(folder, JOURNAL.replace(old, new)) == kinds


def test_words_that_are_not_the_users_are_found_both_ways(folder):
    hosts = "<local-command-stdout>Set the model</local-command-stdout>"
    bullets = list(capture.parse(f"{JOURNAL}- User: {hosts}\n- User added: made up\n"))
    wanted = capture.expected(folder)
    assert [each.text for each in capture.the_hosts(wanted, bullets)] == [hosts]
    assert [each.text for each in capture.not_the_users(wanted, bullets)] == [hosts, "made up"]


def test_a_rollout_has_a_wrapped_prompt_a_second_message_and_a_slow_commit(tmp_path):
    def ran(name, arguments, output):
        return [
            {"type": "function_call", "name": name, "call_id": name, "arguments": arguments},
            {"type": "function_call_output", "call_id": name, "output": output},
        ]

    payloads = [
        {"type": "task_started", "turn_id": "a"},
        {"type": "user_message", "message": "# Files\n\n## My request for Codex:\nrename it"},
        *ran("exec_command", '{"cmd": "git commit"}', "Process running with session ID 7"),
        {"type": "user_message", "message": "and push"},
        *ran("write_stdin", '{"session_id": 7}', "Output:\n[main 1a2b3c4] Rename it"),
    ]
    meta = {"type": "session_meta", "payload": {"id": "two"}}
    write(tmp_path / "two.jsonl", [meta, *({"payload": each} for each in payloads)])
    assert [(item.kind, item.text) for item in tally.read(tmp_path / "two.jsonl").items] == [
        (tally.HOST, "# Files"),
        (tally.PROMPT, "rename it"),
        (tally.ADDED, "and push"),
        (tally.COMMIT, "Rename it"),
    ]


def test_the_command_imports_the_longest_copy_of_a_session(tmp_path):
    repository = tmp_path / "checkpoints"
    reply = agent({"type": "text", "text": "Done."})
    rows = [user("move the cart"), reply, user("now the till"), reply]
    for name, length in (("0", 4), ("1", 2)):
        write(repository / name / "full.jsonl", rows[:length])
        (repository / name / "metadata.json").write_text('{"session_id": "full"}')
    git = ["git", "-C", repository, "-c", "user.name=dev", "-c", "user.email=dev@example.com"]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Checkpoints"]):
        subprocess.run([*git, *arguments], check=True)
    command = [sys.executable, "-m", "evaluation", "capture", repository, "--commit", "HEAD"]
    root = Path(__file__).parents[2]
    env = os.environ | {"PYTHONPATH": str(root / "lib")}
    output = subprocess.check_output(command, cwd=root, env=env, text=True)
    assert "| prompts | 2 | 2 | 100.0% | 0 |" in output
