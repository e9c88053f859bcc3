"""Open work: what is listed, and what settles it."""

import os
from datetime import UTC, datetime, timedelta

import pytest
from helpers import BARE
from talks import BRANCH, FAILING, GOAL, Talk, section
from taught import save, say

from daybook.store.entry import Commit

EXPORT = ("src/export.py",)


def listed(project):
    return [item for each in project.json("log", "--open", python=BARE) for item in each["open"]]


@pytest.fixture
def talk(project):
    """It left a task and a failing test, an hour ago."""
    project.git("switch", "-qc", BRANCH)
    at = datetime.now(UTC) - timedelta(hours=1)
    made = Talk(project, "first", str(at.date()))
    left = {"open_items": ("Add VAT",), "tasks": "1", "commands": FAILING, "check": "failed"}
    made.turn(GOAL, "Want me to push?", edits=EXPORT, at=at.isoformat(), **left)
    return made


def later(project, branch=BRANCH, **parts):
    now = datetime.now(UTC) - timedelta(minutes=5)
    Talk(project, "second", str(now.date()), branch).turn(
        "Tidy the form", at=now.isoformat(), **parts
    )


def commit(project, name="src/export.py"):
    project.write(name, "1")
    project.commit()


def test_it_is_listed_from_any_branch_without_the_agents_offer(project, talk):
    project.git("switch", "-q", "main")
    Talk(project, "done", branch="main").turn("Raise the login timeout")
    failing, task = listed(project)
    assert (failing.startswith("Failing when last run"), task) == (True, "Add VAT")
    assert project.run("log", "--open").stdout.count("  Open: ") == 2


@pytest.mark.parametrize(
    ("parts", "count"),
    [
        ({"edits": ("src/form.py",)}, 0),
        ({"check": "passed"}, 1),
        ({"commits": (Commit("Finish it"),)}, 0),
        ({}, 2),
        ({"check": "failed", "scripted": "yes"}, 3),
        ({"branch": "fix/other", "check": "passed", "edits": EXPORT}, 2),
    ],
)
def test_a_later_conversation_on_the_branch_settles_what_it_may_have(project, talk, parts, count):
    later(project, **parts)
    assert len(listed(project)) == count


def test_on_the_trunk_only_work_on_the_same_files_does(project):
    Talk(project, "first", branch="main").turn(
        GOAL, edits=EXPORT, open_items=("Add VAT",), tasks="1"
    )
    Talk(project, "other", "2026-03-03", "main").turn("Tidy the form", edits=("src/form.py",))
    assert listed(project) == ["Add VAT"]
    Talk(project, "same", "2026-03-04", "main").turn("Show the tax rate", edits=EXPORT)
    assert listed(project) == []


def test_a_commit_by_hand_casts_doubt_and_a_merge_closes(project, talk):
    commit(project, "README.md")
    assert len(section(project, "left")) == 3
    commit(project)
    assert [(e["text"], e["note"][:11]) for e in project.memory.resume()["left"]] == [
        ("Add VAT", "may be done")
    ]
    project.git("switch", "-q", "main")
    project.git("merge", "-q", "--no-ff", BRANCH)
    assert section(project, "left", branch=BRANCH) == listed(project) == []
    assert "unfinished" not in project.memory.wake_up()


def test_a_branch_that_was_deleted_here_has_nothing_open(project, talk):
    project.git("switch", "-q", "main")
    project.git("branch", "-qD", BRANCH)
    assert listed(project) == []


def test_a_models_note_opens_work_and_a_later_one_closes_it(project):
    first = say(project, "Add a CSV export", "Half done.")
    save(first, status="open", open=["Write the header row"])
    assert listed(project) == ["Write the header row"]
    save(say(project, "Finish the export", "Done."), closes=[first.session])
    assert listed(project) == []
    assert project.run("log", "--open").stdout == "No open work is recorded.\n"
    save(say(project, "Now a PDF too", "Begun.", first), status="open", open=["Write the footer"])
    assert listed(project) == ["Write the footer"]


def test_while_its_conversation_is_far_into_a_turn_it_may_be_done(project):
    chat = say(project, "Add a CSV export", "Half done.")
    save(chat, status="open", open=["Write the header row"])
    chat.recall("Now write the header row")
    assert listed(project) == ["Write the header row"]
    (mark,) = project.store.user_state_dir.glob("open-turns/*")
    os.utime(mark, (0, 0))
    assert listed(project) == []


def test_what_the_trunk_has_long_left_behind_is_not_open(project):
    Talk(project, "first", branch="main").turn(GOAL, open_items=("Add VAT",), tasks="1")
    assert listed(project) == ["Add VAT"]
    for _ in range(20):
        project.git("commit", "--allow-empty", "-qm", "More")
    assert listed(project) == []
    assert "may be out of date" in project.memory.resume()["text"]
