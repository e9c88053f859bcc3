"""Reading hosts' files. Their formats change without notice, so no row or field is taken on trust."""

import io
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import IO, Any

from daybook.common import files, limits
from daybook.common.records import table
from daybook.errors import DaybookError
from daybook.hosts.turn import Row, Step

OUR_TAG = "daybook-memory"  # wraps all that daybook injects
OVERSIZE = f"[a row of more than {limits.ROW_BYTES >> 20} MB was cut]"


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def blocks(content: object) -> list[Row]:
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return (
        [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []
    )


def text(content: object) -> str:
    return "\n".join(filter(None, (string(block.get("text")) for block in blocks(content))))


def without(text: str, tag: str) -> str:
    """Drop each `<tag>…</tag>`."""
    first, *rest = text.split(f"<{tag}>")
    close = f"</{tag}>"
    return first + "".join(
        piece.partition(close)[2] if close in piece else f"<{tag}>{piece}" for piece in rest
    )


def moment(value: object) -> datetime | None:
    """From ISO text or milliseconds since 1970."""
    try:
        at = (
            datetime.fromtimestamp(value / 1000, UTC)
            if isinstance(value, int)
            else datetime.fromisoformat(str(value))
        )
        return at.astimezone() if 1970 < at.year < 9000 else None
    except (ValueError, OverflowError, OSError):
        return None


def patched(patch: str) -> list[str]:
    """The files that an apply_patch call names."""
    return re.findall(r"^\*\*\* (?:Add|Update|Delete) File: (.+)$", patch, re.MULTILINE)


def steps(name: object, arguments: object) -> list[Step]:
    """A tool call as steps. The hosts' names for the same tools differ little, so one table serves."""
    tool, given = string(name).lower(), table(arguments)
    command = given.get("command") or given.get("cmd")
    if tool == "apply_patch":
        return [
            Step("edit", path)
            for path in patched(string(given.get("patchText") or given.get("input") or arguments))
        ]
    if command and tool in ("bash", "powershell", "exec", "exec_command", "shell", "shell_command"):
        return [Step("run", shell_text(command))]
    path = string(
        given.get("file_path")
        or given.get("filePath")
        or given.get("notebook_path")
        or given.get("path")
    )
    if path and tool in ("edit", "multiedit", "write", "notebookedit"):
        return [Step("edit", path)]
    if tool in (
        "skill",
        "todowrite",
        "taskcreate",
        "taskupdate",
        "tasklist",
        "update_plan",
        "toolsearch",
    ):
        return []  # skill bodies and bookkeeping
    detail = " ".join(value for value in given.values() if isinstance(value, str))
    return [Step("tool", f"{string(name)} {detail}".strip())]


def shell_text(command: object) -> str:
    """A command as typed, from text or from a list such as ["bash", "-lc", TEXT]."""
    if not isinstance(command, list):
        return string(command)
    words = [string(word) for word in command]
    if len(words) >= 3 and words[-2] in ("-c", "-lc", "-Command"):
        return words[-1]
    import shlex

    return shlex.join(words)


def _open(path: Path) -> IO[bytes]:
    with path.open("rb") as file:
        head = file.read(512) + file.readline(1 << 20)
    if files.sniff(head).startswith("utf-8") and b"}\r{" not in head:
        return path.open("rb")
    return io.BytesIO(
        files.read(path, 8 * limits.ROW_BYTES).text.encode()
    )  # saved again by an editor


def jsonl(
    path: Path | str, cursor: int = 0, wanted: tuple[bytes, ...] = ()
) -> Iterator[tuple[int, Row]]:
    """Each row with its offset. Rows that hold none of `wanted` are skipped unparsed."""
    if not Path(path).is_file():
        return
    with _open(Path(path)) as file:
        offset = file.seek(cursor if cursor <= file.seek(0, io.SEEK_END) else 0)
        while line := file.readline(limits.ROW_BYTES):
            if len(line) == limits.ROW_BYTES:
                while line and not line.endswith(b"\n"):
                    line = file.readline(1 << 20)
                yield offset, {"type": "oversize"}
            elif not wanted or any(word in line for word in wanted):
                try:
                    decoded = files.decode_line(line)
                except UnicodeError:
                    decoded = line.decode(errors="replace")
                if decoded := decoded.lstrip("\ufeff").strip():
                    yield offset, table(decoded) or {"type": "broken"}
            offset = file.tell()


def head(path: Path, count: int) -> list[Row]:
    return [row for _, row in islice(jsonl(path), count)] if ".jsonl" in path.name.lower() else []


def broken(path: Path) -> int:
    return (
        sum(row.get("type") == "broken" for _, row in jsonl(path))
        if ".jsonl" in path.name.lower()
        else 0
    )


def query(path: Path | str, sql: str, *values: object) -> Iterator[Any]:
    """Rows of a host's SQLite file, which is never written to."""
    import sqlite3
    from contextlib import closing

    # Opening an idle WAL database creates files beside it, which a sandbox forbids. Idle, it is safe to read as is.
    idle = not any(Path(f"{path}{end}").exists() for end in ("-wal", "-journal"))
    uri = f"{Path(path).resolve().as_uri()}?mode=ro{'&immutable=1' * idle}"
    try:
        with closing(sqlite3.connect(uri, uri=True)) as database:
            yield from database.execute(sql, values)
    except sqlite3.Error as error:
        raise DaybookError(f"cannot read {path}: {error}") from None


def has_table(path: Path, name: str) -> bool:
    with path.open("rb") as file:
        if file.read(15) != b"SQLite format 3":
            return False
    return bool(list(query(path, "SELECT 1 FROM sqlite_master WHERE name = ?", name)))
