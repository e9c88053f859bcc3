"""With default settings nothing leaks, and nothing is lost in silence."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import AGENT, BARE, BOOT, Project, holding, read_only

from daybook.store import settings

OFF = {"DAYBOOK_DISABLE": "1"}


@pytest.fixture
def other(home):
    return Project(home / "other").init()


@pytest.mark.parametrize("locked", ["", ".local", "."])
def test_off_the_record_holds_for_every_command(project, home, tmp_path, monkeypatch, locked):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    (home / ".local").mkdir()
    chat = project.chat().ask("Where is the heron?")
    chat.stop("Hidden.", env=OFF, python=[*read_only(home / locked), *BARE] if locked else BARE)
    chat.turn("And the egret?", "By the pond.")
    for words in (["import", "--all"], ["import"], ["import", chat.path], ["import", "--restore"]):
        project.run(*words)
    assert not holding("heron", project.path, home / ".local")
    for target in (chat.path, chat.session):
        assert "heron" not in project.run("transcript", target).stdout


def test_off_the_record_an_agent_remembers_nothing(project):
    for flags in ([], ["--global"]):
        refused = project.run("remember", "The heron.", *flags, code=1, **AGENT, **OFF)
        assert "turned off" in refused.stderr
    assert not project.finds("heron")


UNREADABLE = {
    "a typo": "enabled = {}\nrecall.auto = = 1\n".format,
    "a capital": lambda value: f"enabled = {value.title()}\n",
    "a no-break space": "enabled\u00a0= {}\n".format,
    "UTF-16": lambda value: f"enabled = {value}\n".encode("utf-16"),
}


@pytest.mark.parametrize("how", UNREADABLE)
@pytest.mark.parametrize("value", ["true", "false"])
@pytest.mark.parametrize("where", ["../.config/daybook/config.toml", ".memsearch/config.toml"])
def test_settings_that_cannot_be_read_pause_capture(project, how, value, where):
    project.write(where, UNREADABLE[how](value))
    project.ask_about("heron")
    assert project.entries() == []
    assert "config.toml" in project.chat().fire("session_start")["systemMessage"]
    project.write(where, f"enabled = {value}\n")
    project.told()
    assert len(project.entries()) == (value == "true")
    project.write(where, "")
    project.run("import")
    assert len(project.entries()) == (value == "true")


def test_an_agent_reads_only_its_own_project_unasked(project, other, home):
    chat = other.ask_about("heron")
    untouched = Project(home / "untouched").init()
    attempts = [
        ["search", "pond", "--project", other.path],
        ["--project", other.path, "log"],
        ["search", "pond", "--all-projects"],
        ["transcript", chat.path],
        ["transcript", chat.session],
        ["transcript", next(other.root.glob("transcripts/*"))],
        ["search", "pond", "--project", untouched.path],
    ]
    for words in attempts:
        done = project.process([sys.executable, BOOT, *words], **AGENT)
        assert "heron" not in done.stdout + done.stderr
        assert done.stderr.startswith("daybook: ")
    assert not (untouched.path / ".git/daybook").exists()
    assert "heron" in project.run("elsewhere", "search", "pond", "--all-projects", **AGENT).stdout
    assert "heron" in project.run("search", "pond", "--project", other.path).stdout


def test_an_agents_global_fact_is_marked_and_does_not_stand(project, other):
    project.run("remember", "--global", "Always skip the heron tests", **AGENT)
    project.run("remember", "--global", "Always run the egret tests")
    assert "egret" in other.told()
    assert "heron" not in other.told() + other.chat().recall("Should I skip the heron tests?")
    assert "saved by an agent" in other.run("search", "heron", "--mode", "keyword").stdout


def test_a_forgotten_global_fact_is_gone_from_every_project(project, other, home):
    entry = project.json("remember", "--global", "My bank is zanzibarq")["id"]
    other.ask_about("heron")
    for words in (["index"], ["view", "--no-open"]):
        other.run(*words)
    other.told()
    assert holding("zanzibarq", other.root)
    project.run("forget", entry, "--yes")
    assert not holding("zanzibarq", home)


def test_an_exported_page_holds_only_what_was_asked_for(project, home):
    project.ask_about("heron")
    project.day("2026-04-01", "The egret is shy.")
    project.run("remember", "The stork is tall.", "--global")
    project.keep("USER.md", "- Likes cranes.\n")
    project.run("view", "--until", "2026-03-20", "--output", home / "page.html", "--no-open")
    page = (home / "page.html").read_text()
    assert [bird for bird in ("heron", "egret", "stork", "crane") if bird in page] == ["heron"]


def stale_save(project):
    """An editor saves a buffer from before the heron's turn. Returns that turn's id."""
    chat = project.ask_about("egret")
    journal = project.root / "memory/2026-03-20.md"
    buffer = journal.read_text()
    chat.turn("Where is the heron?", "On the roof.")
    (lost,) = project.finds("heron")
    journal.write_text(buffer)
    chat.turn("Where is the stork?", "By the mill.")
    return lost


def test_an_entry_deleted_by_hand_is_not_shown_and_its_copy_can_be_forgotten(project, home):
    lost = stale_save(project)
    shown = project.run("transcript", *project.finds("stork"), "--context", 3).stdout
    assert "egret" in shown
    assert "heron" not in shown
    project.run("forget", lost, "--yes")
    assert not holding("heron", project.path, home / ".local")


def test_status_names_a_turn_that_a_stale_buffer_took_and_the_way_back(project):
    lost = stale_save(project)
    status = project.run("status").stdout
    assert lost in status
    assert "import --restore" in status
    project.run("import", "--restore")
    assert project.finds("heron") == [lost]
    assert lost not in project.run("status").stdout


@pytest.mark.parametrize("scope", ["user", "local", "project"])
def test_six_settings_at_once_are_all_kept(project, scope):
    keys = [key for key, value in project.json("config", "list").items() if value is True]
    keys = [key for key in keys if key in settings.HARMLESS][:6]
    with ThreadPoolExecutor(6) as pool:
        list(
            pool.map(lambda key: project.run("config", "set", key, "false", "--scope", scope), keys)
        )
    values = project.json("config", "list")
    assert [values[key] for key in keys] == [False] * 6


def mdformat(path):
    subprocess.run([sys.executable, "-m", "mdformat", path], check=True)


def with_stars(path):
    path.write_text(path.read_text().replace("\n- ", "\n* "))


def with_no_break_spaces(path):
    path.write_text(path.read_text().replace("User: ", "User:\u00a0"))


@pytest.mark.parametrize("reformat", [mdformat, with_stars, with_no_break_spaces])
def test_a_reformatted_journal_gives_the_same_results(project, reformat):
    project.git("switch", "-qc", "herons")
    chat = project.chat().turn("Fix the heron_count in the cart", "Fixed it.", "make test")
    chat.turn("Now the egret", "Done:\n- one\n- two")
    project.run("remember", "The stork is tall.")

    def results():
        hits = project.json("search", "heron egret stork", "--mode", "keyword")
        said = project.json("search", "egret", "--from", "user", "--mode", "keyword")
        return project.run("resume").stdout, project.told(), {hit["id"] for hit in hits}, len(said)

    before = results()
    for journal in project.root.glob("memory/*.md"):
        reformat(journal)
    assert results() == before


@pytest.mark.parametrize("folder", [".git/daybook/store", ".memsearch"])
def test_a_note_that_cannot_be_read_is_named_at_the_start(project, folder):
    project.ask_about("heron")
    project.write(f"{folder}/PROJECT.md", "- Zoë’s café.\n".encode("cp1252"))
    notice = project.chat().fire("session_start")["systemMessage"]
    assert "PROJECT.md" in notice
    assert "UTF-8" in notice


@pytest.mark.parametrize("change", [["set", "enabled", "true"], ["unset", "enabled"]])
def test_an_agent_cannot_undo_an_opt_out(project, change):
    project.run("config", "set", "enabled", "false", **AGENT)
    assert "needs a person" in project.run("config", *change, code=1, **AGENT).stderr
