"""What is known already that bears on a routine: lessons, instructions and other skills."""

from collections.abc import Iterator
from pathlib import Path

from daybook import hosts
from daybook.common import files
from daybook.errors import DaybookError, explain
from daybook.index import terms
from daybook.reflect import context
from daybook.skills import candidates, skill_file
from daybook.store.lessons import Lesson
from daybook.store.store import Store

_FEWEST_SHARED = 2  # words


def _related(texts: list[str], about: str) -> list[int]:
    return context.by_bearing(texts, dict.fromkeys(terms.extract(about), 1), _FEWEST_SHARED)


def lessons(every: list[Lesson], turns: set[str], about: str) -> list[Lesson]:
    """Those that came up in these turns and are on the subject first, then the one or the other."""

    def times(lesson: Lesson) -> int:
        return sum(not turns.isdisjoint(event.entries) for event in lesson.evidence)

    texts = [" ".join([each.text, *each.when]) for each in every]
    related = [every[n] for n in _related(texts, about)]
    learned_there = sorted(filter(times, every), key=lambda each: -times(each))
    return list(dict.fromkeys([*filter(times, related), *learned_there, *related]))


def written(lines: list[str], about: str) -> list[str]:
    """Of the project's instructions."""
    return [lines[n] for n in _related(lines, about)]


def _skill_files(store: Store) -> Iterator[Path]:
    tops = dict.fromkeys([store.project.worktree, store.project.folder, Path.home()])
    for host in hosts.every():
        folders = (top / folder for top in tops for folder in host.skills.folders)
        for folder in (*folders, host.home() / "skills"):
            yield from sorted(folder.glob("*/SKILL.md"))


def installed(store: Store, notices: list[str]) -> dict[str, str]:
    """Each skill's description, by its name. Several hosts read one folder."""
    found: dict[str, str] = {}
    for path in dict.fromkeys(_skill_files(store)):
        try:
            found.setdefault(path.parent.name, skill_file.parse(files.read(path).text).description)
        except (OSError, DaybookError) as error:
            notices.append(f"could not see what {path} teaches: {explain(error)}")
    return found


def skills(store: Store, installed: dict[str, str], but: str) -> list[str]:
    """Each candidate, then each other skill. What `forget` would delete is only named."""
    found = {}
    for each in candidates.every(store, []):
        about = each.meta.routine if each.is_derived else each.meta.description
        found[each.name] = f"({each.state}) {about}"
    for name, description in installed.items():
        found.setdefault(name, f"(installed) {description}")
    return [f"{name} {about}" for name, about in found.items() if name != but]
