"""What only one real host has: plugins, a sandbox, trust, commands and tools."""

import json
import shutil

import pytest
from drivers import PROMPT, REPLY, ClaudeCode, Codex, Copilot, OpenClaw, OpenCode
from helpers import NOTES, wait_for
from scenes import (
    ENTRY,
    RECALL_SKILL,
    WAKE_UP,
    assert_all_layers_reached,
    assert_told_once,
    fullest_request,
    installed,
    plugin,
    remember_a_rule_and_a_fix,
    three_layers,
)

pytestmark = pytest.mark.hosts


def fixed_earlier(shop):
    """The turn that `fix_the_bug` leaves, without starting a host for it."""
    chat = shop.chat().ask(PROMPT)
    chat.bash("python3 -B src/test_cart.py", "AssertionError: total is off by one", failed=True)
    change = {"file_path": str(shop.path / "src/cart.py"), "old_string": " + 1", "new_string": ""}
    chat.tool("Edit", change).stop(REPLY)
    return shop.bodies()


@pytest.mark.parametrize("route", ["setup", "plugin", "both"])
def test_claude_code_recalls_a_fix_after_its_transcript_is_gone(shop, api, home, route, tmp_path):
    claude = ClaudeCode(shop, api) if route == "plugin" else installed(ClaudeCode, shop, api)
    if route != "setup":
        market = plugin(tmp_path / "market")
        claude.call("claude", "plugin", "validate", market)
        claude.call("claude", "plugin", "marketplace", "add", market)
        claude.call("claude", "plugin", "install", "daybook@daybook")
    claude.fix_the_bug()
    assert shop.bodies() == [ENTRY]
    shutil.rmtree(home / ".claude/projects")

    api.forget()
    api.script[RECALL_SKILL] = three_layers(claude)
    claude.say("/memory-recall the cart total")
    assert_all_layers_reached(api)
    assert json.dumps(api.requests[0]).count(WAKE_UP) == 1
    assert shop.bodies() == [ENTRY]  # what was recalled is not captured again
    assert shop.git("status", "--short") == "M src/cart.py"


@pytest.mark.parametrize(
    ("kind", "is_set_up"), [(ClaudeCode, True), (Copilot, False), (Copilot, True)]
)
def test_with_the_plugin_each_event_is_handled_once(shop, api, tmp_path, kind, is_set_up):
    host = installed(kind, shop, api) if is_set_up else kind(shop, api)
    host.may_edit += ("--plugin-dir", str(plugin(tmp_path / "plugin")))
    remember_a_rule_and_a_fix(shop)
    host.fix_the_bug()
    assert_told_once(api)
    assert shop.bodies()[2:] == [ENTRY]
    assert shop.turns()[2].anchor.host == host.name


def test_a_skill_folder_alone_works_in_claude_code(shop, api, home):
    claude = ClaudeCode(shop, api)
    claude.fix_the_bug()
    shop.run("setup", "--bundle", home / ".claude/skills")
    daybook = f"sh {home}/.claude/skills/memory-recall/scripts/daybook"
    assert "Entries added: 1." in claude.call(*daybook.split(), "import")
    api.script = {RECALL_SKILL: three_layers(claude, daybook)}
    claude.say("/memory-recall the cart total")
    assert_all_layers_reached(api)


@pytest.mark.parametrize("sandbox", ["workspace-write", "read-only"])
def test_codex_recalls_inside_its_sandbox_with_no_index(shop, api, sandbox):
    codex = installed(Codex, shop, api)
    fixed_earlier(shop)
    shop.day("2026-01-05", *NOTES)

    def by_meaning(_):
        """The hooks, which no sandbox confines, build an index before this and after it."""
        shutil.rmtree(shop.root / "index")
        search = 'daybook search "how do we compile the front-end?" -k 1'
        count = "$(find .git/daybook -name catalog.db | wc -l)"
        return codex.shell(f"{search}; echo indexes afterwards: {count}")

    keep = codex.shell('daybook remember "The mascot is a heron."')
    api.script = {RECALL_SKILL: [keep, by_meaning, *three_layers(codex)]}
    codex.say("$memory-recall the cart total", "-s", sandbox)
    assert_all_layers_reached(api)
    assert api.saw("The web bundle is built with electron-vite")
    assert not api.saw("keyword search only")
    assert api.saw("indexes afterwards: 0")
    assert api.saw("when this turn ends")
    assert shop.bodies().count("- The mascot is a heron.") == 1


def test_codex_needs_trust_once_and_keeps_it_through_another_setup(shop, api):
    codex = Codex(shop, api)
    assert "Hooks need review" in shop.run("setup", "--host", "codex").stdout
    assert "Hooks need review" in shop.run("status").stdout
    codex.trust()
    shop.run("setup", "--host", "codex")
    assert {hook["trustStatus"] for hook in codex.hooks()} == {"trusted"}
    assert "Hooks need review" not in shop.run("status").stdout


def test_opencode_runs_claude_codes_copy_of_the_skill_as_a_command(shop, api):
    opencode = OpenCode(shop, api)
    shop.run("setup", "--host", "claude-code", "--host", "opencode")
    bodies = fixed_earlier(shop)
    api.script = {RECALL_SKILL: three_layers(opencode)}
    opencode.say("the cart total", "--command", "memory-recall")
    assert fullest_request(api).count(opencode.listed_skill) == 1
    assert_all_layers_reached(api)
    assert shop.bodies() == bodies


def test_openclaws_tools_reach_all_three_layers_the_brief_the_log_and_why(shop, api):
    claw = installed(OpenClaw, shop, api)
    fixed_earlier(shop)
    shop.write("MEMORY.md", "# Memory\n\nThe mascot is a heron.\n")
    entry = shop.entries()[0].anchor.id
    calls = [
        ("memory_search", {"query": "mascot"}, "MEMORY.md:1"),
        ("memory_search", {"query": "why did the cart test fail?", "top_k": 1}, entry),
        ("memory_get", {"chunk_hash": entry}, "- Edited: src/cart.py"),
        ("memory_transcript", {"transcript_path": entry}, "[Result: failed]"),
        ("memory_resume", {}, f'Asked: "{PROMPT}"'),
        ("memory_log", {}, "1 turn · 1 file · session"),
        ("memory_log", {"standup": True}, f"2026-03-20\n- {PROMPT}"),
        ("memory_why", {"path": "src/cart.py"}, PROMPT),
    ]
    steps = [{"tool": name, "input": given} for name, given, _ in calls]
    api.script["Look it up"] = [*steps, {"text": "Found."}]
    claw.say("Look it up")
    assert_all_layers_reached(api)
    request = json.loads(fullest_request(api))
    results = [message["content"] for message in request["messages"] if message["role"] == "tool"]
    for (_, _, wanted), result in zip(calls, results, strict=True):
        assert wanted in result
    assert not api.saw("Failing when last run")  # its file has changed since
    names = [tool["function"]["name"] for tool in request["tools"]]
    assert len(names) == len(set(names))
    wait_for(lambda: len(shop.entries()) == 2)
    assert shop.bodies()[-1] == "- User: Look it up\n- Agent: Found."
