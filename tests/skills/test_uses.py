"""How often an installed skill was used, and then needed correcting."""

import pytest
from routine import add, install, name_job, turn


@pytest.fixture(autouse=True)
def installed(project):
    add(project, name="ship-it")
    install(project, "--yes", name="ship-it")


def tally(project):
    (found,) = project.json("skills", "list")
    return found["uses"], found["corrected"]


def loads(chat):
    chat.tool("Skill", {"skill": "ship-it"}, "Launching the walrus")


def test_each_way_to_start_it_is_a_use(project):
    assert "Not used yet" in project.run("skills", "list").stdout
    for prompt in ("/ship-it now", "please $ship-it", "/skill ship-it"):
        turn(project, prompt, "./ship")
    turn(project, "Ship", "cat .agents/skills/ship-it/SKILL.md", "./ship")
    turn(project, "Ship", loads, "./ship")
    assert tally(project) == (5, 0)
    assert "walrus" not in "".join(path.read_text() for path in project.root.glob("transcripts/*"))


def test_to_speak_of_it_or_to_edit_it_is_none(project):
    path = {"file_path": ".claude/skills/ship-it/SKILL.md"}
    turn(project, "What does ship-it do?", "./ship")
    turn(project, "/ship-it-all", "./ship")
    turn(project, "Mend it", lambda chat: chat.tool("Read", path).tool("Edit", path))
    assert tally(project) == (0, 0)


def test_a_correction_is_an_objection_or_what_reflection_took_for_one(project):
    turn(project, "No, to staging", "./ship", chat=turn(project, "Ship", loads))
    turn(project, "Thanks. Now the docs", chat=turn(project, "Ship", loads))
    chat = turn(project, "Die Tests fehlen noch", loads, chat=turn(project, "Ship", loads))
    name_job(chat, corrections=chat.entries[1:])
    assert "Used 3 times, and needed correcting in 2." in project.run("skills", "list").stdout
