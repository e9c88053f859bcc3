"""Offering the standing lessons, and what the user said in so many words holds from now on."""

from collections.abc import Iterator, Sequence

from daybook import hosts, wordings
from daybook.common import instructions
from daybook.index import overlap, refresh
from daybook.index.overlap import Wording
from daybook.index.timeline import Established, Timeline
from daybook.notes import decided, material, offers
from daybook.redaction import redact
from daybook.store import proposed, sources, tombstones
from daybook.store.finding import RULE
from daybook.store.proposed import NOTES, PROJECT, USER, Line
from daybook.store.store import Store

MOST = 30  # lines at a time
_CITED = 50  # the newest, so that a line stays within what the notes take


def _meaning(line: str) -> Wording:
    return overlap.of(material.wording_of(line))


def says_any(line: str, others: Sequence[str]) -> bool:
    """In nearly the same words."""
    meant = _meaning(line)
    return any(meant.agrees(_meaning(other)) for other in others)


def run(store: Store, notices: list[str]) -> None:
    """The learned lines are derived, so each run replaces those of the last."""
    waiting = proposed.every(store)
    written = [line.add for line in waiting if line.add and not line.is_learned]
    known = list(map(_meaning, [*decided.rejected(store), *written]))
    instructed = list(map(_meaning, instructions.lines_in(_instructions(store))))
    notes = {
        Line(note, remove=text): _meaning(text) for note in NOTES for text in _lines(store, note)
    }
    settled = frozenset().union(*decided.fingerprints(store))
    found = []
    for meant, line in _candidates(store):
        text = line.add
        same_subject = [line for line, other in notes.items() if meant.is_about(other)]
        is_known = any(map(meant.agrees, [*known, *(notes[line] for line in same_subject)]))
        is_known |= any(map(meant.is_part_of, instructed))
        if not is_known and decided.fingerprint(text) not in settled:
            found.append((same_subject or [line])[0]._replace(add=text, is_learned=True))
    if found[MOST:]:
        notices.append(f"there are more than these {MOST} lines. Decide, and ask again")
    if found or any(line.is_learned for line in waiting):
        _save(store, found[:MOST])


def _candidates(store: Store) -> Iterator[tuple[Wording, Line]]:
    """The standing lessons, and the explicit rules that none of those has put in other words."""
    standing = offers.standing(store, 10 * MOST)
    yield from ((overlap.of(lesson.text), offers.line_of(lesson)) for lesson in standing)
    quoted = offers.quoted(store)
    for meant, said in _by_subject(store).items():
        if not any(meant.is_part_of(each) for rule in said for each in quoted.get(rule.id, ())):
            text = _line(said)
            yield meant, Line(USER if wordings.is_about_the_user(text) else PROJECT, text)


def _by_subject(store: Store) -> dict[Wording, list[Established]]:
    """Newest first. Of what was said on one subject, the last word stands."""
    rules = refresh.using(store, [], lambda index: Timeline(index, unasked=True).of_kind(RULE))
    found: dict[Wording, list[Established]] = {}
    own = [
        rule
        for rule in reversed(rules)
        if not rule.anchor.scripted and sources.is_users(store, rule.source, rule.anchor.author)
    ]
    for place in overlap.still_standing([rule.finding for rule in own]):
        rule = own[place]
        if not (meant := _meaning(rule.finding.text)).subject:
            continue
        later = next(filter(meant.is_about, found), meant)
        if later.forbids == meant.forbids:
            found.setdefault(later, []).append(rule)
    return found


def _line(said: list[Established]) -> str:
    text = material.uncited(said[0].finding.text).rstrip(" .!,")
    citations = " ".join(f"[{name}]" for name in dict.fromkeys(e.id for e in said[:_CITED][::-1]))
    return redact(f"- {text[:1].upper()}{text[1:]}. {citations}")


def _save(store: Store, learned: list[Line]) -> None:
    with store.writing():
        gone = tombstones.read(store)  # `forget` may have run meanwhile
        learned = [line for line in learned if gone.isdisjoint(material.cited(line.add))]
        for note in NOTES:
            written = [line for line in proposed.of_note(store, note) if not line.is_learned]
            going = {line.remove for line in written if line.remove}
            new = [line for line in learned if line.note == note and line.remove not in going]
            proposed.save(store, note, written + new)


def _lines(store: Store, note: str) -> list[str]:
    """A note's lines, but for its headings and comments."""
    lines = proposed.lines_of(store, note)
    return [line for line in lines if line.strip() and line.strip()[0] not in "#<"]


def _instructions(store: Store) -> list[str]:
    """The files that the hosts give their models, also those that they give only at times."""
    patterns = dict.fromkeys(each for host in hosts.every() for each in host.skills.instructions)
    return [str(path) for pattern in patterns for path in store.project.worktree.glob(pattern)]
