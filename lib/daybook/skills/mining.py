"""`skills mine`: from the transcript copies to new candidates, and to revisions of old ones."""

from daybook.errors import UsageError
from daybook.redaction import redact
from daybook.skills import (
    candidates,
    exchanges,
    known,
    naming,
    quoting,
    revising,
    skill_file,
    wording,
)
from daybook.skills.candidates import Candidate
from daybook.skills.drafts import Draft, Drafter
from daybook.skills.exchanges import Conversation
from daybook.skills.meta import INSTALLED, REJECTED, Meta, content_hash, is_hash_of
from daybook.store.store import Store

_MOST_NEW = 20  # in one run; nobody reviews more
_LATER_CONVERSATIONS = 2  # must have shown a difference before an installed skill is revised
_KEY_LENGTH = 12


class Survey:
    """A project's conversations, its candidates and its routines. Making one writes nothing."""

    def __init__(self, store: Store, notices: list[str]) -> None:
        self.store = store
        self.candidates = candidates.every(store, notices)
        self.least = store.settings.skills.min_conversations
        self.conversations: list[Conversation] = exchanges.load(
            store, {each.name for each in self.candidates}
        )
        documents = known.documents(store, self.candidates, notices)
        self.drafter = Drafter(self.conversations, documents, self.least)

    def candidate_for(self, draft: Draft) -> Candidate | None:
        """A rejection counts first, so that no variant brings a rejected routine back."""
        related = [old for old in self.candidates if _is_same_routine(draft, old)]
        return min(related, key=lambda old: old.state != REJECTED, default=None)


def _is_same_routine(draft: Draft, old: Candidate) -> bool:
    keys = draft.routine.keys
    if old.meta.keys:
        return _is_among(old.meta.keys[0], keys) or _is_among(keys[0], old.meta.keys)
    return any(_is_among(key, old.meta.steps) for key in keys)  # an earlier release had no keys


def _is_among(step: str, others: tuple[str, ...]) -> bool:
    return any(naming.is_same_step(step, other) for other in others)


def _with_evidence(old: Candidate, draft: Draft) -> Meta:
    """`forget` finds a candidate by its sources, so those that the text rests on stay."""
    return old.meta._replace(
        occurrences=len(draft.routine.conversations),
        sources=tuple(dict.fromkeys([*old.meta.sources, *draft.entries])),
        written_from=old.meta.written_from or old.meta.occurrences,
    )


def _has_moved_on(old: Candidate, draft: Draft) -> bool:
    """More evidence alone is no revision."""
    later = len(draft.routine.conversations) - (old.meta.written_from or old.meta.occurrences)
    needed = _LATER_CONVERSATIONS if old.meta.status == INSTALLED else 1
    differs = set(draft.outline.commands) != set(old.meta.commands)
    return later >= needed and (differs or len(draft.pitfalls) > old.meta.pitfalls)


def _as_drafted(meta: Meta, draft: Draft) -> Meta:
    count = len(draft.routine.conversations)
    return meta._replace(
        occurrences=count,
        written_from=count,
        keys=draft.routine.keys,
        steps=tuple(step.name for step in draft.outline.steps),
        commands=draft.outline.commands,
        worth=draft.worth,
        pitfalls=len(draft.pitfalls),
    )


class _Miner:
    def __init__(self, store: Store, notices: list[str]) -> None:
        self._store = store
        self._notices = notices
        self._survey = Survey(store, notices)
        self._entries = {turn.id for each in self._survey.conversations for turn in each}
        self._considered: set[str] = set()
        self.changed: dict[str, Candidate] = {}

    def run(self) -> None:
        for draft in self._survey.drafter.every():
            try:
                self._consider(draft)
            except UsageError as error:
                self._notices.append(f"skipped {wording.name(draft, set())}: {error}")
        installed = [each for each in self._survey.candidates if each.meta.status == INSTALLED]
        if installed:
            reviser = revising.Reviser(self._survey.conversations, self._survey.least)
            for old in installed:
                self._revise_commands(candidates.get(self._store, old.name), reviser)

    def _consider(self, draft: Draft) -> None:
        old = self._survey.candidate_for(draft)
        if old and old.state != REJECTED and old.name not in self._considered:
            self._considered.add(old.name)
            self._follow(old, draft)
        elif not old and not draft.objection and len(self.changed) < _MOST_NEW:
            taken = {*self.changed, *(each.name for each in self._survey.candidates)}
            self._write(wording.name(draft, taken), Meta(), draft, "Mine")

    def _follow(self, old: Candidate, draft: Draft) -> None:
        """Text that someone has changed is theirs, and only gets a note."""
        is_ours = is_hash_of(old.meta.mined_hash, old.text)
        lost_a_source = not self._entries.issuperset(old.meta.sources)  # its words must go too
        if is_ours and (lost_a_source or _has_moved_on(old, draft)):
            self._write(old.name, old.meta, draft, "Revise")
            return
        meta = _with_evidence(old, draft)
        news = _news(old, draft) if _has_moved_on(old, draft) else []
        if not news:
            candidates.save(self._store, old._replace(meta=meta), "Add evidence to")
            return
        text = old.text
        for note, entries in news:
            text = revising.with_note(text, note, entries)
        self._save(Candidate(old.name, redact(text), _as_drafted(meta, draft)), "Revise")

    def _write(self, name: str, meta: Meta, draft: Draft, verb: str) -> None:
        prose = wording.reworded(self._store.settings, draft, self._notices)
        text = skill_file.compose(name, prose.description, wording.body(draft, prose.purpose))
        meta = _as_drafted(meta, draft)._replace(
            sources=draft.entries,
            description=skill_file.clean_description(prose.description),
            reason=f"recurred in {len(draft.routine.conversations)} conversations",
            mined_hash=content_hash(text),
        )
        self._save(Candidate(name, text, meta), verb)

    def _revise_commands(self, old: Candidate, reviser: revising.Reviser) -> None:
        """Each change is proposed once, so that one that was reverted stays away."""
        name, text, meta = old
        for change in reviser.changes(old.text):
            key = content_hash(f"{change.old}\n{change.new}")[:_KEY_LENGTH]
            if key not in meta.proposed:
                text = revising.applied(text, change)
                sources = tuple(dict.fromkeys([*meta.sources, *change.entries]))
                meta = meta._replace(proposed=(*meta.proposed, key), sources=sources)
        if text != old.text:
            self._save(Candidate(name, redact(text), meta), "Revise")

    def _save(self, candidate: Candidate, verb: str) -> None:
        self.changed[candidate.name] = candidates.save(self._store, candidate, verb)


def _news(old: Candidate, draft: Draft) -> list[tuple[str, list[str]]]:
    """The steps that came or went, and the pitfalls met since, each with its entries."""
    latest = [each.turns[0].id for each in draft.routine.occurrences[::-1][:_LATER_CONVERSATIONS]]
    now = {step.name: step.command for step in draft.outline.steps}
    news = []
    for name, command in now.items():
        if command and not _is_among(name, old.meta.steps) and name not in old.text:
            news.append((f"Later conversations also run {quoting.code(command)}.", latest))
    for name in old.meta.steps:
        if name in draft.outline.given_up and name in old.text:
            news.append((f"Later conversations no longer run {quoting.code(name)}.", latest))
    seen = set(old.meta.sources)
    for note, entries in wording.pitfalls(draft):
        if len(draft.pitfalls) > old.meta.pitfalls and len(seen.intersection(entries)) <= 1:
            news.append((note, entries))
    return news


def mine(store: Store, notices: list[str]) -> list[Candidate]:
    """Returns the candidates that are new or revised, those that would save the most first."""
    miner = _Miner(store, notices)
    miner.run()
    return list(miner.changed.values())
