"""Corrections hold."""

import re

import pytest
from helpers import NOTES
from written import fact

from daybook.errors import UsageError

RULES = "# Project\n\n- The API listens on port 3000.\n- Prices are in cents.\n"


def ports(project):
    return re.findall(r"port (\d+)", project.memory.wake_up())


def remember(project, port, **more):
    return project.memory.remember(f"The API listens on port {port}.", **more)


def note_id(project):
    hits = project.memory.search("prices cents", mode="keyword")
    return next(hit.id for hit in hits if hit.source.endswith("PROJECT.md"))


@pytest.mark.parametrize("everywhere", [False, True])
def test_forgetting_the_middle_of_a_chain_brings_nothing_back(project, everywhere):
    first = remember(project, 3000, everywhere=everywhere)
    middle = remember(project, 4000, replaces=first)
    last = remember(project, 5000, replaces=middle)
    assert "stands again" not in project.typed("y", "forget", middle).stdout
    assert ports(project) == ["5000"]
    assert f"stands again: {first}" in project.typed("y", "forget", last).stdout
    assert ports(project) == ["3000"]


def test_of_several_replacements_the_newest_holds(project):
    first = remember(project, 3000)
    remember(project, 5000, replaces=remember(project, 4000, replaces=first))
    remember(project, 6000, replaces=first)
    assert ports(project) == ["6000"]


def test_so_it_does_where_two_were_stored_side_by_side(project):
    first = fact(project, "It is port 3000.")
    fact(project, "It is port 5000.", replaces=first, at="2026-03-20T17:00:00+00:00")
    fact(project, "It is port 4000.", replaces=first, at="2026-03-20T16:00:00+00:00")
    assert ports(project) == ["5000"]


def test_only_the_rule_that_was_meant_leaves_a_note_and_it_stays_out(project):
    project.keep("PROJECT.md", RULES)
    remember(project, 4000, replaces=note_id(project))
    assert (ports(project), "in cents" in project.memory.wake_up()) == (["4000"], True)
    project.keep("PROJECT.md", RULES.replace("- The", "- Avatars are square.\n* The"))
    for day in range(10, 15):
        project.day(f"2026-04-{day}", "Nothing new.")
    assert ports(project) == ["4000"]
    assert "3000" not in project.chat().recall("On which port does the API listen?")
    remember(project, 5000, replaces=note_id(project))
    assert ports(project) == ["5000"]
    project.memory.remember("Prices are in euros.", replaces=note_id(project))
    assert (ports(project), "in cents" in project.memory.wake_up()) == (["5000"], False)


def test_a_correction_that_shares_no_word_ends_the_section_and_says_so(project):
    project.keep("PROJECT.md", RULES)
    told = project.run("remember", "Ask the gateway team.", "--replaces", note_id(project)).stderr
    assert "no longer told: The API listens on port 3000.; Prices are in cents." in told
    assert ports(project) == []


def test_a_line_that_cites_other_turns_too_outlasts_the_correction_of_one(project):
    for _ in range(3):
        project.chat().turn("Never deploy on a Friday.", "Noted.")
    first, *others = (section.anchor.id for section in project.entries())
    project.run("notes", "propose")
    project.memory.remember("That was about the blog.", replaces=first)
    waiting = project.run("notes", "diff").stdout
    assert (first in waiting, all(name in waiting for name in others)) == (False, True)
    project.run("notes", "accept", "--yes")
    project.memory.remember("That was about the wiki.", replaces=others[0])
    assert "wiki" not in project.run("notes", "diff").stdout
    assert f"- Never deploy on a Friday. [{others[1]}]" in project.memory.wake_up()


@pytest.mark.parametrize(
    ("later", "stands"),
    [
        ("tabs instead of semicolons after all", False),
        ("Stop using semicolons.", False),
        ("no semicolons after all", False),
        ("Don't use semicolons in the generated lexer.", True),
    ],
)
def test_a_rule_that_the_user_went_back_on_is_not_proposed(project, later, stands):
    for prompt in ("Always use semicolons.", "Never log secrets.", later):
        project.chat().turn(prompt, "Noted.")
    waiting = project.run("notes", "propose").stdout + project.run("notes", "diff").stdout
    listed = project.run("search", "what are the conventions", "--mode", "keyword").stdout
    for text in (waiting, listed):
        assert ("log secrets" in text, "Always use semicolons" in text) == (True, stands)


def test_a_notes_other_point_is_still_told_at_a_prompt(project):
    project.day("2026-01-05", *NOTES)
    project.keep("PROJECT.md", RULES.replace("Prices are", "Ledger prices are stored"))
    remember(project, 4000, replaces=note_id(project))
    told = project.chat().recall("Are ledger prices stored in cents?")
    assert ("stored in cents" in told, "3000" in told) == (True, False)
    hits = project.memory.search("what are the conventions", mode="keyword")
    assert [bool(hit.superseded_by) for hit in hits if "3000" in hit.content] == [True]


def test_a_correction_that_could_mean_either_of_two_rules_ends_neither(project):
    project.keep("PROJECT.md", RULES)
    with pytest.raises(UsageError, match="any of these"):
        project.memory.remember("Cents are gone from the API.", replaces=note_id(project))
    assert ports(project) == ["3000"]


def test_teammates_facts_have_their_authors_and_dates(project):
    fact(project, "Releases go out on Monday.", author="ana")
    fact(project, "Releases go out on Friday.", author="ben")
    woken = project.memory.wake_up()
    assert "- 2026-03-20 (ana) Releases go out on Monday." in woken
    assert "- 2026-03-20 (ben) Releases go out on Friday." in woken
