"""What commit 7bec248 stored opens whole, in every kind of store that it wrote."""

import os
import re
import shutil
import signal
import sys
from itertools import count

import pytest
import release
from helpers import ROOT, Project, holding, read_only
from release import FORMAT_2, known_part, recorded

from daybook import Memory

pytestmark = pytest.mark.slow
STORES = recorded("stores", FORMAT_2)
PROJECTS, NAMES = STORES["projects"], STORES["names"]
_PLACE = ("source", "start_line", "end_line", "chunk_hash")
_CHANGES = ("os.rename", "os.remove", "os.rmdir", "os.mkdir")  # as audit events
_WRITES = os.O_WRONLY | os.O_RDWR
KILL_STRIDE = int(os.environ.get("PYTEST_KILL_STRIDE", "7"))  # 1 tries every step


@pytest.fixture(autouse=True)
def released(home):
    release.unpack(home, ROOT, FORMAT_2)


def assert_whole(project):
    memory, given = Memory(project.path), PROJECTS[project.path.name]
    for name, entry_id in (given["chunks"] | {name: name for name in given["entries"]}).items():
        old = {key: value for key, value in given["entries"][entry_id].items() if key not in _PLACE}
        assert known_part(memory.expand(name), old) == old, name
    copied = {  # a teammate's turn has no copy here
        name: turns
        for name, turns in given["transcripts"].items()
        if given["entries"][name]["author"] in ("", "ana" if project.path.name == "mate" else "dev")
    }
    assert known_part({name: memory.transcript(name)["turns"] for name in copied}, copied) == copied


@pytest.mark.parametrize("name", PROJECTS)
def test_every_id_gives_the_same_entry_and_transcript(home, name):
    shutil.rmtree(home / ".claude")
    assert_whole(Project(home / name))


def birds(project, *names):
    """How often each is found."""
    memory = Memory(project.path)
    return [len(memory.search(name, mode="keyword")) for name in names]


def files_in(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in found}


@pytest.mark.parametrize("name", ["private", "plain"])
def test_it_moves_once_says_so_in_one_line_and_leaves_nothing(home, name):
    project = Project(home / name)
    (line,) = project.run("search", "nothing").stderr.splitlines()
    assert "moved out of the work tree" in line
    assert str(project.root) in line
    assert project.run("search", "nothing").stderr == ""
    assert not project.shared.exists()
    assert not (project.path / ".git/daybook/mirror").exists()


def test_a_hook_moves_it_and_tells_the_user(home):
    project = Project(home / "private")
    assert "moved out of the work tree" in project.chat().fire("session_start")["systemMessage"]
    assert "moved" not in project.told()


def test_notes_proposals_candidates_settings_and_what_was_removed_all_carry_over(home):
    project = Project(home / "private")
    old = files_in(project.shared)
    assert birds(project, "stork", "crane", "zanzibarq", "dodo") == [1, 1, 0, 0]
    for name in ("PROJECT.md", "USER.md"):
        assert (project.root / name).read_bytes() == old[name]
    assert "plover" in project.run("notes", "diff").stdout
    assert len(project.json("skills", "list")) == 1
    assert project.json("config", "get", "recall.files") is False
    assert project.json("config", "get", "sources")
    project.run("import")
    assert birds(project, "zanzibarq", "dodo", "xanaduq") == [0, 0, 0]


def test_a_project_that_was_off_stays_off_also_under_another_name(home):
    project = Project(home / "off")
    project.told()
    renamed = Project(project.path.rename(home / "renamed"))
    renamed.ask_about("heron")
    assert birds(renamed, "heron", "swift") == [0, 1]


@pytest.mark.parametrize("name", ["team", "mate", "forced"])
def test_no_tracked_file_changes_and_new_turns_are_private(home, name):
    project = Project(home / name)
    before = project.git("diff", "HEAD")
    project.ask_about("heron")
    assert project.git("diff", "HEAD") == before
    assert "??" not in project.git("status", "--short")
    assert not holding("heron", project.shared)


def test_what_was_shared_is_shown_once_on_every_branch_and_is_not_shared_again(home):
    team = Project(home / "team")
    assert birds(team, "kestrel", "kite", "condor", "timbuktuq") == [1, 1, 1, 0]
    before = files_in(team.shared)
    team.share("--journals")
    new = b"".join(data for name, data in files_in(team.shared).items() if name not in before)
    assert b"condor" in new
    assert b"kestrel" not in new
    team.git("switch", "-q", "topic")
    assert birds(team, "kestrel", "kite", "condor") == [1, 1, 1]


def test_a_stash_of_everything_pops_after_the_move_and_doubles_nothing(home):
    project = Project(home / "stashed")
    every = ("raven", "jay", "magpie", "rook")
    before = birds(project, *every)
    assert all(before)
    project.git("stash", "pop")
    assert birds(project, *every) == before
    assert not project.shared.exists()
    assert len(project.json("skills", "list")) == 1


def test_what_memsearch_wrote_stays_where_it_finds_it(home):
    project = Project(home / "mixed")
    theirs, ours = ("tern", "gull", "skua", "shag"), ("petrel", "fulmar")
    assert all(birds(project, *theirs, *ours))
    assert [bird for bird in (*theirs, *ours) if holding(f" {bird}", project.shared)] == [*theirs]
    assert [path.parent.name for path in project.shared.rglob("SKILL.md")] == ["ship"]
    assert sorted(each["name"] for each in project.json("skills", "list")) == ["auk", "ship"]


def test_a_link_to_a_moved_store_becomes_its_dir(home):
    project = Project(home / "private")
    shutil.move(project.shared, home / "moved")
    project.shared.symlink_to(home / "moved")
    assert project.json("path")["path"] == str(home / "moved")
    assert birds(project, "heron") == [1]


def test_a_store_that_git_clean_took_comes_from_the_mirror(home):
    project = Project(home / "private")
    project.git("clean", "-xffd")
    assert birds(project, "heron", "stork", "zanzibarq") == [1, 1, 0]


def test_a_sandbox_reads_it_where_it_is(home):
    project = Project(home / "private")
    sandbox = [*read_only(project.path / ".git"), sys.executable]
    assert "heron" in project.run("search", "heron", python=sandbox).stdout
    assert_whole(project)


def open_and_die(project, changes):
    """Kill a process just before it makes so many changes. False if it needed fewer."""
    if pid := os.fork():
        return os.waitpid(pid, 0)[1] != 0
    left = count(changes, -1)

    def before(event, arguments):
        is_change = event in _CHANGES or (event == "open" and arguments[2] & _WRITES)
        if is_change and not next(left):
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(before)
    try:
        Memory(project.path).path()
    finally:
        os._exit(0)


def outcome(project):
    Memory(project.path).path()
    derived = re.compile(r"^(state|index)/|\.tmp$")
    whole = {
        name: data for name, data in files_in(project.root).items() if not derived.search(name)
    }
    return whole, files_in(project.shared), project.store.settings.by_key()


@pytest.mark.parametrize("name", ["private", "team", "plain", "stashed", "mixed"])
def test_a_kill_at_any_step_loses_nothing(home, name):
    def fresh():
        os.chdir(home.parent)
        shutil.rmtree(home)
        release.unpack(home, ROOT, FORMAT_2, only=(name, "mate", ".local", ".config"))
        return Project(home / name)

    expected = outcome(fresh())
    for changes in count(step=KILL_STRIDE):
        project = fresh()
        if not open_and_die(project, changes):
            break
        assert outcome(project) == expected, changes
    assert changes > 20


def test_a_stash_does_not_bring_back_what_was_forgotten(home):
    project = Project(home / "stashed")
    assert "git stash" in project.run("forget", "--all", "--yes").stdout
    project.git("stash", "pop")
    assert birds(project, "raven", "jay") == [0, 0]
    assert not holding("raven", project.root, project.shared)
