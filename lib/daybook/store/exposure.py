"""Asking git what it can see of the store, where rules that are not ours may have a say."""

from pathlib import Path

from daybook.errors import DaybookError
from daybook.store import git, layout

_PRIVATE_SAMPLES = ("USER.md", *(f"{name}/file" for name in layout.PRIVATE_FOLDERS))
_JOURNAL_SAMPLE = "memory/2000-01-01.md"
_REMOVE_RULE = "Remove the `!` rule that `git check-ignore -v` names"


def warnings(place: git.Place, root: Path, *, may_see_journals: bool) -> list[str]:
    seen = _seen(place, [*_PRIVATE_SAMPLES, _JOURNAL_SAMPLE])
    found = []
    if private := [layout.top(name) for name in _PRIVATE_SAMPLES if name in seen]:
        found.append(f"a .gitignore lets git see {', '.join(private)} in {root}. {_REMOVE_RULE}")
    if _JOURNAL_SAMPLE in seen and not may_see_journals:
        fix = f"To hide them, put `*` in {root / 'memory' / layout.IGNORES}"
        found.append(f"`share` is off, but git sees your new journals in {root}. {fix}")
    if tracked := [name for name in layout.PRIVATE if place.repository.lists(place.prefix + name)]:
        fix = "Take them out with `git rm -r --cached`"
        found.append(f"git tracks private files in {root}: {', '.join(tracked)}. {fix}")
    return found


def check_hidden(place: git.Place, name: str) -> None:
    """Before a private file is written. No rule of ours outranks one in the same folder."""
    if place.repository.lists(place.prefix + name):
        problem, fix = "git tracks it", "Take it out with `git rm --cached`"
    elif _seen(place, [name]):
        problem, fix = "a .gitignore lets git see it", _REMOVE_RULE
    else:
        return
    raise DaybookError(f"{name} is private, and was not written: {problem}. {fix}")


def _seen(place: git.Place, names: list[str]) -> set[str]:
    paths = "".join(f"{place.prefix}{name}\0" for name in names)
    answer = place.repository.ask("check-ignore", "--no-index", "-z", "--stdin", given=paths)
    if answer is None and place.repository.ask("rev-parse", "--git-dir") is None:
        return set()  # git does not work here at all
    ignored = (answer or "").split("\0")
    return {name for name in names if place.prefix + name not in ignored}
