"""All that a note can be found by, in any script, and with or without the packages."""

import re
import sqlite3
from contextlib import closing

import pytest
from helpers import BARE

from daybook.index import database, terms
from daybook.store import note_names


def found(project, query, **options):
    return project.memory.search(query, mode="keyword", **options)


def test_capitals_do_not_change_a_question_about_time(project):
    project.day("2026-01-05", "The last session recently failed since yesterday.")
    project.day("2026-03-24", "Tuned the cache.")
    queries = ("Last session", "Since yesterday", "RECENTLY", "Where did we Leave  Off?")
    for query in (*queries, "Most Recent Session", "Where Were We"):
        assert found(project, query, now="2026-03-25")[0].date == "2026-03-24"


def test_a_heading_with_no_body_is_found_expanded_and_forgotten(project):
    text = "# We dropped walnut\n## Why\nIt was slow.\n## Notes\n## Never deploy pecan on Fridays"
    note = project.write("memory/rules.md", text)
    (walnut,), (pecan,) = found(project, "walnut"), found(project, "pecan")
    assert project.memory.expand(pecan.id)["content"] == "## Never deploy pecan on Fridays"
    assert len(found(project, "rules")) == 3
    project.memory.forget(walnut.id)
    assert note.read_text() == text.partition("\n")[2]


@pytest.mark.parametrize(
    "matter",
    [
        "title: Hazel rollout\ntags: [almond]",
        'Title: "Hazel: the rollout"\ntags:\n  - nuts\n  - almond',
        "name: hazel\ndescription: >\n  About\n  trees: almond",
        'name: hazel\nmetadata:\n  "tags": [almond]\n  type: project',
    ],
)
@pytest.mark.parametrize("body", ["Restart the worker.", ""])
def test_front_matter_finds_its_note(project, matter, body):
    note = project.write("memory/a.md", f"---\n{matter}\n---\n{body}\n")
    for word in ("hazel", "almond"):
        (hit,) = found(project, word)
        assert body in project.memory.expand(hit.id)["content"]
    note.write_text(note.read_text().replace("almond", "acorn"))
    assert (len(found(project, "almond")), len(found(project, "acorn"))) == (0, 1)


def test_a_file_name_finds_its_note(project):
    project.write("memory/cashew-runbook.md", "Restart the worker.")
    project.write("memory/pecan/2026-03-10_OnCall.md", "Ring the bell.")
    assert [hit.match for hit in found(project, "cashew runbook")] == ["strong"]
    assert [hit.content for hit in found(project, "pecan oncall")] == ["Ring the bell."]
    assert found(project, "memory") == []


@pytest.mark.parametrize(
    "name",
    [
        *"2026_03_10 2026.03.10 20260310 2026-3-10 standup_20260310T0930 202603100930".split(),
        *"2026/03/10 2026/03/10/notes 2026年3月10日 10.03.2026 10-mar-2026 2026-Mar-10".split(),
        *("March 10th, 2026", "2026 03 10 retro", "2025-01-01/2026-03-10", "2026 - 03 - 10"),
        *"2026Mar10 Mar10-2026 10th_of_March_2026 2026/03-March/10 202603/10 2026_0310".split(),
        *("2026\u201303\u201310", "２０２６年３月１０日"),
    ],
)
def test_the_usual_ways_to_date_a_name(name):
    assert note_names.day_of_file(f"memory/{name}.md") == "2026-03-10"


@pytest.mark.parametrize(
    "name", ["03-10-2026", "2026_13_40", "ticket-120260310", "10-marks-2026", "CVE-2026-0310"]
)
def test_a_name_that_gives_no_sure_day(name):
    assert note_names.day_of_file(f"memory/{name}.md") == ""


def test_a_dated_note_belongs_to_its_day(project):
    project.write("memory/2026_03_10.md", "Tuned the cache.")
    project.write("memory/retro.md", "---\ndate: 2026-03-11\n---\nWe were late.")
    hits = found(project, "what did we do last week", now="2026-03-18")
    assert [hit.date for hit in hits] == ["2026-03-11", "2026-03-10"]


def test_the_hosts_own_notes_on_this_project_are_searched(project, home):
    name = re.sub(r"[^a-zA-Z0-9]", "-", str(project.path))
    for folder, text in ((name, "Deploy walnut at noon."), (f"{name}-admin", "Deploy pecan.")):
        path = home / ".claude/projects" / folder / "memory/deploys.md"
        path.parent.mkdir(parents=True)
        path.write_text(text)
    (hit,) = found(project, "deploy")
    assert hit.source == f"~/.claude/projects/{name}/memory/deploys.md"
    assert project.memory.expand(hit.id)["content"] == "Deploy walnut at noon."


def test_a_combining_mark_does_not_end_a_word(project):
    project.day("2026-01-05", "किताब मेज़ पर है", "कुतुब मीनार")
    assert [hit.content for hit in found(project, "किताब")] == ["- किताब मेज़ पर है"]
    assert terms.words("புத்தகம் বাংলা") == ["புத்தகம்", "বাংলা"]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("تَمَّ تَحْدِيثُ الخَادِمِ", "تم تحديث الخـادم"),
        ("שָׁלוֹם", "שלום"),
        ("ΕΛΕΓΧΟΣ", "έλεγχος"),
        ("ещё за́мок", "еще замок"),
        ("Zerti\u00adfikat", "Zertifikat"),
    ],
)
def test_optional_marks_make_no_difference(one, other):
    assert terms.words(one) == terms.words(other)


def test_endings_match_and_a_bare_python_shares_the_index(project):
    texts = {
        "миграция": "Откатили миграцию вчера вечером.",
        "خادم": "تَمَّ تَحْدِيثُ الخَادِمِ",
        "αλλαγές": "Η αλλαγή πέρασε.",
        "किताबें": "किताब मेज़ पर है",
    }
    project.day("2026-01-05", *texts.values())
    assert len(project.json("search", "миграцию", python=BARE)) == 1
    written = (project.root / "index/catalog.db").read_bytes()
    for query, text in texts.items():
        hits = found(project, query)
        assert [(hit.content, hit.match) for hit in hits] == [(f"- {text}", "strong")]
    assert (project.root / "index/catalog.db").read_bytes() == written
    project.chat().turn("Проверь резервные копии", "Готово.")
    assert len(found(project, "резервная копия", from_user=True)) == 1


def test_the_rebuild_of_an_earlier_index_keeps_its_vectors(project):
    project.day("2026-01-05", "Tuned the cache.")
    assert project.memory.index()["embedded"] == 1
    with closing(sqlite3.connect(project.root / "index/catalog.db")) as db:
        db.execute(f"PRAGMA user_version = {database.VERSION - 1}")
    built = project.memory.index()
    assert (built["entries"], built["embedded"], built["backlog"]) == (1, 0, 0)
