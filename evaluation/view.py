"""Time `daybook view`: writing the page, opening it, and answering each keystroke of a search."""

import argparse
import json
import sys
import tempfile
from io import BytesIO
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, Page, ViewportSize

from daybook.capture import importer
from daybook.install import wiring
from daybook.store.store import Store
from evaluation import corpus, datasets, processes
from evaluation.browser import chromium
from evaluation.report import isolate, table

_VIEW = [*processes.DAYBOOK, "view", "--no-open", "--json"]
_RUNS = 3
_BASELINE = [sys.executable, "-c", "import json, sqlite3"]
_QUERIES = ("the test fails", "session id", "why not rebase")
_WINDOW = ViewportSize(width=1200, height=800)
_PICTURE = ViewportSize(width=960, height=616)
_NARROW_PICTURE = ViewportSize(width=400, height=616)
_PICTURE_COLOURS = 256
_BYTES_A_MEGABYTE = 1e6
# From each key going down until the frame that shows its hits has been drawn.
_STOPWATCH = """() => {
  window.times = [];
  addEventListener("keydown", (key) => addEventListener("input", () => {
    requestAnimationFrame(() => setTimeout(() => times.push(performance.now() - key.timeStamp)));
  }, { once: true }));
}"""
_DRAWN = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def _keystrokes(page: Page) -> tuple[list[float], list[float]]:
    """The milliseconds of each: on the clock, and in the processor time of the page's thread."""
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def spent() -> float:
        page.evaluate(_DRAWN)
        metrics = tools.send("Performance.getMetrics")["metrics"]
        return float(next(each["value"] for each in metrics if each["name"] == "TaskDuration"))

    page.evaluate(_STOPWATCH)
    page.keyboard.press("/")
    costs = []
    for query in _QUERIES:
        page.get_by_role("searchbox").fill("")
        for key in query:
            before = spent()
            page.keyboard.type(key)
            costs.append(1000 * (spent() - before))
    return page.evaluate("times")[-len(costs) :], costs


def _usual_and_worst(times: list[float]) -> str:
    return f"{median(times):.0f}, {max(times):.0f}"


def _measured(name: str, project: Path, browser: Browser) -> list[object]:
    runs = [processes.measure(_VIEW, project) for _ in range(_RUNS)]
    baseline = median(processes.measure(_BASELINE, project).processor_seconds for _ in runs)
    spent = median(run.processor_seconds for run in runs)
    written = json.loads(runs[-1].output)
    with browser.new_page(viewport=_WINDOW) as page:
        page.goto(Path(written["path"]).as_uri())
        opened = page.evaluate(f"{_DRAWN}.then(() => performance.now())")
        times, costs = _keystrokes(page)
    return [
        name,
        f"{written['entries']:,}",
        f"{written['bytes'] / _BYTES_A_MEGABYTE:.1f}",
        f"{median(run.seconds for run in runs):.1f}",
        f"{spent:.1f} ({spent / baseline:.0f}×)",
        f"{opened:.0f}",
        _usual_and_worst(times),
        _usual_and_worst(costs),
    ]


def _projects(arguments: argparse.Namespace, work: Path) -> dict[str, Path]:
    found = {}
    for number, transcripts in enumerate(arguments.transcripts):
        project = work / f"imported-{number}"
        project.mkdir()
        importer.run(Store(project, workspace=True), [transcripts])
        found[transcripts.name] = project
    for number, project in enumerate(arguments.store):
        copy = work / f"copy-{number}"
        found[project.name] = datasets.copy(project, copy)
    for entries in arguments.entries:
        project = work / f"made-{entries}"
        corpus.fill(project, entries)
        found[f"{entries:,} made-up turns"] = project
    return found


def _draw(picture: Path, work: Path, browser: Browser) -> None:
    """The Work view, and beside it a conversation in a dark, narrow window."""
    from PIL import Image  # it comes with matplotlib, and only this needs it

    project = next(datasets.sample(work)).project
    for row in datasets.rows(datasets.SAMPLE / "turns.jsonl"):
        if row["lang"] != "en":  # the machine may have no font for it
            (Store(project).root / "memory" / f"{row['at'][:10]}.md").unlink(missing_ok=True)
    wiring.wire(["claude-code"], None)  # in the throwaway home, so that Health has no complaint
    address = Path(json.loads(processes.measure(_VIEW, project).output)["path"]).as_uri()
    wide = browser.new_page(viewport=_PICTURE)
    wide.goto(address)
    narrow = browser.new_page(viewport=_NARROW_PICTURE, color_scheme="dark")
    narrow.goto(address)
    narrow.get_by_role("link", name="Read the conversation").first.click()
    narrow.get_by_role("button", name="Forget the conversation").wait_for()
    left, right = (Image.open(BytesIO(page.screenshot())) for page in (wide, narrow))
    both = Image.new("RGB", (left.width + right.width, left.height))
    both.paste(left)
    both.paste(right, (left.width, 0))
    both.quantize(_PICTURE_COLOURS, Image.Quantize.MAXCOVERAGE).save(picture, optimize=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m evaluation.view", description=__doc__)
    add = parser.add_argument
    add("transcripts", nargs="*", type=Path, help="folders to import, each as a project")
    add("--store", nargs="+", type=Path, default=[], metavar="PROJECT", help="time a copy of these")
    add("--entries", nargs="+", type=int, default=[], metavar="N", help="and made-up stores")
    add("--picture", type=Path, metavar="FILE", help="save a picture of the sample set's page")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary).resolve()
        isolate(work)
        projects = _projects(arguments, work)
        with chromium(Path.home()) as browser:
            rows = [_measured(name, project, browser) for name, project in projects.items()]
            if arguments.picture:
                _draw(arguments.picture, work, browser)
    head = ["Store", "Entries on the page", "MB", "Written, s", "In processor time, s"]
    if rows:
        table("The page", [*head, "Opened, ms", "A keystroke, ms", "In processor time, ms"], rows)


if __name__ == "__main__":
    main()
