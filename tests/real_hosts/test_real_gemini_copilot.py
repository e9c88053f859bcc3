"""The real Gemini CLI and Copilot CLI, in conversations that stay open."""

import json
import threading

import pytest
from conversations import PATIENCE, CopilotConversation, GeminiConversation
from drivers import Copilot, Gemini
from scenes import installed, problems

pytestmark = pytest.mark.hosts

GOAL = "Make the cart total exact for the kestrel shop"
ADDED = "Never round the prices"


class SlowStep:
    """A step of the model's that lasts until the user has spoken."""

    def __init__(self, host):
        self.host = host
        self.has_begun, self.may_end = threading.Event(), threading.Event()

    def __call__(self, _request):
        self.has_begun.set()
        self.may_end.wait(PATIENCE)
        return self.host.shell("true")


def last_request(api):
    return json.dumps(api.requests[-1])


def assert_added_and_restored(shop, api):
    """After a message during the first turn, a compaction, and two more turns."""
    first = shop.turns()[0]
    assert (first.user_words, first.reply) == ([GOAL, ADDED], "Made exact.")
    assert last_request(api).count("Asked in this conversation") == 1
    restored = last_request(api).partition("Asked in this conversation")[2]
    assert GOAL in restored and ADDED in restored
    assert [turn.prompt for turn in shop.turns()][-2:] == ["Go on", "And finish"]
    assert shop.json("import")["added"] == 0
    assert not problems(shop)


def test_gemini_at_a_terminal_with_a_message_in_mid_turn_and_a_compaction(shop, api):
    host = installed(Gemini, shop, api)
    with GeminiConversation.open(host) as chat:
        step = SlowStep(host)
        api.script = {ADDED: [{"text": "Made exact."}], GOAL: [step]}
        chat.enter(GOAL, then=GOAL)
        assert step.has_begun.wait(PATIENCE), chat.screen[-3000:]
        chat.enter(ADDED, then="Steering Hint")
        step.may_end.set()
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
        step = SlowStep(host)
        api.script = {ADDED: [{"text": "Made exact."}], GOAL: [step]}
        chat.begin(GOAL)
        assert step.has_begun.wait(PATIENCE)
        chat.add(ADDED)
        step.may_end.set()
        chat.finish("Made exact.")
        assert shop.turns()[0].reply == "Made exact."  # though the host writes its log late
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
