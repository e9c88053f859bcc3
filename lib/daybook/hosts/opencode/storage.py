"""OpenCode's records, from its SQLite file or from the JSON files that older versions kept."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from daybook.common import records
from daybook.hosts import rows
from daybook.hosts.turn import Row

_MESSAGES = """
    SELECT m.id, m.data, p.data FROM message m LEFT JOIN part p ON p.message_id = m.id
    WHERE m.session_id = ? AND m.time_created >= ? ORDER BY m.time_created, m.id, p.id
"""


class Message(NamedTuple):
    id: str
    info: Row
    parts: list[Row]


def session(path: Path, name: str) -> Row:
    """Empty if the file does not have that session."""
    if path.suffix == ".json":
        return records.read_table(path)
    if not path.is_file():
        return {}
    sql = "SELECT name FROM pragma_table_info('session')"
    columns = [column for (column,) in rows.query(path, sql)]
    found = list(rows.query(path, "SELECT * FROM session WHERE id = ?", name))
    return dict(zip(columns, found[0], strict=True)) if found else {}


def message_ids(path: Path, name: str) -> set[str]:
    if path.suffix == ".json":
        return {message.id for message in messages(path, name)}
    sql = "SELECT id FROM message WHERE session_id = ?"
    return {message for (message,) in rows.query(path, sql, name)}


def messages(path: Path, name: str, since: int = 0) -> Iterator[Message]:
    if path.suffix == ".json":
        storage = path.parents[2]
        for file in sorted((storage / "message" / name).glob("*.json")):
            parts = sorted((storage / "part" / file.stem).glob("*.json"))
            yield Message(file.stem, records.read_table(file), list(map(records.read_table, parts)))
    elif path.is_file():
        joined = rows.query(path, _MESSAGES, name, since)
        for (message, info), group in groupby(joined, lambda row: row[:2]):
            yield Message(message, rows.table(info), [rows.table(row[2]) for row in group])
