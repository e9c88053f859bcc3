"""In the real hosts, what is injected in the middle of a turn reaches the model."""

import json
import shutil

import pytest
import test_real_hosts
from drivers import DRIVERS, ClaudeCode, Codex, OpenCode
from helpers import ROOT, wait_for
from test_real_hosts import installed

pytestmark = pytest.mark.hosts
api = test_real_hosts.api
shop = test_real_hosts.shop

RULE = "Totals in src/cart.py are whole cents"
CAUSE = "The total is off because a stray constant is added."
TASK = "Count the walnuts"


def remember_a_rule_and_a_fix(shop):
    shop.run("remember", RULE)
    test = "python3 -B src/test_cart.py"
    chat = shop.chat().ask("Why is it red?")
    chat.bash(test, "AssertionError: total is off by one", failed=True).say(CAUSE)
    chat.tool("Edit", {"file_path": "src/cart.py"}).bash(test).stop("Green again.")


def assert_told_once(api):
    last = max(map(json.dumps, api.requests), key=len)
    assert last.count(CAUSE) == 1
    assert last.count(f"Fact: {RULE}") == 1


@pytest.mark.parametrize("kind", DRIVERS)
def test_an_earlier_fix_and_a_files_rule_reach_the_model(shop, api, kind):
    host = installed(kind, shop, api)
    remember_a_rule_and_a_fix(shop)
    host.fix_the_bug()
    assert_told_once(api)
    assert "+ 1" not in (shop.path / "src/cart.py").read_text()
    wait_for(lambda: len(shop.bodies()) == 3)
    copies = "".join(path.read_text() for path in shop.root.glob("transcripts/*.jsonl"))
    assert copies.count(CAUSE) == 1  # what was injected is not captured again


def test_with_the_plugin_and_the_settings_only_one_answers(shop, api, tmp_path):
    claude = installed(ClaudeCode, shop, api)
    plugin = tmp_path / "plugin"
    shutil.copytree(ROOT, plugin, ignore=shutil.ignore_patterns(".*cache", ".venv", ".git"))
    claude.may_edit += ("--plugin-dir", str(plugin))
    remember_a_rule_and_a_fix(shop)
    claude.fix_the_bug()
    assert_told_once(api)


def delegate(host):
    if isinstance(host, Codex):
        given = {"task_name": "count", "message": TASK, "fork_turns": "none"}
        spawn = {"tool": "spawn_agent", "namespace": "collaboration", "input": given}
        return [spawn, {"tool": "wait_agent", "namespace": "collaboration", "input": {}}]
    given = {"description": "Count", "prompt": TASK}
    if isinstance(host, OpenCode):
        return [{"tool": "task", "input": given | {"subagent_type": "general"}}]
    return [{"tool": "Agent", "input": given | {"subagent_type": "general-purpose"}}]


@pytest.mark.parametrize("kind", [ClaudeCode, Codex, OpenCode])
def test_a_subagent_gets_the_standing_facts(shop, api, kind):
    host = installed(kind, shop, api)
    shop.run("remember", RULE)
    api.script["Hand it over"] = delegate(host)
    host.say("Hand it over")
    requests = map(json.dumps, api.requests)
    own = [text for text in requests if TASK in text and "Hand it over" not in text]
    assert own
    assert RULE in own[0]
