"""What went wrong while nobody was watching.

The log lies outside the store, which may be the thing that failed. It has one record for each
job, so it cannot grow.
"""

from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from daybook.common import records
from daybook.common.text import counted, cut, one_line
from daybook.errors import explain
from daybook.store import layout
from daybook.store.store import Store

_ERROR_LENGTH = 300
_TRACEBACK_LENGTH = 6_000


class _Failure(NamedTuple):
    since: str = ""
    times: int = 0
    error: str = ""
    traceback: str = ""
    told: bool = False  # a session start has reported it
    over: bool = False  # the job has worked since


def log_path(store: Store) -> Path:
    return store.user_state_dir / "failures.json"


def _read(store: Store) -> dict[str, _Failure]:
    log = {}
    for job, value in records.read_table(log_path(store)).items():
        fields = records.table(value)
        log[job] = records.build(_Failure, fields | {"times": fields.get("count")})
    return log


def _write(store: Store, log: dict[str, _Failure]) -> None:
    stored = {job: failure._asdict() for job, failure in log.items()}
    for fields in stored.values():
        fields["count"] = fields.pop("times")  # a tuple cannot have a field of that name
    records.write_table(log_path(store), stored)


def record(store: Store, job: str, error: BaseException) -> None:
    import traceback  # these two are slow to import, and most hooks do not fail

    from daybook.redaction import redact

    log = _read(store)
    earlier = log.get(job, _Failure(since=f"{datetime.now():%Y-%m-%d %H:%M}"))
    log[job] = _Failure(
        since=earlier.since,
        times=earlier.times + 1,
        error=one_line(redact(explain(error)), _ERROR_LENGTH),
        traceback=cut(redact("".join(traceback.format_exception(error))), _TRACEBACK_LENGTH),
    )
    with suppress(OSError):
        _write(store, log)


def resolve(store: Store, job: str) -> None:
    """The job works again. Its failure stays in the log until a session start has reported it."""
    log = _read(store)
    if job in log and not log[job].over:
        _write(store, log | {job: log[job]._replace(over=True)})


def acknowledge(store: Store) -> None:
    """The user has been told. A failure that goes on is logged again, and keeps its first date."""
    if log := _read(store):
        _write(store, {job: item._replace(told=True) for job, item in log.items() if not item.over})


def _describe(job: str, failure: _Failure, detail: str) -> str:
    text = f"{job} failed {counted(failure.times, 'time')} since {failure.since}"
    if failure.over:
        text += ", and works again"
    return f"{text}: {detail}"


def untold(store: Store) -> list[str]:
    """What a session start reports. It is injected, and an error can quote a stranger's text."""
    lines = []
    for job, failure in _read(store).items():
        if not failure.told:
            detail = (
                "the details are in status" if layout.SHARED in failure.error else failure.error
            )
            lines.append(_describe(job, failure, detail))
    return lines


def current(store: Store) -> list[str]:
    """What `status` reports: also failures that were told, unless they are known to be over."""
    where = f"The traceback is in {log_path(store)}"
    return [
        _describe(job, failure, f"{failure.error}. {where}")
        for job, failure in _read(store).items()
        if not (failure.told and failure.over)
    ]
