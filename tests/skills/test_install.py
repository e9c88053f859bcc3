"""Keeping a user-only skill from each host's model."""

import json
import tomllib

import frontmatter
import pytest
from routine import add, block, install

from daybook.hosts import comments

DENIED = {"permission": {"skill": {"ship": "deny"}}}


@pytest.fixture
def pushing(project):
    add(project, block("git push"))


def test_each_host_that_reads_the_folder_gets_its_own_guard(project, pushing, home):
    (home / ".gemini").mkdir()
    shown = install(project, code=1).stdout
    assert "ship pushes, so only you should start it" in shown
    assert '+      "ship": "deny"' in shown
    assert "codex" not in shown
    assert project.unknown_to_git() == []
    install(project, "--yes")
    installed = frontmatter.load(project.path / ".claude/skills/ship/SKILL.md")
    assert installed["disable-model-invocation"] is True
    assert json.loads((project.path / "opencode.json").read_text()) == DENIED
    install(project, "--yes", path=".agents/skills")
    policy = project.path / ".agents/skills/ship/agents/openai.yaml"
    assert "allow_implicit_invocation: false" in policy.read_text()
    (rule,) = tomllib.loads((home / ".gemini/policies/daybook-skill-ship.toml").read_text())["rule"]
    assert (rule["argsPattern"], rule["decision"]) == ('"name":"ship"', "ask_user")


def test_the_users_own_skill_gets_a_permission_in_the_hosts_that_they_have(project, pushing, home):
    install(project, "--yes", path=home / ".agents/skills")
    assert not list(home.glob(".config/opencode")) + list(home.glob(".gemini"))
    (home / ".config/opencode").mkdir(parents=True)
    install(project, "--yes", path=home / ".agents/skills")
    assert json.loads((home / ".config/opencode/opencode.json").read_text()) == DENIED


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('"allow"', {"*": "allow", "skill": {"ship": "deny"}}),
        ('{"skill": "ask"}', {"skill": {"*": "ask", "ship": "deny"}}),
        ('{"skill": {"ship": "deny", "*": "allow"}}', {"skill": {"*": "allow", "ship": "deny"}}),
    ],
)
def test_the_rule_comes_last_and_the_rest_of_the_settings_stay(project, pushing, before, after):
    text = f'\ufeff{{\r\n// Mine\r\n"permission": {before}}}'
    path = project.write(".opencode/opencode.jsonc", text)
    install(project, "--yes")
    written = path.read_text(encoding="utf-8-sig")
    assert "// Mine" in written
    assert json.dumps(json.loads(comments.without(written))["permission"]) == json.dumps(after)


@pytest.mark.parametrize(
    "settings", ["{broken", '{"permission": []}', '{"permission": {"skill": {}, "*": "allow"}}']
)
def test_where_the_permission_cannot_be_set_nothing_is_installed(project, pushing, settings):
    path = project.write("opencode.json", settings)
    assert "opencode.json" in install(project, "--yes", code=1).stderr
    assert path.read_text() == settings
    assert not (project.path / ".claude").exists()


def test_a_link_in_the_project_is_not_followed(project, pushing, home):
    (home / "other.json").write_text("{}")
    (project.path / "opencode.json").symlink_to(home / "other.json")
    assert "is a link" in install(project, "--yes", code=1).stderr


def test_a_candidate_without_the_mark_gets_it_when_it_is_installed(project):
    text = f"---\nname: ship\ndescription: Ships.\n---\n\n{block('command rm -rf build')}\n"
    project.keep("skill-candidates/ship/SKILL.md", text)
    install(project, "--yes")
    installed = (project.path / ".claude/skills/ship/SKILL.md").read_text()
    assert "disable-model-invocation: true\n---" in installed
    assert project.json("skills", "list")[0]["state"] == "installed"


def test_a_harmless_skill_is_left_to_the_model_and_one_that_runs_on_loading_is_named(project):
    add(project, "The status: !`git status`")
    assert "as soon as they load" in install(project, "--yes", path=".agents/skills").stdout
    assert project.unknown_to_git() == ["?? .agents/skills/ship/SKILL.md"]
    assert "invocation" not in (project.path / ".agents/skills/ship/SKILL.md").read_text()
