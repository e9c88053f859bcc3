"""Writing the page: where it goes, and what a person is told about it."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from daybook import git
from daybook.common import files
from daybook.errors import BusyError, DaybookError, UsageError, explain
from daybook.store import page, redacted, tombstones
from daybook.store.store import Store
from daybook.view import contents, document
from daybook.view.contents import Contents
from daybook.view.reading import Days, Room

ROOM = Room()
_PRIVATE = 0o600
_ATTEMPTS = 3
_ENDINGS = (".html", ".htm")


class Written(NamedTuple):
    """The JSON of the API."""

    path: str
    made: str
    entries: int
    conversations: int
    since: str  # the first day that it has, and the last
    until: str
    cut: bool  # older days were left out for lack of room
    bytes: int


def _checked(store: Store, output: Path) -> Path:
    path = output.expanduser().resolve()
    if path.exists() and not path.is_file():
        raise UsageError(f"{output} is not a file. Give --output a name such as memory.html")
    if path.is_relative_to(store.root.resolve()):
        raise UsageError(f"{output} is inside the store. Leave --output out, or name another place")
    if path.suffix.lower() not in _ENDINGS:  # a slip must not replace a note, or become one
        raise UsageError(f"{output} is no HTML file. Give --output a name such as memory.html")
    return path


def _save_in_own_place(store: Store, data: bytes) -> Path:
    with suppress(OSError):
        page.remove_own(store)  # an older one may lie in the other place
    *preferred, last = page.places(store)
    for path in preferred:
        with suppress(OSError):
            files.write(path, data, sync=False, mode=_PRIVATE)
            return path
    try:
        files.write(last, data, sync=False, mode=_PRIVATE)
    except OSError as error:
        raise DaybookError(f"{explain(error)}, or name another place with --output") from None
    return last


def _save(store: Store, output: Path | None, data: bytes) -> Path:
    if not output:
        return _save_in_own_place(store, data)
    files.write(output, data, sync=False, mode=_PRIVATE)
    return output


def _removals(store: Store) -> object:
    """Changes when `forget` or `redact` begins, and again when it ends."""
    return tombstones.read(store), redacted.read(store), tombstones.plan_path(store).exists()


def _about_output(path: Path, made: Contents) -> str:
    entries = "1 entry" if len(made.entries) == 1 else f"{len(made.entries):,} entries"
    text = (
        f"{path} holds private memory: {entries} word for word, with prompts, replies and "
        "commands. `forget` and `redact` do not reach this copy, so delete it when you are done"
    )
    return f"{text}. It lies in a git repository" if git.around(path) else text


def _notices(made: Contents, output: Path | None) -> list[str]:
    notices = list(made.problems)
    if made.is_cut:
        period = f"{made.covered.first} to {made.covered.last}"
        notices.append(
            f"the page has room only for {period}. --since and --until choose other days"
        )
    if not made.has_markdown and made.entries:
        notices.append("markdown is shown as plain text. `daybook setup` installs markdown-it-py")
    if output:
        notices.append(_about_output(output, made))
    return notices


def write(store: Store, output: Path | None, asked: Days, notices: list[str]) -> Written:
    output = _checked(store, output) if output else None
    for _ in range(_ATTEMPTS):
        before = _removals(store)
        made = contents.gather(store, asked, ROOM, is_export=bool(output))
        data = document.render(made.project, made._replace(problems=[]) if output else made)
        path = _save(store, output, data)
        if _removals(store) == before:
            notices += _notices(made, output)
            counts = len(made.entries), len(made.conversations)
            return Written(str(path), made.made, *counts, *made.covered, made.is_cut, len(data))
        path.unlink(missing_ok=True)  # it may hold what has just been removed
    raise BusyError("busy: entries are being forgotten or redacted. Try again in a moment")
