"""The manual against the code: the reference's tables, and every command and link in it."""

import inspect
import re
import shlex
from functools import cache

import pytest
from helpers import ROOT, Project

from daybook import Hit, Memory, cli, hosts
from daybook.hosts.memory_tools import TOOLS
from daybook.store import settings

pytestmark = pytest.mark.quick
PAGES = [ROOT / name for name in ("README.md", "CHANGELOG.md", "evaluation/README.md")]
PAGES += sorted(ROOT.glob("docs/*.md"))
REFERENCE = (ROOT / "docs/reference.md").read_text()
VERBS = [verb for verbs in cli.VERBS.values() for verb in verbs]
COMMON_FLAGS = {"--help", "--project", "--json", "--json-output"}
FLAG = r"--[a-z][\w-]*"


def table(first_heading):
    """Its rows, each as a list of cells."""
    text = REFERENCE.partition(f"\n| {first_heading} |")[2].partition("\n\n")[0]
    rows = [re.split(r"(?<!\\)\|", line)[1:-1] for line in text.split("\n")[2:]]
    return [[cell.strip() for cell in row] for row in rows]


def names_in(cell):
    return re.findall("`([^`]+)`", cell)


@cache
def offered(verb):
    """Its actions, and its flags with theirs."""

    def help_of(*words):
        return Project(ROOT).run(*words, "--help").stdout

    text = help_of(verb)
    actions = re.findall(r"(?m)^    ([a-z]+)(?: {2}|$)", text) if "ACTION ..." in text else []
    texts = [text, *(help_of(verb, action) for action in actions)]
    options = (re.findall(r"(?m)^  (-.*?)(?: {2}|$)", each) for each in texts)
    flags = {flag for found in options for flag in re.findall(FLAG, " ".join(found))}
    return set(actions), flags


def test_the_reference_has_each_command_with_just_its_actions_and_flags():
    usages = {row[0].strip("`").split()[0]: row[0] for row in table("Command")}
    assert sorted(usages) == sorted(VERBS)
    for verb, usage in usages.items():
        actions, flags = offered(verb)
        assert set(re.findall(FLAG, usage)) == flags - COMMON_FLAGS, verb
        assert not actions or set(usage.strip("`").split()[1].split("\\|")) == actions, verb


def test_it_has_each_setting_with_its_default_and_whether_a_team_may_set_it():
    def shown(value):
        return str(value).lower() if isinstance(value, bool) else str(value or "")

    listed = {
        key: (default, team == "✓")
        for keys, default, team, _ in table("Setting")
        for key in names_in(keys)
    }
    defaults = settings.DEFAULTS.items()
    assert listed == {key: (shown(value), key in settings.HARMLESS) for key, value in defaults}


def test_it_has_each_method_field_tool_and_host():
    def parameters(method):
        return [name for name in inspect.signature(method).parameters if name != "self"]

    calls = (re.findall(r"\w+", call) for row in table("Method") for call in names_in(row[0]))
    methods = inspect.getmembers(Memory, inspect.isfunction)
    public = {name: parameters(method) for name, method in methods if not name.startswith("_")}
    assert {name: given for name, *given in calls} == public
    fields = [name for row in table("A hit's field") for name in names_in(row[0])]
    assert sorted(fields) == sorted(Hit._fields)
    assert sorted(set(re.findall(r"`(memory_\w+)`", REFERENCE))) == sorted(TOOLS)
    assert sorted(row[0].strip("`") for row in table("`--host`")) == sorted(hosts.NAMES)


def test_each_command_that_a_page_gives_exists():
    text = "\n".join(page.read_text() for page in PAGES if page.name != "CHANGELOG.md")
    lines = re.findall(r"(?m)(?:`|^\$ |^(?=daybook .* #))daybook ([a-z][^`#\n]*)", text)
    assert len(lines) > 50
    for verb, *words in map(shlex.split, lines):
        if verb not in ("hook", "elsewhere"):
            assert {word for word in words if re.fullmatch(FLAG, word)} <= offered(verb)[1], words


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_each_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
