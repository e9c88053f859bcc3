"""Reaching Milvus: a Lite file, a server, or one server for a whole team."""

import importlib.util
import logging
import os
import shutil
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TypeVar

from daybook.common import files
from daybook.common.text import one_line
from daybook.errors import DaybookError
from daybook.index.refresh import Index
from daybook.index.shadow import TIMEOUT, Shadow
from daybook.store.redact import redact
from daybook.store.store import Store

T = TypeVar("T")


class MilvusError(DaybookError):
    """Milvus cannot be used, so search goes on by keyword."""


def _lite_file(store: Store) -> Path | None:
    uri = store.settings.milvus.uri
    if "://" in uri:
        return None
    return (
        store.folder.path("index/milvus.db")
        if uri == "lite"
        else store.project.folder / Path(uri).expanduser()
    )


def using(index: Index, identity: str, size: int, job: Callable[[Shadow], T]) -> T:
    """`identity` is the embedding model's. With the `size` of its vectors, a missing collection is created."""
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    from pymilvus import MilvusClient

    for name in ("pymilvus", "milvus_lite", "grpc"):  # they log each failure with its traceback
        for logger in [
            name,
            *(n for n in logging.root.manager.loggerDict if n.startswith(f"{name}.")),
        ]:
            logging.getLogger(logger).setLevel(logging.CRITICAL + 1)
    config, lite = index.store.config, _lite_file(index.store)
    token = os.environ.get(settings.milvus.token_env, "")

    def attempt() -> T:
        try:
            with ExitStack() as stack:
                if lite:
                    _open_lite(stack, lite)
                client = MilvusClient(
                    str(lite or settings.milvus.uri), token=token, timeout=TIMEOUT if lite else 3
                )
                stack.callback(client.close)
                return job(Shadow(index, client, identity, size, lite))
        except Exception as error:
            if not isinstance(error, OSError) and not type(error).__module__.startswith(
                ("pymilvus", "grpc", "milvus")
            ):
                raise
            reason = redact(
                str(getattr(error, "message", error)).replace(token or "\0", "[REDACTED]")
            )
            where = lite or redact(settings.milvus.uri)
            problem = f"Milvus at {where} cannot be used ({one_line(reason, 160)})"
            raise MilvusError(f"{problem}. Check milvus.uri") from None

    if not lite:
        return attempt()
    _check_lite(lite)
    with files.lock(
        lite.with_name(f"{lite.name}.lock"), wait=300
    ):  # Lite admits one process and fails the others
        if (
            settings.milvus.uri == "lite" and lite.exists()
        ):  # a file that the user named may hold more than ours
            with suppress(MilvusError):
                return attempt()
            shutil.rmtree(lite, ignore_errors=True)
            index.notices.append(
                "the Milvus Lite file could not be used, and is rebuilt from the markdown"
            )
        return attempt()


def _check_lite(path: Path) -> None:
    import socket

    if not importlib.util.find_spec("milvus_lite"):
        raise MilvusError("Milvus Lite is not installed. Run `./install.sh --milvus`")
    try:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
    except OSError:
        raise MilvusError("Milvus Lite needs a loopback port, which this sandbox forbids") from None
    if not os.access(next(folder for folder in (path, *path.parents) if folder.exists()), os.W_OK):
        raise MilvusError(f"Milvus Lite needs to write to {path}, which is read-only")
    if path.is_dir() and any(child.is_symlink() for child in path.rglob("*")):
        raise MilvusError(f"{path} holds a link, so daybook will not use it. Remove it")


def _open_lite(stack: ExitStack, path: Path) -> None:
    from milvus_lite.server_manager import server_manager_instance

    files.make_dirs(path)
    stack.callback(server_manager_instance.release_server, str(path))
