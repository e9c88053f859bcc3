"""Which text is the entry: after a rewind, after a revision, and beside a twin."""

import hashlib

import pytest
from helpers import pointed
from written import fact, turn

from daybook import DaybookError
from daybook.index import chunks, refresh
from daybook.index.catalog import Filter
from daybook.notes import material
from daybook.search.expand import locate
from daybook.store import journal, tombstones

OPENING = "Deploys go out on weekdays. " * 21 + "Always."
# The id that the first release gave to both twins.
SHARED_ID = hashlib.sha256(f"Deploy\n{OPENING}".encode()).hexdigest()[:16]


def found(project, query):
    return project.memory.search(query, mode="keyword")


def places(project, name):
    return refresh.using(project.store, [], lambda index: locate(index, name))


def twin(project, name, word):
    ending = f"Then {word} is told. " * 40
    return project.write(f"memory/{name}.md", f"# Deploy\n{OPENING}\n\n{ending}\n")


def test_a_rewound_turn_is_flagged_and_never_used_unasked(project):
    gone = turn(project, "Move the session cache to memcached", "Moved it.", rewound="1")
    kept = turn(project, "Move the session cache to valkey", "Moved it.")
    flags = {hit.id: hit.flags for hit in found(project, "session cache")}
    assert flags == {gone: ["rewound"], kept: []}
    assert "rewound" in project.run("search", "memcached", "--mode", "keyword").stdout
    assert "rewound" in project.run("expand", gone).stdout
    assert "rewound" not in project.run("expand", kept).stdout
    assert pointed(project, "move the session cache to memcached").ids == [kept]
    assert list(material.load(project.store, Filter())) == [kept]
    assert list(material.load(project.store, Filter(), [gone, kept])) == [kept]
    turn(project, "Try memcached after all", "Tried it.", rewound="1")
    assert "valkey" in project.memory.wake_up()
    assert "memcached" not in project.memory.wake_up()


@pytest.mark.parametrize("check", ["passed", "failed"])
def test_expand_shows_the_last_check(project, check):
    name = turn(project, "Fix the cart", "Fixed.", check=check)
    assert f" · last check {check} · " in project.run("expand", name).stdout


def test_the_hashes_of_an_entrys_earlier_text_still_resolve(project):
    name = turn(project, "Which mascot?", "A heron.")
    (old,) = found(project, "heron")
    (project.root / "memory/2026-03-20.md").unlink()
    turn(project, "Which mascot?", "An egret.", formerly=f"{'0' * 16},{old.chunk_hash}")
    expanded = project.memory.expand(old.chunk_hash)
    assert expanded["id"] == name
    assert "An egret." in expanded["content"]


@pytest.mark.parametrize("newer", ["2026-03-20.a.md", "2026-03-20.z.md"])
def test_the_highest_revision_is_the_entry(project, newer):
    name = turn(project, "Which mascot?", "A heron.", file="2026-03-20.m.md", revision="9")
    (old,) = found(project, "mascot")
    turn(project, "Which mascot?", "An egret.", file=newer, revision="10")
    assert ["egret" in hit.content for hit in found(project, "mascot")] == [True]
    assert not [hit for hit in project.memory.search("heron") if "heron" in hit.content]
    for text in (
        project.memory.expand(name)["content"],
        project.memory.expand(old.chunk_hash)["content"],
        project.memory.wake_up(),
        material.load(project.store, Filter())[name].reply,
    ):
        assert "egret" in text
        assert "heron" not in text
    assert [place.source.file.name for place in places(project, name)] == [newer, "2026-03-20.m.md"]
    (project.root / "memory" / newer).unlink()
    assert found(project, "mascot") == [old]


def test_twins_are_two_hits_and_each_id_leads_to_its_own(project):
    twin(project, "a", "walnut")
    assert [hit.id for hit in found(project, "deploys")] == [SHARED_ID]
    twin(project, "b", "pecan")
    hits = found(project, "deploys weekdays")
    assert len({hit.id for hit in hits}) == 2
    for hit in hits:
        for name in (hit.id, hit.chunk_hash):
            assert [place.source.name for place in places(project, name)] == [hit.source]
    assert len(places(project, SHARED_ID)) == 1


def test_a_plain_copy_is_one_entry_in_two_places(project):
    twin(project, "a", "walnut")
    twin(project, "b", "walnut")
    assert [hit.id for hit in found(project, "walnut")] == [SHARED_ID]
    assert len(places(project, SHARED_ID)) == 2


def test_a_tombstone_hides_its_own_text_and_not_a_twin_that_comes_later(project):
    path = twin(project, "a", "walnut")
    (place,) = places(project, SHARED_ID)
    tombstones.add(project.store, place.tombstone)
    other = twin(project, "b", "pecan")
    assert [hit.source for hit in found(project, "deploys")] == ["memory/b.md"]
    sections = [*journal.read(path), *journal.read(other)]
    hidden = [chunks.is_forgotten(section, 1000, {place.tombstone}) for section in sections]
    assert hidden == [True, False]


def test_a_tombstone_of_format_1_hides_what_it_hid(project):
    twin(project, "a", "walnut")
    twin(project, "b", "pecan")
    assert len(found(project, "deploys")) == 2
    tombstones.add(project.store, SHARED_ID)
    assert found(project, "deploys") == []
    with pytest.raises(DaybookError, match="was forgotten"):
        project.memory.expand(SHARED_ID)


def test_a_twins_id_outlives_the_other_twin(project):
    first = twin(project, "a", "walnut")
    twin(project, "b", "pecan")
    (hit,) = found(project, "pecan")
    successor = fact(project, "Nobody is told.", replaces=hit.id)
    assert found(project, "walnut")[0].superseded_by == ""
    first.unlink()
    expanded = project.memory.expand(hit.id)
    assert (expanded["source"], expanded["superseded_by"]) == ("memory/b.md", successor)
