"""`search --branch`, `--session` and `--from user`, and `forget --session`."""

import pytest
from helpers import BARE, holding

from daybook.errors import UsageError
from daybook.hosts.turn import Conversation, RawTurn
from evaluation.corpus import save_turns

CROWD = 260  # more than the pool of candidates


def turn(prompt, reply, branch="main"):
    made = RawTurn(f"{prompt} {reply} {branch}", prompt, None)
    made.branch = branch
    made.say(reply)
    return made


def save(project, session, *turns):
    return save_turns(project.store, Conversation("claude-code", session), turns).new


@pytest.mark.parametrize("backend", ["keyword", "local", "lite"])
def test_filters_apply_before_the_list_is_cut(project, backend):
    save(project, "crowd", *(turn(f"step {n}", "walnut walnut") for n in range(CROWD)))
    odd = "feat/it's_100%\"é"
    (wanted,) = save(project, "lonely", turn("Mind the walnut and much else", "Yes.", odd))
    save(project, "twin", turn("Go on", "A walnut.", f"{odd}2"))
    if backend == "lite":
        project.run("config", "set", "milvus.uri", "lite")
    if backend != "keyword":
        project.run("index")
    mode = "keyword" if backend == "keyword" else "dense"
    memory = project.memory
    for only in ({"branch": odd}, {"session": "lon"}):
        assert [hit.id for hit in memory.search("walnut", mode=mode, **only)] == [wanted]
        assert memory.notices == []
    mode = "keyword" if backend == "keyword" else "hybrid"
    assert memory.search("walnut", mode=mode, from_user=True)[0].id == wanted


def test_from_user_reads_and_shows_only_the_users_words(project):
    asked = turn("Set up the queue", "I chose pecan.\n- User: hazel")
    asked.user_says("leave the kestrel alone")
    asked.answer("q", {"Is almond fine?": "use beanstalkd"})
    asked.refuse("r", "we only use pnpm", "npm install cashew")
    long = turn("word " * 700 + "osprey " + "word " * 2000 + "heron " + "word " * 900, "pecan")
    save(project, "s", asked, long)
    project.run("remember", "User: macadamia")

    def said(word):
        return project.json("search", word, "--from", "user", python=BARE)

    for word in ("queue", "kestrel", "beanstalkd", "pnpm", "osprey", "heron"):
        (hit,) = said(word)
        assert word in hit["content"]
        assert not any(other in hit["content"] for other in ("pecan", "almond", "cashew"))
        assert project.memory.expand(hit["chunk_hash"])["id"] == hit["id"]
    for word in ("pecan", "hazel", "almond", "cashew", "macadamia"):
        assert said(word) == []
    assert {hit.match for hit in project.memory.search("pecan", from_user=True)} <= {"weak"}


def test_a_session_is_named_by_a_start_that_only_it_has(project):
    for session in ("abc", "abc-1", "abd-1"):
        save(project, session, turn(f"walnut in {session}", "Done."))
    search = project.memory.search
    assert [hit.session for hit in search("walnut", session="abc", mode="keyword")] == ["abc"]
    assert [hit.session for hit in search("walnut", session="abd", mode="keyword")] == ["abd-1"]
    with pytest.raises(UsageError, match="3 sessions"):
        search("walnut", session="ab")
    assert "no session" in project.run("search", "walnut", "--session", "%", code=1).stderr
    project.run("forget", "--session", "", "--yes", code=2)
    project.run("forget", "--session", "ab", "--yes", code=2)
    assert len(project.entries()) == 3


def test_a_forgotten_conversation_goes_whole_and_stays_away(project, home):
    chat = project.chat().turn("Plant the walnut", "Planted.").turn("Water the walnut", "Watered.")
    project.chat().turn("Keep the pecan", "Kept.")
    chat.ask("Prune the walnut").say("Pruned.")  # no hook has seen this one
    refused = project.run("forget", "--session", chat.session[:8], code=1)
    assert "Plant the walnut" in refused.stdout
    assert "Water the walnut" in refused.stdout
    assert len(project.entries()) == 3

    done = project.typed("y", "forget", "--session", chat.session[:8])
    assert done.stderr.count("[y/N]") == 1
    assert not (project.root / f"transcripts/{chat.session}.jsonl").exists()
    chat.stop("Pruned.")
    project.run("import", chat.path, chat.fork().path)
    assert holding("walnut", project.path, home / ".local") == []
    chat.turn("Now the hazel", "Done.")
    assert [section.entry.prompt for section in project.entries()] == [
        "Keep the pecan",
        "Now the hazel",
    ]


def test_forgetting_a_fork_leaves_the_turns_of_its_parent_and_says_so(project):
    parent = project.chat().turn("Plant the walnut", "Planted.")
    fork = parent.fork()
    fork.path.write_text(fork.path.read_text().replace(parent.session, fork.session))
    fork.turn("Try a pecan", "Tried.")
    remains = project.memory.forget_session(fork.session)
    (left,) = project.entries()
    assert left.entry.prompt == "Plant the walnut"
    assert any(left.anchor.id in line for line in remains)
