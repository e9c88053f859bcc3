"""Running a slow installer, and showing meanwhile that it is getting on."""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from daybook.common.text import one_line
from daybook.redaction import redact

# In seconds
_BETWEEN_LOOKS = 0.25
_BETWEEN_LINES = 30  # where there is no terminal to redraw one line on

_ERROR_LENGTH = 200
_ERROR = r"(?ims)^ *(?:error:|×) *(.*)"


class Ran(NamedTuple):
    succeeded: bool
    output: str

    @property
    def error(self) -> str:
        found = re.search(_ERROR, self.output)
        text = found[1] if found else self.output.strip().rpartition("\n")[2]
        return one_line(redact(text), _ERROR_LENGTH)


class _Display:
    """How long it has run, on stderr. The installer's own lines tell a user nothing."""

    def __init__(self, label: str) -> None:
        self._label = label
        self._start = self._shown_at = time.monotonic()
        self._redraws = sys.stderr.isatty()

    def show(self) -> None:
        if self._redraws:
            print(f"\r{self._line('installing for')}", end="", file=sys.stderr, flush=True)
        elif time.monotonic() - self._shown_at >= _BETWEEN_LINES:
            self._shown_at = time.monotonic()
            print(self._line("installing for"), file=sys.stderr)

    def end(self, outcome: str) -> None:
        if self._redraws:
            print("\r\x1b[K", end="", file=sys.stderr)
        print(self._line(f"{outcome} after"), file=sys.stderr)

    def _line(self, state: str) -> str:
        return f"  {self._label}: {state} {time.monotonic() - self._start:.0f} s"


def run(label: str, command: list[str], variables: dict[str, str], folder: Path) -> Ran:
    display = _Display(label)
    with tempfile.TemporaryDirectory(prefix="daybook-install-") as name:
        log = Path(name) / "output"
        with log.open("wb") as output:
            child = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                cwd=folder,
                env=variables,
            )
        try:
            while not _has_ended(child):
                display.show()
        except BaseException:
            child.terminate()
            child.wait()
            display.end("stopped")
            raise
        display.end("failed" if child.returncode else "done")
        return Ran(child.returncode == 0, log.read_text(encoding="utf-8", errors="replace"))


def _has_ended(child: "subprocess.Popen[bytes]") -> bool:
    try:
        child.wait(_BETWEEN_LOOKS)
    except subprocess.TimeoutExpired:
        return False
    return True
