"""The few words of an entry that a list of hits has room for."""

import re

from daybook.common.text import one_line
from daybook.index import terms
from daybook.index.chunks import spans


def _flat(text: str) -> str:
    """One line, without the marks that only lay markdown out."""
    return " ".join(re.sub(r"(?m)^(?:- |#+ |\|[-| :]+$|```\w*|---$)|\*\*", "", text).split())


def excerpt(text: str, query: str, size: int) -> str:
    """The opening of the text, then its passage with most of the query's words if that comes later."""
    text = _flat(text)
    if len(text) <= size:
        return text
    pieces = [text[start:end] for start, end in spans(text, size // 3)]
    asked = set(terms.extract(query, query=True))
    held = [
        asked.intersection(words) for words in terms.stem([terms.words(piece) for piece in pieces])
    ]
    reply = next((n for n, piece in enumerate(pieces) if "Agent: " in piece), 0)

    def worth(n: int) -> float:
        return len(held[n] | held[n + 1]) + len(held[n]) / 10 + (n >= reply) / 2

    best = max(range(1, len(pieces) - 1), key=worth, default=1)
    return one_line(pieces[0] + " … " * (best > 1) + "".join(pieces[best:]), size)


def gist(body: str) -> str:
    """What was asked and how the answer began."""
    prompt, _, rest = body.removeprefix("- User: ").removeprefix("- ").partition("\n- Agent: ")
    prompt, reply = (
        _flat(prompt),
        _flat(re.split(r"\n- (?:Edited|Ran|Failed|Progress|Summary): ", rest)[0]),
    )
    return f"{one_line(prompt, 90)} → {one_line(reply, 170)}" if reply else one_line(prompt, 200)
