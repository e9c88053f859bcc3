"""What calls for a lesson: words that a prompt or an error holds, a file, or a command.

A lesson's triggers are made once, when it is indexed. Each is a path, CUE and some stems, or
RUN and a command.
"""

import re

from daybook.common.calls import RUN, keys_of_command
from daybook.index import terms
from daybook.index.database import CUE

_READ = 3000  # characters at each end of a long text
_ENDINGS = (1, 2)  # letters
_LONG_STEM = 6
_COMMAND_WORDS = 3
_PLAIN = r"[\w:./=-]+"
_PATH = r"[\w@~.*?+/-]*[/*][\w@~.*?+/-]*|[\w@.+-]*\.[A-Za-z]\w*|[A-Z]\w+file"


def triggers(text: str, when: tuple[str, ...]) -> tuple[str, ...]:
    """A lesson with no cues is called for by its own words. The files that it names always count.

    A cue such as "fix it" calls for nothing, and so counts as none.
    """
    named = [word for word in re.findall(r"[\w@~.*/-]*\w", text) if "." in word]
    paths = [cue.lower() for cue in (*when, *named) if re.fullmatch(_PATH, cue)]
    has_cues = any(terms.telling_words(cue) or cue.lower() in paths for cue in when)
    given = when if has_cues else sorted(terms.telling_words(text))
    phrases = (cue for cue in given if "*" not in cue and terms.telling_words(cue))
    stems = terms.stem([terms.words(cue, query=True) for cue in phrases])
    return tuple(dict.fromkeys([*(CUE + " ".join(each) for each in stems), *paths]))


def commands(text: str, when: tuple[str, ...]) -> tuple[str, ...]:
    """Those that a trap is about, each as its program and its first operands."""
    from daybook import shell  # a prompt does without it

    found = []
    for command in (
        each for span in (*re.findall("`([^`]+)`", text), *when) for each in shell.parse(span)
    ):
        words = [word for word in command.words[:_COMMAND_WORDS] if re.fullmatch(_PLAIN, word)]
        needs_a_verb = command.program in (*shell.TASK_RUNNERS, "git", "gh")
        if words[int(needs_a_verb) :] and not command.only_looks:
            found.append(RUN + " ".join([command.program, *words[1:]]).lower())
    return tuple(dict.fromkeys(found))


def is_run_by(trigger: str, text: str) -> bool:
    from daybook import shell  # as above

    program, *rest = trigger.removeprefix(RUN).split()
    return trigger.startswith(RUN) and any(
        each.program.rpartition("/")[2] == program.rpartition("/")[2]
        and set(rest) <= set(each.words)
        for each in shell.parse(text.lower())
    )


def stems_of(trigger: str) -> list[str]:
    """A text must hold them all. A path has none."""
    return trigger.removeprefix(CUE).split() if trigger.startswith(CUE) else []


def stems_in(text: str) -> set[str]:
    ends = f"{text[:_READ]} {text[max(len(text) - _READ, _READ) :]}"
    found = set(terms.extract(ends))
    # The stemmer knows only English, so a long word also stands for itself less an ending.
    return found | {stem[:-n] for stem in found for n in _ENDINGS if len(stem) - n >= _LONG_STEM}


def keys(trigger: str) -> list[str]:
    """By which the index finds it. Those of a path are among its files' `calls.keys_of`."""
    if stems := stems_of(trigger):
        return [CUE + max(stems, key=len)]
    if trigger.startswith(RUN):  # its last word, since many commands have the same program
        return keys_of_command(trigger.removeprefix(RUN))[-1:]
    *folders, name = trigger.rstrip("*").removeprefix("./").split("/")
    if name and "*" not in name:
        return [name, f"{name}/"]
    if "." in name:
        return [f"*.{name.rpartition('.')[2]}"]
    return [f"{folder}/" for folder in folders[-1:]]


def names(trigger: str, path: str) -> bool:
    """Whether it is this file, one of its folders, or a pattern for it."""
    from fnmatch import fnmatchcase  # a prompt does without it

    pattern = trigger.removeprefix("./").replace("**/", "*").strip("/")
    forms = (f"*/{pattern}", f"*/{pattern}/*")
    return not stems_of(trigger) and any(fnmatchcase(f"/{path.lower()}", form) for form in forms)
