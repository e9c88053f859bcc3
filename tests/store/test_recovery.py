"""Crashes, full disks and damaged files cost no memory."""

import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from helpers import BARE, BOOT, NOTES, SAMPLES, Project, read_only

from evaluation import stress

QUESTION = "how do we compile the front-end?"


@pytest.mark.slow
def test_captures_searches_and_a_rebuild_at_once(home):
    found = stress.load(home / "load", conversations=4, turns=5, searchers=8)
    assert found.pop("turns") == 20
    assert {name for name, count in found.items() if count} == {"searches", "rebuilds"}


@pytest.mark.slow
def test_kills_at_random_points(home):
    found = stress.crashes(home / "crashes", kills=10)
    assert found["kills"] == 10
    assert not [name for name in ("not recovered", "lost", "doubled", "torn") if found[name]]


@pytest.mark.slow
def test_a_killed_search_leaves_no_process_behind(project):
    project.day("2026-01-05", *NOTES)
    project.run("config", "set", "milvus.uri", "lite")
    for n in range(20):
        with subprocess.Popen(
            [sys.executable, BOOT, "search", QUESTION], cwd=project.path
        ) as search:
            time.sleep(0.05 + n / 16)
            search.kill()
    folders = [link.resolve() for link in Path("/proc").glob("[0-9]*/cwd") if link.exists()]
    assert project.path not in folders
    done = project.run("search", QUESTION, "-k", 1)
    assert "electron-vite" in done.stdout


@pytest.mark.parametrize("name", ["catalog.db", "state.json"])
@pytest.mark.parametrize("damage", ["emptied", "halved", "garbled", "garbled in the middle"])
def test_a_damaged_index_file_is_rebuilt(project, name, damage):
    project.day("2026-01-05", *NOTES)
    project.memory.index()
    before, path = project.memory.search(QUESTION), project.root / "index" / name
    data = path.read_bytes()
    noise, half = random.Random(1).randbytes(len(data)), len(data) // 2
    forms = {"emptied": b"", "halved": data[:half], "garbled": noise}
    path.write_bytes(forms.get(damage, data[:half] + noise[half:]))
    done = project.run("search", QUESTION, DAYBOOK_INDEX_BUDGET="60")
    notices = done.stderr.splitlines()
    assert len(notices) == (1 if name == "catalog.db" else 0)
    assert all(notice.endswith("rebuilt from the markdown") for notice in notices)
    assert project.memory.search(QUESTION) == before


def test_any_garbled_page_is_mended_by_index(project):
    project.day("2026-01-05", *NOTES)
    project.memory.index()
    before, path = project.memory.search(QUESTION), project.root / "index/catalog.db"
    data, chance = path.read_bytes(), random.Random(2)
    for start in range(0, len(data), 4096):
        path.write_bytes(data[: start + 3700] + chance.randbytes(396) + data[start + 4096 :])
        project.memory.search(QUESTION)
        project.memory.index()
        assert project.memory.search(QUESTION) == before, start


@pytest.mark.slow
@pytest.mark.parametrize("damage", [b"", b"garbage" * 100])
def test_a_damaged_lite_file_is_rebuilt(project, damage):
    project.day("2026-01-05", *NOTES)
    project.run("config", "set", "milvus.uri", "lite")
    project.run("index")
    for path in (project.root / "index/milvus.db").rglob("*"):
        if path.is_file():
            path.write_bytes(damage)
    done = project.run("search", QUESTION, "-k", 1)
    assert "electron-vite" in done.stdout
    notice = "the Milvus Lite file could not be used, and is rebuilt from the markdown"
    assert done.stderr == f"daybook: {notice}\n"


def test_a_full_disk_is_named_and_the_turn_is_caught_up(project, home):
    chat = project.chat().turn("One", "First.")
    project.run("index")
    before = project.bodies()
    # The store is copied to a small disk, which is then filled, and copied back afterwards.
    script = """cp -a "$0" "$HOME/was" && mount -t tmpfs -o size=1m none "$0"
                cp -a "$HOME/was/." "$0"
                cat /dev/zero >"$0/filler" 2>/dev/null; "$@"; code=$?
                rm "$0/filler"; cp -a "$0/." "$HOME/was"; umount "$0"
                cp -a "$HOME/was/." "$0"; rm -r "$HOME/was"; exit $code"""
    full = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, str(project.root)]
    chat.ask("Two").stop("Second. " * 2000, python=[*full, *BARE])
    refused = project.run("remember", "A fact.", python=[*full, *BARE], code=1)
    assert "the disk is full" in refused.stderr
    assert project.bodies() == before
    project.day("2026-01-05", *NOTES * 20)
    assert "Invoices" in project.run("search", "invoices", python=[*full, sys.executable]).stdout
    assert "the disk is full" in project.chat().fire("session_start")["systemMessage"]
    assert sum(body.startswith("- User: Two") for body in project.bodies()) == 1


def test_a_read_only_git_folder_is_named_to_a_person(project):
    sandbox = [*read_only(project.path / ".git"), *BARE]
    assert "read-only" in project.run("remember", "A fact.", python=sandbox, code=1).stderr


def test_a_read_only_store_is_named(project):
    project.run("remember", "A fact.")
    refused = project.run("remember", "More.", python=[*read_only(project.path), *BARE], code=1)
    assert "read-only" in refused.stderr


@pytest.mark.parametrize("text", ["wing = 5", "[search]\nfusoin = 'rrf'"])
def test_a_bad_setting_is_named_and_everything_goes_on(project, text):
    project.keep("config.toml", text)
    project.chat().turn("Which mascot?", "A heron.")
    done = project.run("search", "heron")
    assert "config.toml" in done.stderr
    assert "A heron." in done.stdout
    assert "config.toml" in project.chat().context("session_start")


def test_damaged_state_files_cost_nothing(project, home):
    chat = project.chat().turn("One", "First.")
    for path in [
        *project.root.glob("state/captured/*"),
        *(home / ".local/share/daybook").rglob("*.json"),
    ]:
        path.write_bytes(b"\xff\0{")
    chat.turn("Two", "Second.")
    assert len(project.entries()) == 2


def test_a_journal_deleted_by_hand_does_not_return_after_git_clean(project):
    chat = project.chat().turn("Which mascot?", "A heron.")
    (project.root / "memory/2026-03-20.md").unlink()
    chat.fire("session_end")
    project.git("clean", "-xdf")
    assert project.json("search", "heron") == []


def test_turns_that_look_deleted_by_hand_are_restored_from_their_copies(project):
    chat = project.chat().turn("One", "First.")
    chat.turn("Two", "Second.", "make").turn("Three", "Third.")
    project.memory.forget(project.entries()[2].anchor.id)
    before = project.bodies()
    (project.root / "memory/2026-03-20.md").unlink()
    assert [project.json("import", "--restore")["added"] for _ in range(2)] == [2, 0]
    assert project.bodies() == before


def test_one_unreadable_transcript_holds_up_no_other(project):
    chats = [project.chat() for _ in range(6)]
    for chat in chats:
        chat.recall("Rotate the logs")
        chat.ask("Rotate the logs").say("Rotated.")
    chats[3].path.write_bytes(b"\xff\xfe\0")
    assert "capture failed" in project.chat().fire("session_start")["systemMessage"]
    assert len(project.entries()) == 5


def test_a_store_of_format_1_opens_whole(home):
    project = Project(home / "old")
    shutil.copytree(SAMPLES / "format-1", project.root)
    assert project.memory.index()["entries"] == 5
    hit = project.memory.search("cart total")[0]
    assert "[Result: failed]" in project.memory.transcript(hit.id)["text"]
    hits = project.memory.search("port", mode="keyword")
    assert [hit.flags for hit in hits] == [[], ["superseded"]]
    assert project.memory.search("cache", wing="reviewer")
    assert project.json("skills", "list")[0]["state"] == "candidate"
    assert list(project.json("notes", "diff")) == ["PROJECT.md"]
    transcript = next(SAMPLES.glob("claude-code/1*.jsonl"))
    assert project.json("import", transcript)["added"] == 0
