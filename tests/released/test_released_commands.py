"""The commands, flags, exit codes, JSON fields and settings of commit 0a6c66e."""

import json
import re
import sys

import pytest
from helpers import BOOT, ROOT, Project
from release import fields, recorded, words

pytestmark = pytest.mark.slow
INTERFACE, NAMES = recorded("interface"), recorded("stores")["names"]
COMMANDS, SETTINGS = INTERFACE["commands"], INTERFACE["settings"]
del SETTINGS["share"]  # a command, as the changelog says
COMMANDS["config list"]["fields"].remove(".share: bool")
VERBS = sorted({command.split()[0] for command in COMMANDS})
CHOICES = {
    "search.fusion": ["context", "rrf", "weighted"],
    "embedding.provider": ["local", "openai", "none"],
    "embedding.pooling": ["mean", "cls"],
    "llm.provider": ["none", "claude-code", "codex", "opencode", "openclaw", "openai"],
    "llm.billing": ["login", "api-key"],
}
PROJECT_SETTINGS = {
    "enabled": False,
    "sources": ["docs/*.md"],
    "recall.auto": False,
    "search.fusion": "rrf",
    "search.keyword_weight": 0.5,
    "search.dense_weight": 0.5,
    "index.chunk_size": 500,
    "skills.min_conversations": 2,
}


@pytest.fixture
def plain(home, monkeypatch):
    """A project in which nothing is set."""
    monkeypatch.delenv("DAYBOOK_EMBEDDING_PROVIDER")
    monkeypatch.delenv("DAYBOOK_INDEX_BACKGROUND")
    return Project(home / "plain")


def variable(key):
    return f"DAYBOOK_{key.upper().replace('.', '_')}"


def other_value(key):
    default = SETTINGS[key]
    if key in CHOICES:
        return CHOICES[key][1]
    if isinstance(default, bool):
        return not default
    if isinstance(default, list):
        return ["a.md", "b.md"]
    if isinstance(default, str):
        return "other"
    return default + 1


def as_typed(value):
    return ",".join(value) if isinstance(value, list) else str(value).lower()


def as_toml(values):
    return "".join(f"{key} = {json.dumps(value)}\n" for key, value in values.items())


def assert_in_force(values, project, **env):
    now = project.json("config", "list", **env)
    # By repr, because True == 1 == 1.0.
    assert {key: repr(now[key]) for key in values} == {key: repr(values[key]) for key in values}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_keeps_its_flags_its_exit_code_and_its_fields(shop, command):
    """Each runs as its own script, which is all that `daybook VERB` does with it."""
    old = COMMANDS[command]
    verb, *rest = words(command, NAMES)
    script = ROOT / "scripts" / f"{verb.replace('-', '_')}.py"
    done = shop.process([sys.executable, script, *rest, "--json"], "Say hello.")
    assert done.returncode == old["code"], done.stderr
    assert not re.search("Traceback|usage:", done.stderr)
    new = fields(json.loads(done.stdout)) if done.stdout else set()
    assert not set(old["fields"]) - new


@pytest.mark.parametrize("verb", VERBS)
def test_the_launcher_knows_each_command_with_the_common_flags(plain, verb):
    offered = set(re.findall(r"-[\w-]+", plain.run(verb, "--help").stdout))
    assert offered >= {"--project", "-j", "--json", "--json-output"}


def test_the_common_flags_work_in_each_place(shop, old_home):
    outside = Project(old_home / "outside")
    for command in (
        ("--project", shop.path, "config", "get", "sources", "-j"),
        ("config", "--project", shop.path, "--json-output", "get", "sources"),
        ("config", "get", "sources", "--project", shop.path, "--json"),
    ):
        assert json.loads(outside.run(*command).stdout) == ["docs/*.md"]


def test_version_help_and_wrong_use(plain):
    assert re.fullmatch(r"daybook \d+\.\d+\S*\n", plain.run("--version").stdout)
    module = plain.process([sys.executable, "-m", "daybook", "-h"], PYTHONPATH=str(ROOT / "lib"))
    assert set(VERBS) <= set(module.stdout.split())
    assert plain.run("help").stdout == module.stdout
    for command in ([], ["no-such-command"], ["search"], ["list", "--project", "missing"]):
        done = plain.process([sys.executable, BOOT, *command])
        assert (done.returncode, done.stdout) == (2, "")


def test_every_setting_keeps_its_default_and_its_type(plain):
    assert_in_force(SETTINGS, plain)


def test_every_setting_keeps_its_variable(plain):
    values = {key: other_value(key) for key in SETTINGS}
    assert_in_force(values, plain, **{variable(key): as_typed(values[key]) for key in values})


def test_every_setting_is_read_from_the_users_table_for_a_project(plain, home):
    values = {key: other_value(key) for key in SETTINGS}
    table = f"[projects.{json.dumps(str(plain.path))}]\n{as_toml(values)}"
    Project(home).write(".config/daybook/config.toml", table)
    assert_in_force(values, plain)


def test_a_projects_file_sets_what_it_could_and_no_address(plain):
    plain.write(".memsearch/config.toml", as_toml(PROJECT_SETTINGS | {"llm.base_url": "other"}))
    assert_in_force(PROJECT_SETTINGS | {"llm.base_url": ""}, plain)


@pytest.mark.parametrize("position", range(max(map(len, CHOICES.values()))))
def test_every_choice_is_still_allowed(plain, position):
    values = {key: choices[position % len(choices)] for key, choices in CHOICES.items()}
    assert_in_force(values, plain, **{variable(key): value for key, value in values.items()})


def test_the_variables_that_are_no_setting(plain, home):
    assert_in_force({"enabled": False}, plain, DAYBOOK_DISABLE="1")
    plain.run("remember", "Kept elsewhere.", MEMSEARCH_DIR=str(home / "elsewhere"))
    (journal,) = home.glob("elsewhere/memory/*.md")
    assert "Kept elsewhere." in journal.read_text()
