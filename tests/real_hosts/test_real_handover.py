"""Work that one real host began is picked up in another, and outlives a compaction."""

import json
import re

import pytest
from drivers import ClaudeCode, Codex
from helpers import wait_for
from scenes import installed

pytestmark = pytest.mark.hosts

BRANCH = "fix/cart-total"
GOAL = "Make the cart total exact for the kestrel shop"
RULE = "Never round the prices, because the osprey audit checks each cent."
QUESTION = "Should the total include the heron fee?"
CHECK = "python3 -B src/test_cart.py"


def begin(host, api, shop):
    """A turn that sets the goal and a rule, and ends with a failing test and a question."""
    shop.git("switch", "-qc", BRANCH)
    api.script[GOAL] = [host.shell(CHECK), {"text": f"The test fails. {QUESTION}"}]
    host.say(f"{GOAL}. {RULE}", *host.may_edit)
    wait_for(shop.entries)
    api.forget()


def injected(api):
    """The wake-ups in what the model was last sent."""
    text = json.dumps(api.requests[-1]).replace("\\n", "\n").replace('\\"', '"')
    return re.findall(r"(?s)<daybook-memory>\nThis project's memory.*?</daybook-memory>", text)


@pytest.mark.parametrize(("first", "second"), [(ClaudeCode, Codex), (Codex, ClaudeCode)])
def test_another_host_finishes_the_work_from_the_brief_alone(shop, api, first, second):
    beginner, finisher = installed(first, shop, api), installed(second, shop, api)
    begin(beginner, api, shop)

    def rerun(request):
        """The model knows the command only from the brief."""
        return finisher.shell(re.findall("Failing when last run: `([^`]+)`", request)[-1])

    resume = finisher.shell("daybook resume")
    api.script["Carry on"] = [resume, *finisher.edit(), rerun, {"text": "It passes now."}]
    finisher.say("Carry on", *finisher.may_edit)

    told = injected(api)[-1]
    assert told.splitlines()[2].startswith(f"Work on branch {BRANCH}")
    for part in (GOAL, RULE, QUESTION, CHECK, f"in {beginner.name}"):
        assert part in told
    assert api.saw(f"Reopen it: {beginner.name.partition('-')[0]} ")  # it ran with no approval
    assert "+ 1" not in (shop.path / "src/cart.py").read_text()

    wait_for(lambda: len(shop.entries()) == 2)
    assert GOAL not in shop.run("transcript", shop.entries()[1].anchor.id).stdout
    brief = shop.json("resume")
    assert (brief["left"], brief["host"], len(brief["sessions"])) == ([], finisher.name, 2)
    assert GOAL in brief["goal"][0]["text"]


def test_claude_code_gets_the_goal_and_the_rules_back_after_a_compaction(shop, api):
    claude = installed(ClaudeCode, shop, api)
    begin(claude, api, shop)
    session = ("--resume", shop.entries()[0].anchor.session)
    claude.say("Also keep the plover discount as it is.", *session)
    claude.say("/compact", *session)
    claude.say("Go on", *session)
    assert_restored(api, "Also keep the plover discount as it is.")


def test_codex_gets_the_goal_and_the_rules_back_after_a_compaction(shop, api):
    codex = installed(Codex, shop, api)
    begin(codex, api, shop)
    session = ("resume", shop.entries()[0].anchor.session)
    codex.say("Also keep the plover discount as it is.", *session)
    codex.say("Go on", "-c", "model_auto_compact_token_limit=1", *session)
    assert_restored(api, "Also keep the plover discount as it is.")


def assert_restored(api, instruction):
    (told,) = (text for text in injected(api) if f'Asked in this conversation: "{GOAL}' in text)
    for part in (RULE, instruction, CHECK):
        assert part in told
