"""What commit 7bec248 stored opens whole, in every kind of store that it wrote."""

import shutil

import pytest
import release
from helpers import ROOT, Project
from release import FORMAT_2, known_part, recorded

from daybook import Memory

STORES = recorded("stores", FORMAT_2)
PROJECTS, NAMES = STORES["projects"], STORES["names"]
_PLACE = ("source", "start_line", "end_line", "chunk_hash")


@pytest.fixture(autouse=True)
def released(home):
    release.unpack(home, ROOT, FORMAT_2)


def assert_whole(project):
    memory, given = Memory(project.path), PROJECTS[project.path.name]
    for name, entry_id in (given["chunks"] | {name: name for name in given["entries"]}).items():
        old = {key: value for key, value in given["entries"][entry_id].items() if key not in _PLACE}
        assert known_part(memory.expand(name), old) == old, name
    turns = {entry_id: memory.transcript(entry_id)["turns"] for entry_id in given["transcripts"]}
    assert known_part(turns, given["transcripts"]) == given["transcripts"]


@pytest.mark.parametrize("name", PROJECTS)
def test_every_id_gives_the_same_entry_and_transcript(home, name):
    shutil.rmtree(home / ".claude")
    assert_whole(Project(home / name))
