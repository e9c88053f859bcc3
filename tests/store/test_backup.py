"""The backup outlasts .git, is never read unasked, and forgets what the store forgets."""

import shutil

import pytest
from helpers import AGENT, Project, holding


@pytest.fixture
def data(home):
    return home / ".local/share/daybook"


@pytest.fixture
def filled(project):
    project.ask_about("heron")
    project.keep("PROJECT.md", "- The stork is tall.\n")
    project.run("remember", "The egret is shy.")
    project.run("skills", "add", "--name", "a", "--description", "A.", "--body-file", "src/cart.py")
    project.run("index")
    return project


def lose_git(project):
    shutil.rmtree(project.path / ".git")
    project.git("init", "-qb", "main")


@pytest.mark.parametrize("lost", [".git", ".git/daybook/store"])
def test_a_lost_store_is_named_once_and_comes_back_only_when_asked(filled, data, home, lost):
    before = filled.bodies()
    shutil.rmtree(filled.path / lost)
    shutil.rmtree(home / ".claude")
    assert not list(data.rglob("catalog.db"))
    assert "import --restore" in filled.told()
    assert "restore" not in filled.told()
    assert not filled.finds("heron")
    filled.ask_about("crane")
    assert filled.json("import", "--restore")["added"] == 2
    assert set(before) < set(filled.bodies())
    assert "stork" in filled.told()
    assert "By the pond" in filled.run("transcript", *filled.finds("heron")).stdout
    assert len(filled.json("skills", "list")) == 1
    assert filled.json("import", "--restore")["added"] == 0


def test_a_deleted_store_is_not_refilled_from_the_hosts_transcripts(filled):
    shutil.rmtree(filled.root)
    assert "heron" not in filled.told() + filled.told()
    assert filled.entries() == []


def test_it_follows_a_hand_edit_and_a_rename(filled, home):
    filled.keep("PROJECT.md", "- The crane is tall.\n")
    renamed = Project(filled.path.rename(home / "renamed"))
    renamed.told()
    lose_git(renamed)
    renamed.run("import", "--restore")
    assert renamed.finds("crane")
    assert not renamed.finds("stork")


def test_losing_git_does_not_turn_capture_on(filled):
    filled.run("config", "set", "enabled", "false")
    lose_git(filled)
    filled.ask_about("crane")
    assert filled.entries() == []


def test_forget_reaches_it_and_an_editors_backups(filled, data):
    journal = filled.root / "memory/2026-03-20.md"
    for name in ("2026-03-20.md~", "2026-03-20.md.bak", "#2026-03-20.md#", ".2026-03-20.md.swp"):
        shutil.copy(journal, journal.with_name(name))
    filled.told()
    assert holding("heron", data)
    filled.run("forget", *filled.finds("heron"), "--yes")
    assert not holding("heron", data, filled.path)


def test_redact_reaches_it_also_when_its_store_is_lost(filled, data):
    filled.day("2026-01-05", "DB_PASSWORD=Vt7qLm29xKd4")
    filled.told()
    lose_git(filled)
    assert holding("Vt7qLm29xKd4", data)
    filled.run("redact", "--yes")
    assert not holding("Vt7qLm29xKd4", data)


def test_forget_all_empties_both_places_for_good(filled, data, home):
    other = Project(home / "other").init()
    other.ask_about("crane")
    assert "in a terminal" in filled.run("forget", "--all", code=1).stderr
    assert "needs a person" in filled.run("forget", "--all", "--yes", code=1, **AGENT).stderr
    filled.run("forget", "--all", "--yes")
    assert "restore" not in filled.told()
    for words in (["import"], ["import", "--restore"]):
        assert filled.json(*words)["added"] == 0
    for bird in ("heron", "egret", "stork"):
        assert not holding(bird, data, filled.path)
    assert other.finds("crane")
    filled.ask_about("ibis")
    assert len(filled.entries()) == 1


def test_forget_all_reaches_the_backup_under_another_home(filled, data, home):
    filled.run("forget", "--all", "--yes", HOME=str(home / "container"))
    assert "restore" not in filled.told()
    assert not holding("heron", data)


def test_a_forgotten_turn_stays_hidden_when_its_store_is_lost(project):
    chat = project.ask_about("heron")
    project.run("forget", *project.finds("heron"), "--yes")
    lose_git(project)
    assert "heron" not in project.run("transcript", chat.path).stdout
    assert project.json("import")["added"] == 0


@pytest.mark.parametrize("has_git", [True, False])
def test_a_new_folder_is_only_offered_the_memory_of_a_deleted_one(home, has_git):
    Project(home / "scratch").ask_about("heron")
    (home / "scratch").rmdir()
    new = Project(home / "scratch").init() if has_git else Project(home / "scratch")
    told = new.told()
    assert "heron" not in told
    assert "import --restore" in told
    assert new.json("import", "--restore")["added"] == 1
