"""Where settings come from: the user's file, the project's, the user's for it, and variables."""

import json
import os
import re
from collections.abc import Iterator, Mapping, MutableMapping
from contextlib import AbstractContextManager
from pathlib import Path

from daybook.common import files, limits, paths
from daybook.errors import DaybookError, UsageError, explain
from daybook.store import layout, settings
from daybook.store.project import Project
from daybook.store.settings import Settings, Value

OPT_OUTS = ("enabled", "search.all_projects")


def user_file() -> Path:
    return paths.config_dir() / "config.toml"


def local_files(project: Project) -> list[Path]:
    """The last one is written to."""
    folders = filter(None, (project.store_before_git, project.store_dir))
    return [folder / layout.SETTINGS for folder in folders]


def disabled() -> bool:
    return os.environ.get("DAYBOOK_DISABLE", "").lower() not in ("", "0", "false", "no")


def chosen_dir(project: Project, chosen: Settings) -> Path | None:
    """Private and shared files never share a folder, so naming the shared one has no effect."""
    name = chosen.dir or os.environ.get("MEMSEARCH_DIR")
    if not name:
        return None
    folder = (project.folder / Path(name).expanduser()).resolve()
    return None if is_shared_dir(project, folder) else folder


def is_shared_dir(project: Project, folder: Path) -> bool:
    journals = [root / name for root in project.shared_dirs for name in layout.JOURNAL_FOLDERS]
    return folder in project.shared_dirs or any(map(folder.is_relative_to, journals))


def _parse(text: str) -> dict[str, object]:
    import tomllib  # slow to import, and most hooks find no file

    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        # Only the place: the rest can quote a stranger's text, and this may be injected.
        place = re.search(r"\(at (line \d+)", str(error))
        raise DaybookError(f"is not valid TOML, at {place[1] if place else 'its end'}") from None


def _table(path: Path) -> dict[str, object]:
    if not path.exists():
        return {}
    text = files.read(path, limits.SETTINGS_BYTES).text
    try:
        return _parse(text)
    except DaybookError as error:
        raise DaybookError(f"{path} {error}") from None


def _flat(table: Mapping[str, object]) -> Iterator[tuple[str, object]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from ((f"{name}.{field}", inner) for field, inner in value.items())
        else:
            yield name, value


class Config:
    """The settings in force. A bad value is skipped and listed in `problems`.

    What cannot be read may say that capture is off, so capture is paused until it can.
    """

    def __init__(self, project: Project) -> None:
        self.settings = Settings()
        self.origins = dict.fromkeys(settings.DEFAULTS, "default")
        self.problems: list[str] = []
        self.unreadable: list[str] = []  # those of the problems that pause capture
        self.is_paused = False
        self.names_the_folder = False  # the user's file has a table for this project
        table = self._read(user_file())
        by_folder = table.pop("projects", None)
        self._apply(table, "user", user_file())
        for path in local_files(project):
            self._apply(self._read(path), "local", path)
        if isinstance(by_folder, dict):
            self._apply_tables(by_folder, project)
        for key in settings.DEFAULTS:
            variable = f"DAYBOOK_{key.upper().replace('.', '_')}"
            if value := os.environ.get(variable):
                self._set(key, value, "environment", variable)
        if disabled():
            self._set("enabled", False, "environment", "DAYBOOK_DISABLE")

    def _apply_tables(self, by_folder: Mapping[str, object], project: Project) -> None:
        for folder in project.known_folders():
            if isinstance(table := by_folder.get(str(folder)), dict) and table:
                self.names_the_folder = True
                self._apply(table, "local", user_file())

    def add_project(self, path: Path) -> None:
        if not path.is_symlink():
            self._apply(self._read(path), "project", path)

    def inherit_opt_out(self, path: Path) -> None:
        try:
            table = dict(_flat(_table(path)))
        except (OSError, DaybookError):
            return  # it paused capture while it was in use, and nobody can mend it now
        self._inherit({key for key in OPT_OUTS if table.get(key) is False})

    def inherit_from(self, other: "Config") -> None:
        for problem in other.unreadable:
            self._pause(problem)
        values = other.settings.by_key() | ({"enabled": True} if other.is_paused else {})
        own = (key for key in OPT_OUTS if other.origins[key] in ("local", "project"))
        self._inherit({key for key in own if values[key] is False})

    def _inherit(self, turned_off: set[str]) -> None:
        for key in turned_off:
            if self.origins[key] not in ("local", "environment"):
                self.settings.assign(key, False)
                self.origins[key] = "local"

    def conclude(self) -> None:
        """When every file has been added."""
        self.is_paused = bool(self.unreadable) and self.settings.enabled
        if self.is_paused:
            self.settings.enabled = False

    def report(self, problem: str) -> None:
        if problem not in self.problems:
            self.problems.append(problem)

    def _pause(self, problem: str) -> None:
        if problem not in self.unreadable:
            self.unreadable.append(problem)
            self.report(f"{problem}. Nothing is captured until that is mended")

    def _read(self, path: Path) -> dict[str, object]:
        try:
            return _table(path)
        except (OSError, DaybookError) as error:
            self._pause(explain(error))
        return {}

    def _apply(self, table: Mapping[str, object], origin: str, path: Path) -> None:
        for key, value in _flat(table):
            if key != settings.REPLACED:  # a team's file keeps it for those who have not upgraded
                self._set(key, value, origin, str(path))

    def _set(self, key: str, given: object, origin: str, where: str) -> None:
        try:
            value = settings.check(key, given)
            check_scope(key, origin)
        except UsageError as error:
            if settings.may_mean_enabled(key):
                self._pause(f"{where}: write `enabled = true` or `false`, above any [section]")
            else:
                self.report(f"{where}: ignored: {error}")
            return
        if origin != "project" or self._yields_to_project(key, value):
            self.settings.assign(key, value)
            self.origins[key] = origin

    def _yields_to_project(self, key: str, value: Value) -> bool:
        if self.origins[key] == "user":
            return value is not True  # what the user turned off stays off
        return self.origins[key] == "default" or (self.origins[key], value) == ("project", False)


def check_scope(key: str, scope: str) -> None:
    fix = f"Use `daybook config set {key} VALUE --scope local`"
    if scope == "project" and key not in settings.HARMLESS:
        raise UsageError(f"a project's file cannot set {key}. {fix}")
    if scope == "user" and key in settings.PER_PROJECT:
        raise UsageError(f"{key} applies to one project. {fix}")


def personal(text: str, *, only_opt_outs: bool) -> dict[str, object]:
    """What a project's file set, with no more power than it had there."""
    values: dict[str, object] = {}
    for key, given in _flat(_parse(text)):
        try:
            value = settings.check(key, given)
        except UsageError:
            if settings.may_mean_enabled(key):
                raise
            continue
        if isinstance(value, list):
            value = [pattern for pattern in value if not paths.leaves_folder(pattern)]
        if key in (OPT_OUTS if only_opt_outs else settings.HARMLESS) and value is not True:
            values[key] = value
    return values


def adopt(path: Path, values: Mapping[str, object]) -> None:
    """Add the values that a file lacks. A hook may do this, so it needs no package."""
    own = dict(_flat(_table(path)))
    if values.keys() - own.keys():
        every = dict(values) | own
        lines = (
            f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in every.items()
        )
        files.write(path, "".join(lines).encode())


def merge(other: Path, path: Path) -> None:
    """Take another file's settings in, and remove that file."""
    if other.exists() and not path.exists():
        files.copy(other, path)
    adopt(path, dict(_flat(_table(other))))
    other.unlink(missing_ok=True)


def saving() -> AbstractContextManager[None]:
    """The lock for a file outside the store. It does not lie beside one, which git may see."""
    return files.lock(paths.data_dir() / "config.lock")


def save(path: Path, key: str, value: Value | None, table: tuple[str, ...] = ()) -> None:
    """Set one key in a TOML file, or with None remove it, keeping the comments.

    The caller holds a lock.
    """
    import tomlkit  # a package, which reading does without

    old = files.read(path)
    try:
        document = tomlkit.parse(old.text)
    except tomlkit.exceptions.TOMLKitError as error:
        raise DaybookError(f"{path} is not valid TOML ({error}). Fix it by hand first") from None
    *sections, name = (*table, *key.split("."))
    node: MutableMapping[str, object] = document
    for section in sections:
        if value is None and section not in node:
            return
        child = node.setdefault(section, {})
        if not isinstance(child, dict):
            raise DaybookError(f"{section} in {path} should be a table. Fix it by hand first")
        node = child
    if value is not None:
        node[name] = value
    elif node.pop(name, None) is None:
        return
    files.write(path.resolve(), old.encode(tomlkit.dumps(document)))
