"""Files as people save them."""

import pytest
from helpers import BARE, Project

JOURNAL = "## Session 09:00\n\n### 09:00\n<!-- session:s turn:t -->\n- Zoë fixed the café's menu.\n"
FORMS = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 with no BOM": lambda text: text.encode("utf-16-be"),
    "Latin-1": lambda text: text.encode("latin-1"),
    "no last newline": lambda text: text.rstrip("\n").encode(),
}


@pytest.fixture(params=FORMS)
def saved(request):
    return FORMS[request.param]


def test_a_journal_gives_the_same_hit_and_takes_another_entry(project, saved):
    project.write(".memsearch/memory/2026-03-20.md", JOURNAL)
    clean = project.memory.search("cafe", mode="keyword")
    project.write(".memsearch/memory/2026-03-20.md", saved(JOURNAL))
    assert project.memory.search("cafe", mode="keyword") == clean != []
    project.chat().turn("鸭子?", "A duck 🦆.")
    assert project.memory.search("cafe", mode="keyword")[0].content == clean[0].content
    assert (
        project.memory.search("duck", mode="keyword")[0].content
        == "- User: 鸭子?\n- Agent: A duck 🦆."
    )


def test_a_transcript_gives_the_same_entry(project, saved):
    path = project.chat().row("attachment", "long " * 200).ask("Zoë's café?").say("Open.").path
    path.write_bytes(saved(path.read_text().replace("\\u00eb", "ë").replace("\\u00e9", "é")))
    project.run("import", path)
    assert project.bodies() == ["- User: Zoë's café?\n- Agent: Open."]


def test_a_config_is_read_and_changed(project, home, saved):
    Project(home).write(".config/daybook/config.toml", saved('# mine\nauthor = "Zoë"\n'))
    project.run("config", "set", "recall.auto", "false")
    assert project.json("config", "list").items() >= {"author": "Zoë", "recall.auto": False}.items()


def test_lines_in_a_guessed_encoding_keep_their_bytes(project):
    data = "### 09:00\r\n- Łódź była świetna\r\n".encode("cp1250")
    path = project.write(".memsearch/memory/2026-03-20.md", data)
    project.chat().turn("Hi", "Hello.")
    assert path.read_bytes().startswith(data + b"\r\n## Session")


def test_a_stray_nul_does_not_hide_a_journal(project):
    project.write(".memsearch/memory/2026-03-20.md", JOURNAL + "\0")
    assert (
        project.memory.search("cafe", mode="keyword")[0].content == "- Zoë fixed the café's menu."
    )


def test_an_undecodable_journal_is_named_and_never_appended_to(project):
    data = "### 09:00\n- Привет, как дела\n".encode("cp1251")
    path = project.write(".memsearch/memory/2026-03-20.md", data)
    project.chat().turn("Which mascot?", "A heron.")
    done = project.run("search", "heron")
    assert "A heron." in done.stdout
    assert "2026-03-20.md is binary or in an encoding" in done.stderr
    assert path.read_bytes() == data


def test_text_and_windows_paths_round_trip_under_a_legacy_locale(project):
    project.env |= {
        "LC_ALL": "C",
        "PYTHONUTF8": "0",
        "PYTHONCOERCECLOCALE": "0",
        "PYTHONIOENCODING": "cp1252",
    }
    chat = (
        project.chat()
        .ask(r"Open C:\Users\Zoë Ng\app 🦆")
        .tool("Edit", {"file_path": r"C:\Users\Zoë Ng\app\é.py"})
    )
    chat.stop("Opened.")
    project.write("memory/résumé 1.md", "A duck.")
    for _ in range(2):
        assert project.json("search", "Zoë", python=BARE)[0]["content"] == (
            "- User: Open C:\\Users\\Zoë Ng\\app 🦆\n- Agent: Opened.\n- Edited: C:/Users/Zoë Ng/app/é.py"
        )
        assert project.json("search", "duck", python=BARE)[0]["source"] == "memory/résumé 1.md"
    assert (
        project.json("expand", project.json("remember", "Café 🦆")["id"])["content"] == "- Café 🦆"
    )
