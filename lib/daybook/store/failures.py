"""What went wrong while nobody was watching. It is kept outside the store, which may be the thing that failed."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

from daybook.errors import explain
from daybook.store import files, limits
from daybook.store.project import Store


def log_path(store: Store) -> Path:
    return store.aside / "failures.json"


def record(store: Store, job: str, error: BaseException) -> None:
    """One record a job, so the log cannot grow."""
    from daybook.store.redact import redact

    log = files.read_state(log_path(store))
    old = log.get(job, {"since": f"{datetime.now():%Y-%m-%d %H:%M}", "count": 0})
    log[job] = {**old, "count": old["count"] + 1, "error": limits.one_line(redact(explain(error)), 300)}
    with suppress(OSError):
        files.write_state(log_path(store), log)


def clear(store: Store, job: str) -> None:
    log = files.read_state(log_path(store))
    if log.pop(job, None):
        files.write_state(log_path(store), log)


def report(store: Store) -> list[str]:
    return [
        f"{job} has failed {item['count']} time{'s' * (item['count'] > 1)} since {item['since']}: {item['error']}"
        for job, item in files.read_state(log_path(store)).items()
    ]
