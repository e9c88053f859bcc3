"""What a model and the host have written about whole conversations.

It needs a catalog and no store, so the quick prompt hook can read it.
"""

import json
from collections.abc import Collection
from typing import NamedTuple

from daybook.common.accounts import COMPACTION, NAME, RECAP, TITLE
from daybook.index.catalog import Catalog
from daybook.index.database import LISTED, listed
from daybook.store import finding, handovers
from daybook.store.entry import HANDOVER, Anchor
from daybook.store.handovers import Handover


class Account(NamedTuple):
    id: str
    source: str
    day: str
    written: Handover  # a host's has no title of its own, no status and nothing left

    @property
    def is_models(self) -> bool:
        return self.written.anchor.kind == HANDOVER

    @property
    def writer(self) -> str:
        return "a model's note" if self.is_models else "the host's recap"

    @property
    def turns(self) -> list[str]:
        """Those that it was written from."""
        return list(filter(None, self.written.anchor.read.split(",")))

    def covers(self, turn: str) -> bool:
        return turn in self.turns


class Accounts(NamedTuple):
    """Those of one conversation, by kind."""

    by_kind: dict[str, Account]

    @property
    def title(self) -> str:
        """A host's own is made from the first prompt, and a model's from all of them."""
        for kind in (NAME, HANDOVER, TITLE):
            if found := self.by_kind.get(kind):
                return found.written.title if found.is_models else found.written.note
        return ""

    @property
    def compaction(self) -> Account | None:
        return self.by_kind.get(COMPACTION)

    def note(self, last_turn: str = "") -> Account | None:
        """One that was written after this turn. With no turn, any."""
        found = filter(None, map(self.by_kind.get, (HANDOVER, RECAP)))
        return next((each for each in found if not last_turn or each.covers(last_turn)), None)


def of(catalog: Catalog, sessions: Collection[str], chat: str = "") -> dict[str, Accounts]:
    """For each of these conversations. A shared chat has none."""
    sql = f"""SELECT entry, file, moment, anchor, detail, text FROM findings_in_force
              WHERE +kind = ? AND doc IN (
                  SELECT id FROM docs WHERE thread IN {LISTED} AND +kind != ''
              ) ORDER BY seconds"""
    found = {session: Accounts({}) for session in sessions}
    rows = () if chat else catalog.db.run(sql, finding.HANDOVER, listed(found)).fetchall()
    every = [
        Account(name, source, moment[:10], handovers.parse(Anchor.of(json.loads(pairs)), *written))
        for name, source, moment, pairs, *written in rows
    ]
    for account in _still_holding(catalog, every):
        anchor = account.written.anchor
        if own := found.get(anchor.session):
            own.by_kind[anchor.kind] = account
    return found


def _still_holding(catalog: Catalog, accounts: list[Account]) -> list[Account]:
    """Not once an entry that it retells was corrected, or deleted by hand."""
    retold = {turn for account in accounts for turn in account.turns}
    sql = f"SELECT name FROM in_force WHERE name IN {LISTED}"
    in_force = set(catalog.db.column(sql, listed(retold)) if retold else ())
    return [account for account in accounts if in_force.issuperset(account.turns)]
