"""What the real hosts make of daybook's settings, and where they keep their own memory."""

import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from unittest import mock

import pytest
from drivers import ClaudeCode, OpenClaw, OpenCode2
from helpers import BOOT, Project, free_port, wait_for
from scenes import RULE, WAKE_UP, installed

pytestmark = pytest.mark.hosts


def test_a_host_with_no_hooks_gets_the_wake_up_and_the_tools_from_the_mcp_server(shop, api):
    host = ClaudeCode(shop, api)
    shop.run("remember", RULE)
    shop.ask_about("heron")
    server = {"command": sys.executable, "args": [BOOT, "mcp"]}
    calls = {"memory_search": {"query": "heron"}, "memory_remember": {"text": "Owls nest in oaks"}}
    names = [f"mcp__daybook__{name}" for name in calls]
    api.script["Look it up"] = [
        {"tool": name, "input": given} for name, given in zip(names, calls.values(), strict=True)
    ]
    config = json.dumps({"mcpServers": {"daybook": server}})
    host.say("Look it up", "--mcp-config", config, "--allowedTools", *names)
    assert api.saw(RULE)
    assert api.saw("By the pond.")
    assert "- Owls nest in oaks" in shop.bodies()
    shop.run("import")
    assert sum("By the pond." in path.read_text() for path in shop.root.glob("transcripts/*")) == 1


@pytest.mark.parametrize("name", ["Zoë's 🦉 shop", "a" * 200])
def test_claude_codes_memory_is_searched_where_it_says_that_it_is(api, home, name):
    shop = Project(home / name).init()
    ClaudeCode(shop, api).say("Hello")
    folder = re.search(r"/\S+/\.claude/projects/[\w-]+/memory", json.dumps(api.requests))[0]
    shop.write(f"{folder}/staging.md", "Staging needs the walnut VPN.\n")
    assert shop.finds("walnut")


def test_opencodes_shared_service_keeps_projects_and_their_variables_apart(shop, api, home):
    host, blog = installed(OpenCode2, shop, api), Project(home / "blog").init()
    other = OpenCode2(blog, api)
    host.service = other.service = ()
    # Its own port is among those that the system hands out to the other tests' sockets.
    host.call("opencode", "service", "set", "port", "14096")
    shop.run("remember", RULE)
    try:
        host.say("Count the walnuts")
        assert api.saw(WAKE_UP)
        wait_for(lambda: shop.turns()[1:])
        with mock.patch.dict(os.environ, DAYBOOK_DISABLE="1"):
            host.say("Count the ospreys")
        assert not api.saw("reads the variables")
        api.forget()
        other.say("Count the herons")
        assert not api.saw(RULE)
        wait_for(blog.turns)
    finally:
        host.call("opencode", "service", "stop")
    shop.run("import")
    assert [turn.prompt for turn in shop.turns() if turn.prompt] == ["Count the walnuts"]
    assert [turn.prompt for turn in blog.turns()] == ["Count the herons"]


@contextmanager
def gateway(host):
    port = str(free_port())
    os.environ.update(OPENCLAW_GATEWAY_PORT=port, OPENCLAW_GATEWAY_TOKEN="dummy")
    command = ["openclaw", "gateway", "run", "--allow-unconfigured", "--bind", "loopback"]
    log = host.home / "gateway.log"
    with log.open("w") as out, subprocess.Popen(command, stdout=out, stderr=out) as server:
        try:
            wait_for(lambda: re.search(r"\] ready\b", log.read_text()) or server.poll(), 200)
            assert server.poll() is None, log.read_text()
            yield
        finally:
            server.terminate()


@pytest.mark.parametrize("is_on", [True, False])
def test_setup_leaves_openclaws_nightly_job_as_the_user_had_it(shop, api, is_on):
    host = OpenClaw(shop, api)
    entries = {"memory-core": {"config": {"dreaming": {"enabled": is_on}}}}
    text = host.settings.read_text().rstrip().removesuffix("}")
    host.settings.write_text(f'{text}, "plugins": {json.dumps({"entries": entries})}}}')
    shop.run("setup", "--host", host.name)
    with gateway(host):
        assert ("Dreaming" in host.call("openclaw", "cron", "list", "--json")) == is_on
