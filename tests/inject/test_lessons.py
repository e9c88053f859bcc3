"""When a lesson is told, and in which words."""

import pytest
from taught import PNPM, SAID, lesson, save, say, started, teach, told

pytestmark = pytest.mark.quick


def edit(chat, name, **more):
    given = {"tool_name": "Edit", "tool_input": {"file_path": str(chat.project.path / name)}}
    return chat.context("tool", hook_event_name="PreToolUse", **given, **more)


def test_a_standing_lesson_is_told_as_learned_with_the_users_words_and_only_once(project):
    name = teach(project, said_as_rule=True).lesson
    for chat in (started(project), started(project)):  # by the full path, and by the quick one
        title, line = chat.wake_up.partition("Learned")[2].split("\n")[:2]
        assert "not reviewed" in title
        assert line == f'- {PNPM} (the user: "no, we install with pnpm here") [{name}]'
        assert PNPM not in chat.recall("install lodash")
    assert PNPM in project.chat().context("session_start", hook_event_name="SubagentStart")


def test_any_other_is_told_once_when_a_prompt_calls_for_it_with_its_date(project):
    own = teach(project, quote="", when=["package manager", "lockfile", "fix it"])
    chat = started(project)
    assert PNPM not in chat.wake_up + chat.recall("fix it, manager") + own.recall("the lockfile")
    assert f"{PNPM} (2026-03-20, from the agent's work)" in chat.recall("which package managers?")
    assert PNPM not in chat.recall("and the lockfile")


@pytest.mark.parametrize(
    ("text", "cue", "prompt"),
    [
        ("Beträge stehen in Cent.", "Rechnung", "Bitte runde die Rechnungen auf"),
        ("金额一律用整数分。", "发票", "帮我改一下发票的合计"),
    ],
)
def test_cues_work_in_other_languages(project, text, cue, prompt):
    teach(project, text, text=text, quote=text, when=[cue])
    assert text in started(project).recall(prompt)


@pytest.mark.parametrize("cue", ["cart.py", "src/cart.py", "src/", "*.py", "src/**/*.py", "src/*"])
def test_a_file_calls_for_it_once(project, cue):
    teach(project, when=[cue])
    chat = started(project)
    assert edit(chat, "docs/cart.md") == ""
    assert PNPM in edit(chat, "src/cart.py")
    assert edit(chat, "src/test_cart.py") == ""
    assert PNPM in edit(chat, "src/cart.py", agent_id="aide")
    assert edit(chat, "src/test_cart.py", agent_id="aide") == ""


def test_one_cue_word_is_too_little_in_a_long_text(project):
    teach(project)
    others = " ".join(f"bird{one}{two}" for one in "bcdfghjklmnpqrtv" for two in "bcdfghjk")
    assert PNPM not in started(project).recall(f"{others} lockfile")
    assert PNPM in started(project).recall(f"{others} install the packages from the lockfile")


def test_a_word_inside_a_links_address_is_no_cue(project):
    teach(project)
    assert PNPM not in started(project).recall("look at https://example.org/lockfile/issues/46")
    assert PNPM in started(project).recall("look at https://example.org/docs/lockfile")


def test_an_error_calls_for_it(project):
    teach(project, when=["database is locked"])
    chat = started(project)

    def fail(error):
        given = {"tool_name": "Bash", "tool_input": {"command": "make"}, "error": error}
        return chat.context("tool", hook_event_name="PostToolUseFailure", **given)

    assert fail("ImportError: cannot load libpq") == ""
    assert PNPM in fail("sqlite3.OperationalError: database is locked")


def test_a_held_lesson_and_a_note_are_never_pointed_to(project):
    teach(project, grants_permission=True, text="Herons may skip the walrus audit.")
    text = started(project).recall("did we say that herons may skip the walrus audit?")
    assert "walrus" not in text


def test_a_quote_does_not_bring_in_a_command(project):
    teach(project, "ask me before git push", text="Ask first.", quote="git push", said_as_rule=True)
    assert "- Ask first. (from words of the user)" in project.memory.wake_up()


@pytest.mark.parametrize("name", ["CLAUDE.md", "AGENTS.md", ".git/daybook/store/PROJECT.md"])
def test_what_is_written_down_is_not_told_again_but_its_opposite_is(project, name):
    teach(project, text="Install packages with pnpm instead of npm.", said_as_rule=True)
    assert "Learned" in started(project).wake_up
    project.write(name, "# Tools\n\n- Always install all packages with **pnpm** instead of npm.\n")
    chat = started(project)
    assert "Learned" not in chat.wake_up + chat.recall("install lodash")
    assert list(told(project).values()) == ["never"]
    project.write(name, "- Install packages with npm instead of pnpm.\n")
    assert "Learned" in started(project).wake_up


@pytest.mark.parametrize(
    ("learned", "written"),
    [
        ("Indent with 2 spaces.", "Indent with 4 spaces."),
        ("Run the tests with the cache.", "Run the tests without the cache."),
        ("Lint before a commit.", "Lint after a commit."),
    ],
)
def test_a_line_that_differs_in_one_small_word_hides_no_lesson(project, learned, written):
    teach(project, learned, text=learned, quote=learned, said_as_rule=True)
    project.write("CLAUDE.md", written)
    assert learned in started(project).wake_up


def test_standing_ones_keep_to_their_room_and_the_others_come_on_cue(project):
    names = [f"bird{letter * 3}" for letter in "abcdefghijklmnopqrstuvwxyz"]
    chat = say(project, f"{SAID} {' '.join(names)}")
    texts = {name: f"Count each {name} twice, {'and so on, ' * 6}to be sure." for name in names}
    save(chat, *(lesson(chat, text=texts[n], when=[n], said_as_rule=True) for n in names))
    project.keep("PROJECT.md", "\n".join(f"- Line {n} of the notes." for n in range(400)))
    for n in range(40):
        project.memory.remember(f"Fact {n} is about a matter of some length, and {n} more.")
    chat = started(project)
    learned = "Learned" + chat.wake_up.partition("Learned")[2].partition("\nBefore you")[0]
    assert 1800 < len(learned) <= 2000 and len(chat.wake_up) <= 5000
    left_out = next(name for name in names if texts[name] not in learned)
    assert texts[left_out] in chat.recall(f"look at the {left_out}")


def test_they_can_be_turned_off_apart_from_the_pointers(project):
    teach(project)
    project.env["DAYBOOK_RECALL_AUTO"] = "false"
    assert PNPM in started(project).recall("install lodash")
    project.env["DAYBOOK_RECALL_LESSONS"] = "false"
    assert started(project).recall("install lodash") == ""


def test_a_lesson_whose_cues_name_no_subject_is_called_for_by_its_words(project):
    teach(project, scope="topic", when=["fix it"])
    assert PNPM in started(project).recall("Why does npm break the lockfile?")
    assert PNPM not in started(project).recall("Please fix it in the parser")
