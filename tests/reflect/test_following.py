"""Forgetting, rewinding, sharing and trust apply to notes and lessons as they do to turns."""

import shutil

import pytest
from helpers import holding
from taught import PNPM, confirm, lesson, recorded, save, started, teach, told

from daybook import Memory
from daybook.common import paths

pytestmark = pytest.mark.quick
YARN = "Install packages with yarn."


def test_forgetting_a_turn_takes_its_words_its_note_and_at_last_the_lesson(project):
    first = teach(project)
    second = recorded(project, "pnpm again, my good heron")
    confirm(second, first.lesson, quote="my good heron", when=["good heron"])
    shown = project.run("forget", second.entry, "--yes").stdout
    assert "my good heron" in shown and "walrus" in shown
    assert not holding("good heron", project.root, paths.data_dir())
    assert told(project) == {PNPM: "on cue"}
    project.run("forget", "--session", first.session, "--yes")
    for words in ("lockfile", "walrus"):
        assert not holding(words, project.root, paths.data_dir())
    assert "systemMessage" not in project.chat().fire("session_start")


def test_a_lesson_goes_with_the_turn_that_gave_it_a_name(project):
    chat = recorded(project, "Where is it?", "In vault/keys.txt. Note that?")
    first = chat.entry
    recorded(project, "yes", chat=chat)
    assert save(chat, lesson(chat, text="It is in vault/keys.txt.", quote="yes"))[0]["saved"]
    project.memory.forget(first)
    assert not holding("vault/keys", project.root)
    assert "User: yes" in project.memory.reflect_next()["material"]


def test_a_forgotten_lesson_or_note_stays_forgotten_and_brings_back_nothing(project):
    first, chat = teach(project), recorded(project, "use yarn")
    change = lesson(chat, op="replace", id=first.lesson, text=YARN, quote="use yarn")
    project.memory.forget(save(chat, change)[0]["id"])
    assert not save(chat, change | {"op": "add"})[0]["saved"]
    for note in project.finds("walrus"):
        project.memory.forget(note)
    project.memory.forget(chat.entry)
    assert told(project) == {PNPM: "never"}
    assert project.memory.reflect_next()["due"] == 0


def test_a_rewind_takes_back_what_was_learned_and_what_it_ended(project):
    name = teach(project, said_as_rule=True).lesson
    chat = recorded(project, "Hello", parentUuid=None)
    recorded(project, "use yarn", chat=chat, parentUuid="fork-point")
    save(chat, lesson(chat, op="replace", id=name, text=YARN, quote="use yarn", said_as_rule=True))
    assert YARN in started(project).wake_up
    recorded(project, "Never mind", chat=chat, parentUuid="fork-point")
    wake_up = started(project).wake_up
    assert PNPM in wake_up and YARN not in wake_up
    assert "rewound" in project.memory.search("yarn packages", mode="keyword")[0].flags
    text = project.memory.reflect_next()["material"]
    assert "User: Hello" in text and "walrus" not in text and "use yarn" not in text


def test_a_team_gets_all_but_preferences_once_it_trusts_them(project, home):
    chat = teach(project, said_as_rule=True)
    teach(project, text="Answer me in Welsh.", kind="preference", said_as_rule=True)
    dropped = teach(project, text="Herons eat at noon.").lesson
    project.memory.drop_lesson(dropped)
    shared = project.share()
    assert (shared["lessons"], shared["handovers"], shared["entries"]) == (1, 3, 0)
    project.share("--journals")
    assert not holding("Welsh", project.shared) and not holding("Herons", project.shared)
    mate = project.commit().clone(home / "mate", DAYBOOK_AUTHOR="kim")
    assert chat.lesson in mate.finds("packages") and PNPM not in mate.told()
    assert PNPM not in started(mate).recall("install the lockfile").partition("Past notes")[0]
    recorded(mate)
    assert PNPM not in mate.memory.reflect_next()["material"]
    mate.run("trust", "--yes")
    assert f'{PNPM} (a teammate, dev: "no, we install' in started(mate).wake_up

    project.memory.drop_lesson(chat.lesson)
    project.share()
    project.commit()
    mate.git("pull", "-q")
    assert PNPM not in mate.told()


def test_a_teammates_lesson_is_dropped_in_private_and_follows_their_forgetting(project, home):
    chat = teach(project, said_as_rule=True)
    project.share()
    mate = project.commit().clone(home / "mate", DAYBOOK_AUTHOR="kim")
    mate.run("trust", "--yes")
    mate.run("lessons", "drop", chat.lesson)
    assert PNPM not in mate.told() and mate.unknown_to_git() == []
    project.memory.forget(chat.entry)
    project.share()
    project.commit()
    mate.git("pull", "-q")
    mate.run("search", "pnpm", "--mode", "keyword")
    assert not holding("lockfile", mate.root, mate.shared)


def test_a_teammates_lesson_that_the_user_says_too_becomes_their_own(project, home):
    name = teach(project).lesson
    project.share()
    mate = project.commit().clone(home / "mate", DAYBOOK_AUTHOR="kim")
    mate.run("trust", "--yes")
    own = confirm(recorded(mate), name, quote="we install with pnpm", said_as_rule=True)
    wake_up = started(mate).wake_up
    assert own["id"] != name and wake_up.count(PNPM) == 1 and f"{PNPM} (the user" in wake_up


def test_a_shared_chat_hears_nothing_of_them(project):
    teach(project, said_as_rule=True)
    group = Memory(project.path, chat="agent:main:group:1")
    assert PNPM not in group.wake_up() and not group.search("pnpm walrus", mode="keyword")


def test_a_secret_in_a_lesson_is_redacted_and_a_lost_store_comes_back_with_no_call(project):
    teach(project)
    path, key = project.root / "memory/lessons/2026-03.md", "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    path.write_text(path.read_text().replace("pnpm, because", f"pnpm and {key}, because"))
    project.run("redact", "--yes")
    assert not holding(key, project.root)
    shutil.rmtree(project.root)
    project.run("import", "--restore")
    assert (list(told(project).values()), project.memory.reflect_next()["due"]) == (["on cue"], 0)
