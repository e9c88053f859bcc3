"""Learning in the real hosts: a call with no tool, attachment, server or saved session."""

import json
import os
import shlex

import pytest
from drivers import DRIVERS, ClaudeCode, Codex, Copilot, OpenCode
from helpers import holding

from daybook import hosts
from daybook.hosts import comments

pytestmark = [pytest.mark.hosts, pytest.mark.parametrize("kind", DRIVERS)]
SAID = "no, amounts are integer cents here"
LESSON = "Amounts are integer cents."
CHEAPEST = {ClaudeCode: "haiku", Codex: "luna", OpenCode: "m1", Copilot: "m1"}
PRIVATE = "the heron nests at noon"


def furnish(host, home):
    """A server, a notifier and instructions of the user's own. Returns what the programs touch."""
    mark, folder = home / "started", hosts.get(host.name).home()
    server = {"command": "touch", "args": [str(mark)]}

    def add(path, more):
        old = json.loads(comments.without(path.read_text())) if path.exists() else {}
        path.write_text(json.dumps(old | more))

    if host.name == "codex":
        config = folder / "config.toml"
        notify = f"notify = {json.dumps(['touch', str(mark)])}\n"
        table = f'[mcp_servers.my-own]\ncommand = "touch"\nargs = {json.dumps(server["args"])}\n'
        config.write_text(notify + config.read_text() + table)
    elif host.name == "opencode":
        local = {"type": "local", "command": ["touch", str(mark)]}
        more = {"mcp": {"own": local}, "instructions": [str(home / "private.txt")]}
        add(host.settings, more | {"model": "elsewhere/m9", "small_model": "elsewhere/m0"})
    elif host.name == "openclaw":
        add(host.settings, {"mcp": {"servers": {"own": server}}})
    else:
        file = {"claude-code": home / ".claude.json", "copilot": folder / "mcp-config.json"}
        add(file.get(host.name, host.settings), {"mcpServers": {"own": server}})
    if host.name == "copilot":
        del os.environ["COPILOT_MODEL"]
    for name in ("CLAUDE.md", "AGENTS.md", "GEMINI.md", "copilot-instructions.md"):
        if host.name != "codex":  # it has no setting for this
            (folder / name).write_text(PRIVATE)
    return mark


def test_a_lesson_is_saved_as_the_user_speaks_and_the_host_reflects_with_nothing_at_hand(
    shop, api, home, kind
):
    host, secret = kind(shop, api), home / "private.txt"
    shop.run("setup", "--host", host.name)
    host.trust()
    command = shlex.join(["daybook", "remember", "--quote", SAID, LESSON])
    api.script[SAID] = [host.shell(command), {"text": f"Noted, as in @{secret} and @~/private.txt"}]
    host.say(SAID)
    assert api.saw("remember --quote")
    (lesson,) = shop.json("lessons")
    (turn,) = shop.turns()
    assert (lesson["text"], lesson["events"][0]["entries"]) == (LESSON, [turn.anchor.id])

    secret.write_text(PRIVATE)
    started = furnish(host, home)
    answer = {"session": "", "title": "Cents", "note": "The user wants the walrus counted."}
    api.forget()
    api.script["# The conversation"] = [{"text": json.dumps(answer)}]
    shop.run("config", "set", "reflect.background", "true")
    assert shop.json("reflect", "--session", turn.anchor.session)["saved"][0]["title"] == "Cents"

    (request,) = api.requests
    assert api.saw("hand-over note") and api.saw(LESSON)
    assert not api.saw(PRIVATE) and not api.saw("daybook search")
    tools = [each for each in request.get("tools", ()) if any(each.values())]
    assert not tools and "additional_tools" not in json.dumps(request)
    assert not started.exists()
    assert holding("# The conversation", home) == []
    assert len(shop.turns()) == 1
    assert CHEAPEST.get(kind, "") in request.get("model", "")
    assert shop.json("status")["llm"]["calls_today"] == 1
