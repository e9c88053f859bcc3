"""Command text as `Command`s, with their wrappers removed, and what kind of thing each does.

The tool hook loads this package before it knows whether it will speak, so it imports only `re`.
"""

import re

_SEQUENCE = ("&&", "||", ";", "\n")
_EVERY_SEPARATOR = (*_SEQUENCE, "|", "&")
_TOKEN = r"""(?s)'[^']*+'|"(?:[^"\\]|\\.)*+"|\\.|\$\(|[()]|&&|\|\||[;|\n]|(?<![<>|])&(?!>)"""
_WORD = r"""(?s)(?:"(?:[^"\\]|\\.)*+"|'[^']*+'|\S)++"""
OPENS_DOCUMENT = r"""(?<!<)<<-?\s?\\?['"]?(\w+)['"]?[^\n]*$"""
_REDIRECTION = r"(?<![\d&=-])>(?!&|\s?/dev/null)"

KEYWORDS = frozenset("! $ { do elif else if then until while".split())  # before a command
# Each runs the command that follows it, after its own options and their values.
_WRAPPERS = KEYWORDS.union(
    "bunx command env exec nice nohup npx rtk sudo time timeout uvx xargs".split()
)
_RUNNERS = ("uv run", "poetry run", "pipenv run", "pdm run", "bundle exec", "pnpm exec")
_VARIABLE = r"(?s)\w+=.*"
_OF_A_WRAPPER = rf"{_VARIABLE}|-.*|\d+[smh]?|\{{\}}"
_WITH_A_VALUE = ("-u", "-g")  # a user, a group or a variable
_SHELLS = ("sh", "bash", "zsh")
_DEEPEST = 8  # shells within shells
_INTERPRETER = r"python[\d.]*|node|ruby|perl|php|(?:ba|z)?sh"

_LOOKING = frozenset(
    """[ [[ ag awk basename cat cd column cut date df diff dirname du echo fd file find
    grep head hexdump jq less ls lsof more nl od pgrep printenv printf ps pwd readlink realpath rg
    sleep sort stat tail test tr tree true type uname uniq wc which whoami xxd yes""".split()
)
_GIT_LOOKING = (
    "status|diff|log|show|blame|grep|ls-|rev-|cat-file|merge-base|reflog|shortlog|describe",
    "for-each-ref|check-ignore|config (?:--get|--list|-l)|(?:stash|worktree) (?:list|show)",
    r"(?:branch|remote|tag)(?:$| -[alrv]+\b| --(?:show|list|contains|sort)| get-url)",
)
_LOOKING_VERBS = (
    rf"git (?:{'|'.join(_GIT_LOOKING)})",
    r"gh \w+ (?:view|list|diff|status|checks)",
    r"sed -n",
    r"go (?:doc|list|env|version)",
    r"\S+ (?:--version|--help|-h)$",
)

# Programs that only test or build, and those that do so when a word below is among their first.
_CHECKERS = frozenset(
    """ava bats ctest gotestsum jest karma make mocha msbuild ninja nose2 nox phpunit prove pytest
    rspec tox tsc unittest vitest xcodebuild""".split()
)
TASK_RUNNERS = frozenset(
    """ant bazel bun cabal cargo cmake composer cypress dart deno docker dotnet dune flutter go
    gradle gradlew hatch just lein manage.py meson mise mix mvn mvnw next ng npm nx playwright pnpm
    rails rake sbt stack swift task turbo vite yarn zig""".split()
)
_CHECK_WORD = r"(?:--)?(?:tests?|nextest|spec|build|compile|check|typecheck|verify|package)(?::|$)"
_CHECK_SCRIPT = r"(?:^|[/_.-])(?:tests?|spec|build)(?:[/_.-]|$)"
_TASK_WORDS = 4


class Command:
    """One simple command. Its words keep their quotes, and a here-document is the last of them."""

    def __init__(self, text: str) -> None:
        self.text = text
        written = split_words(text.lstrip("(").strip())
        self.words = _unwrapped(written)
        self.wrappers = written[: len(written) - len(self.words)]
        if self.words[:1] == ("git",):
            self.words = ("git", *_without_gits_options(self.words[1:]))

    @property
    def program(self) -> str:
        """By its name alone, unless it is a script of the project's."""
        first = self.words[0] if self.words else ""
        return first.rpartition("/")[2] if first.startswith("/") or "bin/" in first else first

    @property
    def only_looks(self) -> bool:
        if self.text.startswith(("#", "command -v ")):
            return True
        if self.text.startswith("("):  # a subshell that `parse` could not open
            return False
        if ">" in self.text and re.search(_REDIRECTION, re.sub(_TOKEN, "", self.text)):
            return False
        if not self.words or self.program in _LOOKING:
            return self.program != "find" or {"-delete", "rm"}.isdisjoint(self.words)
        return bool(re.match("|".join(_LOOKING_VERBS), " ".join(self.words)))

    @property
    def is_check(self) -> bool:
        """Whether it runs tests or a build."""
        words = [word.rstrip(")") for word in self.words]
        is_script = "/" in "".join(words[:1])
        if is_interpreter(self.program):
            words, is_script = [word for word in words[1:] if not re.match(r"-\w", word)], True
        if not words or {"--version", "--help"} & set(words):
            return False
        program = words[0].rpartition("/")[2]
        if program in _CHECKERS:
            return not {"clean", "fmt", "format", "deploy", "install", "help"} & set(words)
        if program in TASK_RUNNERS:
            tasks = words[1 : 1 + _TASK_WORDS]
            return any(word in _CHECKERS or re.match(_CHECK_WORD, word) for word in tasks)
        return is_script and " " not in words[0] and bool(re.search(_CHECK_SCRIPT, words[0]))


def parse(text: str, depth: int = 0) -> list[Command]:
    """Each simple command in order, also those of a subshell and those that `sh -c` is given."""
    found: list[Command] = []
    for command in map(Command, split(text, _EVERY_SEPARATOR)):
        scripts = _scripts_in(command) if depth < _DEEPEST else []
        found += [inner for script in scripts for inner in parse(script, depth + 1)] or [command]
    return found


def _scripts_in(command: Command) -> list[str]:
    if command.text.startswith("("):
        inside, is_closed, redirection = command.text[1:].rpartition(")")
        return [inside, f"true {redirection}"] if is_closed else []
    match command.words:
        case [_, "-c" | "-lc", script, *_] if command.program in _SHELLS:
            return [script[1:-1] if script[0] in "\"'" else script]
    return []


def split(text: str, at: tuple[str, ...] = _SEQUENCE) -> list[str]:
    """The parts of a compound command. Quotes and brackets stay in one piece.

    A here-document stays with the part that reads it.
    """
    text = text.replace("\\\n", " ")
    parts: list[str] = []
    start = line_start = depth = place = 0
    while token := re.compile(_TOKEN).search(text, place):
        place = token.end()
        if token[0] in ("(", "$("):
            depth += 1
        elif token[0] == ")":
            depth = max(depth - 1, 0)
        elif depth:
            continue
        elif token[0] == "\n" and (end := _end_of_document(text, line_start, token.start())):
            document = text[token.start() : end]
            parts.append(text[start : token.start()])
            reader = max((n for n, part in enumerate(parts) if "<<" in part), default=-1)
            parts[reader] += document
            start = line_start = place = end
        elif token[0] in at:
            parts.append(text[start : token.start()])
            start = place
        if "\n" in token[0]:
            line_start = place
    parts.append(text[start:])
    return [part.strip() for part in parts if part.strip()]


def _end_of_document(text: str, line_start: int, line_end: int) -> int:
    """Of the here-document that this line opens. 0 if it opens none."""
    opened = re.search(OPENS_DOCUMENT, text[line_start:line_end])
    if not opened:
        return 0
    closed = re.compile(rf"(?m)^\t*{opened[1]}$").search(text, line_end)
    return closed.end() if closed else len(text)


def split_words(command: str) -> tuple[str, ...]:
    words: list[str] = []
    for word in re.finditer(_WORD, command):
        if word[0].startswith("<<"):
            return (*words, command[word.start() :])
        words.append(word[0])
    return tuple(words)


def _unwrapped(words: tuple[str, ...]) -> tuple[str, ...]:
    """From `sudo env CI=1 timeout 60 uv run pytest -q` comes `pytest -q`."""
    start = 0
    while start < len(words):
        word = words[start]
        if " ".join(words[start : start + 2]) in _RUNNERS or (start and word in _WITH_A_VALUE):
            start += 2
        elif word in _WRAPPERS or re.fullmatch(_OF_A_WRAPPER if start else _VARIABLE, word):
            start += 1
        else:
            break
    return words[start:]


def _without_gits_options(words: tuple[str, ...]) -> tuple[str, ...]:
    while words and words[0].startswith("-") and words[1:]:
        words = words[2:] if words[0] in ("-C", "-c") else words[1:]
    return words


def is_interpreter(program: str) -> bool:
    return bool(re.fullmatch(_INTERPRETER, program))


def only_looks(text: str) -> bool:
    return all(command.only_looks for command in parse(text))


def is_check(text: str) -> bool:
    return any(command.is_check for command in parse(text))


def gives_exit_code(text: str, *, is_zero: bool) -> bool:
    """Whether a line's exit code is that of its tests and builds. Else it is a later command's."""
    *earlier, last = split(text, ("||", ";", "\n")) or [""]
    if any(map(is_check, earlier)) or not is_check(last):
        return False
    chain = [split(link, ("|",)) for link in split(last, ("&&",))]
    is_piped = any(is_check(part) for pipe in chain for part in pipe[:-1])
    if is_piped and "pipefail" not in text:
        return False
    # Success is that of the whole chain, and a failure may be that of what follows the check.
    return is_zero or any(map(is_check, chain[-1] if chain else ()))


def hides_exit_code(text: str) -> bool:
    """After a pipe or a semicolon, the exit code is another command's."""
    return len(split(text, ("|", "||", ";", "\n"))) > 1
