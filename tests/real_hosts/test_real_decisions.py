"""What the user adds during a turn, and the tasks left open, in the real Claude Code and Codex."""

import json
import os

import pytest
from conversations import ClaudeCodeConversation, CodexConversation
from drivers import ClaudeCode, Codex
from helpers import wait_for
from scenes import ID, installed

pytestmark = pytest.mark.hosts

PROMPT = "Migrate the tables"
ADDED = "leave the kestrel folder alone"
REPLY = "That is all for today."
DONE = "Create the osprey table"
STARTED = "Backfill the heron table"
WAITING = "Drop the plover table"
FIRST_LIST = {DONE: "in_progress", STARTED: "pending", WAITING: "pending"}
LAST_LIST = {DONE: "completed", STARTED: "in_progress", WAITING: "pending"}


def converse(host):
    if isinstance(host, ClaudeCode):
        return ClaudeCodeConversation.open(host, "--allowedTools", "Bash")
    return CodexConversation.open(host)


def transcript(host):
    """The text of the host's own record of the one conversation."""
    pattern = (
        ".claude/projects/*/*.jsonl"
        if isinstance(host, ClaudeCode)
        else ".codex/sessions/**/*.jsonl"
    )
    (path,) = host.home.glob(pattern)
    return path.read_text()


def only_entry(shop):
    wait_for(shop.bodies)
    (body,) = shop.bodies()
    lines = body.splitlines()
    assert f"- User: {PROMPT}" in lines
    assert f"- Agent: {REPLY}" in lines
    return lines


def recalled(shop, word):
    """The entry that a search finds first."""
    hits = ID.findall(shop.run("search", word).stdout)
    assert hits
    return shop.run("expand", hits[0]).stdout


@pytest.mark.parametrize("kind", [ClaudeCode, Codex])
def test_a_message_sent_during_a_turn_joins_its_entry(shop, api, kind):
    host = installed(kind, shop, api)
    pause = host.shell("touch working; until [ -e spoken ]; do sleep 0.1; done")
    api.script[PROMPT] = [pause, {"text": REPLY}]
    with converse(host) as conversation:
        conversation.begin(PROMPT)
        wait_for((shop.path / "working").exists)
        conversation.add(ADDED)
        shop.write("spoken", "")
        conversation.finish()
    assert api.saw(ADDED)
    assert ADDED in transcript(host)

    lines = only_entry(shop)
    assert [line for line in lines if ADDED in line] == [f"- User added: {ADDED}"]
    assert f"- User added: {ADDED}" in recalled(shop, "kestrel")
    assert shop.json("import")["added"] == 0


def claude_tasks(_host):
    os.environ["CLAUDE_CODE_ENABLE_TODO_TOOLS"] = "1"
    steps = [
        {"tool": "TaskCreate", "input": {"subject": task, "description": "See the schema"}}
        for task in LAST_LIST
    ]
    steps.append({"tool": "TaskUpdate", "input": {"taskId": "1", "status": "completed"}})
    steps.append({"tool": "TaskUpdate", "input": {"taskId": "2", "status": "in_progress"}})
    return steps, "Updated task #2 status"


def claude_todos(_host):
    os.environ.update(CLAUDE_CODE_ENABLE_TODO_TOOLS="1", CLAUDE_CODE_ENABLE_TASKS="0")

    def write(tasks):
        todos = [
            {"content": task, "status": status, "activeForm": "Working"}
            for task, status in tasks.items()
        ]
        return {"tool": "TodoWrite", "input": {"todos": todos}}

    return [write(FIRST_LIST), write(LAST_LIST)], "Todos have been modified successfully"


def configure_codex(host, *settings):
    config = host.home / ".codex/config.toml"
    config.write_text(
        "\n".join(["tools.update_plan.enabled = true", *settings, config.read_text()])
    )


def codex_function(host):
    configure_codex(host, 'model = "gpt-5.5"')

    def update(tasks):
        plan = [{"step": task, "status": status} for task, status in tasks.items()]
        return {"tool": "update_plan", "input": {"plan": plan}}

    return [update(FIRST_LIST), update(LAST_LIST)], "Plan updated"


def codex_script(host):
    """The default model calls its tools from JavaScript, where keys need no quotes."""
    configure_codex(host)

    def update(tasks):
        plan = ", ".join(
            f'{{step: {json.dumps(task)}, status: "{status}"}}' for task, status in tasks.items()
        )
        return {"tool": "exec", "input": f"await tools.update_plan({{plan: [{plan}]}});"}

    return [update(FIRST_LIST), update(LAST_LIST)], "Script completed"


@pytest.mark.parametrize(
    ("kind", "task_list"),
    [
        (ClaudeCode, claude_tasks),
        (ClaudeCode, claude_todos),
        (Codex, codex_function),
        (Codex, codex_script),
    ],
)
def test_tasks_left_open_reach_the_entry_and_completed_ones_do_not(shop, api, kind, task_list):
    host = installed(kind, shop, api)
    steps, acceptance = task_list(host)
    api.script[PROMPT] = [*steps, {"text": REPLY}]
    host.say(PROMPT)
    for text in (acceptance, DONE, STARTED, WAITING):
        assert text in transcript(host)

    lines = only_entry(shop)
    assert sorted(line for line in lines if line.startswith("- Open:")) == [
        f"- Open: {STARTED}",
        f"- Open: {WAITING}",
    ]
    assert not any(DONE in line for line in lines)
    assert f"- Open: {WAITING}" in recalled(shop, "plover")
