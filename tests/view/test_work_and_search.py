"""Finding one's way in the page: ranges of days, open work, search, and what waits."""

import pytest
from pages import go, is_in_view, show
from playwright.sync_api import expect
from talks import BRANCH, GOAL, Talk
from taught import save, say

from daybook.skills import adding
from daybook.skills.skill_file import Skill
from daybook.store import proposed
from daybook.store.entry import Commit

pytestmark = pytest.mark.browser


def test_any_range_of_days_has_its_own_lines(page, project):
    for day, what in (("02", "commas"), ("05", "tabs"), ("17", "semicolons")):
        talk = Talk(project, day, f"2026-03-{day}")
        talk.turn(f"Never use {what} in the export", commits=(Commit(f"Drop {what}", ""),))
    Talk(project, "login", "2026-03-10", branch="fix/login").turn("Repair the login links")
    show(page, project, "work")
    cards, status = page.locator(".piece"), page.get_by_role("status").first

    page.get_by_role("link", name="The week of 2 Mar 2026").click()
    expect(status).to_contain_text("1 piece of work from 2 Mar to 8 Mar 2026")
    expect(cards.locator(".done li")).to_have_text(["2 MarDrop commas", "5 MarDrop tabs"])
    expect(cards).not_to_contain_text("semicolons")
    cards.get_by_role("link").first.click()
    page.get_by_role("link", name="← Work").click()
    expect(status).to_contain_text("from 2 Mar to 8 Mar 2026")

    page.get_by_role("link", name="5 Mar 2026").dblclick()
    expect(status).to_contain_text("on 5 Mar 2026")
    page.get_by_role("link", name="10 Mar 2026").click(modifiers=["Shift"])
    expect(status).to_contain_text("2 pieces of work from 5 Mar to 10 Mar 2026")
    page.get_by_label("To", exact=True).fill("2026-03-09")
    expect(status).to_contain_text("1 piece of work from 5 Mar to 9 Mar 2026")
    expect(page.locator(".day[aria-current]")).to_have_count(5)
    page.get_by_role("link", name="March 2026").click()
    expect(cards.first).to_contain_text("17 MarDrop semicolons")


def test_the_open_filter_lists_each_piece_that_says_it_is_open(page, shop):
    Talk(shop, "asking", branch="fix/tax").turn("Fix the tax", "Fixed. Want me to push it?")
    show(page, shop, "work")
    links = page.locator(".piece h2 a")
    open_ones = []
    for href in links.evaluate_all("all => all.map(a => a.hash)"):
        go(page, href.removeprefix("#/"))
        open_ones += [href] * page.get_by_text("Still open").count()
    go(page, "work?open=1")
    assert links.evaluate_all("all => all.map(a => a.hash)") == open_ones == [f"#/work/{BRANCH}"]
    go(page, "work/fix/tax")
    expect(page.locator(".perhaps")).to_contain_text("Want me to push it?")


def test_a_piece_of_work_leads_with_its_note(page, project):
    save(
        say(project, "Feed the walrus, and keep **/*.md"),
        note="The walrus was fed, and **/*.md stays.",
    )
    show(page, project, "work")
    note = "The walrus was fed, and **/*.md stays. (a model's note)"
    expect(page.locator(".piece .meta + *")).to_have_text(note)
    page.locator(".piece h2 a").click()
    expect(page.locator("main .card").first).to_have_text(note)


def test_each_piece_of_a_long_lived_branch_is_listed(page, project):
    subjects = ("invoices", "avatars", "passwords", "refunds", "holidays", "backups") * 6
    for number, subject in enumerate(subjects):
        talk = Talk(project, f"talk-{number}", f"2026-0{1 + number // 9}-1{number % 9}", "next")
        talk.turn(f"Rework {subject} {number}", edits=(f"src/{subject}{number}.py",))
    show(page, project, "work")
    expect(page.locator(".lede")).to_contain_text("36 conversations, 36 turns")
    assert page.locator(".piece").count() > 1


def test_a_question_in_plain_words_finds_the_best_match_first(page, shop):
    talk = Talk(shop, "resume", "2026-02-01", branch="soph/resume-checkpoints")
    cause = "Resuming misses checkpoints once a branch is merged, since findCheckpoint stops there."
    right = talk.turn("Look into this", cause)
    for number in range(12):
        later = Talk(shop, f"later-{number}", "2026-05-01", branch="main", hour=number)
        later.turn("Merge it", "Done. " + "We can resume the other work and its tests now. " * 20)
    chinese = Talk(shop, "zh", branch="main").turn("数据库连接池太小了", "改成二十。")
    show(page, shop, "search")
    first = page.locator(".hit .row-title").first
    for typed, wanted in {
        "why resume missed a checkpoint after a merge": right,
        "resume checkpoint merge?": right,
        "“misses checkpoints”": right,
        "find_checkpoint": right,
        "missed checkpo": right,
        right: right,
        "连接池为什么太小": chinese,
    }.items():
        page.get_by_role("searchbox").fill(typed)
        assert first.get_attribute("href").startswith(f"#/entry/{wanted}"), typed
    page.get_by_role("searchbox").fill("resume merge?")
    expect(page.locator(".count")).to_have_text("13 entries")
    page.get_by_role("searchbox").fill(BRANCH)
    expect(first).to_have_attribute("href", f"#/work/{BRANCH}")
    expect(first).to_have_text(GOAL)


def test_a_match_far_down_a_long_turn_is_in_view(page, project):
    filler = "A paragraph on the parser.\n\n" * 150
    Talk(project, "talk").turn("Review it", f"{filler}The parser leaks a walrus.\n\n{filler}")
    show(page, project, "search?q=parser+walrus")
    page.locator(".hit a").click()
    expect(page.locator(".turn")).to_be_focused()
    assert is_in_view(page.locator("mark", has_text="walrus"))


def test_a_long_skill_has_its_buttons_beside_its_evidence_and_leaves_a_record(page, project):
    turn = Talk(project, "talk").turn("Ship the release")
    steps = "".join(f"{number}. Run `make step{number}`.\n" for number in range(1, 90))
    for name in ("release", "deploy", "triage"):
        adding.add(
            project.store, Skill(name, "Use it to ship.", f"{steps}90. Tag it. [{turn}]"), []
        )
    project.run("skills", "install", "deploy", "--path", "tools", "--yes")
    project.run("skills", "reject", "triage")
    show(page, project, "waiting")
    page.locator(".skills article").evaluate("card => card.scrollIntoView()")
    assert is_in_view(page.get_by_role("button", name="reject this skill"))
    assert is_in_view(page.get_by_role("link", name="Ship the release"))
    records = page.locator(".decided .card-title").all_text_contents()
    assert sorted(records) == ["deployinstalled", "triagerejected"]


def test_a_narrow_window_keeps_badges_whole_and_the_focus_in_view(page, shop):
    lines = [proposed.Line(proposed.PROJECT, f"- Use port {number}.") for number in range(10)]
    proposed.save(shop.store, proposed.PROJECT, lines)
    page.set_viewport_size({"width": 380, "height": 700})
    show(page, shop, "work")
    tab = page.locator("[data-view=waiting]")
    badge, label = tab.locator(".badge").bounding_box(), tab.locator(".short").bounding_box()
    assert badge["y"] + badge["height"] <= label["y"]
    page.get_by_role("button", name="Earlier months").click()
    day = page.get_by_role("link", name="2 Mar 2026: 2 turns")
    day.click()
    expect(page.locator(".piece")).to_have_count(1)
    page.go_back()
    expect(page.locator(".piece")).to_have_count(2)
    expect(day).to_be_focused()
    assert is_in_view(day)


def test_a_folder_may_end_in_a_slash_and_each_problem_is_named_once(page, shop):
    shop.keep("proposals/PROJECT.md.json", '{"add": [')
    shop.keep("memory/2026-03-04.md", "### 10:00\n- Zoë".encode("utf-16"))
    show(page, shop, "files/src/")
    expect(page.locator("article h2")).to_have_text([GOAL])
    go(page, "health")
    for name in ("PROJECT.md.json is damaged", "2026-03-04.md"):
        expect(page.locator(".problems li", has_text=name)).to_have_count(1)


def test_a_conversations_tasks_are_open_once_and_a_later_note_is_dated(page, project):
    chat = project.chat()
    for day, branch in (("20", "feat/first"), ("24", "feat/second")):
        chat.at = f"2026-03-{day}T10:00:00Z"
        chat.ask(f"Work on the {branch} export", gitBranch=branch).end("Done.")
    save(chat, status="open", open=["Write the header"])
    show(page, project, "work?open=1")
    expect(page.locator(".piece .branch")).to_have_text(["branch feat/second"])
    assert len(project.memory.log(open=True)) == 1
    go(page, "work/feat/first")
    expect(page.locator(".piece-note time")).to_have_text("24 Mar")
