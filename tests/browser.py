"""A headless Chromium that reaches for nothing by itself, for the page's tests and benchmark."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome")
_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextmanager
def chromium(home: Path) -> Iterator[Browser]:
    program = next(filter(None, map(shutil.which, _PROGRAMS)), None)
    if not program:
        raise FileNotFoundError("chromium is not on PATH. Install it")
    with sync_playwright() as driver:
        browser = driver.chromium.launch(
            executable_path=program, args=_FLAGS, env={"HOME": str(home), "PATH": os.defpath}
        )
        yield browser
        browser.close()
