"""A fact or a lesson that names what has gone is marked."""

import pytest
from helpers import Project
from taught import teach

MARK = "gone from this checkout"


def marks(text):
    return [
        line.partition(f"{MARK}: ")[2].partition(")")[0]
        for line in text.split("\n")
        if MARK in line
    ]


@pytest.mark.parametrize("is_committed", [True, False])
def test_a_deleted_file_is_marked_at_once_though_the_readme_names_it(project, is_committed):
    project.write("README.md", "See cart.py.")
    project.memory.remember(
        "Totals are summed in cart.py, e.g. for api.example.com and/or src/new.py."
    )
    for _ in range(2):
        assert marks(project.chat().context("session_start")) == []
    text = (project.path / "src/cart.py").read_text()
    (project.path / "src/cart.py").unlink()
    if is_committed:
        project.commit()
        (noted,) = (project.root / "index").glob("names-*")
        noted.unlink()
    assert marks(project.chat().context("session_start")) == ["cart.py"]
    assert "name-gone:cart.py" in project.memory.search("totals summed")[0].flags
    project.write("src/cart.py", text)
    project.commit()
    assert marks(project.memory.wake_up()) == []


def test_a_symbol_is_marked_once_it_has_gone_and_not_when_it_moves(project):
    project.write("src/tax.py", "def round_vat(): ...")
    project.commit()
    said = "we install with pnpm here, and the lockfile goes through round_vat"
    teach(project, said, text="The lockfile goes through round_vat.", scope="topic")
    project.git("mv", "src/tax.py", "src/vat.py")
    told = project.chat().recall("Install it and update the lockfile")
    assert ("round_vat" in told, marks(told)) == (True, [])
    project.write("src/vat.py", "def round_tax(): ...")
    assert marks(project.chat().recall("Install it and update the lockfile")) == ["round_vat"]


def test_outside_git_a_file_that_was_there_is_marked(home):
    project = Project(home / "plain")
    path = project.write("conf/ports.toml", "")
    project.memory.remember("Ports are set in conf/ports.toml.")
    path.unlink()
    assert marks(project.memory.wake_up()) == ["conf/ports.toml"]
