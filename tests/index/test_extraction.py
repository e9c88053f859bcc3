"""From an entry to its findings."""

import pytest

from daybook.index import extraction
from daybook.store.entry import Anchor, Entry
from daybook.store.finding import RULE

pytestmark = pytest.mark.quick


def rules(prompt):
    found = extraction.of_turn(Entry(Anchor(session="talk"), prompt=prompt))
    return [each.text for each in found if each.kind == RULE]


@pytest.mark.parametrize(
    "prompt",
    ["From now on keep cents", "From now on keep cents  ", "From\u00a0now  on keep cents\n"],
)
def test_spaces_do_not_hide_a_rule(prompt):
    assert rules(prompt) == ["keep cents"]


def test_a_slash_commands_text_is_no_rule():
    assert rules("/review From now on keep cents") == []
