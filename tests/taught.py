"""Conversations that teach something, and a model's answers to them."""

import json
from datetime import UTC, datetime, timedelta
from itertools import count

from helpers import Chat

from daybook.hosts.turn import entry_id

SAID = "no, we install with pnpm here, npm breaks the lockfile"
PNPM = "Install packages with pnpm, because npm breaks the lockfile."
_minutes = count()


def say(project, prompt=SAID, reply="Switched.", chat=None, **more):
    """One turn, later than all before it. `chat.entry` is its id."""
    return _said(chat or project.chat(), prompt, reply, Chat.stop, more)


def recorded(project, prompt=SAID, reply="Switched.", chat=None, **more):
    """The same without a hook, and so much quicker, for a test of what is made of the turn."""
    return _said(chat or project.chat(), prompt, reply, Chat.end, more)


def _said(chat, prompt, reply, ending, more):
    chat.at = (datetime(2026, 3, 20, tzinfo=UTC) + timedelta(minutes=next(_minutes))).isoformat()
    ending(chat.ask(prompt, **more), reply)
    chat.entry = entry_id("claude-code", chat.key)
    return chat


def lesson(chat, **fields):
    usual = {"op": "add", "kind": "convention", "text": PNPM, "scope": "always"}
    usual |= {"when": ["install", "lockfile"], "quote": "we install with pnpm here"}
    return usual | {"entry": chat.entry} | fields


def answer(chat, *lessons, **fields):
    usual = {"session": chat.session, "title": "Packages", "status": "done", "open": []}
    return json.dumps(usual | {"note": "The walrus was fed.", "lessons": lessons} | fields)


def save(chat, *lessons, **fields):
    return chat.project.memory.reflect_save(answer(chat, *lessons, **fields))["lessons"]


def teach(project, prompt=SAID, reply="Switched.", **fields):
    """A conversation with one lesson. `chat.lesson` is its id."""
    chat = recorded(project, prompt, reply)
    (outcome,) = save(chat, lesson(chat, **fields))
    assert outcome["saved"], outcome
    chat.lesson = outcome["id"]
    return chat


def confirm(chat, name, **fields):
    return save(chat, {"op": "confirm", "id": name, "entry": chat.entry} | fields)[0]


def told(project):
    return {each["text"]: each["told"] for each in project.memory.lessons(ended=True)}


def started(project):
    """A new conversation, with all that it is told at its start as `wake_up`."""
    chat = project.chat()
    chat.wake_up = chat.context("session_start")
    return chat
