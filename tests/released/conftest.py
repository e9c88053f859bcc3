"""These tests know daybook only from outside: its processes, its files and its public API."""

import pytest
import release
from helpers import ROOT, Project


@pytest.fixture(autouse=True)
def keywords_only(home, monkeypatch):
    monkeypatch.setenv("DAYBOOK_EMBEDDING_PROVIDER", "none")


@pytest.fixture
def old_home(home):
    release.unpack(home, ROOT)
    return home


@pytest.fixture
def shop(old_home):
    return Project(old_home / "shop")
