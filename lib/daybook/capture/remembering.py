"""Saving a fact that the user or the agent states.

Where a sandbox keeps the agent from the store, `remember` prints a receipt. Capture runs outside
the sandbox, finds the receipt in the turn, and saves the fact.
"""

import base64
import hashlib
import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from daybook.capture import off_record
from daybook.capture.cleaning import Cleaner
from daybook.capture.ledger import Ledger, Noted
from daybook.common import limits, records
from daybook.errors import NOT_PERMITTED, DaybookError, UsageError, explain
from daybook.hosts.turn import ID_LENGTH, RUN, TOOL, Conversation, RawTurn
from daybook.index.gone import checkout_of
from daybook.store import global_facts, journal, journals, layout, tombstones
from daybook.store.entry import FACT, Anchor, Entry
from daybook.store.project import is_here
from daybook.store.store import Store

_RECEIPT = "daybook-receipt:"
_NONCE_BYTES = 6


class Fact(NamedTuple):
    text: str = ""
    wing: str = ""
    replaces: str = ""
    everywhere: bool = False  # among the user's global facts
    quote: str = ""  # with the user's words it is a lesson, which `reflect/quoting.py` saves
    nonce: str = ""
    seal: str = ""  # of the project for which a receipt was given
    lines: str = ""  # where it replaces a note: the ids of the points that are meant
    is_personal: bool = False  # like what it replaces

    @property
    def id(self) -> str:
        """A hash, so that a receipt cannot name another entry's."""
        return hashlib.sha256(f"fact {self.nonce}".encode(errors="replace")).hexdigest()[:ID_LENGTH]

    @property
    def receipt(self) -> str:
        """One word, which no host's quoting changes."""
        fields = {key: value for key, value in self._asdict().items() if value}
        data = json.dumps(fields, ensure_ascii=False, separators=(",", ":")).encode(
            errors="replace"
        )
        return _RECEIPT + base64.urlsafe_b64encode(data).decode()


class SandboxError(DaybookError):
    """The fact is in order, and this process may not write it."""

    def __init__(self, message: str, fact: Fact) -> None:
        super().__init__(message)
        self.fact = fact


def checked(fact: Fact, cleaner: Cleaner) -> Fact:
    """Word for word, less its secrets."""
    if len(fact.text) > limits.FACT:
        fix = "Put it in a file under memory/ instead"
        raise UsageError(f"the text is over {limits.FACT:,} characters. {fix}")
    text = cleaner.clean(fact.text, 2 * limits.FACT)
    if not text:
        raise UsageError("there is nothing to remember. Give the fact as text")
    if fact.wing:
        journals.check_wing(fact.wing)
    return fact._replace(text=text, nonce=fact.nonce or os.urandom(_NONCE_BYTES).hex())


def remember(store: Store, stated: Fact, host: str, notices: list[str]) -> Fact:
    """`host` is the one whose agent states it, and empty for a person."""
    if host and (reason := off_record.why_off(store)):
        raise DaybookError(f"nothing was remembered: {reason}")
    fact = checked(stated, Cleaner(store, Conversation()))
    if host and fact.everywhere:
        fix = "For that, the user runs the same command in their own terminal"
        notices.append(
            f"an agent's global fact can be found, but is not told and replaces none. {fix}"
        )
    try:
        save(store, fact, host=host)
    except OSError as error:
        raise as_receipt(store, fact, host, error) from None
    return fact


def as_receipt(store: Store, fact: Fact, host: str, error: OSError) -> Exception:
    """The same error, unless it is that of an agent's sandbox."""
    if host and error.errno in NOT_PERMITTED and is_here(str(store.project.folder)):
        return SandboxError(explain(error), fact._replace(seal=seal(store)))
    return error


def seal(store: Store) -> str:
    """A file or a web page can hold a receipt too, but its writer cannot know this."""
    return str(store.project.folder.stat().st_ino)


def in_turn(turn: RawTurn) -> Iterator[Fact]:
    for step in (*turn.delegated, *turn.steps):
        if step.kind in (RUN, TOOL) and _RECEIPT in step.output and "remember" in step.text:
            for data in dict.fromkeys(re.findall(rf"{_RECEIPT}([\w=-]+)", step.output, re.ASCII)):
                with suppress(ValueError):  # the host has cut it
                    yield records.build(Fact, base64.urlsafe_b64decode(data))


def save(
    store: Store, fact: Fact, *, host: str, at: datetime | None = None, kind: str = FACT
) -> bool:
    """`host` is the one whose agent states it, if any. False if it has been saved before."""
    when = (at or datetime.now()).astimezone().isoformat(timespec="seconds")
    anchor = Anchor(
        id=fact.id, host=host, kind=kind, replaces=fact.replaces, lines=fact.lines, at=when
    )
    if fact.id in tombstones.read(store):
        return False
    if fact.everywhere:  # its anchor says nothing of this project, and an agent's ends nothing
        anchor = anchor._replace(replaces="", lines="") if host else anchor
        return global_facts.add(Entry(anchor, text=fact.text))
    branch, commit = store.project.head()
    signature = store.author.signature
    anchor = anchor._replace(branch=branch, commit=commit, author=signature, wing=fact.wing)
    anchor = anchor._replace(personal="1" if fact.is_personal else "")
    with store.writing(quick=True):
        is_new = _add(store, Entry(anchor, text=fact.text))
    checkout_of(store).gone(fact.text)  # it notes what is there now, which git may never know
    return is_new


def _add(store: Store, entry: Entry) -> bool:
    """In the same order as a turn: the copy, the journal and the ledger."""
    anchor, ledger = entry.anchor, Ledger(store)
    target = journals.of_fact(store, anchor)
    if ledger.get(anchor.id) or target.find(anchor.id):
        return False
    if anchor.kind == FACT:
        store.folder.append(layout.FACT_COPIES, [journal.render(entry), ""])
        ledger.note(anchor.id, Noted(anchor.at[:10], 0, "fact"))
    target.add(entry)
    target.write()
    ledger.write()
    return True
