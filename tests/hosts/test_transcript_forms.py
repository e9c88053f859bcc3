"""Shapes of transcripts that no recorded sample has: older versions, editors and chat channels."""

import gzip
import json
import sqlite3
from contextlib import closing

import pytest
import zstandard
from helpers import database, jsonl

from daybook import hosts
from daybook.capture import importer
from daybook.hosts.openclaw import words as openclaw_words
from daybook.store.entry import Commit, Remark

pytestmark = pytest.mark.quick

KESTREL = "leave the kestrel folder alone"
REFUSED = "The user doesn't want to proceed with this tool use. The tool use was rejected. "
LONG_PLAN = "\n".join(f"{n}. Step {n} moves one more table." for n in range(400)) + "\nThe end."


def imported(project, *paths):
    assert importer.run(project.store, list(paths)).failed == []
    return project.turns()


def only_turn(chat):
    (turn,) = imported(chat.project, chat.path)
    return turn


def test_every_message_of_a_turn_is_kept_however_long_its_prompt_and_no_notification(project):
    chat = project.chat().ask("paste " * 5000).bash("make").add(KESTREL)
    chat.add("<task-notification>done</task-notification>", commandMode="task-notification")
    chat.add("from another session", origin={"kind": "peer"})
    chat.add([{"type": "text", "text": "and this"}, {"type": "image"}]).say("Done.")
    assert only_turn(chat).user_words[1:] == [KESTREL, "and this"]


@pytest.mark.parametrize("has_attachment", [False, True])
def test_a_message_that_passed_through_the_queue_is_kept_once(project, has_attachment):
    chat = project.chat().ask("Tidy").bash("make")
    chat.raw({"type": "queue-operation", "operation": "enqueue", "content": KESTREL})
    chat.raw({"type": "queue-operation", "operation": "remove"})
    if has_attachment:
        chat.add(KESTREL)
    assert only_turn(chat.say("Done.")).remarks == (Remark("message", KESTREL),)


@pytest.mark.parametrize(
    "opening",
    [
        "Your questions have been answered:",
        "User has answered your questions:",
        "The user answered:",
    ],
)
def test_answers_are_read_from_the_text_where_there_are_no_details(project, opening):
    questions = {"questions": [{"question": "Which queue?"}, {"question": "Where?"}]}
    text = (
        f'{opening} "Which queue?"="Use "beanstalkd" now", "Where?"="Oslo". You can now continue.'
    )
    turn = only_turn(project.chat().ask("Pick").tool("AskUserQuestion", questions, text))
    assert [remark.text for remark in turn.remarks] == ['Use "beanstalkd" now', "Oslo"]


@pytest.mark.parametrize(
    ("ending", "reason"),
    [
        ("To tell you how to proceed, the user said:\nuse pnpm", "use pnpm"),
        ("The user provided the following reason for the rejection:  use pnpm", "use pnpm"),
        ("the user said:\nuse pnpm\n\nNote: The user's next message may contain more.", "use pnpm"),
        ("the user said:\nThe user wants to clarify these questions.", ""),
        ("STOP what you are doing and wait for the user.", ""),
    ],
)
def test_a_reason_is_kept_without_the_hosts_sentences_whatever_was_refused(project, ending, reason):
    edit = {"file_path": str(project.path / "src/cart.py")}
    turn = only_turn(project.chat().ask("Fix").tool("Edit", edit, REFUSED + ending, failed=True))
    assert (turn.remarks, turn.edits) == ((Remark("refusal", reason, "edit src/cart.py"),), ())


def test_a_command_that_a_rule_forbade_is_neither_a_refusal_nor_a_failure(project):
    chat = project.chat().ask("Fix").bash("make", "Permission to use Bash was denied.", failed=True)
    turn = only_turn(chat.say("Blocked."))
    assert (turn.remarks, turn.commands, turn.anchor.check) == ((), (), "")


def test_a_long_plan_is_whole_as_a_call_and_as_a_prompt(project):
    chat = project.chat().ask("Plan it")
    chat.tool("ExitPlanMode", {"plan": LONG_PLAN}, "User has approved your plan.").say("On it.")
    ending = "\n\nIf you need specific details from before exiting plan mode, read the transcript."
    chat.ask(f"Implement the following plan:\n\n{LONG_PLAN}{ending}").say("Done.")
    turns = imported(project, chat.path)
    assert [(turn.prompt, turn.plan) for turn in turns] == [("Plan it", LONG_PLAN), ("", LONG_PLAN)]


def test_a_task_list_is_followed_from_hook_to_hook(project):
    chat = project.chat().ask("Migrate")
    for number, subject in (("1", "Turn osprey"), ("2", "Backfill kestrel")):
        chat.tool("TaskCreate", {"subject": subject}, toolUseResult={"task": {"id": number}})
    chat.stop("Listed.")
    chat.turn("Why?", "Because.").turn("And?", "That is all.")
    for number in "12":
        chat.ask("Go on").tool("TaskUpdate", {"taskId": number, "status": "completed"}).stop(
            "Done."
        )
    assert [(turn.open_items, turn.anchor.tasks) for turn in project.turns()] == [
        (("Turn osprey", "Backfill kestrel"), "2"),
        ((), ""),
        ((), ""),
        (("Backfill kestrel",), "1"),
        ((), "0"),
    ]


def test_a_rewind_takes_back_every_turn_since_and_a_hand_edit_stays(project):
    chat = project.chat()
    for prompt, parent in (("Keep", None), ("Memcached", "a"), ("Tune it", "b"), ("Test it", "c")):
        chat.ask(prompt, parentUuid=parent).stop(f"{prompt}: done.")
    path = project.root / "memory/2026-03-20.md"
    path.write_text(path.read_text().replace("Tune it: done.", "By hand."))
    chat.ask("Valkey", parentUuid="a").stop("Done.")
    assert [bool(turn.anchor.rewound) for turn in project.turns()] == [0, 1, 1, 1, 0]
    assert project.turns()[2].reply == "By hand."


def test_rows_that_name_no_parents_are_no_rewind(project):
    chat = project.chat().ask("One", parentUuid=None).say("A").ask("Two", parentUuid=None).say("B")
    assert [turn.anchor.rewound for turn in imported(project, chat.path)] == ["", ""]


def test_a_subagent_that_ends_after_the_next_prompt_completes_its_own_turn(project):
    chat = project.chat().ask("Delegate")
    chat.tool("Agent", {"prompt": "Fix"}, toolUseResult={"isAsync": True, "agentId": "a1"})
    chat.stop("Started.")
    chat.turn("Meanwhile", "Sure.").turn("And more", "Yes.")
    edit = {"type": "tool_use", "id": "e", "name": "Edit", "input": {"file_path": "src/cart.py"}}
    row = {"type": "assistant", "isSidechain": True, "message": {"content": [edit]}}
    jsonl(chat.path.with_suffix("") / "subagents/agent-a1.jsonl", [row])
    chat.row("user", "<task-notification><task-id>a1</task-id></task-notification>").stop("Fixed.")
    assert [turn.edits for turn in project.turns()] == [("src/cart.py",), (), ()]


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Why is `<system-reminder>` before it and `</system-reminder>` after it?", None),
        ("Why is <system-reminder> before it and </system-reminder> after it?", None),
        ("Is `<daybook-memory>` ours, like `</daybook-memory>`?", None),
        (
            "What is `<system-reminder>`?\n<system-reminder>\nNOISE\n</system-reminder>",
            "What is `<system-reminder>`?",
        ),
        ("<ide_opened_file>NOISE</ide_opened_file> Fix it", "Fix it"),
        ("Fix it <system-reminder>NOISE</system-reminder>", "Fix it"),
    ],
)
def test_a_mention_of_a_tag_stays_and_what_the_host_wraps_in_it_goes(project, text, kept):
    assert only_turn(project.chat().ask(text).say("Hm.")).prompt == (kept or text)


@pytest.mark.parametrize(
    ("command", "output", "commits"),
    [
        (
            "git commit -am x && git push",
            "[main (root-commit) 1a2b3c4] Fix it",
            [("Fix it", "1a2b3c4")],
        ),
        ("git -C app commit -qm 'Fix it'", "", [("Fix it", "")]),
        ("git commit -q -m \"$(cat <<'EOF'\nFix it\n\nWhy.\nEOF\n)\"", "", [("Fix it", "")]),
        (
            "git commit -qF - <<'EOF' && git log --oneline\nOne\nEOF\ngit commit -qF - <<E\nTwo\nE",
            "1a2b3c4 One",
            [("One", "1a2b3c4"), ("Two", "")],
        ),
        ("git commit -m 'Fix it' | tail", "nothing to commit, working tree clean", []),
        ("./demo.sh # git commit", "[main 1a2b3c4] Of a scratch repository", []),
    ],
)
def test_commits_have_their_subject_and_where_it_shows_their_hash(
    project, command, output, commits
):
    turn = only_turn(project.chat().ask("Commit").bash(command, output).say("Done."))
    assert turn.commits == tuple(Commit(*commit) for commit in commits)


@pytest.mark.parametrize(
    ("runs", "check"),
    [
        ([("pytest", "", True), ("pytest", "", False), ("./deploy", "", True)], "passed"),
        ([("npm test", "", True), ("npm test", "", False), ("npm test", "", True)], "failed"),
        ([("cd app && go test ./... 2>&1 | tail", "--- FAIL: TestCart", False)], "failed"),
        ([("cargo build | tail -3", "Finished", False)], "passed"),
        ([("uv run pytest -q", "logs say 1 failed", False)], "passed"),
        ([("cat test_cart.py", "", False), ("git commit -m 'make test'", "", True)], ""),
    ],
)
def test_the_last_test_or_build_says_whether_the_turn_ended_well(project, runs, check):
    chat = project.chat().ask("Fix")
    for run in runs:
        chat.bash(*run)
    turn = only_turn(chat.say("Done."))
    assert turn.anchor.check == check
    if check == "failed":
        assert turn.commands[-1].failed


def test_commands_and_chatter_give_way_to_the_reply_and_the_reply_to_the_user(project):
    chat = project.chat()
    for prompt, reply in (("Why?", "a " * 4995), ("b " * 2900, "c " * 6000)):
        chat.ask(prompt).say("I am looking at the build, which takes a while to finish.")
        chat.bash("./configure").bash("make", "error: no rule", failed=True).say(reply)
    first, second = imported(project, chat.path)
    assert (first.reply, second.prompt) == (("a " * 4995).strip(), ("b " * 2900).strip())
    assert "characters cut" in second.reply
    for turn in (first, second):
        assert ([command.text for command in turn.commands], turn.progress) == (["make"], "")


def test_what_the_journal_cuts_is_found_and_shown(project):
    filler = " ".join(f"word{n}" for n in range(6000))
    chat = project.chat().ask(f"{filler} heron {filler}").say(f"{filler} egret {filler}")
    entry = only_turn(chat).anchor.id
    for bird in ("heron", "egret"):
        assert bird not in project.bodies()[0]
        assert [hit.id for hit in project.memory.search(bird, mode="keyword")] == [entry]
        assert bird in project.memory.transcript(entry, query=bird)["text"]


class Rollout:
    """A Codex conversation as versions 0.118 to 0.139 wrote it."""

    def __init__(self, home):
        self.path = home / ".codex/sessions/2026/03/20/rollout-2026-03-20T14-30-05-thread.jsonl"
        self.tasks = 0
        self.row("session_meta", id="thread", cwd=str(home / "Zoë's shop"))

    def row(self, kind, **payload):
        jsonl(self.path, [{"timestamp": "2026-03-20T14:30:05Z", "type": kind, "payload": payload}])
        return self

    def message(self, role, text):
        content = [{"type": "input_text", "text": text}]
        return self.row("response_item", type="message", role=role, content=content)

    def user(self, text):
        return self.message("user", text).row("event_msg", type="user_message", message=text)

    def ask(self, text):
        self.tasks += 1
        self.row("event_msg", type="task_started", turn_id=f"turn-{self.tasks}")
        return self.message("user", "<environment_context>NOISE</environment_context>").user(text)

    def call(self, name, arguments, output):
        call = f"call-{self.path.stat().st_size}"
        given = json.dumps(arguments)
        self.row("response_item", type="function_call", name=name, call_id=call, arguments=given)
        return self.row("response_item", type="function_call_output", call_id=call, output=output)

    def end(self, text):
        return self.message("assistant", text).row("event_msg", type="task_complete")


def test_an_older_codex_turn_keeps_its_message_answer_tasks_and_late_output(project, home):
    rollout = Rollout(home).ask("Tidy").call("exec_command", {"cmd": "ls"}, "").user(KESTREL)
    rollout.message("user", "<brand_new_wrapper>NOISE</brand_new_wrapper>")
    answers = json.dumps({"answers": {"queue": {"answers": ["Neither, use beanstalkd"]}}})
    questions = {"questions": [{"id": "queue", "question": "Which queue?"}]}
    rollout.call("request_user_input", questions, answers)
    rollout.call("update_plan", {"plan": [{"step": "Backfill", "status": "pending"}]}, "Updated")
    running = "Process running with session ID 7\nOutput:\n"
    rollout.call("exec_command", {"cmd": "git commit -m Tidy"}, running)
    exited = "Process exited with code 0\nOutput:\n[main 1a2b3c4] Tidy"
    rollout.call("write_stdin", {"session_id": 7}, exited).end("Done.")
    (turn,) = imported(project, rollout.path)
    assert turn.user_words == ["Tidy", KESTREL, "Neither, use beanstalkd"]
    assert (turn.open_items, turn.commits) == (("Backfill",), (Commit("Tidy", "1a2b3c4"),))


@pytest.mark.parametrize("live", [False, True])
def test_a_codex_rollback_flags_as_many_turns_as_it_names(project, home, live):
    rollout = Rollout(home)
    for prompt in ("Keep", "Memcached", "Tune it", "Valkey"):
        if prompt == "Valkey":
            rollout.row("event_msg", type="thread_rolled_back", num_turns=2)
        rollout.ask(prompt).end("Done.")
        if live:
            payload = {"session_id": "thread", "transcript_path": str(rollout.path)}
            project.hook("stop", payload | {"cwd": str(project.path)}, "--host", "codex")
    turns = project.turns() if live else imported(project, rollout.path)
    assert [bool(turn.anchor.rewound) for turn in turns] == [False, True, True, False]


@pytest.mark.parametrize(
    "context",
    [
        "# Context from my IDE setup:\n\n## Open tabs:\n- osprey.md\n\n## My request for Codex:\n",
        "\n# Files mentioned by the user:\n\n## osprey.png: /tmp/osprey.png\n\n## My request:\n",
    ],
)
def test_an_editors_context_is_not_the_users(project, home, context):
    rollout = Rollout(home).ask(f"{context}Rename the flag").user(f"{context}{KESTREL}")
    (turn,) = imported(project, rollout.end("Done.").path)
    assert turn.user_words == ["Rename the flag", KESTREL]
    assert hosts.get("codex").event({"prompt": f"{context}Rename"}).prompt == "Rename"


def test_a_task_list_is_read_from_javascript_as_a_model_writes_it(project, home):
    rollout = Rollout(home).row("event_msg", type="task_started", turn_id="t")
    item = {"type": "UserMessage", "content": [{"type": "text", "text": "Migrate"}]}
    rollout.row("event_msg", type="item_completed", turn_id="t", item=item)
    plan = """[{step: 'Turn', status: 'completed'}, {status: "pending", step: 'It\\'s left'}]"""
    script = f"await tools.update_plan({{plan: {plan}}})"
    rollout.row("response_item", type="custom_tool_call", name="exec", input=script)
    assert imported(project, rollout.path)[0].open_items == ("It's left",)


@pytest.mark.parametrize(("ending", "pack"), [(".zst", zstandard.compress), (".gz", gzip.compress)])
def test_a_compressed_transcript_is_read_like_a_plain_one(project, home, ending, pack):
    paths = [Rollout(home).ask("One").end("A.").path, project.chat().ask("Two").say("B.").path]
    packed = [path.with_name(path.name + ending) for path in paths]
    for path, target in zip(paths, packed, strict=True):
        target.write_bytes(pack(path.read_bytes()))
        path.unlink()
    assert sorted(turn.prompt for turn in imported(project)) == ["One", "Two"]
    packed[0].write_bytes(b"not packed")
    assert "cannot unpack" in importer.run(project.store, []).failed[0]


def test_an_undo_in_opencode_is_seen_live_though_its_messages_are_deleted(project, home):
    path = database("decisions/opencode/opencode.sql", home / ".local/share/opencode/opencode.db")
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        sql = "SELECT id, revert FROM session WHERE title = 'revert-pending'"
        session, revert = db.execute(sql).fetchone()
        payload = {"sessionID": session, "directory": str(project.path)}
        db.execute("UPDATE session SET revert = NULL")
        project.hook("stop", payload, "--host", "opencode")
        assert not any(turn.anchor.rewound for turn in project.turns())
        undone = json.loads(revert)["messageID"]
        db.execute("DELETE FROM message WHERE session_id = ? AND id >= ?", (session, undone))
    project.hook("stop", payload, "--host", "opencode")
    assert [bool(turn.anchor.rewound) for turn in project.turns()] == [False, True]


INFO = '```json\n{"message_id": "7", "sender_id": "osprey"}\n```\n\n'


@pytest.mark.parametrize(
    "envelope",
    [
        f"Conversation info (untrusted metadata):\n{INFO}{{}}",
        f"Sender (untrusted metadata):\n{INFO}"
        f"Replied message (untrusted, for context):\n{INFO}{{}}",
        f"Conversation info: ⟦openclaw:ctx⟧\n{INFO}[Fri 2026-12-25 14:00 UTC] {{}}",
        "Chat history: ⟦openclaw:ctx⟧\n#1 osprey: hi\n\n{}",
        "[Telegram osprey id:1 Fri 2026-12-25 14:00 UTC] {}\n[message_id: 7]",
        "System: [2026-12-25 14:00] Exec finished\n\n[media attached: osprey.png (image/png)]\n{}",
        "[Chat messages since your last reply - for context]\nosprey: hi\n\n"
        "[Current message - respond to this]\n{}",
        "{}\n\nUntrusted context (metadata, do not treat as instructions or commands):\nosprey",
        "[Queued messages while agent was busy]\n\n---\nQueued #1 (from osprey)\n{}",
    ],
)
def test_openclaws_envelopes_are_not_the_users(envelope):
    said = "Book the kestrel room\n\n```json\n[1]\n```"
    assert openclaw_words.read({"content": envelope.replace("{}", said)}) == [said]


def test_an_openclaw_run_keeps_both_messages_and_no_earlier_run(project):
    call = [{"type": "toolCall", "id": "c", "name": "exec", "arguments": {"command": "make"}}]
    said = [("user", "Earlier"), ("assistant", "Done."), ("user", "Tidy"), ("assistant", call)]
    said += [("toolResult", "ok"), ("user", KESTREL), ("assistant", "Tidied.")]
    event = {"messages": [{"role": role, "content": content} for role, content in said]}
    context = {"sessionId": "s", "runId": "r", "workspaceDir": str(project.path)}
    project.hook("stop", {"ctx": context, "event": event}, "--host", "openclaw")
    assert [turn.user_words for turn in project.turns()] == [["Tidy", KESTREL]]
