"""The public API. Each command is a thin layer over one of these methods."""

from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from typing import Any, TypeVar

from daybook.common import limits, paths
from daybook.common.text import plain
from daybook.errors import DaybookError, UsageError
from daybook.index import refresh
from daybook.index.catalog import Filter
from daybook.index.refresh import Index
from daybook.recall import dates
from daybook.recall.search import Hit, Options, Search
from daybook.store import tombstones
from daybook.store.config import check
from daybook.store.store import Store

__all__ = ["Hit", "Memory"]
T = TypeVar("T")
When = datetime | date | str | None


def _today(now: When) -> date:
    try:
        now = datetime.fromisoformat(now) if isinstance(now, str) else now or date.today()
    except ValueError:
        raise UsageError(
            f"{now!r} is not a time. Write it like 2026-03-20 or 2026-03-20T14:30"
        ) from None
    return now.date() if isinstance(now, datetime) else now


def between(since: When, until: When, today: date) -> Filter:
    first = dates.parse(since, today).first if isinstance(since, str) else since and _today(since)
    last = dates.parse(until, today).last if isinstance(until, str) else until and _today(until)
    if first and last and first > last:
        raise UsageError(f"--since ({first}) is after --until ({last}). Swap them")
    return Filter(str(first or ""), str(last or ""))


class Memory:
    """One project's memory. After each call, `notices` holds what a person should be told about it."""

    def __init__(self, project_dir: Path | str | None = None) -> None:
        self._store = Store(project_dir)
        self.notices: list[str] = []

    def _using(self, job: Callable[[Index], T], wait: float = 1.5) -> T:
        self.notices = []
        try:
            if tombstones.plan_path(self._store).exists():  # one was cut short
                from daybook.notes.forget import finish

                with suppress(OSError):
                    refresh.using(self._store, self.notices, finish)
            return refresh.using(self._store, self.notices, job, wait=wait)
        finally:
            self.notices[:] = dict.fromkeys([*self._store.config.problems, *self.notices])

    def index(
        self, force: bool = False, *, progress: Callable[[int, int], object] | None = None
    ) -> dict[str, Any]:
        """Index everything, with no time budget, downloading the model if need be. Returns counts."""
        from daybook.index import upkeep

        self._store.mirror.sync_if_idle()  # first, because a new link makes a file look changed
        return self._using(lambda index: upkeep.build(index, force, progress), wait=300)

    def search(
        self,
        query: str,
        top_k: int = 5,
        now: When = None,
        *,
        since: When = None,
        until: When = None,
        wing: str | None = None,
        file: Path | str | None = None,
        mode: str = "hybrid",
        fusion: str | None = None,
        rerank: bool = False,
    ) -> list[Hit]:
        """The best entries, one hit each. `now` is what words such as "yesterday" count from."""
        store, today = self._store, _today(now)
        if not query.strip():
            raise UsageError("the query is empty. Give a question or a few words")
        if top_k < 1:
            raise UsageError(f"the number of hits must be at least 1, not {top_k}")
        if mode not in ("hybrid", "keyword", "dense"):
            raise UsageError(f"mode must be one of hybrid, keyword, dense, not {mode!r}")
        path = (
            paths.portable(str(file or ""), store.project.worktree, store.project.folder)
            .removeprefix("./")
            .strip("/")
        )
        where = between(since, until, today)._replace(wing=plain(wing or ""), file=plain(path))
        options = Options(
            today,
            min(top_k, 5000),
            where,
            mode,
            check("search.fusion", fusion or store.settings.search.fusion),
            rerank,
        )

        def job(index: Index) -> list[Hit]:
            if len(query) > limits.QUERY:
                self.notices.append(f"the query was cut to its first {limits.QUERY:,} characters")
            self.notices += [f"not indexed: {error}" for error in index.failed().values()][:3]
            return Search(index, plain(query[: limits.QUERY]), options).hits()

        return self._using(job)

    def expand(self, id: str) -> dict[str, Any]:
        """One whole entry, by its id or a chunk's hash: its `content` and its anchor's fields."""
        from daybook.recall.expand import expand

        return self._using(lambda index: expand(index, id))

    def transcript(
        self,
        target: Path | str,
        *,
        turn: str | None = None,
        context: int = 0,
        query: str | None = None,
        confined: bool = False,
    ) -> dict[str, Any]:
        """The conversation behind an entry, or in a transcript file: its `turns`, and the same as `text`.

        With `confined`, a host's file gives only the conversations that ran in this project.
        """
        from daybook.recall import transcript

        self.notices = []
        if context < 0:
            raise UsageError(f"context must be 0 or more, not {context}")
        path, entry, gone = Path(target).expanduser(), None, ""
        turns = transcript.from_file(self._store, path, confined=confined)
        if not turns and not path.is_file():
            if len(path.parts) > 1 or path.suffix:
                raise DaybookError(
                    f"{target} does not exist, and there is no copy of it. Try the entry's id"
                )
            entry = self.expand(str(target))
            turns, gone = transcript.of_entry(self._store, entry, confined)
        if entry and gone:
            return {
                "turns": [],
                "text": f"Only the journal entry can be shown: {gone}.\n\n{entry['content']}",
            }
        if entry and not turn:
            turn = next(
                (
                    item["id"]
                    for item in turns
                    if entry["id"] == item["id"] or entry["turn"] == item["turn"]
                ),
                None,
            )
        turns = transcript.select(turns, turn or "", context, query or "", self.notices)
        return {"turns": turns, "text": "\n\n".join(map(transcript.render, turns))}

    def remember(self, text: str, *, wing: str | None = None, replaces: str | None = None) -> str:
        """Save a fact word for word, less any secret in it. Returns its id."""
        from daybook.capture import writer

        self.notices = []
        old = self.expand(replaces)["id"] if replaces else ""
        new = writer.remember(
            self._store, text, wing=wing or self._store.settings.wing, replaces=old
        )
        if old:
            from daybook.notes import proposals

            for note in proposals.correct(self._store, old, new, text):
                self.notices.append(
                    f"{note} cites the old entry, so a correction waits in `daybook notes diff`"
                )
        return new

    def forget(self, id: str) -> list[str]:
        """Remove an entry from all that daybook keeps, without asking. Returns where traces remain."""
        from daybook.notes.forget import forget

        return self._using(lambda index: forget(index, id), wait=30)

    def wake_up(self, wing: str | None = None) -> str:
        """What an agent is told at the start of a session."""
        from daybook.recall import wakeup

        return wakeup.text(self._store, wing or self._store.settings.wing)
