"""One project, one store: finding it, wings, and stores that other tools made."""

import json
import shutil

import pytest
from helpers import SAMPLES, Project

from daybook import Memory


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_subfolders_links_and_worktrees_share_a_store_that_outlives_them(project, home):
    project.git("worktree", "add", "-qb", "side", home / "side")
    Project(home / "side/src").chat().turn("Which mascot?", "A heron.")
    (home / "link").symlink_to(project.path / "src")
    project.git("worktree", "remove", home / "side")
    for folder in (project.path, project.path / "src", home / "link"):
        assert [hit.branch for hit in Memory(folder).search("heron")] == ["side"]


def test_projects_of_one_name_and_folders_under_a_dotfiles_repository_keep_apart(home):
    Project(home).git("init", "-q")
    one, two = Project(home / "a/shop"), Project(home / "b/shop")
    one.run("remember", "The mascot is a heron.")
    assert two.json("search", "heron") == []
    assert Project(one.path / "deep/er").json("search", "heron")
    Project(home).run("remember", "Said in the home folder.")
    assert not (home / ".memsearch").exists()


@pytest.mark.parametrize("variable", ["DAYBOOK_DIR", "MEMSEARCH_DIR", None])
def test_a_configured_store_is_the_same_for_hooks_and_for_a_search_through_a_link(
    project, home, variable
):
    if variable:
        project.env[variable] = str(home / "store")
    else:
        project.run("config", "set", "dir", home / "store")
    project.chat().turn("Which mascot?", "A heron.")
    (home / "link").symlink_to(project.path)
    (hit,) = Project(home / "elsewhere", **project.env).json(
        "search", "heron", "--project", home / "link"
    )
    assert hit["source"] == "~/store/memory/2026-03-20.md"
    assert not project.entries()


def test_a_wing_is_written_by_one_agent_and_read_by_all(project):
    project.run("remember", "The cache is too small.", "--wing", "reviewer")
    project.run("remember", "The cache is warm.", DAYBOOK_WING="tester")
    assert sorted(path.parent.name for path in project.root.glob("wings/*/*")) == [
        "reviewer",
        "tester",
    ]
    project.chat().ask("Cache?").stop("Cache cleared.", env={"DAYBOOK_WING": "tester"})
    project.write("agents/planner/memory.md", "The cache comes next.")
    authors = sorted(hit["author"] for hit in project.json("search", "cache"))
    assert authors == ["planner", "reviewer", "tester", "tester"]
    assert len(project.json("search", "cache", "--wing", "tester")) == 2
    project.write(".memsearch/PROJECT.md", "Prices are in cents.")
    text = project.run("wake-up", "--wing", "reviewer").stdout
    assert text.index("too small") < text.index("in cents")
    assert "is warm" not in text
    assert "not a wing name" in project.run("remember", "x", "--wing", "../up", code=2).stderr


def test_a_memsearch_store_is_read_in_every_variant_and_left_unchanged(project, home):
    transcript = shutil.copy(next(SAMPLES.glob("claude-code/1*.jsonl")), home / "with space.jsonl")
    rows = map(json.loads, transcript.read_text().splitlines())
    turn = next(row["uuid"] for row in rows if row["type"] == "user")
    project.write(
        ".memsearch/memory/2026-02-01.md",
        f"""# 2026-02-01

## Session 09:00

## Session 09:05

### 09:10
<!-- session:a turn:{turn} transcript:{transcript} -->
- Fixed the heron.

### 09:20

<!-- session:b rollout:/gone/rollout 1.jsonl -->
- Fixed the egret.

### 09:30
<!-- session:a db:/gone/opencode.db -->
- Fixed the stork.

### 09:40
- Fixed the crane.
""",
    )
    project.write(
        ".memsearch/skill-candidates/ship/SKILL.md",
        "---\nname: ship\ndescription: Ships.\n---\nShip.\n",
    )
    meta = {
        "name": "ship",
        "status": "candidate",
        "description": "Ships.",
        "occurrences": 3,
        "sources": ["a.md"],
    }
    project.write(".memsearch/skill-candidates/ship/meta.json", json.dumps(meta))
    before, seen_by_git = snapshot(project.shared), project.git("status", "--short", "-uall")
    memory = project.memory
    hits = [memory.search(bird)[0] for bird in ("heron", "egret", "stork", "crane")]
    assert [(hit.date, hit.session) for hit in hits] == [
        ("2026-02-01", session) for session in ("a", "b", "a", "")
    ]
    assert memory.expand(hits[1].id)["transcript"] == "/gone/rollout 1.jsonl"
    assert memory.transcript(hits[0].id)["text"].count("[Human]") == 1
    text = memory.transcript(hits[1].id)["text"]
    assert "no longer available" in text
    assert "Fixed the egret." in text
    assert project.json("skills", "list")[0]["occurrences"] == 3
    assert "Ship." in project.run("skills", "status", "ship").stdout
    assert snapshot(project.shared) == before
    seen_now = project.git("status", "--short", "-uall")
    assert set(seen_now.splitlines()) <= set(seen_by_git.splitlines())


def test_import_does_not_repeat_a_turn_that_memsearch_journalled(project):
    chat = project.chat().ask("Fix the heron").say("Fixed.")
    turn = json.loads(chat.path.read_text().splitlines()[0])["uuid"]
    anchor = f"<!-- session:{chat.session} turn:{turn} transcript:{chat.path} -->"
    project.write(
        ".memsearch/memory/2026-03-20.md", f"### 14:30\n{anchor}\n- The heron was fixed.\n"
    )
    assert project.json("import")["added"] == 0
    chat.turn("And the egret", "Fixed too.")
    assert len(project.entries()) == 1


def test_an_openclaw_workspace_and_configured_sources_are_searched_as_they_are(home):
    workspace = Project(home / ".openclaw/workspace")
    workspace.write("MEMORY.md", "# People\nThe heron is the mascot.")
    workspace.write("memory/2026-02-01-trip.md", "Saw an egret.")
    workspace.write("docs/adr/1.md", "We chose the stork.")
    before = snapshot(workspace.path)
    workspace.run("config", "set", "sources", "docs/**/*.md")
    hits = [workspace.memory.search(bird)[0] for bird in ("heron", "egret", "stork")]
    assert [hit.source for hit in hits] == [
        "MEMORY.md",
        "memory/2026-02-01-trip.md",
        "docs/adr/1.md",
    ]
    assert hits[1].date == "2026-02-01"
    assert snapshot(workspace.path).items() >= before.items()
