"""Input past each limit, with the process's memory capped."""

import sys

from helpers import BARE, NOTES

CAPPED = ["sh", "-c", 'ulimit -d 400000 && exec "$@"', "sh", *BARE]


def test_a_huge_line_is_indexed_and_a_file_past_the_limit_is_named(project):
    project.day("2026-01-05", *NOTES)
    project.write("memory/line.md", " ".join(f"word{n % 5000}" for n in range(700_000)) + " heron")
    with project.write("memory/huge.md", "").open("wb") as file:
        file.truncate(2 << 30)
    done = project.run("search", "heron invoices", python=CAPPED)
    assert "Invoices" in done.stdout
    assert "memory/line.md" in done.stdout
    assert "huge.md is larger than 16,777,216 bytes. Split it" in done.stderr
    hit = project.json("search", "heron", python=CAPPED)[0]
    text = project.run("expand", hit["chunk_hash"], python=CAPPED).stdout
    assert "heron" in text
    assert len(text) < 41_000


def test_a_row_past_the_limit_is_cut_and_its_turn_kept(project):
    chat = project.chat().ask("Dump it")
    with chat.path.open("ab") as file:
        file.truncate(1 << 29)
        file.write(b"\n")
    chat.stop("Dumped.", python=CAPPED)
    assert project.bodies() == ["- User: Dump it\n- Agent: Dumped."]
    assert "a row of more than 32 MB was cut" in project.run("transcript", chat.session).stdout


def test_a_huge_turn_is_cut_with_a_mark(project):
    chat = project.chat().ask("start " + "paste " * 1_000_000 + "end")
    for n in range(2000):
        chat.bash(f"make part{n}", "output " * 500)
    chat.stop("Done.", python=CAPPED)
    (body,) = project.bodies()
    assert "characters cut" in body
    assert " end\n- Agent: Done." in body
    assert len(body) < 10_100
    assert next(project.root.glob("transcripts/*")).stat().st_size < 1_200_000


def test_a_query_is_cut_and_a_fact_or_a_skill_refused(project):
    project.day("2026-01-05", *NOTES)
    done = project.run("search", "invoices " + "x" * 100_000, python=CAPPED)
    assert "Invoices" in done.stdout
    assert "cut to its first 2,000 characters" in done.stderr
    assert (
        "over 20,000 characters"
        in project.run("remember", "-", given="字" * 10**7, python=CAPPED, code=2).stderr
    )
    add = ("skills", "add", "--name", "a", "--description", "A.", "--body-file", "-")
    done = project.run(*add, given="step " * 10**7, python=[*CAPPED[:4], sys.executable], code=2)
    assert "100,000 characters" in done.stderr


def test_a_note_of_nothing_but_headings_stays_within_the_cap(project):
    project.day("2026-01-05", *NOTES)
    project.write("memory/many.md", "# a\nb\n" * 1_000_000)
    done = project.run("search", "invoices", python=CAPPED)
    assert "Invoices" in done.stdout
    assert "many.md" in done.stderr
