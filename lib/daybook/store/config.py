"""Where settings come from: the user's file, the project's, the user's for it, and variables."""

import os
from collections.abc import Mapping, MutableMapping
from pathlib import Path

from daybook.common import files, limits, paths
from daybook.errors import DaybookError, UsageError, explain
from daybook.store import settings
from daybook.store.settings import Settings, Value


def user_file() -> Path:
    return paths.config_dir() / "config.toml"


def disabled() -> bool:
    return os.environ.get("DAYBOOK_DISABLE", "").lower() not in ("", "0", "false", "no")


def _text_of(path: Path, is_of_format_1: bool) -> str:
    if is_of_format_1 and path.is_file() and path.stat().st_size <= limits.SETTINGS_BYTES:
        from daybook.store import originals  # needed only until the store is converted

        return originals.decode(path.read_bytes(), str(path)).text
    return files.read(path, limits.SETTINGS_BYTES).text


class Config:
    """The settings in force. A bad value is skipped and listed in `problems`."""

    def __init__(self, project: Path) -> None:
        self.settings = Settings()
        self.origins = dict.fromkeys(settings.DEFAULTS, "default")
        self.problems: list[str] = []
        table = self._read(user_file())
        projects = table.pop("projects", None)
        self._apply(table, "user", str(user_file()))
        if isinstance(projects, dict) and isinstance(local := projects.get(str(project)), dict):
            self._apply(local, "local", str(user_file()))
        for key in settings.DEFAULTS:
            variable = f"DAYBOOK_{key.upper().replace('.', '_')}"
            if value := os.environ.get(variable):
                self._set(key, value, "environment", variable)
        if disabled():
            self._set("enabled", False, "environment", "DAYBOOK_DISABLE")

    def add_project(self, path: Path, *, is_of_format_1: bool = False) -> None:
        """A file that waits for its conversion counts too: it may say that capture is off."""
        self._apply(self._read(path, is_of_format_1), "project", str(path))

    def report(self, problem: str) -> None:
        if problem not in self.problems:
            self.problems.append(problem)

    def forget_problems_of(self, path: Path) -> None:
        self.problems[:] = [problem for problem in self.problems if str(path) not in problem]

    def _read(self, path: Path, is_of_format_1: bool = False) -> dict[str, object]:
        if not path.exists():
            return {}
        import tomllib  # slow to import, and most hooks find no file

        try:
            return tomllib.loads(_text_of(path, is_of_format_1))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            self.report(f"{path} is ignored until its TOML is fixed: {error}")
        except (OSError, DaybookError) as error:
            self.report(explain(error))
        return {}

    def _apply(self, table: Mapping[str, object], origin: str, where: str) -> None:
        for name, value in table.items():
            if isinstance(value, dict):
                for field, inner in value.items():
                    self._set(f"{name}.{field}", inner, origin, where)
            else:
                self._set(name, value, origin, where)

    def _set(self, key: str, given: object, origin: str, where: str) -> None:
        try:
            value = settings.check(key, given)
            check_scope(key, origin)
        except UsageError as error:
            self.report(f"{where}: ignored: {error}")
            return
        if origin != "project" or self._yields_to_project(key, value):
            self.settings.assign(key, value)
            self.origins[key] = origin

    def _yields_to_project(self, key: str, value: Value) -> bool:
        if self.origins[key] == "user":
            return value is not True  # what the user turned off stays off
        return self.origins[key] == "default"


def check_scope(key: str, scope: str) -> None:
    fix = f"Use `daybook config set {key} VALUE --scope local`"
    if scope == "project" and key not in settings.HARMLESS:
        raise UsageError(f"a project's file cannot set {key}. {fix}")
    if scope == "user" and key in settings.PER_PROJECT:
        raise UsageError(f"{key} applies to one project. {fix}")


def save(path: Path, key: str, value: Value | None, table: tuple[str, ...] = ()) -> None:
    """Set one key in a TOML file, or with None remove it, keeping the comments."""
    import tomlkit  # a package, which reading does without

    old = files.read(path)
    try:
        document = tomlkit.parse(old.text)
    except tomlkit.exceptions.TOMLKitError as error:
        raise DaybookError(f"{path} is not valid TOML ({error}). Fix it by hand first") from None
    *sections, name = (*table, *key.split("."))
    node: MutableMapping[str, object] = document
    for section in sections:
        child = node.setdefault(section, {})
        if not isinstance(child, dict):
            raise DaybookError(f"{section} in {path} should be a table. Fix it by hand first")
        node = child
    if value is None:
        node.pop(name, None)
    else:
        node[name] = value
    files.write(path.resolve(), old.encode(tomlkit.dumps(document)))
