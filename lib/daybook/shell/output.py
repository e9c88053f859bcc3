"""What a command's output says of how it went."""

import re

from daybook import shell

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


def has_failed(command: str, output: str) -> bool:
    """Whether a check failed though its exit code, being another command's, was 0."""
    return shell.hides_exit_code(command) and bool(re.search(_FAILURE_SIGNS, output))


def error_line(output: str) -> str:
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    lines = [line for line in lines if not line.startswith("Exit code")] or lines
    for pattern in _ERROR_LINES:
        for line in lines:
            if re.search(pattern, line[:_LINE_READ]):
                return line
    return lines[-1] if lines else ""
