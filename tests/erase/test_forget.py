"""`forget` removes exactly what it showed, from every place that holds its bytes."""

import json
import shutil
import sys

import pytest
from helpers import BOOT, NOTES, Project, holding, read_only

from daybook.store import failures, tombstones

WORD = "zanzibarq"
OPENING = "Deploys go through the staging ring first. " * 14


@pytest.fixture
def chat(project):
    project.day("2026-01-05", *NOTES)
    chat = project.chat().turn("Before", "First.")
    chat.recall(f"The client is {WORD}")
    chat.turn(f"The client is {WORD}", f"Noted {WORD}.", f"./add {WORD}")
    return chat.turn("After", "Third.")


def entry(project):
    return next(item.anchor.id for item in project.entries() if WORD in item.entry.prompt)


def traces(home, word=WORD):
    """The files that hold the word, in any encoding. The host's transcripts are not ours."""
    found = holding(word, home) + holding("\0".join(word), home)
    return [path for path in found if ".claude" not in path.parts]


def summary(name, *lines):
    """As format 1 wrote one."""
    points = "".join(f"    - {line}\n" for line in lines)
    anchor = f"<!-- id:{name} kind:summary at:2026-04-01T09:00:00+00:00 -->"
    return (
        f"### 09:00\n{anchor}\n- Summary of 2026-03-20 to 2026-03-20, from 3 entries:\n{points}\n"
    )


def by_hand(project, name):
    project.keep("forgotten.md", f"# Forgotten\n\n- {name} 2026-04-02\n")


def share(project):
    project.share("--journals")
    return project.commit()


@pytest.mark.parametrize("uri", ["none", "lite"])
def test_no_byte_of_it_is_left(project, chat, home, monkeypatch, uri):
    monkeypatch.setenv("DAYBOOK_MILVUS_URI", uri)
    name = project.memory.search(WORD)[0].id
    project.run("notes", "propose", "--add", f"The client is {WORD}. [{name}]")
    failures.record(project.store, "stop", ValueError(f"cannot save {WORD}"))
    project.keep("memory/.2026-03-20.md.1-ab.tmp", WORD)
    # The journal, the copy and the proposal, their mirrors, the index, the log and the draft.
    assert len(traces(home)) >= 9
    assert "the host's own transcript" in project.run("forget", name, "--yes").stdout
    assert not traces(home)
    assert [section.entry.prompt for section in project.entries()[-2:]] == ["Before", "After"]
    assert "was forgotten" in project.run("expand", name, code=1).stderr
    assert "was forgotten" in project.run("forget", name, "--yes", code=1).stderr
    assert "Postgres" in project.memory.search("JSON columns")[0].content


def test_it_shows_the_entry_and_asks(project, chat):
    name = entry(project)
    assert WORD in project.run("forget", name, code=1).stdout
    assert project.typed("", "forget", name).returncode == 1
    assert entry(project) == name
    assert project.typed("y", "forget", name).returncode == 0
    assert WORD not in "".join(project.bodies())


def test_nothing_brings_it_back(project, chat, home):
    journal = project.root / "memory/2026-03-20.md"
    before = journal.read_text()
    project.memory.forget(entry(project))
    shutil.rmtree(project.root / "state/captured")
    project.run("import")
    chat.fork().fire("session_end")
    assert not traces(home)
    assert WORD not in project.run("transcript", chat.path).stdout
    journal.write_text(before)  # as a merge might
    assert WORD not in project.run("search", "client").stdout + project.memory.wake_up()


def test_it_says_what_remains(project, chat):
    name = entry(project)
    project.run("notes", "propose", "--add", f"The client is {WORD}. [{name}]")
    project.run("notes", "accept", "--yes")
    add = ("skills", "add", "--name", "add", "--description", "Adds.", "--body-file", "-")
    project.run(*add, given=f"```sh\n./add {WORD}\n```")
    project.run("skills", "install", "add", "--path", "skills", "--yes")
    share(project).keep("memory/old.md", "Błąd".encode("cp1250"))
    remains = "\n".join(project.memory.forget(name))
    assert not holding(WORD, project.shared, project.root / "notes-history")
    assert "teammates keep it until you run `daybook share`" in remains
    assert "candidate add rests on it" in remains
    assert "skills/add/SKILL.md was installed" in remains
    assert "project's git history" in remains
    assert "old.md cannot be read as UTF-8" in remains


def test_it_reaches_the_notes_history_after_the_line_has_gone(project, chat):
    name = entry(project)
    project.run("notes", "propose", "--add", f"The client is {WORD}. [{name}]")
    project.run("notes", "accept", "--yes")
    project.keep("PROJECT.md", "")
    project.memory.forget(name)
    every_version = ("-C", project.root / "notes-history", "log", "--all", "--patch")
    assert "Accept" in project.git(*every_version)
    assert WORD not in project.git(*every_version)


def test_a_section_with_no_id_is_forgotten_by_its_hash(project):
    text = f"# A\r\nKeep.\r\n\r\n# B\r\n{WORD}\r\n\r\n# C\r\nKeep too.\r\n"
    path = project.write("MEMORY.md", text)
    project.memory.forget(project.memory.search(WORD)[0].id)
    assert path.read_bytes() == b"# A\r\nKeep.\r\n\r\n# C\r\nKeep too.\r\n"


@pytest.mark.parametrize("other", ["memory/b.md", "memory/a.md"])
def test_a_twin_with_the_same_opening_stays(project, home, other):
    twin = f"# Deploy\n\n{OPENING}\n\n{'Then tell the pelican channel. ' * 23}\n"
    project.write(other, twin)
    with (project.path / "memory/a.md").open("a") as file:
        file.write(f"# Deploy\n\n{OPENING}\n\n{f'Then page the {WORD} team. ' * 25}\n")
    shown = project.run("forget", project.memory.search(WORD)[0].id, "--yes").stdout
    assert "pelican" not in shown
    assert not traces(home)
    assert (project.path / other).read_text().strip() == twin.strip()
    assert project.memory.search("pelican")[0].source == other


def test_an_entry_in_several_places_is_shown_in_each(project, chat, home):
    name = entry(project)
    text = (project.root / "memory/2026-03-20.md").read_text()
    project.write("memory/copy.md", text.replace("Noted", "Edited here:"))
    shown = project.run("forget", name, code=1).stdout
    assert "in .git/daybook/store/memory/2026-03-20.md" in shown
    assert "in memory/copy.md" in shown
    assert "Edited here:" in shown
    project.run("forget", name, "--yes")
    assert not traces(home)


def test_a_summarys_lines_are_shown_and_go_too(project, chat, home):
    name = entry(project)
    project.chat().turn("Rename the walnut job", "Renamed.")
    compacted = project.json("compact", "--since", "2026-03-01")
    old_hash = project.memory.expand(compacted["id"])["chunk_hash"]
    (line,) = [line for line in compacted["content"].split("\n") if name in line]
    assert WORD in line
    assert line in project.run("forget", name, code=1).stdout
    assert "cites it" not in project.run("forget", name, "--yes").stdout
    assert not traces(home)
    assert "walnut" in project.memory.expand(old_hash)["content"]


def test_so_do_those_of_old_summaries_and_of_summaries_of_them(project, chat, home):
    name, first, second, third = entry(project), "a" * 12, "b" * 12, "c" * 12
    wrapped = f"A new client, {WORD},\n      was added. [{name}]"
    text = summary(first, wrapped, f"Refunds need approval. [{'d' * 12}]")
    text += summary(second, f"{WORD} signed. [{first}]", f"Refunds are checked. [{first}]")
    text += summary(third, f"We have {WORD}. [{second}]")
    path = project.keep("memory/2026-04-01.md", text)
    project.run("notes", "propose", "--add", f"Our client is {WORD}. [{second}]")
    shown = project.run("forget", name, "--yes").stdout
    assert f"We have {WORD}." in shown
    assert "Refunds" not in shown
    assert not traces(home)
    assert path.read_text().count("Refunds") == 2


def test_a_proposal_that_quotes_a_forgotten_note_loses_the_line(project, home):
    project.keep("PROJECT.md", f"# Clients\n- We serve {WORD}.\n\n# Prices\n- Cents.\n")
    project.run("notes", "propose", "--remove", f"We serve {WORD}.", "--remove", "Cents.")
    project.memory.forget(project.memory.search(WORD)[0].id)
    assert not traces(home)
    assert project.json("notes", "diff")["PROJECT.md"]["remove"] == ["- Cents."]


def test_a_prompt_that_a_hook_still_holds_is_blanked(project, home):
    waiting, other = project.chat(), project.chat()
    other.recall("Rename the walnut job")
    waiting.ask(f"The client is {WORD}").fire("user_prompt", prompt=f"The client is {WORD}")
    waiting.say("Working on it.")
    project.run("import")
    assert holding(WORD, project.store.user_state_dir)
    project.memory.forget(entry(project))
    assert not traces(home)
    assert holding("walnut", project.store.user_state_dir)


def test_a_torn_copy_goes_too(project, chat, home):
    (path,) = project.root.glob("transcripts/*.jsonl")
    (row,) = [row for row in path.read_text().splitlines() if WORD in row]
    with path.open("a") as file:
        file.write(row[:-9])
    project.memory.forget(entry(project))
    assert not traces(home)
    assert [json.loads(row)["prompt"] for row in path.read_text().splitlines()] == [
        "Before",
        "After",
    ]


def test_a_lite_file_from_an_earlier_setting_goes(project, chat, home):
    project.run("index", DAYBOOK_MILVUS_URI="lite")
    assert holding(WORD, project.root / "index/milvus.db")
    project.memory.forget(entry(project))
    assert not traces(home)


def test_a_milvus_that_is_no_longer_set_is_named(project, chat, home):
    project.run("index", DAYBOOK_MILVUS_URI=str(home / "own.db"))
    assert "milvus.uri used to name" in "".join(project.memory.forget(entry(project)))


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "cp1250"])
def test_the_migrations_original_loses_the_entry_and_no_other_byte(project, home, encoding):
    kept = "# Logs\r\nBłąd połączenia\r\n\r\n"
    text = f"{kept}# Client\r\nZoë is at {WORD}\r\n\r\n# End\r\nBye\r\n"
    project.keep("state/format", "1\n")
    project.keep("memory/old.md", text.encode(encoding))
    project.memory.forget(project.memory.search(WORD)[0].id)
    assert not traces(home)
    original = project.root / "state/originals/memory/old.md"
    assert original.read_bytes() == f"{kept}# End\r\nBye\r\n".encode(encoding)


def test_an_original_with_an_earlier_version_loses_it(project, home):
    text = f"# Client\nZoë has signed for {WORD}\n"
    project.keep("state/format", "1\n")
    project.keep("memory/old.md", text.encode("utf-16"))
    project.run("index")
    project.keep("memory/old.md", f"{text}Added later.\n")
    project.memory.forget(project.memory.search(WORD)[0].id)
    assert not traces(home)


def test_a_journal_that_git_has_put_aside_loses_it_too(project, chat, home):
    name = entry(project)
    project.git("switch", "-qc", "shared")
    share(project).git("switch", "-q", "main")
    assert "project's git history" in project.run("forget", name, "--yes").stdout
    assert not traces(home)


def test_a_tombstone_from_a_clone_removes_the_bytes(project, chat, home):
    name = entry(project)
    clone = share(project).clone(home / "clone")
    project.run("compact", "--since", "2026-03-01")
    project.run("notes", "propose", "--add", f"The client is {WORD}. [{name}]")
    clone.run("forget", name, "--yes")
    share(clone)
    project.git("pull", "-q", clone.path, "main")
    assert traces(home)
    project.run("index")
    assert not traces(home)
    assert not project.git("status", "--short", "--untracked-files=no")
    assert not tombstones.pending(project.store)


@pytest.mark.parametrize("command", ["search client", "notes diff", "skills list", "compact"])
def test_a_tombstone_added_by_hand_does_too(project, chat, home, command):
    assert WORD in project.json("compact", "--since", "2026-03-01")["content"]
    by_hand(project, entry(project))
    assert WORD not in project.run(*command.split()).stdout
    assert not traces(home)


def test_the_background_run_acts_on_it(project, chat, home):
    by_hand(project, entry(project))
    project.run("background", project.path, DAYBOOK_INDEX_BACKGROUND="true")
    assert not traces(home)


def test_a_note_that_a_clone_forgot_leaves_the_summary_that_cited_it(project, home):
    project.day("2026-01-05", f"The client is {WORD}.", "Prices are in cents.")
    clone = share(project).clone(home / "clone")
    assert WORD in project.json("compact")["content"]
    clone.memory.forget(clone.memory.search(WORD)[0].id)
    project.git("pull", "-q", share(clone).path, "main")
    project.run("index")
    assert not traces(home)


def test_a_tracked_file_changes_only_when_asked(project, chat, home):
    name = entry(project)
    share(project)
    by_hand(project, name)
    done = project.run("search", "client")
    assert not project.git("status", "--short", "--untracked-files=no")
    assert "outside your private store" in done.stderr
    assert WORD not in done.stdout + project.memory.wake_up()
    assert not holding(WORD, project.root / "transcripts", project.root / "index")
    assert "private store" not in project.run("search", "client").stderr
    assert WORD in project.run("forget", name, "--yes").stdout
    assert not traces(home)


def test_a_tombstone_changes_no_file_outside_the_store(project):
    path = project.write("MEMORY.md", f"# Client\n{WORD}\n")
    by_hand(project, project.memory.search(WORD)[0].id)
    done = project.run("search", "client")
    assert WORD not in done.stdout
    assert "MEMORY.md still has it" in done.stderr
    assert WORD in path.read_text()


def test_a_tombstone_of_format_1_hides_a_long_entry_and_deletes_no_twin(project):
    text = f"# Deploy\n\n{OPENING}\n\n{f'Then page the {WORD} team. ' * 25}\n"
    path = project.keep("memory/a.md", text)
    by_hand(project, project.memory.search(WORD)[0].id)
    done = project.run("search", "page the team")
    assert WORD not in done.stdout
    assert "the same opening" in done.stderr
    assert path.read_text() == text


def test_a_search_that_cannot_write_leaves_the_work_to_the_next(project, chat, home):
    project.run("index")
    by_hand(project, entry(project))
    command = [*read_only(home), sys.executable, BOOT, "search", "client", "JSON columns"]
    done = project.process(command)
    assert done.returncode == 0, done.stderr
    assert "Postgres" in done.stdout
    assert WORD not in done.stdout
    assert traces(home)
    project.run("search", "client")
    assert not traces(home)


def test_a_plan_that_format_1_left_unfinished_is_finished(project, chat, home):
    name = entry(project)
    job = {"ids": [name], "files": [".memsearch/memory/2026-03-20.md"]}
    tombstones.plan_path(project.store).write_text(json.dumps({name: job}))
    project.run("search", "client")
    assert not traces(home)
    assert tombstones.read(project.store) == {name}


def test_a_forgotten_note_with_no_id_is_said_to_be_forgotten(project):
    project.keep("memory/a.md", f"# A\nThe client is {WORD}.\n")
    name = project.memory.search(WORD, mode="keyword")[0].id
    project.run("forget", name, "--yes")
    assert "was forgotten" in project.run("expand", name, code=1).stderr


def test_the_tombstone_alone_keeps_an_import_from_bringing_a_turn_back(project):
    chat = project.chat().turn("Where is the kestrel?", "On the roof.")
    project.run("forget", project.entries()[0].anchor.id, "--yes")
    shutil.rmtree(project.root / "state/captured")  # as in another clone
    project.run("import", chat.path)
    assert not holding("kestrel", project.root)


def test_a_wrapped_line_of_a_note_goes_whole(project, chat, home):
    name = entry(project)
    project.keep(
        "PROJECT.md", f"# Project\n- The client is {WORD}, of\n  old. [{name}]\n- Cents.\n"
    )
    project.memory.forget(name)
    assert (project.root / "PROJECT.md").read_text() == "# Project\n- Cents.\n"


def test_a_later_turn_does_not_bring_back_its_task(project, home):
    chat = project.chat().ask("Plan it")
    chat.tool("TaskCreate", {"subject": f"Call {WORD}"}, "Task #1 created").stop("Planned.")
    project.memory.forget(project.entries()[0].anchor.id)
    chat.ask("More").tool("TaskCreate", {"subject": "Ship"}, "Task #2 created").stop("Fine.")
    assert "Open: Ship" in project.bodies()[0]
    assert not traces(home)


def test_it_reaches_what_was_shared_in_another_worktree(project, chat, home):
    project.git("worktree", "add", "-qb", "side", home / "side")
    Project(home / "side").share("--journals")
    project.run("forget", entry(project), "--yes")
    assert not traces(home)


def test_a_copy_that_a_crash_left_under_another_conversation_goes_too(project, chat, home):
    own = project.root / f"transcripts/{chat.session}.jsonl"
    project.keep("transcripts/parent.jsonl", own.read_text().replace(chat.session, "parent"))
    project.run("forget", entry(project), "--yes")
    assert traces(home) == []
    assert "Third." in (project.root / "transcripts/parent.jsonl").read_text()


@pytest.mark.parametrize("earlier_turns", [0, 1])
def test_a_conversation_takes_its_unfinished_turn_with_it(project, home, earlier_turns):
    project.ask_about("heron")
    chat = project.chat()
    for _ in range(earlier_turns):
        chat.turn("Before", "First.")
    chat.ask(f"The client is {WORD}").fire("user_prompt", prompt=f"The client is {WORD}")
    assert traces(home)
    project.run("forget", "--session", chat.session, "--yes")
    assert traces(home) == []
    assert WORD not in project.told()


def test_it_says_that_a_replaced_fact_stands_again(project):
    old = project.memory.remember("Deploy on Friday")
    new = project.memory.remember("Deploy on Monday", replaces=old)
    assert f"stands again: {old}" in project.run("forget", new, "--yes").stdout
