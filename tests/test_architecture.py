"""The shape of the code: what imports what, and what each layer may know."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from helpers import ROOT

from daybook import hosts
from daybook.store import settings

pytestmark = pytest.mark.quick

# A module may import its own package and those of earlier rows.
LAYERS = [
    ["errors", "wordings"],
    ["common", "shell"],
    ["hosts", "redaction", "git"],
    ["store", "migrate"],
    ["llm"],
    ["index"],
    ["vectors", "capture", "install"],
    ["work", "quiet_hosts"],
    ["search"],
    ["notes", "why", "inject", "arguments", "configure"],
    ["reflect"],
    ["skills"],
    ["erase"],
    ["status", "status_text", "share"],
    ["view"],
    ["api"],
    ["hooks", "__init__"],
    ["cli"],
    ["consent", "serve"],
    ["first_run"],
    ["__main__", "scripts"],
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names}
SOURCES = ((ROOT / "lib/daybook", "**/*.py"), (ROOT, "hooks/*.py"), (ROOT, "scripts/*.py"))
MODULES = {
    ".".join(path.relative_to(base).with_suffix("").parts).removesuffix(".__init__"): path
    for base, pattern in SOURCES
    for path in base.glob(pattern)
}
TEXTS = {name: path.read_text() for name, path in MODULES.items()}
NODES = {name: list(ast.walk(ast.parse(text))) for name, text in TEXTS.items()}


def imported_names(name):
    """All that a module imports, at its top or inside a function."""
    found = set()
    for node in NODES[name]:
        if isinstance(node, ast.ImportFrom):
            found |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
        elif isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
    return found


def imports(name):
    ours = (found for found in imported_names(name) if found.startswith("daybook."))
    return {found.removeprefix("daybook.") for found in ours} & MODULES.keys()


def reachable(names):
    more = set(names).union(*map(imports, names))
    return more if more == set(names) else reachable(more)


def modules_with(pattern):
    return {name for name, text in TEXTS.items() if re.search(pattern, text)}


def packages(names):
    return {name.split(".")[0] for name in names}


def places(is_wanted):
    return [f"{name}:{node.lineno}" for name in NODES for node in NODES[name] if is_wanted(node)]


def test_imports_point_down():
    pairs = {(name.split(".")[0], used) for name in MODULES for used in packages(imports(name))}
    assert ("search", "index") in pairs
    pairs -= {("store", "migrate"), ("migrate", "store")}  # a store is migrated as it is opened
    assert not [(user, used) for user, used in pairs if user != used and LEVEL[used] >= LEVEL[user]]


def test_mining_and_the_hooks_cannot_import_the_skill_installer():
    seen = reachable(["scripts._boot"])
    assert "skills.mining" in seen
    assert "skills.install" not in seen
    assert [name for name in MODULES if "skills.install" in imports(name)] == ["scripts.skills"]


def test_no_hosts_name_appears_outside_hosts():
    names = [word for host in hosts.every() for word in (host.name, host.program)]
    names.remove("cursor")  # a place in a file, or SQLite's, unless it is quoted or a proper name
    naming = modules_with(f"(?i){'|'.join(names)}") | modules_with('"cursor"| Cursor')
    assert packages(naming) == {"hosts"}


def test_no_sql_stands_outside_the_index_and_the_hosts_readers():
    statement = r"\b(SELECT .*\bFROM|INSERT (OR \w+ )?INTO|DELETE FROM|UPDATE \w+ SET|PRAGMA)\b"
    with_sql = packages(modules_with(statement)) - {"redaction"}  # it recognises users' SQL
    assert with_sql == {"index", "vectors", "hosts"}
    assert packages(name for name in MODULES if "sqlite3" in imported_names(name)) == {
        "index",
        "hosts",
    }
    assert packages(modules_with(r"\.execute(many|script)?\(")) <= {"index", "hosts"}


def test_one_module_knows_the_labels():
    label = r"""["'](- |\\n- )?(User( added| answered| refused)?|Agent|Edited|Ran|Progress): """
    assert not modules_with(label)
    assert modules_with(r"- \{\w+\.label\}") == {"store.bullets"}
    assert modules_with(r'= "Edited"') == {"store.bullets"}


def test_no_field_of_a_record_is_an_untyped_dict():
    classes = [node for nodes in NODES.values() for node in nodes if isinstance(node, ast.ClassDef)]
    fields = {
        f"{node.name}.{field.target.id}": ast.unparse(field.annotation)
        for node in classes
        for field in node.body
        if isinstance(field, ast.AnnAssign)
    }
    untyped = {name for name, kind in fields.items() if re.search(r"\[str, (Any|object)\]", kind)}
    passing_by = {"Contents.entries", "Contents.health", "Meta.stored", "Skill.others"}
    assert untyped == passing_by


def test_each_of_the_five_types_is_defined_once():
    defined = [n.name for nodes in NODES.values() for n in nodes if isinstance(n, ast.ClassDef)]
    assert [defined.count(name) for name in ("Turn", "Entry", "Finding", "Query", "Hit")] == [1] * 5


@pytest.mark.parametrize(
    ("sign", "homes"),
    [
        (r"st_mtime_ns(?!\))", {"common.stamps"}),
        (r'"master"', {"git.branches"}),
        (r'\["git", "--', {"git"}),
        (r'"&&"', {"shell"}),
        (r"\(\?<=\[\.\?!", {"common.sentences"}),
        (r"(?i)from now on\|", {"wordings"}),
    ],
)
def test_each_idea_has_one_home(sign, homes):
    assert modules_with(sign) == homes


def test_each_script_is_thin():
    lengths = {name: text.count("\n") for name, text in TEXTS.items() if "scripts." in name}
    assert max(lengths.values()) < 200
    assert sum(lengths.values()) < 60 * len(lengths)


def test_no_text_or_list_is_multiplied_by_a_condition():
    def is_condition(node):
        is_bool = isinstance(node, ast.Call) and ast.unparse(node.func) in ("bool", "any", "all")
        is_not = isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not)
        return is_bool or is_not or isinstance(node, ast.Compare | ast.BoolOp)

    def multiplies(node):
        is_product = isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult)
        return is_product and (is_condition(node.left) or is_condition(node.right))

    assert not places(multiplies)


def test_no_conditional_expression_is_nested():
    def is_nested(node):
        conditionals = [inner for inner in ast.walk(node) if isinstance(inner, ast.IfExp)]
        return len(conditionals) > 1

    assert not places(lambda node: isinstance(node, ast.IfExp) and is_nested(node))


def test_every_package_that_is_imported_is_declared():
    def normal(requirement):
        return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")

    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    declared = set(
        map(normal, [*project["dependencies"], *extras["lite"], *extras["mcp"], *extras["openai"]])
    )
    used = packages(found for name in MODULES for found in imported_names(name))
    foreign = used - sys.stdlib_module_names - {"daybook", "_boot", "_hook"}
    providers = packages_distributions()
    assert "yaml" in foreign
    assert not [name for name in foreign if declared.isdisjoint(map(normal, providers[name]))]


def test_every_rule_about_settings_names_a_setting():
    named = {*settings.HARMLESS, *settings.PER_PROJECT, *settings.CHOICES, *settings.LEAST}
    assert named <= settings.DEFAULTS.keys()
