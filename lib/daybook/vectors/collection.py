"""The layout of a Milvus collection, in which each row is a chunk.

Teammates on other releases share it, so a row keeps exactly the fields of the first release.
"""

import json
import re
from datetime import date
from typing import Any, NamedTuple, TypedDict

from daybook.common import records
from daybook.common.text import plain
from daybook.index import chunks, terms
from daybook.index.catalog import Filter
from daybook.index.document import Chunk, Document
from daybook.store import bullets
from daybook.store.entry import Anchor

TIMEOUT = 20  # seconds
LONG_TIMEOUT = 120
_SHORT_FIELDS = ("key", "doc", "machine", "entry", "hash", "day", "wing")
_SHORT_BYTES = 1024
_TEXT_BYTES = 65_535
_MOST_PATHS = 1024
_PATH_PARTS = 12
_PATH_HASH = 10
_WITHOUT_BM25 = ("2.0", "2.1", "2.2", "2.3", "2.4")


class _Meta(NamedTuple):
    """The plain fields of a row's `meta`."""

    key: str = ""
    file: str = ""
    entry: str = ""
    heading: str = ""
    at: str = ""
    thread: str = ""
    position: int = 0
    wing: str = ""
    edited: tuple[str, ...] = ()


class Piece(NamedTuple):
    """A row that was read: its document, with this chunk alone."""

    document: Document
    place: int  # of the chunk in the whole document
    vector: list[float]


def quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def create(client: Any, name: str, size: int, is_lite: bool) -> None:
    from pymilvus import DataType, Function, FunctionType, MilvusException  # slow to import

    schema, indexes = client.create_schema(auto_id=False), client.prepare_index_params()
    text = DataType.VARCHAR
    for field in _SHORT_FIELDS:
        schema.add_field(field, text, max_length=_SHORT_BYTES, is_primary=field == "key")
    schema.add_field(
        "paths", DataType.ARRAY, element_type=text, max_capacity=_MOST_PATHS, max_length=16
    )
    for field in ("text", "meta"):
        schema.add_field(field, text, max_length=_TEXT_BYTES)
    schema.add_field("dense", DataType.FLOAT_VECTOR, dim=size)
    indexes.add_index("dense", index_type="FLAT" if is_lite else "AUTOINDEX", metric_type="IP")
    if client.get_server_version(timeout=TIMEOUT).lstrip("v").startswith(_WITHOUT_BM25):
        schema.add_field("terms", text, max_length=_TEXT_BYTES)
    else:
        schema.add_field("terms", text, max_length=_TEXT_BYTES, enable_analyzer=True)
        schema.add_field("sparse", DataType.SPARSE_FLOAT_VECTOR)
        schema.add_function(Function("bm25", FunctionType.BM25, ["terms"], ["sparse"]))
        indexes.add_index("sparse", index_type="SPARSE_INVERTED_INDEX", metric_type="BM25")
    try:
        client.create_collection(
            name,
            schema=schema,
            index_params=indexes,
            consistency_level="Strong",  # else a server's read just after a write is empty
            timeout=LONG_TIMEOUT,
        )
    except MilvusException:
        if not client.has_collection(name, timeout=TIMEOUT):  # else a teammate made it just now
            raise


def _fit(text: str) -> str:
    return text.encode(errors="replace")[:_TEXT_BYTES].decode(errors="ignore")


def _path_hash(path: str) -> str:
    return chunks.digest(path)[:_PATH_HASH]


def _paths(names: list[str]) -> list[str]:
    """Every run of a path's parts, hashed, so that a filter needs no wildcard and no escaping."""
    runs = set()
    for name in names:
        parts = name.split("/")[-_PATH_PARTS:]
        for end in range(1, len(parts) + 1):
            runs |= {"/".join(parts[start:end]) for start in range(end)}
    return sorted(map(_path_hash, runs))[:_MOST_PATHS]


def condition(where: Filter) -> str:
    tests = []
    if where.since:
        tests.append(f"day >= {quoted(where.since)}")
    if where.until:
        tests.append(f"day <= {quoted(where.until)}")
    if where.wing:
        tests.append(f"wing == {quoted(chunks.digest(where.wing))}")
    if where.file:
        tests.append(f"array_contains(paths, {quoted(_path_hash(where.file))})")
    if where.branch:
        tests.append(_may_have("branch", where.branch))
    if where.session:
        tests.append(_may_have("session", where.session))
    if where.from_user:
        tests.append(_may_have("session", "%"))  # so it is a turn
    return " and ".join(tests)


def _may_have(key: str, value: str) -> str:
    """The anchor is only in `meta`. Wildcards stand for all that would need escaping."""
    pattern = re.sub(r"[^A-Za-z0-9/-]+", "%", value)
    return f'meta like "%{key}_: _{pattern}_%"'


def admits(where: Filter, document: Document) -> bool:
    """The exact test, where `condition` can only come near."""
    anchor = document.anchor
    if where.from_user and (not document.said or anchor.chat != where.chat):
        return False
    return where.branch in ("", anchor.branch) and where.session in ("", anchor.session)


def write(document: Document, place: int, author: str) -> dict[str, object]:
    """The fields of a row that come from the document alone."""
    chunk = document.chunks[place]
    anchor = document.anchor._replace(transcript="", author=document.anchor.author or author)
    pairs = anchor.pairs()
    if document.fingerprint != document.entry:
        pairs["fingerprint"] = document.fingerprint
    meta = {field: getattr(document, field) for field in _Meta._fields}
    meta |= {"anchor": pairs, "chunks": [], "lines": [chunk.start_line, chunk.end_line, place]}
    words = terms.extract(f"{chunks.searchable(document.heading, chunk.text)} {anchor.branch}")
    return {
        "doc": document.key,
        "entry": document.entry,
        "hash": chunk.hash,
        "day": document.day,
        "wing": chunks.digest(document.wing),
        "paths": _paths([document.file, *document.edited]),
        "text": _fit(chunk.text),
        "meta": _fit(quoted(meta)),
        "terms": _fit(" ".join(words) or "_"),
    }


class Row(TypedDict):
    """The fields that are read back."""

    entry: str
    hash: str
    text: str
    meta: str
    dense: list[float]


def read(row: Row) -> Piece | None:
    """None for a row that this release does not understand."""
    fields = records.table(row["meta"])
    meta = records.build(_Meta, fields)
    numbers = [value for value in records.items(fields.get("lines")) if isinstance(value, int)]
    try:
        start_line, end_line, place = numbers
        date.fromisoformat(meta.at[:10])
    except ValueError:
        return None
    given = records.table(fields.get("anchor"))
    pairs = {key: records.string(value) for key, value in given.items()}
    fingerprint = pairs.pop("fingerprint", meta.entry)
    anchor = Anchor.of(pairs)
    text = plain(row["text"])
    if anchor.id:  # the first release sent a fact as it was, even if it began like a prompt
        text = bullets.shown(anchor, text.split("\n"), text)
    document = Document(
        **meta._asdict(),
        name=meta.entry,
        fingerprint=fingerprint,
        anchor=anchor,
        chunks=[Chunk(row["hash"], text, start_line, end_line)],
    )
    return Piece(document, place, row["dense"])
