"""`daybook redact` cleans a store from before today's redaction, and `share` runs it first."""

import json
import shutil

import frontmatter
import pytest
from helpers import holding

from daybook.store import failures

SECRET = "Vt7qLm29xKd4Hs3n"
STAND_IN = "walnutpecanhazel"  # captured in the secret's place


def leak(*folders):
    """Make the files what a weaker redaction would have left."""
    for path in holding(STAND_IN, *folders):
        if ".git" not in path.parts[path.parts.index("daybook") :] and "index" not in path.parts:
            path.write_bytes(path.read_bytes().replace(STAND_IN.encode(), SECRET.encode()))


def traces(home):
    found = holding(SECRET, home) + holding(SECRET.lower(), home)
    return found + holding("\0".join(SECRET), home)


@pytest.fixture
def leaky(project):
    """Only one note says what the value is."""
    chat = project.chat().turn(f"Log in with {STAND_IN}", "Done.", f"./login {STAND_IN}")
    chat.turn("Rename the job", "Renamed.")
    leak(project.root)
    project.keep("memory/setup.md", f"# Database\n\nDB_PASSWORD={SECRET}\n")
    return chat


def test_it_shows_where_and_never_the_secret(project, leaky, home):
    project.run("index")
    before = {path: path.read_bytes() for path in traces(home)}
    done = project.run("redact", given="y\n")
    assert "store/memory/setup.md:3: DB_PASSWORD=[REDACTED]" in done.stdout
    assert "store/memory/2026-03-20.md:6: - User: Log in with [REDACTED]" in done.stdout
    assert "Nothing was changed" in done.stdout
    found = project.json("redact")
    assert not found["removed"]
    assert found["findings"][0].keys() == {"file", "line", "context"}
    refused = project.typed("n", "redact")
    assert refused.returncode == 1
    assert SECRET[:6] not in done.stdout + done.stderr + refused.stdout + str(found)
    assert {path: path.read_bytes() for path in traces(home)} == before
    assert project.typed("y", "redact").returncode == 0
    assert not traces(home)


@pytest.mark.parametrize("uri", ["none", "lite"])
def test_no_byte_of_it_is_left(project, leaky, home, monkeypatch, uri):
    monkeypatch.setenv("DAYBOOK_MILVUS_URI", uri)
    fact = project.json("remember", f"The key is {STAND_IN}", "--wing", "ops")["id"]
    project.run("notes", "propose", "--add", f"The key is {STAND_IN}. [{fact}]")
    add = ("skills", "add", "--name", "login", "--body-file", "-")
    project.run(*add, "--description", f"Uses {STAND_IN}.", given=f"Run ./login {STAND_IN}")
    project.chat().recall(f"Try {STAND_IN} again")
    failures.record(project.store, "stop", ValueError(f"refused {STAND_IN}"))
    project.keep("USER.md", f"---\ntitle: {SECRET}\n---\n# {SECRET}\n## Me\nZoë\n")
    project.keep("memory/keys.txt", SECRET)
    project.keep("state/originals/memory/old.md", f"Zoë {SECRET}\n".encode("utf-16"))
    leak(project.root, project.store.user_state_dir)
    project.run("index")
    assert holding(SECRET, project.root / "index")
    result = project.json("redact", "--yes")
    assert result["removed"]
    assert not traces(home)
    assert project.json("redact")["findings"] == []
    original = project.root / "state/originals/memory/old.md"
    assert original.read_bytes() == "Zoë [REDACTED]\n".encode("utf-16")
    (copy,) = project.root.glob("transcripts/*.jsonl")
    prompts = [json.loads(row)["prompt"] for row in copy.read_text().splitlines()]
    assert prompts == ["Log in with [REDACTED]", "Rename the job"]
    skill = frontmatter.load(project.root / "skill-candidates/login/SKILL.md")
    assert skill["description"] == project.json("skills", "list")[0]["description"]
    assert project.json("notes", "diff")["PROJECT.md"]["add"] == [
        f"- The key is [REDACTED]. [{fact}]"
    ]


def test_what_capture_wrote_today_has_no_finding(project):
    project.chat().turn(f"Set DB_PASSWORD={SECRET}", "Set.", f"mysql -u app -p{SECRET} shop")
    project.run("remember", "MAX_TOKEN=4096")
    project.run("compact")
    assert project.json("redact") == {"findings": [], "removed": False, "remains": []}


def test_a_value_from_an_env_file_is_masked(project, home):
    project.day("2026-01-05", f"Try {SECRET}.")
    assert project.json("redact")["findings"] == []
    env = project.write(".env", f"API_SECRET={SECRET}\n")
    project.run("redact", "--yes")
    assert traces(home) == [env]


def test_a_value_that_comes_back_bare_is_found_again(project, leaky, home):
    project.run("redact", "--yes")
    project.day("2026-01-05", f"Try {SECRET}.")
    assert project.json("redact", "--yes")["removed"]
    assert not traces(home)


def test_capture_does_not_bring_a_value_back(project):
    chat = project.chat().turn(f"Log in with {SECRET}", "Trying.")
    project.keep("memory/setup.md", f"DB_PASSWORD={SECRET}\n")
    project.run("redact", "--yes")
    chat.bash("make test").say("It works now.")
    project.run("import")
    assert "It works now." in "".join(project.bodies())
    assert not holding(SECRET, project.path)


def test_ids_hashes_and_anchors_survive(project, leaky):
    origin = "<!-- session:s1 turn:t1 rollout:/home/dev/my rollout.jsonl -->"
    other = project.keep("memory/2026-01-05.md", f"### 10:00\n{origin}\n- {SECRET}\n")
    anchors = [section.anchor for section in project.entries()]
    hits = project.memory.search(SECRET, mode="keyword")
    assert len(hits) == 3
    project.run("redact", "--yes")
    assert [section.anchor._replace(formerly="") for section in project.entries()] == anchors
    assert origin in other.read_text()
    for name in [hit.id for hit in hits] + [hit.chunk_hash for hit in hits]:
        assert "[REDACTED]" in project.memory.expand(name)["content"]


def test_a_second_redaction_keeps_the_first_ones_hashes(project):
    path = project.keep("memory/a.md", f"# A\nDB_PASSWORD={SECRET}\nUse Jb5yFe60uNa2\n")
    first = project.memory.search("Use", mode="keyword")[0].id
    project.run("redact", "--yes")
    second = project.memory.expand(first)["chunk_hash"]
    project.run("redact", "--yes", API_SECRET="Jb5yFe60uNa2")
    assert "<!--" not in path.read_text()
    assert project.memory.expand(first) == project.memory.expand(second)


def test_an_entry_laid_out_by_hand_keeps_its_layout(project, leaky):
    path = project.root / "memory/2026-03-20.md"
    path.write_text(path.read_text().replace("- User: Log", "- my remark\n\n- User: Log"))
    project.run("redact", "--yes")
    assert "- my remark\n\n- User: Log in with [REDACTED]\n- Agent: Done." in path.read_text()


@pytest.mark.parametrize("edited", [False, True])
def test_it_does_not_count_as_an_edit_by_hand(project, edited):
    chat = project.chat().turn(f"Log in with {SECRET}", "Trying.")
    path = project.root / "memory/2026-03-20.md"
    if edited:
        path.write_text(path.read_text().replace("Trying.", "My words."))
    env = project.write(".env", f"API_SECRET={SECRET}\n")
    project.run("redact", "--yes")
    chat.bash("make test").stop("It works now.")
    assert ("It works now." in path.read_text()) != edited
    assert holding(SECRET, project.path) == [env]


def test_a_forgotten_entry_does_not_come_back(project):
    text = f"# Client\nQuokkazebra has DB_PASSWORD={SECRET}\n"
    project.keep("memory/a.md", text)
    project.memory.forget(project.memory.search("Quokkazebra")[0].id)
    project.keep("memory/a.md", text)  # as a merge might
    project.run("redact", "--yes")
    assert project.memory.search("Quokkazebra", mode="keyword") == []


def test_an_undo_does_not_bring_a_secret_back(project):
    project.keep("PROJECT.md", f"# Project\n\n- DB_PASSWORD={SECRET}\n")
    project.run("notes", "propose", "--remove", f"DB_PASSWORD={SECRET}")
    project.run("notes", "accept", "--yes")
    project.run("notes", "revert")
    assert "- DB_PASSWORD=[REDACTED]" in (project.root / "PROJECT.md").read_text()


def test_it_names_what_remains(project, leaky):
    shutil.copytree(project.root / "memory", project.shared / "memory")
    project.commit().run("trust", "--yes")
    outside = project.write("MEMORY.md", f"# Login\n\nUse {SECRET}\n")
    project.keep("memory/old.md", "Błąd".encode("cp1250"))
    remains = "\n".join(project.json("redact", "--yes")["remains"])
    assert "MEMORY.md has a secret (line 3)" in remains
    assert "old.md cannot be read as UTF-8" in remains
    assert "project's git history" in remains
    assert "hosts' own transcripts" in remains
    assert SECRET in outside.read_text()


def staged(project):
    project.git("add", "-A")
    return project.git("diff", "--cached")


def test_git_is_shown_no_hash_from_which_a_password_could_be_guessed(project, leaky):
    project.keep("memory/a.md", f"# A\nDB_PASSWORD={SECRET}\n")
    hits = project.memory.search(SECRET, mode="keyword")
    (note,) = [hit for hit in hits if hit.source.endswith("a.md")]
    project.keep("PROJECT.md", f"- The login is in a note [{note.id}]\n")
    project.share("--journals")
    assert "[REDACTED]" in staged(project)
    assert [hit for hit in hits if hit.chunk_hash in staged(project)] == []


def test_what_is_shared_lacks_a_value_that_only_another_file_calls_a_secret(project, leaky):
    project.share("--journals")
    assert "Log in with [REDACTED]" in staged(project)
    assert SECRET not in staged(project)
