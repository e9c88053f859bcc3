"""What a pointer says: what was asked, and then what was found or decided."""

import re

from daybook.common.text import one_line
from daybook.index.documents import Document
from daybook.inject import echo
from daybook.inject.situation import Pick, Situation
from daybook.search.excerpt import excerpt, terms_held
from daybook.search.query import Query
from daybook.store import bullets
from daybook.store.bullets import Passage
from daybook.work import plans, wording

_SUBSTANTIAL = 250  # characters; a shorter reply only says that something was done
_ASKED_SHARE = 0.3  # of a pointer's room
_GIST = 160  # characters
_SENTENCES = 60
_LONGEST_CHATTER = 100
_SHORTEST = 25  # characters; less is a heading or an exclamation

# What makes a sentence the one to show, beside the weight of the prompt's words in it.
_REPEATED_WORD = 0.4  # the share that is left to a word that the request has shown already
_NEXT_SENTENCE = 0.4
_CONCLUSION = 0.5
_LATENESS = 0.02  # for each sentence before it

_LINK = r"\[([^\[\]]+)\]\([^()\s]+\)"  # its address would take the room of the finding
_CONCLUDING = ("because", "root cause", "the fix", "the issue", "the bug", "instead", "decided")
_CHATTER = (
    *("all tests", "tests pass", "all done", "all green", "here's", "here is", "let me"),
    *("now let me", "now i have", "i now have", "want me", "would you like", "you're right"),
    *("good question", "great question", "i'll ", "i’ll ", "i’m checking"),
)


def has_any(document: Document) -> bool:
    """Whether a turn holds a plan, the user's answer or refusal, or a reply that tells much."""
    return any(
        passage.is_plan
        or passage.is_occasion
        or (not passage.is_users and len(passage.text) >= _SUBSTANTIAL and _is_account(passage))
        for passage in bullets.passages(document.text())
    )


def has_plan(document: Document) -> bool:
    return any(passage.is_plan for passage in bullets.passages(document.text()))


def is_news(pick: Pick, situation: Situation) -> bool:
    """The wake-up gives most turns by their title alone, and so leaves the finding untold."""
    document = pick.document
    if document.entry not in situation.seen:
        return True
    if document.entry not in situation.named or not document.anchor.is_turn:
        return False
    gist = pick.quote or _outcome(bullets.passages(document.text()), pick.query, "", _GIST)
    return not echo.is_said(gist.partition(": ")[2], situation.said)


def _is_account(passage: Passage) -> bool:
    return passage.is_reply or not passage.label


def line(pick: Pick, room: int) -> str:
    document, query = pick.document, pick.query
    if pick.quote:
        return one_line(pick.quote, room)
    passages = bullets.passages(document.text())
    is_whole_turn = document.anchor.is_turn and (passages[0].is_users or passages[0].is_plan)
    if is_whole_turn:
        asked = _asked(passages[0], int(room * _ASKED_SHARE))
        if outcome := _outcome(passages, query, asked, room - len(asked)):
            return one_line(" → ".join(filter(None, (asked, outcome))), room)
    return excerpt(document.text(), query.text, room, is_turn=document.anchor.is_turn)


def _asked(first: Passage, room: int) -> str:
    """Words such as "yes, go ahead" leave their room to the finding."""
    text = plans.title(first.text) if first.is_plan else wording.for_title(wording.flat(first.text))
    return one_line(f"{first.label}: {text}", room) if wording.substance(text) else ""


def _outcome(passages: list[Passage], query: Query, asked: str, room: int) -> str:
    """The sentence that says most to the prompt, and as many after it as fit."""
    told = [each for each in passages[1:] if each.is_users or each.is_reply or each.is_plan]
    sentences = [
        Passage(passage.label, sentence)
        for passage in told
        for sentence in _telling(passage)[:_SENTENCES]
    ]
    if not sentences:
        return ""
    best = _best(sentences, query, asked)
    label = sentences[best].label
    following = [each.text for each in sentences[best:] if each.label == label]
    return one_line(f"{label}: {' '.join(following)}", room)


def prose_sentences(text: str) -> list[str]:
    """Without code blocks, tables and headings."""
    outside_code = "\n".join(text.split("```")[::2]).split("\n")
    lines = [wording.flat(line) for line in outside_code if not line.startswith(("|", "#"))]
    return list(wording.sentences("\n".join(lines)))


def _telling(passage: Passage) -> list[str]:
    text = re.sub(_LINK, r"\1", passage.text) if "](" in passage.text else passage.text
    sentences = prose_sentences(text)
    if sum(map(len, sentences)) < _SUBSTANTIAL:  # then a table or a code block holds the finding
        sentences = list(wording.sentences(wording.flat(text)))
    if passage.is_users:
        return sentences
    kept = [
        each
        for each in sentences
        if len(each) > _LONGEST_CHATTER or not each.lower().lstrip("✅ ").startswith(_CHATTER)
    ]
    return kept or sentences


def _best(sentences: list[Passage], query: Query, asked: str) -> int:
    shown, *held = terms_held([asked, *(each.text for each in sentences), ""], set(query.weights))

    def weight(found: set[str]) -> float:
        new = sum(query.weights[term] for term in found - shown)
        return new + _REPEATED_WORD * sum(query.weights[term] for term in found & shown)

    def worth(n: int) -> float:
        sentence = sentences[n]
        value = weight(held[n]) + _NEXT_SENTENCE * weight(held[n + 1] - held[n]) - _LATENESS * n
        if sentence.is_users or any(cue in sentence.text.lower() for cue in _CONCLUDING):
            return value + _CONCLUSION
        return value if len(sentence.text) >= _SHORTEST else value - _CONCLUSION

    return max(range(len(sentences)), key=worth)
