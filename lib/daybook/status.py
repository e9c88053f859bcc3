"""`status` and `list`: how things stand, with the fix for each problem."""

import importlib.util
import shutil
from collections.abc import Iterator
from typing import Any, NamedTuple

from daybook import hosts, llm, quiet_hosts
from daybook.capture import misread, restoring
from daybook.common import files
from daybook.common.text import counted
from daybook.errors import DaybookError, explain
from daybook.index import refresh
from daybook.index.catalog import Counts
from daybook.index.refresh import Index
from daybook.inject import record, reminders
from daybook.install import wiring
from daybook.llm import usage
from daybook.redaction import redact
from daybook.store import backup, failures, journal, proposed, sources
from daybook.store.config import disabled
from daybook.store.settings import OPENAI_MODEL
from daybook.store.store import Store
from daybook.vectors import choice, models

_RECENT_JOURNALS = 30
_NAMED_ENTRIES = 5


class File(NamedTuple):
    path: str
    status: str  # "fresh", "stale" or "failed"
    entries: int
    error: str


class _Survey(NamedTuple):
    counts: Counts
    files: list[File]
    errors: dict[str, str]
    model: str
    wanted: models.Model
    is_unread: bool  # by the model


def _error_now(index: Index, name: str) -> str:
    """Why a file that the index has not read yet will fail."""
    try:
        if name in index.sources:
            files.read(index.sources[name].file)
    except (OSError, DaybookError) as error:
        return explain(error)
    return ""


def _survey(index: Index) -> _Survey:
    catalog, changed = index.catalog, set(index.changed())
    errors = catalog.errors_by_file() | {name: _error_now(index, name) for name in changed}
    errors = {name: error for name, error in sorted(errors.items()) if error}
    states = dict.fromkeys(index.sources, "fresh")
    states |= dict.fromkeys(changed, "stale")
    states |= dict.fromkeys(errors, "failed")
    entries = catalog.documents_by_file()
    listed = [
        File(sources.shown(index.store, name), state, entries.get(name, 0), errors.get(name, ""))
        for name, state in sorted(states.items())
    ]
    wanted = choice.for_store(index.store.settings, catalog)
    is_unread = choice.is_unread_by_team(index.store.settings, catalog)
    return _Survey(catalog.counts(), listed, errors, catalog.model(), wanted, is_unread)


def listing(store: Store, problems: list[str]) -> list[File]:
    return refresh.inspecting(store, problems, _survey).files


def _model(store: Store, model: models.Model, problems: list[str]) -> str:
    embedding = store.settings.embedding
    if embedding.provider == "none":
        return "none (keywords only)"
    if embedding.provider != "local":
        name = embedding.model or OPENAI_MODEL
        return f"{name} at {redact(embedding.base_url) or 'OpenAI'}"
    try:
        if not importlib.util.find_spec("onnxruntime"):
            raise ModuleNotFoundError(name="onnxruntime")
        models.locate(model)
    except (ImportError, DaybookError) as error:
        problems.append(f"search is by keyword only: {explain(error)}")
        return f"{model.name} (not available)"
    return model.name


def _last_capture(store: Store) -> str:
    folders = [each.root / "memory" for each in (store.folder, *store.shared)]
    found = (path for folder in folders for path in folder.glob("????-??-??*.md"))
    journals = sorted(found, key=lambda path: path.name, reverse=True)
    for path in journals[:_RECENT_JOURNALS]:
        try:
            sections = [] if path.is_symlink() else journal.read(path)
        except (OSError, DaybookError):
            continue
        if turns := [section.anchor for section in sections if section.anchor.is_turn]:
            last = max(turns, key=lambda anchor: anchor.at)
            return f"{last.at or path.name[:10]} ({last.host or 'MemSearch'})"
    return ""


def _idle_settings(store: Store) -> Iterator[str]:
    """Settings that are valid, and cannot do what they were set for."""
    settings = store.settings
    if disabled():
        yield "daybook is turned off here. Unset DAYBOOK_DISABLE"
    elif not settings.enabled and not store.config.is_paused:
        yield "daybook is turned off here. `daybook config set enabled true` turns it on"
    if settings.summary.enabled and not llm.configured(settings):
        yield "summary.enabled needs a model. Set llm.provider"
    if settings.llm.provider in hosts.NAMES:
        program = hosts.get(settings.llm.provider).program
        if not shutil.which(program):
            yield f"`{program}` is not on PATH. Install it, or change llm.provider"
    if settings.milvus.team and "://" not in settings.milvus.uri:
        yield "milvus.team needs a server. Set milvus.uri"
    for pattern in settings.sources:
        if not any(sources.matching(store, pattern)):
            yield f"sources: {pattern!r} matches no file. Write it like docs/**/*.md"


def _deleted(store: Store) -> Iterator[str]:
    """Nothing tells an entry that was deleted on purpose from one that an editor saved over."""
    if ids := restoring.deleted(store):
        named = ", ".join(ids[:_NAMED_ENTRIES]) + (", …" if ids[_NAMED_ENTRIES:] else "")
        yield (
            f"{counted(len(ids), 'entry', 'entries')} left the journals by hand, or by an "
            f"editor's stale copy: {named}. `daybook import --restore` brings back what is "
            "missing, and `daybook forget ID` removes one for good"
        )


def not_indexed(error: str) -> str:
    return f"not indexed: {error}"


def _index_problems(survey: _Survey) -> Iterator[str]:
    yield from map(not_indexed, survey.errors.values())
    if survey.is_unread:
        yield (
            "the journals are mostly not English, and the default model knows only English. Have "
            "the whole team run `daybook config set embedding.model multilingual`"
        )


def _index_json(store: Store, survey: _Survey) -> dict[str, object]:
    return survey.counts._asdict() | {
        "failed": survey.errors,
        "model": survey.model,
        "stale": sum(file.status == "stale" for file in survey.files),
        "engine": redact(store.settings.milvus.uri) or "local",
    }


def _llm_json(store: Store) -> dict[str, object]:
    chosen, today, lately = store.settings.llm, usage.today(), usage.lately()
    return {
        "provider": chosen.provider,
        "billing": chosen.api_key_env if chosen.provider == "openai" else chosen.billing,
        "calls_today": today.calls,
        "tokens_today": today.tokens,
        "calls_30_days": lately.calls,
        "tokens_30_days": lately.tokens,
        "daily_cap": chosen.daily_cap,
        "reflects": store.settings.reflect.background,
    }


def report(store: Store) -> dict[str, Any]:
    problems = failures.current(store)
    survey = refresh.inspecting(store, problems, _survey)
    host_states, host_problems = wiring.health(store)
    problems += [*store.config.problems, *_index_problems(survey)]
    problems += [*_idle_settings(store), *host_problems, *misread.problems()]
    problems += quiet_hosts.problems(store)
    problems += [*_deleted(store), *proposed.problems(store), *store.project.refusals()]
    model = _model(store, survey.wanted, problems)
    return {
        "project": str(store.project.folder),
        "store": str(store.root),
        "shared": any(name.startswith(sources.SHARED) for name, _ in sources.listed(store)),
        "backups": [str(path) for path in backup.every(store.project)],
        "lost": [str(path) for path in store.lost_backups() if backup.has_memory(path)],
        "trusted": not reminders.awaits_trust(store),
        "hosts": host_states,
        "subagents": "left out; their edits, commits and reports are kept with the parent's turn",
        "last_capture": _last_capture(store),
        "model": model,
        "index": _index_json(store, survey),
        "llm": _llm_json(store),
        "injected": record.summary(store).to_json(),
        "waiting": reminders.waiting(store).removeprefix("daybook: "),
        "problems": list(dict.fromkeys(problems)),
    }
