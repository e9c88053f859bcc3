"""One detached, bounded run for what is too slow for a hook. It ends by itself: there is no daemon."""

import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from daybook.common import files, paths
from daybook.common.records import read_table, write_table
from daybook.errors import BusyError
from daybook.store import failures
from daybook.store.store import Store

_EVERY = 600  # seconds between runs
_BUDGET = 120  # seconds for each kind of work
_DAY = 86_400


def _due(store: Store, job: str, every: float) -> bool:
    """Whether a job's time has come. Asking starts its next interval."""
    stamp = store.aside / f"{job}.stamp"
    if stamp.exists() and 0 <= time.time() - stamp.stat().st_mtime < every:
        return False
    files.write(stamp, b"", sync=False)
    return True


def _spawn(store: Store) -> None:
    import subprocess

    command = [
        sys.executable,
        str(paths.ROOT / "scripts/_boot.py"),
        "background",
        str(store.project.folder),
    ]
    nothing = subprocess.DEVNULL  # an inherited pipe would keep the host waiting for us
    detached = getattr(subprocess, "DETACHED_PROCESS", 0)
    subprocess.Popen(
        command,
        stdin=nothing,
        stdout=nothing,
        stderr=nothing,
        start_new_session=True,
        creationflags=detached,
    )


def start(store: Store) -> None:
    wanted = any(
        store.config[key] for key in ("index.background", "notes.background", "skills.background")
    )
    if wanted and store.root.is_dir() and _due(store, "background", _EVERY):
        _spawn(store)


def queue_summaries(store: Store, records: list[dict[str, Any]]) -> None:
    for record in records:
        write_table(
            store.aside / "summaries" / f"{record['id']}.json", {"session": record["session"]}
        )
    _spawn(store)


def _summaries(store: Store) -> None:
    from daybook.capture import summary

    deadline = time.monotonic() + _BUDGET
    with suppress(BusyError), files.lock(store.aside / "summaries.lock", wait=1):
        while (
            path := next(store.aside.glob("summaries/*.json"), None)
        ) and time.monotonic() < deadline:
            session = str(read_table(path).get("session"))
            path.unlink()  # one attempt each: the turn's own words are safe already
            try:
                summary.add(store, session, path.stem)
                failures.resolve(store, "summary")
            except Exception as error:
                failures.record(store, "summary", error)


def _index(store: Store) -> None:
    from daybook.capture.session import catch_up
    from daybook.index import models, refresh, upkeep

    def job(index: refresh.Index) -> None:
        if store.settings.embedding.provider != "none":
            with suppress(ImportError, models.ModelError):  # every search says so already
                upkeep.embed(index, _BUDGET)

    catch_up(store, seconds=_BUDGET)
    store.mirror.sync_if_idle()
    refresh.using(store, [], job, deadline=time.process_time() + _BUDGET)


def _notes(store: Store) -> None:
    from daybook.notes import proposals

    proposals.propose(store, [])


def _skills(store: Store) -> None:
    from daybook.distil import mining

    mining.mine(store, [])


def work(project: str) -> None:
    if hasattr(os, "nice"):
        os.nice(10)
    store = Store(project)
    jobs: dict[str, Callable[[Store], None]] = {"index": _index, "notes": _notes, "skills": _skills}
    _summaries(store)
    with suppress(BusyError), files.lock(store.aside / "background.lock", wait=0):
        for name, job in jobs.items():
            # A stranger's journals are not handed to a model unasked.
            if store.config[f"{name}.background"] and (
                name == "index" or (store.trust.granted and _due(store, name, _DAY))
            ):
                try:
                    job(store)
                    failures.resolve(store, f"background {name}")
                except Exception as error:
                    failures.record(store, f"background {name}", error)
