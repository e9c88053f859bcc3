"""The user's folders and daybook's own."""

import os
import shlex
from pathlib import Path

PACKAGE = Path(__file__).parent.parent
# skills/, hooks/, scripts/ and bin/ lie inside the package in a wheel, and beside lib/ in a clone.
ROOT = PACKAGE if (PACKAGE / "scripts").is_dir() else PACKAGE.parent.parent


def user_dir(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default)


def config_dir() -> Path:
    return user_dir("XDG_CONFIG_HOME", ".config") / "daybook"


def data_dir() -> Path:
    return user_dir("XDG_DATA_HOME", ".local/share") / "daybook"


def cache_dir() -> Path:
    return user_dir("XDG_CACHE_HOME", ".cache") / "daybook"


def launcher() -> Path:
    """The command that `setup` gives to hosts. Its path is the same in every release."""
    name = "daybook.cmd" if os.name == "nt" else "daybook"
    return data_dir() / "bin" / name


def command() -> str:
    """How an agent's shell reaches daybook: by name where PATH has it, else by its full path."""
    names = ("daybook.exe", "daybook.cmd") if os.name == "nt" else ("daybook",)
    places = (os.path.join(folder, name) for folder in os.get_exec_path() for name in names)
    if any(map(os.path.exists, places)) or not launcher().exists():
        return "daybook"
    return shlex.quote(launcher().as_posix())


def native(path: str) -> str:
    """A path from a host, which reads file names as UTF-8 whatever the locale says."""
    if os.path.lexists(path):
        return path
    return os.fsdecode(path.encode(errors="replace"))


def leaves_folder(path: str) -> bool:
    """Whether a path or a pattern can name anything outside the folder that it starts from."""
    full = os.path.expanduser(path)
    return os.path.isabs(full) or ".." in Path(full).parts


def is_in_project(path: str) -> bool:
    """Of a path that `portable` has spelled, perhaps on another system."""
    is_absolute = path.startswith(("/", "~")) or path[1:3] in (":/", ":\\")
    return not is_absolute and ".." not in path.split("/") and "\0" not in path


def portable(path: str, *roots: Path | str) -> str:
    """Spell a path relative to the first root that holds it, else from `~`, with `/` in it."""
    path = path.replace("\\", "/")
    prefixes = [(root, "") for root in roots if root]
    for root, prefix in [*prefixes, (os.path.expanduser("~"), "~/")]:
        base = str(root).replace("\\", "/").rstrip("/") + "/"
        if path.startswith(base):
            return prefix + path.removeprefix(base)
    return path
