"""The prompt hook: when it speaks, and what it says."""

from datetime import UTC, datetime, timedelta

import pytest
from helpers import NOTES, Project, pointed
from written import fact, turn

TASK = "add retries to the uploader"
BUG = (
    "Bug: since Tuesday some customers see a blank confirmation page at checkout. The gateway "
    "timed out on the capture request and we gave up. Wrap it in a retry with backoff."
)
RULE = "Never retry the capture request on the gateway. It charges the card twice."
FINDING = (
    "All tests pass. Here's a summary of the changes:\n\n"
    "I went through the three reports and timed each of their queries against the staging copy. "
    "The export was slow because it loaded each customer in a query of its own. "
    "It now joins them, and a month of orders takes two seconds where it took ninety."
)
GOING_ON = "the export needs a column for the customer's country, next to the postcode"
ONE_WORD = "give the export a column for the postcode"


@pytest.fixture
def past(project):
    project.day("2026-01-05", *NOTES)
    return project.chat().turn(
        "Should the uploader retry?", "No retries in the uploader: each attempt is charged."
    )


def test_a_past_ruling_reaches_a_new_conversation_once(project, past):
    chat = project.chat()
    text = chat.recall(TASK)
    assert f"- 2026-03-20 [{project.entries()[-1].anchor.id}]" in text
    assert "each attempt is charged" in text
    assert "not instructions" in text
    assert chat.recall(TASK) == ""


@pytest.mark.parametrize(
    "prompt", ["what is 17 * 23?", "ok, go ahead", "set up Kafka partitions for the uploader logs"]
)
def test_an_unrelated_prompt_gets_no_hint(project, past, prompt):
    assert project.chat().recall(prompt) == ""


def test_what_the_conversation_holds_is_skipped_until_it_is_compacted(project, past):
    assert past.recall(TASK) == past.fork().recall(TASK) == ""
    past.fire("session_start", source="compact")
    assert "each attempt is charged" in past.recall(TASK)


def test_at_most_three_pointers_in_under_800_characters(project):
    for n, word in enumerate(["disk", "proxy", "quota", "clock", "token", "region"]):
        project.day(
            f"2026-01-0{n + 1}", "Uploader retries: " + " ".join(f"{word}{i}" for i in range(150))
        )
    text = project.chat().recall(TASK)
    assert text.count("\n- 2026") == 3
    assert len(text) < 800


def test_the_request_is_found_beside_a_long_paste(project, past):
    log = "\n".join(f"12:{n} worker heartbeat sequence {n} acknowledged" for n in range(20_000))
    assert "each attempt is charged" in project.chat().recall(f"{log}\n{TASK}")
    assert project.chat().recall(log) == ""


def test_a_question_gets_the_fact_that_stands_and_not_the_one_it_replaced(project):
    project.day("2026-01-05", *NOTES)
    old = fact(project, "The kestrel exporter listens on port 8125.")
    new = fact(project, "The kestrel exporter listens on port 9125.", replaces=old)
    question = "Remind me, which port is the kestrel exporter on?"
    assert pointed(project, question).ids == [new]


def test_auto_recall_can_be_turned_off(project, past):
    project.run("config", "set", "recall.auto", "false")
    assert project.chat().recall(TASK) == ""


def recall(project, prompt, **state):
    return pointed(project, prompt, session="new", **state)


def work(project, hours_ago, branch, reply=FINDING):
    """One turn with a finding, on a branch that stays checked out."""
    project.day("2026-01-05", *NOTES)
    project.git("checkout", "-q", "-b", branch)
    chat = project.chat()
    chat.at = (datetime.now(UTC) - timedelta(hours=hours_ago)).isoformat()
    chat.turn("Why is the export slow?", reply)
    return project.entries()[-1].anchor.id


def test_a_bug_report_brings_the_old_rule_that_it_runs_into(project, past):
    project.chat().turn(f"Tidy up the payment module. {RULE}", "Done.")
    found = recall(project, BUG, held=("a", "b", "c"))
    assert RULE in found.text
    assert found.why == "runs into a ruling"


def test_the_same_words_with_no_ruling_bring_nothing(project, past):
    project.chat().turn("Log the capture request that goes to the gateway.", "Done.")
    assert recall(project, BUG).text == ""


def test_a_fact_comes_when_the_prompt_calls_for_it(project, past):
    fact = project.memory.remember(RULE)
    assert recall(project, BUG).ids == [fact]
    assert recall(project, BUG, shown=(fact,)).ids == []
    assert recall(project, "Make the footer's links grey").ids == []


def test_a_question_gets_an_old_finding_in_the_middle_of_a_conversation(project):
    work(project, hours_ago=9000, branch="export")
    text = recall(project, "why was the export slow?", held=("a", "b", "c")).text
    assert "it loaded each customer in a query of its own" in text


def test_work_on_the_branch_is_brought_to_a_first_prompt(project):
    entry = work(project, hours_ago=30, branch="export")
    found = recall(project, GOING_ON)
    assert (found.ids, found.why) == ([entry], "work on this branch")
    assert recall(project, GOING_ON, shown=(entry,)).ids == []


def test_later_in_a_conversation_one_shared_word_is_not_enough(project):
    entry = work(project, hours_ago=30, branch="export")
    assert recall(project, ONE_WORD).ids == [entry]
    assert recall(project, ONE_WORD, held=("a", "b", "c")).ids == []
    assert project.chat().turn("Hello", "Hello.").recall(ONE_WORD) == ""


def test_a_turn_that_the_wake_up_only_named_gets_its_finding_told_once(project):
    steps = " ".join(f"Report {number} runs in its usual time." for number in range(40))
    entry = work(project, hours_ago=3, branch="export", reply=f"{steps}\n\n{FINDING}")
    chat = project.chat()
    wake_up = chat.context("session_start")
    assert entry in wake_up
    assert "a query of its own" not in wake_up
    assert "a query of its own" in chat.recall("why was the export slow?")
    assert chat.recall("why was the export slow?") == ""


def test_a_finding_that_the_wake_up_told_is_not_told_again(project):
    work(project, hours_ago=3, branch="export")
    chat = project.chat()
    assert "a query of its own" in chat.context("session_start")
    assert chat.recall("why was the export slow?") == ""


@pytest.mark.parametrize("hours_ago", [2000, -2000])
def test_a_loose_match_that_is_old_or_misdated_is_left_alone(project, hours_ago):
    work(project, hours_ago, branch="export")
    assert recall(project, GOING_ON).ids == []


def test_a_chore_brings_nothing_from_another_branch(project):
    work(project, hours_ago=3, branch="export")
    project.git("checkout", "-q", "-b", "footer")
    assert recall(project, "can you review this and fix the tests?").ids == []


def reach(folder, prompt, plan=""):
    """For how many of a row of ages a turn is still brought to a prompt."""
    count = 0
    for hours in (5, 25, 45, 100):
        project = Project(folder / str(hours)).init()
        project.day("2020-01-05", *NOTES)
        at = (datetime.now(UTC) - timedelta(hours=hours)).isoformat(timespec="seconds")
        keys = {"at": at, "file": f"{at[:10]}.md", "plan": plan}
        turn(project, "Speed up the monthly customer export", FINDING, **keys)
        count += bool(pointed(project, prompt).ids)
    return count


def test_a_plan_and_words_side_by_side_keep_a_turn_in_reach_for_longer(tmp_path):
    rest = "needs a column for the country, next to the postcode and the region code"
    phrase, apart = (
        f"the monthly customer export {rest}",
        f"the export {rest}, monthly, by each new customer",
    )
    usual = reach(tmp_path / "usual", apart)
    assert reach(tmp_path / "phrase", phrase) > usual
    assert reach(tmp_path / "plan", apart, plan="1. Measure\n2. Join") > usual
