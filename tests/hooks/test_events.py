"""Hooks under strain: a backlog, a host that has changed, and a failure of our own."""

import json
import sys

import pytest
from helpers import ROOT, holding, wait_for

from daybook.capture.session import Session
from daybook.common import budget
from daybook.hosts.turn import Conversation, Event
from daybook.store import failures


def conversation_of(chat):
    return Conversation("claude-code", chat.session, str(chat.path), str(chat.project.path))


def test_past_its_deadline_each_run_saves_its_place_and_the_next_goes_on(project):
    chat = project.chat()
    for n in range(5):
        chat.ask(f"Question {n}").say("Answer.")
    counts = []
    for _ in range(5):
        session = Session(project.store, conversation_of(chat), deadline=0)
        session.capture(Event(conversation_of(chat)), stopped=True)
        counts.append((len(project.entries()), session.is_behind))
    assert counts == [(1, True), (2, True), (3, True), (4, True), (5, False)]


def test_a_backlog_is_left_to_later_hooks_and_none_of_it_is_lost(project):
    chat = project.chat()
    for n in range(8_000):
        chat.ask(f"Question {n}").say("Answer.")
    assert "daybook search" in chat.context("session_start", source="resume")
    first = len(project.entries())
    project.chat().fire("session_start")
    assert 0 < first < len(project.entries()) < 8_000
    prompts = [turn.prompt for turn in project.turns()]
    assert prompts == [f"Question {n}" for n in range(len(prompts))]


def test_work_that_checks_no_deadline_is_broken_off():
    with pytest.raises(budget.OutOfTime), budget.until(0):
        while True:
            pass


def test_a_prompt_that_the_reader_cannot_find_is_kept_and_status_says_so(project):
    chat = project.chat().ask("One", version="9.9.9").say("First.")
    chat.fire("stop")
    chat.recall("Rename the kestrel flag")
    chat.raw({"type": "human", "says": "Rename the kestrel flag"})
    chat.bash("./rename").stop("Renamed.")
    chat.fire("session_end")
    assert project.bodies() == [
        "- User: One\n- Agent: First.",
        "- User: Rename the kestrel flag\n- Agent: Renamed.",
    ]
    assert "claude-code 9.9.9 is not fully understood" in project.run("status").stdout


def test_so_is_a_message_during_a_turn(project):
    chat = project.chat().ask("Tidy").bash("./tidy")
    for prompt in ("Tidy", "leave the kestrel folder alone", "and the heron"):
        chat.fire("user_prompt", prompt=prompt)
    chat.add("and the heron").stop("Tidied.")
    chat.row("user", "<task-notification>done</task-notification>").bash("./more").stop("More.")
    said = ["Tidy", "and the heron", "leave the kestrel folder alone"]
    assert [sorted(turn.user_words) for turn in project.turns()] == [said]
    assert "not fully understood" in project.run("status").stdout


def test_a_transcript_that_was_only_late_is_no_problem(project):
    chat = project.chat().turn("One", "First.")
    chat.recall("Two")
    chat.fire("stop", last_assistant_message="Second.")
    chat.row("user", "Two", promptId=chat.key, turnPromptId=chat.key).say("Second.")
    chat.turn("Three", "Third.")
    assert sorted(turn.prompt for turn in project.turns()) == ["One", "Three", "Two"]
    assert "not fully understood" not in project.run("status").stdout


def test_an_ordinary_conversation_is_fully_understood(project):
    chat = project.chat()
    for prompt in ("yes", "yes", "DB_PASSWORD=Vt7qLm29xKd4 is new", "<private>x1y2z3</private>"):
        chat.recall(prompt)
        chat.ask(prompt).stop("Fine.")
    assert len(project.entries()) == 4
    assert "not fully understood" not in project.run("status").stdout


def test_a_hooks_failure_is_logged_with_its_traceback(project):
    project.keep("transcripts", "a file, where a folder should be")
    project.chat().turn("Hi", "Hello.")
    log = json.loads(failures.log_path(project.store).read_text())
    assert "Traceback" in log["capture"]["traceback"]
    assert "capture/writer.py" in log["capture"]["traceback"]
    assert str(failures.log_path(project.store)) in project.run("status").stdout


@pytest.mark.parametrize("program", ["hooks/stop.py", "bin/daybook"])
def test_every_way_to_start_a_hook_is_the_same_hook(project, program):
    chat = project.chat().ask("Hi").say("Hello.")
    payload = {"session_id": "s", "transcript_path": str(chat.path), "cwd": str(project.path)}
    command = [sys.executable, ROOT / program]
    if program == "bin/daybook":
        command = [ROOT / program, "hook", "stop"]
    assert project.process(command, json.dumps(payload)).stderr == ""
    assert holding("Hello.", project.root / "memory")


def test_a_turn_that_is_too_much_for_a_hook_does_not_block_later_ones(project):
    chat = project.chat().turn("Hello", "Hi.").ask("Look at this").say("Seen.")
    payload = {"session_id": chat.session, "transcript_path": str(chat.path)}
    with_no_time = (
        f"import sys; sys.path.insert(0, {str(ROOT / 'lib')!r})\n"
        "from daybook import hooks\n"
        "from daybook.capture.copying import Copier\n"
        "from daybook.common.budget import OutOfTime\n"
        "def copy(*_): raise OutOfTime\n"
        "Copier.copy = copy\n"
        "hooks.main(['stop'])"
    )
    given = json.dumps(payload | {"cwd": str(project.path)})
    project.process([sys.executable, "-c", with_no_time], given)
    wait_for(lambda: len(project.turns()) == 2)
    chat.turn("Fix the cart", "Fixed.")
    assert [turn.prompt for turn in project.turns()] == ["Hello", "Look at this", "Fix the cart"]
