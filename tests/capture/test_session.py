"""The four hooks, as processes on the standard library alone."""

import json
import os
import re
import shutil
import stat

import pytest
from helpers import BARE, ROOT, after_the_hooks, holding, read_only

pytestmark = pytest.mark.quick

HOOKS = ["session_start", "user_prompt", "stop", "session_end"]
KEY = "ghp_" + "a1B2" * 9


def test_a_turn_is_written_in_the_documented_format(project):
    chat = project.chat().ask("why is the cart total wrong?").say("I'll run the test first.")
    chat.bash("ls src && git status").bash(
        "python3 src/test_cart.py", "Exit code 1\nAssertionError: off by one", True
    )
    chat.tool("Edit", {"file_path": str(project.path / "src/cart.py")}).bash("python3 test_cart.py")
    chat.stop("total() added 1 to every sum.\n\n```python\n# fixed\n```")
    commit = project.git("rev-parse", "HEAD")[:7]
    transcript = f"~/.claude/projects/shop/{chat.session}.jsonl"
    at = r"2026-03-20T14:30:05\+00:00"
    expected = rf"""## Session 14:30

### 14:30
<!-- session:{chat.session} turn:[0-9a-f-]+ transcript:{transcript} -->
<!-- id:[0-9a-f]{{12}} host:claude-code branch:main commit:{commit} check:passed at:{at} -->
- User: why is the cart total wrong\?
- Agent: total\(\) added 1 to every sum.

    ```python
    # fixed
    ```
- Edited: src/cart.py
- Failed: `python3 src/test_cart.py`: AssertionError: off by one
- Ran: `python3 test_cart.py`
"""
    assert re.fullmatch(expected, (project.root / "memory/2026-03-20.md").read_text())
    assert project.git("status", "--short") == ""


def test_a_long_turn_keeps_what_was_found_along_the_way(project):
    chat = (
        project.chat()
        .ask("Speed up the build")
        .say("The linker takes most of the time.")
        .bash("make")
    )
    chat.say("Trying mold.").bash("make LD=mold").stop("Done.")
    assert project.bodies()[0].endswith(
        "\n- Progress: The linker takes most of the time. Trying mold."
    )


@pytest.mark.parametrize(
    ("zone", "name", "clock"), [("<+14>-14", "03-21", "04:30"), ("<-08>8", "03-20", "06:30")]
)
def test_the_journal_is_that_of_the_turns_local_date(project, zone, name, clock):
    project.chat().ask("Hi").stop("Hello.", env={"TZ": zone})
    assert f"### {clock}\n" in (project.root / f"memory/2026-{name}.md").read_text()


def test_a_turn_is_captured_once_through_repeats_forks_and_import(project):
    chat = project.chat().turn("One", "First.")
    for name in HOOKS:
        chat.fire(name, last_assistant_message="First.")
    chat.fork().turn("Two", "Second.")
    assert project.json("import")["added"] == 0
    assert project.bodies() == ["- User: One\n- Agent: First.", "- User: Two\n- Agent: Second."]


def test_a_prompt_sent_again_after_an_api_error_is_one_entry(project):
    chat = project.chat().ask("Deploy").row("assistant", "API Error: 500", isApiErrorMessage=True)
    chat.fire("user_prompt", prompt="Deploy")
    chat.turn("Deploy", "Deployed.")
    assert project.bodies() == ["- User: Deploy\n- Agent: Deployed."]


def test_a_reply_that_the_transcript_lacks_comes_from_the_payload_once(project):
    chat = project.chat().ask("Change the port").bash("./set-port 7412")
    chat.fire("stop", last_assistant_message="Moved to port 7412")
    assert "- Agent: Moved to port 7412" in project.bodies()[0]
    chat.say("Moved to port 7412").turn("Thanks", "Welcome.").fire("session_end")
    assert [body.count("Moved to port 7412") for body in project.bodies()] == [1, 0]


def test_a_turn_is_captured_with_no_transcript_at_all(project):
    chat = project.chat()
    chat.recall("Which port?")
    chat.fire("stop", last_assistant_message="7412.", transcript_path=None)
    assert project.bodies() == ["- User: Which port?\n- Agent: 7412."]


def test_an_interrupted_turn_is_captured_at_the_next_prompt(project):
    chat = project.chat().turn("One", "First.")
    chat.recall("Migrate")
    chat.ask("Migrate").bash("./migrate").row("user", "[Request interrupted by user]")
    chat.recall("Stop that")
    assert project.bodies()[1] == "- User: Migrate\n- Ran: `./migrate`"


def test_a_killed_conversation_is_caught_up_by_the_next(project):
    chat = project.chat()
    chat.recall("Rotate the logs")
    chat.ask("Rotate the logs").say("Rotated.")
    assert "Rotate the logs" in project.chat().context("session_start")
    assert len(project.entries()) == 1


def test_compaction_saves_what_is_unsaved_and_never_blocks(project):
    chat = project.chat().ask("One").say("First.").ask("Two").say("Second.")
    for _ in range(2):
        assert "decision" not in chat.fire("session_start", source="compact")
    assert len(project.entries()) == 2


def test_a_turn_that_goes_on_after_stop_stays_one_entry(project):
    chat = project.chat().turn("Run the suite", "It runs in the background.")
    chat.row("user", "<task-notification>done</task-notification>").stop("All 40 passed.")
    assert project.bodies() == [
        "- User: Run the suite\n- Agent: It runs in the background.\n\nAll 40 passed."
    ]


def test_hand_edits_and_deletions_survive_later_capture(project):
    chat = project.chat().turn("One", "First.").turn("Two", "Second.")
    path = project.root / "memory/2026-03-20.md"
    text = path.read_text()
    path.write_text(text[text.rindex("### ") :].replace("Second.", "Second, by hand."))
    chat.row("user", "<task-notification>done</task-notification>").stop("More.")
    project.run("import")
    assert project.bodies() == ["- User: Two\n- Agent: Second, by hand."]


def test_the_transcript_is_read_from_where_it_was_left(project):
    chat = project.chat().turn("One", "First.").turn("Two", "Second.")
    first_key = json.loads(chat.path.read_text().splitlines()[0])["turnPromptId"]
    chat.path.write_text(
        chat.path.read_text().replace(first_key, "x" * 36)
    )  # a new turn, to one who reads it all
    chat.turn("Three", "Third.")
    assert len(project.entries()) == 3


def test_the_store_stays_put_when_the_agent_changes_folder(project, home):
    (home / "other").mkdir()
    project.chat().ask("Hi").stop(
        "Hello.", cwd=str(home / "other"), env={"CLAUDE_PROJECT_DIR": str(project.path)}
    )
    assert len(project.entries()) == 1
    assert not list((home / "other").iterdir())


def test_bookkeeping_skill_bodies_and_recalled_text_are_left_out(project):
    chat = project.chat().ask(
        "Fix it<system-reminder>NOISE</system-reminder><daybook-memory>NOISE</daybook-memory>"
    )
    chat.tool("Skill", {"skill": "big"}, "NOISE").row("user", "NOISE " * 100_000, isMeta=True)
    chat.bash('daybook search "cart"', "NOISE").tool(
        "Read", {"file_path": ".memsearch/memory/a.md"}, "NOISE"
    )
    chat.stop("Fixed. " + "word " * 50_000)
    assert not holding("NOISE", project.root)
    (body,) = project.bodies()
    assert body.startswith("- User: Fix it\n- Agent: Fixed.")
    assert "characters cut" in body
    assert len(body) < 10_100


def test_our_commands_are_told_from_the_projects_own_scripts(project):
    chat = (
        project.chat()
        .ask("Reindex")
        .bash('daybook --project "my shop" expand 7f3a9c01b2e4', "NOISE")
    )
    chat.bash("python3 ~/daybook/scripts/search.py cart", "NOISE").bash(
        "python scripts/search.py --reindex"
    ).stop("Done.")
    assert project.bodies() == [
        "- User: Reindex\n- Agent: Done.\n- Ran: `python scripts/search.py --reindex`"
    ]
    assert not holding("NOISE", project.root)


def test_secrets_are_redacted_before_anything_is_cut_or_written(project, home):
    chat = project.chat()
    # The cut would fall inside the key.
    prompt = f"{'x ' * 735}{KEY} {'y ' * 900}<private>my diagnosis</private>"
    chat.recall(prompt)
    chat.ask(prompt).bash("psql postgres://shop:hunter22@db/shop", f"token {KEY}").stop(
        "DB_PASSWORD=hunter22 is set"
    )
    project.run("search", "psql")
    for secret in (KEY[:10], KEY[-10:], "hunter22", "diagnosis"):
        assert not holding(secret, project.path, home / ".local")
    assert "[REDACTED]" in project.bodies()[0]


def test_what_we_create_is_private_to_the_user(project, home):
    project.chat().turn("Hi", "Hello.")
    project.run("search", "hello")
    project.run(
        "skills", "add", "--name", "a", "--description", "A.", "--body-file", "-", given="Do it."
    )
    made = [project.root, *project.root.rglob("*"), *(home / ".local/share/daybook").rglob("*")]
    assert not [path for path in made if stat.S_IMODE(path.stat().st_mode) & 0o077]


@pytest.mark.parametrize("how", ["variable", "setting"])
def test_every_hook_can_be_turned_off(project, how):
    project.run("remember", "The cart total is rounded half up.")
    if how == "setting":
        project.run("config", "set", "enabled", "false")
    chat = project.chat().ask("How is the cart total rounded?").say("Up.")
    env = {"DAYBOOK_DISABLE": "1"} if how == "variable" else {}
    assert [
        chat.fire(name, env=env, prompt="How is the cart total rounded?") for name in HOOKS
    ] == [{}] * 4
    assert len(project.entries()) == 1


@pytest.mark.parametrize("off", [{"DAYBOOK_DISABLE": "1"}, {"DAYBOOK_ENABLED": "false"}])
def test_a_turn_made_while_off_is_not_caught_up(project, home, off):
    chat = project.chat().turn("One", "First.")
    chat.ask("OFF-RECORD").stop("Sure.", env=off)
    chat.ask("OFF-RECORD again").say("Interrupted.").fire(
        "user_prompt", prompt="OFF-RECORD again", env=off
    )
    project.chat().fire("session_start")
    chat.fire("session_start", source="resume")
    chat.turn("Four", "Fourth.")
    assert len(project.entries()) == 2
    assert not holding("OFF-RECORD", project.path, home / ".local")


def test_private_text_is_removed_where_the_agent_repeats_it(project):
    chat = project.chat().ask(
        "Log in with <private>the word is Tr0ub4dor.</private> as <private>marge</private>"
    )
    chat.bash("./login marge Tr0ub4dor", "hello marge").stop("Logged in as marge, with the word.")
    assert not holding("Tr0ub4dor", project.path) + holding("marge", project.path)
    assert "- Agent: Logged in as [private], with the word." in project.bodies()[0]


@pytest.mark.parametrize("name", HOOKS)
def test_a_hook_exits_0_with_valid_output_whatever_it_meets(project, name):
    chat = project.chat().turn("Hi", "Hello.").ask("More").say("Sure.")
    for payload in (
        "",
        "not json",
        "[]",
        '{"session_id": 5, "cwd": []}',
        '{"session_id": "s", "cwd": "/nowhere"}',
    ):
        assert project.hook(name, payload) == {}
    for flags in (["--unknown"], ["--host"], ["--host", "emacs"]):
        assert "decision" not in chat.fire(name, flags)
    assert "decision" not in chat.ask("Again").say("Yes.").fire(
        name, python=[*read_only(project.path), *BARE]
    )
    settings = project.keep("config.toml", "enabled = = 1")
    assert "decision" not in chat.fire(name)
    settings.unlink()
    chat.fire("stop")
    assert len(project.entries()) == 3


def test_the_launcher_exits_0_when_daybook_is_gone(project, home):
    launcher = shutil.copy(ROOT / "bin/daybook", home / "daybook")
    assert project.process(["sh", launcher, "hook", "stop"]).returncode == 0
    assert "Run install.sh again" in project.process(["sh", launcher, "search", "x"]).stderr


def test_a_failure_is_reported_at_the_next_start_and_the_turn_is_caught_up(project):
    chat = project.chat().turn("One", "First.")
    chat.ask("Two").stop("Second.", python=[*read_only(project.path), *BARE])
    assert len(project.entries()) == 1
    answer = project.chat().fire("session_start")
    assert re.search(r"capture failed 1 time since \d{4}-.*read-only", answer["systemMessage"])
    assert "capture failed" in answer["hookSpecificOutput"]["additionalContext"]
    assert len(project.entries()) == 2
    assert "systemMessage" not in project.chat().fire("session_start")


@pytest.mark.parametrize("name", HOOKS)
def test_a_hook_imports_no_package_and_no_network_code(project, name):
    for n in range(900):
        project.day(f"{2020 + n // 300}-{n // 28 % 10 + 1:02}-{n % 28 + 1:02}", f"Note {n}")
    project.run("remember", "The first write asks `stat` when the folder was made.")
    chat = project.chat().ask("Note 5").say("Hello.")
    payload = {
        "session_id": "s",
        "transcript_path": str(chat.path),
        "cwd": str(project.path),
        "prompt": "Note 5",
    }
    command = [BARE[0], "-X", "importtime", ROOT / f"hooks/{name}.py"]
    env = {"DAYBOOK_MILVUS_URI": "lite", "COVERAGE_PROCESS_START": ""}  # coverage imports socket
    env["DAYBOOK_INDEX_BACKGROUND"] = "true"  # as by default
    project.write(project.store.user_state_dir / "background.stamp", "")  # but no run is due
    log = project.process(command, json.dumps(payload), **env).stderr
    after_the_hooks()
    loaded = set(re.findall(r"\| +([\w.]+)$", log, re.MULTILINE))
    assert "daybook.hooks.events" in loaded
    assert not loaded & {"numpy", "onnxruntime", "pymilvus", "fastembed", "git", "socket", "ssl"}
    assert "subprocess" not in loaded


def test_capture_needs_no_program_on_the_path(project):
    project.chat().ask("Hi").stop("Hello.", env={"PATH": os.devnull})
    assert project.entries()[0].anchor.branch == "main"
    assert project.json("search", "hello", python=BARE, PATH=os.devnull)
