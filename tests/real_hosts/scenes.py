"""What several tests of the real hosts set up, and what they look for afterwards."""

import json
import re
import shutil

from drivers import PROMPT, REPLY
from helpers import ROOT

ID = re.compile(r"\[([0-9a-f]{12})\]")
ENTRY = f"""- User: {PROMPT}
- Agent: {REPLY}
- Edited: src/cart.py
- Failed: `python3 -B src/test_cart.py`: AssertionError: total is off by one
- Ran: `cd src && python3 -B test_cart.py`"""
RULE = "Totals in src/cart.py are whole cents"
CAUSE = "The total is off because a stray constant is added."
WAKE_UP = "This project's memory"
RECALL_SKILL = "# Recall from the project's memory"


def installed(kind, shop, api):
    host = kind(shop, api)
    shop.run("setup", "--host", host.name)
    host.trust()
    return host


def plugin(folder):
    """The repository as a user would clone it."""
    return shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".*cache", ".venv", ".git"))


def remember_a_rule_and_a_fix(shop):
    shop.run("remember", RULE)
    test = "python3 -B src/test_cart.py"
    chat = shop.chat().ask("Why is it red?")
    chat.bash(test, "AssertionError: total is off by one", failed=True).say(CAUSE)
    chat.tool("Edit", {"file_path": "src/cart.py"}).bash(test).stop("Green again.")


def three_layers(host, daybook="daybook"):
    """A model that follows the skill, taking each id from the last command's output."""

    def then(verb):
        return lambda request: host.shell(f"{daybook} {verb} {ID.findall(request)[-1]}")

    search = host.shell(f'{daybook} search "why did the cart test fail?"')
    return [search, then("expand"), then("transcript"), {"text": "It was off by one."}]


def fullest_request(api):
    """The whole conversation. The last request may be only for a title."""
    return max(map(json.dumps, api.requests), key=len)


def problems(shop):
    """But for the other hosts on PATH, which the test has not set up."""
    return [line for line in shop.json("status")["problems"] if "is not wired" not in line]


def assert_all_layers_reached(api):
    assert api.saw("· strong ·")
    assert api.saw("- Failed: `python3 -B src/test_cart.py`")
    assert api.saw(f"[Human] {PROMPT}")
    assert api.saw("[Result: failed]")


def assert_told_once(api):
    """The wake-up, the earlier fix when the test failed, and the rule when its file was edited."""
    request = fullest_request(api)
    assert [request.count(text) for text in (WAKE_UP, CAUSE, f"Fact: {RULE}")] == [1, 1, 1]
