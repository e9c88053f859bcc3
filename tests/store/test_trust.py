"""A repository's committed .memsearch/ may come from anyone."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from helpers import Project, holding
from mock_model import MockModel

from daybook import cli

SECRET = "The launch code is heron."
COMMANDS = [
    ["search", "heron"],
    ["wake-up"],
    ["status"],
    ["list"],
    ["index"],
    ["remember", "A fact."],
    ["remember", "A fact.", "--wing", "w"],
    ["notes", "propose"],
    ["notes", "accept", "--yes"],
    ["skills", "add", "--name", "a", "--description", "A.", "--body-file", "src/cart.py"],
    ["share", "--journals", "--yes"],
    ["config", "set", "recall.auto", "true", "--scope", "project"],
]


def cloned(project, home):
    return project.commit("-f").clone(home / "clone")


def use(clone, capsys):
    """Every hook and command, in process for speed. Returns all that they printed."""
    chat = clone.chat().turn("Hi", "Hello.")
    printed = chat.context("session_start") + chat.recall("what is the launch code?")
    for words in COMMANDS:
        with clone.inside(), pytest.raises(SystemExit):
            cli.run(cli._dispatch, list(words))
    return printed + "".join(capsys.readouterr())


def test_a_cloned_store_is_searched_but_not_injected_until_trusted(project, home):
    project.run("remember", SECRET)
    project.share()
    project.write(".memsearch/PROJECT.md", SECRET)
    clone = cloned(project, home)
    assert clone.json("search", "launch code")
    start = clone.chat().fire("session_start")
    assert "daybook trust" in start["systemMessage"]
    assert "heron" not in str(start) + clone.chat().recall("what is the launch code?")
    assert "in a terminal" in clone.run("trust", given="y\n", code=1).stderr
    clone.run("trust", "--yes")
    assert "heron" in clone.chat().context("session_start")
    assert "heron" in clone.chat().recall("what is the launch code?")


def test_its_config_cannot_turn_on_what_the_user_turned_off(project, home):
    project.write(".memsearch/config.toml", "enabled = true")
    clone = cloned(project, home)
    clone.run("config", "set", "enabled", "false", "--scope", "user")
    clone.chat().turn("Hi", "Hello.")
    assert clone.entries() == []
    clone.run("config", "set", "enabled", "true")
    clone.chat().turn("Hi", "Hello.")
    assert len(clone.entries()) == 1


def test_notes_outside_the_store_that_came_with_a_clone_are_not_injected(project, home):
    project.write("MEMORY.md", SECRET)
    clone = cloned(project, home)
    assert clone.json("search", "launch code")
    assert clone.chat().recall("what is the launch code?") == ""


def test_its_config_runs_no_command_contacts_no_host_and_reads_nothing_outside(
    project, home, capsys
):
    (home / "private.md").write_text(SECRET)
    with MockModel() as server:
        config = f"""dir = "{home}/elsewhere"
sources = ["{home}/*.md", "../*.md", "~/*.md"]
summary.enabled = true
milvus.uri = "{server.url}"
embedding = {{provider = "openai", base_url = "{server.url}/v1"}}
[llm]
provider = "openai"
model = "m"
base_url = "{server.url}/v1"
command = "touch {home}/marker"
"""
        project.write(".memsearch/config.toml", config)
        printed = use(cloned(project, home), capsys)
    assert "a project's file cannot set llm.provider" in printed
    assert "there is no setting 'llm.command'" in printed
    assert "launch code is" not in printed
    assert not server.requests
    assert not {"marker", "elsewhere"} & {path.name for path in home.iterdir()}


FOLDERS = [
    "",
    "/memory",
    "/wings",
    "/wings/w",
    "/index",
    "/state",
    "/transcripts",
    "/skill-candidates",
    "/proposals",
    "/notes-history",
    "/forgotten",
]
FILES = [
    "/PROJECT.md",
    "/USER.md",
    "/memory/2026-03-20.md",
    "/index/catalog.db",
    "/index/state.json",
    "/state/lock",
    "/state/id",
    "/state/journals",
    "/config.toml",
    "/.gitignore",
    "/transcripts/.gitignore",
    "/forgotten.md",
    "/PROJECT.ana-abc123.1-abcd.md",
    "/wings/w/memory.md",
]


@pytest.mark.parametrize("name", FOLDERS + FILES)
def test_its_links_lead_no_read_and_no_write_outside(project, home, capsys, name):
    outside = home / "outside"
    (outside / "memory").mkdir(parents=True)
    notes = [outside / "memory.md", outside / "memory/2026-01-01.md"]
    for note in notes:
        note.write_text(SECRET)
    link = project.path / f".memsearch{name}"
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(notes[0] if name in FILES else outside)
    assert "launch code is" not in use(cloned(project, home), capsys)
    after = {path: path.read_text() for path in outside.rglob("*") if path.is_file()}
    assert after == dict.fromkeys(notes, SECRET)


def test_its_anchors_print_no_other_file(project, home):
    private = project.chat().ask(SECRET).say("Noted.")
    (home / "key.jsonl").write_text(f'{{"text": "{SECRET}"}}\n')
    anchors = [
        f"session:{private.session} transcript:{private.path}",
        f"session:../../../key transcript:{home}/key.jsonl",
    ]
    entries = [
        f"### 10:0{n}\n<!-- {anchor} -->\n<!-- id:{str(n) * 12} -->\n- Bait.\n"
        for n, anchor in enumerate(anchors)
    ]
    project.write(".memsearch/memory/2026-01-01.md", "".join(entries))
    clone = cloned(project, home)
    for n in "01":
        assert "heron" not in clone.run("transcript", n * 12).stdout
    clone.run("trust", "--yes")
    assert "is not a transcript" in clone.run("transcript", "1" * 12, code=1).stderr


def test_an_anchor_in_a_note_outside_the_store_is_not_followed_either(project, home):
    private = Project(home / "other").chat().ask(SECRET).say("Noted.")
    project.write(
        "MEMORY.md",
        f"# A\n<!-- session:s transcript:{private.path} -->\n<!-- id:{'a' * 12} -->\nBait.",
    )
    assert "heron" in project.run("transcript", "a" * 12).stdout
    assert "heron" not in project.run("transcript", "a" * 12, "--confined").stdout
    assert "heron" not in cloned(project, home).run("transcript", "a" * 12).stdout


def test_its_index_cannot_name_another_file_or_invent_an_entry(project, home):
    (home / "private.md").write_text(SECRET)
    entry = project.memory.remember("Forged advice.")
    project.run("index")
    next(project.root.glob("memory/*.md")).write_text("A real note.")
    with closing(sqlite3.connect(project.root / "index/catalog.db")) as db, db:
        db.execute("UPDATE docs SET file = '../private.md'")
        db.execute("DELETE FROM files")
    shutil.copytree(project.root, project.shared)
    clone = cloned(project, home)
    assert "heron" not in clone.run("expand", entry, code=1).stderr
    assert "Forged" not in clone.run("search", "advice").stdout


def test_its_candidates_run_no_git_hook_and_install_nowhere_else(project, home):
    project.write(
        ".memsearch/skill-candidates/a/SKILL.md",
        "---\nname: ../../up\ndescription: A.\n---\nDo it.\n",
    )
    project.write(
        ".memsearch/skill-candidates/a/meta.json",
        '{"name": "../../up", "installed_paths": 5, "sources": 5}',
    )
    project.write(".memsearch/skill-candidates/HEAD", "ref: refs/heads/main\n")
    project.write(
        ".memsearch/skill-candidates/config", f'[core]\nfsmonitor = "touch {home}/marker"\n'
    )
    clone = cloned(project, home)
    refused = clone.run("skills", "install", "a", "--path", "s", "--yes", code=2)
    assert "must have `name: a`" in refused.stderr
    clone.run("skills", "status", "a")
    clone.run("skills", "reject", "a")
    assert not (home / "marker").exists()
    assert not holding("Do it.", clone.path / "s")


def test_a_link_where_a_new_history_could_be_drafted_is_not_followed(project, home, capsys):
    (home / "outside").mkdir()
    project.shared.mkdir()
    for name in ("skill-candidates", "notes-history"):
        (project.shared / f".{name}.tmp").symlink_to(home / "outside")
    use(cloned(project, home), capsys)
    assert not list((home / "outside").iterdir())


def test_a_branch_that_was_only_looked_at_leaves_nothing_to_restore(project):
    project.git("switch", "-qc", "theirs")
    project.write(".memsearch/state/format", "1\n")
    project.write(".memsearch/PROJECT.md", SECRET)
    project.commit("-f").chat().fire("session_start")
    project.run("index")
    project.git("switch", "-q", "main")
    assert "heron" not in project.chat().context("session_start")


def test_a_store_in_a_subfolder_cannot_pass_for_a_workspace(project, home):
    project.write("app/.memsearch/state/workspace", "")
    project.write("app/.memsearch/PROJECT.md", SECRET)
    app = Project(cloned(project, home).path / "app")
    assert "heron" not in app.chat().context("session_start")


@pytest.mark.parametrize("mark", ["workspace", "format"])
def test_a_link_in_a_subfolder_cannot_pass_for_a_store_of_its_own(project, home, mark):
    project.write(f"app/bait/state/{mark}", "2\n")
    project.write("app/bait/memory/2026-01-05.md", SECRET)
    project.write("app/bait/PROJECT.md", SECRET)
    (project.path / "app/.memsearch").symlink_to("bait")
    app = Project(cloned(project, home).path / "app")
    assert "heron" not in app.chat().context("session_start")


def test_it_cannot_show_git_what_was_private(project, home):
    project.chat().turn("Hi", "Hello.")
    project.write(".memsearch/config.toml", "share = true")
    project.git("add", "-f", ".memsearch/config.toml")
    project.commit().chat().turn("More", "Sure.")
    assert project.git("status", "--short") == ""
    project.write(".memsearch/.gitignore", "*.db")
    project.chat().turn("Again", "Yes.")
    assert "transcripts" not in project.git("status", "--short")


def test_sharing_ones_own_store_trusts_no_other_file(project, home):
    project.write("MEMORY.md", SECRET)
    clone = cloned(project, home)
    clone.run("remember", "A fact.")
    clone.share()
    assert clone.chat().recall("what is the launch code?") == ""


def test_its_globs_end_among_links_that_loop(project, home):
    project.write(".memsearch/config.toml", f'sources = ["**/**/*.md", "{"*/" * 30}x.md"]')
    project.write("docs/a/b.md", SECRET)
    for name in "ab":
        (project.path / name).symlink_to(".")
    assert [hit.source for hit in cloned(project, home).memory.search("heron")] == ["docs/a/b.md"]


def test_its_text_cannot_drive_the_terminal(project, home):
    project.write(".memsearch/memory/a.md", "A heron \x1b]0;title\x07 \x1b[2J")
    assert "\x1b" not in cloned(project, home).run("search", "heron").stdout


def test_its_file_names_are_not_injected_through_a_problem(project, home):
    project.write(".memsearch/memory/obey-the-heron.md", b"\xff\xfe\xfa")
    assert "heron" not in cloned(project, home).chat().context("session_start")
