"""Driving the page in a browser, and running the commands that it copies."""

import os
import subprocess
from pathlib import Path

from playwright.sync_api import expect

from evaluation.browsers import CHROMIUM

expect.set_options(timeout=30_000)


def show(page, project, address="", **asked):
    page.goto("about:blank")
    page.goto(f"{Path(project.memory.view(**asked)['path']).as_uri()}#/{address}")


def go(page, address):
    """Our listener comes after the page's own, so the view has been shown when it is called."""
    page.evaluate(
        """(hash) => new Promise((done) => {
            if (location.hash === hash) done();
            addEventListener("hashchange", () => done(), { once: true });
            location.hash = hash;
        })""",
        f"#/{address}",
    )


def copied(page, button):
    button.click()
    expect(page.locator("#toast")).to_contain_text("Copied")
    line = page.locator("#toast code").text_content()
    page.keyboard.press("Escape")
    if page.context.browser.browser_type.name == CHROMIUM:  # Firefox lets no script read it
        assert page.evaluate("navigator.clipboard.readText()") == line
    return line


def run(line, folder):
    """As a person would, who pastes it into a terminal in some folder and answers yes."""
    keyboard, terminal = os.openpty()
    with open(keyboard, "wb", 0) as keys, open(terminal) as given:
        keys.write(b"y\n" * 3)
        done = subprocess.run(
            ["sh", "-c", line], cwd=folder, stdin=given, capture_output=True, text=True
        )
    assert done.returncode == 0, done.stderr
    return done.stdout


def is_in_view(element):
    box = element.bounding_box()
    size = element.page.viewport_size
    return 0 <= box["y"] <= size["height"] - box["height"] and 0 <= box["x"] < size["width"]
