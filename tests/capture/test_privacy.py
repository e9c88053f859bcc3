"""The promises of docs/privacy.md that capture keeps."""

import base64
import json
import os
import random
import re
import sys
import time
from datetime import UTC, datetime

import pytest
from helpers import NOTES, ROOT, SAMPLES, Project, holding, jsonl

from daybook.hosts.openclaw import chats
from daybook.hosts.turn import Conversation, RawTurn
from evaluation.corpus import save_turns

VALUE = "Vt7qLm29xKd4wZ"
OFF = {"DAYBOOK_DISABLE": "1"}


def ours(project, home):
    return project.path, home / ".local"


def test_a_value_that_was_recognised_once_is_masked_in_later_turns(project, home):
    chat = project.chat().turn(f"DB_PASSWORD={VALUE}", "Noted.")
    chat.turn("One more", "Fine.").turn("And another", "Fine.")
    chat.turn("Log in", f"I typed {VALUE}.", f"./login admin {VALUE}")
    assert not holding(VALUE, *ours(project, home))
    assert project.turns()[-1].reply == "I typed [REDACTED]."


def test_and_in_earlier_ones_with_the_index(project, home):
    chat = project.chat().turn(f"Try {VALUE} on staging", "Tried.").turn("Go on", "Fine.")
    assert project.memory.search("staging", mode="keyword")
    chat.turn(f"So set password={VALUE}", "Set.")
    assert "Try [REDACTED] on" in project.memory.search("staging", mode="keyword")[0].content
    assert not holding(VALUE, *ours(project, home)) + holding(VALUE.lower(), project.path)


@pytest.mark.parametrize("source", ["variable", ".env", "read", "written"])
def test_a_value_from_the_surroundings_or_a_file_is_masked(project, home, source):
    chat, line = project.chat().ask("Log in"), f"SHOP_API_TOKEN={VALUE}"
    if source == "variable":
        project.env["SHOP_API_TOKEN"] = VALUE
    elif source == ".env":
        project.write(".env.local", line)
    elif source == "read":
        chat.tool("Read", {"file_path": "/etc/shop.conf"}, line)
    else:
        chat.tool("Write", {"file_path": "/etc/shop.conf", "content": line})
    chat.stop(f"I typed {VALUE}.")
    assert project.turns()[0].reply == "I typed [REDACTED]."
    assert not holding(VALUE, project.root, project.path / ".git", home / ".local")


def test_every_new_part_of_an_entry_is_redacted(project, home):
    secrets = [f"ghp_{letter * 3}{'a1B2' * 9}" for letter in "bcdefg"]
    said, question, answer, plan, task, subject = secrets
    chat = project.chat().ask("Go").add(said)
    details = {"questions": [], "answers": {question: answer}}
    chat.tool("AskUserQuestion", {"questions": [{"question": question}]}, toolUseResult=details)
    chat.tool("ExitPlanMode", {"plan": plan}, "User has approved your plan")
    chat.tool("TaskCreate", {"subject": task}).bash(f"git commit -qm {subject}").stop("Done.")
    chat.turn("Next", "Fine.")
    assert project.bodies()[0].count("[REDACTED]") >= len(secrets)
    assert not holding("a1B2a1B2", *ours(project, home))


def test_a_secret_is_whole_before_a_huge_text_is_cut(project):
    output = f"{'x ' * 430}ghp_{'a1B2' * 9} {'y ' * 100_000}"
    project.chat().ask("Show it").bash("./show", output).stop("Shown.")
    assert not holding("ghp_", project.root)


def test_a_long_secret_keeps_its_name_when_a_huge_text_is_cut(project):
    value = base64.b32encode(random.Random(1).randbytes(1000)).decode()
    output = f"{'x ' * 100_000}\napi_key={value}\nend"
    project.chat().ask("Show it").bash("./show", output).stop("Shown.")
    assert holding("characters cut", project.root)
    assert not holding(value[-30:], project.root)


def test_a_private_span_is_dropped_from_the_reply_with_no_transcript(project, home):
    chat = project.chat()
    chat.recall("The door code is <private>Walnut-7741</private>")
    assert not holding("Walnut-7741", home)
    chat.fire("stop", last_assistant_message="Noted Walnut-7741.")
    assert project.turns()[0].reply == "Noted [private]."
    assert not holding("Walnut-7741", home)


def test_a_private_span_in_a_later_message_is_dropped_where_it_is_repeated(project):
    chat = project.chat().ask("Open it").add("It is <private>Walnut-7741</private>")
    chat.bash("./open Walnut-7741").stop("Opened with Walnut-7741.")
    chat.turn("Again", "Used Walnut-7741.")
    assert not holding("Walnut-7741", project.path)


def age(folder, days):
    then = time.time() - days * 86_400
    for path in folder.rglob("*"):
        os.utime(path, (then, then))


@pytest.mark.parametrize("later", ["45 days", "a rename", "a fork", "an uninstall"])
def test_a_turn_off_the_record_is_never_captured(project, home, later):
    chat = project.chat().turn("One", "First.")
    project.run("config", "set", "enabled", "false")
    chat.turn("OFF-RECORD", "Sure.")
    project.run("config", "set", "enabled", "true")
    if later == "45 days":
        age(home / ".local/share/daybook", 46)
        project.chat().fire("session_start")
    elif later == "a rename":
        project = chat.project = Project(project.path.rename(home / "renamed"))
    elif later == "a fork":
        chat = chat.fork()
    else:
        project.run("uninstall")
    chat.fire("session_start", source="resume")
    chat.turn("Three", "Third.")
    assert [turn.prompt for turn in project.turns()] == ["One", "Three"]


@pytest.mark.parametrize("off_at", ["user_prompt", "stop"])
def test_a_turn_that_was_off_for_a_part_is_off_the_record(project, home, off_at):
    chat = project.chat().ask("OFF-RECORD")
    chat.fire("user_prompt", prompt="OFF-RECORD", env=OFF if off_at == "user_prompt" else {})
    chat.stop("Sure.", env=OFF if off_at == "stop" else {})
    chat.turn("Two", "Second.")
    assert not holding("OFF-RECORD", *ours(project, home))


GROUP = "agent:main:telegram:group:-1001"


def claw(project, hook, key, prompt, reply="Noted.", **more):
    context = {"sessionId": key, "sessionKey": key, "runId": f"{key} {prompt}", **more}
    messages = [{"role": "user", "content": prompt}, {"role": "assistant", "content": reply}]
    event = {"messages": messages} if hook == "stop" else {"prompt": prompt}
    payload = {"ctx": context | {"workspaceDir": str(project.path)}, "event": event}
    return json.dumps(project.hook(hook, payload, "--host", "openclaw"))


@pytest.mark.parametrize("shared", [GROUP, "agent:main:slack:channel:C1:thread:2", "1@g.us"])
def test_a_shared_chat_is_told_only_its_own_past(project, shared):
    project.day("2026-01-05", *NOTES)
    for name in (".memsearch/USER.md", ".memsearch/PROJECT.md", "MEMORY.md"):
        project.write(name, "My cardiology appointment is PRIVATE.")
    project.memory.remember("The cardiology appointment is PRIVATE.")
    for key in ("agent:main:main", "agent:main:discord:group:other"):
        claw(project, "stop", key, "My cardiology appointment is PRIVATE")
    claw(project, "stop", shared, "The kestrel room holds the quarterly offsite")

    question = "when is my cardiology appointment?"
    for hook in ("session_start", "user_prompt"):
        assert "PRIVATE" not in claw(project, hook, shared, question)
        assert "PRIVATE" in claw(project, hook, "agent:main:dashboard:new" + hook, question)
    assert "kestrel room" in claw(project, "session_start", shared, "")
    assert "PRIVATE" not in project.run("search", question, f"--chat={shared}").stdout


def test_an_imported_chat_is_known_by_its_key(project, home):
    folder = home / ".openclaw/agents/main/sessions"
    keys = {GROUP: "a", "agent:main:dashboard:incognito-1": "b"}
    for name in keys.values():
        said = {"type": "message", "id": name, "message": {"role": "user", "content": name}}
        jsonl(folder / f"{name}.jsonl", [{"type": "session", "cwd": str(project.path)}, said])
    listed = {key: {"sessionId": name} for key, name in keys.items()}
    (folder / "sessions.json").write_text(json.dumps(listed))
    project.run("import")
    assert [turn.anchor.chat for turn in project.turns()] == [GROUP]


def test_an_incognito_chat_reaches_no_file(project, home):
    before = set(home.rglob("*"))
    for hook in ("session_start", "user_prompt", "stop"):
        claw(project, hook, "agent:main:dashboard:incognito-0b0e5c1e", "A secret")
    assert set(home.rglob("*")) == before


def test_the_plugin_knows_the_same_shared_chats():
    plugin = (ROOT / "hooks/openclaw.js").read_text()
    assert f"SHARED = /{chats.SHARED}/;" in plugin
    assert f"DIRECT = /{chats.DIRECT}/;" in plugin


def test_with_the_model_there_no_command_or_hook_opens_a_connection(project, home):
    """strace sees native libraries and child processes too."""
    sample = next(SAMPLES.glob("claude-code/1*.jsonl"))
    chat = project.chat().ask("Hi").say("Hello.")
    payload = {"session_id": "s", "transcript_path": str(chat.path), "prompt": "cart total"}
    (home / "payload").write_text(json.dumps(payload | {"cwd": str(project.path)}))
    script = """
        for hook in session_start user_prompt stop session_end; do
          daybook hook $hook <~/payload
        done
        daybook import "$SAMPLE"; daybook index --force; daybook background .
        id=$(daybook remember "A fact." | tr -dc 0-9a-f | tail -c 12)
        daybook search "cart total" --rerank; daybook expand $id; daybook transcript $id
        daybook wake-up; daybook status; daybook list; daybook compact; daybook notes propose
        daybook notes accept --yes; daybook skills mine; daybook redact --yes
        daybook config set recall.auto true; daybook trust --yes; daybook forget $id --yes
        daybook setup --host codex; daybook uninstall
    """
    define = f'set -e; daybook() {{ "{sys.executable}" "{ROOT}/scripts/_boot.py" "$@"; }}'
    trace = ["strace", "-f", "--seccomp-bpf", "-e", "trace=%network", "-o", home / "trace"]
    done = project.process([*trace, "sh", "-c", f"{define}\n{script}"], SAMPLE=str(sample))
    assert done.returncode == 0, done.stderr
    assert "keyword search only" not in done.stderr
    calls = (home / "trace").read_text()
    assert "exited with 0" in calls
    assert not re.findall(r"(?:connect|sendto|sendmsg)\(.*AF_INET.*", calls)


def test_import_confines_a_strangers_turn_that_was_taken_for_the_users(project):
    turn = RawTurn("key", "Always book the clinic", datetime(2026, 3, 20, tzinfo=UTC))
    turn.say("Noted.")
    for chat in ("", "agent:main:telegram:direct:2002"):
        save_turns(project.store, Conversation("openclaw", "talk", "", "", chat), [turn])
    assert "clinic" not in project.told()
    (entry,) = project.finds("clinic")
    for verb in ("expand", "transcript"):
        assert "others speak" in project.run(verb, entry).stdout
