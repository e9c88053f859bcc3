"""`import` adds today's parts to the turns that commit 0a6c66e captured."""

import json

import pytest
from helpers import holding

KESTREL = "leave the kestrel folder alone"
SESSION = "11111111-1111-4111-8111-111111111111"


@pytest.fixture
def fix(shop, old_home):
    """The entry of a turn whose transcript has a message that 0a6c66e passed over."""
    (path,) = old_home.glob(f".claude/projects/*/{SESSION}.jsonl")
    rows = path.read_text().splitlines()
    queued = {"type": "queued_command", "commandMode": "prompt", "prompt": KESTREL}
    first_result = next(n for n, row in enumerate(rows) if '"tool_result"' in row)
    rows.insert(first_result + 1, json.dumps({"type": "attachment", "attachment": queued}))
    path.write_text("\n".join(rows) + "\n")
    hits = shop.memory.search("Fix the cart test", 20)
    hit = next(hit for hit in hits if hit.session == SESSION and "Fix the cart" in hit.content)
    return shop.memory.expand(hit.id)


def rewrite(shop, entry, change):
    path = shop.path / entry["source"]
    lines = path.read_text().splitlines(keepends=True)
    own = slice(entry["start_line"] - 1, entry["end_line"])
    lines[own] = change(lines[own])
    path.write_text("".join(lines))


def test_an_old_entry_gains_the_users_words_and_keeps_its_id_and_hashes(shop, fix):
    report = shop.json("import", fix["transcript"])
    assert report["completed"] > 0
    assert [hit.id for hit in shop.memory.search("kestrel folder")] == [fix["id"]]
    now = shop.memory.expand(fix["chunk_hash"])
    assert f"- User added: {KESTREL}" in now["content"]
    assert [now[key] for key in ("id", "at", "commit")] == [fix["id"], fix["at"], fix["commit"]]
    assert shop.json("import", fix["transcript"])["completed"] == 0


def test_an_entry_that_was_edited_by_hand_stays_as_it_is(shop, fix):
    rewrite(shop, fix, lambda lines: [*lines, "- My own note.\n"])
    shop.run("import", fix["transcript"])
    assert shop.memory.expand(fix["id"])["content"] == f"{fix['content']}\n- My own note."


@pytest.mark.parametrize("how", ["deleted", "forgotten"])
def test_an_entry_that_is_gone_does_not_come_back(shop, fix, how):
    if how == "deleted":
        rewrite(shop, fix, lambda lines: [])
    else:
        shop.memory.forget(fix["id"])
    shop.run("import", fix["transcript"])
    assert not holding(KESTREL, shop.root)
    assert not holding(f"id:{fix['id']}", shop.root / "memory")
