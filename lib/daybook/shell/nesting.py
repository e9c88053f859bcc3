"""The commands that a command runs in its turn: by substitution, or because it is handed them."""

import re
from collections.abc import Iterator
from itertools import takewhile

from daybook import shell

OUTPUT = "$_"
_DEEPEST = 8
_DOCUMENT = r"""(?ms)((?<!<)<<-?\s?(['"]?)(\w+)\2[^\n]*)\n(.*?)(?:^\s*\3$|\Z)"""
# What may hold a # that begins no comment, and then a comment
_COMMENT = rf"""{_DOCUMENT}|\\.|'[^']*+'|"(?:[^"\\]|\\.)*+"|(?P<comment>(?<!\S)#[^\n]*)"""
_SPECIAL = r"""(?s)\\.|["'`]|[$<>]\((?!\()"""
_REDIRECTION = r"[\d&]?[<>]+(?!\()"
_HANDS_ON = r"--?exec(?:dir|-batch)?|-ok(?:dir)?|foreach"
# Where the word means that only with some programs
_HANDS_ON_IN = {
    "eval": "eval",
    r"fd|git rebase": r"-[xX]",
    r"git bisect": "run",
    r"(?:ba|z)?sh": r"-\w*c",
}
_ENDS_ACTION = ("\\;", "';'", '";"', "+")


def every(text: str, depth: int = 0) -> Iterator[shell.Command]:
    """Each simple command, followed by those within it. It has OUTPUT for each substitution."""
    if "#" in text:  # an apostrophe in a comment would open a quotation
        text = re.sub(_COMMENT, lambda found: "" if found["comment"] else found[0], text)
    for whole in shell.parse(text):
        outer, scripts = _substituted(whole.text)
        command = shell.Command(outer) if scripts else whole
        scripts += _handed_on(command)
        if scripts and depth == _DEEPEST:
            yield shell.Command("eval")  # which no reader takes for harmless
            continue
        yield command
        for script in scripts:
            yield from every(script, depth + 1)


def without_documents(text: str) -> str:
    return re.sub(_DOCUMENT, r"\1\n\3", text) if "<<" in text else text


def arguments(command: shell.Command) -> list[str]:
    """Its words, without its redirections."""
    found, is_target = [], False
    for word in command.words:
        redirection = re.match(_REDIRECTION, word)
        if not redirection and not is_target:
            found.append(word)
        is_target = bool(redirection and redirection[0] == word)
    return found


def _substituted(text: str) -> tuple[str, list[str]]:
    """A shell expands nothing in single quotes, or in a document whose end is named in quotes."""
    if not re.search(r"`|[$<>]\(", text):
        return text, []
    text = re.sub(_DOCUMENT, lambda found: found[1] if found[2] else f'"{found[4]}"', text)
    parts, scripts = [], []
    done, place, is_quoted = 0, 0, False
    while found := re.compile(_SPECIAL).search(text, place):
        mark, place = found[0], found.end()
        if mark == '"':
            is_quoted = not is_quoted
        elif mark == "'" and not is_quoted:
            place = _closing(text, place, mark) + 1
        elif mark in ("`", "$(") or (mark in ("<(", ">(") and not is_quoted):
            end = _closing(text, place, "`" if mark == "`" else ")")
            parts.append(text[done : found.start()])
            scripts.append(text[place:end])
            done = place = end + 1
    return OUTPUT.join([*parts, text[done:]]), scripts


def _closing(text: str, start: int, mark: str) -> int:
    depth = 0
    for found in re.compile(r"[()]" if mark == ")" else mark).finditer(text, start):
        depth += 1 if found[0] == "(" else -1
        if depth < 0:
            return found.start()
    return len(text)


def _handed_on(command: shell.Command) -> Iterator[str]:
    start = " ".join([command.program, *command.words[1:2]])
    own = (word for name, word in _HANDS_ON_IN.items() if re.match(rf"(?:{name})\b", start))
    pattern = "|".join([_HANDS_ON, *own])
    words = (part for word in command.words for part in re.split(r"(?<=^--exec)=", word) if part)
    for word in words:
        if re.fullmatch(pattern, word):
            rest = list(takewhile(lambda each: each not in _ENDS_ACTION, words))
            is_script = bool(rest) and rest[0].startswith(("'", '"'))
            yield rest[0][1:-1] if is_script else " ".join(rest)
