"""`status` and `list`: how things stand, with the fix for each problem. They change nothing."""

import importlib.util
import shutil
import sqlite3
from contextlib import closing
from typing import Any

from daybook import hosts, llm
from daybook.common import files, paths
from daybook.errors import DaybookError, explain
from daybook.index import models, refresh, upkeep
from daybook.index.catalog import Catalog
from daybook.install import plans, wiring
from daybook.recall import wakeup
from daybook.store import failures, journal, sources
from daybook.store.config import disabled
from daybook.store.redact import redact
from daybook.store.store import Store


def _index(store: Store, problems: list[str]) -> dict[str, Any]:
    index = refresh.Index(store, problems)

    def measure() -> dict[str, Any]:
        with closing(index.catalog.db):
            index.catalog.check()
            changed, failed = set(index.changed()), index.failed()
            counts = dict(index.catalog.db.execute("SELECT name, documents FROM files"))
            listing = [
                {
                    "path": sources.shown(store, name),
                    "status": "stale"
                    if name in changed
                    else "failed"
                    if name in failed
                    else "fresh",
                    "entries": counts.get(name, 0),
                    "error": "" if name in changed else failed.get(name, ""),
                }
                for name in sorted(index.sources.keys() | changed)
            ]
            sample = " ".join(
                index.catalog.column(
                    "SELECT substr(text, 1, 300) FROM chunks ORDER BY id DESC LIMIT 300"
                )
            )
            return upkeep.counts(index) | {
                "listing": listing,
                "english": _looks_english(sample),
                "model": index.catalog.get("model"),
            }

    try:
        index.open(create=False)
        return measure()
    except (sqlite3.Error, ValueError, TypeError) as error:
        problems.append(
            f"the index cannot be read ({error}). The next search rebuilds it, as does `daybook index`"
        )
        index.catalog = Catalog(None)
        return measure()


def _looks_english(text: str) -> bool:
    words = text.lower().split()
    common = sum(
        word in ("the", "and", "of", "to", "is", "that", "with", "for", "it", "this", "we", "on")
        for word in words
    )
    other_script = sum(ord(letter) > 0x2FF and letter.isalpha() for letter in text)
    return other_script < 0.15 * len(text) + 1 and (len(words) < 100 or common > 0.03 * len(words))


def listing(store: Store, problems: list[str]) -> list[dict[str, Any]]:
    return list(_index(store, problems)["listing"])


def _hosts(store: Store, problems: list[str]) -> dict[str, str]:
    records, present, found = wiring.installed(), plans.present(), {}
    for name in hosts.NAMES:
        record = records.get(name) or records.get(f"{name} {store.project.worktree}") or {}
        settings = record.get("settings", {}).get("path")
        intact = all(paths.ROOT.joinpath(path).exists() for path in record.get("files", ()))
        intact = intact and (not settings or "daybook" in files.read(paths.ROOT / settings).text)
        if plans.has_plugin(name) or (record and intact):
            found[name] = "wired (plugin)" if plans.has_plugin(name) else "wired"
        else:
            found[name] = "not wired" if name in present else "not found"
            problems += [f"{name} is not wired. Run `daybook setup --host {name}`"] * (
                name in present
            )
    if (
        found["codex"].startswith("wired")
        and "[hooks.state" not in files.read(hosts.get("codex").home() / "config.toml").text
    ):
        problems.append(plans.CODEX_TRUST)
    if set(found.values()) == {"not found"}:
        problems.append(
            "no host was found, so nothing is captured. Install one, then run `daybook setup`"
        )
    return found


def _model(store: Store, problems: list[str]) -> str:
    settings = store.settings
    if settings.embedding.provider != "local":
        name = settings.embedding.model or "text-embedding-3-small"
        endpoint = f"{name} at {redact(config['embedding.base_url']) or 'OpenAI'}"
        return "none (keywords only)" if settings.embedding.provider == "none" else endpoint
    model = models.chosen(settings)
    try:
        if not importlib.util.find_spec("onnxruntime"):
            raise ModuleNotFoundError(name="onnxruntime")
        models.locate(model)
    except (ImportError, DaybookError) as error:
        problems.append(f"search is by keyword only: {explain(error)}")
        return f"{model.name} (not available)"
    return model.name


def _last_capture(store: Store) -> str:
    for path in sorted(store.folder.path("memory").glob("????-??-??*.md"), reverse=True)[:30]:
        try:
            entries = [] if path.is_symlink() else journal.read(path)
        except (OSError, DaybookError):
            continue
        if turns := [
            (e.anchor.get("at", path.name[:10]), e.anchor.get("host", "MemSearch"))
            for e in entries
            if "session" in e.anchor
        ]:
            return "{} ({})".format(*max(turns))
    return ""


def _settings(store: Store) -> list[str]:
    """Settings that are valid, and cannot do what they were set for."""
    settings = store.settings
    program = plans.PROGRAMS.get(settings.llm.provider)
    fix = "Unset DAYBOOK_DISABLE" if disabled() else "`daybook config set enabled true` turns it on"
    checks = {
        f"daybook is turned off here. {fix}": not settings.enabled,
        "summary.enabled needs a model. Set llm.provider": settings.summary.enabled
        and not llm.configured(settings),
        f"`{program}` is not on PATH. Install it, or change llm.provider": program
        and not shutil.which(program),
        "milvus.team needs a server. Set milvus.uri": settings.milvus.team
        and "://" not in settings.milvus.uri,
    }
    for pattern in settings.sources:
        empty = not any(sources.matching(store, pattern))
        checks[f"sources: {pattern!r} matches no file. Write it like docs/**/*.md"] = empty
    return [problem for problem, holds in checks.items() if holds]


def report(store: Store) -> dict[str, Any]:
    settings = store.settings
    problems = failures.report(store, told=True)
    index = _index(store, problems)
    states = [item["status"] for item in index.pop("listing")]
    problems += config.problems + [f"not indexed: {error}" for error in index["failed"].values()]
    problems += _settings(store)
    if (
        not index.pop("english")
        and settings.embedding.provider == "local"
        and not settings.embedding.model
    ):
        problems.append(
            "the journals are mostly not English, and the default model knows only English. "
            "Run `daybook config set embedding.model multilingual`, then `daybook index`"
        )
    billing = (
        settings.llm.api_key_env if settings.llm.provider == "openai" else settings.llm.billing
    )
    return {
        "project": str(store.project.folder),
        "store": str(store.root),
        "shared": settings.share,
        "trusted": store.trust.granted,
        "hosts": _hosts(store, problems),
        "subagents": "left out; what they report to the main conversation is kept",
        "last_capture": _last_capture(store),
        "model": _model(store, problems),
        "index": index
        | {"stale": states.count("stale"), "engine": redact(settings.milvus.uri) or "local"},
        "llm": {
            "provider": settings.llm.provider,
            "billing": billing,
            "calls_today": llm.calls_today(),
            "daily_cap": settings.llm.daily_cap,
        },
        "waiting": wakeup.waiting(store).removeprefix("daybook: "),
        "problems": problems,
    }
