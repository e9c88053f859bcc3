"""`setup` and `uninstall` where daybook is already installed: past conversations, and wiring."""

import json
import re

import pytest
from helpers import ROOT, Project, holding
from released import release

from daybook import hosts
from daybook.hosts.wiring import Change, Plan
from daybook.install import changes, record

pytestmark = pytest.mark.slow
THEIRS = """{
\t"model": "opus",
\t"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}
}
"""
HOSTS = ["--host", "claude-code", "--host", "codex", "--host", "opencode", "--host", "openclaw"]


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture(autouse=True)
def keywords_only(home, monkeypatch):
    """Else each self-check would load the model."""
    monkeypatch.setenv("DAYBOOK_EMBEDDING_PROVIDER", "none")


@pytest.fixture
def past(project, home):
    """Conversations in two projects, and in a folder that is gone."""
    blog, gone = Project(home / "blog"), Project(home / "gone")
    project.chat().ask("Why is the cart total wrong?").say("It added 1.")
    project.chat().ask("Round the invoices").say("Rounded.")
    gone.chat().ask("Hello").say("Hi.")
    gone.path.rmdir()
    latest = blog.chat()
    latest.at = "2026-03-21T09:00:00Z"
    latest.ask("Add an Atom feed to the blog").say("The feed is at /atom.xml.")
    return blog


def test_at_a_terminal_past_conversations_are_imported_and_the_latest_work_shown(project, past):
    text = project.typed("y", "setup").stdout
    assert "Found 3 past conversations in 2 projects." in text
    assert "1  more are left out" in text
    assert re.search(r"(?s)latest work was in ~/blog.*Add an Atom feed.*/atom.xml", text)
    assert (len(project.entries()), len(past.entries())) == (2, 1)


def test_nothing_is_imported_without_a_persons_yes(project, past):
    assert "`daybook import --all` loads them" in project.typed("", "setup").stdout
    report = project.json("setup", "--project", project.path, given="y\n")
    assert report["past"] == {"conversations": 2, "projects": 1}
    assert not project.root.exists()
    assert not past.root.exists()


def test_setup_twice_beside_other_settings_then_uninstall_leaves_no_trace(project, home):
    for name in (".claude/settings.json", ".codex/hooks.json"):
        Project(home).write(name, THEIRS)
    before = contents(home)
    assert "updated ~/.claude/settings.json" in project.run("setup", *HOSTS).stdout
    once = contents(home)
    assert project.run("setup", *HOSTS).stdout.count("nothing to change") == 5
    assert contents(home) == once
    assert len(json.loads(once[home / ".claude/settings.json"])["hooks"]["Stop"]) == 2
    states = project.json("status")["hosts"]
    assert {states[name] for name in HOSTS[1::2]} == {"wired"}
    project.run("uninstall")
    assert {path: data for path, data in contents(home).items() if data or path in before} == before


def test_a_key_in_the_hosts_settings_is_not_copied(project, home):
    text = '{"env":   {"ANTHROPIC_API_KEY": "dummy-key"}}'
    settings = Project(home).write(".claude/settings.json", text)
    project.run("setup", "--host", "claude-code")
    assert holding("dummy-key", home) + holding(b"dummy-key".hex(), home) == [settings]
    project.run("uninstall")
    assert settings.read_text() == text


def test_only_reading_is_approved_and_decisions_always_ask(project, home):
    project.run("setup", *HOSTS)
    rules = json.loads((home / ".claude/settings.json").read_text())["permissions"]

    def verbs(kind):
        return set(re.findall(r"Bash\(daybook (.+) \*\)", "\n".join(rules[kind])))

    reading = {"search", "expand", "transcript", "resume", "log", "why", "wake-up"}
    assert verbs("allow") == reading | {"status", "list", "path", "lessons", "remember --quote"}
    assert verbs("ask") >= {"skills install", "notes accept", "lessons keep", "lessons drop"}
    assert "allow" not in (home / ".codex/rules/daybook.rules").read_text()
    stop = json.loads((home / ".codex/hooks.json").read_text())["hooks"]["Stop"]
    # Any change to this entry ends the host's trust in it.
    command = f"{home}/.local/share/daybook/bin/daybook hook stop --host codex || exit 0"
    assert stop == [{"hooks": [{"type": "command", "command": command, "timeout": 30}]}]


@pytest.mark.parametrize(
    ("command", "decision"),
    [
        ('daybook search "why; really?" -k 3', "allow"),
        ("daybook search x; make", None),
        ('daybook search "$(make)"', None),
        ("daybook search x > file", None),
        ("daybook remember x", None),
        ("daybook --project . skills install a --path b --yes", "ask"),
    ],
)
def test_the_plugin_approves_only_a_plain_read(command, decision):
    answer = json.loads(
        hosts.get("claude-code").approve({"tool_input": {"command": command}}) or "{}"
    )
    assert answer.get("hookSpecificOutput", {}).get("permissionDecision") == decision


def test_uninstall_keeps_what_changed_since(project, home):
    project.run("setup", "--host", "claude-code")
    settings = home / ".claude/settings.json"
    skill = home / ".claude/skills/memory-recall/SKILL.md"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"model": "opus"}))
    skill.write_text("Mine now.")
    assert "which was edited" in project.run("uninstall").stdout
    assert json.loads(settings.read_text()) == {"model": "opus"}
    assert skill.read_text() == "Mine now."


@pytest.mark.parametrize("before", ['"builtin"', "null"])
def test_a_replaced_value_and_a_comment_come_back_through_the_saved_record(home, before):
    text = f'{{\n  // mine\n  "slots": {{"memory": {before}}},\n}}\n'
    settings = Project(home).write("host.json", text)
    plan = Plan({}, settings, assign=(Change(("slots", "memory"), "daybook"),), json5=True)
    installed = record.Installed()
    changes.apply(plan, installed, [])
    record.save({"host": installed})
    assert settings.read_text() == '{\n  // mine\n  "slots": {\n    "memory": "daybook"\n  }\n}\n'
    changes.undo(record.load()["host"], [])
    assert settings.read_text() == text


def test_a_record_that_names_no_dialect_is_undone_in_settings_with_comments(home):
    settings = Project(home).write("host.json", '{/* new */ "paths": ["theirs", "ours"]}')
    edits = {"made": [], "appended": [[["paths"], "ours"]], "assigned": []}
    saved = {"files": {}, "folders": [], "settings": edits | {"path": str(settings), "layout": ""}}
    Project(record.path().parent).write(record.path().name, json.dumps({"host": saved}))
    changes.undo(record.load()["host"], [])
    assert settings.read_text() == '{ /* new */\n  "paths": [\n    "theirs"\n  ]\n}\n'


def test_what_was_written_before_a_failure_can_be_undone(home):
    Project(home).write("in the way", "a file")
    plan = Plan({home / "new/skill.md": "ours", home / "in the way/skill.md": "ours"})
    installed = record.Installed()
    with pytest.raises(OSError, match="in the way"):
        changes.apply(plan, installed, [])
    assert (home / "new/skill.md").exists()
    changes.undo(installed, [])
    assert [path.name for path in home.iterdir()] == ["in the way"]


def test_one_project_can_be_wired_without_git_seeing_it(project, home):
    project.run("setup", *HOSTS[:6], "--project", project.path)
    assert (project.path / ".claude/settings.local.json").exists()
    assert not (home / ".claude").exists()
    assert project.git("status", "--short") == ""
    project.run("uninstall", "--project", project.path)
    assert sorted(path.name for path in project.path.iterdir()) == [".git", "src"]


def test_broken_host_settings_are_left_alone_and_the_other_hosts_wired(project, home):
    settings = Project(home).write(".claude/settings.json", "{oops")
    assert "is not valid JSON" in project.run("setup", *HOSTS[:4], code=1).stderr
    assert settings.read_text() == "{oops"
    assert (home / ".codex/hooks.json").exists()


def test_status_says_when_an_upgrade_still_needs_setup(home):
    release.unpack(home, ROOT)
    shop = Project(home / "shop")
    assert "claude-code lacks some hooks of this release" in shop.run("status").stdout
    shop.run("setup", "--host", "claude-code")
    assert "claude-code lacks" not in shop.run("status").stdout


@pytest.mark.parametrize(
    ("host", "variable"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR"),
        ("codex", "CODEX_HOME"),
        ("copilot", "COPILOT_HOME"),
        ("openclaw", "OPENCLAW_STATE_DIR"),
    ],
)
def test_two_profiles_are_both_wired_and_both_cleared(project, home, host, variable):
    work = {variable: str(home / "work profile")}
    project.run("setup", "--host", host, **work)
    first = contents(home / "work profile")
    assert project.json("status")["hosts"][host] != "wired"
    project.run("setup", "--host", host)
    assert "nothing to change" in project.run("setup", "--host", host, **work).stdout
    assert contents(home / "work profile") == first
    assert [project.json("status", **env)["hosts"][host] for env in ({}, work)] == ["wired"] * 2
    project.run("uninstall", "--host", host)
    assert not (home / "work profile").exists()
    assert not hosts.get(host).home().exists()


def test_antigravity_is_not_taken_for_gemini_cli(project, home):
    (home / ".gemini/antigravity-cli").mkdir(parents=True)
    assert "gemini" not in project.json("setup")["changes"]
    assert project.json("status")["hosts"]["gemini"] == "not found"
    project.write(home / ".gemini/projects.json", "{}")
    assert project.json("status")["hosts"]["gemini"] == "not wired"


OFF = {"config": {"dreaming": {"enabled": False}}}


@pytest.mark.parametrize(
    "plugins",
    [
        {"entries": {"memory-core": OFF}},
        {"entries": {"memory-core": {"enabled": False}}},
        {"slots": {"memory": "none"}},
        {"slots": {"memory": "theirs"}, "entries": {"theirs": OFF}},
        {"entries": {"daybook": OFF}},
    ],
)
def test_openclaws_nightly_rewriting_stays_off(project, home, plugins):
    before = json.dumps({"plugins": plugins})
    path = project.write(home / ".openclaw/openclaw.json", before)
    for _ in range(2):
        project.run("setup", "--host", "openclaw")
        ours = json.loads(path.read_text())["plugins"]["entries"]["daybook"]
        assert (ours["enabled"], ours["config"]) == (True, OFF["config"])
    project.run("uninstall")
    assert path.read_text() == before


def test_another_profile_leaves_a_projects_wiring_alone(project, home):
    project.run("setup", "--host", "claude-code", "--project", project.path)
    project.run("setup", "--host", "claude-code", CLAUDE_CONFIG_DIR=str(home / "work"))
    assert project.json("status")["hosts"]["claude-code"] == "wired"


def test_status_names_a_plugin_of_an_earlier_release(project, home):
    project.run("setup", "--host", "opencode")
    assert project.json("status")["problems"] == []
    records, plugin = record.load(), home / ".config/opencode/plugins/daybook.js"
    plugin.write_text("export const Daybook = async () => ({});")
    records["opencode"].files[plugin] = changes.digest(plugin.read_bytes())
    record.save(records)
    assert "daybook setup --host opencode" in project.json("status")["problems"][0]
