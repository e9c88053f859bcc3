"""Git sees nothing private, a turn never gets in its way, and it takes no turn for good."""

import shutil
import subprocess
import sys

import pytest
from helpers import Project, holding, read_only

from daybook.store import journals, layout
from daybook.store.entry import Anchor, Entry

JOURNAL = "memory/2026-03-20.md"
KEY = "ghp_" + "a1B2c3D4e5F6" * 3


@pytest.fixture
def shared(project):
    """A shared store with one committed turn, and the branch `old` from before it."""
    project.git("branch", "old")
    project.run("config", "set", "share", "true")
    say(project, "heron")
    project.write(".memsearch/USER.md", "Likes short answers.")
    project.run("index")
    return project.commit()


def say(project, word):
    return project.chat().turn(f"Where is the {word}?", "By the pond.")


def finds(project, word):
    return [hit["id"] for hit in project.json("search", word, "--mode", "keyword")]


def seen(project):
    """What `git add -A` would add or change."""
    return project.git("ls-files", "--others", "--modified", "--exclude-standard").splitlines()


def private(names):
    return [name for name in names if any(f"/{part}" in name for part in layout.PRIVATE)]


def newest_journal(project):
    return max(project.root.glob("memory/*.md"), key=lambda path: path.stat().st_mtime_ns)


# Privacy


def test_a_branch_from_before_the_store_shows_git_nothing_private(shared):
    shared.git("switch", "-q", "old")
    assert seen(shared) == []


def test_a_stash_before_the_first_commit_shows_git_nothing_and_pops(project):
    project.run("config", "set", "share", "true")
    say(project, "heron")
    project.git("stash", "-u")
    assert seen(project) == []
    say(project, "egret")
    assert not private(seen(project))
    assert finds(project, "heron")
    project.git("stash", "pop")
    assert len(project.entries()) == 2
    assert len([name for name in seen(project) if "/memory/" in name]) == 2


@pytest.mark.parametrize("where", [".gitignore", ".memsearch/.gitignore"])
def test_a_branch_that_negates_every_rule_shows_git_no_turn(project, where):
    project.git("switch", "-qc", "theirs")
    project.write(where, "!*\n")
    project.commit().git("switch", "-q", "main")
    say(project, "heron")
    project.write(".memsearch/USER.md", "Likes short answers.")
    project.git("switch", "-q", "theirs")
    assert seen(project) == []
    say(project, "egret")
    assert seen(project) == []


def test_what_a_clones_rules_cannot_be_kept_from_showing_is_announced(project, home):
    project.write(".gitignore", "!*\n")
    project.write(".memsearch/.gitignore", "!*\n")
    clone = project.commit().clone(home / "clone")
    assert "lets git see USER.md" in str(clone.chat().fire("session_start"))
    say(clone, "heron")
    assert seen(clone) == []
    assert "USER.md" in clone.store.sharing.warnings()[0]


def test_a_clone_that_shares_says_so_before_the_first_turn(shared, home):
    clone = shared.clone(home / "clone")
    assert "git will see yours too" in str(clone.chat().fire("session_start"))
    assert seen(clone) == []
    say(clone, "egret")
    assert len(seen(clone)) == 1


def test_a_pull_that_turns_sharing_on_shows_nothing_written_in_private(project, home):
    mate = project.clone(home / "mate")
    say(mate, "egret")
    project.run("config", "set", "share", "true")
    project.commit()
    mate.git("pull", "-q")
    assert seen(mate) == []
    mate.run("trust", "--yes")
    say(mate, "stork")
    assert seen(mate) == []
    assert "config set share true" in mate.store.sharing.warnings()[0]


def test_turning_sharing_off_hides_new_turns_and_changes_no_tracked_file(shared):
    shared.env["DAYBOOK_SHARE"] = "false"
    say(shared, "egret")
    assert seen(shared) == []


def test_sharing_by_a_variable_waits_for_the_past_to_be_redacted(project, monkeypatch):
    say(project, "heron")
    project.day("2026-01-05", f"The key is {KEY}")
    monkeypatch.setenv("DAYBOOK_SHARE", "true")
    store = project.store
    with store.writing():
        assert store.sharing.awaits_redaction
        assert seen(project) == []
        project.day("2026-01-05", "The key is gone.")
        store.sharing.start()
    assert len(seen(project)) == 2


def test_two_who_share_by_a_variable_create_nothing_that_collides(project, home):
    mate = project.clone(home / "mate", DAYBOOK_SHARE="true")
    project.run("config", "set", "share", "true")
    say(project, "heron")
    say(mate, "egret")
    project.commit()
    mate.git("pull", "-q")
    assert len(mate.entries()) == 2


def test_a_store_elsewhere_in_a_repository_is_hidden_without_its_gitignore(project):
    project.env["DAYBOOK_DIR"] = "my [notes]"
    say(project, "heron")
    (project.path / "my [notes]/.gitignore").unlink()
    assert seen(project) == []


def test_the_users_own_exclude_file_keeps_its_bytes(project):
    exclude = project.write(".git/info/exclude", b"caf\xe9\n*.log")
    say(project, "heron")
    assert exclude.read_bytes().startswith(b"caf\xe9\n*.log\n/.memsearch/")


# Staying out of git's way


@pytest.mark.parametrize("wing", ["", "reviewer"])
def test_a_tracked_or_staged_journal_is_never_changed(shared, wing):
    for fact in ("One.", "Two.", "Three."):
        shared.run("remember", fact, "--wing", wing)
        shared.run("remember", f"{fact} Again.", "--wing", wing)
        assert shared.git("diff", "--name-only") == ""
        assert len(seen(shared)) == 1
        shared.git("add", "-A")


def test_a_turn_that_grows_after_a_commit_is_revised_in_a_new_file(shared):
    chat = say(shared, "egret")
    shared.commit()
    chat.stop("And later by the mill, where it stayed.")
    assert shared.git("diff", "--name-only") == ""
    (entry_id,) = finds(shared, "mill")
    assert finds(shared, "egret") == [entry_id]
    assert journals.of_day(shared.store, "2026-03-20").find(entry_id).section.anchor.revision == "1"


def test_a_turn_blocks_no_rebase_and_no_pop(shared):
    shared.git("switch", "-qc", "topic")
    say(shared, "egret")
    shared.git("rebase", "main")
    shared.git("add", "-A")
    shared.git("stash")
    say(shared, "stork")
    shared.git("stash", "pop")
    assert len(shared.entries()) == 3


def test_restoring_on_an_old_branch_leaves_the_way_back_open(shared):
    shared.git("switch", "-q", "old")
    shared.git("clean", "-xdf")
    assert finds(shared, "heron")
    say(shared, "egret")
    shared.git("switch", "-q", "main")
    assert len(shared.entries()) == 2
    assert (shared.root / "USER.md").exists()


def test_a_stash_of_everything_pops_after_a_search_and_a_turn(project):
    chat = say(project, "heron")
    project.run("index")
    project.git("stash", "--all")
    assert "is in a git stash" in project.run("search", "heron").stderr
    chat.turn("Where is the egret?", "By the mill.")
    assert finds(project, "heron")
    project.git("stash", "pop")
    assert finds(project, "heron")
    (entry_id,) = finds(project, "egret")
    assert "By the mill." in project.run("transcript", entry_id).stdout
    assert len(project.entries()) == 2
    assert len(holding("egret", project.root / "transcripts")) == 1


def test_a_stash_of_everything_that_is_dropped_costs_nothing(project):
    say(project, "heron")
    project.git("stash", "--all")
    say(project, "egret")
    project.git("stash", "drop")
    assert finds(project, "heron")
    assert len(project.entries()) == 2


def test_a_copy_is_a_writer_of_its_own_and_a_move_is_not(shared, home):
    say(shared, "egret")  # not yet committed when the copy is made
    identity = shared.store.author.identity
    subprocess.run(["cp", "-a", shared.path, home / "copy"], check=True)
    copy = Project(home / "copy")
    for each, word in ((shared, "stork"), (copy, "crane")):
        say(each, word)
        each.commit()
    shared.git("pull", "--no-rebase", "--no-edit", copy.path)
    assert [len(finds(shared, word)) for word in ("egret", "stork", "crane")] == [1, 1, 1]
    assert copy.store.author.identity != identity
    assert Project(shared.path.rename(home / "moved")).store.author.identity == identity


def test_an_ordinary_turn_in_a_shared_store_starts_no_git(shared, monkeypatch):
    monkeypatch.delattr(subprocess, "run")
    store = shared.store
    store.open()
    with store.writing():
        day = journals.of_day(store, "2026-03-20")
        day.add(Entry(Anchor(id="a" * 12), "A fact."))
        day.write()
    store.mirror.sync_if_idle(quick=True)
    assert len(shared.entries()) == 2


# Losing nothing, and bringing back nothing that was deleted

TAKEN_BY_GIT = {
    "clean": [["clean", "-df"]],
    "stash": [["stash", "-u"]],
    "dropped stash": [["stash", "-u"], ["stash", "drop"]],
    "staged and reset": [["add", "-A"], ["reset", "--hard"]],
    "commit undone": [["add", "-A"], ["commit", "-m", "a"], ["reset", "--hard", "HEAD~"]],
    "revert": [["add", "-A"], ["commit", "-m", "a"], ["revert", "--no-edit", "HEAD"]],
    "switch": [["add", "-A"], ["commit", "-m", "a"], ["switch", "old"]],
}


@pytest.mark.parametrize("how", TAKEN_BY_GIT)
def test_a_turn_that_git_took_is_found_and_can_be_forgotten(shared, how):
    say(shared, "egret")
    for words in TAKEN_BY_GIT[how]:
        shared.git(*words)
    (entry_id,) = finds(shared, "egret")
    shared.run("forget", entry_id, "--yes")
    assert not holding("egret", shared.root, shared.path / ".git/daybook")


@pytest.mark.parametrize("how", ["untracked", "tracked", "git rm", "committed"])
def test_a_journal_that_a_person_deleted_stays_deleted(shared, how):
    say(shared, "egret")
    if how != "untracked":
        shared.commit()
    newest_journal(shared).unlink()
    if how == "git rm":
        shared.git("add", "-A")
    if how == "committed":
        shared.commit()
    assert not finds(shared, "egret")
    shared.git("clean", "-xdf")
    assert not finds(shared, "egret")
    say(shared, "stork")
    assert newest_journal(shared).name.endswith("_03.md")


def test_an_entry_that_a_person_deleted_stays_deleted_on_another_branch(shared):
    say(shared, "egret")
    say(shared, "stork")
    journal = newest_journal(shared)
    text = journal.read_text()
    journal.unlink()  # as an editor saves
    journal.write_text(text[: text.rindex("## Session")])
    shared.commit().git("switch", "-q", "old")
    assert finds(shared, "egret")
    assert not finds(shared, "stork")


def test_a_private_journal_that_a_pull_overwrites_is_kept(project, home):
    mate = project.clone(home / "mate")
    say(mate, "egret")
    project.write(f".memsearch/{JOURNAL}", "### 10:00\n- The heron was fixed.\n")
    project.commit()
    mate.git("pull", "-q")
    assert finds(mate, "egret")
    assert finds(mate, "heron")
    assert seen(mate) == []


@pytest.mark.parametrize("wing", ["sherlock", "lock", "index", "state", "a.tmp"])
def test_a_wing_of_any_name_comes_back(project, wing):
    project.run("remember", "The job is slow.", "--wing", wing)
    project.git("clean", "-xdf")
    assert finds(project, "slow")


def test_a_sandbox_that_protects_git_still_finds_what_git_took(shared):
    shared.git("switch", "-q", "old")
    sandboxed = [*read_only(shared.path / ".git"), sys.executable]
    assert "pond" in shared.run("search", "heron", python=sandboxed).stdout


# Moved projects


def with_submodule(project, home):
    library = Project(home / "library").init()
    project.git("-c", "protocol.file.allow=always", "submodule", "add", library.path, "lib")
    project.commit()
    return Project(project.path / "lib")


def assert_one_store(one, other):
    say(one, "heron")
    say(other, "egret")
    assert len(one.entries()) == 2
    assert finds(one, "egret")
    assert finds(other, "heron")


def test_a_submodule_and_its_worktree_have_one_store(project, home):
    module = with_submodule(project, home)
    module.git("worktree", "add", "-qb", "side", home / "side")
    assert_one_store(module, Project(home / "side"))


def test_a_submodule_has_one_store_in_every_worktree_of_its_parent(project, home):
    module = with_submodule(project, home)
    project.git("worktree", "add", "-qb", "side", home / "side")
    Project(home / "side").git("-c", "protocol.file.allow=always", "submodule", "update", "--init")
    assert_one_store(module, Project(home / "side/lib"))


def test_a_separate_git_folder_and_its_worktree_have_one_store(project, home):
    project.git("init", "-q", "--separate-git-dir", home / "apart")
    project.git("worktree", "add", "-qb", "side", home / "side")
    assert_one_store(project, Project(home / "side"))


def test_a_store_keeps_its_folder_when_a_repository_is_made_around_it(home):
    shop = Project(home / "work/shop")
    say(shop, "heron")
    shop.day("2026-01-05.ana-abc123", "A teammate's.")
    work = Project(home / "work").init()
    say(work, "egret")
    assert finds(Project(shop.path / "deep"), "heron")
    (shop.root / ".gitignore").unlink()
    assert seen(work) == []
    work.git("clean", "-xdf")
    assert finds(Project(shop.path), "heron")
    assert not finds(work, "heron")


def test_a_repository_made_below_a_store_names_that_store(home):
    say(Project(home / "work"), "heron")
    shop = Project(home / "work/shop").init()
    assert str(home / "work/.memsearch") in shop.run("search", "heron").stderr


def test_the_users_own_link_to_a_moved_store_works_and_outlasts_git_clean(project, home):
    say(project, "heron")
    shutil.move(project.root, home / "moved")
    project.root.symlink_to(home / "moved")
    (entry_id,) = finds(project, "heron")
    say(project, "egret")
    assert seen(project) == []
    project.run("forget", entry_id, "--yes")
    assert not holding("heron", project.path / ".git")
    project.git("clean", "-xdf")
    assert finds(project, "egret")
