"""Files as people save them."""

import pytest
from helpers import BARE, BOOT, Project

pytestmark = pytest.mark.quick

JOURNAL = "## Session 09:00\n\n### 09:00\n<!-- session:s turn:t -->\n- Zoë fixed the café's menu.\n"
DAY = "memory/2026-03-20.md"
FORMS = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "no last newline": lambda text: text.rstrip("\n").encode(),
}
OTHER_ENCODINGS = ["utf-16", "utf-16-be", "utf-32", "cp1252"]
FIX = "is not UTF-8 text. Save it as UTF-8"


@pytest.fixture(params=FORMS)
def saved(request):
    return FORMS[request.param]


def found(project, query):
    return project.memory.search(query, mode="keyword")


def test_a_journal_gives_the_same_hit_and_takes_another_entry(project, saved):
    project.keep(DAY, JOURNAL)
    clean = found(project, "cafe")
    project.keep(DAY, saved(JOURNAL))
    assert found(project, "cafe") == clean != []
    project.chat().turn("鸭子?", "A duck 🦆.")
    assert found(project, "cafe")[0].content == clean[0].content
    assert found(project, "duck")[0].content == "- User: 鸭子?\n- Agent: A duck 🦆."


@pytest.mark.parametrize("form", ["BOM", "CRLF"])
def test_a_journal_keeps_its_form_when_it_is_added_to(project, form):
    path = project.keep(DAY, FORMS[form](JOURNAL))
    project.memory.remember("A fact.")
    project.chat().turn("Hi", "Hello.")
    assert path.read_bytes() == FORMS[form](path.read_text("utf-8-sig"))


def transcript_text(chat):
    return chat.path.read_text().replace("\\u00eb", "ë").replace("\\u00e9", "é")


def test_a_transcript_gives_the_same_entry(project, saved):
    chat = project.chat().row("attachment", "long " * 200).ask("Zoë's café?").say("Open.")
    chat.path.write_bytes(saved(transcript_text(chat)))
    project.run("import", chat.path)
    assert project.bodies() == ["- User: Zoë's café?\n- Agent: Open."]


def test_a_config_is_read_and_changed(project, home, saved):
    Project(home).write(".config/daybook/config.toml", saved('# mine\nauthor = "Zoë"\n'))
    project.run("config", "set", "recall.auto", "false")
    assert project.json("config", "list").items() >= {"author": "Zoë", "recall.auto": False}.items()


def test_a_stray_nul_does_not_hide_a_journal(project):
    project.keep(DAY, JOURNAL + "\0")
    assert found(project, "cafe")[0].content == "- Zoë fixed the café's menu."


@pytest.mark.parametrize("encoding", OTHER_ENCODINGS)
def test_a_journal_that_is_not_utf8_is_named_and_never_written_to(project, encoding):
    path = project.keep(DAY, JOURNAL.encode(encoding))
    project.chat().turn("Which mascot?", "A heron.")
    done = project.run("search", "heron menu", "--mode", "keyword")
    assert "A heron." in done.stdout
    assert "fixed the" not in done.stdout
    assert f"2026-03-20.md {FIX}" in done.stderr
    assert path.read_bytes() == JOURNAL.encode(encoding)


def test_no_text_is_guessed(project):
    project.memory.remember("A fact.")
    project.keep("memory/notes.md", "Błąd połączenia z bazą: heron".encode("cp1250"))
    done = project.run("search", "heron", "--mode", "keyword")
    assert ("czenia" in done.stdout, f"notes.md {FIX}" in done.stderr) == (False, True)
    assert "failed" in project.run("list").stdout


@pytest.mark.parametrize("name", ["forgotten.md", "wings/w/memory.md", "PROJECT.md"])
def test_no_turn_or_fact_is_lost_to_another_file_that_is_not_utf8(project, name):
    project.memory.remember("A fact.")
    path = project.keep(f"{name}", "# Zoë\n".encode("utf-16"))
    project.chat().turn("Which mascot?", "A heron.")
    project.memory.remember("An egret.", wing="w")
    done = project.run("search", "heron egret", "--mode", "keyword")
    assert "A heron." in done.stdout
    assert "An egret." in done.stdout
    assert f"{name} {FIX}" in done.stderr
    assert path.read_bytes() == "# Zoë\n".encode("utf-16")


@pytest.mark.parametrize("encoding", OTHER_ENCODINGS)
def test_a_transcript_that_is_not_utf8_is_named_and_loads_once_it_is_fixed(project, encoding):
    chat, other = (
        project.chat().ask("Zoë's café?").say("Open."),
        project.chat().ask("Hi").say("Hi."),
    )
    text = transcript_text(chat)
    chat.path.write_bytes(text.encode(encoding))
    assert f"{chat.path} {FIX}" in project.run("import", chat.path, other.path, code=1).stderr
    assert [turn.prompt for turn in project.turns()] == ["Hi"]
    chat.path.write_text(text)
    project.run("import", chat.path)
    assert [turn.prompt for turn in project.turns()] == ["Hi", "Zoë's café?"]


def test_one_stray_byte_costs_no_live_turn(project):
    chat = project.chat().ask("Dump it").bash("./dump", "STRAY")
    chat.path.write_bytes(chat.path.read_bytes().replace(b"STRAY", b"\xff"))
    chat.stop("Dumped.")
    assert project.turns()[0].reply == "Dumped."


def test_input_that_is_not_utf8_is_refused(project):
    command = """printf "caf\\351 noir" | "$@" remember -"""
    done = project.process(["sh", "-c", command, "sh", *BARE, BOOT])
    assert (done.returncode, f"the input {FIX}" in done.stderr) == (1, True)


def format_1_store(project, data):
    project.keep("state/format", "1\n")
    return project.keep(DAY, data)


@pytest.mark.parametrize("encoding", OTHER_ENCODINGS)
def test_a_file_of_format_1_is_converted_once_and_its_bytes_are_kept(project, encoding):
    original = JOURNAL.replace("\n", "\r\n").encode(encoding)
    path = format_1_store(project, original)
    done = project.run("search", "cafe", "--mode", "keyword")
    assert "Zoë fixed the café's menu." in done.stdout
    assert "converted memory/2026-03-20.md from" in done.stderr
    assert path.read_bytes() == JOURNAL.replace("\n", "\r\n").encode()
    assert (project.root / "state/originals/memory/2026-03-20.md").read_bytes() == original
    assert project.git("status", "--short", "-uall", "--", "*originals*") == ""

    path.write_bytes(original)
    again = project.run("search", "cafe", "--mode", "keyword").stderr
    assert ("converted" in again, FIX in again) == (False, True)


def test_a_conversion_by_a_hook_is_told_at_the_next_start(project):
    format_1_store(project, JOURNAL.encode("utf-16"))
    project.chat().turn("Hi", "Hello.")
    assert len(project.entries()) == 2
    assert "converted" in project.chat().fire("session_start")["systemMessage"]
    assert "systemMessage" not in project.chat().fire("session_start")


def test_what_format_1_could_not_read_is_left_alone(project):
    data = "### 09:00\n- Привет, как дела\n".encode("cp1251")
    path = format_1_store(project, data)
    assert FIX in project.run("search", "x", "--mode", "keyword").stderr
    assert path.read_bytes() == data


def test_text_and_windows_paths_round_trip_under_a_legacy_locale(project):
    project.env |= {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    project.env["PYTHONIOENCODING"] = "cp1252"
    chat = project.chat().ask(r"Open C:\Users\Zoë Ng\app 🦆")
    chat.tool("Edit", {"file_path": r"C:\Users\Zoë Ng\app\é.py"}).stop("Opened.")
    project.write("memory/résumé 1.md", "A duck.")
    for _ in range(2):
        assert project.json("search", "Zoë", python=BARE)[0]["content"].split("\n") == [
            "- User: Open C:\\Users\\Zoë Ng\\app 🦆",
            "- Agent: Opened.",
            "- Edited: C:/Users/Zoë Ng/app/é.py",
        ]
        assert project.json("search", "duck", python=BARE)[0]["source"] == "memory/résumé 1.md"
    fact = project.json("remember", "Café 🦆")["id"]
    assert project.json("expand", fact)["content"] == "- Café 🦆"
