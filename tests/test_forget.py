import shutil

import pytest
from helpers import NOTES, holding

WORD = "zanzibarq"


@pytest.fixture
def chat(project):
    project.day("2026-01-05", *NOTES)
    chat = project.chat().turn("Before", "First.")
    chat.recall(f"The client is {WORD}")
    return chat.turn(f"The client is {WORD}", f"Noted {WORD}.", f"./add {WORD}").turn(
        "After", "Third."
    )


def entry(project):
    return project.memory.search(WORD)[0].id


@pytest.mark.parametrize("uri", ["none", "lite"])
def test_no_byte_of_it_is_left(project, chat, home, monkeypatch, uri):
    monkeypatch.setenv("DAYBOOK_MILVUS_URI", uri)
    name = entry(project)
    project.run("notes", "propose", "--add", f"The client is {WORD}. [{name}]")
    assert (
        len(holding(WORD, project.path)) >= 7
    )  # journal, copy and proposal, their mirrors, and the index
    assert "the host's own transcript" in project.run("forget", name, "--yes").stdout
    assert not holding(WORD, project.path, home / ".local")
    assert [body.split("\n")[0] for body in project.bodies()[-2:]] == [
        "- User: Before",
        "- User: After",
    ]
    assert "was forgotten" in project.run("expand", name, code=1).stderr


def test_it_shows_the_entry_and_asks(project, chat):
    name = entry(project)
    assert WORD in project.run("forget", name, code=1).stdout
    assert project.typed("", "forget", name).returncode == 1
    assert entry(project) == name
    assert project.typed("y", "forget", name).returncode == 0
    assert WORD not in "".join(project.bodies())


def test_nothing_brings_it_back(project, chat):
    journal = project.root / "memory/2026-03-20.md"
    before = journal.read_text()
    project.memory.forget(entry(project))
    shutil.rmtree(project.root / "state/captured")
    project.run("import")
    chat.fork().fire("session_end")
    assert not holding(WORD, project.path)
    assert WORD not in project.run("transcript", chat.path).stdout
    journal.write_text(before)  # as a merge might
    assert WORD not in project.run("search", "client").stdout + project.memory.wake_up()


def test_it_says_what_remains(project, chat):
    name = entry(project)
    project.run("notes", "propose", "--add", f"The client is {WORD}. [{name}]")
    project.run("notes", "accept", "--yes")
    body = f"```sh\n./add {WORD}\n```"
    project.run(
        "skills", "add", "--name", "add", "--description", "Adds.", "--body-file", "-", given=body
    )
    project.run("config", "set", "share", "true")
    remains = "\n".join(project.commit().memory.forget(name))
    for place in (
        "PROJECT.md cites it",
        "candidate add cites it",
        "notes' git history",
        "project's git history",
    ):
        assert place in remains


def test_it_names_the_notes_history_after_the_line_has_gone(project, chat):
    project.run("notes", "propose", "--add", f"The client is {WORD}. [{(name := entry(project))}]")
    project.run("notes", "accept", "--yes")
    project.write(".memsearch/PROJECT.md", "")
    assert "notes' git history" in "".join(project.memory.forget(name))


def test_a_section_with_no_id_is_forgotten_by_its_hash(project):
    path = project.write(
        "MEMORY.md", f"# A\r\nKeep.\r\n\r\n# B\r\n{WORD}\r\n\r\n# C\r\nKeep too.\r\n"
    )
    project.memory.forget(entry(project))
    assert path.read_bytes() == b"# A\r\nKeep.\r\n\r\n# C\r\nKeep too.\r\n"
