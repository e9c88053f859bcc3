"""Saving a fact that the user or the agent states."""

import os
from datetime import datetime

from daybook.capture.cleaning import Cleaner
from daybook.common import limits
from daybook.errors import UsageError
from daybook.hosts.turn import Conversation
from daybook.store import journals, personal
from daybook.store.entry import FACT, Anchor, Entry
from daybook.store.store import Store

_ID_BYTES = 6


def remember(
    store: Store, text: str, *, wing: str = "", kind: str = FACT, replaces: str = ""
) -> str:
    """Save text word for word, less its secrets, in today's journal or a wing. Returns its id."""
    text = _fact_text(store, text)
    if wing:
        journals.check_wing(wing)
    now, head = datetime.now().astimezone(), store.project.head()
    anchor = Anchor(
        id=os.urandom(_ID_BYTES).hex(),
        kind=kind,
        branch=head.branch,
        commit=head.commit,
        author=store.author.signature,
        wing=wing,
        replaces=replaces,
        at=now.isoformat(timespec="seconds"),
    )
    with store.writing():
        target = journals.of_wing(store, wing) if wing else journals.of_day(store, str(now.date()))
        target.add(Entry(anchor, text=text))
        target.write()
    return anchor.id


def remember_everywhere(store: Store, text: str, replaces: str = "") -> str:
    """The same, in the user's global facts. Its anchor says nothing of this project."""
    now = datetime.now().astimezone().isoformat(timespec="seconds")
    anchor = Anchor(id=os.urandom(_ID_BYTES).hex(), kind=FACT, replaces=replaces, at=now)
    personal.add(Entry(anchor, text=_fact_text(store, text)))
    return anchor.id


def _fact_text(store: Store, text: str) -> str:
    if len(text) > limits.FACT:
        fix = "Put it in a file under memory/ instead"
        raise UsageError(f"the text is over {limits.FACT:,} characters. {fix}")
    text = Cleaner(store, Conversation()).clean(text, 2 * limits.FACT)
    if not text:
        raise UsageError("there is nothing to remember. Give the fact as text")
    return text
