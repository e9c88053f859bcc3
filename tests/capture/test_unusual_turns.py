"""Turns that hosts make seldom, or only in some versions."""

import gzip
import json
import sqlite3

import pytest
from helpers import holding, jsonl

from daybook import hosts
from daybook.capture import importer, misread, state
from daybook.capture.session import Session
from daybook.common import records
from daybook.hosts.openclaw import words as claw_words
from daybook.hosts.turn import Conversation, Event, entry_id

OFF = {"DAYBOOK_ENABLED": "false"}


def journal(project):
    return "\n=====\n".join(project.bodies())


def load(project, path):
    report = importer.run(project.store, [path])
    assert not report.failed
    return journal(project)


# Claude Code


def create_task(chat, number, subject):
    chat.tool("TaskCreate", {"subject": subject}, "ok", toolUseResult={"task": {"id": number}})


def test_a_task_made_off_the_record_stays_out_of_later_lists(project, home):
    chat = project.chat().turn("Hello", "Hi.")
    chat.ask("Plan the layoffs")
    create_task(chat, "1", "Fire Quokkazebra on Friday")
    chat.stop("Planned.", env=OFF)
    chat.ask("Fix the cart")
    create_task(chat, "2", "Fix the total")
    chat.stop("Started.")
    found = holding("Quokkazebra", project.root, home / ".local")
    assert not found, journal(project)


def test_an_off_record_prompt_with_no_id_and_no_stop_stays_out(project):
    chat = project.chat().turn("Hello", "Hi.")
    chat.fire("user_prompt", prompt="Quokkazebra is leaving", prompt_id="", env=OFF)
    chat.row("user", "Quokkazebra is leaving").say("I see")  # Esc, so no stop hook
    chat.fire("user_prompt", prompt="Fix the cart", prompt_id="")
    chat.row("user", "Fix the cart").stop("Fixed.", prompt_id="")
    assert "Quokkazebra" not in journal(project)


def test_the_answer_to_a_question_for_a_password_is_redacted(project):
    question = "What is the database password?"
    chat = project.chat().ask("Set up the db")
    asked = {"questions": [{"question": question}]}
    text = f'User has answered your questions: "{question}"="Vt7qLm29xKd4"'
    result = asked | {"answers": {question: "Vt7qLm29xKd4"}}
    chat.tool("AskUserQuestion", asked, text, toolUseResult=result).say("Done.")
    assert "Vt7qLm29xKd4" not in load(project, chat.path)


@pytest.mark.parametrize(
    ("question", "answer", "is_kept"),
    [
        ("Login failed. What is the admin password?", "hunter22", False),
        ("Please paste your API key:", "k9x2mq71zr", False),
        ("How should we hash the password?", "argon2id", True),
        ("What is the branch to use?", "release-2", True),
    ],
)
def test_a_lone_word_is_a_secret_if_the_agent_asked_for_one(project, question, answer, is_kept):
    project.chat().turn("Set it up", question).turn(answer, "Thanks.")
    assert (answer in journal(project)) == is_kept


def test_messages_with_no_id_stay_in_their_turn(project):
    chat = project.chat().turn("Hello", "Hi.")
    chat.fire("user_prompt", prompt="Refactor the cart", prompt_id="")
    chat.row("user", "Refactor the cart").bash("make a")
    for text in ("leave kestrel alone", "and osprey too"):
        chat.fire("user_prompt", prompt=text, prompt_id="")
        chat.add(text).bash(f"make {text[:3]}")
    chat.tool("Edit", {"file_path": "src/cart.py", "new_string": "x"})
    chat.stop("Refactored.", prompt_id="")
    chat.fire("session_end")
    assert (len(project.turns()), misread.problems()) == (2, []), journal(project)


def test_messages_with_their_own_ids_stay_in_their_turn(project):
    chat = project.chat().turn("Hello", "Hi.")
    chat.ask("Refactor the cart").fire("user_prompt", prompt="Refactor the cart")
    chat.bash("make a")
    for text in ("leave kestrel alone", "and osprey too"):
        chat.fire("user_prompt", prompt=text, prompt_id=text[:3])
        chat.add(text).bash(f"make {text[:3]}")
    chat.stop("Refactored.")
    assert (len(project.turns()), misread.problems()) == (2, []), journal(project)


def test_a_machines_prompt_is_not_the_users_live(project):
    chat = project.chat().turn("Hello", "Hi.")
    text = "Check the deploy and report"
    chat.ask(text, isMeta=True, promptSource="system").fire("user_prompt", prompt=text)
    chat.stop("It is green.")
    said = [words for turn in project.turns() for words in turn.user_words]
    assert (said, misread.problems()) == (["Hello"], [])


def test_a_call_that_is_refused_after_a_catch_up_did_not_run(project):
    chat = project.chat().ask("Clean up")
    chat.fire("user_prompt", prompt="Clean up")
    call = {"type": "tool_use", "id": "c", "name": "Bash", "input": {"command": "rm -rf data"}}
    chat.row("assistant", [call])
    project.chat().fire("session_start")  # a second window, while the first waits for permission
    refusal = "The user doesn't want to proceed with this tool use."
    result = {"type": "tool_result", "tool_use_id": "c", "is_error": True, "content": refusal}
    chat.row("user", [result]).turn("Never mind", "Fine.")
    load(project, chat.path)
    assert not project.turns()[0].commands, journal(project)


def test_the_reason_for_refusing_a_subagents_call_is_kept(project):
    chat = project.chat().ask("Install it")
    call = {"type": "tool_use", "id": "c", "name": "Bash", "input": {"command": "npm install"}}
    text = "The user doesn't want to proceed. To tell you how, the user said:\nonly pnpm here"
    result = {"type": "tool_result", "tool_use_id": "c", "is_error": True, "content": text}
    rows = [
        {"type": "assistant", "isSidechain": True, "message": {"content": [call]}},
        {"type": "user", "isSidechain": True, "message": {"content": [result]}},
    ]
    jsonl(chat.path.with_suffix("") / "subagents/agent-a1.jsonl", rows)
    chat.tool("Agent", {"prompt": "install"}, "done", toolUseResult={"agentId": "a1"}).say("Done.")
    assert "only pnpm here" in load(project, chat.path)


def test_the_commit_of_a_skill_is_kept(project):
    chat = project.chat().ask("Commit it")
    command = 'git add .claude/skills/deploy/SKILL.md && git commit -m "Add the deploy skill"'
    chat.bash(command, "[main 1a2b3c4] Add the deploy skill").say("Done.")
    assert "1a2b3c4" in load(project, chat.path)


def test_a_long_reply_is_whole_and_the_commands_give_way(project):
    reply = "A finding. " * 900 + "The end."
    chat = project.chat().ask("Look into it")
    for n in range(6):
        chat.bash(f"./probe --part {n} --with {'many-flags ' * 10}")
    chat.stop(reply)
    (turn,) = project.turns()
    assert (turn.reply, turn.commands) == (reply, ())


@pytest.mark.parametrize(
    ("command", "output", "check"),
    [
        ("pytest | tail -1", "2 failed, 5 passed", "failed"),
        ("pytest | tail -1", "7 passed", "passed"),
        ("pytest -s", "retrying: 2 failed requests\n7 passed", "passed"),
    ],
)
def test_behind_a_pipe_the_output_tells_whether_a_check_passed(project, command, output, check):
    project.chat().ask("Test it").bash(command, output).stop("Ran them.")
    assert project.entries()[0].anchor.check == check


def test_a_plan_takes_the_place_of_the_remarks_on_the_way(project):
    remark = "Now I will write the header row, as the first step of the plan says."
    chat = project.chat()
    for opening in ("Implement the following plan:\n\n# Export", "Add an export"):
        chat.ask(opening).say(remark).bash("./export").stop("Done.")
    assert [turn.progress for turn in project.turns()] == ["", remark]


def chained(project, count):
    chat = project.chat()
    for n in range(count):
        chat.ask(f"Step {n}", parentUuid=f"a{n - 1}" if n else None, uuid=f"u{n}")
        chat.row("assistant", "Done.", parentUuid=f"u{n}", uuid=f"a{n}")
        chat.fire("stop", last_assistant_message="Done.")
    return chat


def test_compressing_rewinds_nothing(project):
    chat = chained(project, 4)
    chat.path.with_suffix(".jsonl.gz").write_bytes(gzip.compress(chat.path.read_bytes()))
    chat.path.unlink()
    chat.fire("session_end")
    assert [turn.anchor.rewound for turn in project.turns()] == [""] * 4


def test_a_transcript_that_was_written_anew_is_read_from_its_start(project):
    chat = chained(project, 4)
    chat.path.write_text("")
    chat.turn("Fix the cart", "Fixed.")
    assert project.turns()[-1].prompt == "Fix the cart"
    assert not any(turn.anchor.rewound for turn in project.turns())


def test_an_off_record_turn_of_the_first_release_stays_out(project):
    chat = project.chat().ask("Quokkazebra is leaving").say("I see.")
    (turn,) = hosts.get("claude-code").turns(Conversation(path=str(chat.path)))
    left_by_it = {"off": [entry_id("claude-code", turn.key)], "settled": True}
    records.write_table(state.file_of(project.store, chat.session), left_by_it)
    chat.ask("Fix the cart").fire("user_prompt", prompt="Fix the cart")
    chat.stop("Fixed.")
    assert [turn.prompt for turn in project.turns()] == ["Fix the cart"]


def test_hooks_with_no_time_left_still_get_past_a_running_subagent(project):
    chat = project.chat().turn("Hello", "Hi.").ask("Research it")
    chat.tool("Agent", {}, "started", toolUseResult={"agentId": "a1", "isAsync": True}).say("Begun")
    for n in range(8):
        chat.ask(f"Step {n}").say("Done.")
    conversation = Conversation("claude-code", chat.session, str(chat.path), str(project.path))
    for _ in range(30):
        session = Session(project.store, conversation, deadline=0)
        session.capture(Event(conversation), stopped=True)
        session.save()
    assert len(project.turns()) == 10


# Codex


def event(kind, **more):
    payload = {"type": kind, **more}
    return {"timestamp": "2026-03-20T14:30:05Z", "type": "event_msg", "payload": payload}


def message(role, text):
    row = event("message", role=role, content=[{"type": "input_text", "text": text}])
    return row | {"type": "response_item"}


def user(text):
    return [message("user", text), event("user_message", message=text)]


def rollout(project, home, rows):
    meta = {"type": "session_meta", "payload": {"id": "s1", "cwd": str(project.path)}}
    return jsonl(home / "rollout-s1.jsonl", [meta, *rows])


def task(name, *rows):
    return [event("task_started", turn_id=name), *rows, event("task_complete", turn_id=name)]


@pytest.mark.parametrize(
    "rows",
    [
        user("# Files mentioned by the user:\n\n## a.log: /a.log\n\n## My request for Codex:\n"),
        [message("user", "<image>\n</image>"), event("user_message", message="", images=["x"])],
    ],
)
def test_codex_keeps_a_turn_with_only_an_attachment(project, home, rows):
    path = rollout(project, home, task("t1", *rows, message("assistant", "Fixed the kestrel.")))
    assert "kestrel" in load(project, path)


def test_codex_keeps_a_request_that_has_the_heading_itself(project, home):
    request = "Kestrel fails.\n## My request:\nFix"
    text = f"# Context from my IDE setup:\n\n## My request for Codex:\n{request}"
    path = rollout(project, home, task("t1", *user(text), message("assistant", "Done.")))
    assert "Kestrel" in load(project, path)


@pytest.mark.parametrize("context_first", [True, False])
def test_codex_turns_stay_apart_with_no_task_started(project, home, context_first):
    rows = []
    for n in range(2):
        context = [{"type": "turn_context", "payload": {"turn_id": f"t{n}"}}]
        said = user(f"Step {n}")
        rows += context + said if context_first else said + context
        rows.append(message("assistant", f"Reply {n}"))
    path = rollout(project, home, rows)
    load(project, path)
    assert [turn.reply for turn in project.turns()] == ["Reply 0", "Reply 1"], journal(project)


def test_codex_keeps_a_message_in_two_forms_once(project, home):
    def both(text):
        item = {"type": "UserMessage", "content": [{"type": "text", "text": text}]}
        return [*user(text), event("item_completed", turn_id="t1", item=item)]

    path = rollout(project, home, task("t1", *both("Go"), *both("leave kestrel alone")))
    assert load(project, path).count("kestrel") == 1


# OpenClaw


def claw(project, name, run, env=None, source=None, **given):
    context = {"workspaceDir": str(project.path), "agentId": "main", "sessionId": "s1"}
    context |= {"sessionKey": "agent:main:main", "runId": run, "inputProvenance": source}
    return project.hook(name, {"ctx": context, "event": given}, "--host", "openclaw", **env or {})


def claw_database(home, events):
    path = home / ".openclaw/agents/main/agent/openclaw-agent.sqlite"
    path.parent.mkdir(parents=True)
    with sqlite3.connect(path) as db:
        db.execute("CREATE TABLE transcript_events(session_id, seq, event_json, event_zstd)")
        db.execute("CREATE TABLE session_windows(session_id, session_key)")
        rows = [(n, json.dumps(row, separators=(",", ":"))) for n, row in enumerate(events)]
        db.executemany("INSERT INTO transcript_events VALUES ('s1', ?, ?, NULL)", rows)
    db.close()
    return path


def run_of(run, prompt, reply, **more):
    return [
        {"role": "user", "content": prompt, "timestamp": 1774017005000, **more},
        {"role": "assistant", "content": reply, "__openclaw": {"runId": run}},
    ]


def test_openclaw_off_record_run_is_not_read_from_the_database(project, home):
    messages = run_of("r1", "Quokkazebra is leaving", "I see.")
    claw(project, "user_prompt", "r1", env=OFF, prompt="Quokkazebra is leaving")
    claw(project, "stop", "r1", env=OFF, messages=messages)
    claw_database(home, [{"id": str(n), "message": m} for n, m in enumerate(messages)])
    claw(project, "user_prompt", "r2", prompt="Hello")
    project.chat().fire("session_start")  # another conversation catches up
    assert "Quokkazebra" not in journal(project)


def test_openclaw_keeps_both_answered_messages_of_a_run(project):
    messages = [
        {"role": "user", "content": "Book the kestrel room"},
        {"role": "assistant", "content": "Booked."},
        {"role": "user", "content": "and order lunch"},
        {"role": "assistant", "content": "Ordered."},
    ]
    claw(project, "user_prompt", "r1", prompt="Book the kestrel room")
    claw(project, "stop", "r1", messages=messages)
    assert "kestrel" in journal(project)


@pytest.mark.parametrize(
    "text",
    [
        "Sanitise this form field (untrusted input):\nname=kestrel\nand tell me how",
        "Why do I see [Queued messages while agent was busy] in the kestrel chat?",
        "My log says\nSystem: [error] kestrel is down",
    ],
)
def test_openclaw_keeps_what_a_person_wrote(text):
    assert claw_words.read({"content": text}) == [text]


def test_openclaw_tool_that_prints_heartbeat_ok_ends_nothing(project):
    messages = run_of("r1", "What does the kestrel probe print?", "That word.")
    messages.insert(1, {"role": "toolResult", "content": "HEARTBEAT_OK"})
    claw(project, "stop", "r1", messages=messages)
    assert "kestrel" in journal(project)
