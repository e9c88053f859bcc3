"""Commands and hooks while git holds the store, or a part of it, somewhere else."""

import os
import shutil
import time

import pytest
from helpers import Project, holding
from written import long_text

from daybook.capture import ledger
from daybook.store import journal, links

OLD_RULES = "# Written by daybook\n/*\n!/.gitignore\n!/config.toml\n!/memory/\n"


@pytest.fixture(autouse=True)
def keyword_only(home, monkeypatch):
    monkeypatch.setenv("DAYBOOK_EMBEDDING_PROVIDER", "none")


@pytest.fixture
def shared(project):
    project.git("branch", "old")
    project.run("config", "set", "share", "true")
    project.chat().turn("Where is the heron?", "By the pond.").turn("And the egret?", "Gone.")
    return project.commit()


def finds(project, word):
    return [hit.id for hit in project.memory.search(word, mode="keyword")]


def test_forgetting_on_a_branch_without_the_store_leaves_the_way_back_open(shared):
    shared.run("forget", *finds(shared, "egret"), "--yes")
    shared.commit().git("switch", "-q", "old")
    (heron,) = finds(shared, "heron")
    assert f"`daybook forget {heron}` on that branch" in shared.run("forget", heron, "--yes").stdout
    shared.git("switch", "-q", "main")
    assert finds(shared, "heron") == []
    assert shared.git("status", "--porcelain") == ""
    shared.run("forget", heron, "--yes")
    assert heron in (shared.root / "forgotten.md").read_text()
    assert shared.entries() == []


def test_a_branch_from_before_a_forget_does_not_bring_the_entry_back(shared):
    shared.git("branch", "earlier")
    shared.run("forget", *finds(shared, "egret"), "--yes")
    shared.commit().git("switch", "-q", "earlier")
    assert finds(shared, "egret") == []
    assert shared.git("status", "--porcelain") == ""


def test_a_hook_leaves_a_tracked_file_of_format_1_to_a_command(project):
    project.write(".memsearch/.gitignore", OLD_RULES)
    project.write(".memsearch/memory/2026-01-05.md", "### 10:00\n- A walnut\n".encode("utf-16"))
    project.commit().write(".memsearch/state/format", "1\n")
    assert "`daybook index` converts" in str(project.chat().fire("session_start"))
    project.chat().turn("Where is the heron?", "By the pond.")
    assert project.git("diff", "--name-only") == ""
    assert finds(project, "walnut")
    assert project.git("diff", "--name-only") == ".memsearch/memory/2026-01-05.md"


def test_settings_that_wait_for_their_conversion_still_keep_capture_off(project):
    project.write(".memsearch/.gitignore", OLD_RULES)
    project.write(".memsearch/config.toml", "enabled = false\n".encode("utf-16"))
    project.commit().write(".memsearch/state/format", "1\n")
    project.chat().turn("Where is the heron?", "By the pond.").turn("And the egret?", "Gone.")
    assert project.entries() == []
    assert project.git("diff", "--name-only") == ""


def test_no_personal_note_is_written_where_a_clones_rule_shows_it(project, home):
    project.write(".gitignore", "!*\n")
    project.write(".memsearch/.gitignore", "!*\n")
    clone = project.commit().clone(home / "clone")
    clone.chat().turn("I like short answers", "Noted.")
    line = f"Likes short answers [{clone.entries()[0].anchor.id}]"
    clone.run("notes", "propose", "--note", "USER.md", "--add", line)
    assert "Remove the `!` rule" in clone.run("notes", "accept", "--yes", code=1).stderr
    assert not (clone.root / "USER.md").exists()
    clone.write(".memsearch/.gitignore", "*\n")
    clone.run("notes", "accept", "--yes")
    assert line in (clone.root / "USER.md").read_text()


def test_a_stashed_store_still_exists_and_its_copies_are_followed(project):
    project.chat().turn(long_text("tigerbeetle"), "Done.")
    entry = project.entries()[0].anchor.id
    project.git("stash", "--all")
    assert finds(project, "tigerbeetle") == [entry]
    store = project.store
    store.open()
    assert store.exists
    for copy in store.folder.path("transcripts").glob("*.jsonl"):
        copy.unlink()
    assert finds(project, "tigerbeetle") == []


def test_status_says_shared_only_once_git_sees_the_journals(project, home):
    project.chat().turn("Where is the heron?", "By the pond.")
    project.write(".memsearch/config.toml", "share = true\n")
    project.git("add", "-f", ".memsearch/config.toml")
    assert project.json("status")["shared"] is False


@pytest.mark.parametrize("flag", ["--all", "--include-untracked"])
def test_a_pop_brings_back_no_byte_of_what_was_forgotten_meanwhile(shared, flag):
    shared.chat().turn("Where is the quokka?", "On the island.")
    (entry,) = finds(shared, "quokka")
    shared.git("stash", flag)
    shared.run("forget", entry, "--yes")
    shared.git("stash", "pop")
    assert finds(shared, "quokka") == []
    assert holding("quokka", shared.path) == []


def test_sharing_turned_off_on_a_branch_without_the_store_stays_off(shared):
    shared.git("switch", "-q", "old")
    shared.run("config", "set", "share", "false")
    shared.git("switch", "-q", "main")
    shared.chat().turn("Where is the stork?", "On the roof.")
    assert shared.git("status", "--porcelain") == ""


def test_no_setting_and_no_note_is_put_in_the_way_back(shared):
    shared.write(".memsearch/PROJECT.md", "- Birds are counted in spring\n")
    line = f"The heron is by the pond [{finds(shared, 'heron')[0]}]"
    shared.commit().git("switch", "-q", "old")
    shared.run("notes", "propose", "--note", "PROJECT.md", "--add", line)
    assert "on another branch" in shared.run("notes", "accept", "--yes", code=1).stderr
    shared.run("config", "set", "enabled", "false")
    shared.git("switch", "-q", "main")
    assert shared.json("config", "get", "enabled") is False
    shared.run("notes", "accept", "--yes")
    assert line in (shared.root / "PROJECT.md").read_text()


def test_two_copies_that_were_made_under_format_1_merge(shared, home):
    shared.write(".memsearch/state/id", shared.store.author.identity)
    copy = Project(shutil.copytree(shared.path, home / "copy"))
    for each, word in ((shared, "stork"), (copy, "crane")):
        each.chat().turn(f"Where is the {word}?", "On the roof.")
        each.commit()
    shared.git("pull", "-q", "--no-rebase", copy.path, "main")
    assert finds(shared, "stork")
    assert finds(shared, "crane")


def test_a_large_store_at_rest_is_not_listed_and_its_changes_are_still_seen(project, monkeypatch):
    project.chat().turn("Where is the heron?", "By the pond.")
    notes = [project.write(f".memsearch/memory/{n}.md", f"Note {n}") for n in range(200)]
    project.store.open()
    time.sleep(0.05)  # past a tick of the file system's clock
    project.store.open()
    links._list_once.cache_clear()
    with monkeypatch.context() as patch:
        patch.delattr(os, "scandir")
        project.store.open()
    notes[0].unlink()
    project.write(".memsearch/memory/new.md", "A walnut")
    project.store.open()
    project.store.open()
    project.git("clean", "-xdfq")
    assert finds(project, "walnut")
    assert not notes[0].exists()


def test_completing_an_old_entry_shows_git_no_hash_of_its_secret(project):
    chat = project.chat().turn("docker login -u app -p Vt7qLm29xKd4 registry.example.com", "Done.")
    path = project.root / "memory/2026-03-20.md"
    path.write_text(path.read_text().replace("[REDACTED]", "Vt7qLm29xKd4"))  # as format 1 left it
    (section,) = project.entries()
    store, written = project.store, ledger.digest(journal.markdown_of(path.read_text(), section))
    with store.writing():
        book = ledger.Ledger(store)
        book.note(section.anchor.id, ledger.Line("2026-03-20", 1, written, version=1))
        book.write()
    (old,) = project.memory.search("docker", mode="keyword")
    project.run("import", chat.path)
    assert "[REDACTED]" in project.memory.expand(old.chunk_hash)["content"]
    assert old.chunk_hash not in path.read_text()
