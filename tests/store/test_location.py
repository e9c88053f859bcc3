"""The private store lies where git, builds and moves cannot expose it or lose it."""

import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from helpers import AGENT, Project, holding, read_only


def use_everything(project):
    chat = project.ask_about("heron")
    for hook in ("session_start", "user_prompt", "session_end"):
        chat.fire(hook, prompt="Where is the heron?")
    project.run("remember", "The egret is shy.", "--wing", "reviewer")
    project.run("skills", "add", "--name", "a", "--description", "A.", "--body-file", "src/cart.py")
    project.run("config", "set", "sources", "docs/*.md")
    for words in (["index"], ["notes", "propose"], ["resume"], ["status"], ["view", "--no-open"]):
        project.run(*words)


def test_nothing_is_in_the_work_tree_or_in_a_build(project, home):
    project.write("pyproject.toml", '[project]\nname = "src"\nversion = "1"\n')
    use_everything(project.commit())
    assert project.unknown_to_git() == []
    assert {path.name for path in project.path.iterdir()} == {".git", "pyproject.toml", "src"}
    built = project.process([sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", home])
    with tarfile.open(next(home.glob("*.tar.gz"))) as archive:
        assert len(archive.getnames()) == 4, built.stderr


def test_outside_git_nothing_is_in_the_folder_either(home):
    plain = Project(home / "plain")
    plain.write("src/cart.py", "pass\n")
    use_everything(plain)
    assert [path.name for path in plain.path.iterdir()] == ["src"]
    assert Path(plain.run("path").stdout.strip()).is_relative_to(home / ".local/share/daybook")


def test_path_names_plain_markdown_whose_edits_show_at_once(project):
    project.ask_about("heron")
    folder = Path(Project(project.path / "src").run("path").stdout.removesuffix("\n"))
    assert folder == project.path / ".git/daybook/store"
    journal = folder / "memory/2026-03-20.md"
    journal.write_text(journal.read_text().replace("heron", "egret"))
    assert project.finds("egret")
    assert not project.finds("heron")


@pytest.mark.parametrize("command", ["clean -xffd", "stash --all", "checkout --orphan new"])
def test_git_takes_nothing(project, command):
    use_everything(project)
    project.git(*command.split())
    assert project.finds("heron")
    assert project.finds("egret")
    assert len(project.json("skills", "list")) == 1


@pytest.mark.parametrize("folder", [".memsearch/private", "my [notes]"])
def test_dir_puts_the_store_in_sight_and_hides_it_from_git(project, home, folder):
    project.write(".git/info/exclude", b"caf\xe9\n*.log")
    project.ask_about("heron")
    project.run("config", "set", "dir", folder)
    project.run("remember", "The egret is shy.")
    assert holding("heron", project.path / folder / "memory")
    assert project.git("status", "--short") == ""
    (project.path / folder / ".gitignore").unlink()
    assert project.git("status", "--short") == ""
    assert (project.path / ".git/info/exclude").read_bytes().startswith(b"caf\xe9\n*.log\n/")
    project.share()
    assert "heron" not in project.commit().git("log", "-p")
    renamed = Project(project.path.rename(home / "renamed"))
    assert renamed.json("path")["path"] == str(renamed.path / folder)
    assert [len(renamed.finds(bird)) for bird in ("heron", "egret")] == [1, 1]


@pytest.mark.parametrize("folder", [".memsearch", ".memsearch/memory", "."])
def test_private_and_shared_files_never_share_a_folder(project, folder):
    assert "a folder of its own" in project.run("config", "set", "dir", folder, code=2).stderr


def with_submodule(project, home):
    library = Project(home / "library").init()
    project.git("-c", "protocol.file.allow=always", "submodule", "add", library.path, "lib")
    project.commit()
    return Project(project.path / "lib")


def assert_one_store(one, other):
    one.ask_about("heron")
    other.ask_about("egret")
    assert len(one.entries()) == 2
    assert one.finds("egret")
    assert other.finds("heron")
    assert one.unknown_to_git() == other.unknown_to_git() == []


def test_a_submodule_and_its_worktree_have_one_store(project, home):
    module = with_submodule(project, home)
    module.git("worktree", "add", "-qb", "side", home / "side")
    assert_one_store(module, Project(home / "side"))
    assert not project.finds("heron")


def test_a_submodule_has_one_store_in_every_worktree_of_its_parent(project, home):
    module = with_submodule(project, home)
    project.git("worktree", "add", "-qb", "side", home / "side")
    Project(home / "side").git("-c", "protocol.file.allow=always", "submodule", "update", "--init")
    assert_one_store(module, Project(home / "side/lib"))
    project.git("worktree", "remove", "--force", home / "side")
    assert module.finds("egret")


def test_a_separate_git_folder_and_its_worktree_have_one_store(project, home):
    project.git("init", "-q", "--separate-git-dir", home / "apart")
    project.git("worktree", "add", "-qb", "side", home / "side")
    assert_one_store(project, Project(home / "side"))


def test_a_conversation_in_a_worktree_that_is_gone_is_imported(project, home):
    project.git("worktree", "add", "-qb", "side", home / "side")
    Project(home / "side").chat().ask("Where is the heron?", gitBranch="side").say("By the pond.")
    project.git("worktree", "remove", home / "side")
    assert project.json("import")["added"] == 1


@pytest.mark.parametrize("has_git", [True, False])
def test_memory_and_settings_follow_a_rename(home, has_git):
    shop = Project(home / "shop").init() if has_git else Project(home / "shop")
    shop.ask_about("heron")
    shop.run("config", "set", "enabled", "false")
    renamed = Project(shop.path.rename(home / "renamed"))
    renamed.ask_about("egret")
    assert renamed.finds("heron")
    assert not renamed.finds("egret")
    assert not Project(home / "shop").finds("heron")


def test_a_copy_is_a_writer_of_its_own_and_a_move_is_not(project, home):
    project.ask_about("heron")
    identity = project.store.author.identity
    subprocess.run(["cp", "-a", project.path, home / "copy"], check=True)
    assert Project(home / "copy").store.author.identity != identity
    assert Project(project.path.rename(home / "moved")).store.author.identity == identity


def test_git_init_after_the_fact_takes_the_store_in(home):
    shop = Project(home / "shop")
    shop.ask_about("heron")
    shop.init()
    assert "moved into its repository" in shop.run("search", "heron").stderr
    assert len(shop.entries()) == 1
    assert shop.run("search", "heron").stderr == ""
    assert not list(home.glob(".local/share/daybook/folders/*/store"))


def test_a_project_stays_itself_when_a_repository_is_made_around_it(home):
    shop = Project(home / "work/shop")
    shop.ask_about("heron")
    work = Project(home / "work").init()
    work.ask_about("egret")
    assert Project(shop.path / "deep").finds("heron")
    assert not work.finds("heron")


def test_outside_git_each_folder_that_an_agent_starts_in_is_a_project(home):
    Project(home / "clients").ask_about("stork")
    one, other = Project(home / "clients/a"), Project(home / "clients/b")
    one.ask_about("heron")
    assert "heron" not in other.told() + other.chat().recall("Where is the heron?")
    assert not other.finds("heron")
    assert Project(one.path / "deep").finds("heron")


def test_a_container_with_another_home_and_path_has_the_same_memory(project, home):
    project.ask_about("heron")
    secret = project.chat().ask("Where is the stork?")
    secret.stop("Hidden.", env={"DAYBOOK_DISABLE": "1"})
    mounted = Project(project.path.rename(home / "workspace"), HOME=str(home / "container"))
    assert "heron" in mounted.told()
    mounted.ask_about("egret")
    mounted.run("import", secret.path)
    shutil.rmtree(home / "container", ignore_errors=True)
    mounted.path.rename(project.path)
    assert [len(project.finds(bird)) for bird in ("heron", "egret", "stork")] == [1, 1, 0]


def test_in_a_sandbox_search_works_and_capture_saves_what_remember_checked(project, home):
    project.ask_about("heron")
    sandbox = [*read_only(home), sys.executable]
    assert "pond" in project.run("search", "heron", python=sandbox, **AGENT).stdout
    assert "nothing to" in project.run("remember", " ", python=sandbox, code=2, **AGENT).stderr
    said = project.run("remember", 'Say "egret".', python=sandbox, **AGENT).stdout
    assert "when this turn ends" in said
    project.chat().ask("Read it").bash("cat notes.txt", said).stop("Read.")
    assert len(project.entries()) == 2
    other = Project(home / "other").init()
    other.chat().ask("Keep that").bash("cd ../shop; daybook remember Egret", said).stop("Kept.")
    assert len(other.entries()) == 1
    assert "not saved" in other.told()
    chat = (
        project.chat()
        .ask("Keep that")
        .bash('for f in a; do uv run daybook remember "$f"; done', said)
    )
    chat.stop("Kept.")
    project.run("import")
    (fact,) = [entry for entry in project.entries() if entry.anchor.kind == "fact"]
    assert fact.anchor.id in said
    assert 'Say "egret".' in fact.text


def test_dir_takes_no_folder_that_has_other_files_and_leaves_none_behind(project, home):
    assert "of its own" in project.run("config", "set", "dir", "src", code=2).stderr
    project.ask_about("heron")
    project.run("config", "set", "dir", "notes")
    project.run("config", "unset", "dir")
    assert project.finds("heron")
    assert not (project.path / "notes").exists()
    assert "notes" not in (project.path / ".git/info/exclude").read_text()
    assert len(list(home.glob(".local/share/daybook/folders/*/backups/*"))) == 1


def test_what_was_forgotten_above_is_not_imported_into_a_project_below(home):
    top, below = Project(home / "app"), Project(home / "app/web")
    chat = below.chat().ask("Where is the heron?").say("By the pond.")
    top.run("import", chat.path)
    top.run("forget", *top.finds("heron"), "--yes")
    assert top.json("import", "--all")["added"] == 0
