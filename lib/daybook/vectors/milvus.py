"""Reaching Milvus: a Lite file, a server, or one server for a whole team."""

import importlib
import importlib.util
import logging
import os
import shutil
import socket
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, TypeVar

from daybook.common import files
from daybook.common.text import one_line
from daybook.errors import DaybookError
from daybook.index.refresh import Index
from daybook.redaction import redact
from daybook.store.store import Store
from daybook.vectors.collection import TIMEOUT
from daybook.vectors.shadow import Shadow

T = TypeVar("T")
_OWN_LITE = "lite"
_SERVER_TIMEOUT = 3  # seconds to connect
_LITE_WAIT = 300
_REASON_LENGTH = 160
_LOGGERS = ("pymilvus", "milvus_lite", "grpc")
_NO_MORE_COLLECTIONS = "exceeded the limit number of collections"
_IS_FULL = (
    "allows no more collections. Each project takes one, and Zilliz Cloud's free tier has five. "
    "Drop one there, or run `daybook config set milvus.uri none --scope local` in this project"
)
_READ_AT_IMPORT = {"MILVUS_URI": "", "MILVUS_CONN_TIMEOUT": "10"}
_NO_PROXY = {"grpc.enable_http_proxy": 0}


class MilvusError(DaybookError):
    """Milvus cannot be used, so search goes on by keyword."""


class _DamagedLiteError(MilvusError):
    """The fault is in the file, and not in the connection to it."""


def _import_pymilvus() -> Any:
    """It is slow to import, and fails over variables that are meant for another program."""
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    theirs = {name: os.environ[name] for name in _READ_AT_IMPORT if name in os.environ}
    os.environ.update(_READ_AT_IMPORT)  # if one were unset, it would be taken from a .env file
    try:
        pymilvus = importlib.import_module("pymilvus")
    finally:
        for name in _READ_AT_IMPORT:
            del os.environ[name]
        os.environ.update(theirs)
    for name in [*_LOGGERS, *logging.root.manager.loggerDict]:
        if name.partition(".")[0] in _LOGGERS:  # they log each failure with its traceback
            logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    return pymilvus


def _token(store: Store) -> str:
    return os.environ.get(store.settings.milvus.token_env, "")


@contextmanager
def _explained(store: Store, where: object) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        is_from_milvus = type(error).__module__.startswith(("pymilvus", "grpc", "milvus"))
        if not is_from_milvus and not isinstance(error, OSError):
            raise
        reason = str(getattr(error, "message", error))
        if _NO_MORE_COLLECTIONS in reason:
            raise MilvusError(f"Milvus at {where} {_IS_FULL}") from None
        if token := _token(store):
            reason = reason.replace(token, "[REDACTED]")
        reason = one_line(redact(reason), _REASON_LENGTH)
        problem = f"Milvus at {where} cannot be used ({reason})"
        raise MilvusError(f"{problem}. Check milvus.uri") from None


def using(index: Index, identity: str, size: int, job: Callable[[Shadow], T]) -> T:
    """`identity` is the embedding model's. With its vectors' `size`, a collection is created."""
    store, uri = index.store, index.store.settings.milvus.uri
    is_lite = "://" not in uri

    def run(client: Any) -> T:
        return job(Shadow(index, client, identity, size, is_lite))

    if is_lite:
        return _using_lite(index, run)
    pymilvus = _import_pymilvus()
    with _explained(store, redact(uri)):
        client = pymilvus.MilvusClient(uri, token=_token(store), timeout=_SERVER_TIMEOUT)
        with closing(client):
            return run(client)


def _using_lite(index: Index, run: Callable[[Any], T]) -> T:
    store, uri = index.store, index.store.settings.milvus.uri
    if uri == _OWN_LITE:
        path = store.folder.path("index/milvus.db")
    else:
        path = store.project.folder / Path(uri).expanduser()
    _check_lite(path)
    # Lite admits one process, and fails the others.
    with files.lock(path.with_name(f"{path.name}.lock"), wait=_LITE_WAIT):
        may_discard = uri == _OWN_LITE and path.exists()  # a named file may hold more than ours
        try:
            return _on_lite(store, path, run)
        except _DamagedLiteError:
            if not may_discard:
                raise
        shutil.rmtree(path, ignore_errors=True)
        problem = "the Milvus Lite file could not be used"
        index.notices.append(f"{problem}, and is rebuilt from the markdown")
        return _on_lite(store, path, run)


def _on_lite(store: Store, path: Path, run: Callable[[Any], T]) -> T:
    pymilvus = _import_pymilvus()
    with _explained(store, path), _serving(path) as address:
        client = pymilvus.MilvusClient(address, timeout=TIMEOUT, grpc_options=_NO_PROXY)
        with closing(client):
            try:
                with _explained(store, path):
                    return run(client)
            except MilvusError as error:
                client.get_server_version(timeout=TIMEOUT)  # raises if the connection is at fault
                raise _DamagedLiteError(str(error)) from None


@contextmanager
def _serving(path: Path) -> Iterator[str]:
    from milvus_lite.server_manager import server_manager_instance  # an optional package

    files.make_dirs(path)
    try:
        address = server_manager_instance.start_and_get_uri(str(path))
        if not address:
            raise _DamagedLiteError(f"Milvus Lite cannot open {path}. Check milvus.uri")
        yield address
    finally:
        server_manager_instance.release_server(str(path))


def _check_lite(path: Path) -> None:
    if not importlib.util.find_spec("milvus_lite"):
        raise MilvusError("Milvus Lite is not installed. Run `daybook setup --milvus`")
    if path.suffix != ".db":
        raise MilvusError("milvus.uri must be `lite`, a server's address or a path ending in .db")
    try:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
    except OSError:
        raise MilvusError("Milvus Lite needs a loopback port, which this sandbox forbids") from None
    nearest = next(folder for folder in (path, *path.parents) if folder.exists())
    if not os.access(nearest, os.W_OK):
        raise MilvusError(f"Milvus Lite needs to write to {path}, which is read-only")
    if path.is_dir() and any(child.is_symlink() for child in path.rglob("*")):
        raise MilvusError(f"{path} holds a link, so daybook will not use it. Remove it")
