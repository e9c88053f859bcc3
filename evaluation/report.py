"""What the evaluation's commands share: a throwaway home, and tables."""

import os
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from daybook.common import paths


def isolate(work: Path) -> None:
    """Use default settings and UTC, and touch nothing of the user's but the model cache."""
    os.environ["XDG_CACHE_HOME"] = str(paths.cache_dir().parent)
    for name in [
        name for name in os.environ if name.startswith(("DAYBOOK_", "MEMSEARCH_", "CLAUDE_"))
    ]:
        del os.environ[name]
    home = work / "home"
    home.mkdir(parents=True, exist_ok=True)
    os.environ.update(
        HOME=str(home),
        XDG_CONFIG_HOME=str(home / "config"),
        XDG_DATA_HOME=str(home / "data"),
        TZ="UTC",
    )
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    if hasattr(time, "tzset"):
        time.tzset()


def table(title: str, head: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [
        head,
        ["---"] * len(head),
        *([f"{v:.3f}" if isinstance(v, float) else str(v) for v in row] for row in rows),
    ]
    print(f"\n### {title}\n", *(f"| {' | '.join(line)} |" for line in lines), sep="\n", flush=True)
