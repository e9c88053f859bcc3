"""What a project's instructions and installed skills say already."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from daybook import hosts
from daybook.common import files, paths
from daybook.errors import explain
from daybook.skills import kinds, speech
from daybook.skills.candidates import Candidate
from daybook.skills.naming import SENDING
from daybook.store.store import Store

_IMPORTED = r"(?m)(?:^|\s)@([\w./-]+\.md)\b"  # an instruction file can take in another
_DESCRIPTION = r"(?ms)\A---\n.*?^description:(.*?)^(?:[\w-]+:|---)"


class Document(NamedTuple):
    shown: str
    skill: str  # its name, if it is one
    lines: list[str]
    trigger: frozenset[str]  # the terms of a skill's name and description
    terms: frozenset[str]

    def has_step(self, name: str) -> bool:
        """Whether one line has all the words of the step's name."""
        if kinds.is_edit(name):
            name = name.partition(" ")[2]
        wanted = _tokens(name.removesuffix(SENDING).rpartition("__")[2])
        lines = (line for line in self.lines if all(word in line for word in wanted))
        return bool(wanted) and any(wanted <= _tokens(line) for line in lines)


def _tokens(text: str) -> set[str]:
    return set(re.findall(r"[\w-]+(?:[.:][\w-]+)*", text))


def _paths(store: Store) -> Iterator[Path]:
    tops = dict.fromkeys([store.project.worktree, store.project.folder])
    for host in hosts.every():
        for top in tops:
            for pattern in host.skills.instructions:
                yield from sorted(top.glob(pattern))
            for folder in host.skills.folders:
                yield from sorted(top.glob(f"{folder}/*/SKILL.md"))
        for own in [host.home() / "skills", *(Path.home() / f for f in host.skills.folders)]:
            yield from sorted(own.glob("*/SKILL.md"))


def _document(shown: str, skill: str, text: str) -> Document:
    described = re.match(_DESCRIPTION, text) if skill else None
    about = f"{skill} {described[1]}" if described else skill
    trigger, terms = map(frozenset, speech.terms_of([about, text]))
    lines = text.replace("\\\n", " ").split("\n")
    return Document(shown, skill, lines, trigger, terms)


def _installed(store: Store, notices: list[str]) -> list[Document]:
    found: dict[Path, Document] = {}
    waiting = list(_paths(store))
    for path in waiting:
        if path.resolve() in found:
            continue
        try:
            text = files.read(path).text
        except (OSError, files.UnreadableError) as error:
            notices.append(f"could not see what it teaches already: {explain(error)}")
            continue
        skill = path.parent.name if path.name == "SKILL.md" else ""
        shown = paths.portable(str(path), store.project.folder)
        found[path.resolve()] = _document(shown, skill, text)
        waiting += [path.parent / name for name in re.findall(_IMPORTED, text)]
    return list(found.values())


def documents(store: Store, candidates: list[Candidate], notices: list[str]) -> list[Document]:
    """A candidate that someone wrote counts as a skill. A mined one is followed, not avoided."""
    names = {each.name for each in candidates}
    written = [each for each in candidates if not each.meta.steps]
    return [
        *(each for each in _installed(store, notices) if each.skill not in names),
        *(_document(f"the candidate {each.name}", each.name, each.text) for each in written),
    ]
