"""A question gets the entries that answer it, however old they are."""

from daybook.index.refresh import Index
from daybook.recall import cues, pipeline
from daybook.recall.pipeline import Result, Retrievers, Where
from daybook.recall.unasked.situation import Pick, Situation

REASON = "answers the question"

_LONGEST = 400  # characters; more is a report or a paste, whatever it ends with
_RELATED = 0.4  # the coverage that earns a place beside a strong match
# A question in the present tense is most often about the work at hand, so it must match better.
_SPECIFIC = 1.1  # the weight of the shared words: more than one rare word
_NEARLY_ALL = 0.75  # coverage, once a conversation is under way

_ASKING = frozenset("did how what when where which who why".split())
_PAST = (" did ", " was ", " were ")
_REMINDING = (
    *(" again ", " remind ", " remember ", " recall ", " last time ", " previously "),
    *(" did we ", " we did ", " we decided ", " have we "),
    *("之前", "上次", "当时"),
)
_REQUESTS = (" can you ", " could you ", " would you ", " can we ", " could we ", " let s ")
_MARKS = str.maketrans(dict.fromkeys("?!.,:;'’\n", " "))


def _spaced(text: str) -> str:
    return f" {text.lower().translate(_MARKS)} "


def _is_about_past(text: str) -> bool:
    said = _spaced(text)
    return any(words in said for words in (*_PAST, *_REMINDING))


def _asks(text: str) -> bool:
    """Whether it wants an answer. "Can you add a flag?" is a request."""
    said = _spaced(text)
    if len(text) > _LONGEST or said.isspace():
        return False
    has_form = "?" in text or "？" in text or said.split()[0] in _ASKING
    if any(words in said for words in _REMINDING):
        return has_form or " me " in said or not text.isascii()
    return has_form and not any(words in said for words in _REQUESTS)


def _answers(result: Result, question: str, situation: Situation) -> bool:
    if not result.is_strong or _is_about_past(question):
        return result.is_strong
    shared = result.coverage * sum(result.query.weights.values())
    return shared >= _SPECIFIC and (situation.is_first or result.coverage >= _NEARLY_ALL)


def picks(index: Index, situation: Situation) -> list[Pick]:
    where = Where(index, situation.filter)
    for cue in cues.of_prompt(situation.prompt, situation.now.date(), situation.session):
        is_whole = cue.text == situation.prompt
        if not _asks(cue.text) or not (is_whole or _is_about_past(cue.text)):
            continue
        results = pipeline.recall(cue, where, Retrievers(mode="keyword"))
        if any(_answers(result, cue.text, situation) for result in results):
            kept = [each for each in results if each.coverage >= _RELATED and not each.successor]
            return [Pick(result.document, REASON, result.query) for result in kept]
    return []
