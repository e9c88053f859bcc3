"""A group or a channel is told only what was said in it."""

import pytest
from helpers import pointed
from written import fact, long_text, turn

from daybook import DaybookError, Memory
from daybook.store import failures

GROUP = "agent:main:telegram:group:-1001"
ASKED = "Where was the kestrel party?"


@pytest.fixture
def said(project):
    """The ids of the group's turn, and of all that the group must not see."""
    ours = turn(project, ASKED, "The kestrel party is on the roof.", chat=GROUP)
    project.keep("USER.md", "The kestrel party is SECRET.")
    project.keep("PROJECT.md", "The kestrel party budget is SECRET.")
    project.write("MEMORY.md", f"### 1\n<!-- id:{'a' * 12} chat:{GROUP} -->\nkestrel SECRET")
    project.write("memory/SECRET.md", b"\xff\xfe")
    project.keep("config.toml", "SECRET = 1")
    others = [
        "a" * 12,
        turn(project, "The kestrel party is SECRET", long_text("kestrel party SECRET")),
        turn(project, "kestrel party?", "SECRET", session="other", chat=f"{GROUP}2"),
        fact(project, "A SECRET kestrel party", chat=GROUP),
    ]
    return ours, others


@pytest.mark.parametrize("index", ["none", "lite"])
def test_search_gives_only_the_chats_turns(project, said, monkeypatch, index):
    monkeypatch.setenv("DAYBOOK_MILVUS_URI", index)
    memory = Memory(project.path, chat=GROUP)
    for mode in ("hybrid", "keyword", "dense"):
        for query in ("kestrel party", "what happened yesterday?"):
            hits = memory.search(query, 20, "2026-03-21", mode=mode)
            assert ([hit.id for hit in hits], memory.notices) == ([said[0]], [])
    assert len(project.memory.search("kestrel party", 20)) == 7


def test_a_chat_cannot_search_other_projects(project, said):
    with pytest.raises(DaybookError, match="only its own turns"):
        Memory(project.path, chat=GROUP).search("kestrel party", all_projects=True)


def test_other_entries_are_unknown(project, said):
    memory = Memory(project.path, chat=GROUP)
    hashes = [hit.chunk_hash for hit in project.memory.search("SECRET", 20, mode="keyword")]
    for name in [*said[1], *hashes]:
        for method in (memory.expand, memory.transcript, memory.forget):
            with pytest.raises(DaybookError, match="unknown"):
                method(name)
    assert "roof" in memory.expand(said[0])["content"]


def test_no_pointer_leads_out_of_the_chat(project, said):
    successor = fact(project, "It moved to a SECRET place.", replaces=said[0])
    memory = Memory(project.path, chat=GROUP)
    (hit,) = memory.search("kestrel party", mode="keyword")
    assert successor not in str([hit, memory.expand(hit.id)])
    assert pointed(project, ASKED, chat=GROUP).text == ""


def test_a_transcript_has_only_the_chats_turns_and_never_a_hosts_file(project, said):
    memory = Memory(project.path, chat=GROUP)
    for target in (said[0], "talk", project.root / "transcripts/talk.jsonl"):
        turns = memory.transcript(target, context=5)["turns"]
        assert [each["id"] for each in turns] == [said[0]]
    assert memory.transcript("talk", query="SECRET")["turns"] == []
    host_file = project.chat().ask("SECRET").say("SECRET").path
    assert "SECRET" in project.memory.transcript(host_file)["text"]
    for target in ("other", project.root / "transcripts/other.jsonl", host_file):
        with pytest.raises(DaybookError):
            memory.transcript(target)
    name = turn(project, "Hi", "Hello.", chat=GROUP, session="s", transcript=str(host_file))
    (project.root / "transcripts/s.jsonl").unlink()
    assert "SECRET" not in str(memory.transcript(name))


def test_the_commands_take_the_chat(project, said):
    project.store.notices.add("SECRET was converted")
    for words in (("search", "kestrel"), ("expand", said[0]), ("transcript", "talk")):
        done = project.run(*words, "--chat", GROUP)
        assert "roof" in done.stdout
        assert "SECRET" not in done.stdout + done.stderr
    assert project.store.notices.take() == ["SECRET was converted"]


def test_nothing_private_is_injected(project, said):
    failures.record(project.store, "capture", ValueError("SECRET"))
    recalled = pointed(project, ASKED, chat=GROUP)
    assert recalled.ids == [said[0]]
    for text in (recalled.text, Memory(project.path, chat=GROUP).wake_up()):
        assert "roof" in text
        assert "memory tools" in text
        assert "SECRET" not in text
        assert "`" not in text
    assert "SECRET" in project.memory.wake_up()
