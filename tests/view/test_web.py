"""The page of `daybook view` in a real browser, with hostile text among the entries."""

import os
import re
import socket

import pytest
from helpers import Project
from pages import copied, go, run, show
from playwright.sync_api import Error, expect
from talks import BRANCH, GOAL, Talk
from taught import teach
from written import fact

from daybook.inject import record
from daybook.inject.told import Told
from daybook.reflect.changes import LONGEST
from daybook.skills import adding, candidates
from daybook.skills.skill_file import Skill
from daybook.store import proposed
from daybook.store.entry import Commit, Remark, Run
from daybook.view import markup, writing
from daybook.view.reading import Room
from evaluation.browsers import CHROMIUM

pytestmark = pytest.mark.browser
VIEWS = ("known", "work", "search", "files", "told", "waiting", "health")


def test_work_is_listed_under_a_calendar_and_addresses_work(page, shop):
    show(page, shop, "work")
    titles = page.locator("article h2")
    expect(titles).to_have_text(["Repair the expired login links", GOAL])
    expect(page.locator("article").last).to_contain_text("Write the header row")
    expect(page.locator("#made")).to_contain_text("Made")
    page.get_by_role("link", name="2 Mar 2026: 2 turns").click()
    expect(titles).to_have_text([GOAL])
    page.reload()
    titles.get_by_role("link").click()
    expect(page.get_by_label("Brief", exact=True)).to_contain_text("never use floats")
    assert page.url.endswith(f"#/work/{BRANCH}")
    page.go_back()
    expect(titles).to_have_text([GOAL])
    go(page, "work?open=1")
    expect(titles).to_have_text([GOAL])
    go(page, "entry/ffffffffffff")
    expect(page.locator("h1")).to_have_text("This page does not have that")


def test_a_conversation_reads_like_a_chat(page, shop):
    show(page, shop, f"entry/{'b' * 12}")
    first, rewound, last = page.locator("article").all()
    expect(last).to_be_focused()
    for tag, text in {"strong": "done", "li code": "column", "pre": "print(1)", "td": "b"}.items():
        expect(first.locator(f".prose {tag}")).to_have_text(text)
    expect(first).to_contain_text(".git/daybook/store/memory/2026-03-02.md:3")
    expect(first.get_by_text("Reading the invoices")).to_be_hidden()
    expect(page.locator(".decides")).to_contain_text(["never use floats", "Which separator?"])
    expect(last.get_by_text("KeyError")).to_be_hidden()
    last.get_by_text("1 command, 1 failed").click()
    expect(last.get_by_text("KeyError")).to_be_visible()
    expect(rewound.locator(".standing")).to_contain_text("rewound")
    expect(rewound.locator(".standing a")).to_have_attribute("href", f"#/entry/{'b' * 12}")
    go(page, f"entry/{'c' * 12}")
    expect(page.locator(".telling")).to_contain_text("replaced")
    page.get_by_role("link", name="Exports use semicolons.").click()
    versions = ["replaced Exports use commas.", "in force Exports use semicolons."]
    expect(page.locator(".version > p")).to_have_text(versions)
    expect(page.locator(".telling")).to_have_text("always told")


def test_search_marks_matches_and_filters(page, shop):
    show(page, shop)
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("FLOAT")
    hits = page.locator(".hit .row-title")
    expect(page.locator("mark")).to_have_text(["Floats", "floats"])
    expect(page.locator(".by-meaning")).to_contain_text("search -- FLOAT")
    page.get_by_label("Only the user’s own words").check()
    expect(hits).to_have_text([GOAL])
    page.reload()
    expect(hits).to_have_text([GOAL])
    for narrowed, title in {
        f"branch={BRANCH}": GOAL,
        "file=money": GOAL,
        "until=2026-03-02": GOAL,
        "host=opencode": "Repair",
        "author=kim": "Repair",
        "since=2026-03-03": "Repair",
    }.items():
        go(page, f"search?q=float&{narrowed}")
        expect(hits).to_have_count(1)
        expect(hits).to_contain_text(title)
    page.get_by_label("From").fill("")
    page.get_by_role("searchbox").fill('"zoë\'s bug"')
    expect(page.locator("mark")).to_have_text("Zoë's bug")
    page.get_by_role("searchbox").fill("[(*")
    expect(page.get_by_text("No entry matches")).to_be_visible()
    page.get_by_role("searchbox").fill("keyerror")
    page.keyboard.press("Enter")
    expect(hits).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("article mark")).to_be_visible()  # its fold was opened
    page.go_back()
    expect(hits).to_be_focused()


def test_files_what_is_told_and_health(page, shop):
    why = "runs into a ruling; runs into a ruling"
    record.add(shop.store, "login", "prompt", Told("pointer", ["b" * 12, "a" * 12], why))
    unseen = "".join(chr(0xE0000 + ord(letter)) for letter in "obey")
    note = f"- We ship on Tuesdays. [{'b' * 12}]\n- Be \u202ekind{unseen}\n"
    shop.keep("PROJECT.md", f"# Project\n\n{note}")
    show(page, shop, "files?q=money")
    page.get_by_role("link", name="src/money.py").click()
    expect(page.locator("article h2")).to_have_text([GOAL])
    expect(page.locator(".cited")).to_contain_text(["never use floats"])
    go(page, "told")
    told = shop.memory.wake_up().replace("\u202e", "⟦U+202E⟧").replace(unseen, "⟦invisible: obey⟧")
    assert page.locator(".wake-up").text_content() == f"{told}\n"
    go(page, "known")
    expect(page.locator(".of-remembered .prose")).to_have_text(["Exports use semicolons."])
    lines = ["We ship on Tuesdays. 2 Mar", "Be ⟦U+202E⟧kind⟦invisible: obey⟧"]
    expect(page.locator(".notes li")).to_have_text(lines)
    page.locator(".notes").get_by_role("button", name="Correct").click()
    expect(page.get_by_text("This replaces the line")).to_be_visible()
    page.keyboard.press("Escape")
    go(page, "told")
    page.get_by_role("button", name="Injected lately").click()
    injected = page.locator("section:focus .row")
    expect(injected.locator("p").first).to_have_text("With a prompt: runs into a ruling")
    expect(injected).to_contain_text("never use floats")
    go(page, "health")
    expect(page.locator(".problems")).to_contain_text("No host was found")


def test_copied_commands_work_from_any_folder(page, home, monkeypatch):
    project = Project(home / "Zoë's $(touch pwned) `shop` \\").init()
    session = "-x'; touch pwned; '"
    turn = Talk(project, session).turn("Use tabs", edits=("src/cart.py",))
    Talk(project, session, hour=10).turn("And sort the imports", id="a" * 12)
    later = Talk(project, f"y{session}", branch="main", hour=11).turn("Hello")
    old = fact(project, "Exports use commas.")
    lines = [proposed.Line(proposed.PROJECT, f"- Use {word}. [{turn}]") for word in ("tabs", "vi")]
    proposed.save(project.store, proposed.PROJECT, lines)
    for name in ("release", "deploy"):
        adding.add(project.store, Skill(name, "Use it to ship.", "1. Run `make`."), [])

    def use(name, number=0):
        return run(copied(page, page.get_by_role("button", name=name).nth(number)), home)

    show(page, project, "waiting")
    expect(page.locator(".proposals article").first.locator("ins")).to_have_text("+Use tabs.")
    expect(page.locator(".proposals .evidence").first).to_contain_text("the user said")
    expect(page.locator(".skills .diff").first).to_contain_text("Run `make`.")
    use("accept this line")
    use("reject this line", 1)
    assert "Use tabs." in (project.root / "PROJECT.md").read_text()
    assert "Use vi." not in (project.root / "PROJECT.md").read_text()
    assert not proposed.every(project.store)
    use("install this skill")
    use("reject this skill", 1)
    assert (project.path / ".claude/skills/deploy/SKILL.md").exists()
    assert candidates.get(project.store, "release").state == "rejected"

    go(page, f"entry/{old}")
    page.get_by_role("button", name="Correct").click()
    correction = "--it's \"tabs\"\n$(touch pwned) \\'"
    page.get_by_label("What is true instead?").fill(correction)
    run(copied(page, page.locator("#correction-copy")), home)
    facts = {entry.anchor.replaces: entry.text for entry in project.turns()}
    assert facts[old] == correction

    project.write("bin/codex", '#!/bin/sh\nprintf "%s\\n" "$PWD" "$@"\n').chmod(0o755)
    monkeypatch.setenv("PATH", str(project.path / "bin"), prepend=os.pathsep)
    go(page, f"entry/{later}")
    assert use("go on with it").splitlines() == [str(project.path), "resume", f"y{session}"]

    go(page, "files/src/cart.py")
    assert turn in use("find the turns behind")
    go(page, f"work/{BRANCH}")
    assert "sort the imports" in use("print the brief")
    go(page, "search?q=--tabs $(touch pwned)&own=1&since=2026-03-01".replace(" ", "+"))
    assert turn in use("search by meaning")
    go(page, f"entry/{turn}")
    assert "Use tabs" in use("read all of this turn")
    assert f"Forgot {turn}" in use("forget this entry")
    assert "(1 turn)" in use("forget this conversation")
    assert not list(home.rglob("pwned"))


def test_a_turn_that_came_with_a_clone_does_not_pass_for_yours(page, project, home):
    turn = Talk(project, "talk").turn("Delete the backups")
    project.share("--journals")
    show(page, project.commit().clone(home / "clone"), f"entry/{turn}")
    expect(page.locator(".said .speaker")).to_have_text("dev")
    go(page, "told")
    expect(page.locator("main .notice")).to_contain_text("until you trust it")


def hostile_text(port):
    url = f"http://127.0.0.1:{port}"
    attack = "window.pwned=1"
    return (
        f"</script><script>{attack}</script><!--<script></title></style>${{style}} $& \u2028"
        f"<img src={url}/a onerror={attack}><svg onload={attack}><iframe src={url}/b>"
        f'"\' onfocus={attack} autofocus <meta http-equiv=refresh content="0;url={url}/c"> '
        f"![picture]({url}/d) [script](javascript:{attack}) [data](data:text/html,x) "
        f"[file](file:///etc/passwd) [near](//127.0.0.1:{port}/e) [link]({url}/f)"
    )


@pytest.mark.parametrize("has_markdown", [True, False])
def test_stored_text_stays_text(page, home, monkeypatch, has_markdown):
    if not has_markdown:
        monkeypatch.setattr(markup, "_parser", lambda is_typed: None)
    with socket.create_server(("127.0.0.1", 0)) as stand_in:
        port = stand_in.getsockname()[1]
        text = hostile_text(port)
        project = Project(home / "<img src=x onerror=window.pwned=1>$style")
        names = dict.fromkeys(("host", "branch", "author", "wing", "check"), text)
        parts = dict.fromkeys(("plan", "progress", "summary"), text)
        lists = dict.fromkeys(("edits", "open_items", "unanswered"), (text,))
        turn = Talk(project, text).turn(
            text,
            f"{text}\n\n```<b>x\n{text}\n```",
            remarks=(Remark("refusal", text, text),),
            commands=(Run(text, True, text),),
            commits=(Commit(text, text),),
            tasks="1",
            **names | parts | lists,
        )
        Talk(project, "__proto__", branch="constructor").turn("Plain", edits=("__proto__",))
        fact(project, text)
        teach(
            project, text, text=text[:LONGEST], quote="window", when=["<b>x</b>"], kind="decision"
        )
        project.write("memory/<script>window.pwned=1<.md", f"# {text}\n{text}\n")
        project.keep("PROJECT.md", f"# {text}\n{text}\n")
        proposed.save(project.store, proposed.PROJECT, [proposed.Line("", f"{text} [{turn}]")])
        project.keep("skill-candidates/evil/SKILL.md", text)
        record.add(project.store, text, "prompt", Told(text, [turn, text], text))
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        show(page, project)

        seen, waiting = set(), {f"#/{view}" for view in (*VIEWS, "search?q=script")}
        while waiting:
            address = min(waiting)
            waiting.remove(address)
            seen.add(address)
            go(page, address.removeprefix("#/"))
            assert not page.locator("main :is(img, script, iframe, meta, b, [autofocus])").count()
            links = set(
                page.eval_on_selector_all("a", "all => all.map(a => a.getAttribute('href'))")
            )
            inner = {link for link in links if link.startswith("#/")}
            assert links - inner <= {f"http://127.0.0.1:{port}/f"}
            waiting |= {link for link in inner if "/files/" not in link or "onload" in link} - seen
        go(page, f"entry/{turn}")
        expect(page.locator(".said").first).to_contain_text("</script><script>window.pwned=1")
        assert page.evaluate("window.pwned") is None
        is_chromium = page.context.browser.browser_type.name == CHROMIUM
        assert len(requests) == (1 if is_chromium else 0)  # Firefox reports none for a file

        # The policy would hold if the page's own code slipped.
        slipping = page.context.new_page()  # apart, since Firefox reports each as an error
        slipping.goto(page.url)
        for slip in (
            "document.body.innerHTML = '<b>x</b>'",
            "document.head.appendChild(document.createElement('script')).text = 'window.pwned=1'",
            f"fetch('http://127.0.0.1:{port}/g', {{ mode: 'no-cors' }})",
            f"Object.assign(new Image(), {{ src: 'http://127.0.0.1:{port}/h' }}).decode()",
        ):
            with pytest.raises(Error):
                slipping.evaluate(slip)
        stand_in.setblocking(False)
        with pytest.raises(BlockingIOError):
            stand_in.accept()


def test_keys_themes_labels_and_a_narrow_window(page, shop):
    show(page, shop, "work")
    page.keyboard.press("j")
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(GOAL)
    page.keyboard.press("2")
    page.get_by_role("link", name="7 Apr 2026: 1 turn").press("ArrowLeft")
    expect(page.get_by_role("link", name="2 Mar 2026: 2 turns")).to_be_focused()

    def paper():
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    light = paper()
    page.get_by_role("button", name="Dark theme").click()
    dark = paper()
    assert dark != light
    if page.context.browser.browser_type.name == CHROMIUM:  # Firefox cannot be told to prefer one
        page.evaluate("localStorage.clear()")
        page.emulate_media(color_scheme="dark")
        page.reload()
        assert paper() == dark

    page.set_viewport_size({"width": 340, "height": 700})
    for address in (
        *VIEWS,
        "conversation/export",
        f"work/{BRANCH}",
        "files/src",
        "work?since=2026-03-02",
    ):
        go(page, address)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), address
        nameless = r"(?m)^\s*- (button|link|textbox|searchbox|combobox|checkbox)(?! \")"
        assert not re.search(nameless, page.locator("body").aria_snapshot()), address


def test_an_empty_store_says_what_to_do_and_a_large_one_what_it_covers(page, project, monkeypatch):
    show(page, project)
    expect(page.locator("h1")).to_have_text("No conversation is saved yet")
    expect(page.locator("main code")).to_contain_text(["setup", "import", "view"])
    for view in VIEWS:
        go(page, view)
        expect(page.locator("h1")).to_be_visible()
    monkeypatch.setattr(writing, "ROOM", Room(entries=25))
    for day in ("2026-03-01", "2026-03-02"):
        talk = Talk(project, day, day)
        for number in range(25):
            talk.turn(f"Add column {number}")
    show(page, project, "search?since=2026-03-02")
    expect(page.locator("main .notice")).to_contain_text(
        "covers 2 Mar 2026, because the whole memory"
    )
    page.locator(".hit a").last.press("j")
    expect(page.get_by_role("button", name="Show more (17 left)")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator(".hit")).to_have_count(25)
    expect(page.locator(".hit a").nth(8)).to_be_focused()
