"""Whether the real hosts keep a skill from their model where `skills install` says that they do."""

import json

import pytest
from drivers import ClaudeCode, Codex, Copilot

pytestmark = pytest.mark.hosts


@pytest.mark.parametrize(
    ("kind", "folder", "start"),
    [
        (ClaudeCode, ".claude/skills", "/ship-it"),
        (Codex, ".agents/skills", "$ship-it"),
        (Copilot, ".claude/skills", None),  # it expands a command only at a terminal
    ],
)
def test_only_the_user_can_start_a_skill_that_pushes(shop, api, kind, folder, start):
    host = kind(shop, api)
    for name, command in (("ship-it", "git push quokka"), ("tidy-up", "npm run fmt")):
        flags = ("--name", name, "--description", "A routine.", "--body-file", "-")
        shop.run("skills", "add", *flags, given=f"```sh\n{command}\n```")
        shop.run("skills", "install", name, "--path", folder, "--yes")
    host.say("Hello")
    offered = json.dumps(api.requests)
    assert "tidy-up" in offered
    assert "ship-it" not in offered
    if start:
        host.say(start)
        assert "git push quokka" in json.dumps(api.requests)
