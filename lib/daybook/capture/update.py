"""One change to the store's turns: worked out in memory under the lock, and then written.

The order is transcript copies, journals, ledger. The next attempt makes good a crash between two.
"""

from collections import defaultdict
from collections.abc import Callable

from daybook.capture import entries, ledger
from daybook.capture.ledger import Ledger, Noted
from daybook.store import copies, journal, journals, tombstones
from daybook.store.copies import USERS_KINDS, Turn
from daybook.store.entry import Anchor, Entry
from daybook.store.journal import Section
from daybook.store.journals import Found, Journals
from daybook.store.store import Store

Mask = Callable[[str], str]


class Update:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._forgotten = tombstones.read(store)
        self._ledger = Ledger(store)
        self._days: dict[str, Journals] = {}
        self._added: dict[str, Turn] = {}
        self._changed: dict[str, Turn] = {}
        self._rewound: dict[str, bool] = {}  # the turns of which that has changed
        self._is_inherited: dict[tuple[str, str], bool] = {}  # by conversation and turn
        self.completed = 0  # entries whose text has gained something

    def _day(self, day: str) -> Journals:
        if day not in self._days:
            self._days[day] = journals.of_day(self._store, day)
        return self._days[day]

    def _stored(self, session: str, entry_id: str) -> Turn | None:
        waiting = self._added.get(entry_id) or self._changed.get(entry_id)
        return waiting or copies.find(self._store, session, entry_id)

    def _replace_copy(self, copy: Turn) -> None:
        waiting = self._added if copy.id in self._added else self._changed
        waiting[copy.id] = copy

    def put(self, copy: Turn, anchor: Anchor, mask: Mask) -> bool:
        """Journal a new turn, or complete one that has grown. True if it is new."""
        if self._forgotten & {copy.id, tombstones.of_turn(copy.turn)}:
            return False
        known = self._ledger.get(copy.id)
        if known and copy.chat:
            self._confine(copy, known.day)
        if known and known.covers(copy.size):
            return False
        copy = copy._replace(fork=self._forked_from(copy))
        day = known.day if known else copy.at[:10]
        if found := self._day(day).find(copy.id):
            self._complete(copy, found, known or Noted(day, 0, ""), mask)
            return False
        if known or self._day(day).has_turn(copy.session, copy.turn):
            return False  # deleted by hand, or journalled by MemSearch
        self.add_entry(copy, anchor)
        self._added[copy.id] = copy
        if copy.rewound:  # `remember` may have quoted it while it ran
            self._rewound[copy.id] = True
        return True

    def _forked_from(self, copy: Turn) -> str:
        """A fork's transcript opens with turns that are stored under another conversation."""
        first = next((name for name in copy.earlier if self._ledger.get(name)), copy.id)
        if first != copy.id and (copy.session, first) not in self._is_inherited:
            stored = self._stored(copy.session, first)
            self._is_inherited[copy.session, first] = not stored or stored.session != copy.session
        return first if self._is_inherited.get((copy.session, first)) else ""

    def add_entry(self, copy: Turn, anchor: Anchor) -> None:
        entry, day = entries.of(copy, anchor), copy.at[:10]
        self._day(day).add(entry)
        written = ledger.digest(journal.render(entry))
        self._ledger.note(copy.id, Noted(day, copy.size, written, rewound=copy.rewound))

    def _complete(self, copy: Turn, found: Found, known: Noted, mask: Mask) -> None:
        anchor = found.section.anchor
        old = self._stored(anchor.session, copy.id)
        if old and old.session != copy.session and len(copy.steps) < len(old.steps):
            return  # a fork that was made before the turn had ended
        copy = copy._replace(
            session=anchor.session or copy.session,
            at=anchor.at or copy.at,
            branch=anchor.branch or copy.branch,
            commit=anchor.commit or copy.commit,
            rewound=bool(anchor.rewound),
            fork=copy.fork if anchor.session == copy.session else anchor.fork,
        )
        if old:
            copy = _with_what_only_we_have(copy, old.with_texts(mask))
        self._replace_copy(copy)
        entry = entries.of(copy, anchor)._replace(summary=found.section.entry.summary)
        if ledger.is_as_written(found.markdown, known):
            if known.version < ledger.VERSION:
                entry = self._keeping_hashes(entry, found.section)
            self._replace_entry(known.day, found, journal.render(entry))
            if entry._replace(anchor=anchor) != found.section.entry:
                self.completed += 1
        written = ledger.digest(journal.render(entry))
        self._ledger.note(copy.id, Noted(known.day, copy.size, written, rewound=copy.rewound))

    def _confine(self, copy: Turn, day: str) -> None:
        """Release 0.2.0 took everybody's direct chat for the user's own."""
        found = self._day(day).find(copy.id)
        if found and not found.section.anchor.chat:
            anchor = found.section.anchor._replace(chat=copy.chat)
            self._rewrite(day, found, journal.with_anchor(found.markdown, anchor))
            if old := self._stored(anchor.session, copy.id):
                self._replace_copy(old._replace(chat=copy.chat))

    def _replace_entry(self, day: str, found: Found, markdown: str) -> None:
        if markdown != found.markdown:
            self._day(day).replace(found, markdown)

    def _keeping_hashes(self, entry: Entry, old: Section) -> Entry:
        """Notes and answers may cite a chunk of the old text."""
        from daybook.index import chunks  # only `import` over an older store gets here
        from daybook.redaction import MARK
        from daybook.store import renamed

        size = self._store.settings.index.chunk_size
        (new,) = journal.parse(journal.render(entry))
        kept = {chunk.hash for chunk in chunks.split(new, size)}
        lost = [chunk.hash for chunk in chunks.split(old, size) if chunk.hash not in kept]
        if new.flat.count(MARK) > old.flat.count(MARK):  # the old text may have had a secret
            renamed.add(self._store, dict.fromkeys(lost, entry.anchor.id))
            return entry
        formerly = ",".join(filter(None, [entry.anchor.formerly, *lost]))
        return entry._replace(anchor=entry.anchor._replace(formerly=formerly))

    def set_rewound(self, entry_id: str, rewound: bool) -> None:
        """Only the anchor changes, so this holds for an entry that was edited by hand too."""
        known = self._ledger.get(entry_id)
        if not known or known.rewound == rewound:
            return
        self._ledger.note(entry_id, known._replace(rewound=rewound))
        self._rewound[entry_id] = rewound
        found = self._day(known.day).find(entry_id)
        if not found:
            return
        anchor = found.section.anchor._replace(rewound="yes" if rewound else "")
        self._rewrite(known.day, found, journal.with_anchor(found.markdown, anchor))
        if old := self._stored(anchor.session, entry_id):
            self._replace_copy(old._replace(rewound=rewound))

    def mask(self, copy: Turn, mask: Mask) -> None:
        """Take a value that has since turned out to be a secret out of an earlier turn."""
        masked = copy.with_texts(mask)
        if masked == copy:
            return
        self._replace_copy(masked)
        day = copy.at[:10]
        if found := self._day(day).find(copy.id):
            text = mask(journal.without_anchor(found.markdown))
            self._rewrite(day, found, journal.with_anchor(text, found.section.anchor))

    def _rewrite(self, day: str, found: Found, markdown: str) -> None:
        self._replace_entry(day, found, markdown)
        self._ledger.note_change(found.section.anchor.id, found.markdown, markdown)

    def write(self) -> None:
        for file, turns in _by_file(self._changed).items():
            copies.replace(self._store, file, turns)
        for file, turns in _by_file(self._added).items():
            copies.append(self._store, file, turns)
        for day in self._days.values():
            day.write()
        if self._rewound:
            from daybook.store import learned  # most turns do without it

            derived = learned.Files(self._store)
            derived.follow(self._rewound)
            derived.write()
        self._ledger.write()


def _with_what_only_we_have(new: Turn, old: Turn) -> Turn:
    """A hook's payload can hold words that the transcript never gets."""
    said = [*(step.text for step in new.steps), *new.not_users]
    only_old = [step for step in old.steps if step.kind in USERS_KINDS and step.text not in said]
    return new._replace(
        steps=(*only_old, *new.steps), reply=new.reply or old.reply, plan=new.plan or old.plan
    )


def _by_file(turns: dict[str, Turn]) -> dict[str, list[Turn]]:
    files = defaultdict(list)
    for copy in turns.values():
        files[copies.name(copy.session)].append(copy)
    return files
