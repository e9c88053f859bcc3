"""Settings: the defaults, then the user's file, the project's, the user's own for that project, and variables."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from daybook.errors import DaybookError, UsageError, explain
from daybook.store import files, paths


class Setting(NamedTuple):
    default: Any
    project: bool = False  # whether a project's own file, which may come from a stranger, can set it
    choices: tuple[str, ...] = ()
    least: float = 0


SETTINGS = {
    "enabled": Setting(True, project=True),
    "share": Setting(False, project=True),
    "sources": Setting([], project=True),
    "dir": Setting(""),
    "wing": Setting(""),
    "author": Setting(""),
    "recall.auto": Setting(True, project=True),
    "search.fusion": Setting("context", project=True, choices=("context", "rrf", "weighted")),
    "search.keyword_weight": Setting(0.3, project=True),
    "search.dense_weight": Setting(0.7, project=True),
    "index.budget": Setting(1.0),
    "index.background": Setting(True),
    "index.chunk_size": Setting(1000, project=True, least=200),
    "embedding.provider": Setting("local", choices=("local", "openai", "none")),
    "embedding.model": Setting(""),
    "embedding.file": Setting(""),
    "embedding.pooling": Setting("", choices=("", "mean", "cls")),
    "embedding.query_prefix": Setting(""),
    "embedding.document_prefix": Setting(""),
    "embedding.base_url": Setting(""),
    "embedding.api_key_env": Setting("OPENAI_API_KEY"),
    "reranker.model": Setting(""),
    "milvus.uri": Setting(""),
    "milvus.token_env": Setting("MILVUS_TOKEN"),
    "milvus.team": Setting(""),
    "llm.provider": Setting("none", choices=("none", "claude-code", "codex", "opencode", "openclaw", "openai")),
    "llm.model": Setting(""),
    "llm.base_url": Setting(""),
    "llm.api_key_env": Setting("OPENAI_API_KEY"),
    "llm.billing": Setting("login", choices=("login", "api-key")),
    "llm.timeout": Setting(60.0, least=1),
    "llm.daily_cap": Setting(20),
    "summary.enabled": Setting(False),
    "notes.background": Setting(False),
    "skills.background": Setting(False),
    "skills.min_conversations": Setting(3, project=True, least=1),
}
# These name one project, so as a default for all projects they would mix memories that should stay apart.
PER_PROJECT = ("dir", "milvus.team")


def user_file() -> Path:
    return paths.config_dir() / "config.toml"


def disabled() -> bool:
    return os.environ.get("DAYBOOK_DISABLE", "").lower() not in ("", "0", "false", "no")


def setting(key: str) -> Setting:
    if key not in SETTINGS:
        import difflib

        close = difflib.get_close_matches(key, SETTINGS, 1)
        hint = f"Did you mean {close[0]}?" if close else "`daybook config list` shows them all"
        raise UsageError(f"there is no setting {key!r}. {hint}")
    return SETTINGS[key]


def check(key: str, value: object) -> Any:
    """The value in the setting's type. Text, as typed on a command line or in a variable, is converted."""
    default, _, choices, least = setting(key)
    if isinstance(default, bool):
        if (word := str(value).lower()) in ("true", "1", "yes", "on", "false", "0", "no", "off"):
            return word in ("true", "1", "yes", "on")
        wanted = "true or false"
    elif isinstance(default, int | float):
        try:
            if least <= (number := type(default)(str(value))) < float("inf"):
                return number
        except ValueError:
            pass
        wanted = f"a {'whole ' * isinstance(default, int)}number, at least {least}"
    elif isinstance(default, list):
        items = [item.strip() for item in value.split(",") if item.strip()] if isinstance(value, str) else value
        if isinstance(items, list) and all(isinstance(item, str) for item in items):
            return items
        wanted = "a list of text values"
    else:
        if isinstance(value, str) and (not choices or value in choices):
            return "" if (key, value) == ("milvus.uri", "none") else value  # an empty variable counts as unset
        wanted = f"one of {', '.join(filter(None, choices))}" if choices else "text"
    raise UsageError(f"{key} must be {wanted}, not {value!r}")


class Config:
    """The settings in force. A bad value is skipped and listed in `problems`, so capture goes on."""

    def __init__(self, project: Path) -> None:
        self.values = {key: item.default for key, item in SETTINGS.items()}
        self.origins = dict.fromkeys(SETTINGS, "default")
        self.problems: list[str] = []
        table = self._read(user_file())
        projects = table.pop("projects", None)
        self._apply(table, "user", str(user_file()))
        if isinstance(projects, dict) and isinstance(local := projects.get(str(project)), dict):
            self._apply(local, "local", str(user_file()))
        for key in SETTINGS:
            name = f"DAYBOOK_{key.upper().replace('.', '_')}"
            if os.environ.get(name):
                self._apply({key: os.environ[name]}, "environment", name)
        if disabled():
            self._apply({"enabled": False}, "environment", "DAYBOOK_DISABLE")

    def __getitem__(self, key: str) -> Any:
        return self.values[key]

    def add_project(self, path: Path) -> None:
        self._apply(self._read(path), "project", str(path))

    def _read(self, path: Path) -> dict[str, Any]:
        if not path.exists():
            return {}
        import tomllib

        try:
            return tomllib.loads(files.read(path, 1 << 20).text)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            self.problems.append(f"{path} is ignored until its TOML is fixed: {error}")
        except (OSError, DaybookError) as error:
            self.problems.append(explain(error))
        return {}

    def _apply(self, table: dict[str, Any], origin: str, where: str, prefix: str = "") -> None:
        for name, value in table.items():
            key = prefix + name
            if isinstance(value, dict) and not prefix:
                self._apply(value, origin, where, f"{key}.")
                continue
            try:
                value = check(key, value)
                check_scope(key, origin)
            except UsageError as error:
                self.problems.append(f"{where}: ignored: {error}")
                continue
            turns_back_on = value is True and self.origins[key] == "user"  # what the user turned off stays off
            if origin != "project" or (self.origins[key] in ("default", "user") and not turns_back_on):
                self.values[key], self.origins[key] = value, origin


def check_scope(key: str, scope: str) -> None:
    if scope == "project" and not setting(key).project:
        raise UsageError(f"a project's file cannot set {key}. Use `daybook config set {key} VALUE --scope local`")
    if scope == "user" and key in PER_PROJECT:
        raise UsageError(f"{key} applies to one project. Use `daybook config set {key} VALUE --scope local`")


def save(path: Path, key: str, value: object, table: tuple[str, ...] = ()) -> None:
    """Set one key in a TOML file, or with None remove it, keeping the comments."""
    import tomlkit

    old = files.read(path)
    try:
        document = tomlkit.parse(old.text)
    except tomlkit.exceptions.TOMLKitError as error:
        raise DaybookError(f"{path} is not valid TOML ({error}). Fix it by hand first") from None
    *sections, name = (*table, *key.split("."))
    node: Any = document
    for section in sections:
        node = node.setdefault(section, {})
        if not isinstance(node, dict):
            raise DaybookError(f"{section} in {path} should be a table. Fix it by hand first")
    if value is None:
        node.pop(name, None)
    else:
        node[name] = value
    files.write(path.resolve(), old.encode(tomlkit.dumps(document)))
