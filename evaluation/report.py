"""What the evaluation's commands share: a throwaway home, and tables."""

import os
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from daybook.common import paths

# What it takes to run a program and to download a model.
_KEPT_VARIABLES = (
    "PATH",
    "LANG",
    "LC_",
    "USER",
    "TMPDIR",
    "LD_LIBRARY_PATH",
    "SYSTEMROOT",
    "HF_",
    "SSL_CERT_",
    "REQUESTS_CA_",
    "CURL_CA_",
)


def isolate(work: Path) -> None:
    """Use default settings and UTC, and touch nothing of the user's but the model cache."""
    cache = paths.cache_dir().parent
    for name in list(os.environ):
        if not name.startswith(_KEPT_VARIABLES) and not name.lower().endswith("_proxy"):
            del os.environ[name]
    home = work / "home"
    home.mkdir(parents=True, exist_ok=True)
    os.environ.update(
        HOME=str(home),
        XDG_CACHE_HOME=str(cache),
        XDG_CONFIG_HOME=str(home / "config"),
        XDG_DATA_HOME=str(home / "data"),
        TZ="UTC",
    )
    if hasattr(time, "tzset"):
        time.tzset()


def table(title: str, head: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a markdown table."""
    rule = ["---" for _ in head]
    lines = [_line(row) for row in (head, rule, *rows)]
    print(f"\n### {title}\n", *lines, sep="\n", flush=True)


def _line(row: Sequence[object]) -> str:
    cells = [f"{value:.3f}" if isinstance(value, float) else str(value) for value in row]
    return f"| {' | '.join(cells)} |"
