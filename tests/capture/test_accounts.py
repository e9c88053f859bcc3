"""The titles, recaps and compaction summaries that hosts write."""

import pytest
from helpers import SAMPLES, database, holding, jsonl

from daybook import hosts
from daybook.hosts.turn import Conversation
from daybook.store import journal

RECAP = "The walnut branches are gone. Next: prune the remote."
SUMMARY = "This session is being continued.\n\nSummary:\n1. Intent: prune the heron branches."


def recap(chat, text=RECAP):
    row = {"type": "system", "subtype": "away_summary"}
    return chat.raw(row | {"content": f"{text} (disable recaps in /config)"})


def titled(project, prompt="yes, delete them"):
    chat = project.chat().ask(prompt).raw({"type": "ai-title", "aiTitle": "Prune old branches"})
    chat.stop("Deleted.")
    return chat


def test_the_hosts_title_names_the_work_and_the_users_own_outranks_it(project):
    chat = titled(project)
    assert project.memory.log()[0]["title"] == "Prune old branches"
    assert "Prune old branches" in project.memory.wake_up()
    assert [hit.title for hit in project.memory.search("delete")] == ["Prune old branches"]
    chat.raw({"type": "custom-title", "customTitle": "Spring cleaning"}).fire("session_end")
    assert project.memory.resume()["title"] == "Spring cleaning"


def test_a_recap_leads_the_brief_until_the_conversation_goes_on(project):
    chat = titled(project)
    recap(chat).fire("session_end")
    assert (
        project.memory.resume()["text"]
        .split("\n")[1]
        .startswith(f"As it was left: 2026-03-20 {RECAP} (")
    )
    chat.turn("Now prune the remote", "Pruned.")
    assert "Next: prune" not in project.memory.resume()["text"] + project.memory.wake_up()


@pytest.mark.parametrize(
    "opening", ["Summary:\n", "<system-reminder>\nbeing continued\n</system-reminder>\n"]
)
def test_a_compaction_summary_is_found_and_is_not_the_users_words(project, opening):
    chat = titled(project)
    chat.row("user", SUMMARY.replace("Summary:\n", opening), isCompactSummary=True).turn(
        "go on", "Done."
    )
    (hit,) = project.memory.search("heron", mode="keyword")
    assert ("learned" in hit.flags, "being continued" in hit.content) == (True, False)
    assert project.memory.search("heron", mode="keyword", from_user=True) == []
    assert "from before the end" in project.memory.resume()["text"]


def test_they_go_with_any_turn_before_them_and_do_not_come_back(project, home):
    chat = titled(project).turn("And the tags", "Deleted too.")
    recap(chat).fire("session_end")
    project.memory.forget(project.entries()[0].anchor.id)
    recap(chat.turn("Thanks", "Welcome."), "All walnut work is done.").fire("session_end")
    project.run("import", chat.path)
    for word in ("walnut", "Prune old"):
        assert holding(word, project.path, home / ".local") == []


@pytest.mark.parametrize("hidden", ["private", "off the record"])
def test_none_is_kept_of_a_conversation_with_something_hidden(project, hidden):
    chat = project.chat()
    if hidden == "private":
        chat.turn("Write to <private>Jane Quill</private>", "Written.")
    else:
        chat.ask("Write to the clinic").stop("Written.", env={"DAYBOOK_DISABLE": "1"})
    recap(chat.turn("Now sign it", "Signed.")).fire("session_end")
    project.run("import", chat.path)
    assert project.turns()[-1].prompt == "Now sign it"
    assert holding("walnut", project.path) == []


def test_they_are_never_shared(project):
    recap(titled(project)).fire("session_end")
    project.share("--journals")
    assert holding("delete them", project.shared)
    assert holding("walnut", project.shared) + holding("Prune old", project.shared) == []


def accounts_of(host, path, session="s"):
    turns = hosts.get(host).turns(Conversation(host, session, str(path)))
    return {kind: text for turn in turns for kind, text in turn.accounts.items()}


def test_the_other_hosts_are_read_too(home):
    codex = [
        {"type": "event_msg", "payload": {"type": "user_message", "message": "Hi"}},
        {
            "type": "compacted",
            "payload": {"message": "Another language model started to solve:\nSum"},
        },
    ]
    jsonl(home / ".codex/session_index.jsonl", [{"id": "s", "thread_name": "Tidy"}])
    copilot = [
        {"type": "user.message", "id": "1", "data": {"content": "Hi"}},
        {"type": "session.title_changed", "data": {"title": "Tidy"}},
        {"type": "session.compaction_complete", "data": {"summaryContent": "Sum"}},
    ]
    for host, rows in (("codex", codex), ("copilot", copilot)):
        found = accounts_of(host, jsonl(home / f"{host}.jsonl", rows))
        assert found == {"title": "Tidy", "compaction": "Sum"}
    gemini = [{"type": "user", "id": "1", "content": "Hi"}, {"$set": {"summary": "Tidy"}}]
    assert accounts_of("gemini", jsonl(home / "gemini.jsonl", gemini)) == {"title": "Tidy"}
    path = database(SAMPLES / "opencode.sql", home / "opencode.db")
    assert accounts_of("opencode", path, "ses_d544f356bffe7bF9MLw0935ur9")["title"] == "Shop work"


def test_a_summary_goes_with_a_fact_that_its_conversation_was_told(project):
    fact = project.memory.remember("The heron branches are kept until May.")
    chat = project.chat()
    assert "heron" in chat.context("session_start")
    chat.turn("Tidy up", "Done.").row("user", SUMMARY, isCompactSummary=True).turn("go on", "Done.")
    assert "heron" in project.memory.resume()["text"]
    project.memory.forget(fact)
    assert holding("heron", project.root) == []


@pytest.mark.parametrize("how", ["corrected", "deleted by hand"])
def test_none_is_told_once_one_of_its_turns_no_longer_holds(project, how):
    recap(titled(project).turn("And the tags", "Deleted too.")).fire("session_end")
    assert "walnut" in project.memory.wake_up()
    first = project.entries()[0]
    if how == "corrected":
        fact = project.memory.remember("Nothing was deleted.", replaces=first.anchor.id)
        assert fact in project.run("search", "walnut", "--mode", "keyword").stdout
    else:
        (file,) = project.root.glob("memory/*.md")
        file.write_text(journal.remove(file.read_text(), first))
    assert "walnut" not in project.memory.wake_up() + project.memory.resume()["text"]
