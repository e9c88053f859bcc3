"""What a command's output says of how it went."""

import re

from daybook import shell

# A runner's or a compiler's own lines. A test may print anything, so each is known by its form.
_FAILED = (
    r"=* ?(?:\d+ \w+, )*[1-9]\d* (?:failed|errors?)(?:, \d+ \w+)*(?: in [\d.]+s.*)?",  # pytest
    r"FAILED \((?:failures|errors)=.*",  # unittest
    r"FAIL Required test coverage .*",  # pytest-cov
    r"(?:Tests|Test Suites|Test Files):? +[1-9]\d* failed.*|Errors +\d+ errors?",  # jest, vitest
    r"[1-9]\d* (?:fail|failing|tests? failed|uncaught exceptions?)",  # bun, mocha, ava
    r"[#ℹ] fail [1-9]\d*|✖ failing tests:",  # node
    r"FAIL(?:\t.*)?|--- FAIL: .*|DONE \d+ tests?.* (?:failures?|errors?) in .*",  # go
    r"test result: FAILED\..*|error: (?:could not compile|test failed).*",  # cargo
    r"not ok \d+ [^#\n]*",  # bats, and others that speak TAP
    r"FAILED \| \d+ passed.*",  # deno
    r"(?:\d+ \w+, )+[1-9]\d* (?:failures?|errors?)\b.*",  # rspec, minitest, ExUnit
    r"FAILURES!|ERRORS!|Result: FAIL|Failed! +- .*",  # PHPUnit, prove, dotnet
    r"\d+% tests passed, [1-9]\d* tests failed .*|Errors while running CTest",
    r"BUILD FAILURE|BUILD FAILED.*|Build FAILED\.",  # Maven, Gradle, dotnet
    r"\S+\.go:\d+:\d+: .*|.*\berror TS\d+: .*",  # compilers, which have no summary
    r'make.*: \*\*\* .*|npm (?:ERR!|error) .*|ERROR task failed|error: script ".*" exited .*',
)
_PASSED = (
    r"=* ?\d+ passed(?:, \d+ \w+)*(?: in [\d.]+s.*)?",
    r"Ran \d+ tests? in .*\n\nOK.*",
    r"(?:Tests|Test Files):? +(?:\d+ \w+, )*\d+ passed.*",
    r"0 fail|\d+ tests? passed|[#ℹ] fail 0|DONE \d+ tests?(?:, \d+ skipped)? in .*",
    r"ok \| \d+ passed.*|(?:\d+ \w+, )+0 failures.*",
    r"OK \(\d+ tests?.*|Result: PASS|Passed! +- .*|100% tests passed.*",
    r"BUILD SUCCESS.*|Build succeeded\.",
    r"\n\d+ passed \([\d.]+m?s\)",  # Playwright, whose failures stand directly above it
)
# More may follow these, so they count only where the end of the output is seen.
_PASSED_SO_FAR = (
    r"ok +\t.*|\d+ passing(?: \(.*)?",
    r"test result: ok\..*|Finished(?: `(?:dev|release)` profile .*)?",
)
_LOSING_THE_END = frozenset({"head", "grep", "rg", "sed", "awk"})
_DECORATION = r"(?m)\x1b\[[\d;]*m|\r$"
_MARGIN = r"(?m)^ *(?:\[[\w:-]+\] +)?"  # a task runner or a logger may sign each line

# The line of an output that says most about a failure, best kind first.
_ERROR_LINES = (
    r"^[\w.]*(?:Error|Exception)\b.*:",
    r"(?i)\.\w+:\d+:|^fatal|^panic|--- FAIL",
    r"(?i)error|fail",
)
_LINE_READ = 300  # characters
_READ = 20_000  # at each end of an output


def has_passed(command: str, output: str, *, exit_is_zero: bool) -> bool | None:
    """Of a test or a build. None if it gave no exit code of its own, and no summary."""
    if shell.gives_exit_code(command, is_zero=exit_is_zero):
        return exit_is_zero
    ends = output if len(output) <= 2 * _READ else f"{output[:_READ]}\n{output[-_READ:]}"
    text = re.sub(_MARGIN, "", re.sub(_DECORATION, "", ends))
    if _count(text, _FAILED):
        return False
    sees_the_end = _LOSING_THE_END.isdisjoint(each.program for each in shell.parse(command))
    summaries = _count(text, _PASSED + _PASSED_SO_FAR if sees_the_end else _PASSED)
    # One of several may have died before its summary.
    piped = sum("|" in part and shell.is_check(part) for part in shell.split(command))
    return summaries >= max(piped, 1) or None


def _count(text: str, forms: tuple[str, ...]) -> int:
    return len(re.findall(rf"(?m)^(?:{'|'.join(forms)}) *$", text))


def error_line(output: str) -> str:
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    lines = [line for line in lines if not line.startswith("Exit code")] or lines
    for pattern in _ERROR_LINES:
        for line in lines:
            if re.search(pattern, line[:_LINE_READ]):
                return line
    return lines[-1] if lines else ""
