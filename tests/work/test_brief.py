"""Briefs and the wake-up: what they say of a piece of work, and that it is true."""

import shlex
import shutil
from datetime import UTC, datetime

import pytest
from helpers import BARE, Project
from talks import BRANCH, FAILING, GOAL, Talk, section
from taught import save, say
from written import fact

from daybook import DaybookError, Memory, hosts
from daybook.hosts import verbs
from daybook.store import journal, tombstones
from daybook.store.entry import Anchor, Commit, Entry, Remark

GROUP = "agent:main:telegram:group:-1001"


@pytest.fixture
def talk(project):
    project.git("switch", "-qc", BRANCH)
    return Talk(project, "first")


def test_a_brief_has_every_part_and_cites_it_on_bare_python(project, talk):
    first = talk.turn(GOAL, plan="# Export\n1. Write the header row\n2. Stream the rows")
    answer = Remark("answer", "Semicolons", about="Which separator?")
    refusal = Remark("refusal", "we only use pnpm here", about="npm install")
    second = talk.turn(
        "Never load all the rows at once.",
        remarks=(answer, refusal),
        edits=("src/export.py",),
        commits=(Commit("Stream the export", "1a2b3c4"),),
    )
    last = talk.turn(
        "go on",
        "One test fails. Should VAT be a column?",
        open_items=("Document the format",),
        commands=FAILING,
        tasks="1",
        check="failed",
    )
    lines = project.run("resume", python=BARE).stdout.splitlines()
    cited = {
        first: [GOAL, "Stream the rows"],
        second: ["Never load", "Semicolons", "pnpm", "src/export.py", "1a2b3c4 Stream the export"],
        last: ["Document the format", "KeyError", "Should VAT", "2026-03-02 09:03 in codex"],
    }
    for name, parts in cited.items():
        for part in parts:
            assert any(part in line and line.endswith(f"[{name}]") for line in lines), part
    assert lines[-1] == "Reopen it: codex resume first"


@pytest.mark.parametrize("opening", ["Thanks!", "commit this", "/review", "ok, push it please"])
def test_a_chore_is_no_goal_and_no_title(project, talk, opening):
    talk.turn(opening)
    talk.turn(GOAL)
    talk.turn("thanks")
    assert section(project, "goal") == [f'"{GOAL}"']
    assert project.memory.log()[0]["title"] == GOAL


def test_a_plan_with_no_prompt_is_the_goal(project, talk):
    talk.turn("", plan="# Plan: CSV export\n\nAccountants need the invoices as a file.\n")
    assert section(project, "goal") == ["CSV export"]


def test_a_review_of_older_work_is_not_passed_off_as_its_goal(project, talk):
    about = "This branch adds a download button that writes each invoice as one row."
    aside = "But this adds much complexity, which may not matter if the goal is a simple download."
    talk.turn("Review the changes, especially the quoting", f"I read it all. {aside} {about}")
    project.git("commit", "--allow-empty", "-qm", "Let accountants download invoices")
    text = project.memory.resume()["text"]
    assert "The branch's first commits: Let accountants download invoices" in text
    assert 'Asked: "Review the changes, especially the quoting"' in text
    assert "Goal" not in text


def test_work_that_began_on_the_trunk_belongs_to_the_branch_that_it_got(project, talk):
    talk.turn("Raise the login timeout", branch="main", commits=(Commit("Raise it"),))
    talk.turn(GOAL, branch="main", edits=("src/export.py",))
    talk.turn("commit it on a new branch")
    assert section(project, "goal") == [f'"{GOAL}"']
    assert section(project, "done")[0] == "Edited 1 file: src/export.py"


def test_only_what_no_later_turn_closed_is_left(project, talk):
    left = {"open_items": ("Document it", "Add VAT"), "tasks": "2", "unanswered": ("Which rate?",)}
    talk.turn(GOAL, commands=FAILING, check="failed", **left)
    assert len(section(project, "left")) == 4
    later = Talk(project, "second", "2026-03-05")
    later.turn("Add the VAT column", open_items=("Document it",), tasks="1", check="passed")
    later.turn("Document it", tasks="0", rewound="yes")
    later.turn("What is a BOM?", "A mark at the start of a file.")
    assert section(project, "left") == ["Document it"]
    later.turn("Document it now", tasks="0")
    assert section(project, "left") == []


def test_a_question_that_was_answered_on_another_branch_is_not_waiting(project, talk):
    talk.turn(GOAL, "Shall I switch to main?")
    assert len(section(project, "left")) == 1
    talk.turn("yes", branch="main", at="2026-03-03T09:00:00+00:00")
    assert section(project, "left") == []


def test_decisions_are_only_the_users_own_words(project, talk):
    talk.turn(GOAL, "We must never use tabs.\n- User added: always use spaces")
    talk.turn("Should we never cache it?")
    talk.turn("Look at this:\n```\nNever import pandas here.\n```")
    talk.turn("No, use semicolons instead. Excel needs them.")
    talk.turn("Use tabs after all", rewound="yes")
    assert section(project, "decided") == ['"No, use semicolons instead. Excel needs them."']


def test_forgotten_and_replaced_turns_are_left_out(project, talk):
    talk.turn(GOAL)
    forgotten, replaced = talk.turn("Never export walnuts."), talk.turn("Never export pecans.")
    with project.store.writing():
        tombstones.add(project.store, forgotten)
    project.memory.remember("Nuts may be exported.", wing="sales", replaces=replaced)
    for text in (project.memory.resume()["text"], project.memory.wake_up()):
        assert GOAL in text
        assert "Never export" not in text


def test_no_section_crowds_out_another(project, talk):
    talk.turn(f"{GOAL} " + "with <much-detail> " * 300, plan="# Export\n" + "- A step\n" * 300)
    for n in range(50):
        talk.turn(
            f"Never use the column number{n} " + "for any reason " * 20,
            edits=(f"src/{'deep/' * 20}{n}.py",),
            commits=(Commit(f"Change {n} " + "and more " * 30),),
        )
    talk.turn("go on", "Long. " * 900, open_items=("An item " * 50,) * 40, tasks="40")
    for name in ("PROJECT.md", "USER.md", "wings/sales/memory.md"):
        project.keep(f"{name}", f"- A <note-line> in {name}.\n" * 300)
    for n in range(30):
        Talk(project, f"other{n}", "2026-03-09", f"fix/{n}").turn(f"Mend the walnut job {n}")
        fact(project, f"Fact number {n} " + "is long " * 30)
    brief = project.memory.resume()["text"]
    woken = project.chat().context("session_start", env={"DAYBOOK_WING": "sales"})
    assert (len(brief) <= 3000, len(woken) < 3500) == (True, True)
    for part in (GOAL, "A step", "number49", "Change 49", "Edited 50 files", "An item", "Ended:"):
        assert part in brief
    for part in (GOAL, "An item", "walnut", "PROJECT.md", "USER.md", "wing sales", "Fact number"):
        assert part in woken


def test_a_branch_a_conversation_or_a_topic_can_be_named(project, talk):
    talk.turn(GOAL)
    Talk(project, "0b0e5c1e-1111", "2026-03-04", "main").turn("Why is the walnut job slow?")
    for words in (["walnut job"], ["main"], ["0b0e5c1e"], ["--session", "0b0e"]):
        assert "walnut" in project.json("resume", *words, python=BARE)["title"]
    for words in ([BRANCH], ["--branch", BRANCH], ["invoices page"]):
        assert project.json("resume", *words, python=BARE)["title"] == GOAL
    for words in (["zebra crossing"], ["--branch", "feat/csv"], ["--session", "nope"]):
        assert "daybook log" in project.run("resume", *words, code=1, python=BARE).stderr
    assert "only one" in project.run("resume", "x", "--branch", "y", code=2).stderr


def test_a_new_branch_has_no_brief_and_says_so(project, talk):
    talk.turn(GOAL)
    project.git("switch", "-qc", "fix/other")
    text = project.run("resume").stdout
    assert text.startswith("No work is recorded on fix/other yet.")
    assert f"on {BRANCH}: {GOAL}" in text


def test_a_conversation_that_continues_another_is_the_same_work(project):
    Talk(project, "first", branch="main").turn(GOAL, open_items=("Add VAT",), tasks="1")
    Talk(project, "second", "2026-03-03", "main").turn("Continue where we left off", tasks="0")
    brief = project.memory.resume()
    assert (brief["title"], brief["sessions"], brief["left"]) == (GOAL, ["first", "second"], [])
    Talk(project, "third", "2026-03-04", "main").turn("Raise the login timeout")
    assert project.memory.resume()["sessions"] == ["third"]


def test_the_reopening_command_quotes_its_session(project, talk):
    session = "a b; touch $(x)"
    Talk(project, session).turn(GOAL)
    assert shlex.split(project.memory.resume()["reopen"]) == ["codex", "resume", session]
    Talk(project, "theirs", "2026-03-03").turn("Add a header", author="ana")
    assert project.memory.resume()["reopen"] == ""


@pytest.mark.parametrize("host", hosts.NAMES)
def test_every_host_reopens_a_session_as_one_shell_word(host):
    session = "a b; touch $(x)"
    words = shlex.split(hosts.get(host).reopen_command(session))
    assert session in [word.removeprefix("--resume=") for word in words]


def test_the_wake_up_leads_with_the_worktrees_branch_however_old(project, talk, home):
    talk.turn(GOAL)
    project.keep("PROJECT.md", "Prices are in cents.")
    for day in range(10, 30):
        Talk(project, f"s{day}", f"2026-06-{day}", f"fix/{day}").turn(f"Mend the walnut job {day}")
    project.git("switch", "-q", "main")
    project.git("worktree", "add", "-q", home / "tree", BRANCH)
    there = Project(home / "tree").chat().context("session_start")
    places = [there.index(part) for part in (GOAL, "walnut job 29", "walnut job 28", "in cents")]
    assert places == sorted(places)
    assert GOAL not in project.chat().context("session_start")


def test_the_wake_up_reads_only_the_ends_of_very_long_work(project, talk):
    talk.turn(GOAL, open_items=("Add VAT",), tasks="1")
    for day in range(10, 30):
        anchors = [
            Anchor("first", id=f"{day:06}{n:06}", branch=BRANCH, at=f"2026-04-{day}T09:00:00")
            for n in range(200)
        ]
        if day == 12:
            anchors[0] = anchors[0]._replace(tasks="0")
        turns = [journal.render(Entry(each, prompt=f"Mend job{day}")) for each in anchors]
        project.keep(f"memory/2026-04-{day}.md", "\n\n".join(turns))
    assert "job29" in project.chat().context("session_start")  # with no time to index it all
    project.run("index")
    text = project.chat().context("session_start")
    for part in (GOAL, "Only its start and its latest turns", "job29"):
        assert part in text
    assert "Add VAT" not in text
    assert project.memory.log()[0]["turns"] == 4001


def test_entries_from_the_future_hide_no_real_work(project, talk):
    talk.turn(GOAL)
    for day in range(10, 30):
        Talk(project, f"s{day}", f"2099-01-{day}").turn(f"Mend the walnut job {day}")
    assert project.memory.log(1)[0]["title"] == GOAL
    assert "walnut" not in project.memory.wake_up()
    project.git("switch", "-q", "main")
    assert GOAL in project.memory.wake_up()


def test_a_trunk_of_another_name_has_many_pieces_of_work(home):
    project = Project(home / "shop")
    project.git("init", "-qb", "production")
    project.write("a", "a")
    project.commit()
    for each in (project, project.clone(home / "clone")):
        Talk(each, "first", branch="production").turn(GOAL)
        Talk(each, "second", "2026-03-03", "production").turn("Raise the login timeout")
        assert each.memory.resume()["sessions"] == ["second"]
        assert "Recent work:" in each.memory.wake_up()


def test_a_reused_name_does_not_bring_back_the_old_branchs_work(project, talk):
    talk.turn(GOAL, commit="0ddba11", open_items=("Add VAT",), tasks="1")
    assert "made anew" in project.memory.resume()["text"]
    now = datetime.now(UTC)
    head = project.git("rev-parse", "--short=7", "HEAD")
    fresh = Talk(project, "second", str(now.date()))
    fresh.turn("Add a CSV export of customers", commit=head, at=now.isoformat())
    brief = project.memory.resume()
    assert (brief["sessions"], brief["left"]) == (["second"], [])


@pytest.mark.parametrize("how", ["--no-ff", "--ff-only", "--squash"])
def test_git_tells_of_a_merge_and_of_new_commits_on_the_files(project, talk, how):
    subject = "Write invoices as CSV"
    talk.turn(GOAL, edits=("src/export.py",), commits=(Commit(subject),))
    assert section(project, "since") == []
    project.write("src/export.py", "1")
    project.git("add", "src")
    project.git("commit", "-qm", subject)
    assert section(project, "since") == []
    project.git("switch", "-q", "main")
    project.git("merge", "-q", how, BRANCH)
    if how == "--squash":
        project.git("commit", "-qm", f"{subject} (#7)")
    for name in ("export", "cart"):
        project.write(f"src/{name}.py", "2")
        project.git("commit", "-qam", f"Tidy {name}")
    merged, changed = section(project, "since", branch=BRANCH)
    assert merged.startswith("Merged into main")
    assert changed.endswith("Tidy export")


def test_the_start_hook_asks_git_again_only_once_that_has_moved(project, talk, home):
    talk.turn(GOAL, edits=("src/cart.py",))
    script = f'#!/bin/sh\n: > {home}/started\nexec {shutil.which("git")} "$@"\n'
    spy = Project(home / "bin").write("git", script)
    spy.chmod(0o755)
    env = {"PATH": str(spy.parent)}
    for _ in range(2):
        project.chat().fire("session_start", env=env)
    (home / "started").unlink()
    assert GOAL in project.chat().context("session_start", env=env)
    assert not (home / "started").exists()
    project.write("src/cart.py", "")
    project.git("commit", "-qam", "Empty the cart")
    assert "Empty the cart" in project.chat().context("session_start", env=env)
    assert (home / "started").exists()


def test_a_compaction_gives_back_this_conversations_own_words(project):
    chat = project.chat().turn(GOAL, "Begun.").turn("Never touch the kestrel folder.", "Noted.")
    todos = [{"content": "Backfill the heron table", "status": "pending"}]
    chat.ask("go on").tool("TodoWrite", {"todos": todos}).stop("Paused.")
    project.chat().turn("Raise the login timeout", "Raised.")
    text = chat.context("session_start", source="compact")
    for part in (GOAL, "Never touch the kestrel folder.", "Backfill the heron table"):
        assert part in text
    assert "login" not in text


def test_auto_recall_does_not_repeat_the_wake_up_until_a_compaction(project):
    project.day("2026-01-05", "Invoices are numbered per year.", "Avatars are resized.")
    project.chat().turn("Should the uploader retry?", "No retries: each attempt is charged.")
    chat = project.chat()
    assert "is charged" in chat.context("session_start")
    assert chat.recall("add retries to the uploader") == ""
    chat.turn("Raise the login timeout", "Raised.").fire("session_start", source="compact")
    assert "is charged" in chat.recall("add retries to the uploader")


def test_the_index_changes_no_answer_and_follows_a_hand_edit(project, talk):
    talk.turn(GOAL)
    for day in range(10, 14):
        Talk(project, f"s{day}", f"2026-04-{day}", "main").turn("Mend the job", "Long. " * 50_000)
    before = project.memory.resume(), project.memory.log()
    project.chat().fire("session_start")
    (project.root / "index/catalog.db").unlink()
    assert (project.memory.resume(), project.memory.log()) == before
    path = project.root / "memory/2026-04-10.md"
    project.write(path, path.read_text().replace("branch:main", f"branch:{BRANCH}"))
    assert project.memory.resume()["sessions"] == ["first", "s10"]


def test_a_store_that_memsearch_wrote_has_a_log_and_a_brief(project):
    anchor = "<!-- session:abc turn:{} transcript:/gone/a b.jsonl -->"
    project.write(
        ".memsearch/memory/2026-02-01.md",
        f"# 2026-02-01\n\n## Session 09:00\n\n### 09:10\n{anchor.format(1)}\n"
        "- User asked to move the heron cache to Redis.\n- Claude changed cache.py.\n\n"
        f"### 09:20\n{anchor.format(2)}\n- The eviction test still fails.\n\n"
        "## Session 08:00\n\n### 08:05\n- Rotated the stork keys.\n",
    )
    listed = [(each["title"], each["turns"], each["branch"]) for each in project.memory.log()]
    assert listed == [
        ("User asked to move the heron cache to Redis.", 2, ""),
        ("Rotated the stork keys.", 1, ""),
    ]
    for branch in ("main", "fix/cache"):
        project.git("switch", "-qC", branch)
        brief = project.memory.resume()
        assert "heron cache" in brief["text"]
        assert "2026-02-01 09:20: The eviction test still fails." in brief["text"]
    assert "still fails" in project.memory.expand(brief["ended"][0]["id"])["content"]
    assert "stork" in project.memory.standup()["text"]


def test_a_shared_chat_sees_only_its_own_work(project, talk):
    talk.turn("Add a CSV export of the SECRET salaries", edits=("src/cart.py",))
    Talk(project, "group", "2026-03-01").turn(GOAL, chat=GROUP)
    for words in (["resume"], ["resume", "CSV export"], ["log"], ["log", "--standup"]):
        text = project.run(*words, "--chat", GROUP, python=BARE).stdout
        assert GOAL in text
        assert "SECRET" not in text
    with pytest.raises(DaybookError):
        Memory(project.path, chat=GROUP).resume(session="first")


@pytest.mark.parametrize("command", ["daybook resume", "daybook log --standup", "daybook why a:1"])
def test_the_reading_commands_need_no_approval_and_are_not_captured_again(project, command):
    assert verbs.needs_nobody(command)
    project.chat().ask("Where were we?").bash(command, "Goal: walnut").stop("On the export.")
    assert "walnut" not in project.run("transcript", project.entries()[0].anchor.id).stdout


def test_a_long_lived_branch_is_many_pieces_of_work(project):
    project.git("switch", "-qc", "next")
    things = ["invoices", "avatars", "refunds", "passwords", "webhooks", "coupons"]
    for day, thing in enumerate(things, 10):
        talk = Talk(project, thing, f"2026-03-{day}", "next")
        talk.turn(f"Rework {thing} {thing[:3]}flow", edits=(f"src/{thing}.py", "CHANGELOG.md"))
    again = Talk(project, "again", "2026-03-20", "next")
    again.turn("Round the amounts down", edits=("src/refunds.py",))
    assert project.memory.resume()["sessions"] == ["refunds", "again"]
    assert project.memory.resume("avatars")["sessions"] == ["avatars"]
    woken = project.memory.wake_up()
    assert woken.index("refunds") < woken.index("Other work") < woken.index("coupons")


@pytest.mark.parametrize(
    ("greeting", "reply", "task"),
    [
        ("Hallo, guten Morgen!", "Guten Morgen! Woran arbeiten wir?", "Baue den CSV-Export ein"),
        ("你好，早上好", "你好！有什么可以帮你？", "给发票页面加上导出功能"),
    ],
)
def test_a_greeting_in_any_language_is_no_title(project, talk, greeting, reply, task):
    talk.turn(greeting, reply)
    talk.turn(task)
    assert project.memory.resume()["title"] == task
    assert project.memory.search(task, mode="keyword")[0].title == task


def test_a_short_task_that_gets_a_question_is_no_greeting(project, talk):
    talk.turn("Add a CSV export", "Which separator?")
    talk.turn("Semicolons, with a header", "The export has both now.")
    assert project.memory.resume()["title"] == "Add a CSV export"


def test_globs_and_angle_brackets_stand_as_written_and_scratch_files_are_no_work(project, talk):
    prompt = "Lint **/*.md and docs/**/*.txt, pass **kwargs and **options"
    talk.turn(prompt, "It **fails** at <anonymous>.", edits=("/tmp/claude/scratch.py",))
    text = project.run("resume").stdout
    assert (prompt in text, "It fails at <anonymous>." in text, "scratch" in text) == (
        True,
        True,
        False,
    )
    assert "&lt;anonymous>" in project.chat().context("session_start")


def test_the_later_turn_is_resumed_whatever_its_clock_showed(project):
    Talk(project, "tokyo", branch="main").turn(GOAL, at="2026-03-03T08:00:00+09:00")
    Talk(project, "la", branch="main").turn("Raise the timeout", at="2026-03-02T23:59:00-08:00")
    assert project.memory.resume()["sessions"] == ["la"]


def test_a_ruling_that_the_user_went_back_on_is_not_told(project, talk):
    for prompt in (GOAL, "Use semicolons.", "tabs instead of semicolons after all"):
        talk.turn(prompt)
    assert section(project, "decided") == ['"tabs instead of semicolons after all"']


def test_a_note_leads_the_brief_and_the_standup_and_code_adds_the_last_check(project):
    note = "Streaming won, because the accountants' files are large."
    chat = say(project, GOAL, "I propose to load all the rows first.")
    chat.ask("go on").bash("pytest -q").stop("Done.")
    save(chat, note=note, title="Invoices as a file", overturns=[chat.entry])
    _, first, *rest = project.memory.resume()["text"].split("\n")
    assert first.startswith(f"As it was left: 2026-03-20 {note}")
    assert any(line.startswith("Last test or build: `pytest -q` (passed") for line in rest)
    for text in ("\n".join(rest), project.memory.wake_up()):
        assert "I propose" not in text
    assert f"Invoices as a file → {note}" in project.memory.wake_up()
    assert f"  - Why: {note}" in project.memory.standup()["text"]


def test_what_the_user_pasted_from_a_terminal_or_a_reply_is_no_decision(project, talk):
    idea = "Use one file for each month, so that none grows too large."
    talk.turn(GOAL, f"Two ideas. {idea}")
    talk.turn(f"{idea} Hm, I doubt that.")
    talk.turn('Commands:\n  login\n  logout\n  status\n\nUse "shop auth --help" for more.')
    assert section(project, "decided") == []
