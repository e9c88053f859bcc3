"""The log and the stand-up."""

import pytest
from helpers import BARE
from talks import BRANCH, GOAL, Talk

from daybook.store.entry import Commit


def snapshot(*folders):
    found = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in found}


@pytest.fixture
def week(project):
    project.git("switch", "-qc", BRANCH)
    talk = Talk(project, "first")
    talk.turn(GOAL, edits=("src/export.py",))
    talk.day = "2026-03-06"
    talk.turn("go on", commits=(Commit("Stream it"),), open_items=("Add VAT",), tasks="1")
    Talk(project, "login", "2026-03-06", "main", hour=11).turn("Raise the login timeout")
    Talk(project, "theirs", "2026-03-07", "main").turn("Rename the walnut job", author="ana")
    Talk(project, "today", "2026-03-09", "main").turn("Resize the avatars", edits=("src/a.py",))


def test_the_log_lists_whole_conversations_and_writes_nothing(project, week, home):
    project.run("log")
    before = snapshot(home)
    listed = project.json("log", python=BARE)
    assert [each["session"] for each in listed] == ["today", "theirs", "login", "first"]
    assert listed[-1] | {"id": ""} == {
        "session": "first",
        "title": GOAL,
        "host": "codex",
        "branch": BRANCH,
        "started": "2026-03-02T09:01:00+00:00",
        "ended": "2026-03-06T09:02:00+00:00",
        "turns": 2,
        "edited": ["src/export.py"],
        "commits": ["Stream it"],
        "open": ["Add VAT"],
        "id": "",
        "author": "",
    }
    project.run("log", "--standup")
    assert snapshot(home) == before


@pytest.mark.parametrize(
    ("flags", "sessions"),
    [
        (["--branch", BRANCH], ["first"]),
        (["--file", "src"], ["today", "first"]),
        (["--file", "src/exp"], []),
        (["--since", "2026-03-06", "--until", "2026-03-06"], ["login", "first"]),
        (["-k", "1"], ["today"]),
    ],
)
def test_the_logs_filters(project, week, flags, sessions):
    assert [each["session"] for each in project.json("log", *flags)] == sessions


def test_a_standup_has_the_users_last_working_day_and_no_ids(project, week):
    assert project.run("log", "--standup", "--now", "2026-03-09").stdout.splitlines() == [
        "2026-03-06",
        f"- {GOAL} ({BRANCH})",
        "  - Done: Stream it",
        "  - Open: Add VAT",
        "- Raise the login timeout",
    ]
    text = project.run("log", "--standup", "--since", "2026-03-01").stdout
    assert "Done: Edited src/export.py" in text
    assert "Resize the avatars" in text
