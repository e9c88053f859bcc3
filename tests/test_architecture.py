"""Imports point down, and nothing but a person's command can reach the skill installer."""

import ast
import re

from helpers import ROOT

from daybook.store.config import SETTINGS

# A module may import its own package and those of earlier rows.
LAYERS = [
    ["errors"],
    ["store"],
    ["hosts", "llm"],
    ["index"],
    ["capture", "install"],
    ["recall", "distil"],
    ["notes"],
    ["memory", "status", "background"],
    ["events", "__init__"],
    ["cli"],
    ["__main__", "hooks", "scripts"],
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names}
MODULES = {
    ".".join(path.relative_to(base).with_suffix("").parts).removesuffix(".__init__"): path
    for base, pattern in (
        (ROOT / "lib/daybook", "**/*.py"),
        (ROOT, "hooks/*.py"),
        (ROOT, "scripts/*.py"),
    )
    for path in base.glob(pattern)
}


def imports(name):
    """Our own modules that this one imports, at its top or inside a function."""
    found = set()
    for node in ast.walk(ast.parse(MODULES[name].read_text())):
        if isinstance(node, ast.ImportFrom):
            found |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
        elif isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
    return {
        name.removeprefix("daybook.") for name in found if name.startswith("daybook.")
    } & MODULES.keys()


def reachable(names):
    more = set(names).union(*map(imports, names))
    return more if more == set(names) else reachable(more)


def test_imports_point_down():
    pairs = {(name.split(".")[0], used.split(".")[0]) for name in MODULES for used in imports(name)}
    assert ("recall", "index") in pairs
    assert not [
        (upper, lower) for upper, lower in pairs if upper != lower and LEVEL[lower] >= LEVEL[upper]
    ]


def test_mining_and_the_hooks_cannot_import_the_skill_installer():
    seen = reachable([name for name in MODULES if name.startswith("hooks.")])
    assert "distil.mining" in seen
    assert "distil.install" not in seen
    assert [name for name in MODULES if "distil.install" in imports(name)] == ["scripts.skills"]


def test_the_reference_lists_every_setting():
    listed = re.findall(r"`([\w.]+)`", (ROOT / "docs/reference.md").read_text())
    assert not SETTINGS.keys() - set(listed)
