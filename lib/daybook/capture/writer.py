"""Putting turns and facts in the store, each exactly once."""

import json
import os
from collections.abc import Iterable
from datetime import datetime

from daybook.capture.cleaning import Cleaner
from daybook.capture.copying import Copier, size
from daybook.capture.ledger import Ledger
from daybook.capture.update import Update
from daybook.common import files, limits, paths
from daybook.errors import UsageError
from daybook.hosts.turn import Conversation, Turn, entry_id
from daybook.store import bullets, copies, journal, journals, personal, sources, tombstones
from daybook.store.copies import Copy
from daybook.store.entry import FACT, Anchor, Entry
from daybook.store.store import Store

_BATCH = 50  # turns, so that neither memory nor the time the lock is held grows with a transcript
_ID_BYTES = 6


class Writer:
    """Takes one conversation's turns in order, and writes them in batches."""

    def __init__(self, store: Store, conversation: Conversation, cleaner: Cleaner) -> None:
        self._store = store
        self._conversation = conversation
        self._cleaner = cleaner
        self._copier = Copier(store, conversation, cleaner)
        self._batch: dict[str, Copy] = {}
        self._rewound: dict[str, bool] = {}
        self.new: list[str] = []  # the ids of the entries that were added
        self.completed = 0

    @property
    def is_full(self) -> bool:
        return len(self._batch) >= _BATCH

    def add(self, turn: Turn, following: Turn | None = None) -> None:
        self.skip(turn, following)
        if following and not turn.steps and _repeats(following, turn):
            return
        if copy := self._copier.copy(turn):
            self._batch[copy.id] = copy

    def skip(self, turn: Turn, following: Turn | None = None) -> None:
        """Take in only what a turn tells about others."""
        self._rewound |= dict.fromkeys(turn.takes_back, True)
        if turn.rewound is not None:
            self._rewound[entry_id(self._conversation.host, turn.key)] = turn.rewound
        if following:
            self._cleaner.learn_answer(turn.last_words, following.prompt)

    def has_all_of(self, turn: Turn) -> bool:
        known = Ledger(self._store).get(entry_id(self._conversation.host, turn.key))
        return bool(known and known.covers(size(turn)))

    def flush(self) -> None:
        batch, self._batch = self._batch, {}
        rewound, self._rewound = self._rewound, {}
        values = self._cleaner.take_new_values()
        earlier = self._earlier_turns_with(values)
        if not batch and not earlier and not (rewound and self._store.exists):
            return
        store, mask = self._store, self._cleaner.mask
        anchor = Anchor(
            transcript=paths.portable(self._conversation.path),
            author=store.author.signature,
            wing=store.settings.wing,
        )
        with store.writing():
            update = Update(store)
            for copy in self._earlier_turns_with(values) if earlier else ():
                update.mask(copy, mask)
            for copy in batch.values():
                if update.put(copy.with_texts(mask) if values else copy, anchor, mask):
                    self.new.append(copy.id)
            for name, is_rewound in rewound.items():
                update.set_rewound(name, is_rewound)
            update.write()
            self.completed += update.completed
            if earlier and not tombstones.plan_path(store).exists():
                # An empty plan to forget has the next command scrub the index.
                files.write(tombstones.plan_path(store), b"{}")

    def _earlier_turns_with(self, values: list[str]) -> list[Copy]:
        """The conversation's stored turns, if any of them holds one of these."""
        if not values:
            return []
        file = copies.name(self._conversation.session)
        path = self._store.folder.path(file)
        stored = path.read_bytes() if path.is_file() else b""
        spellings = (json.dumps(value, ensure_ascii=False)[1:-1].encode() for value in values)
        if not any(spelling in stored for spelling in spellings):
            return []
        return copies.read(self._store, file)


def _repeats(later: Turn, unanswered: Turn) -> bool:
    """Whether a prompt that got no answer was sent again."""
    return later.prompt.startswith(unanswered.prompt) and later.plan == unanswered.plan


def save(store: Store, conversation: Conversation, turns: Iterable[Turn]) -> Writer:
    """Journal new turns, and complete those that have grown."""
    writer = Writer(store, conversation, Cleaner(store, conversation))
    last = None
    for turn in turns:
        if last:
            writer.add(last, following=turn)
        last = turn
        if writer.is_full:
            writer.flush()
    if last:
        writer.add(last)
    writer.flush()
    return writer


def restore(store: Store) -> int:
    """Journal again each turn that has a transcript copy and no entry."""
    with store.writing():
        present = _ids_in_markdown(store)
        turns = (copy for file in copies.names(store) for copy in copies.read(store, file))
        lost = sorted((copy for copy in turns if copy.id not in present), key=lambda copy: copy.at)
        update = Update(store)
        for copy in lost:
            update.add_entry(copy, Anchor(author=store.author.signature))
        update.write()
    return len(lost)


def _ids_in_markdown(store: Store) -> set[str]:
    """A journal that cannot be read stops this, since its turns would be written twice."""
    present = set()
    for source in sources.discover(store).values():
        try:
            present |= {section.anchor.id for section in journal.read(source.file)}
        except files.UnreadableError:
            if source.in_store:
                raise
    return present


def add_summary(store: Store, copy: Copy, summary: str) -> None:
    """A model's summary goes below the turn's own words."""
    with store.writing():
        day = journals.of_day(store, copy.at[:10])
        found = day.find(copy.id)
        if found and not found.section.entry.summary:
            bullet = bullets.render(Entry(found.section.anchor, summary=summary))
            day.replace(found, f"{found.markdown}\n{bullet}")
            day.write()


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
