"""Mining, reviewing and installing skill candidates."""

import json

import frontmatter
import pytest
from helpers import ROOT, wait_for

from daybook.skills import skill_file
from daybook.store import copies

STEPS = ["./scripts/bump.sh <version>", "npm run build", "npm publish --tag next"]


def release(project, version, failed=False):
    chat = project.chat().ask(f"Release {version}").bash("ls")
    chat.bash(f"./scripts/bump.sh {version}", failed=failed).bash("git status")
    chat.bash("npm run build 2>&1 | tail -5", failed=failed).bash("cat package.json")
    chat.bash("npm publish --tag next", failed=failed).stop("Released.")


@pytest.fixture
def released(project):
    for version in ("1.0.0", "1.1.0", "2.0.0"):
        release(project, version)


def add(project, body="Ship it.", name="ship", code=0):
    flags = ("--name", name, "--description", "Ships.", "--body-file", "-")
    return project.run("skills", "add", *flags, given=body, code=code)


def install(project, *flags, code=0):
    return project.run("skills", "install", "ship", "--path", ".claude/skills", *flags, code=code)


def test_a_workflow_is_mined_with_its_parameter_and_its_evidence(project, released, home):
    (found,) = project.json("skills", "mine")
    assert found["commands"] == STEPS
    assert sorted(found["sources"]) == sorted(entry.anchor.id for entry in project.entries())
    (path,) = project.path.rglob("SKILL.md")  # inert: no skills folder has it
    assert path == project.root / "skill-candidates" / found["name"] / "SKILL.md"
    assert frontmatter.load(path)["name"] == found["name"]
    assert "\n".join(STEPS) in path.read_text()
    assert project.json("skills", "mine") == []
    assert "1 skill candidate" in project.chat().fire("session_start")["systemMessage"]


def test_it_must_have_succeeded_in_enough_conversations(project):
    for version in ("1.0.0", "1.1.0"):
        release(project, version)
    release(project, "2.0.0", failed=True)
    assert project.json("skills", "mine") == []
    assert len(project.json("skills", "mine", "--min-conversations", 2)) == 1


def test_a_turn_that_was_taken_back_is_no_evidence(project, released):
    store = project.store
    file = copies.names(store)[0]
    (turn,) = copies.read(store, file)
    with store.writing():
        copies.replace(store, file, [turn._replace(rewound=True)])
    assert project.json("skills", "mine") == []
    add(project, "```sh\nnpm publish --tag next\n```")
    sources = project.json("skills", "status", "ship")["sources"]
    assert len(sources) == 2
    assert turn.id not in sources


def test_a_record_keeps_what_another_tool_wrote(project):
    theirs = {"status": "candidate", "score": {"a": [1.5]}, "occurrences": "many", "reason": None}
    project.write(".memsearch/skill-candidates/ship/SKILL.md", "Ship it.\n")
    path = project.write(".memsearch/skill-candidates/ship/meta.json", json.dumps(theirs))
    assert project.json("skills", "list")[0].items() >= theirs.items()
    project.run("skills", "reject", "ship")
    assert json.loads(path.read_text()) == theirs
    ours = json.loads((project.root / "skill-candidates/ship/meta.json").read_text())
    assert ours.items() >= (theirs | {"status": "rejected"}).items()


def test_a_rarer_variant_does_not_displace_a_candidate(project, released):
    (found,) = project.json("skills", "mine")
    variant = ("./scripts/bump.sh 4.0.0", "npm run build", "npm publish", "./tweet", "./nap")
    project.chat().turn("Release", "Done.", *variant)
    project.run("skills", "mine", "--min-conversations", 1)
    assert project.json("skills", "status", found["name"])["commands"] == STEPS


def test_a_rejected_candidate_is_not_proposed_again(project, released):
    project.run("skills", "reject", project.json("skills", "mine")[0]["name"])
    release(project, "3.0.0")
    assert project.json("skills", "mine") == project.json("skills", "status") == []


def test_background_mining_is_off_until_it_is_turned_on(project, released):
    project.run("background", project.path)
    assert project.json("skills", "list") == []
    project.run("config", "set", "skills.background", "true")
    start = json.dumps({"session_id": "s", "cwd": str(project.path)})
    project.run("hook", "session_start", given=start)  # on the Python that has the packages
    wait_for(lambda: project.json("skills", "list"))


def test_a_command_that_never_ran_is_marked_unverified(project):
    project.chat().turn("Deploy", "Deployed.", "./ship --ring amber")
    add(project, "```sh\n./ship --ring <ring>\nmake deploy\n```")
    found = project.json("skills", "status", "ship")
    assert found["text"].split("## Unverified")[1].split()[-2:] == ["make", "deploy"]
    assert "./ship" not in found["text"].split("## Unverified")[1]
    assert found["sources"] == [project.entries()[0].anchor.id]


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
