"""Which piece of work `resume` takes, and which of the user's remarks it gives."""

import pytest
from talks import BRANCH, GOAL, Talk, section

from daybook import DaybookError
from daybook.store.entry import Remark

pytestmark = pytest.mark.quick


def test_with_no_work_at_all_it_says_so(project):
    assert project.memory.resume()["text"] == "No work is recorded yet."


def test_on_the_trunk_small_talk_does_not_hide_the_last_real_work(project):
    Talk(project, "real", branch="main").turn(GOAL, edits=("src/export.py",))
    Talk(project, "idle", day="2026-03-04", branch="main").turn("thanks")
    assert GOAL in project.memory.resume()["text"]


def test_a_word_is_taken_as_a_branch_and_then_as_a_conversation(project):
    Talk(project, "4f1c09a2-one").turn(GOAL)
    Talk(project, "4f1c09a2-two", branch="fix/vat").turn("Fix the VAT rounding in the cart")
    assert GOAL in project.memory.resume(BRANCH)["text"]
    assert "VAT rounding" in project.memory.resume("4f1c09a2-t")["text"]
    with pytest.raises(DaybookError, match="2 sessions begin with"):
        project.memory.resume(session="4f1c09a2")


@pytest.mark.parametrize(
    ("remark", "shown"),
    [
        (Remark("refusal", "", about="git push --force"), "giving no reason: git push --force"),
        (Remark("message", "Never round the VAT column."), "Never round the VAT column."),
        (Remark("message", "the header row needs semicolons"), "header row needs semicolons"),
        (Remark("message", "is the header row done?"), None),
    ],
)
def test_what_was_said_during_a_turn_is_a_decision_unless_it_asks(project, remark, shown):
    Talk(project, "first").turn(GOAL, remarks=(remark,))
    decided = section(project, "decided", branch=BRANCH)
    assert [shown in line for line in decided] == ([True] if shown else [])


def test_a_refusal_with_no_reason_is_no_decision_once_the_user_has_spoken_again(project):
    talk = Talk(project, "first")
    talk.turn(GOAL, remarks=(Remark("refusal", "", about="edit src/export.py"),))
    talk.turn("sorry, wrong key", edits=("src/export.py",))
    assert section(project, "decided", branch=BRANCH) == []
