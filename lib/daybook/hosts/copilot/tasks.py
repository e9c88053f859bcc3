"""Copilot CLI's task list is a table, so its model's SQL is run again on a copy in memory."""

import sqlite3
from contextlib import closing

_TABLES = """
CREATE TABLE todos (
    id TEXT PRIMARY KEY, title TEXT, description TEXT, status TEXT DEFAULT 'pending',
    created_at TEXT, updated_at TEXT
);
CREATE TABLE todo_deps (todo_id TEXT, depends_on TEXT);
"""
# That SQL is not ours, so it may change rows and nothing else: no file, no schema, no recursion.
_ALLOWED = (
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_INSERT,
    sqlite3.SQLITE_UPDATE,
    sqlite3.SQLITE_DELETE,
    sqlite3.SQLITE_TRANSACTION,
)
_MOST_STEPS = 100_000  # of SQLite's own, for one statement
_LONGEST_VALUE = 100_000  # bytes


def after(query: str, tasks: dict[str, str]) -> dict[str, str] | None:
    """The open tasks by id. None if the query left the list alone, or could not be followed."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(_TABLES)
        database.executemany("INSERT INTO todos (id, title) VALUES (?, ?)", tasks.items())
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LONGEST_VALUE)
        database.set_authorizer(_authorize)
        database.set_progress_handler(lambda: 1, _MOST_STEPS)
        before = database.total_changes
        try:
            database.executescript(query)
            left = database.execute("SELECT id, title FROM todos WHERE status != 'done'").fetchall()
        except (sqlite3.Error, ValueError):
            return None
        if database.total_changes == before:
            return None
    return {str(name): str(title) for name, title in left if title}


def _authorize(action: int, *_: str | None) -> int:
    return sqlite3.SQLITE_OK if action in _ALLOWED else sqlite3.SQLITE_DENY
