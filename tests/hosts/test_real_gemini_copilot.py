"""The real Gemini CLI and Copilot CLI. They start slowly, so each run proves several things."""

import json
import os
import shlex
import shutil
import threading

import pytest
import test_real_hosts
from conversations import PATIENCE, CopilotConversation, GeminiConversation
from drivers import REPLY, Copilot, Gemini
from helpers import ROOT, holding, wait_for
from test_real_hosts import ENTRY, assert_all_layers_reached, installed
from test_real_timely import CAUSE, RULE, assert_told_once, remember_a_rule_and_a_fix

from daybook.common import paths

pytestmark = pytest.mark.hosts
api = test_real_hosts.api
shop = test_real_hosts.shop

BOTH = pytest.mark.parametrize("kind", [Gemini, Copilot])
WAKE_UP = "This project's memory"
SKILL = "<name>memory-recall</name>"
TASK = "Write the walnut notes"
GOAL = "Make the cart total exact for the kestrel shop"
ADDED = "Never round the prices"


def last_request(api):
    return json.dumps(api.requests[-1])


def problems(shop):
    """But for the other hosts on PATH, which the test has not set up."""
    return [line for line in shop.json("status")["problems"] if "is not wired" not in line]


def own_turns(shop, host):
    return [turn for turn in shop.turns() if turn.anchor.host == host.name]


@BOTH
def test_capture_recall_reopening_and_uninstalling(shop, api, home, kind):
    host = kind(shop, api)
    before = host.settings.read_bytes()
    shop.run("setup", "--host", host.name)
    shop.run("setup", "--host", "claude-code", "--project", shop.path)  # Copilot CLI runs these too
    assert shop.json("status")["hosts"][host.name] == "wired"
    remember_a_rule_and_a_fix(shop)

    host.fix_the_bug()
    assert shop.bodies()[2:] == [ENTRY]
    (turn,) = own_turns(shop, host)
    assert (turn.anchor.branch, turn.anchor.commit) == ("main", shop.git("rev-parse", "HEAD")[:7])
    assert [last_request(api).count(text) for text in (WAKE_UP, SKILL)] == [1, 1]
    assert_told_once(api)
    assert len(holding(CAUSE, shop.root / "transcripts")) == 1  # what was injected is not captured
    assert shop.json("import")["added"] == 0
    assert (home / "their-hook-ran").exists()

    api.requests.clear()
    writes = ["daybook remember Unasked", "daybook status > out", "daybook status && touch out"]
    launcher = shlex.quote(str(paths.launcher()))
    reads = ['daybook search "why did the cart test fail?"', f"daybook expand {turn.anchor.id}"]
    reads.append(f"{launcher} transcript {turn.anchor.id}")
    api.script = {"Look it up": [host.skill("memory-recall"), *map(host.shell, writes + reads)]}
    _, *reopening = shlex.split(shop.json("resume", "--session", turn.anchor.session)["reopen"])
    host.say("Look it up", *reopening)
    assert "cd src && python3" in json.dumps(api.requests[0])  # the conversation went on
    assert api.saw("# Recall from the project's memory")
    assert_all_layers_reached(api)
    assert not (shop.path / "out").exists() and "- Unasked" not in shop.bodies()
    assert [each.anchor.session for each in own_turns(shop, host)] == [turn.anchor.session] * 2
    assert not problems(shop)

    shop.run("uninstall")
    assert host.settings.read_bytes() == before
    assert not [path for path in host.settings.parents[0].rglob("*") if path.stem == "daybook"]
    assert not list(home.glob(f".{host.name}/skills/*"))


@BOTH
def test_subagents_the_prompts_recall_and_what_needs_a_person(shop, api, kind):
    host = installed(kind, shop, api)
    shop.run("remember", RULE)
    shop.day("2026-01-05", "- Uploads are never retried, because the API charges for each attempt.")
    skill = ("--name", "ship", "--description", "Ships.", "--body-file", "-")
    shop.run("skills", "add", *skill, given="Ship it.")
    prompt = "Should uploads be retried after the API times out?"
    commands = ["touch has-a-shell", "daybook skills install ship --path mine --yes"]
    commit = host.shell("git commit -am 'Fix the total'")
    api.script[prompt] = [*map(host.shell, commands), host.delegate(TASK), {"text": "Handed over."}]
    api.script[TASK] = [*host.edit(), commit, host.report("Written.")]
    shop.git("config", "user.name", "Dev")
    shop.git("config", "user.email", "dev@example.com")
    host.say(prompt, *host.may_edit)

    assert json.dumps(api.requests[0]).count("Uploads are never retried") == 1
    assert (shop.path / "has-a-shell").exists() and not (shop.path / "mine").exists()
    own = [text for text in map(json.dumps, api.requests) if TASK in text and prompt not in text]
    assert own[0].count(RULE) == 1
    (turn,) = own_turns(shop, host)
    assert (turn.prompt, turn.edits) == (prompt, ("src/cart.py",))
    assert [commit.subject for commit in turn.commits] == ["Fix the total"]
    assert not holding(RULE, shop.root / "transcripts")


@BOTH
def test_a_summary_starts_no_hook_and_leaves_no_conversation(shop, api, home, kind):
    host = installed(kind, shop, api)
    os.environ.update(
        DAYBOOK_SUMMARY_ENABLED="true",
        DAYBOOK_LLM_PROVIDER=host.name,
        DAYBOOK_LLM_BILLING="api-key",
    )
    api.script["user: Why is @total wrong"] = [{"text": "<answer>Found an off-by-one.</answer>"}]
    shop.chat().turn("Why is @total wrong?", REPLY)
    wait_for(lambda: "- Summary: Found an off-by-one." in shop.bodies()[0], 120)
    assert not api.saw("daybook search") and not (home / "their-hook-ran").exists()
    assert host.shell("")["tool"] not in json.dumps(api.requests[-1].get("tools"))
    assert not holding("@total wrong", home / f".{host.name}")


def assert_added_and_restored(shop, api):
    """After a message during the first turn, a compaction, and two more turns."""
    first = shop.turns()[0]
    assert (first.user_words, first.reply) == ([GOAL, ADDED], "Made exact.")
    assert last_request(api).count("This conversation's goal") == 1
    restored = last_request(api).partition("This conversation's goal")[2]
    assert GOAL in restored and ADDED in restored
    assert [turn.prompt for turn in shop.turns()][-2:] == ["Go on", "And finish"]
    assert shop.json("import")["added"] == 0
    assert not problems(shop)


def test_gemini_at_a_terminal_with_a_message_in_mid_turn_and_a_compaction(shop, api):
    host = installed(Gemini, shop, api)
    with GeminiConversation.open(host) as chat:
        is_waiting, has_message = threading.Event(), threading.Event()

        def after_the_message(_request):
            is_waiting.set()
            has_message.wait(PATIENCE)
            return host.shell("true")

        api.script = {GOAL: [after_the_message], ADDED: [{"text": "Made exact."}]}
        chat.enter(GOAL, then=GOAL)
        assert is_waiting.wait(PATIENCE), chat.screen[-3000:]
        chat.enter(ADDED, then="Steering Hint")
        has_message.set()
        chat.finish("Made exact.")
        api.script = {"Go on": [{"text": "Went on."}], "And finish": [{"text": "Finished."}]}
        chat.enter("/compress", then="compressed from")
        chat.enter("Go on", then="Go on")
        chat.finish("Went on.")
        chat.enter("And finish", then="And finish")
        chat.finish("Finished.")
    assert_added_and_restored(shop, api)


def test_copilot_with_a_message_in_mid_turn_a_rewind_and_a_compaction(shop, api):
    host = installed(Copilot, shop, api)
    with CopilotConversation.open(host) as chat:
        has_message = threading.Event()

        def after_the_message(_request):
            has_message.wait(PATIENCE)
            return host.shell("true")

        api.script = {ADDED: [{"text": "Made exact."}], GOAL: [after_the_message]}
        chat.begin(GOAL)
        chat.add(ADDED)
        has_message.set()
        chat.finish("Made exact.")
        api.script = {}
        chat.begin("Move it to memcached")
        chat.finish("OK.")
        chat.take_back()
        chat.compact()
        for prompt in ("Go on", "And finish"):
            chat.begin(prompt)
            chat.finish("OK.")
    assert_added_and_restored(shop, api)
    assert [turn.prompt for turn in shop.turns() if turn.anchor.rewound] == ["Move it to memcached"]
    assert "memcached" not in last_request(api)


def test_copilot_runs_the_plugin_under_its_own_name(shop, api, tmp_path):
    host = Copilot(shop, api)
    plugin = tmp_path / "plugin"
    shutil.copytree(ROOT, plugin, ignore=shutil.ignore_patterns(".*cache", ".venv", ".git"))
    host.may_edit += ("--plugin-dir", str(plugin))
    remember_a_rule_and_a_fix(shop)
    host.fix_the_bug()
    assert shop.bodies()[2:] == [ENTRY] and own_turns(shop, host)
    assert last_request(api).count(WAKE_UP) == 1
    assert_told_once(api)
