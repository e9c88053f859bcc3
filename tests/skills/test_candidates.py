"""Adding, reviewing and installing skill candidates."""

import json

import frontmatter
import pytest
from helpers import ROOT
from routine import add, install, skill

from daybook.skills import skill_file
from daybook.skills.meta import content_hash


def test_a_whole_file_brings_its_name_and_its_mark_but_no_permission(project):
    more = "disable-model-invocation: true\nallowed-tools: Bash\n"
    project.run("skills", "add", "--body-file", "-", given=skill("Nap.", "nap", more))
    fields = frontmatter.loads(project.json("skills", "status", "nap")["text"]).metadata
    assert fields == {"name": "nap", "description": "Ships it.", "disable-model-invocation": True}
    assert "--name" in project.run("skills", "add", "--body-file", "-", given="Nap.", code=2).stderr


def test_a_mark_that_somebody_chose_stays_in_the_next_version(project):
    add(project, "Mach es live.", "--user-only")
    add(project, "Mach es jetzt live.")
    assert "user-only" in project.run("skills", "list").stdout


def test_rejecting_an_update_of_another_tools_skill_goes_back_to_its_text(project):
    text = skill("First way.", "ship")
    meta = {"status": "installed", "installed_hash": f"sha256:{content_hash(text)[:16]}"}
    project.write(".memsearch/skill-candidates/ship/SKILL.md", text)
    project.write(".memsearch/skill-candidates/ship/meta.json", json.dumps(meta))
    add(project, "Second way.")
    project.run("skills", "reject", "ship")
    found = project.json("skills", "status", "ship")
    assert (found["state"], found["text"]) == ("installed", text)


def test_a_record_keeps_what_another_tool_wrote(project):
    theirs = {"status": "candidate", "score": {"a": [1.5]}, "occurrences": "many", "reason": None}
    project.write(".memsearch/skill-candidates/ship/SKILL.md", "Ship it.\n")
    path = project.write(".memsearch/skill-candidates/ship/meta.json", json.dumps(theirs))
    assert project.json("skills", "list")[0].items() >= theirs.items()
    project.run("skills", "reject", "ship")
    assert json.loads(path.read_text()) == theirs
    ours = json.loads((project.root / "skill-candidates/ship/meta.json").read_text())
    assert ours.items() >= (theirs | {"status": "rejected"}).items()


def test_every_edit_is_a_commit_in_a_repository_of_its_own(project):
    project.env |= {
        "GIT_DIR": str(project.path / ".git"),
        "GIT_INDEX_FILE": str(project.path / ".git/index"),
    }
    add(project, "First way.")
    add(project, "Second way.")
    assert "-First way.\n+Second way." in project.run("skills", "diff", "ship").stdout
    project.run("skills", "revert", "ship")
    found = project.json("skills", "status", "ship")
    assert found["text"].endswith("First way.\n")
    messages = [item["message"] for item in found["history"]]
    assert messages == ["Revert ship", "Revise ship", "Add ship"]
    project.git("add", "-A")
    assert project.git("status", "--short") == ""
    assert project.git("rev-list", "--count", "--all") == "1"


def test_install_needs_a_path_and_a_person(project):
    add(project)
    project.run("skills", "install", "ship", code=2)
    assert "Ship it." in install(project, code=1).stdout
    refused = project.typed("n", "skills", "install", "ship", "--path", ".claude/skills")
    assert refused.returncode == 1
    assert not (project.path / ".claude").exists()
    project.typed("y", "skills", "install", "ship", "--path", ".claude/skills")
    assert frontmatter.load(project.path / ".claude/skills/ship/SKILL.md").content == "Ship it."


def test_a_revision_waits_and_a_hand_edit_is_never_overwritten_unasked(project):
    add(project)
    install(project, "--yes")
    target = project.path / ".claude/skills/ship/SKILL.md"
    add(project, "Ship it twice.")
    assert project.json("skills", "status")[0]["state"] == "update pending"
    assert "twice" not in target.read_text()
    install(project, "--yes")
    target.write_text(target.read_text() + "My own step.\n")
    assert "-My own step." in install(project, "--yes", code=1).stderr
    assert "My own step." in target.read_text()
    install(project, "--yes", "--force")
    assert target.read_text().endswith("twice.\n")


@pytest.mark.parametrize("name", ["部署", "Ship", "../up", "a--b", "a" * 65])
def test_a_bad_name_gets_the_rule(project, name):
    assert "a-z, 0-9 and single hyphens" in add(project, name=name, code=2).stderr


@pytest.mark.parametrize("name", ["memory-recall", "memory-notes", "skill-distil"])
def test_our_own_skills_are_valid_and_run_no_gated_command(name):
    text = (ROOT / "skills" / name / "SKILL.md").read_text()
    skill_file.validate(name, text)
    commands = [line.strip() for line in text.splitlines() if line.strip().startswith("daybook ")]
    assert commands
    for gated in ("skills install", "notes accept", "forget", "redact"):
        assert gated not in "\n".join(commands)
