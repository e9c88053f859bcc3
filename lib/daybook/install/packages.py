"""The packages, in groups by what they add, so that one without a wheel costs only its own."""

import importlib
import os
import platform
import re
import shlex
import shutil
import sys
import tomllib
from importlib.metadata import distributions
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from daybook.common import paths
from daybook.install import environment, watched


class Group(NamedTuple):
    purpose: str
    modules: tuple[str, ...]

    @property
    def requirements(self) -> list[str]:
        return list(map(_requirement, self.modules))


class Lack(NamedTuple):
    group: Group
    cause: str
    fix: str


# The packages whose names are not their modules'.
_PACKAGES = {
    "frontmatter": "python-frontmatter",
    "git": "GitPython",
    "markdown_it": "markdown-it-py",
    "Stemmer": "PyStemmer",
    "yaml": "PyYAML",
}
BASICS = Group(
    "`config set`, skills, the notes' history and compressed transcripts",
    ("frontmatter", "git", "json5", "markdown_it", "tomlkit", "tqdm", "yaml", "zstandard"),
)
MEANING = Group(
    "search by meaning",
    ("fastembed", "huggingface_hub", "numpy", "onnxruntime", "rank_bm25", "tokenizers"),
)
LANGUAGES = Group("search by meaning in other languages", ("ml_dtypes", "onnx", "safetensors"))
ENDINGS = Group("word endings in other languages", ("Stemmer",))
MILVUS = Group("the Milvus client", ("pymilvus",))
LITE = Group("Milvus Lite", ("milvus_lite",))
OPENAI = Group("the OpenAI client", ("numpy", "openai"))  # it can stand in for MEANING
MCP = Group("the MCP server", ("mcp",))
USUAL = (BASICS, ENDINGS, MEANING, LANGUAGES, MILVUS)

_PIP_FLAGS = ("--disable-pip-version-check", "--no-input", "--progress-bar=off")
AGAIN = "Run `daybook setup` to try again"
_NO_WHEEL = r"(?is)(no matching distribution|no wheels|no usable wheels|conflicting dep)"
# pip ends with "no matching distribution" when offline too, so the reason is in its warnings.
_OFFLINE = (
    r"(?i)connection (?:refused|reset|aborted|error)|name or service not known|dns error"
    r"|failure in name resolution|network is unreachable|timed out|cannot connect to proxy"
    r"|certificate verify failed|invalid peer certificate|network (?:was|connectivity is) disabled"
)
_UNREACHED = r"(?i)connection broken|failed to (?:fetch|download)"
_WHEELS = "ONNX Runtime has wheels for 64-bit Linux with glibc 2.27, macOS 13 and Windows"
_OTHER_PYTHON = f"{_WHEELS}, but not for every Python. Python 3.13 has the most"


def _requirement(module: str) -> str:
    """As pyproject.toml has it, less its marker: a missing wheel is for the installer to report."""
    project = tomllib.loads((paths.ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [each for key, each in project["optional-dependencies"].items() if key != "dev"]
    name = _PACKAGES.get(module, module.replace("_", "-")).lower()
    declared: list[str] = [*project["dependencies"], *chain.from_iterable(extras)]
    (line,) = (line for line in declared if line.lower().startswith(f"{name}>"))
    return line.partition(";")[0]


def is_there(group: Group) -> bool:
    return all(map(find_spec, group.modules))


def install(groups: list[Group]) -> list[Lack]:
    """Into the private environment, which this process runs in."""
    lacks: list[Lack] = []
    installed: list[str] = []
    for number, group in enumerate(groups):
        wanted = group.requirements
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
        if not _has_pip() and not _run("pip", [*python, "ensurepip"]).succeeded:
            fix = "Install uv, or your system's python3-venv, and run `daybook setup`"
            return Lack(group, "this Python comes without pip", fix)
    if group != BASICS:  # building the large ones takes an hour, if it works at all
        command += ["--only-binary", ":all:"]
    ran = _run(group.purpose if group != BASICS else "the basics", [*command, *requirements])
    return None if ran.succeeded else _lack_after(group, ran)


def _has_pip() -> bool:
    """By its metadata, which is written last: Ctrl-C can leave half of the package."""
    return any(distributions(name="pip"))


def _run(label: str, command: list[str]) -> watched.Ran:
    variables = {"UV_COMPILE_BYTECODE": "1", **os.environ, "NO_COLOR": "1"}
    return watched.run(label, command, variables, environment.folder())  # no project's uv.toml


def _lack_after(group: Group, ran: watched.Ran) -> Lack:
    if reason := re.search(_OFFLINE, ran.output):
        return Lack(group, f"the download failed ({reason[0].lower()})", AGAIN)
    if re.search(_UNREACHED, ran.output):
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
    fix = f"{_how_to_add(list(map(_requirement, absent)))}, then `daybook setup`"
    if "onnxruntime" in absent:
        fix += f". That fails if there is no wheel for {_this_platform()}. {_OTHER_PYTHON}"
    return Lack(group, "packages are not installed", fix)


def _how_to_add(requirements: list[str]) -> str:
    """uv and pipx must be told, or they drop the packages when they next make the environment."""
    if Path(sys.prefix, "uv-receipt.toml").exists():
        flags = shlex.join(word for each in requirements for word in ("--with", each))
        return f"Run your `uv tool install` again with `{flags}`"
    if Path(sys.prefix, "pipx_metadata.json").exists():
        command = ["pipx", "inject", "daybook"]
    elif _has_pip():
        command = [sys.executable, "-m", "pip", "install", "--prefer-binary"]
    else:
        command = ["uv", "pip", "install", "--python", sys.executable]
    return f"Run `{shlex.join([*command, *requirements])}`"


def describe(lacks: list[Lack]) -> list[str]:
    """What is missing, why, and how to get it. Groups that have one cause share their lines."""
    purposes: dict[tuple[str, str], list[str]] = {}
    for group, cause, fix in lacks:
        purposes.setdefault((cause, fix), []).append(group.purpose)
    lines = []
    for (cause, fix), missing in purposes.items():
        lines += [f"Missing: {'; '.join(missing)}.", f"  Cause: {cause}.", f"  {fix}."]
    return lines
