"""What is injected in the middle of a turn, standing facts, and the record of it all."""

import json
import sys

import pytest
from helpers import BOOT, ROOT, holding

from daybook import inject
from daybook.index import extraction
from daybook.inject import on_edit, record
from daybook.inject.told import Told
from daybook.shell import error_lines
from daybook.store import injected
from daybook.store.entry import Anchor, Entry

ERROR = "ImportError: libpq.so.5: cannot open shared object file in {}, line {} (pid {})"
THEN = ERROR.format("/home/ann/shop/db.py", 12, 4121)
NOW = ERROR.format("/srv/build/store.py", 97, 88)
FIX = "apt-get install libpq5"
RULE = "Never reformat src/cart.py, because a script patches it"


@pytest.fixture(autouse=True)
def keywords_only(home, monkeypatch):
    monkeypatch.setenv("DAYBOOK_EMBEDDING_PROVIDER", "none")


def fails(chat, error=NOW, **more):
    call = {"tool_name": "Bash", "tool_input": {"command": "pytest -q"}, "error": error}
    return chat.context("tool", hook_event_name="PostToolUseFailure", **call | more)


def edit_call(chat, name="src/cart.py"):
    given = {"file_path": str(chat.project.path / name)}
    return {"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": given}


def edits(chat, name="src/cart.py", **more):
    return chat.context("tool", **edit_call(chat, name), **more)


def subagent(chat, **more):
    return chat.context("session_start", hook_event_name="SubagentStart", agent_id="a1", **more)


def fix_it(project):
    chat = project.chat().ask("Run the tests").bash("pytest", THEN, failed=True)
    chat.say("The driver needs a system library.").bash(FIX).bash("pytest", "3 passed")
    chat.stop("All pass.")
    return chat


def old_fact(project, day, text):
    anchor = f"<!-- id:{day.replace('-', '')}abcd kind:fact at:{day}T10:00:00+00:00 -->"
    project.keep(f"memory/{day}.md", f"### 10:00\n{anchor}\n- {text}\n")
    return f"{day.replace('-', '')}abcd"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (THEN, NOW),
        ("a/b.go:3:1: undefined: newClient", "c.go:40:26: undefined: newClient"),
        ("zsh:1: command not found: jq", "\x1b[31mzsh:7: command not found: jq\x1b[0m"),
        ("(node:41) Error: lock 0x7f3a9c held 12s", "(node:977) Error: lock 0x11b2d0 held 3s"),
    ],
)
def test_errors_that_differ_only_in_paths_and_numbers_are_the_same(one, other):
    assert error_lines.in_output(one)
    assert error_lines.in_output(one).keys() == error_lines.in_output(other).keys()


@pytest.mark.parametrize(
    ("template", "one", "other"),
    [
        ("ModuleNotFoundError: No module named '{}'", "yaml", "toml"),
        ("Error: Cannot find module '@acme/{}'", "ui", "api"),
        ("Error: connect ECONNREFUSED 127.0.0.1:{}", "5432", "6379"),
        ("Error: the registry answered with status {}", "401", "503"),
        ("cat: /etc/shop/{}: No such file or directory", "keys.toml", "users.toml"),
    ],
)
def test_errors_about_different_things_differ(template, one, other):
    first, second = (error_lines.in_output(template.format(each)) for each in (one, other))
    assert first
    assert not first.keys() & second.keys()


@pytest.mark.parametrize(
    "line",
    [
        "make: *** [Makefile:12: deploy] Error 1",
        "[lint:go] ERROR task failed",
        "Exit code 1",
        "npm ERR! code ELIFECYCLE",
        "--- FAIL: TestTotal (0.00s)",
        "src/cart.go:1: : # shop/src/cart [shop/src/cart.test]",
        "=== 2 failed, 14 passed in 0.31s ===",
    ],
)
def test_a_generic_error_has_no_sign(line):
    assert not error_lines.in_output(line)


def test_a_failure_brings_its_earlier_fix_once_and_not_to_the_conversation_that_made_it(project):
    earlier, chat = fix_it(project), project.chat()
    assert not fails(earlier)
    assert not fails(chat, "ImportError: numpy was built for another processor")
    told = fails(chat)
    assert FIX in told
    assert "needs a system library" in told
    assert not fails(chat)


def test_an_error_that_was_never_got_past_brings_nothing(project):
    chat = project.chat().ask("Run the tests").bash("pytest", THEN, failed=True).bash(FIX)
    chat.bash("pytest | tail", THEN).stop("I could not fix the libpq error.")
    assert not fails(project.chat())


def test_a_fix_that_the_user_gave_in_the_next_turn_is_found(project):
    chat = project.chat().ask("Run the tests").bash("pytest", THEN, failed=True)
    chat.stop("They do not start.")
    chat.turn("Enter the nix shell first", "They pass.", "nix-shell --run pytest")
    assert "Enter the nix shell first" in fails(project.chat())


def test_a_fix_is_found_in_the_journal_alone_and_not_once_it_is_forgotten(project):
    fix_it(project)
    for copy in project.root.glob("transcripts/*.jsonl"):
        copy.unlink()
    assert FIX in fails(project.chat())
    project.memory.forget(project.entries()[0].anchor.id)
    assert not fails(project.chat())


def test_a_result_with_no_exit_code_counts_unless_the_command_only_looks(project):
    fix_it(project)

    def after(command, response):
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": response}
        flags = ("--host", "codex")
        return project.chat().context("tool", flags=flags, hook_event_name="PostToolUse", **call)

    assert FIX in after("pytest", NOW)
    assert not after("cat old.log", NOW)
    assert not after("pytest", {"stdout": NOW})


def test_the_first_edit_brings_facts_and_decisions_once_and_decides_nothing(project):
    project.memory.remember(RULE)
    earlier = project.chat().ask("Don't use floats in cart.py. What does test_cart.py do?")
    earlier.tool("Edit", {"file_path": "src/test_cart.py"}).stop("Never touch test_cart.py.")
    chat = project.chat()
    answer = chat.fire("tool", **edit_call(chat))
    assert answer.keys() == {"hookSpecificOutput"}
    assert answer["hookSpecificOutput"].keys() == {"hookEventName", "additionalContext"}
    assert answer["hookSpecificOutput"]["hookEventName"] == "PreToolUse"
    assert RULE in answer["hookSpecificOutput"]["additionalContext"]
    assert "Don't use floats" in answer["hookSpecificOutput"]["additionalContext"]
    assert not edits(chat)
    assert not edits(chat, "src/test_cart.py")
    assert RULE in edits(chat, agent_id="a1")
    assert "floats" not in edits(earlier)
    chat.fire("session_start", source="compact")
    assert RULE in edits(chat)


@pytest.mark.parametrize(
    ("said", "decides"),
    [
        ("Leave schema.sql alone.", True),
        ("No, schema.sql must stay ASCII.", True),
        ("Look at schema.sql. We never edit it by hand.", True),
        ("The view in schema.sql is never used.", False),
        ("Don't forget to update schema.sql.", False),
        ("Should we keep schema.sql?", False),
        ("> Use schema.sql instead", False),
        ("Only half of [schema.sql](/shop/schema.sql:82) is read.", False),
    ],
)
def test_only_a_rule_of_the_users_is_a_decision(said, decides):
    assert (
        any(each.triggers for each in extraction.of_turn(Entry(Anchor(session="s"), prompt=said)))
        is decides
    )


@pytest.mark.parametrize(
    ("name", "path", "expected"),
    [
        ("cart.py", "src/cart.py", True),
        ("cart.py", "src/test_cart.py", False),
        ("lib/cart.py", "src/cart.py", False),
        ("/home/ann/shop/src/cart.py", "src/cart.py", True),
        ("index.ts", "src/index.ts", False),
        ("README.md", "README.md", True),
    ],
)
def test_which_names_stand_for_a_path(name, path, expected):
    assert on_edit.means(name, path, []) is expected


def test_a_note_and_a_global_fact_that_are_written_later_are_seen_and_a_replaced_one_is_not(
    project,
):
    old = project.memory.remember("Keep src/cart.py short")
    assert "short" in edits(project.chat())
    assert not edits(project.chat(), "Makefile")
    project.keep("PROJECT.md", "- The Makefile is generated\n- Prices are cents\n")
    project.memory.remember("I indent a Makefile with tabs", everywhere=True)
    told = edits(project.chat(), "Makefile")
    assert ("generated" in told, "tabs" in told, "cents" in told) == (True, True, False)
    project.memory.remember("Length does not matter", replaces=old)
    assert not edits(project.chat())


def test_a_hook_with_nothing_to_say_imports_neither_the_store_nor_typing(project):
    fix_it(project)
    project.memory.remember(RULE)
    chat = project.chat()
    assert edits(chat)
    common = {"session_id": chat.session, "cwd": str(project.path)}
    failure = {"hook_event_name": "PostToolUseFailure", "tool_name": "Bash"}
    failure["error"] = "KeyError: no such customer"
    for call in (edit_call(chat), edit_call(chat, "new.py"), failure):
        command = [sys.executable, "-S", "-X", "importtime", BOOT, "hook", "tool"]
        imported = project.process(command, json.dumps(common | call)).stderr.split()
        assert "daybook.hooks.quick" in imported
        assert not {"typing", "pathlib", "daybook.hooks.events"} & set(imported)


def test_damaged_files_of_the_quick_hook_lose_nothing(project, home):
    project.memory.remember(RULE)
    assert edits(project.chat())
    (signpost,) = home.glob(".local/share/daybook/projects/signposts/*")
    for path in (signpost, project.root / "index/catalog.db"):
        path.write_bytes(b"\xff[")
        assert RULE in edits(project.chat())


def test_a_clone_gets_only_global_facts_until_it_is_trusted(project, home):
    fix_it(project)
    project.memory.remember(RULE)
    project.memory.remember("I prefer short answers", everywhere=True)
    project.share("--journals")
    clone = project.commit().clone(home / "clone")
    assert not edits(clone.chat())
    assert not fails(clone.chat())
    for told in (subagent(clone.chat()), clone.memory.wake_up()):
        assert "(global) I prefer short answers" in told
        assert RULE not in told
    clone.run("trust", "--yes")
    assert RULE in edits(clone.chat())
    assert FIX in fails(clone.chat())


def test_a_shared_chat_is_told_nothing_private(project):
    fix_it(project)
    project.memory.remember(RULE)
    project.memory.remember("I always test cart.py by hand", everywhere=True)

    def told(key):
        context = {"workspaceDir": str(project.path), "sessionId": key, "sessionKey": key}
        more = {"flags": ("--host", "openclaw"), "ctx": context, "session_id": key}
        return [edits(project.chat(), **more), fails(project.chat(), **more)]

    assert all(told("agent:main:main"))
    assert not any(told("agent:main:telegram:group:-1001"))


def test_each_kind_can_be_turned_off(project):
    fix_it(project)
    project.memory.remember(RULE)
    kinds = {
        "FILES": edits,
        "FAILURES": fails,
        "SUBAGENTS": subagent,
        "WAKE_UP": lambda chat, **more: chat.context("session_start", **more),
        "FACTS": lambda chat, **more: RULE in chat.context("session_start", **more),
    }
    for name, ask in kinds.items():
        assert not ask(project.chat(), env={f"DAYBOOK_RECALL_{name}": "false"}), name
        assert ask(project.chat()), name
    assert not edits(project.chat(), env={"DAYBOOK_DISABLE": "1"})


def test_the_plugin_is_silent_where_setup_has_wired_the_same_hooks(project):
    project.memory.remember(RULE)
    for ask in (edits, subagent):
        assert RULE in ask(project.chat(), flags=("--plugin",))
    project.run("setup", "--host", "claude-code")
    chat = project.chat()
    for ask in (edits, subagent):
        assert not ask(chat, flags=("--plugin",))
        assert RULE in ask(chat)


def test_the_script_answers_like_the_command(project):
    project.memory.remember(RULE)
    payload = {"session_id": "s", "cwd": str(project.path)} | edit_call(project.chat())
    done = project.process([sys.executable, str(ROOT / "hooks/tool.py")], json.dumps(payload))
    assert RULE in done.stdout


def test_a_fact_stands_however_old_until_it_is_replaced(project):
    old = old_fact(project, "2024-01-05", "Deploys go through the bastion")
    for day in range(1, 9):
        project.day(f"2025-02-0{day}", "Tidied the cart.")
    assert "bastion" in project.memory.wake_up()
    told = subagent(project.chat())
    assert "bastion" in told
    assert "Tidied" not in told
    project.memory.remember("Deploys go through the VPN", replaces=old)
    assert "bastion" not in project.memory.wake_up()


def test_facts_past_the_budget_are_counted_and_come_when_a_file_or_a_prompt_calls(project):
    old_fact(project, "2024-01-05", RULE)
    for day in range(10, 29):
        old_fact(project, f"2025-02-{day}", f"Rule {day}: {'mind the gap, ' * 10}")
    told = project.memory.wake_up()
    assert RULE not in told
    assert f"({20 - told.count('- 2025-02-')} more facts left out." in told
    chat = project.chat()
    chat.fire("session_start")
    assert "a script patches it" in chat.recall("Reformat src/cart.py with black")
    assert RULE in edits(project.chat())


def test_status_sums_up_what_was_injected_and_opened_and_the_record_has_no_text(project):
    fix_it(project)
    fact = project.memory.remember(RULE)
    chat = project.chat()
    spent = len(chat.context("session_start")) + len(fails(chat)) + len(edits(chat))
    project.run("expand", fact)
    project.run("expand", fact)
    found = project.json("status")["injected"]
    assert found["latest"] == {chat.session: spent}
    assert {kind: tally["opened"] for kind, tally in found["kinds"].items() if tally["times"]} == {
        "wake-up": 0,
        "failure": 0,
        "file": 1,
    }
    assert f"{spent:,} characters per conversation" in project.run("status").stdout
    for word in ("reformat", "libpq", "cart.py"):
        assert not holding(word, project.store.user_state_dir.parent)


def test_the_record_is_capped(project):
    store = project.store
    for n in range(40):
        record.add(store, str(n), inject.PROMPT, Told("text", ["0123456789ab"] * 2000))
    assert injected.path(store).stat().st_size <= injected.MOST_BYTES
    assert record.read(store)[-1].session == "39"


def test_setup_adds_the_new_hooks_and_moves_none_that_were_there(project, home):
    project.run("setup", "--host", "codex")
    path, installed = home / ".codex/hooks.json", home / ".local/share/daybook/installed.json"
    # As a release without the new hooks left it, and with a hook that the user added since.
    new = ("PreToolUse", "PostToolUse", "SubagentStart")
    hooks = {k: v for k, v in json.loads(path.read_text())["hooks"].items() if k not in new}
    hooks["Stop"].append({"hooks": [{"type": "command", "command": "true"}]})
    path.write_text(json.dumps({"hooks": hooks}))
    records = json.loads(installed.read_text())
    saved = records["codex"]["settings"]
    saved["appended"] = [row for row in saved["appended"] if row[0][1] not in new]
    saved["made"] = [keys for keys in saved["made"] if keys[-1] not in new]
    installed.write_text(json.dumps(records))

    project.run("setup", "--host", "codex")
    after = json.loads(path.read_text())["hooks"]
    assert {event: after[event] for event in hooks} == hooks
    assert after.keys() == {*hooks, *new}
    project.run("uninstall", "--host", "codex")
    assert json.loads(path.read_text()) == {"hooks": {"Stop": hooks["Stop"][1:]}}
