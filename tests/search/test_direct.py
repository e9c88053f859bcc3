"""Questions that name a kind of finding, and findings that no longer hold."""

from helpers import NOTES
from taught import PNPM, lesson, save, say, teach

QUEUE = "The queue is RQ, since Redis runs already."


def first(project, question):
    return project.memory.search(question, mode="keyword")[0]


def test_each_kind_of_question_gets_its_findings_first(project):
    project.day("2026-01-05", "We decided to list the conventions that were tried, for the queue.")
    teach(project)
    teach(
        project, "take RQ for the queue, Redis runs already", kind="decision", text=QUEUE, quote=""
    )
    save(
        say(project, "Cache the totals", "Too stale."),
        status="abandoned",
        note="A cache went stale.",
    )
    assert QUEUE in first(project, "What did we decide about the queue?").content
    assert PNPM in first(project, "what are the conventions").content
    assert "went stale" in first(project, "What was tried and abandoned?").content
    assert QUEUE not in first(project, "What did we decide about pnpm?").content


def test_a_turn_whose_lesson_was_replaced_is_flagged_and_shown_with_the_new_one(project):
    project.day("2026-01-05", *NOTES)
    old = teach(project, reply="Switched the walnut workspace.")
    chat = say(project, "we install with bun now")
    change = {"op": "replace", "id": old.lesson, "text": "Install with bun.", "quote": ""}
    (new,) = save(chat, lesson(chat, **change))
    turn, replacement = project.memory.search("walnut workspace", mode="keyword")
    assert (f"reversed-by:{new['id']}" in turn.flags, replacement.id) == (True, new["id"])
