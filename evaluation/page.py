"""Time the page of a real project, and score its search, in a real browser."""

import os
import tempfile
from pathlib import Path
from statistics import mean, median, quantiles

from playwright.sync_api import Page

from evaluation import browsers, datasets, metrics, projects
from evaluation.datasets import Question
from evaluation.processes import measure, write_launcher
from evaluation.report import isolate, table

_ROUNDS = 7
_TYPED = 20  # questions, letter by letter
_IS_INDEXED = "() => !document.querySelector('.count').textContent.includes('so far')"
_TYPE = """(text) => {
    const field = document.getElementById("query");
    const start = performance.now();
    field.value = text;
    field.dispatchEvent(new Event("input", { bubbles: true }));
    document.body.offsetHeight; // lays the hits out
    const milliseconds = performance.now() - start;
    const links = [...document.querySelectorAll(".hit a[href*='/entry/']")];
    return { milliseconds, ids: links.map((link) => link.hash.match(/entry\\/(\\w+)/)[1]) };
}"""


def _searching(page: Page, questions: list[Question], project: Path) -> dict[str, object]:
    page.wait_for_function(_IS_INDEXED)
    indexed = page.evaluate("performance.now()") / 1000
    texts = [each.text[:n] for each in questions[:_TYPED] for n in range(1, len(each.text) + 1)]
    times = [page.evaluate(_TYPE, text)["milliseconds"] for text in texts]
    turns = {each.anchor.id: each.anchor.turn for each in datasets.sections(project)}
    scores = []
    for question in questions:
        found = [turns.get(name, "") for name in page.evaluate(_TYPE, question.text)["ids"]]
        scores.append(metrics.recall(found, question.gold, 5))
    return {
        "Seconds until all is indexed": indexed,
        "Milliseconds a keystroke, at the median": median(times),
        "At the 99th percentile": quantiles(times, n=100)[-1],
        "At most": max(times),
        "Recall@5 of the labelled turns": mean(scores),
    }


def main() -> None:
    parser = projects.parser(__doc__)
    names = (browsers.CHROMIUM, browsers.FIREFOX)
    parser.add_argument("--browser", choices=names, default=browsers.CHROMIUM)
    arguments = parser.parse_args()
    labels = arguments.coding / "questions.jsonl" if arguments.coding else datasets.SECOND_QUESTIONS
    questions = [each for each in datasets.questions(labels) if each.gold]
    with tempfile.TemporaryDirectory() as temporary:
        work = (arguments.work or Path(temporary)).resolve()
        isolate(work)
        os.environ["DAYBOOK_INDEX_BACKGROUND"] = "false"
        project = projects.named(arguments, work)
        project.replay.run(sessions=())
        path = Path(project.replay.memory.view()["path"])
        command = write_launcher(work / "bin").command("view", "--no-open")
        seconds = median(measure(command, project.folder).seconds for _ in range(_ROUNDS))
        figures = {"Seconds to write it": seconds, "MB": path.stat().st_size / 1e6}
        with browsers.started(arguments.browser, work) as browser:
            page = browser.new_page()
            page.goto(f"{path.as_uri()}#/search")
            searching = _searching(page, questions, project.folder)
        table(f"The page: {project.name}", ["Measure", "Figure"], (figures | searching).items())
