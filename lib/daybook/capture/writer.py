"""Putting turns in the store, each exactly once."""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from daybook.capture.cleaning import Cleaner
from daybook.capture.ledger import Ledger
from daybook.common import files, paths
from daybook.errors import DaybookError, UsageError
from daybook.hosts.turn import Conversation, RawTurn, entry_id
from daybook.store import copies, failures, register, tombstones
from daybook.store.copies import Turn
from daybook.store.entry import Anchor
from daybook.store.store import Store

if TYPE_CHECKING:
    from daybook.capture.remembering import Fact

_BATCH = 50  # turns, so that neither memory nor the time the lock is held grows with a transcript


class Writer:
    """Takes one conversation's turns in order, and writes them in batches."""

    def __init__(self, store: Store, conversation: Conversation, cleaner: Cleaner) -> None:
        self._store = store
        self._conversation = conversation
        self._cleaner = cleaner
        self._batch: dict[str, Turn] = {}
        self._rewound: dict[str, bool] = {}
        self.new: list[str] = []  # the ids of the entries that were added
        self.completed = 0
        self.facts: list[Fact] = []  # those that were saved from their receipts

    @property
    def is_full(self) -> bool:
        return len(self._batch) >= _BATCH

    def add(self, turn: RawTurn, following: RawTurn | None = None) -> None:
        self.skip(turn, following)
        if following and not turn.steps and _repeats(following, turn):
            return
        from daybook.capture.copying import Copier  # a hook that finds nothing new does without it

        copier = Copier(self._store, self._conversation, self._cleaner)
        if copy := copier.copy(turn):
            self._batch[copy.id] = copy
        if not copier.chat_of(turn):  # also of a turn that only recalls, and so is not kept
            self._save_facts(turn)

    def _save_facts(self, turn: RawTurn) -> None:
        if not any("remember" in step.text for step in (*turn.steps, *turn.delegated)):
            return
        from daybook.capture import remembering  # most turns do without it

        for fact in remembering.in_turn(turn):
            if fact.seal != remembering.seal(self._store):
                problem = (
                    "an agent in a sandbox stated a fact for another project. It was not saved"
                )
                failures.record(self._store, "remember", DaybookError(problem))
                continue
            with suppress(UsageError):  # `remember` would not have given that receipt
                clean = remembering.checked(fact, self._cleaner)
                host = self._conversation.host
                if remembering.save(self._store, clean, host=host, at=turn.at):
                    self.facts.append(clean)

    def skip(self, turn: RawTurn, following: RawTurn | None = None) -> None:
        """Take in only what a turn tells about others."""
        self._rewound |= dict.fromkeys(turn.takes_back, True)
        if turn.rewound is not None:
            self._rewound[entry_id(self._conversation.host, turn.key)] = turn.rewound
        if following:
            self._cleaner.learn_answer(turn.last_words, following.prompt)

    def has_all_of(self, turn: RawTurn) -> bool:
        known = Ledger(self._store).get(entry_id(self._conversation.host, turn.key))
        return bool(known and known.covers(turn.size))

    def flush(self) -> None:
        batch, self._batch = self._batch, {}
        rewound, self._rewound = self._rewound, {}
        values = self._cleaner.take_new_values()
        earlier = self._earlier_turns_with(values)
        if not batch and not earlier and not (rewound and self._store.root.is_dir()):
            return
        register.add(self._store)
        from daybook.capture.update import Update  # as above

        store, mask = self._store, self._cleaner.mask
        anchor = Anchor(
            transcript=paths.portable(self._conversation.path),
            author=store.author.signature,
            wing=store.settings.wing,
        )
        with store.writing(quick=True):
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

    def _earlier_turns_with(self, values: list[str]) -> list[Turn]:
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


def _repeats(later: RawTurn, unanswered: RawTurn) -> bool:
    """Whether a prompt that got no answer was sent again."""
    return later.prompt.startswith(unanswered.prompt) and later.plan == unanswered.plan


def save(store: Store, conversation: Conversation, turns: Iterable[RawTurn]) -> Writer:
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
