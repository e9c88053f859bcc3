"""A pointer tells how its conversation ended, and a failed attempt is not made again."""

import pytest
from helpers import NOTES
from taught import lesson, save, say, teach

SYMPTOM = "assignments get flagged late at 4pm for people in california"
PROPOSAL = "Deadlines are compared with midnight UTC. I propose each learner's profile timezone."
CORRECTION = "they would switch their profile to hawaii. cohorts have a tz field, take that"
TASK = "Peer reviews get flagged late for people in california, like assignments"


@pytest.fixture
def talk(project):
    project.day("2026-01-05", *NOTES)
    chat = say(project, SYMPTOM, PROPOSAL)
    chat.opening = chat.entry
    return say(project, CORRECTION, "Deadlines now end in the cohort's timezone.", chat)


def test_with_no_note_the_users_last_words_and_the_outcome_follow_the_proposal(project, talk):
    say(project, "thanks", "Welcome.", talk)
    text = project.chat().recall(TASK)
    assert text.index(SYMPTOM) < text.index(CORRECTION) < text.index("cohort's timezone.\n")
    assert "thanks" not in text
    assert CORRECTION in project.run("search", "flagged late california", "-k", "1").stdout


def test_a_question_gets_each_turn_of_a_conversation_that_answers_it(project):
    project.day("2026-01-05", *NOTES)
    chat = say(project, "Speed up the walrus importer", "The walrus importer now reads in batches.")
    say(project, "Rename the menu", "It is called Files.", chat)
    say(project, "does the walrus importer have tests?", "The walrus importer has six.", chat)
    say(project, "drop the slowest two", "Four are left.", chat)
    text = project.chat().recall("What did we do about the walrus importer?")
    assert text.index("in batches") < text.index("has six") < text.index("Four are left")


def test_with_a_note_it_gives_that_and_its_lessons(project, talk):
    rule = lesson(
        talk, text="Take the zone from the cohort.", scope="topic", when=["zebra"], quote=""
    )
    save(talk, rule, title="Deadlines", note="The cohort's timezone decides.")
    text = project.chat().recall(TASK)
    assert "Deadlines: The cohort's timezone decides." in text
    assert ("Take the zone from the cohort." in text, "I propose" in text) == (True, False)
    say(project, "no, back to the profile", "The profile decides again.", talk)
    assert "The profile decides again." in project.chat().recall(TASK)


def test_what_a_later_conversation_overturned_comes_with_what_replaced_it(project, talk):
    save(talk, note="The cohort's timezone decides whether assignments are late.")
    (old,) = (hit.id for hit in project.memory.search("decides", mode="keyword"))
    new = "Assignments are late only after midnight anywhere on earth."
    save(say(project, "Be generous", "Anywhere on earth now."), note=new, overturns=[old])
    text = project.chat().recall(TASK)
    assert text.index("timezone decides") < text.index("Changed later") < text.index(new)
    flagged, replacement, *_ = project.memory.search("assignments flagged late california")
    assert (f"reversed-by:{replacement.id}" in flagged.flags, new in replacement.content) == (
        True,
        True,
    )


def edit(chat, path="src/cart.py"):
    given = {"file_path": str(chat.project.path / path)}
    return chat.context("tool", hook_event_name="PreToolUse", tool_name="Edit", tool_input=given)


def attempt(project):
    project.day("2026-01-05", *NOTES)
    chat = project.chat().ask("Memoize the basket totals with lru_cache")
    chat.tool("Edit", {"file_path": str(project.path / "src/cart.py")}).stop("Cached.")
    return chat


@pytest.mark.parametrize("how", ["git checkout -- src/cart.py", "git reset --hard", "by editing"])
def test_what_was_tried_and_reverted_is_told_at_the_first_edit_and_at_the_prompt(project, how):
    chat = attempt(project).ask("Prices went stale, revert that")
    if how.startswith("git"):
        chat.bash(how)
    else:
        chat.tool("Edit", {"file_path": str(project.path / "src/cart.py")})
    chat.stop("It is as it was.")
    text = edit(project.chat())
    assert all(part in text for part in ("Tried and taken back", "lru_cache", "went stale"))
    assert edit(project.chat(), "src/other.py") == ""
    assert "aken back" in project.chat().recall("Speed up basket totals with lru_cache")
    assert "went stale" in project.memory.search("what was tried and abandoned?")[0].content
    project.memory.forget(project.entries()[-2].anchor.id)
    assert "lru_cache" not in edit(project.chat())


@pytest.mark.parametrize("prompt", ["Add an undo button", "Don't revert that, mend it"])
def test_the_word_alone_takes_nothing_back(project, prompt):
    chat = attempt(project).ask(prompt).bash("git checkout -- go.sum")
    chat.tool("Edit", {"file_path": str(project.path / "src/cart.py")}).stop("Done.")
    assert edit(project.chat()) == ""


def test_work_that_a_note_calls_abandoned_is_told_at_its_files(project):
    save(attempt(project), status="abandoned", note="A cache made prices stale.")
    assert "A cache made prices stale." in edit(project.chat())


@pytest.mark.parametrize("event", ["PreToolUse", "PostToolUse"])
def test_a_trap_is_told_once_at_the_command_that_it_is_about(project, event):
    trap = "`npm install` breaks the lockfile, so use pnpm."
    teach(
        project,
        "we install with pnpm here, npm install breaks the lockfile",
        kind="trap",
        text=trap,
        scope="topic",
    )
    chat = project.chat()

    def run(command):
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        return chat.context("tool", hook_event_name=event, **call)

    assert run("npm test") == run("echo npm install") == ""
    assert trap in run("cd web && CI=1 npm install left-pad")
    assert run("npm install") == ""


@pytest.mark.parametrize(
    "prompt",
    [
        "If the payment fails, roll back the transaction",
        "Make Ctrl+Z undo the last change",
        "Start from a clean tree and add VAT",
        "It returns 500 rather than 404 for src/cart.py.",
    ],
)
def test_work_that_was_kept_and_a_bug_report_raise_no_warning(project, prompt):
    chat = project.chat().ask(prompt)
    if "clean" in prompt:
        chat.bash("git reset --hard origin/main")
    chat.tool("Edit", {"file_path": str(project.path / "src/cart.py")}).stop("It works.")
    assert edit(project.chat()) == ""


@pytest.mark.parametrize(
    ("reply", "end"),
    [
        (f"Done. It {'really ' * 70}holds. And then some more.", "really holds."),
        ("\n".join(f"- Moved the check of zone {n} to `due.py`" for n in range(30)), "`due.py`."),
    ],
    ids=["a long sentence", "a list"],
)
def test_an_outcome_ends_in_a_whole_sentence(project, talk, reply, end):
    say(project, "and for assignments of late joiners?", reply, talk)
    assert project.chat().recall(TASK).split("\n")[-2].endswith(end)
