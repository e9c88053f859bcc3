"""The index follows the markdown, and is never more than a copy of it."""

import json
import os
import shutil
import sqlite3
import sys
from contextlib import closing

import pytest
from helpers import BARE, NOTES, Project, read_only, wait_for

from daybook.common import files
from daybook.common.records import read_table

QUESTION = "how do we compile the front-end?"


def found(project, query, *flags, **more):
    return [hit["content"] for hit in project.json("search", query, *flags, **more)]


def test_a_search_picks_up_added_edited_and_deleted_files(project):
    assert found(project, "heron") == []
    assert not project.root.exists()
    path = project.day("2026-01-05", "The mascot is a heron.")
    assert found(project, "heron") == ["- The mascot is a heron."]
    before = path.stat()
    path.write_text(path.read_text().replace("heron", "egret"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert found(project, "egret") == ["- The mascot is a egret."]
    path.unlink()
    assert found(project, "egret") == []


def test_deleting_the_index_changes_no_hit(project):
    project.day("2026-01-05", *NOTES)
    project.run("index")
    before = project.json("search", QUESTION)
    shutil.rmtree(project.root / "index")
    assert project.json("search", QUESTION, DAYBOOK_INDEX_BUDGET="60") == before
    assert "electron-vite" in before[0]["content"]


def test_only_new_text_is_embedded_even_after_a_move_or_a_rename(project, home):
    path = project.day("2026-01-05", *NOTES)
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert [project.memory.index()["embedded"] for _ in range(2)] == [len(NOTES), 0]
    path.write_bytes(b"### 09:00\r\n- One more.\r\n\r\n" + path.read_bytes())
    assert project.memory.index()["embedded"] == 1
    path.rename(path.with_name("2026-01-06.md"))
    before = project.memory.search(QUESTION)
    moved = Project(project.path.rename(home / "renamed"))
    assert moved.memory.index()["embedded"] == 0
    assert moved.memory.search(QUESTION) == before
    assert moved.memory.index(force=True)["embedded"] == len(NOTES) + 1


def test_a_backlog_is_reported_worked_off_and_found_by_keyword(project):
    project.day("2026-01-05", *(f"Ticket {n} is about part {n * 7}." for n in range(5000)))

    def backlog():
        return json.loads((project.root / "index/state.json").read_text())["backlog"]

    done = project.run("search", "ticket 3", DAYBOOK_INDEX_BUDGET="0.05")
    assert "chunks are not embedded yet" in done.stderr
    assert "Ticket 3 is about" in done.stdout.split("\n")[1]
    first = backlog()
    assert project.run("search", "zebra", DAYBOOK_INDEX_BUDGET="0.05").stdout.startswith(
        "No strong match"
    )
    assert 0 < backlog() < first < 5000


def test_session_start_works_off_the_backlog_in_one_detached_run(project):
    project.day("2026-01-05", *NOTES)
    start = json.dumps({"session_id": "s", "cwd": str(project.path)})
    project.run("hook", "session_start", given=start, DAYBOOK_INDEX_BACKGROUND="true")
    state = project.root / "index/state.json"
    wait_for(lambda: read_table(state).get("status") == "ok")
    assert project.memory.index()["embedded"] == 0


def test_with_no_packages_search_answers_by_keyword_and_says_so(project):
    project.chat().turn("Which mascot?", "A heron.")
    done = project.run("search", "herons", python=BARE)
    assert "A heron." in done.stdout
    assert done.stderr.count("\n") == 1
    assert "keyword search only" in done.stderr
    assert "daybook setup" in project.run("status", python=BARE).stdout


def test_search_works_where_it_can_write_nothing(project, home):
    python = [*read_only(home), sys.executable]
    project.day("2026-01-05", *NOTES[1:])
    assert "avatars" in found(project, "profile picture size", python=python)[0]
    assert not (project.root / "index").exists()
    project.run("index")
    project.day("2026-01-06", NOTES[0])
    done = project.run("search", QUESTION, "-k", 1, python=python)
    assert ("electron-vite" in done.stdout, done.stderr) == (True, "")
    assert "read-only" in project.run("index", python=python, code=1).stderr


def test_a_held_lock_makes_a_search_say_busy_and_still_answer(project):
    project.day("2026-01-05", *NOTES)
    project.run("index")
    project.day("2026-01-06", "The mascot is a heron.")
    with files.lock(project.root / "index/lock"):
        done = project.run("search", "heron")
    assert "busy" in done.stderr
    assert "mascot" in done.stdout
    assert project.memory.index()["embedded"] == 1


def test_list_and_status_tell_fresh_from_stale_and_failed(project):
    project.chat().turn("Hi", "Hello.")
    project.day("2026-01-05", *NOTES)
    project.write("memory/bad.md", bytes(range(256)) * 4)
    project.run("index")
    (project.root / "memory/2026-03-20.md").touch()
    assert {item["path"]: item["status"] for item in project.json("list")} == {
        ".git/daybook/store/memory/2026-01-05.md": "fresh",
        ".git/daybook/store/memory/2026-03-20.md": "stale",
        "memory/bad.md": "failed",
    }
    status = project.json("status")
    assert status["last_capture"] == "2026-03-20T14:30:05+00:00 (claude-code)"
    assert any("bad.md" in line and "Save it as UTF-8" in line for line in status["problems"])
    assert "claude-code is not wired. Run `daybook setup --host claude-code`" in status["problems"]
    assert read_table(project.root / "index/state.json")["status"] == "degraded"


def test_notes_are_cut_at_headings_but_not_inside_fences_or_front_matter(project):
    long = " ".join(f"Sentence {n} is filler." for n in range(300))
    front_matter = "---\ntitle: hidden\n# yaml\n---\n"
    setup = "# Setup\n```sh\n# comment\nmake heron\n```\n"
    project.write("MEMORY.md", f"{front_matter}{setup}\n## Long\n{long} Egret.\n")
    (hit,) = project.memory.search("heron", mode="keyword")
    assert (hit.heading, hit.start_line, hit.end_line) == ("Setup", 5, 9)
    (hit,) = project.memory.search("egret", mode="keyword")
    assert hit.content.endswith("Egret.")
    assert len(hit.content) <= 1000
    assert project.memory.expand(hit.chunk_hash)["content"] == f"{long} Egret."
    assert project.memory.index()["entries"] == 2


def test_an_index_of_another_version_is_rebuilt(project):
    project.day("2026-01-05", *NOTES)
    project.run("index")
    with closing(sqlite3.connect(project.root / "index/catalog.db")) as db:
        db.execute("PRAGMA user_version = 999")
    done = project.run("search", "invoices")
    assert "another version" in done.stderr
    assert "Invoices" in done.stdout


def test_a_store_of_a_newer_format_is_left_alone(project):
    project.keep("state/format", "999\n")
    assert "Upgrade daybook" in project.run("remember", "x", code=1).stderr
    assert "Upgrade daybook" in project.run("search", "x", code=1).stderr


@pytest.mark.slow
def test_disk_use_follows_the_live_text(project):
    memory, sizes = project.memory, []
    for n in range(2000):
        project.day("2026-01-05", *(f"Round {n - back} left word{n - back}." for back in range(3)))
        assert memory.search(f"word{n}", mode="keyword")
        if n in (200, 1999):
            sizes.append(sum(path.stat().st_size for path in project.root.rglob("*")))
    assert sizes[1] < 1.5 * sizes[0]
