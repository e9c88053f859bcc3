"""What each hook does. A hook never hurts its host: it prints JSON or nothing, logs its failures, and exits 0."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from daybook import background, hosts
from daybook.common import paths
from daybook.common.records import read_table, table
from daybook.errors import BusyError
from daybook.hosts.turn import Event
from daybook.store import config, failures
from daybook.store.store import Store

_EVENTS = {
    "session_start": "SessionStart",
    "user_prompt": "UserPromptSubmit",
    "stop": "Stop",
    "session_end": "SessionEnd",
}


@contextmanager
def _logged(store: Store, job: str) -> Iterator[None]:
    """One part's failure must not stop the next part."""
    try:
        yield
    except Exception as error:
        failures.record(store, job, error)


def _capture(store: Store, name: str, event: Event, source: str) -> None:
    from daybook.capture import session as sessions

    session = sessions.Session(store, event.conversation)
    if name in ("session_start", "user_prompt"):  # a person is waiting, and a later hook catches up
        store.wait = 0.5
    try:
        if name == "user_prompt":
            new = session.begin(event)
        else:
            new = session.capture(event, stopped=name == "stop", ended=name == "session_end")
        if (
            source == "compact"
        ):  # the model no longer has the earlier turns, so they may be recalled
            session.state |= {"held": [], "compacted": True}
    finally:
        session.save()
    if name == "session_start":
        new += sessions.catch_up(store, skip=event.conversation.session, seconds=0.5)
    if name != "user_prompt":
        store.mirror.sync_if_idle(quick=True)
    if new and store.settings.summary.enabled:
        background.queue_summaries(store, new)
    if new and name != "session_start":
        failures.resolve(store, "capture")


def _session_start(store: Store) -> dict[str, str]:
    from daybook.recall import wakeup

    context = wakeup.wrap(wakeup.text(store, store.settings.wing))
    notices = [wakeup.waiting(store), *(f"daybook: {line}" for line in failures.report(store))]
    failures.acknowledge(store)
    with _logged(store, "background work"):
        background.start(store)
    return {"context": context, "notice": " ".join(filter(None, notices))}


def _user_prompt(store: Store, event: Event) -> dict[str, str]:
    from daybook.capture.record import asks_recall
    from daybook.capture.session import Session
    from daybook.recall import auto

    if not (store.settings.recall.auto and event.prompt and store.trust.granted) or asks_recall(
        event.prompt
    ):
        return {}
    session = Session(store, event.conversation)
    own = "" if session.state.get("compacted") else event.conversation.session
    context, shown, behind = auto.recall(
        store, event.prompt, own, {*session.held, *session.state.get("shown", [])}
    )
    if shown:
        session.state["shown"] = [*session.state.get("shown", []), *shown]
        session.save()
    if behind:
        background.start(store)
    failures.resolve(store, "auto-recall")
    return {"context": context}


def _handle(name: str, host: str, payload: dict[str, object], from_plugin: bool) -> dict[str, str]:
    event = hosts.get(host).event(payload)
    if not event or not event.conversation.session:
        return {}
    path, cwd = paths.native(event.conversation.path), paths.native(event.conversation.cwd)
    event = event._replace(conversation=event.conversation._replace(path=path, cwd=cwd))
    store = Store(cwd or None, workspace=host == "openclaw")
    if from_plugin and _also_in_settings(host, store):
        return {}
    if not config.disabled():
        with _logged(store, "capture"):
            store.open()
    if not store.settings.enabled:
        from daybook.capture.session import Session

        if name in ("user_prompt", "stop"):
            Session(store, event.conversation).pass_over(event)
        return {}
    with _logged(store, "capture"):
        if (
            store.workspace
            and name == "session_start"
            and Store(store.project.folder).project != store.project.folder
        ):
            with (
                store.writing()
            ):  # marks the workspace, so that commands run inside it find the same store
                pass
        _capture(store, name, event, str(payload.get("source")))
    if name == "session_start":
        with _logged(store, "wake-up"):
            return _session_start(store)
        return {"notice": " ".join(f"daybook: {line}" for line in failures.report(store))}
    if name == "user_prompt":
        with _logged(store, "auto-recall"), suppress(BusyError):
            return _user_prompt(store, event)
    return {}


def _also_in_settings(host: str, store: Store) -> bool:
    """With both the plugin and the installer's hooks, only the latter run."""
    user, project = {"codex": ("hooks.json", ".codex/hooks.json")}.get(
        host, ("settings.json", ".claude/settings.local.json")
    )
    settings = (
        read_table(path) for path in (hosts.get(host).home() / user, store.project.folder / project)
    )
    return any(f"hook stop --host {host}" in json.dumps(found.get("hooks")) for found in settings)


def run(name: str, argv: list[str]) -> None:
    if os.environ.get("DAYBOOK_CHILD"):  # a model that we started ourselves
        return
    words = (
        " ".join(argv).replace("=", " ").split()
    )  # not argparse, whose exit code 2 would block the prompt
    from_plugin = "--plugin" in words
    host = "codex" if from_plugin and "PLUGIN_ROOT" in os.environ else "claude-code"
    host = "".join(words[words.index("--host") + 1 :][:1]) if "--host" in words else host
    try:
        payload = table(sys.stdin.buffer.read().decode("utf-8-sig", "replace"))
        if name == "approve":
            from daybook.hosts import approval

            result = (
                approval.decide(payload) if host == "claude-code" and not config.disabled() else {}
            )
        else:
            answer = _handle(name, host, payload, from_plugin) if name in _EVENTS else {}
            result = {"systemMessage": answer["notice"]} if answer.get("notice") else {}
            if answer.get("context"):
                result["hookSpecificOutput"] = {
                    "hookEventName": _EVENTS[name],
                    "additionalContext": answer["context"],
                }
        if result:
            print(json.dumps(result), flush=True)
    except Exception as error:
        with suppress(Exception):
            failures.record(Store(os.environ.get("CLAUDE_PROJECT_DIR")), f"the {name} hook", error)
