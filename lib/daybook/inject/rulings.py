"""The facts, the lines of durable notes and the user's own decisions that name a file."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from daybook.common.text import one_line
from daybook.store.entry import FACT, Entry, Remark
from daybook.work import wording

_TYPED = 1_500  # characters; a longer message is mostly pasted, and so not the user's own words
_OCCASION = 140
_TOKEN = r"[\w@~.+/\\-]+"
_FILE_NAME = r"(?:.*/)?(?:[\w@.+-]*\.[A-Za-z]\w*|\w+file|[A-Z]{6,})|.+/[\w-]+"
# Many folders have a file of such a name, so alone it names only the one at the top.
_COMMON_STEMS = frozenset(
    """__init__ app common config conftest constants helpers index lib main mod models page readme
    route settings setup skill tests types util utils views""".split()
)


class Ruling(NamedTuple):
    text: str
    names: tuple[str, ...]  # of files, as they were written
    occasion: str = ""  # what the user was answering or refusing


def names_in(text: str) -> tuple[str, ...]:
    tokens = (token.rstrip(".-").lstrip("@") for token in re.findall(_TOKEN, text))
    paths = (token.replace("\\", "/").removeprefix("./") for token in tokens)
    return tuple(filter(_is_file, paths))


def _is_file(token: str) -> bool:
    if token.isalpha() and token.islower() and not token.endswith("file"):  # most words
        return False
    return len(token) < _TYPED and bool(re.fullmatch(_FILE_NAME, token))


def means(name: str, path: str, edited: tuple[str, ...] = ()) -> bool:
    """Whether a name stands for this path of the project. `edited` is what its turn changed."""
    name, path = name.lower(), path.lower()
    if name.startswith(("/", "~")):
        return f"/{name}".endswith(f"/{path}")
    if not f"/{path}".endswith(f"/{name}"):
        return False
    namesakes = [each.lower() for each in edited if f"/{each.lower()}".endswith(f"/{name}")]
    if namesakes:
        return path in namesakes
    return name == path or "/" in name or not _is_common(name)


def _is_common(name: str) -> bool:
    return name == ".gitignore" or name.rpartition(".")[0] in _COMMON_STEMS


def of_text(text: str) -> list[Ruling]:
    """Each line of a fact or a note that names a file."""
    found = (Ruling(line.strip().removeprefix("- "), names_in(line)) for line in text.split("\n"))
    return [ruling for ruling in found if ruling.names]


def of_entry(entry: Entry) -> list[Ruling]:
    """Never the agent's words: that a file was discussed or edited decides nothing."""
    if entry.anchor.kind == FACT:
        found = [Ruling(entry.text, names_in(entry.text))]
    else:
        found = list(_decided(entry.prompt))
        for remark in entry.remarks:
            found += _of_remark(remark)
    return [ruling for ruling in found if ruling.names]


def _of_remark(remark: Remark) -> list[Ruling]:
    if remark.kind == "message":
        return list(_decided(remark.text))
    if not remark.text or remark.text.rstrip().endswith("?") or len(remark.text) > _TYPED:
        return []
    about = one_line(remark.about, _OCCASION)
    if remark.kind == "answer":
        return [Ruling(remark.text, names_in(f"{remark.text} {remark.about}"), f"asked: {about}")]
    # A command that was refused may name any number of files, and the reason is about none.
    refused = remark.about if remark.about.startswith("edit ") else ""
    return [Ruling(remark.text, names_in(f"{remark.text} {refused}"), f"refusing {about}")]


def _as_a_whole(sentence: str) -> tuple[str, ...]:
    """A remark on one line of a file is a review of the code as it was then."""
    names = names_in(sentence)
    return tuple(name for name in names if not re.search(rf"{re.escape(name)}:\d", sentence))


def _decided(said: str) -> Iterator[Ruling]:
    """Sentences that decide something, each with the one before it if that names the file."""
    typed = "\n".join(wording.request(said).replace('"""', "```").split("```")[::2])
    if len(typed) > _TYPED or not names_in(typed):
        return
    for line in typed.split("\n"):
        if line.lstrip().startswith(">"):  # the user is quoting the agent
            continue
        sentences = list(wording.sentences(line))
        for n, sentence in enumerate(sentences):
            if not wording.is_rule(sentence):
                continue
            start = n if names_in(sentence) else max(n - 1, 0)
            names = _as_a_whole(sentences[start])
            yield Ruling(" ".join(sentences[start : n + 2]), names)  # the next may give the reason
