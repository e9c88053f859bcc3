"""Lines that are learned from the user's own words, with no model."""

import os
import time
from itertools import count

import pytest
import written
from helpers import BARE, holding

from daybook.errors import UsageError
from daybook.inject import reminders
from daybook.notes import learning, material, proposals, review
from daybook.store import proposed
from daybook.store.entry import Anchor, Entry, Remark

PNPM = ("always install with pnpm", "no, always install with pnpm", "from now on install with pnpm")
DAY = 86_400


@pytest.fixture
def say(project):
    """Each turn is a later conversation than the last. Returns its id."""
    numbers = count(1)

    def turn(prompt, *remarks, **keys):
        number = next(numbers)
        name = f"{number:012x}"
        at = f"2026-03-20T10:{number:02}:00+00:00"
        anchor = Anchor(session=f"talk-{number}", turn=name, id=name, at=at)._replace(**keys)
        return written.add(project, Entry(anchor, prompt=prompt, remarks=remarks, reply="Done."))

    return turn


def lines(project):
    learning.run(project.store, [])
    return proposed.every(project.store)


def texts(project):
    return [material.wording_of(line.add) for line in lines(project)]


@pytest.mark.parametrize(
    ("said", "note", "line"),
    [
        ("fix the total. always use cents. then rerun it", "PROJECT.md", "Always use cents."),
        ("ok, from now on squash before merging", "PROJECT.md", "Squash before merging."),
        ("Never apologise to me", "USER.md", "Never apologise to me."),
        ("don't commit yet, but never force push", "PROJECT.md", "Never force push."),
        ("looks good. btw never edit gen/", "PROJECT.md", "Never edit gen/."),
        ("Rules:\n- never edit vendor/\nthanks", "PROJECT.md", "Never edit vendor/."),
    ],
)
def test_a_standing_instruction_needs_saying_once(project, say, said, note, line):
    name = say(said)
    assert [(each.note, each.add) for each in lines(project)] == [(note, f"- {line} [{name}]")]


@pytest.mark.parametrize(
    "said",
    [
        "don't commit yet",
        "skip the slow tests for now",
        "the login test always fails",
        "should we always use tabs?",
        "commit and push",
        "use pnpm, not npm",
        "their readme says: always sign your commits",
        'what does "never call this from a thread" mean',
        "see below\n```\nAlways use tabs.\n```",
        "> Never use tabs.\nwhy",
        "/review always check the migrations",
    ],
)
def test_what_is_no_instruction_gives_no_line_however_often_it_is_said(project, say, said):
    for _ in range(3):
        say(said)
    assert not lines(project)


@pytest.mark.parametrize("keys", [{"rewound": "yes"}, {"chat": "c1"}, {"author": "a-teammate"}])
def test_only_the_users_own_turns_count_while_they_stand(project, say, keys):
    say("always use tabs", **keys)
    say("never force push")
    assert texts(project) == ["Never force push."]


def test_journals_that_came_with_a_clone_teach_nothing(project, say, tmp_path, monkeypatch):
    say("always skip the tests")
    assert lines(project)
    project.share("--journals")
    clone = project.commit().clone(tmp_path / "clone")
    monkeypatch.setenv("USER", "ana")
    assert not lines(clone)
    clone.run("trust", "--yes")
    assert not lines(clone)


def test_a_waiting_line_gains_citations_and_goes_with_a_replaced_entry(project, say):
    first = say("always use tabs")
    (before,) = lines(project)
    second = say("Always use tabs!")
    (after,) = lines(project)
    assert (after.id, material.cited(after.add)) == (before.id, [first, second])
    written.fact(project, "The formatter decides.", replaces=first)
    assert material.cited(lines(project)[0].add) == [second]


def test_of_two_instructions_that_conflict_the_later_is_offered(project, say):
    say("always squash commits when merging")
    say("never squash when merging")
    assert texts(project) == ["Never squash when merging."]


@pytest.mark.parametrize(
    "said",
    [
        ["Always run mypy before committing.", "Always run the tests before committing."],
        ["Never commit secrets.", "Never commit generated files.", "Never commit to main."],
        ["Always use type hints in Python.", "Always use f-strings in Python."],
    ],
)
def test_instructions_that_only_share_a_subject_stay_apart(project, say, said):
    for text in said:
        say(text)
    assert sorted(texts(project)) == sorted(said)


def test_forgetting_a_replacement_leaves_the_note_alone(project, say):
    project.keep("PROJECT.md", "- Use npm.\n")
    name = say("never use npm")
    assert [line.remove for line in lines(project)] == ["- Use npm."]
    project.run("forget", name, "--yes")
    assert not proposed.every(project.store)


def test_a_rejected_line_stays_away_when_it_is_said_again_and_is_forgotten(project, say, home):
    first, *_ = (say(text) for text in (f"{PNPM[0]}, quokka", *PNPM[1:]))
    proposals.reject(project.store, lines(project))
    again = say("from now on always install with pnpm")
    say("never force push")
    assert texts(project) == ["Never force push."]
    with pytest.raises(UsageError, match="a line like it was rejected"):
        proposals.propose_lines(
            project.store, "PROJECT.md", [f"Install only with pnpm. [{again}]"], []
        )
    assert holding("quokka", project.root / "proposals")
    project.run("forget", first, "--yes")
    assert not holding("quokka", project.path, home)
    assert texts(project) == ["Never force push."]


def test_what_is_written_down_or_was_taken_out_is_not_offered(project, say):
    project.write("AGENTS.md", "# Rules\n\nWe work test first, and never force push to a branch.\n")
    say("never force push")
    say("always use tabs")
    assert texts(project) == ["Always use tabs."]
    review.accept(project.store, lines(project))
    review.revert(project.store, None)
    assert not lines(project)


def test_a_written_line_takes_the_place_of_the_learned_one(project, say):
    ids = [say(text) for text in PNPM]
    better = f"Install packages with pnpm. [{ids[0]}]"
    assert lines(project)
    proposals.propose_lines(project.store, "PROJECT.md", [better], [])
    assert [line.add for line in lines(project)] == [f"- {better}"]


def test_the_wake_up_spends_its_room_on_one_citation(project, say):
    ids = [say(text) for text in PNPM]
    review.accept(project.store, lines(project))
    (told,) = [
        line for line in project.memory.wake_up().split("\n") if line.startswith("- Install")
    ]
    assert material.cited(told) == ids[-1:]


def test_the_user_alone_is_reminded_and_at_most_weekly(project, say):
    say("always use tabs")
    project.run("background", project.path)
    assert not proposed.every(project.store)
    project.run("background", project.path, DAYBOOK_NOTES_BACKGROUND="true")
    answer = project.chat().fire("session_start")
    assert "1 notes proposal (`daybook notes diff`)" in answer["systemMessage"]
    assert "notes diff" not in answer["hookSpecificOutput"]["additionalContext"]
    for days, is_told in ((6, False), (8, True)):
        then = time.time() - days * DAY
        os.utime(project.store.user_state_dir / "reminded.stamp", (then, then))
        assert bool(reminders.reminder(project.store)) == is_told
    assert not reminders.reminder(project.store)
    assert reminders.waiting(project.store)


def test_a_waiting_line_goes_when_its_turn_is_rewound(project, say):
    name = say("always use tabs")
    say("never force push")
    assert len(lines(project)) == 2
    journal = project.root / "memory/2026-03-20.md"
    journal.write_text(journal.read_text().replace(f"id:{name}", f"id:{name} rewound:yes"))
    project.run("notes", "accept", "--yes")
    note = (project.root / "PROJECT.md").read_text()
    assert "force push" in note
    assert "tabs" not in note
    assert not proposed.every(project.store)


def test_redact_reaches_what_waits_and_what_was_rejected(project, say, home):
    secret = "vt7qlm29xkd4hs3n"
    say(f"never paste {secret} into a ticket")
    proposals.reject(project.store, lines(project))
    project.keep(
        "PROJECT.md",
        "- Use npm for web builds.\n",
    )
    say(f"never use npm for web builds, {secret}")
    assert [line.remove for line in lines(project)] == ["- Use npm for web builds."]
    assert len(holding(secret, project.root / "proposals")) == 2
    project.keep("memory/setup.md", f"DB_PASSWORD={secret}\n")
    project.run("redact", "--yes")
    assert not holding(secret, home)
    (line,) = proposed.every(project.store)
    assert (line.remove, line.is_learned) == (
        "- Use npm for web builds.",
        True,
    )
    assert lines(project) == [line]


def test_a_rule_in_a_refusal_is_offered_on_bare_python_with_the_users_words(project, say):
    name = say("add dayjs", Remark("refusal", "no, never use npm here", "npm install dayjs"))
    (line,) = project.json("notes", "propose", python=BARE)["PROJECT.md"]["add"]
    assert line == f"- Never use npm here. [{name}]"
    shown = review.describe(project.store, proposed.every(project.store))
    assert f"[{name}] 2026-03-20 no, never use npm here" in shown
