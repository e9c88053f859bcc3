import pytest
from talks import FAILING, GOAL, Talk
from written import fact

from daybook.store.entry import Remark
from evaluation import browsers
from evaluation.browsers import CHROMIUM, FIREFOX

REPLY = "It is **done**:\n\n- one `column`\n\n```py\nprint(1)\n```\n\n| a |\n|---|\n| b |"


@pytest.fixture(scope="module", params=[CHROMIUM, FIREFOX])
def browser(request, tmp_path_factory):
    with browsers.started(request.param, tmp_path_factory.mktemp("browser")) as started:
        yield started


@pytest.fixture
def page(browser):
    clipboard = ["clipboard-read", "clipboard-write"] * (browser.browser_type.name == CHROMIUM)
    with browser.new_context(permissions=clipboard or None) as context:
        opened = context.new_page()
        errors = []
        opened.on("pageerror", lambda error: errors.append(error))
        yield opened
    assert not errors


@pytest.fixture
def shop(project):
    export = Talk(project, "export")
    export.turn(GOAL, REPLY, edits=("src/export.py",), progress="Reading the invoices")
    export.turn("Try a spreadsheet library", rewound="1", id="a" * 12)
    export.turn(
        "No, never use floats for money",
        remarks=(Remark("answer", "Semicolons", "Which separator?"),),
        open_items=("Write the header row",),
        tasks="1",
        commands=FAILING,
        edits=("src/export.py", "src/money.py"),
        id="b" * 12,
    )
    login = Talk(project, "login", "2026-04-07", branch="fix/login")
    login.turn(
        "Repair the expired login links",
        "Floats weren’t Zoe\u0308’s\u00a0bug.",
        host="opencode",
        author="kim",
    )
    fact(project, "Exports use commas.", id="c" * 12)
    fact(project, "Exports use semicolons.", replaces="c" * 12)
    return project
