"""Headless browsers that reach for nothing by themselves, for the page's tests and benchmark."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

CHROMIUM = "chromium"
FIREFOX = "firefox"
_PROGRAMS = {
    CHROMIUM: ("chromium", "chromium-browser", "google-chrome"),
    FIREFOX: ("firefox", "firefox-esr"),
}
_CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextmanager
def started(name: str, home: Path) -> Iterator[Browser]:
    program = next(filter(None, map(shutil.which, _PROGRAMS[name])), None)
    if not program:
        raise FileNotFoundError(f"{name} is not on PATH. Install it")
    env: dict[str, str | float | bool] = {"HOME": str(home), "PATH": os.defpath}
    with sync_playwright() as driver:
        if name == FIREFOX:  # this channel drives Mozilla's own build, and not a patched one
            browser = driver.firefox.launch(executable_path=program, channel="moz-firefox", env=env)
        else:
            browser = driver.chromium.launch(executable_path=program, args=_CHROMIUM_FLAGS, env=env)
        yield browser
        browser.close()
