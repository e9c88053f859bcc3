"""Finding the later entry that went back on a decision, where nobody marked it as replacing it.

The cues are English. They count in the user's words, in a note, and where a reply begins.
"""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from functools import partial
from itertools import islice
from typing import NamedTuple

from daybook.index import terms, user_text
from daybook.index.catalog import Row
from daybook.index.documents import Document
from daybook.search import sentences
from daybook.search.excerpt import terms_held
from daybook.search.pipeline import Result, Where
from daybook.search.query import Query
from daybook.search.sentences import Sentence
from daybook.store import bullets
from daybook.store.bullets import Passage
from daybook.work import plans

_LEADING = 2  # sentences of a reply
_TYPED = 600  # characters; a longer message is mostly pasted
_CANDIDATES = 20
_AT_ONCE = timedelta(minutes=10)
_POSTINGS = 300
_READ = 4  # candidates
_REACH = 5  # terms after a cue's stem
_SHORT_ROW = 400  # characters
_CUED = 3  # times as much as another shared word
_GIVEN_UP_WORDS = 3  # after a cue

# Sums of the rarity, from 0 to 1, of the words that the two entries share.
_CHOSEN_THING = 0.5
_RARE_THING = 0.8
_THING_AND_SUBJECT = 1.1
_SUBJECT_ALONE = 1.4

_REQUESTS = ("can you", "could you", "can we", "could we", "please")
# What follows one of these was chosen.
_CHOOSING = (
    *("use", "uses", "go with", "going with", "went with", "chose", "choose", "picked", "adopt"),
    *("adopted", "stick with", "switch to", "switched to", "decided on", "settled on"),
)
# And what follows one of these was given up.
_GIVING_UP = (
    *("drop", "dropped", "dropping", "ditch", "ditched", "scrap", "scrapped", "abandon"),
    *("abandoned", "revert", "reverted", "reverting", "undo", "roll back", "rolled back"),
    *("replace", "replaced", "replacing", "no longer", "no more", "stop using"),
    *("stopped using", "away from", "switch from", "switched from", "moved from", "move off"),
    *("moved off", "migrate from", "migrated from", "get rid of", "got rid of", "rip out"),
    *("retire", "retired", "reverse", "reversed", "not using"),
)
_CHANGING = (  # from one thing, or to another
    *("change", "changed", "changing", "switch", "switched", "switching"),
    *("move", "moved", "moving", "migrate", "migrated", "migrating"),
)
# Most edits remove something, so these count only if all that they name is what was decided on.
_REMOVING = ("remove", "removed", "disable", "disabled", "turn off", "turned off", "take out")
_PREFERRING = ("instead of", "rather than", "don't use", "do not use")
_LINKS = (" with ", " for ", " to ", " in ", " and ", " as ", " because ")  # the thing ends here
_DENIALS = tuple(
    f"{negation} {verb}"
    for negation in ("not", "don't", "never", "won't")
    for verb in ("drop", "replace", "revert", "undo", "remove", "disable", "change", "move")
)
# These say that something else holds now, and need not name what held before.
_SECOND_THOUGHTS = ("changed my mind", "changed our mind", "change of plan", "second thought")
_CHANGE_OF_MIND = (
    *_SECOND_THOUGHTS,
    "after all",
    *("scratch that", "from now on", "go back to", "went back to", "going back to", "switch back"),
    *("switched back", "switch to", "switched to", "instead", "actually", "anymore"),
)
# The same cues as the index holds them, to pick the entries that are worth reading.
_GIVING_UP_STEMS = tuple(
    f" {stem} "
    for stem in """drop ditch scrap abandon revert undo roll replac longer stop awai switch move
    migrat rid rip retir revers instead rather chang remov disabl""".split()
)
_MIND_STEMS = tuple(f" {stem} " for stem in "actual instead anymor mind switch scratch".split())


class _Decision(NamedTuple):
    subject: Query  # its words, and how rare each is
    chosen: set[str]
    given_up: set[str]
    asked: set[str]  # the terms of the query


def of(result: Result, where: Where) -> Result | None:
    """The newest entry that reverses this one, as a result of the same search."""
    old, catalog = result.document, where.memory.catalog
    decided = _decided(result)
    if not decided:
        return None
    frequency = partial(catalog.frequency, where=where.filter)
    subject = Query(decided, date.today(), result.query.total, frequency)
    given_up = _given_up(decided) | _after((*_PREFERRING, *_REMOVING), decided)
    asked = result.query.weights.keys() - result.query.filler
    decision = _Decision(subject, _after(_CHOOSING, decided) - given_up, given_up, asked)
    for row in _candidates(old, subject, where):
        new = _document(row, where)
        statements = _statements(new)
        if _follows_at_once(new, old) and not decision.chosen:
            # Then a plan or a reply carries the decision out.
            statements = (each for each in statements if each.part.is_users)
        if any(_reverses(each, decision) or _undoes(each, decision) for each in statements):
            return result._replace(document=new, cosines={}, successor="", is_remote=False)
    return None


def _follows_at_once(new: Document, old: Document) -> bool:
    if not new.anchor.is_turn or new.day != old.day:
        return False
    try:
        return datetime.fromisoformat(new.at) - datetime.fromisoformat(old.at) < _AT_ONCE
    except ValueError:  # a heading that only looks like a time
        return False


def _document(row: Row, where: Where) -> Document:
    document = where.memory.catalog.document(row.id)
    if not where.filter.from_user:
        return document
    size = where.memory.store.settings.index.chunk_size
    return document._replace(chunks=user_text.in_place_of(document.chunks, document.said, size))


def _statements(document: Document) -> Iterator[Sentence]:
    for part in bullets.passages(sentences.whole_text(document)):
        if part.is_users and len(part.text) <= _TYPED:
            found = sentences.of_part(part)
        elif part.is_reply or not part.label or not document.anchor.is_turn:
            found = islice(sentences.of_part(part._replace(text=part.text[:_TYPED])), _LEADING)
        elif part.is_plan:  # the user approved it, and its title says what it changes
            title = Passage("", plans.title(part.text))
            found = sentences.of_part(title)
        else:
            continue
        yield from (each for each in found if each.form == sentences.PROSE and _states(each.text))


def _states(text: str) -> bool:
    """A question decides nothing, unless it is a polite request."""
    return not text.endswith("?") or text.lower().startswith(_REQUESTS)


def _decided(result: Result) -> str:
    """What the entry states about the query's subject. An agent's mere account decides nothing."""
    stated = list(_statements(result.document))
    if not any(_is_own(each) or _has(_CHOOSING, each.text) for each in stated):
        return ""
    texts = [sentence.text for sentence in stated]
    asked = result.query.weights.keys() - result.query.filler
    held = terms_held(texts, asked)
    return " ".join(text for text, found in zip(texts, held, strict=True) if found)


def _is_own(sentence: Sentence) -> bool:
    """The user's words, or a note."""
    return sentence.part.is_users or not sentence.part.label


def _has(cues: tuple[str, ...], text: str) -> bool:
    said = _spaced(text)
    return any(f" {cue} " in said for cue in cues)


def _weight(found: set[str], subject: Query) -> float:
    return sum(subject.weights[term] for term in found - subject.filler)


def _candidates(old: Document, subject: Query, where: Where) -> list[Row]:
    """The later entries that share most with the decision, newest first."""
    catalog = where.memory.catalog
    later = where.filter._replace(since=max(where.filter.since, old.day), unasked=True)
    ids = catalog.matching(subject.selective(_POSTINGS), later, _CANDIDATES)
    rows = [row for row in catalog.rows_by_id(ids, later) if _is_after(row, old)]

    promise = {row: _promise(row, subject) for row in rows}
    best = sorted(filter(promise.get, rows), key=lambda row: -promise[row])[:_READ]
    return sorted(best, key=lambda row: (row.at, row.position), reverse=True)


def _promise(row: Row, subject: Query) -> float:
    """The words that it shares, and more so those that follow a cue. None, if it has no cue."""
    places = (row.terms.split(cue)[1:] for cue in _GIVING_UP_STEMS if cue in row.terms)
    following = (rest.split(" ", _REACH)[:_REACH] for rests in places for rest in rests)
    cued = _weight(subject.weights.keys() & set().union(*following), subject)
    shared = _weight({term for term in subject.weights if f" {term} " in row.terms}, subject)
    may_change_mind = shared >= _SUBJECT_ALONE and any(cue in row.terms for cue in _MIND_STEMS)
    is_short = len(row.terms) < _SHORT_ROW  # quick to read, and "after all" leaves no term
    return shared + _CUED * cued if cued >= _CHOSEN_THING or may_change_mind or is_short else 0


def _is_after(row: Row, old: Document) -> bool:
    if row.entry == old.entry:
        return False
    if (row.file, row.thread, row.at) == (old.file, old.thread, old.at):
        return row.position > old.position
    return row.at > old.at


def _spaced(text: str) -> str:
    words = text.lower().replace("’", "'").split()
    return f" {' '.join(word.strip(',.;:!()') for word in words)} "


def _after(cues: tuple[str, ...], text: str) -> set[str]:
    """The terms of the thing that follows any of the cues."""
    said = _spaced(text)
    words = []
    for cue in cues:
        for following in said.split(f" {cue} ")[1:]:
            for link in _LINKS:
                following = following.partition(link)[0]
            words += terms.words(following)[:_GIVEN_UP_WORDS]
    return set(terms.stem([words])[0])


def _given_up(text: str) -> set[str]:
    is_change = _has(_CHANGING, text) and " to " in _spaced(text).partition(" from ")[2]
    return _after((*_GIVING_UP, "from") if is_change else _GIVING_UP, text)


def _undoes(sentence: Sentence, decision: _Decision) -> bool:
    """It removes the very thing that was asked about, or changes it to something new."""
    if _has(_DENIALS, sentence.text):
        return False
    subject = decision.subject
    thing = _after(_REMOVING, sentence.text)
    if not thing and decision.chosen:
        start, _, target = _spaced(sentence.text).partition(" to ")
        successor = set(terms.extract(target)[:1])
        if successor and successor.isdisjoint(subject.weights):
            thing = _after(_CHANGING, f"{start} ")
    thing -= subject.filler
    is_the_subject = thing <= subject.weights.keys() and thing.isdisjoint(decision.given_up)
    if not is_the_subject or _weight(thing, subject) < _RARE_THING:
        return False
    return bool(decision.chosen or thing & decision.asked)


def _reverses(sentence: Sentence, decision: _Decision) -> bool:
    subject = decision.subject
    given_up = _given_up(sentence.text) & subject.weights.keys()
    preferred_to = _after(_PREFERRING, sentence.text) & subject.weights.keys()
    # An agent says "instead of" about every other change to the code.
    given_up |= preferred_to if _is_own(sentence) else preferred_to & decision.chosen
    changes_mind = _is_own(sentence) and _has(_CHANGE_OF_MIND, sentence.text)
    if not (given_up or changes_mind) or _has(_DENIALS, sentence.text):
        return False
    if given_up and given_up <= decision.given_up:  # it only carries the decision out
        return False
    if decision.chosen and _after(_CHOOSING, sentence.text) - given_up >= decision.chosen:
        return False  # it chooses the same again
    in_its_place = terms.extract(_spaced(sentence.text).partition(" with ")[2])[:1]
    if given_up and (subject.weights.keys() - decision.given_up).intersection(in_its_place):
        return False  # it moves towards what the decision asked for
    shared = _weight(terms_held([sentence.text], set(subject.weights))[0], subject)
    if not _weight(given_up, subject):
        is_outspoken = _has(_SECOND_THOUGHTS, sentence.text)
        return changes_mind and shared >= (_RARE_THING if is_outspoken else _SUBJECT_ALONE)
    is_rare = any(_weight({term}, subject) >= _RARE_THING for term in given_up)
    was_chosen = _weight(given_up & decision.chosen, subject) >= _CHOSEN_THING
    return is_rare or was_chosen or shared >= _THING_AND_SUBJECT
