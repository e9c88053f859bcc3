"""`daybook import`: past conversations, by the same path as live ones."""

from collections.abc import Callable, Iterator
from pathlib import Path

from daybook import hosts
from daybook.capture.session import save_all
from daybook.errors import DaybookError, UsageError, explain
from daybook.hosts import rows
from daybook.hosts.turn import Conversation
from daybook.store.project import NAME
from daybook.store.store import Store

Progress = Callable[[int, int], object]  # conversations just done, of how many in all


class Report:
    def __init__(self) -> None:
        self.conversations = 0
        self.added = 0
        self.projects: dict[str, int] = {}
        self.skipped: list[str] = []
        self.failed: list[str] = []


def _files(given: list[Path]) -> Iterator[tuple[Path, bool]]:
    """Each file, and whether the user named it."""
    for path in given:
        if path.is_dir():
            patterns = ("*.jsonl", "*.jsonl.*", "*.db", "*.sqlite", "ses_*.json")
            for found in (found for pattern in patterns for found in sorted(path.rglob(pattern))):
                if found.is_file() and not {".git", NAME} & set(found.relative_to(path).parts):
                    yield found, False
        elif path.is_file():
            yield path, True
        else:
            raise UsageError(f"{path} does not exist. Give a transcript, or a folder of them")
    if not given:
        yield from (
            (path, False) for name in hosts.NAMES for path in sorted(hosts.get(name).history())
        )


def run(
    store: Store, given: list[Path], everything: bool = False, progress: Progress | None = None
) -> Report:
    """Given files go into this project. Otherwise each conversation belongs to the project that it ran in."""
    report = Report()
    found: list[Conversation] = []
    for path, named in _files([path.expanduser().absolute() for path in given]):
        try:
            conversations = hosts.conversations(path)
        except (OSError, DaybookError) as error:
            report.failed.append(explain(error))
            continue
        if conversations is None and given and path.stat().st_size:
            message = f"{path}{'' if named else ', which'} is not a transcript of {', '.join(hosts.NAMES)}"
            (report.failed if named else report.skipped).append(message)
        found += conversations or []

    targets = {
        item: target
        for item in found
        if (
            target := store
            if given and not everything
            else _home_of(item, store, everything, report)
        )
    }
    for conversation in sorted(targets, key=_started):
        target = targets[conversation]
        try:
            added = len(
                save_all(target, conversation, hosts.get(conversation.host).turns(conversation))
            )
        except (OSError, DaybookError, ImportError) as error:
            report.failed.append(f"{conversation.path}: {explain(error)}")
        else:
            if count := rows.broken(Path(conversation.path)):
                report.skipped.append(
                    f"{count} rows of {conversation.path}, which are not valid JSON"
                )
            report.conversations += 1
            report.added += added
            report.projects[str(target.project.folder)] = (
                report.projects.get(str(target.project.folder), 0) + added
            )
        if progress:
            progress(1, len(targets))
    return report


def _home_of(
    conversation: Conversation, store: Store, everything: bool, report: Report
) -> Store | None:
    """The store of the project that a conversation ran in, if it is wanted."""
    folder = Path(conversation.cwd)
    if not conversation.cwd or not folder.is_dir():
        if (
            conversation.cwd
            and folder.is_relative_to(store.project.folder)
            and store.project.repository
        ):
            return store  # such as a worktree that has been removed
        report.skipped += [
            f"{conversation.path}: its project folder {conversation.cwd} is gone"
        ] * everything
        return None
    target = Store(folder, workspace=conversation.host == "openclaw")
    if not everything:
        return store if target.project.folder == store.project.folder else None
    if not target.settings.enabled:
        report.skipped.append(
            f"{conversation.path}: daybook is turned off in {target.project.folder}"
        )
        return None
    return target


def _started(conversation: Conversation) -> float:
    """Oldest first, so that journals read in order."""
    try:
        first = next(hosts.get(conversation.host).turns(conversation), None)
    except (OSError, DaybookError, ImportError):
        return 0  # reported when its turn comes
    return first.at.timestamp() if first else 0
