"""A question gets the entries that answer it, however old they are."""

from typing import TYPE_CHECKING

from daybook.index.refresh import Index
from daybook.inject.situation import Pick, Situation
from daybook.search import cues

if TYPE_CHECKING:
    from daybook.search.pipeline import Result

REASON = "answers the question"

_LONGEST = 400  # characters; more is a report or a paste, whatever it ends with
_RELATED = 0.4  # the coverage that earns a place beside a strong match
# A question in the present tense is most often about the work at hand, so it must match better.
_SPECIFIC = 1.1  # the weight of the shared words: more than one rare word
# Once a conversation is under way, it must meet one of these too.
_NEARLY_ALL = 0.75  # coverage
_VERY_SPECIFIC = 1.8

_ASKING = frozenset("did how what when where which who why".split())
_PAST = (" did ", " was ", " were ")
_REMINDING = (
    *(" remind ", " remember ", " recall ", " last time ", " previously "),
    *(" did we ", " we did ", " we decided ", " have we "),
    *("之前", "上次", "当时"),
)
_REQUESTS = (" can you ", " could you ", " would you ", " can we ", " could we ", " let s ")
# With these a question is about what is in front of the asker, or about what to do next.
_AT_HAND = (" this ", " these ", " here ", " should ", " would ", " i just ")
_MARKS = str.maketrans(dict.fromkeys("?!.,:;'’\n", " "))


def _spaced(text: str) -> str:
    return f" {text.lower().translate(_MARKS)} "


def _is_about_past(text: str) -> bool:
    said = _spaced(text)
    return said.startswith(" why ") or _reminds(said) or any(words in said for words in _PAST)


def _reminds(said: str) -> bool:
    """To "tell me again" asks for something known, and "can we check again" for new work."""
    is_request = any(words in said for words in _REQUESTS) and " me " not in said
    return any(words in said for words in _REMINDING) or (" again " in said and not is_request)


def _asks(text: str) -> bool:
    """Whether it wants an answer that may be on record. "Can you add a flag?" is a request."""
    said = _spaced(text)
    if len(text) > _LONGEST or said.isspace():
        return False
    has_form = "?" in text or "？" in text or said.split()[0] in _ASKING
    if _reminds(said):
        return has_form or " me " in said or not text.isascii()
    return has_form and not any(words in said for words in (*_REQUESTS, *_AT_HAND))


def _answers(result: "Result", question: str, situation: Situation) -> bool:
    if not result.is_strong or _is_about_past(question):
        return result.is_strong
    shared = result.coverage * sum(result.query.weights.values())
    if situation.is_first or result.coverage >= _NEARLY_ALL:
        return shared >= _SPECIFIC
    return shared >= _VERY_SPECIFIC


def picks(index: Index, situation: Situation) -> list[Pick]:
    for cue in cues.of_prompt(situation.prompt, situation.now.date(), situation.session):
        is_whole = cue.text == situation.prompt
        if not _asks(cue.text) or not (is_whole or _is_about_past(cue.text)):
            continue
        from daybook.search import pipeline  # most prompts are not questions

        where = pipeline.Where(index, situation.filter)
        results = pipeline.recall(cue, where, pipeline.Retrievers(mode="keyword"))
        if any(_answers(result, cue.text, situation) for result in results):
            kept = [each for each in results if each.coverage >= _RELATED and not each.successor]
            return [Pick(result.document, REASON, result.query) for result in kept]
    return []
