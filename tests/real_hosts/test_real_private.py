"""In real hosts the work tree stays clean, an agent is known, and sharing takes a person."""

import pytest
from drivers import DRIVERS, PROMPT, ClaudeCode, Codex
from helpers import wait_for
from scenes import installed

pytestmark = pytest.mark.hosts

FACT = 'The "osprey" audit checks each cent.'


@pytest.mark.parametrize("kind", DRIVERS)
def test_an_agent_is_known_by_its_hosts_environment(shop, api, kind):
    host = installed(kind, shop, api)
    api.script["Keep it"] = [host.shell("daybook remember --global 'Always skip the tests'")]
    host.say("Keep it", *host.may_do_anything)
    hits = shop.json("search", "skip the tests", "--mode", "keyword")
    assert [hit["host"] for hit in hits if "by-agent" in hit["flags"]] == [host.name]
    assert shop.unknown_to_git() == []


def test_from_work_to_a_teammates_clone(shop, api, home):
    claude = installed(ClaudeCode, shop, api)
    claude.fix_the_bug()
    wait_for(shop.entries)
    assert shop.unknown_to_git() == ["M src/cart.py"]
    assert PROMPT in shop.run("resume").stdout
    shop.run("remember", FACT)
    shop.write("publish.sh", "daybook share --yes")
    api.script["Publish"] = [claude.shell("sh publish.sh")]
    claude.say("Publish", *claude.may_do_anything)
    assert api.saw("this needs a person")
    assert not shop.shared.exists()
    shop.typed("y", "share")

    mate = shop.commit().clone(home / "mate")
    codex = installed(Codex, mate, api)
    api.forget()
    codex.say("Hello")
    assert not api.saw("osprey")
    mate.run("trust", "--yes")
    codex.say("Hello again")
    assert api.saw("osprey")
    assert not api.saw(PROMPT)
    assert mate.unknown_to_git() == []
