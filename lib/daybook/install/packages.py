"""The packages, in groups by what they add, so that one without a wheel costs only its own."""

import importlib
import os
import platform
import re
import shlex
import shutil
import sys
import tomllib
from importlib.util import find_spec
from typing import NamedTuple

from daybook.common import files
from daybook.install import environment, watched


class Group(NamedTuple):
    purpose: str
    modules: tuple[str, ...]  # by which to tell that it is there
    names: tuple[str, ...] = ()  # among the project's dependencies
    extra: str = ""


class Lack(NamedTuple):
    group: Group
    cause: str
    fix: str


# It has every dependency that no other group names.
BASICS = Group(
    "`config set`, skills, the notes' history and compressed transcripts",
    ("tomlkit", "git", "frontmatter", "json5", "zstandard"),
)
MEANING = Group(
    "search by meaning",
    ("onnxruntime", "fastembed", "tokenizers", "numpy"),
    ("fastembed", "huggingface-hub", "numpy", "onnxruntime", "rank-bm25", "tokenizers"),
)
ENDINGS = Group("word endings in other languages", ("Stemmer",), ("pystemmer",))
MILVUS = Group("the Milvus client", ("pymilvus",), ("pymilvus",))
LITE = Group("Milvus Lite", ("milvus_lite",), extra="lite")
OPENAI = Group("the OpenAI client", ("openai",), extra="openai")
USUAL = (BASICS, ENDINGS, MEANING, MILVUS)

_PACKAGE_OF = {"git": "GitPython", "frontmatter": "python-frontmatter"}
_PIP_FLAGS = ("--disable-pip-version-check", "--no-input", "--progress-bar=off")
AGAIN = "Run `daybook setup` to try again"
_NO_WHEEL = r"(?is)(no matching distribution|no wheels|no usable wheels|conflicting dep)"
_OFFLINE = r"(?i)connection|failed to fetch|network|timed out|proxy|certificate"
_WHEELS = "ONNX Runtime has wheels for 64-bit Linux with glibc 2.27, macOS 13 and Windows"
_OTHER_PYTHON = f"{_WHEELS}, but not for every Python. Python 3.13 has the most"


def is_there(group: Group) -> bool:
    return all(map(find_spec, group.modules))


def _name(requirement: str) -> str:
    return re.split(r"[^\w.-]", requirement)[0].lower()


def _requirements(group: Group) -> list[str]:
    """Without their markers: a wheel may have come since those were written."""
    listing = files.read(environment.code_folder() / "pyproject.toml").text
    project = tomllib.loads(listing)["project"]
    if group.extra:
        return list(project["optional-dependencies"][group.extra])
    declared = [line.partition(";")[0].strip() for line in project["dependencies"]]
    if group.names:
        return [line for line in declared if _name(line) in group.names]
    named = {name for other in USUAL for name in other.names}
    return [line for line in declared if _name(line) not in named]


def install(groups: list[Group]) -> list[Lack]:
    """Into the private environment, which this process runs in."""
    lacks: list[Lack] = []
    installed: list[str] = []
    for number, group in enumerate(groups):
        wanted = _requirements(group)
        try:
            lack = _install(group, [*installed, *wanted])  # so that none spoils an earlier one
        except KeyboardInterrupt:
            lack = Lack(group, "the download was interrupted", AGAIN)
        if not lack:
            installed += wanted
        elif group == BASICS or lack.fix == AGAIN:  # the others would fail in the same way
            lacks += [lack._replace(group=rest) for rest in groups[number:]]
            break
        else:
            lacks.append(lack)
    importlib.invalidate_caches()
    return [lack for lack in lacks if not is_there(lack.group)]  # an upgrade keeps what it had


def _install(group: Group, requirements: list[str]) -> Lack | None:
    python = [sys.executable, "-I", "-m"]
    if uv := shutil.which("uv"):
        command = [uv, "pip", "install", "--python", sys.executable]
    else:
        command = [*python, "pip", "install", *_PIP_FLAGS]
        importlib.invalidate_caches()
        if not find_spec("pip") and not _run("pip", [*python, "ensurepip"]).succeeded:
            fix = "Install uv, or your system's python3-venv, and run `daybook setup`"
            return Lack(group, "this Python comes without pip", fix)
    if group != BASICS:  # building the large ones takes an hour, if it works at all
        command += ["--only-binary", ":all:"]
    ran = _run(group.purpose if group != BASICS else "small packages", [*command, *requirements])
    return None if ran.succeeded else _lack_after(group, ran)


def _run(label: str, command: list[str]) -> watched.Ran:
    variables = {"UV_COMPILE_BYTECODE": "1", **os.environ, "NO_COLOR": "1"}
    return watched.run(label, command, variables, environment.folder())  # no project's uv.toml


def _lack_after(group: Group, ran: watched.Ran) -> Lack:
    if re.search(_OFFLINE, ran.output):
        return Lack(group, f"the download failed ({ran.error})", AGAIN)
    if group == BASICS or not re.search(_NO_WHEEL, ran.output):
        return Lack(group, f"the installer failed ({ran.error})", AGAIN)
    cause = f"a package has no wheel for {_this_platform()} ({ran.error})"
    fix = "`./install.sh --python PATH` tries another Python"
    return Lack(group, cause, f"{_OTHER_PYTHON}: {fix}" if group == MEANING else fix)


def _this_platform() -> str:
    version = ".".join(platform.python_version_tuple()[:2])
    return f"Python {version} on this {platform.system()} {platform.machine()}"


def survey(groups: list[Group]) -> list[Lack]:
    """In an environment of the user's, where daybook installs nothing."""
    return [_lack_here(group) for group in groups if not is_there(group)]


def _lack_here(group: Group) -> Lack:
    absent = [module for module in group.modules if not find_spec(module)]
    names = " ".join(_PACKAGE_OF.get(module, module) for module in absent)
    python = shlex.quote(sys.executable)
    command = f"uv pip install --python {python}"
    if find_spec("pip"):
        command = f"{python} -m pip install"
    fix = f"Run `{command} {names}`, then `daybook setup`"
    if "onnxruntime" in absent:
        fix += f". That fails if there is no wheel for {_this_platform()}. {_OTHER_PYTHON}"
    return Lack(group, "packages are not installed", fix)


def describe(lacks: list[Lack]) -> list[str]:
    """What is missing, why, and how to get it. Groups that have one cause share their lines."""
    purposes: dict[tuple[str, str], list[str]] = {}
    for group, cause, fix in lacks:
        purposes.setdefault((cause, fix), []).append(group.purpose)
    lines = []
    for (cause, fix), missing in purposes.items():
        lines += [f"Missing: {'; '.join(missing)}.", f"  Cause: {cause}.", f"  {fix}."]
    return lines
