"""Optional model calls. The real command lines are tested in tests/real_hosts."""

import json
import re
import sys
from pathlib import Path

import pytest
from helpers import ROOT, wait_for
from mock_model import MockModel

from daybook import llm
from daybook.common import files
from daybook.llm import usage
from daybook.store import failures


@pytest.fixture
def claude(fake_claude, monkeypatch):
    monkeypatch.setenv("DAYBOOK_LLM_PROVIDER", "claude-code")
    return fake_claude


def answers(text):
    return f"print({f'<answer>{text}</answer>'!r})"


def failed(project, times=1):
    wait_for(lambda: f"summary failed {times} time" in "".join(failures.current(project.store)))
    return project.chat().fire("session_start")["systemMessage"]


@pytest.fixture
def chat(project):
    project.run("config", "set", "summary.enabled", "true")
    return project.chat()


def test_no_model_is_called_unless_asked_for(project, claude):
    calls = claude(answers("Hi."))
    project.chat().turn("Hi", "Hello.").fire("session_start")
    project.run("background", project.path)
    assert calls() == []


def test_a_turn_that_the_detached_run_catches_up_on_gets_its_summary(project, chat, claude):
    claude(answers("Asked about Kafka."))
    chat.ask("would Kafka help?").fire("user_prompt", prompt="would Kafka help?")
    chat.say("Perhaps.")
    project.run("background", project.path)
    assert project.turns()[0].summary == "Asked about Kafka."


def test_a_summary_is_added_below_the_turns_words_and_starts_no_hook(project, chat, claude, home):
    payload = json.dumps(
        {
            "session_id": "child",
            "prompt_id": "1",
            "prompt": "Sum up",
            "last_assistant_message": "Hi",
        }
    )
    hooks = [str(ROOT / f"hooks/{name}.py") for name in ("session_start", "user_prompt", "stop")]
    call = f"subprocess.run([sys.executable, hook], input={payload!r}, text=True)"
    fire = f"for hook in {hooks}: {call}\n"
    calls = claude(f"os.chdir({str(home / 'bin')!r})\n{fire}{answers('Asked about Kafka.')}")
    chat.ask("would Kafka help?").tool("WebFetch", {"url": "x"}, "PAGE TEXT").stop("Perhaps.")
    wait_for(lambda: "Summary" in project.bodies()[0])
    assert project.bodies() == [
        "- User: would Kafka help?\n- Agent: Perhaps.\n- Summary: Asked about Kafka."
    ]
    (call,) = calls()
    assert "would Kafka help?" in call["given"]
    assert "PAGE TEXT" not in call["given"]
    assert list(home.rglob("store")) == [project.root]


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("print('Please sign in')", "Please sign in"),
        ("print('Allowance spent, try at 18:00')", "did not answer in the form"),
        ("print('Allowance spent, try at 18:00'); sys.exit(1)", "exited with 1"),
        (answers("Migrated to Kafka in 9ac41fe."), "does not mention '9ac41fe'"),
    ],
)
def test_a_bad_answer_costs_no_turn_and_is_reported(project, chat, claude, code, reason):
    claude(code)
    for n in range(3):
        chat.turn(f"would Kafka help with {n}?", "Perhaps.")
    message = failed(project, 3)
    assert reason in message
    assert re.search(r"since \d{4}-\d\d-\d\d \d\d:\d\d", message)
    assert project.bodies() == [
        f"- User: would Kafka help with {n}?\n- Agent: Perhaps." for n in range(3)
    ]


def test_a_slow_model_holds_up_no_hook_and_is_ended(project, chat, claude, monkeypatch):
    monkeypatch.setenv("DAYBOOK_LLM_TIMEOUT", "5")
    calls = claude("time.sleep(400)")
    chat.turn("Hi", "Hello.")  # reads the hook's output to its end
    assert not failures.current(project.store)
    assert "no answer in 5 s" in failed(project)
    assert not Path(f"/proc/{calls()[0]['pid']}").exists()


def test_the_daily_cap_holds_and_shows(project, chat, claude):
    calls = claude(answers("Fine."))
    for n in range(300):
        chat.ask(f"Question {n} " + "long " * 5000 * (n % 10 == 0)).say("Answer.")
    chat.fire("stop")
    assert "daily cap of 20" in failed(project, 280)
    assert (len(calls()), len(project.entries())) == (20, 300)
    assert max(len(call["given"]) for call in calls()) <= 12_000
    assert "20 of 20 calls today" in project.run("status").stdout


@pytest.mark.parametrize("billing", ["login", "api-key"])
def test_an_api_key_is_billed_only_when_the_setting_says_so(project, claude, monkeypatch, billing):
    calls = claude(answers("Hi."))
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    project.run("config", "set", "llm.billing", billing)
    assert llm.ask(project.store, "summary", "Hi") == "Hi."
    assert ("ANTHROPIC_API_KEY" in calls()[0]["env"]) == (billing == "api-key")
    assert f"billed through {billing}" in project.run("status").stdout


def test_a_prompt_can_be_overridden(project, claude, home):
    calls = claude(answers("Hi."))
    files.write(home / ".config/daybook/prompts/summary.md", b"Answer in Welsh.")
    llm.ask(project.store, "summary", "Hi")
    assert calls()[0]["argv"][-1].startswith("Answer in Welsh.")


def test_notes_survive_a_timeout_and_an_edit_made_meanwhile(project, claude):
    entry = project.memory.remember("Deploys use Ansible.")
    note, before = project.keep("PROJECT.md", "- Old.\n"), project.bodies()
    claude("time.sleep(400)")
    assert "no answer" in project.run("notes", "propose", code=1, DAYBOOK_LLM_TIMEOUT="1").stderr
    edit = f"open({str(note)!r}, 'a').write('- By hand.\\n')\n"
    claude(edit + answers(f"+ Deploys use Ansible. [{entry}]\n+ We use Nomad."))
    assert "cites no entry" in project.run("notes", "propose").stderr
    project.run("notes", "accept", "--yes")
    assert note.read_text() == f"- Old.\n- By hand.\n- Deploys use Ansible. [{entry}]\n"
    assert project.bodies() == before


def test_background_notes_run_at_most_daily_and_only_propose(project, claude):
    entry = project.memory.remember("Deploys use Ansible.")
    calls = claude(answers(f"+ Deploys use Ansible. [{entry}]"))
    for _ in range(2):
        project.run("background", project.path, DAYBOOK_NOTES_BACKGROUND="true")
    assert len(calls()) == 1
    assert list(project.json("notes", "diff")) == ["PROJECT.md"]
    assert not (project.root / "PROJECT.md").exists()


def test_an_endpoint_writes_a_cited_summary_and_a_question_set(project, home):
    entry = project.memory.remember(
        "Deploys use Ansible, which replaced Fabric because it needs no agent on the hosts."
    )
    with MockModel() as server:
        project.env |= {"DAYBOOK_LLM_PROVIDER": "openai", "DAYBOOK_LLM_MODEL": "m"}
        project.env |= {"DAYBOOK_LLM_BASE_URL": f"{server.url}/v1", "PYTHONPATH": str(ROOT)}
        server.script["Ansible"] = [
            {"text": "<answer>simple: Why Ansible?\nparaphrase: Why that tool?</answer>"}
        ]
        project.process(
            [sys.executable, "-m", "evaluation", "questions", project.path, home / "q.jsonl"]
        )
        scored = project.process(
            [sys.executable, "-m", "evaluation", "--own", project.path, home / "q.jsonl"]
        )
        assert "| own | all | 2 | 1.000" in scored.stdout
        server.script["Ansible"] = [
            {"text": f"<answer>- Moved to Ansible. [{entry}]\n- Uncited.</answer>"}
        ]
        assert project.json("compact")["content"].endswith(f":\n- Moved to Ansible. [{entry}]")


NEEDS_A_KEY = (
    "if 'ANTHROPIC_API_KEY' not in os.environ: sys.exit('Not logged in · Please run /login')"
)


def test_with_no_login_the_key_is_billed_unless_the_user_has_chosen_the_login(
    project, claude, monkeypatch
):
    calls = claude(f"{NEEDS_A_KEY}\n{answers('Hi.')}")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    assert llm.ask(project.store, "summary", "Hi") == "Hi."
    assert calls()[-1]["env"]["CLAUDE_CODE_DISABLE_ATTACHMENTS"] == "1"
    project.run("config", "set", "llm.billing", "login")
    with pytest.raises(llm.LlmError, match=r"Not logged in.*llm\.billing"):
        llm.ask(project.store, "summary", "Hi")
    assert usage.today().calls == 1


def test_a_spent_allowance_never_falls_back_on_the_key(project, claude, monkeypatch):
    calls = claude("sys.exit('Usage limit reached. Log in with an API key to go on')")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    with pytest.raises(llm.UnavailableError):
        llm.ask(project.store, "summary", "Hi")
    assert (len(calls()), usage.today().calls, usage.is_paused("claude-code")) == (1, 0, True)


class Flaky(MockModel):
    def __init__(self, troubles):
        super().__init__()
        self.troubles = troubles

    def answer(self, path, body, headers):
        if self.troubles and path.endswith("completions"):
            return self.troubles.pop()
        return super().answer(path, body, headers)


@pytest.mark.parametrize(
    ("trouble", "words"), [((429, {}), "rate limit"), ((200, {"choices": []}), "no choices")]
)
def test_an_endpoints_passing_trouble_is_retried_and_costs_no_call(
    project, monkeypatch, trouble, words
):
    with Flaky([trouble] * 4) as server:
        for key, value in (
            ("PROVIDER", "openai"),
            ("MODEL", "m"),
            ("BASE_URL", f"{server.url}/v1"),
        ):
            monkeypatch.setenv(f"DAYBOOK_LLM_{key}", value)
        server.script["Hi"] = [{"text": "<answer>Hello.</answer>"}]
        with pytest.raises(llm.UnavailableError, match=words):
            llm.ask(project.store, "summary", "Hi")
        assert usage.today().calls == 0
        assert llm.ask(project.store, "summary", "Hi") == "Hello."
    assert usage.today().calls == 1 and usage.today().tokens > 0
    assert not usage.is_paused("openai")
