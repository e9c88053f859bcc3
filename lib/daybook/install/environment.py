"""Where install.sh puts daybook: a copy of its code, and a private environment for its packages.

Neither needs the network, so hosts can be wired to them at once. The code lies outside the
environment, and so outlives the Python that made that.
"""

import compileall
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from importlib.util import find_spec
from pathlib import Path

from daybook.common import files, paths
from daybook.errors import DaybookError

_BESIDE_THE_LIBRARY = ("bin", "hooks", "scripts", "skills")
_PRINT_SITE_PACKAGES = "import sysconfig; print(sysconfig.get_path('purelib'))"


def folder() -> Path:
    return paths.data_dir() / "env"


def code_folder() -> Path:
    """It holds the package as a wheel would lay it out."""
    return paths.data_dir() / "app"


def python() -> Path:
    return folder() / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def _runs_in_it() -> bool:
    return Path(sys.prefix).resolve() == folder().resolve()


def _runs_the_copy() -> bool:
    return paths.ROOT.parent.resolve() == code_folder().resolve()


def is_in_use() -> bool:
    """Whether the packages are daybook's own to install. Any other environment is the user's."""
    return _runs_the_copy() and _runs_in_it()


def is_wanted(asked: bool) -> bool:
    """Whether `setup` must `prepare` it, and then start again in there."""
    if _runs_the_copy():
        return not (_runs_in_it() and _site_packages())
    is_clone = (paths.ROOT / "install.sh").exists()  # or a plugin
    return is_clone and (asked or _runs_in_it() or not find_spec("fastembed"))


def prepare(with_this_python: bool) -> list[str]:
    """Gives the command that runs daybook from there."""
    with files.lock(paths.data_dir() / "setup.lock"):
        if not _runs_the_copy():
            _copy_code()
        if not _site_packages() or (with_this_python and not _runs_in_it()):
            _make()
    return [str(python()), "-I", str(code_folder() / "daybook/scripts/_boot.py")]


def _site_packages() -> Path | None:
    """None if its Python is gone, or has been replaced by one of another version."""
    try:
        command = [str(python()), "-I", "-c", _PRINT_SITE_PACKAGES]
        printed = subprocess.run(command, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return None
    path = Path(os.fsdecode(printed.strip()))
    return path if path.is_dir() and path.resolve().is_relative_to(folder().resolve()) else None


def _make() -> None:
    try:
        venv.create(folder(), clear=True, symlinks=os.name != "nt")
    except ValueError as error:  # such as a `:` in its path
        raise DaybookError(f"{error} Set XDG_DATA_HOME to another folder") from None
    if not _site_packages():
        fix = "Run `./install.sh --python PATH` with another Python"
        raise DaybookError(f"{sys.executable} could not make an environment in {folder()}. {fix}")


def _copy_code() -> None:
    """Made aside and then renamed, because hooks may be running."""
    new, old = code_folder().with_suffix(".new"), code_folder().with_suffix(".old")
    for leftover in (new, old):
        shutil.rmtree(leftover, ignore_errors=True)
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(paths.PACKAGE, new / "daybook", ignore=ignore)
    for name in _BESIDE_THE_LIBRARY:
        shutil.copytree(
            paths.ROOT / name, new / "daybook" / name, ignore=ignore, dirs_exist_ok=True
        )
    shutil.copy(paths.ROOT / "pyproject.toml", new / "daybook")
    if code_folder().exists():
        code_folder().rename(old)
    new.rename(code_folder())
    shutil.rmtree(old, ignore_errors=True)


def link() -> None:
    """Let the environment's Python find the copy, and no longer 0.1.0 among its packages."""
    packages = Path(sysconfig.get_path("purelib"))
    for earlier in (packages / "daybook", *packages.glob("daybook-*.dist-info")):
        shutil.rmtree(earlier, ignore_errors=True)
    files.write(packages / "daybook.pth", os.fsencode(code_folder()) + b"\n")
    compileall.compile_dir(code_folder(), quiet=2)  # a sandboxed command could not save that


def check_python() -> None:
    """The launcher falls back on any Python, which must not be taken for the right one."""
    if _runs_the_copy() or paths.ROOT.parent.name != "site-packages":
        return
    home = next((above for above in paths.ROOT.parents if (above / "pyvenv.cfg").exists()), None)
    if home and home.resolve() != Path(sys.prefix).resolve():
        fix = "Install daybook again with pip, pipx or uv, then run `daybook setup`"
        raise DaybookError(f"the Python of {paths.portable(str(home))} is gone. {fix}")
