"""What a turn's commands show: its commits, whether its last check passed, and what went wrong."""

import re
from collections.abc import Iterable, Iterator

from daybook import shell
from daybook.hosts.turn import RUN, RawStep
from daybook.store.entry import Commit

_COMMITTING = (
    r"(?:\w+=\S* )*(?:\S*/)?git (?:-[Cc] \S+ |--[\w=.-]+ )*(commit|cherry-pick|revert)(?!\S)"
)
_COMMITTED = r"(?m)^\[[^\]\n]+ ([0-9a-f]{7,40})\] (.+)$"  # such as [main 1a2b3c4] Fix the total
_OPENS_DOCUMENT = r"""<<-?\s?['"]?(\w+)"""
_MESSAGE = r"""\s(?:-[a-zA-Z]*m|--message)[ =]*(?:"((?:[^"\\\n]|\\.)+)|'([^'\n]+)|([^\s"']+))"""
_NOT_COMMITTED = ("nothing to commit", "no changes added to commit", "nothing added to commit")

# Programs that only test or build, and those that do so when a word below is among their first.
_CHECKERS = frozenset(
    """ava ctest gotestsum jest karma make mocha msbuild ninja nose2 nox phpunit prove pytest rspec
    tox tsc unittest vitest xcodebuild""".split()
)
_RUNNERS = frozenset(
    """ant bazel bun cabal cargo cmake composer cypress dart deno docker dotnet dune flutter go
    gradle gradlew hatch just lein manage.py meson mise mix mvn mvnw next ng npm nx playwright pnpm
    rails rake sbt stack swift task turbo vite yarn zig""".split()
)
_CHECK_WORD = r"(?:--)?(?:tests?|nextest|spec|build|compile|check|typecheck|verify|package)(?::|$)"
_CHECK_SCRIPT = r"(?:^|[/_.-])(?:tests?|spec|build)(?:[/_.-]|$)"
_LAUNCHERS = r"sudo|time|env|timeout|npx|bunx|uvx?|poetry|bundle|run|exec|python[\d.]*|node|ruby"
_BEFORE_PROGRAM = rf"\w+=.*|-.*|\d+\w?|(?:\S*/)?(?:{_LAUNCHERS}|php|(?:ba|z)?sh)"
_WORDS_READ = 4
_FAILURE_SIGNS = (
    r"(?m)^(?:--- )?FAIL\b|^FAILED\b|\b[1-9]\d* (?:failed|failing)\b|^error(?:\[\w+\]| TS\d+)?:"
    r"|BUILD FAIL|^npm (?:ERR!|error)|task failed|^make.*: \*\*\*|: error\b|^\S+\.go:\d+:\d+: "
)

# The line of an output that says most about a failure, best kind first.
_ERROR_LINES = (
    r"^[\w.]*(?:Error|Exception)\b.*:",
    r"(?i)\.\w+:\d+:|^fatal|^panic|--- FAIL",
    r"(?i)error|fail",
)
_LINE_READ = 300  # characters


def commits(steps: Iterable[RawStep]) -> list[Commit]:
    """One for each subject: a commit that was amended keeps its last hash."""
    hashes: dict[str, str] = {}
    for step in steps:
        if step.kind == RUN and "git " in step.text:
            for commit in _commits(step):
                hashes[commit.subject] = commit.hash or hashes.get(commit.subject, "")
    return [Commit(subject, short_hash) for subject, short_hash in hashes.items()]


def _commits(step: RawStep) -> Iterator[Commit]:
    committing = [part for part in _parts(step.text) if re.match(_COMMITTING, part.lstrip("("))]
    if not committing:
        return
    printed = re.findall(_COMMITTED, step.output)
    yield from (Commit(subject.strip(), short_hash) for short_hash, subject in printed)
    may_have_failed = step.failed or any(sign in step.output for sign in _NOT_COMMITTED)
    if len(printed) >= len(committing) or may_have_failed or not step.finished:
        return
    for part in committing:  # it ran quietly, or its output was cut
        subject = _subject(part)
        if subject and "--dry-run" not in part:
            yield Commit(subject, _listed_hash(subject, step.output))


def _parts(command: str) -> Iterator[str]:
    """Each simple command, with the here-document that it reads."""
    text = command.replace("\\\n", " ")
    while opened := re.search(rf"(?m)^(?!.*\$\(cat).*{_OPENS_DOCUMENT}.*$", text):
        document, _, rest = text[opened.end() :].partition(f"\n{opened[1]}\n")
        for part in shell.split(text[: opened.end()]):
            yield part + document if "<<" in part else part
        text = rest
    yield from shell.split(text)


def _subject(command: str) -> str:
    message = re.search(_MESSAGE, command.partition("\n")[0])
    quoted = "".join(message.groups("")) if message else ""
    if quoted and not quoted.startswith("$"):
        return quoted.replace('\\"', '"').strip()
    document = re.search(rf"{_OPENS_DOCUMENT}[^\n]*\n\s*(.+)", command)
    return document[2].strip() if document else ""


def _listed_hash(subject: str, output: str) -> str:
    """From a later `git log --oneline` in the same call."""
    listed = re.search(rf"(?m)^([0-9a-f]{{7,40}}) (?:\(.*\) )?{re.escape(subject)}", output)
    return listed[1] if listed else ""


def is_check(command: str) -> bool:
    """Whether a command runs tests or a build."""
    return any(map(_is_check, shell.split(command, shell.EVERY_SEPARATOR)))


def _is_check(part: str) -> bool:
    words = part.partition("\n")[0].strip("()").split()
    launched = False
    while words and re.fullmatch(_BEFORE_PROGRAM, words[0]):
        launched = True
        del words[0]
    if not words or {"--version", "--help"} & set(words):
        return False
    program = words[0].rpartition("/")[2]
    if program in _CHECKERS:
        return not {"clean", "fmt", "format", "deploy", "install", "help"} & set(words)
    if program in _RUNNERS:
        arguments = words[1 : 1 + _WORDS_READ]
        return any(word in _CHECKERS or re.match(_CHECK_WORD, word) for word in arguments)
    is_script = launched or "/" in words[0]
    return is_script and bool(re.search(_CHECK_SCRIPT, words[0]))


def last_check(steps: list[RawStep]) -> RawStep | None:
    finished = (step for step in reversed(steps) if step.kind == RUN and step.finished)
    return next((step for step in finished if is_check(step.text)), None)


def has_failed(check: RawStep) -> bool:
    """After a pipe or a semicolon the exit code is another command's, so the output must tell."""
    if check.failed:
        return True
    hides_exit_code = len(shell.split(check.text, ("|", "||", ";", "\n"))) > 1
    return hides_exit_code and bool(re.search(_FAILURE_SIGNS, check.output))


def error_line(output: str) -> str:
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    lines = [line for line in lines if not line.startswith("Exit code")] or lines
    for pattern in _ERROR_LINES:
        for line in lines:
            if re.search(pattern, line[:_LINE_READ]):
                return line
    return lines[-1] if lines else ""
