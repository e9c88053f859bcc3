"""Having a model read: when asked, and in the background."""

import os
import time

import pytest
from helpers import Project, wait_for
from taught import PNPM, say, teach, told

from daybook.capture import state
from daybook.llm import usage
from daybook.store import failures

# It answers about whichever conversation it is given.
ANSWERS = f"""import re
given = json.loads(open(log.name).readlines()[-1])["given"]
entry = re.findall(r"(?m)^\\[(\\w+)\\]", given)[-1]
one = {{"op": "add", "kind": "convention", "text": {PNPM!r}, "scope": "always", "entry": entry}}
print(json.dumps({{"session": "wrong", "title": "T", "note": "Fed.", "lessons": [one]}}))"""


@pytest.fixture
def on(project):
    project.run("config", "set", "reflect.background", "true")


@pytest.fixture
def ended(project):
    """Conversations that have ended, and for which no run has been started."""

    def end(count):
        chats = [say(project) for _ in range(count)]
        for chat in chats:
            chat.fire("session_end")
        project.env["DAYBOOK_REFLECT_BACKGROUND"] = "true"
        return chats

    return end


def unasked(project):
    project.run("background", project.path, "reflection")


def test_no_model_is_called_before_a_yes_and_the_user_hears_once_how(project, fake_claude):
    calls = fake_claude(ANSWERS)
    for _ in range(3):
        say(project).fire("session_end")
    unasked(project)
    assert "--next" in project.run("reflect", code=1).stderr
    assert ["reflect.background true" in project.told() for _ in range(3)] == [True, False, False]
    assert calls() == []
    assert "Read 3 conversations" in project.typed("y", "reflect").stdout


def test_a_provider_for_summaries_is_no_yes_to_the_background(project, fake_claude):
    calls = fake_claude(ANSWERS)
    project.run("config", "set", "llm.provider", "claude-code")
    say(project).fire("session_end")
    unasked(project)
    assert calls() == []
    assert len(project.json("reflect")["saved"]) == 1


def test_a_conversation_is_read_when_it_ends_and_the_next_start_says_what_came_of_it(
    project, fake_claude, on
):
    calls = fake_claude(ANSWERS)
    project.run("config", "set", "llm.model", "for-another-provider")
    say(project).fire("session_end")
    wait_for(lambda: told(project))
    unasked(project)
    (call,) = calls()
    assert "haiku" in call["argv"]
    first, second = (project.chat().fire("session_start") for _ in range(2))
    assert PNPM in first["systemMessage"] and "\n" not in first["systemMessage"]
    assert "systemMessage" not in second
    spent = project.json("status")["llm"]
    assert spent["calls_today"] == 1 and 1000 < spent["tokens_today"] < 3000
    assert "1 of 20 calls today, about" in project.run("status").stdout


def test_a_live_conversation_waits_until_it_is_idle_and_an_import_until_it_is_asked(
    project, fake_claude
):
    calls, chat = fake_claude(ANSWERS), say(project)
    project.chat().ask("An old one").say("Done.")
    assert "daybook reflect --newest 2" in project.run("import").stderr
    project.env["DAYBOOK_REFLECT_BACKGROUND"] = "true"
    unasked(project)
    assert calls() == []
    os.utime(state.file_of(project.store, chat.session), (time.time() - 2000,) * 2)
    unasked(project)
    assert [chat.session in call["given"] for call in calls()] == [True]


def test_a_start_offers_a_preference_from_two_projects_as_global(project, fake_claude, ended, home):
    fake_claude(ANSWERS.replace("convention", "preference"))
    teach(Project(home / "blog").init(), kind="preference")
    ended(1)
    unasked(project)
    assert ["--global" in project.told() for _ in range(2)] == [True, False]


def test_a_slow_model_holds_up_no_hook(project, fake_claude, on, home):
    gate = home / "gate"
    calls = fake_claude(f"while not os.path.exists({str(gate)!r}): time.sleep(.05)\n{ANSWERS}")
    say(project).fire("session_end")
    wait_for(calls)
    say(project, "Meanwhile").fire("session_start")
    assert len(project.turns()) == 2
    gate.touch()
    wait_for(lambda: told(project))


@pytest.mark.parametrize("code", ["print('{\"note\": ')", "time.sleep(60)"])
def test_a_malformed_or_late_answer_is_tried_three_times_and_loses_nothing(
    project, fake_claude, ended, code
):
    calls, (chat,) = fake_claude(code), ended(1)
    project.env["DAYBOOK_LLM_TIMEOUT"] = "1"
    for _ in range(5):
        unasked(project)
    assert len(calls()) == 3
    assert "reflection failed 3 times" in "".join(failures.untold(project.store))
    assert project.memory.reflect_next()["session"] == chat.session
    fake_claude(ANSWERS)
    assert project.json("reflect", "--session", chat.session, DAYBOOK_LLM_TIMEOUT="60")["saved"]


def test_a_rate_limit_stops_the_run_and_the_next_ones_for_a_while(project, fake_claude, ended):
    calls = fake_claude("sys.exit('API Error: 429 rate_limit_error')")
    ended(2)
    for _ in range(2):
        unasked(project)
    assert (len(calls()), usage.today().calls, failures.untold(project.store)) == (1, 0, [])
    fake_claude(ANSWERS)
    usage.end_pause("claude-code")
    unasked(project)
    assert told(project) == {PNPM: "always"}


def test_within_the_cap_the_newest_are_read_in_time_order(project, fake_claude, ended):
    calls, chats = fake_claude(ANSWERS), ended(3)
    project.env["DAYBOOK_LLM_DAILY_CAP"] = "2"
    for _ in range(2):
        unasked(project)
    read = [chat.session for call in calls() for chat in chats if chat.session in call["given"]]
    assert read == [chat.session for chat in chats[1:]]
    assert "daily cap" in project.run("reflect", code=1).stderr


@pytest.mark.parametrize(("typed", "is_on"), [("", True), ("n", False)])
def test_setup_asks_once_with_the_cost(project, monkeypatch, typed, is_on):
    monkeypatch.setenv("DAYBOOK_EMBEDDING_PROVIDER", "none")
    setup = ("setup", "--host", "claude-code")
    assert "is off" in project.run(*setup, given="y\n").stdout
    assert "reflect.background true" in project.told()
    asked = project.typed(typed, *setup).stderr
    assert "6,000 tokens" in asked and "[Y/n]" in asked
    assert project.store.settings.reflect.background == is_on
    assert "[Y/n]" not in project.typed(typed, *setup).stderr


def test_an_import_offers_to_read_the_newest(project, fake_claude, on):
    calls = fake_claude(ANSWERS)
    project.chat().ask("Use pnpm, npm breaks the lockfile").say("Done.")
    assert "Learn from the newest 1 conversation" in project.typed("", "import").stderr
    assert (len(calls()), list(told(project))) == (1, [PNPM])
