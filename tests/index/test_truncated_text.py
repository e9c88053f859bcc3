"""What the journal cut from a long text is still found and shown."""

import pytest
from helpers import BARE, NOTES, pointed
from written import long_text, turn

from daybook.store import copies
from daybook.store.entry import Remark

MIDDLE = "The ledger moves to tigerbeetle."
LONG = long_text(MIDDLE)
PARTS = {
    "User": {"prompt": LONG},
    "Agent": {"reply": LONG},
    "Plan": {"plan": LONG},
    "User added": {"remarks": (Remark("message", long_text("Other.")), Remark("message", LONG))},
}


def found(project, query):
    return project.memory.search(query, mode="keyword")


@pytest.mark.parametrize("label", PARTS)
def test_a_cut_middle_is_found_expanded_and_in_the_transcript(project, label):
    project.day("2026-01-05", *NOTES)
    name = turn(project, **{"prompt": "Plan it", "reply": "Done."} | PARTS[label])
    assert "tigerbeetle" not in project.bodies()[-1]
    hit = project.memory.search("tigerbeetle")[0]
    assert (hit.id, hit.match, hit.flags) == (name, "strong", ["cut"])
    assert hit.content.startswith(f"- {label}: … ")
    text = project.run("search", "tigerbeetle", python=BARE).stdout
    assert MIDDLE in text
    assert f"expand {hit.chunk_hash}" in text
    expanded = project.memory.expand(hit.chunk_hash)
    assert expanded["id"] == name
    assert expanded["content"].startswith(project.bodies()[-1])
    assert MIDDLE in expanded["content"]
    assert project.memory.expand(name)["content"] == project.bodies()[-1]
    assert MIDDLE in project.memory.transcript(name)["text"]
    passage = project.memory.transcript(name, query="tigerbeetle")["text"]
    assert MIDDLE in passage
    assert len(passage) < 3000


def test_some_of_the_words_in_cut_text_are_no_strong_match(project):
    turn(project, LONG, "Done.")
    assert [hit.match for hit in found(project, "tigerbeetle ledger kafka")] == ["weak"]


def test_every_word_of_a_long_prompt_is_found(project):
    words = [f"word{n}x" for n in range(400)]
    name = turn(project, " ".join(words), "Done.")
    assert {found(project, word)[0].id for word in words[150:]} == {name}


def test_a_huge_paste_changes_no_other_score_and_is_never_injected(project):
    project.day("2026-01-05", *NOTES)
    name = turn(project, long_text("invoices calendar tigerbeetle ledger. " * 20_000), "Done.")
    with_paste = found(project, "password reset database")
    assert pointed(project, "tigerbeetle ledger").ids == []
    assert [hit.id for hit in found(project, "tigerbeetle")] == [name]
    assert project.memory.index()["embedded"] < 20
    text = project.memory.transcript(name)["text"]
    assert "--query finds the rest" in text
    assert len(text) < 50_000
    (project.root / "transcripts/talk.jsonl").unlink()
    assert found(project, "password reset database") == with_paste


def test_the_index_follows_the_copy_while_the_journal_stays_as_it_is(project):
    name = turn(project, LONG, "Done.")
    assert found(project, "tigerbeetle")
    copy = copies.find(project.store, "talk", name)
    changed = copy._replace(prompt=LONG.replace("tigerbeetle", "[REDACTED]."))
    copies.replace(project.store, copies.name("talk"), [changed])
    assert found(project, "tigerbeetle") == []
    assert found(project, "ledger")
    copies.remove(project.store, copies.name("talk"), name)
    assert found(project, "ledger") == []


def test_words_removed_by_hand_do_not_come_back_from_the_copy(project):
    turn(project, f"Ask zanzibarq. {LONG}", "Done.")
    path = project.root / "memory/2026-03-20.md"
    path.write_text(path.read_text().replace("Ask zanzibarq. ", ""))
    assert found(project, "zanzibarq") == []
    assert found(project, "tigerbeetle")


def test_forgetting_takes_the_middle_out_of_the_index_file(project):
    name = turn(project, LONG, "Done.")
    assert found(project, "tigerbeetle")
    project.memory.forget(name)
    assert b"tigerbeetl" not in (project.root / "index/catalog.db").read_bytes()


def test_the_transcript_gives_the_users_steps_as_the_humans(project):
    remarks = (
        Remark("message", "leave kestrel alone"),
        Remark("answer", "beanstalkd", "Which queue?"),
        Remark("refusal", "we use pnpm", "npm install"),
    )
    name = turn(project, "Add a queue", "Added.", plan="1. Add it", remarks=remarks, rewound="1")
    copy = copies.find(project.store, "talk", name)._replace(open_items=("Backfill",))
    copies.replace(project.store, copies.name("talk"), [copy])
    title, *lines = project.memory.transcript(name)["text"].split("\n")
    assert "rewound" in title
    assert lines == [
        "[Human] Add a queue",
        "[Approved plan] 1. Add it",
        "[Human] leave kestrel alone",
        "[Assistant asked] Which queue?",
        "[Human] beanstalkd",
        "[Assistant proposed] npm install",
        "[Human refused] we use pnpm",
        "[Assistant] Added.",
        "[Open] Backfill",
    ]
