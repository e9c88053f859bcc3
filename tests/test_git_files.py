"""What daybook reads from git's own files agrees with git."""

import subprocess

import pytest
from helpers import Project

from daybook.store import git

TRACKED = (".memsearch/memory/a.md", ".memsearch/memory", ".MemSearch", "app/.memsearch/b.md")
UNTRACKED = (".memsearch/b.md", ".memsearch/state/format", ".memsearch/memory/a", ".mem", "b.md")
FORMS = {
    "plain": [],
    "extended flags": ["update-index", "--skip-worktree", ".memsearch/memory/a.md"],
    "untracked cache": ["-c", "core.untrackedCache=true", "status"],
    "version 4": ["update-index", "--index-version", "4"],
    "split": ["update-index", "--split-index"],
}


@pytest.mark.parametrize("hashes", ["sha1", "sha256"])
@pytest.mark.parametrize("form", FORMS)
def test_the_index_says_what_is_tracked(home, monkeypatch, form, hashes):
    project = Project(home / "shop")
    project.git("init", "-q", f"--object-format={hashes}")
    project.write(".memsearch/memory/a.md", "A.")
    project.write("app/.memsearch/b.md", "B.")
    (project.path / "link").symlink_to("app")
    project.commit()
    project.write(".memsearch/b.md", "Not added.")
    project.write("staged.md", "Staged.")
    project.git("add", "staged.md")
    if FORMS[form]:
        project.git(*FORMS[form])
    if form not in ("version 4", "split"):
        monkeypatch.delattr(subprocess, "run")
    repository = git.at(project.path)
    assert all(map(repository.tracks, (*TRACKED, "staged.md", "link/.memsearch/b.md")))
    assert not any(map(repository.tracks, UNTRACKED))
    assert repository.has_lately_stored(b"Staged.")
    assert not repository.has_lately_stored(b"Not added.")


def test_a_folder_in_the_tree_cache_is_no_entry(project):
    """There a name follows a count and a line end, which can look like its length."""
    project.write(".memsearch/memory/a.md", "A.")
    project.write(".a/b", "")
    project.commit()
    for folder in (".a", "src", ".memsearch/memory"):  # an unchanged one would end with its hash
        project.write(f"{folder}/c", "")
    project.git("add", "-A")
    assert b"0\n.memsearch\0" in (project.path / ".git/index").read_bytes()
    assert not git.at(project.path).tracks(".memsearch/state/format")
