"""One host's own memory is told in the others."""

import re

import pytest
from helpers import NOTES

FACT = "The staging deploy needs the walnut VPN."


@pytest.fixture(autouse=True)
def claudes_memory(project, home):
    project.day("2026-01-05", *NOTES)
    folder = home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project.path)) / "memory"
    project.write(folder / "MEMORY.md", "- [Staging](staging.md) — needs the walnut VPN\n")
    project.write(folder / "staging.md", f"---\nname: staging\n---\n{FACT}\n")
    project.write(folder / "skills/draft.md", "An unapproved heron draft.\n")


def test_another_host_is_told_once(project):
    chat, codex = project.chat(), ("--host", "codex")
    woken = chat.context("session_start", flags=codex)
    assert (woken.count("walnut"), FACT in woken, "heron" in woken) == (1, True, False)
    assert chat.context("user_prompt", flags=codex, prompt="Does staging deploy need a VPN?") == ""


def test_the_host_that_loads_it_never_is(project):
    for _ in range(2):  # the second takes the quick path
        chat = project.chat()
        told = chat.context("session_start") + chat.recall("Does the staging deploy need the VPN?")
        assert "walnut" not in told
    assert project.finds("walnut")
