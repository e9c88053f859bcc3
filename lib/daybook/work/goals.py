"""What a piece of work set out to do, in the user's own words, and a title made of those."""

from daybook.common.text import one_line
from daybook.store.entry import Entry
from daybook.store.finding import REQUEST, Finding

TITLE = 80  # characters
_ADDRESS_PARTS = 3


def request(turn: Entry) -> Finding:
    return turn.found(REQUEST)[0]


def first(turns: list[Entry]) -> Entry:
    """The first turn whose request names a subject. "Thanks" and "go on" are passed over."""
    return max(turns, key=lambda turn: request(turn).weight)


def title(turns: list[Entry]) -> str:
    return title_of(request(first(turns)))


def title_of(asked: Finding) -> str:
    """An approved plan's title says it best."""
    words = map(_short_address, (asked.detail or asked.text).split())
    return one_line(" ".join(words), TITLE) or "(untitled)"


def _short_address(word: str) -> str:
    """From "https://host/shop/issues/7" comes "shop/issues/7"."""
    if not word.startswith(("http://", "https://")):
        return word
    return "/".join(word.rstrip("/").split("/")[2:][-_ADDRESS_PARTS:])
