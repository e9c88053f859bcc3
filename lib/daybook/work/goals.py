"""What a piece of work set out to do, in the user's own words, and its title."""

from daybook.common.text import one_line
from daybook.index import terms
from daybook.index.accounts import Accounts
from daybook.store.entry import Entry
from daybook.store.finding import REQUEST, Finding

TITLE = 80  # characters
OPENING = 6  # turns, which tell what a conversation is about
_ADDRESS_PARTS = 3
_GREETING = 40  # characters at most, of a prompt
_GREETED = 120  # and of its reply


def request(turn: Entry) -> Finding:
    return turn.found(REQUEST)[0]


def first(turns: list[Entry]) -> Entry:
    """The first turn whose request names a subject. "Thanks" and "go on" are passed over."""
    best = max(turns, key=lambda turn: request(turn).weight)
    rest = turns[turns.index(best) + 1 :]
    if _is_greeting(best, rest[:OPENING]):
        following = max(rest, key=lambda turn: request(turn).weight)
        return following if request(following).weight >= request(best).weight else best
    return best


def _is_greeting(turn: Entry, rest: list[Entry]) -> bool:
    """In any language: it is short, the agent asks what to do, and its words never come again."""
    is_short = 0 < len(turn.prompt) <= _GREETING and len(turn.reply) <= _GREETED
    if not rest or not is_short or turn.edits or turn.commands or turn.plan:
        return False
    said = terms.telling_words(turn.prompt)
    is_greeted = {"?", "？"} & set(turn.reply) or said & terms.telling_words(turn.reply)
    later = " ".join(text for each in rest for text in (each.prompt, each.reply, *each.edits))
    return bool(is_greeted) and not terms.held_in([later], set(terms.stem([sorted(said)])[0]))[0]


def title(turns: list[Entry], written: Accounts) -> str:
    """`written` is of the conversation that has the first request. A plan's title says it well."""
    asked = request(first(turns))
    words = map(_short_address, (written.title or asked.detail or asked.text).split())
    return one_line(" ".join(words), TITLE) or "(untitled)"


def _short_address(word: str) -> str:
    """From "https://host/shop/issues/7" comes "shop/issues/7"."""
    if not word.startswith(("http://", "https://")):
        return word
    return "/".join(word.rstrip("/").split("/")[2:][-_ADDRESS_PARTS:])
