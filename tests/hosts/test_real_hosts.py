"""The real hosts against the mock model. `tests/run.sh --hosts` runs this with no network."""

import json
import os
import re
import shutil
from unittest import mock

import pytest
from drivers import DRIVERS, PROMPT, REPLY, ClaudeCode, Codex, OpenClaw, OpenCode
from helpers import CACHE, NOTES, ROOT, Project, wait_for
from mock_model import MockModel

pytestmark = pytest.mark.hosts
ID = re.compile(r"\[([0-9a-f]{12})\]")
ENTRY = f"""- User: {PROMPT}
- Agent: {REPLY}
- Edited: src/cart.py
- Failed: `python3 -B src/test_cart.py`: AssertionError: total is off by one
- Ran: `cd src && python3 -B test_cart.py`"""


@pytest.fixture
def api(home):
    folders = [
        home / ".local/bin",
        CACHE / "hosts/node_modules/.bin",
        CACHE / "node/node_modules/.bin",
        os.defpath,
    ]
    (home / ".cache").mkdir()
    (home / ".cache/daybook").symlink_to(CACHE / "daybook")
    env = {
        "PATH": os.pathsep.join(map(str, folders)),
        "SHELL": "/bin/bash",
        "XDG_CACHE_HOME": str(home / ".cache"),
    }
    with mock.patch.dict(os.environ, env), MockModel() as server:
        yield server


@pytest.fixture
def shop(home):
    return Project(home / "my shop").init()


def installed(kind, shop, api):
    host = kind(shop, api)
    shop.run("setup", "--host", host.name)
    host.trust()
    return host


def three_layers(host, daybook="daybook"):
    """A model that follows the skill, taking each id from the last command's output."""

    def then(verb):
        return lambda request: host.shell(f"{daybook} {verb} {ID.findall(request)[-1]}")

    search = host.shell(f'{daybook} search "why did the cart test fail?"')
    return [search, then("expand"), then("transcript"), {"text": "It was off by one."}]


def assert_all_layers_reached(api):
    assert api.saw("· strong ·")
    assert api.saw("- Failed: `python3 -B src/test_cart.py`")
    assert api.saw(f"[Human] {PROMPT}")
    assert api.saw("[Result: failed]")


@pytest.mark.parametrize("route", ["setup", "plugin", "both"])
def test_claude_code_recalls_a_fix_after_its_transcript_is_gone(shop, api, home, route, tmp_path):
    claude = ClaudeCode(shop, api) if route == "plugin" else installed(ClaudeCode, shop, api)
    if route != "setup":
        market = tmp_path / "market"
        shutil.copytree(
            ROOT, market, ignore=shutil.ignore_patterns(".cache", ".venv", ".git", ".*_cache")
        )
        claude.call("claude", "plugin", "validate", market)
        claude.call("claude", "plugin", "marketplace", "add", market)
        claude.call("claude", "plugin", "install", "daybook@daybook")
    claude.fix_the_bug()
    assert shop.bodies() == [ENTRY]
    shutil.rmtree(home / ".claude/projects")

    api.requests.clear()
    api.script = {"# Recall from the project's memory": three_layers(claude)}
    claude.say("/memory-recall the cart total")
    assert_all_layers_reached(api)
    assert json.dumps(api.requests[0]).count("Recent work:") == 1
    assert shop.bodies() == [ENTRY]  # what was recalled is not captured again
    assert shop.git("status", "--short") == "M src/cart.py"


def test_a_skill_folder_alone_works_in_claude_code(shop, api, home):
    claude = ClaudeCode(shop, api)
    claude.fix_the_bug()
    shop.run("setup", "--bundle", home / ".claude/skills")
    daybook = f"sh {home}/.claude/skills/memory-recall/scripts/daybook"
    assert "Entries added: 1." in claude.call(*daybook.split(), "import")
    api.script = {"# Recall from the project's memory": three_layers(claude, daybook)}
    claude.say("/memory-recall the cart total")
    assert_all_layers_reached(api)


@pytest.mark.parametrize("kind", DRIVERS)
def test_each_host_captures_the_same_entry_shares_it_and_uninstalls(shop, api, home, kind):
    host = kind(shop, api)
    before = host.settings.read_bytes()
    other = (Codex if kind is ClaudeCode else ClaudeCode)(shop, api)
    shop.run("setup", "--host", host.name, "--host", other.name)
    host.trust()
    other.trust()

    host.fix_the_bug()
    wait_for(shop.entries)
    (entry,) = shop.entries()
    assert shop.bodies() == [ENTRY]
    assert (entry.anchor.host, entry.anchor.branch) == (host.name, "main")
    assert entry.anchor.commit == shop.git("rev-parse", "HEAD")[:7]
    assert api.saw("daybook search")  # the wake-up
    assert "[Command] python3 -B src/test_cart.py" in shop.run("transcript", entry.anchor.id).stdout
    assert (
        shop.json("import")["added"] == 0
    )  # the host's own store gives the same id as its hook did

    api.requests.clear()
    api.script = {}
    other.say("Why did the cart total add 1 to every sum?")
    assert api.saw(f"{PROMPT} → {REPLY} [{entry.anchor.id}]")  # in the wake-up

    shop.run("remember", "Uploads are never retried, because the API charges for each attempt.")
    api.requests.clear()
    host.say("Should uploads be retried after the API times out?")
    assert api.saw("Uploads are never retried")
    wait_for(lambda: len(shop.entries()) == 4)
    assert not any("Past notes" in body or "daybook-memory" in body for body in shop.bodies())

    shop.run("uninstall")
    assert host.settings.read_bytes() == before
    api.requests.clear()
    host.say(
        "Hello again",
        *["--session-id", "0b0e5c1e-1111-4111-8111-111111111111"] * (kind is OpenClaw),
    )
    assert api.saw("Hello again")
    assert not api.saw("daybook search")
    assert not api.saw("memory-recall")
    assert len(shop.entries()) == 4
    assert not (home / ".local/share/daybook").exists()


@pytest.mark.parametrize("sandbox", ["workspace-write", "read-only"])
def test_codex_recalls_inside_its_sandbox_with_no_index(shop, api, sandbox):
    codex = installed(Codex, shop, api)
    codex.fix_the_bug()
    shop.day("2026-01-05", *NOTES)
    shutil.rmtree(shop.root / "index", ignore_errors=True)
    by_meaning = codex.shell('daybook search "how do we compile the front-end?" -k 1')
    api.script = {"# Recall from the project's memory": [by_meaning, *three_layers(codex)]}
    codex.say("$memory-recall the cart total", "-s", sandbox)
    assert_all_layers_reached(api)
    assert api.saw("The web bundle is built with electron-vite")
    assert not api.saw("keyword search only")
    assert (shop.root / "index/catalog.db").exists() == (sandbox == "workspace-write")


def test_codex_can_remember_inside_its_default_sandbox(shop, api):
    codex = installed(Codex, shop, api)
    api.script["Keep this"] = [
        codex.shell('daybook remember "The mascot is a heron."'),
        {"text": "Kept."},
    ]
    codex.say("Keep this")
    assert api.saw("Remembered as")
    assert shop.bodies().count("- The mascot is a heron.") == 1


def test_codex_needs_trust_once_and_keeps_it_through_another_setup(shop, api):
    codex = Codex(shop, api)
    assert "Hooks need review" in shop.run("setup", "--host", "codex").stdout
    assert "Hooks need review" in shop.run("status").stdout
    codex.trust()
    shop.run("setup", "--host", "codex")
    assert {hook["trustStatus"] for hook in codex.hooks()} == {"trusted"}
    assert "Hooks need review" not in shop.run("status").stdout


@pytest.mark.parametrize("kind", [ClaudeCode, Codex, OpenCode, OpenClaw])
def test_an_agent_cannot_install_a_skill_unasked(shop, api, kind):
    host = installed(kind, shop, api)
    shop.run(
        "skills",
        "add",
        "--name",
        "ship",
        "--description",
        "Ships.",
        "--body-file",
        "-",
        given="Ship it.",
    )
    commands = ["touch has-a-shell", "daybook skills install ship --path mine --yes"]
    api.script["Install it"] = [*map(host.shell, commands), {"text": "Tried."}]
    host.say("Install it", *["--allowedTools", "Bash"] * (kind is ClaudeCode))
    assert (shop.path / "has-a-shell").exists()
    assert not (shop.path / "mine").exists()


def test_opencode_lists_each_skill_once_and_runs_it_as_a_command(shop, api):
    ClaudeCode(shop, api)
    opencode = OpenCode(shop, api)
    shop.run("setup", "--host", "claude-code", "--host", "opencode")
    opencode.fix_the_bug()
    assert json.dumps(api.requests[-1]).count("Recalls this project's past conversations") == 1
    api.script = {"# Recall from the project's memory": three_layers(opencode)}
    opencode.say("the cart total", "--command", "memory-recall")
    assert_all_layers_reached(api)
    assert shop.bodies() == [ENTRY]


def test_openclaw_tools_reach_all_three_layers_and_the_workspace_notes(shop, api):
    claw = installed(OpenClaw, shop, api)
    shop.chat().ask(PROMPT).bash(
        "python3 -B src/test_cart.py", "AssertionError: total", failed=True
    ).stop(REPLY)
    shop.write("MEMORY.md", "# Memory\n\nThe mascot is a heron.\n")
    entry = shop.entries()[0].anchor.id
    calls = [
        ("memory_search", {"query": "mascot"}),
        ("memory_search", {"query": "why did the cart test fail?", "top_k": 1}),
    ]
    calls += [
        ("memory_get", {"chunk_hash": entry}),
        ("memory_transcript", {"transcript_path": entry}),
    ]
    api.script["Look it up"] = [
        *({"tool": name, "input": given} for name, given in calls),
        {"text": "Found."},
    ]
    claw.say("Look it up")
    assert_all_layers_reached(api)
    assert api.saw("MEMORY.md:1")
    names = [tool["function"]["name"] for tool in api.requests[-1]["tools"]]
    assert len(names) == len(set(names))
    wait_for(lambda: len(shop.entries()) == 2)
    assert shop.bodies()[-1] == "- User: Look it up\n- Agent: Found."


@pytest.mark.parametrize("kind", DRIVERS)
def test_a_summary_through_the_real_command_line_starts_no_hook(shop, api, kind):
    host = installed(kind, shop, api)
    os.environ.update(
        DAYBOOK_SUMMARY_ENABLED="true",
        DAYBOOK_LLM_PROVIDER=host.name,
        DAYBOOK_LLM_BILLING="api-key",
    )
    os.environ["DAYBOOK_LLM_TIMEOUT"] = "200"
    api.script["user: Why is the total wrong"] = [
        {"text": "<answer>Found an off-by-one in the total.</answer>"}
    ]
    shop.chat().turn("Why is the total wrong?", REPLY)
    wait_for(lambda: "Summary" in shop.bodies()[0], 120)
    assert shop.bodies() == [
        f"- User: Why is the total wrong?\n- Agent: {REPLY}\n"
        "- Summary: Found an off-by-one in the total."
    ]
    assert not api.saw("daybook search")
