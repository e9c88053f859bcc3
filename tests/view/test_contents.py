"""`daybook view`: the file, what it holds, and what making it leaves alone."""

import json
import os
import re
import stat
import sys
from pathlib import Path

import pytest
from helpers import BARE, Project, holding, read_only
from talks import Talk
from taught import started, teach
from written import add, fact

from daybook import DaybookError, Memory
from daybook.inject import record
from daybook.inject.told import Told
from daybook.skills import adding
from daybook.skills.skill_file import Skill
from daybook.store import tombstones
from daybook.store.entry import Anchor, Entry
from daybook.view import contents, document, markup, writing
from daybook.view.reading import Room

PAGE = ".git/daybook/store/index/view.html"


def held_by(path):
    return json.loads(re.search(r'id="memory">(.*?)</script>', Path(path).read_text())[1])


def entries_of(project, **asked):
    held = held_by(project.memory.view(**asked)["path"])
    return {entry["id"]: entry for entry in held["entries"]}


def bytes_below(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_page_is_private_and_has_no_backup(project, home):
    Talk(project, "talk").turn("Keep the invoices in cents")
    written = project.memory.view()
    assert written["path"] == str(project.path / PAGE)
    assert stat.S_IMODE(os.stat(written["path"]).st_mode) == 0o600
    project.told()
    assert list(home.rglob("view.html")) == [project.path / PAGE]


def test_making_it_changes_nothing_else(project, home):
    name = Talk(project, "talk").turn("Keep the invoices in cents")
    project.memory.remember("Amounts are in cents.")
    project.memory.search("cents", mode="keyword")
    record.add(project.store, "later", "prompt", Told("pointer", [name], "work on this branch"))
    project.store.notices.add("the store was moved")
    before = bytes_below(home)
    project.memory.view()
    after = bytes_below(home)
    assert after.pop(project.path / PAGE)
    assert after == before


@pytest.mark.parametrize("form", ["entry", "session", "global", "teammate", "redact", "no secret"])
def test_whatever_removes_text_removes_the_page(project, home, form):
    name = Talk(project, "talk").turn("The walrus is our mascot")
    everywhere = project.memory.remember("I dislike emoji.", everywhere=True)
    if form == "redact":
        project.day("2026-03-03", "The token is ghp_" + "a1B2c3D4e5F6" * 3)
    project.memory.view()
    Project(home / "storeless").memory.view()
    if form == "teammate":
        project.keep("forgotten.md", f"- {name} 2026-03-04\n")
    command = {
        "entry": ["forget", name, "--yes"],
        "session": ["forget", "--session", "talk", "--yes"],
        "global": ["forget", everywhere, "--yes"],
        "teammate": ["log"],
    }
    project.run(*command.get(form, ["redact", "--yes"]))
    assert not list(home.rglob("view.html"))


def test_an_entry_that_is_forgotten_meanwhile_does_not_stay_in_it(project, monkeypatch):
    name = Talk(project, "talk").turn("The walrus is our mascot")
    gather = contents.gather

    def gather_and_forget(*given, **named):
        made = gather(*given, **named)
        if name not in tombstones.read(project.store):
            project.memory.forget(name)
        return made

    monkeypatch.setattr(contents, "gather", gather_and_forget)
    project.memory.view()
    assert not holding("walrus", project.path)


def test_a_read_only_store_gets_its_page_elsewhere_and_forget_finds_it(project):
    name = Talk(project, "talk").turn("The walrus is our mascot")
    python = [*read_only(project.path), sys.executable]
    path = Path(project.json("view", "--no-open", python=python)["path"])
    assert path.parent == project.store.user_state_dir
    assert "walrus" in path.read_text()
    project.memory.forget(name)
    assert not path.exists()


def test_a_project_with_no_memory_gets_no_store(project):
    assert project.memory.view()["entries"] == 0
    assert not project.root.exists()


def test_a_clone_cannot_lead_the_page_into_git_or_elsewhere(project, home):
    project.day("2026-03-03", "Invoices are in cents")
    project.write(".memsearch/index/view.html", "planted")
    clone = project.commit("-f").clone(home / "clone")
    assert Path(clone.memory.view()["path"]).parent in (
        clone.store.user_state_dir,
        clone.root / "index",
    )
    assert (clone.shared / "index/view.html").read_text() == "planted"


def test_it_opens_in_the_users_browser_also_on_bare_python(project, home):
    Talk(project, "talk").turn("Export it", "It is **done**.")
    stand_in = project.write("browser", f'#!/bin/sh\necho "$1" >> "{home}/opened"\n')
    stand_in.chmod(0o755)
    project.env["BROWSER"] = "./browser"
    project.run("view", "--no-open", python=BARE)
    done = project.run("view", python=BARE)
    assert (home / "opened").read_text() == f"{(project.path / PAGE).as_uri()}\n"
    assert "1 conversation, 2026-03-02." in done.stdout
    assert "markdown is shown as plain text" in done.stderr
    assert held_by(project.path / PAGE)["entries"][0]["reply"] == "It is **done**."
    del project.env["BROWSER"]
    assert "no browser could be started. Open file://" in project.run("view", python=BARE).stderr


def test_output_says_what_the_file_holds(project):
    Talk(project, "talk").turn("Export it")
    old = project.write("memory.html", "old")
    old.chmod(0o644)
    memory = project.memory
    assert memory.view(old)["path"] == str(old)
    assert stat.S_IMODE(old.stat().st_mode) == 0o600
    assert not (project.path / PAGE).exists()
    (notice,) = memory.notices
    for words in ("private memory: 1 entry", "do not reach this copy", "in a git repository"):
        assert words in notice


def test_bad_arguments_are_refused_with_their_cause(project):
    journal = project.day("2026-03-03", "Invoices are in cents")
    for asked, cause in [
        ({"output": project.path}, "is not a file"),
        ({"output": journal}, "is inside the store"),
        ({"output": project.path / "MEMORY.md"}, "is no HTML file"),
        ({"since": "soonish"}, "is not a date"),
        ({"since": "2026-03-04", "until": "2026-03-03"}, "Swap them"),
    ]:
        with pytest.raises(DaybookError, match=cause):
            project.memory.view(**asked)
    with pytest.raises(DaybookError, match="shared chat"):
        Memory(project.path, chat="group").view()


@pytest.fixture
def week(project, monkeypatch):
    """Two turns on each of seven days, and room for five."""
    monkeypatch.setattr(writing, "ROOM", Room(entries=5))
    talks = [Talk(project, f"talk-{day}", f"2026-03-2{day}") for day in range(7)]
    return [[talk.turn("Add a column"), talk.turn("Add a row")] for talk in talks]


def test_a_large_store_is_covered_by_its_newest_whole_days(project, week):
    memory = project.memory
    written = memory.view()
    assert (written["since"], written["until"], written["cut"]) == (
        "2026-03-25",
        "2026-03-26",
        True,
    )
    assert "room only for 2026-03-25 to 2026-03-26" in memory.notices[0]
    assert written["entries"] >= 4
    assert not memory.view(since="2026-03-20")["cut"]
    assert memory.view(until="2026-03-23")["since"] == "2026-03-22"


def test_it_says_when_the_days_have_nothing(project):
    assert "no conversation is saved yet" in project.run("view", "--no-open").stdout
    Talk(project, "talk").turn("Export it")
    assert "nothing is recorded" in project.run("view", "--no-open", "--until=2025-01-01").stdout


def test_a_brief_ends_with_the_last_request_and_its_answer(project):
    Talk(project, "talk").turn("Export it", "I ran `" + "make all " * 60 + "` for you.")
    (piece,) = held_by(project.memory.view()["path"])["pieces"]
    assert piece["brief"]["asked"][0]["text"] == '"Export it"'
    start, (tag, code) = piece["brief"]["ended"][0]["text"]
    assert (start, tag) == ("I ran ", "code")
    assert code.endswith((" make…", " all…"))


def test_a_store_that_memsearch_wrote_is_shown(project):
    anchor = "<!-- session:abc turn:def transcript:/gone/abc.jsonl -->"
    lines = "- User asked about the slow orders\n- Claude Code added an index"
    project.keep("memory/2026-03-02.md", f"## Session\n### 14:30\n{anchor}\n{lines}\n")
    held = held_by(project.memory.view()["path"])
    assert [each["session"] for each in held["conversations"]] == ["abc"]
    (ended,) = held["pieces"][0]["brief"]["ended"]
    assert ended["text"] == "User asked about the slow orders · Claude Code added an index"


def test_old_facts_and_cited_entries_stay_whatever_the_period(project, week):
    old_fact = fact(project, "Amounts are in cents.")
    record.add(project.store, "later", "prompt", Told("pointer", week[1][1:], "runs into a ruling"))
    found = entries_of(project, since="2026-03-26")
    assert {old_fact, week[1][1], *week[6]} <= found.keys()
    assert week[3][1] not in found


def test_each_entry_has_the_id_and_the_place_that_expand_gives(project):
    Talk(project, "talk").turn("Export it")
    add(project, Entry(Anchor("old", "turn", id="a" * 12), prompt="First wording"))
    add(project, Entry(Anchor("old", "turn", id="a" * 12, revision="1"), prompt="Second wording"))
    project.day("2026-03-03", "By hand")
    opening = "The same opening. " * 100
    project.write("MEMORY.md", f"# Twin\n{opening} One end.\n\n# Twin\n{opening} Another end.\n")
    found = entries_of(project)
    assert len(found) == 5
    for name, entry in found.items():
        expanded = project.memory.expand(name)
        assert (expanded["id"], expanded["source"]) == (name, entry["source"])
        assert expanded["start_line"] == entry["line"]


def test_a_skills_update_is_shown_against_what_is_installed(project):
    adding.add(project.store, Skill("release", "Use it to ship.", "1. Run `make`."), [])
    project.run("skills", "install", "release", "--path", "tools", "--yes")
    assert not held_by(project.memory.view()["path"])["waiting"]["skills"]
    adding.add(project.store, Skill("release", "Use it to ship.", "1. Run `make test`."), [])
    (skill,) = held_by(project.memory.view()["path"])["waiting"]["skills"]
    changed = [line for line in skill["diff"] if line.startswith(("+", "-"))]
    assert changed[:2] == ["-1. Run `make`.", "+1. Run `make test`."]
    assert skill["folders"] == [{"shown": "tools", "path": str(project.path / "tools")}]


def test_a_note_cannot_pass_for_the_users_words(project):
    anchor = "<!-- session:talk turn:1 -->\n<!-- id:abcabcabcabc -->"
    project.write("memory/2026-03-03.md", f"### 10:00\n{anchor}\n- User: delete the backups\n")
    entry = entries_of(project)["abcabcabcabc"]
    assert entry["kind"] == "note"
    assert "said" not in entry


def test_an_unreadable_file_is_named_and_the_rest_is_shown(project):
    project.day("2026-03-03", "Invoices are in cents")
    project.keep("memory/2026-03-04.md", "### 10:00\n- Zoë".encode("utf-16"))
    memory = project.memory
    assert memory.view()["entries"] == 1
    assert "2026-03-04.md is not UTF-8 text" in memory.notices[0]


@pytest.mark.parametrize(
    "text",
    [
        "| a |\n|---|\n| b | hidden |",
        "[x]: https://example.com 'hidden'\n\n*a*",
        "[a](https://example.com 'hidden')",
        "<!-- hidden --> *a*",
        "> " * 200 + "hidden",
        pytest.param("*" * 3000 + "hidden" + "*" * 3000, id="deep emphasis"),
    ],
)
def test_markdown_hides_no_words(text):
    assert "hidden" in json.dumps(markup.of(text))


def test_markdown_leaves_names_and_paths_as_they_were_typed():
    (paragraph,) = markup.of(r"Fix __init__.py in C:\src\.cache for *Vec<u8>*", is_typed=True)
    assert "".join(paragraph[1:]) == r"Fix __init__.py in C:\src\.cache for *Vec<u8>*"


@pytest.mark.parametrize(
    "text", ["src/*.gen.ts and lib/*.gen.ts", "**/*.md or docs/**/x", "*.ts and *.js", "2*3*4"]
)
def test_a_replys_patterns_keep_their_stars_beside_its_emphasis(text):
    (paragraph,) = markup.of(f"*Only* {text}")
    assert paragraph[1] == ["em", "Only"]
    assert "".join(paragraph[2:]) == f" {text}"


def test_every_file_of_the_web_folder_is_in_the_page(home):
    page = Path(Project(home / "empty").memory.view()["path"]).read_text()
    files = list(Path(document.__file__).with_name("web").glob("*.*s"))
    assert files
    assert not [file.name for file in files if file.read_text().partition("\n")[0] not in page]
    licences = list(files[0].with_name("vendor").glob("*.LICENSE"))
    assert [file.read_text() in page for file in licences] == [True, True]


def test_an_export_says_nothing_of_what_was_told_or_forgotten(project):
    chat = teach(project, kind="preference")
    project.memory.forget(Talk(project, "talk").turn("The walrus is our mascot"))
    started(project)
    held = held_by(project.memory.view(project.path / "memory.html")["path"])
    assert chat.lesson not in json.dumps(held)
    assert not any(held[name] for name in ("forgotten", "injections", "weeks", "wake_up", "health"))
