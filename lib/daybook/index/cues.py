"""What calls for a lesson: words that a prompt or an error holds, or the path of a file."""

import re
from fnmatch import fnmatchcase

from daybook.index import terms
from daybook.index.database import CUE
from daybook.store.lessons import Lesson

_READ = 3000  # characters at each end of a long text
_ENDINGS = (1, 2)  # letters
_LONG_STEM = 6
_PATH = r"[\w@~.*?+/-]*[/*][\w@~.*?+/-]*|[\w@.+-]*\.[A-Za-z]\w*|\w+file"


def of(lesson: Lesson) -> tuple[str, ...]:
    """One that names none is called for by its own words. The files that it names always count."""
    named = tuple(word for word in re.findall(r"[\w@~.*/-]*\w", lesson.text) if is_path(word))
    own = lesson.when or tuple(sorted(terms.telling_words(lesson.text)))
    return tuple(dict.fromkeys([*own, *(name for name in named if "." in name)]))


def is_path(cue: str) -> bool:
    return bool(re.fullmatch(_PATH, cue))


def stems(cue: str) -> list[str]:
    """A text must hold them all. A cue such as "fix it" has none, and nor has a pattern."""
    if "*" in cue or not terms.telling_words(cue):
        return []
    return terms.extract(cue, query=True)


def stems_in(text: str) -> set[str]:
    ends = f"{text[:_READ]} {text[max(len(text) - _READ, _READ) :]}"
    found = set(terms.extract(ends))
    # The stemmer knows only English, so a long word also stands for itself less an ending.
    return found | {stem[:-n] for stem in found for n in _ENDINGS if len(stem) - n >= _LONG_STEM}


def keys(cue: str) -> list[str]:
    """By which the index finds it. Those of a path are among its file's `calls.keys_of`."""
    found = [CUE + max(words, key=len)] if (words := stems(cue)) else []
    if is_path(cue):
        *folders, name = cue.lower().rstrip("*").removeprefix("./").split("/")
        if "*" not in name and name:
            found += [name, f"{name}/"]
        elif "." in name:
            found.append(f"*.{name.rpartition('.')[2]}")
        else:
            found += [f"{folder}/" for folder in folders[-1:]]
    return found


def names(cue: str, path: str) -> bool:
    """Whether it is this file, one of its folders, or a pattern for it."""
    pattern = cue.lower().removeprefix("./").replace("**/", "*").strip("/")
    forms = (f"*/{pattern}", f"*/{pattern}/*")
    return is_path(cue) and any(fnmatchcase(f"/{path.lower()}", form) for form in forms)
