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
    log[job] = {"since": old["since"], "count": old["count"] + 1, "error": limits.one_line(redact(explain(error)), 300)}
    with suppress(OSError):
        files.write_state(log_path(store), log)


def resolve(store: Store, job: str) -> None:
    """The job works again. Its failure stays in the log until a session start has reported it."""
    log = files.read_state(log_path(store))
    if job in log and not log[job].get("over"):
        log[job]["over"] = True
        files.write_state(log_path(store), log)


def acknowledge(store: Store) -> None:
    """The user has been told. A failure that goes on is logged again, and keeps its first date."""
    if log := files.read_state(log_path(store)):
        told = {job: item | {"told": True} for job, item in log.items() if not item.get("over")}
        files.write_state(log_path(store), told)


def report(store: Store, *, told: bool = False) -> list[str]:
    """Failures that are news, or with `told` also those reported before and not known to be over."""
    shown = told or store.trusted  # an error can quote a stranger's file name, and news is injected
    return [
        f"{job} failed {item['count']} time{'s' * (item['count'] > 1)} since {item['since']}"
        f"{', and works again' * bool(item.get('over'))}: {item['error'] if shown else 'the details are in status'}"
        for job, item in files.read_state(log_path(store)).items()
        if not item.get("told") or (told and not item.get("over"))
    ]
