"""Changing a setting: in which scope, and in which files."""

from pathlib import Path

from daybook.capture import off_record
from daybook.errors import UsageError
from daybook.store import config, layout, settings
from daybook.store.settings import Value
from daybook.store.store import Store

_FOR_THIS_PROJECT = ("enabled", "sources", "search.all_projects", *settings.PER_PROJECT)


def suitable_scope(store: Store, key: str) -> str:
    """One in which a change takes effect, and reaches no further than the setting should."""
    is_overridden = store.config.origins[key] in ("local", "project")
    return "local" if is_overridden or key in _FOR_THIS_PROJECT else "user"


def save(store: Store, key: str, value: Value | None, scope: str) -> Path:
    """Returns the file that was changed."""
    off_record.decide(store)
    if scope == "local":
        return _save_local(store, key, value)
    path = config.user_file()
    if scope == "project":
        path = store.shared_target().path(layout.SETTINGS)
    with config.saving():
        config.save(path, key, value)
    if scope == "project" and key == "enabled":  # else a pull could turn the user's capture on
        _save_local(store, key, False if value is False else None)
    return path


def _save_local(store: Store, key: str, value: Value | None) -> Path:
    own = store.without_dir()
    with own.writing(quick=True):
        config.save(own.folder.path(layout.SETTINGS), key, value)
    if store.config.names_the_folder:  # such a table would outrank it
        with config.saving():
            for folder in store.project.known_folders():
                config.save(config.user_file(), key, None, ("projects", str(folder)))
    return own.folder.path(layout.SETTINGS)


def checked_dir(store: Store, given: str) -> str:
    """Relative to the project if it lies there, so that it follows a rename."""
    project = store.project
    folder = (project.folder / Path(given).expanduser()).resolve()
    is_store = folder == store.root or (folder / layout.FORMAT_FILE).exists()
    has_others = not is_store and any(path.name != layout.IGNORES for path in folder.glob("*"))
    if has_others or config.is_shared_dir(project, folder) or project.folder.is_relative_to(folder):
        fix = f"Give it a folder of its own, such as {layout.SHARED}/private"
        raise UsageError(f"private files would share {folder} with others. {fix}")
    return (
        str(folder.relative_to(project.folder)) if folder.is_relative_to(project.folder) else given
    )
