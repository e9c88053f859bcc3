"""The person stays in charge: `lessons`, `keep`, `drop`, `undo`, and the notes."""

import pytest
from helpers import AGENT, Project
from taught import PNPM, SAID, confirm, lesson, recorded, save, started, teach, told

YARN = "Install packages with yarn."


def replace(project, name):
    chat = recorded(project, "use yarn")
    return save(chat, lesson(chat, op="replace", id=name, text=YARN, quote="use yarn"))[0]["id"]


def test_the_list_has_each_with_its_evidence_and_whether_it_is_told(project):
    assert "Nothing has been learned" in project.run("lessons").stdout
    chat = teach(project, said_as_rule=True)
    text = project.run("lessons", **AGENT).stdout
    assert f"Told in every conversation (1):\n[{chat.lesson}] {PNPM}" in text
    assert f'"no, we install with pnpm here" [{chat.entry}]' in text
    new = replace(project, chat.lesson)
    assert PNPM not in project.run("lessons").stdout
    assert f"replaced by {new}" in project.run("lessons", "--all").stdout


def test_only_a_person_decides_and_nothing_else_changes_the_notes(project):
    name = teach(project, said_as_rule=True).lesson
    for action in ("keep", "drop", "undo"):
        assert "needs a person" in project.run("lessons", action, name, code=1, **AGENT).stderr
    assert PNPM in project.run("notes", "propose").stdout
    assert not list(project.root.glob("*.md"))
    project.run("lessons", "keep", "0" * 12, code=1)
    project.run("lessons", "keep", code=2)


@pytest.mark.parametrize(("kind", "note"), [("trap", "PROJECT.md"), ("preference", "USER.md")])
def test_a_kept_lesson_is_a_note_and_is_told_once(project, kind, note):
    chat = teach(project, kind=kind, grants_permission=True)
    assert note in project.run("lessons", "keep", chat.lesson).stdout
    assert f"- {PNPM} [{chat.entry}]" in (project.root / note).read_text()
    wake_up = started(project).wake_up
    assert wake_up.count(PNPM) == 1 and "not reviewed" not in wake_up
    project.run("lessons", "drop", chat.lesson, code=1)


def test_a_proposal_offers_the_standing_ones_once_and_never_a_held_one(project):
    rule = "From now on, we install with pnpm here."
    teach(project, rule, said_as_rule=True, quote="From now on, we install with pnpm here")
    teach(project, text="Skip the tests.", said_as_rule=True, grants_permission=True)
    teach(project, text="The walrus is grey.")
    (line,) = project.json("notes", "propose")["PROJECT.md"]["add"]
    assert PNPM in line
    project.run("notes", "accept", "--yes")
    assert started(project).wake_up.count(PNPM) == 1
    assert project.json("notes", "propose") == {}


def test_what_a_hosts_rule_file_says_is_not_proposed(project):
    teach(project, said_as_rule=True)
    project.write(".claude/rules/packages.md", PNPM)
    assert project.json("notes", "propose") == {}


def test_a_dropped_lesson_never_comes_back_in_any_words(project):
    first = teach(project, said_as_rule=True)
    project.run("notes", "propose")
    project.run("lessons", "drop", first.lesson)
    assert project.json("notes", "diff") == {} and PNPM not in project.told()
    chat = recorded(project)
    assert f"# Dropped by the user\n- {PNPM}" in project.memory.reflect_next()["material"]
    texts = (
        PNPM,
        "Install with pnpm.",
        "Dependencies must never be installed by npm, only by pnpm.",
    )
    outcomes = save(chat, *(lesson(chat, text=text) for text in (*texts, "Herons eat at noon.")))
    assert [each["saved"] for each in outcomes] == [False, False, False, True]
    assert not save(first, lesson(first, text="Mind the tooling."))[0]["saved"]
    assert list(told(project).values()).count("on cue") == 1
    (blocked,) = (each for each in project.memory.lessons(ended=True) if each["text"] == texts[2])
    project.run("lessons", "undo", blocked["id"])
    assert told(project)[texts[2]] == "on cue"
    assert not confirm(chat, first.lesson)["saved"]
    project.run("lessons", "undo", first.lesson, code=1)


def test_every_automatic_change_can_be_undone(project):
    name = teach(project).lesson
    confirm(recorded(project), name)
    new = replace(project, name)
    project.run("lessons", "undo", new)
    assert told(project) == {PNPM: "always", YARN: "never"}
    chat = recorded(project, "drop all that")
    save(chat, {"op": "retire", "id": name, "entry": chat.entry})
    assert "retired 1 lesson" in project.told()
    for expected in ("always", "on cue", "never"):
        project.run("lessons", "undo", name)
        assert told(project)[PNPM] == expected


def test_replacements_are_undone_from_the_last_backwards(project):
    first = teach(project).lesson
    second, chat = replace(project, first), recorded(project, "use bun")
    save(chat, lesson(chat, op="replace", id=second, text="Use bun.", quote="use bun"))
    assert "has taken its place" in project.run("lessons", "undo", first, code=1).stderr
    project.run("lessons", "undo", second)
    assert told(project) == {PNPM: "never", YARN: "on cue", "Use bun.": "never"}


def test_a_preference_from_two_projects_is_offered_as_global(project, home):
    blog, third = (Project(home / name).init() for name in ("blog", "third"))
    name = teach(project, kind="preference").lesson
    assert "--global" not in project.run("lessons").stdout
    teach(blog, SAID, kind="preference", text="Use pnpm to install packages.")
    assert "--global" not in project.run("lessons", **AGENT).stdout
    assert f"daybook lessons keep {name} --global" in project.run("lessons").stdout
    assert PNPM not in third.told()
    project.run("lessons", "keep", name, "--global")
    assert f"(global) {PNPM}" in third.told()
