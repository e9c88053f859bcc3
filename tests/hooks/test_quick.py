"""The hooks that only read: they say what the full path would, and give way to it when stale."""

import json
import shutil
import sys

import pytest
from helpers import BOOT, NOTES, after_the_hooks, holding, read_only

from daybook.capture import state
from daybook.common import paths
from daybook.inject import record

QUESTION = "Why did the quokka exporter time out?"
ANSWER = "The quokka exporter timed out because it loaded each customer alone."
FACT = "Prices are kept in whole cents"


@pytest.fixture(autouse=True)
def ready(project, monkeypatch):
    monkeypatch.setenv("DAYBOOK_EMBEDDING_PROVIDER", "none")
    project.memory.remember(FACT)
    project.chat().turn(QUESTION, ANSWER)


def fire(chat, name, **fields):
    """What is told, and the modules that were loaded before that."""
    payload = {"session_id": chat.session, "transcript_path": str(chat.path)}
    payload |= {"cwd": str(chat.project.path), "prompt_id": "p1", **fields}
    command = [sys.executable, "-S", "-X", "importtime", BOOT, "hook", name]
    done = chat.project.process(command, json.dumps(payload))
    after_the_hooks()
    told = json.loads(done.stdout or "{}").get("hookSpecificOutput", {})
    return told.get("additionalContext", ""), set(done.stderr.split())


def is_quick(loaded):
    assert "daybook.hooks.quick" in loaded
    return not {"daybook.store.store", "pathlib", "hashlib"} & loaded


def without_signposts():
    shutil.rmtree(paths.data_dir() / "projects/signposts")


def test_a_start_is_told_the_same_quickly_and_on_the_full_path(project):
    quick, loaded = fire(project.chat(), "session_start")
    assert is_quick(loaded) and "typing" not in loaded
    without_signposts()
    full, loaded = fire(project.chat(), "session_start")
    assert not is_quick(loaded)
    assert FACT in quick and quick == full
    assert [row.kind for row in record.read(project.store)] == ["wake-up", "wake-up"]


def test_a_prompt_is_told_the_same_once_and_is_kept_without_its_secret(project, home):
    project.run("config", "set", "recall.wake_up", "false")
    prompt = f"{QUESTION} It loaded each customer alone. password=Vt7qLm29xKd4Hs3n"
    chat, other = project.chat().turn("Hello", "Hi."), project.chat().turn("Hello", "Hi.")
    quick, loaded = fire(chat, "user_prompt", prompt=prompt)
    assert is_quick(loaded) and "each customer" in quick
    assert state.read(state.file_of(project.store, chat.session)).prompt.startswith(QUESTION)
    assert not holding("Vt7qLm29xKd4Hs3n", home)
    assert fire(chat, "user_prompt", prompt=prompt)[0] == ""
    without_signposts()
    assert fire(other, "user_prompt", prompt=prompt)[0] == quick


def edit_in_place(path, old, new):
    with path.open("r+") as file:
        text = file.read().replace(old, new)
        file.seek(0)
        file.write(text)


def test_a_hand_edit_of_any_quoted_file_shows_at_once(project):
    for day in ("2026-04-01", "2026-04-02", "2026-04-03"):
        project.day(day, f"Something else, on {day}")
    chat = project.chat().turn("Hello", "Hi.")
    old = project.root / "memory/2026-03-20.md"
    assert "Why did the quokka" in fire(project.chat(), "session_start")[0]
    edit_in_place(old, "Why did the", "Why may the")
    assert "Why may the quokka" in fire(project.chat(), "session_start")[0]
    edit_in_place(old, "each customer", "each supplier")
    assert "each supplier" in fire(chat, "user_prompt", prompt=QUESTION)[0]


@pytest.mark.parametrize(
    ("change", "told", "untold"),
    [
        (lambda project: project.keep("PROJECT.md", "- Deploy on Mondays\n"), "Mondays", "\0"),
        (lambda project: project.memory.remember("I like tabs", everywhere=True), "tabs", "\0"),
        (lambda project: project.memory.forget(project.finds("cents")[0]), "quokka", FACT),
        (lambda project: project.run("config", "set", "enabled", "false"), "", "quokka"),
        (lambda project: project.git("checkout", "-qb", "feat/x"), "Recent work", "\0"),
        (lambda project: shutil.rmtree(project.root / "index"), FACT, "\0"),
        (lambda project: (project.root / "index/catalog.db").write_text("x" * 999), FACT, "\0"),
        (lambda project: shutil.rmtree(project.root), "recall", FACT),
    ],
)
def test_a_change_since_the_wake_up_was_rendered_takes_the_full_path(project, change, told, untold):
    change(project)
    text, loaded = fire(project.chat(), "session_start")
    assert not is_quick(loaded)
    assert told in text and untold not in text


def test_a_turn_that_was_killed_is_caught_up_before_the_next_wake_up(project):
    killed = project.chat().ask("Mend the wombat importer")
    killed.fire("user_prompt", prompt="Mend the wombat importer")
    killed.say("Half done.")
    assert "wombat" in fire(project.chat(), "session_start")[0]


@pytest.mark.parametrize("has_index", [True, False])
def test_every_reader_answers_where_the_index_cannot_be_written(project, has_index):
    project.day("2026-04-01", "Never reformat src/cart.py")
    project.keep("PROJECT.md", "- Leave src/cart.py alone\n")
    if not has_index:
        shutil.rmtree(project.root / "index")
    locked = [*read_only(project.path), sys.executable]
    bare = [*locked, "-S"]
    assert "reformat" in project.chat().context("session_start", python=bare)
    assert "customer" in project.chat().context("user_prompt", prompt=QUESTION, python=bare)
    edit = {"tool_name": "Edit", "tool_input": {"file_path": str(project.path / "src/cart.py")}}
    assert "alone" in project.chat().context(
        "tool", hook_event_name="PreToolUse", python=bare, **edit
    )
    for command in ("log", "resume", "wake-up"):
        assert "reformat" in project.run(command, python=locked).stdout


def test_the_stop_hook_keeps_the_index_current_in_a_child(project):
    chat = project.chat().ask("Where is the wombat?")
    chat.stop("By the pond.", env={"DAYBOOK_INDEX_BACKGROUND": "true"})
    assert {file["status"] for file in project.json("list")} == {"fresh"}


def test_a_new_memory_file_is_known_to_the_next_prompt(project):
    project.day("2026-01-05", *NOTES)
    project.ask_about("heron")
    chat = project.chat()
    chat.fire("session_start")
    project.write("MEMORY.md", "The okapi service lives on the basalt host.")
    assert "basalt host" in chat.recall("Where does the okapi service live on basalt?")
