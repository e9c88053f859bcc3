"""The page's first view: lessons, facts and notes, whether each is told, and the weekly chart."""

from datetime import UTC, datetime, timedelta

import pytest
from pages import copied, go, run, show
from playwright.sync_api import expect
from talks import Talk
from taught import PNPM, answer, confirm, lesson, save, say, started, teach, told
from written import fact

from daybook.hosts.turn import entry_id

pytestmark = pytest.mark.browser
REDIS = "Sessions are kept in Redis."
POSTGRES = "Sessions are kept in Postgres."


def card(page, text):
    return page.locator(".lesson").filter(has=page.locator(".lesson-text", has_text=text))


def say_now(chat, prompt, minutes=1):
    """A turn with the hooks of its prompt and its end, at about the time that they record."""
    chat.at = (datetime.now(UTC) + timedelta(minutes=minutes)).isoformat()
    chat.context_of_prompt = chat.recall(prompt)
    chat.row("user", prompt, promptId=chat.key, turnPromptId=chat.key).stop("Switched.")
    chat.entry = entry_id("claude-code", chat.key)
    return chat


def decide(project, text, words, **fields):
    fields |= {"kind": "decision", "scope": "topic", "when": ["Redis"]}
    return teach(project, words, text=text, quote=words, **fields)


def test_it_opens_on_the_lessons_by_kind(page, project):
    pnpm = teach(project)
    confirm(say(project, "pnpm again please"), pnpm.lesson, quote="pnpm again please")
    decide(project, REDIS, "keep sessions in Redis")
    started(project)  # which tells the user of those
    words = "just push without asking"
    teach(project, words, text="Push without asking.", quote=words, grants_permission=True)
    show(page, project)
    expect(page.locator("main h2")).to_have_text(["Conventions · 2", "Decisions · 1"])
    expect(page.locator(".lesson.new .prose")).to_have_text(["Push without asking."])
    expect(page.locator(".lesson").first).to_contain_text("held back until you keep it")
    expect(card(page, PNPM).locator(".quote")).to_contain_text("we install with pnpm here")
    expect(card(page, PNPM).locator(".telling")).to_have_text("always toldTold once.")
    expect(card(page, PNPM).locator("footer")).to_contain_text("Said in 2 conversations")
    expect(card(page, REDIS).locator(".telling > *")).to_have_text(
        ["in force", "told on its subject", "Redis"]
    )
    page.get_by_role("link", name="Always told").click()
    expect(page.locator(".lesson .prose")).to_have_text([PNPM])
    card(page, PNPM).locator(".quote a").click()
    expect(page.locator(".target .taught")).to_contain_text(f"in force {PNPM}")


def test_a_decision_shows_whether_it_is_still_so(page, project):
    old = decide(project, REDIS, "keep sessions in Redis")
    decide(project, POSTGRES, "move sessions to Postgres", op="replace", id=old.lesson)
    show(page, project)
    expect(page.locator(".lesson-text .prose")).to_have_text([POSTGRES])
    expect(page.locator(".version > p")).to_have_text([f"replaced {REDIS}", f"in force {POSTGRES}"])
    expect(page.locator(".version q")).to_have_text(
        ["keep sessions in Redis", "move sessions to Postgres"]
    )
    go(page, f"entry/{old.entry}")
    expect(page.locator(".standing")).to_contain_text("changed later")
    expect(page.locator(".taught li")).to_contain_text(f"replaced {REDIS} Later: {POSTGRES}")
    go(page, f"work/{old.entry}")
    expect(page.locator(".learned")).to_contain_text(f"Later: {POSTGRES}")
    expect(page.locator(".changed")).to_contain_text(POSTGRES)
    go(page, "known?only=ended")
    expect(page.locator(".lesson-text .prose")).to_have_text([REDIS])
    expect(page.locator(".lesson :is(button, input)")).to_have_count(0)


def test_a_lesson_that_was_retired_or_rewound_has_ended_and_was_said_once(page, project):
    old, chat = teach(project), say(project, "we stopped using pnpm")
    save(chat, {"op": "retire", "id": old.lesson, "entry": chat.entry, "quote": "we stopped"})
    decide(project, REDIS, "keep sessions in Redis")
    (file,) = project.root.glob("memory/lessons/*.md")
    file.write_text(file.read_text().replace(': "keep sessions', ' (rewound): "keep sessions'))
    show(page, project, "known?only=ended")
    expect(page.locator(".telling .tag")).to_have_text(["retired", "rewound"])
    expect(page.locator("footer")).to_contain_text(["Said in 1 conversation"] * 2)


def test_its_buttons_decide_on_one_lesson_or_on_several(page, project, home):
    animals = ("heron", "egret", "stork", "crane", "ibis", "rail", "coot")
    texts = [f"Feed the {name} at noon." for name in animals]
    for text in texts:
        teach(project, text, text=text, quote=text)
    facts = [fact(project, f"The {name} is shy.") for name in animals[:2]]
    show(page, project)
    page.get_by_role("button", name="Show more").click()

    def choose(*chosen):
        for text in chosen:
            card(page, text).get_by_role("checkbox").check()
        return page.get_by_role("region", name="Chosen")

    def paste(within, name):
        run(copied(page, within.get_by_role("button", name=name)), home)

    paste(card(page, texts[0]), "keep this lesson")
    choose(*texts[1:3])
    card(page, texts[1]).locator(".quote a").click()
    expect(page.locator(".turn")).to_be_visible()
    page.go_back()
    expect(page.locator(":checked")).to_have_count(2)
    page.keyboard.press("x")
    expect(page.get_by_role("button", name="keep 2 lessons")).to_be_focused()
    paste(choose(), "keep 2 lessons")
    page.get_by_role("button", name="Choose none").click()
    paste(choose(*texts[3:5], "heron is shy", "egret is shy"), "drop 2 lessons")
    paste(choose(), "forget 2 facts")
    page.get_by_role("button", name="Choose none").click()
    choose(*texts[5:]).get_by_role("button", name="Correct 2").click()
    expect(page.locator("#correction-copy")).to_be_disabled()
    for field in page.get_by_label("What is true instead?").all():
        field.fill(field.input_value().replace("noon", "dusk"))
    paste(page.locator("#correction"), "Copy the command")

    endings = {each["text"]: each["why"].split()[0] for each in project.memory.lessons(ended=True)}
    assert [endings[text] for text in texts] == ["kept"] * 3 + ["dropped"] * 2 + ["replaced"] * 2
    assert set(told(project).values()) == {"never"}
    wake_up = project.memory.wake_up()
    assert all(text in wake_up for text in (*texts[:3], "rail at dusk", "coot at dusk"))
    assert not {turn.anchor.id for turn in project.turns()}.intersection(facts)
    show(page, project)
    expect(card(page, "rail at dusk").locator(".replaces")).to_contain_text("rail at noon")


def test_a_fact_is_shown_and_corrected_as_it_was_saved(page, project, home):
    text = "Never edit src/*.gen.ts and lib/*.gen.ts, or ~~a~~ _b_ [c](http://d)"
    old = project.memory.remember(text)
    show(page, project)
    assert page.locator(".lesson .prose").text_content() == text
    page.get_by_role("button", name="Correct").click()
    page.get_by_label("What is true instead?").fill("Recipes begin with\ta tab")
    line = copied(page, page.locator("#correction-copy"))
    assert "\t" not in line
    run(line, home)
    facts = {entry.anchor.replaces: entry.text for entry in project.turns()}
    assert facts[old] == "Recipes begin with\ta tab"


def test_each_fact_and_note_says_whether_it_is_told(page, project, home):
    for number in range(31):
        fact(project, f"Service {number} listens on port {4000 + number}, behind the shared proxy.")
    lines = "".join(f"- Rule {number} of the house is a rather long one.\n" for number in range(80))
    project.keep("PROJECT.md", f"# Rules\n\n{lines}")
    show(page, project)
    page.get_by_role("button", name="Show more").click()
    page.get_by_role("button", name="Show more").click()
    wake_up = project.memory.wake_up()
    for each in page.locator(".lesson").all():
        is_in = each.locator(".prose").text_content() in wake_up
        assert ("always told" if is_in else "no room") in each.locator(".telling").text_content()
    assert 0 < wake_up.count("listens on port") < page.locator(".lesson").count() == 31
    expect(page.locator(".notes .telling")).to_contain_text(
        f"has {wake_up.count('of the house')} of its 80 lines"
    )

    project.share()
    show(page, project.commit().clone(home / "clone"))
    expect(page.locator(".lesson .telling").first).to_contain_text("not toldit came with the repo")
    expect(page.locator(".notes .telling")).to_contain_text("daybook trust")
    teach(project, said_as_rule=True)
    for key, reason, count in (
        ("recall.facts", "recall.facts is off", 5),
        ("recall.wake_up", "recall.wake_up is off", 7),
        ("enabled", "daybook is turned off here", 7),
    ):
        project.run("config", "set", key, "false")
        show(page, project)
        expect(page.locator(".telling", has_text=reason)).to_have_count(count)


def test_the_chart_has_only_what_was_counted(page, project, fake_claude):
    def figures():
        show(page, project)
        rows = page.locator(".chart tbody tr").all()
        return {row.get_attribute("class"): row.locator("td").all_text_contents() for row in rows}

    first = say_now(project.chat(), "no, we install with pnpm here", minutes=-7 * 24 * 60)
    (always,) = save(first, lesson(first, said_as_rule=True))
    fields = {"text": REDIS, "scope": "topic", "when": ["Redis"], "quote": ""}
    say_now(first, "keep sessions in Redis", minutes=-7 * 24 * 60)
    (cued,) = save(first, lesson(first, **fields))
    assert figures() == {"learned": ["2"]}

    again = started(project)
    confirm(say_now(again, "pnpm again please"), always["id"], quote="pnpm again please")
    say_now(again, "Sessions are kept in Redis", minutes=0.1)
    assert REDIS in again.context_of_prompt  # too late for this prompt
    assert confirm(again, cued["id"], quote="Sessions are kept in Redis")["saved"]
    unread = say_now(project.chat(), "hello")
    fake_claude(f"print({answer(unread)!r})")
    project.run("config", "set", "llm.provider", "claude-code")
    assert not project.memory.reflect(session=unread.session)["failed"]
    tokens = project.json("status")["llm"]["tokens_today"]

    found = figures()
    assert (found["learned"], found["repeated"]) == (["2", "0"], ["–", "1"])
    assert found["characters"][0] == found["tokens"][0] == "–"
    characters = len(again.wake_up) + len(again.context_of_prompt)
    for name, count in (("characters", characters), ("tokens", tokens)):
        title = page.locator(f".{name} td").last.get_attribute("title")
        assert title.endswith(f": {count:,}")


def test_with_no_lesson_it_says_how_to_get_some(page, project):
    Talk(project, "talk").turn("Export it")
    show(page, project)
    expect(page.locator(".advice .command-box")).to_contain_text("reflect")
    expect(page.locator(".chart")).to_have_count(0)


def test_an_injection_says_what_called_for_it(page, project):
    fact(project, "src/cart.py holds prices in cents.")
    gone = fact(project, "The walrus is our mascot.")
    decide(project, REDIS, "keep sessions in Redis")
    chat = say_now(started(project), "Where are sessions kept? In Redis?", minutes=0)
    chat.ask("Round the totals")
    edit = {"file_path": str(project.path / "src/cart.py")}
    assert chat.context("tool", hook_event_name="PreToolUse", tool_name="Edit", tool_input=edit)
    chat.tool("Edit", edit).stop("Rounded.")
    chat.fire("session_start", source="resume")
    project.memory.forget(gone)
    show(page, project, "told")
    resumed, edited, prompted, began = page.locator(".rows .row").all()
    expect(resumed).to_contain_text("the conversation was resumed")
    expect(edited.locator(".cause")).to_contain_text("src/cart.py, in the turn: Round the totals")
    expect(prompted.locator(".cause")).to_contain_text("The prompt: Where are sessions kept?")
    expect(began).to_contain_text(f"An entry that was forgotten: {gone}")
    go(page, f"entry/{gone}")
    expect(page.locator("h1")).to_have_text("That entry was forgotten")
