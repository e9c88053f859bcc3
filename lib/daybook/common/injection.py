"""The one form in which stored text reaches a model unasked."""

import re

from daybook.common.text import plain

TAG = "daybook-memory"
# Any closing tag, and an opening one unless it follows a word, as in `Vec<String>`.
_TAG_START = r"<(?=\s*/|[A-Za-z]+[-_])|(?<!\w)<(?=[A-Za-z!|])"


def inert(text: str) -> str:
    """Text that can neither open nor close a tag of the host's or of ours."""
    text = plain(text)
    return re.sub(_TAG_START, "&lt;", text) if "<" in text else text


def wrap(text: str) -> str:
    """Mark text as ours, so that the model knows its source and capture can drop it."""
    return f"<{TAG}>\n{inert(text)}\n</{TAG}>"
