"""Bringing a store that already lies in its place to today's format."""

from collections.abc import Iterator
from pathlib import Path

from daybook.migrate import format_1
from daybook.store import layout, merging
from daybook.store.folder import Folder


def upgrade(folder: Folder, user_state_dir: Path) -> Iterator[str]:
    """Yields a notice for each file that it converts. The caller holds the store's write lock."""
    marks = user_state_dir / "redacted.json"  # format 2 kept them there
    if marks.exists():
        merging.move(marks, folder, layout.REDACTED)
    if format_1.is_of(folder):
        yield from (format_1.convert(folder, file) for file in format_1.unconverted(folder))
