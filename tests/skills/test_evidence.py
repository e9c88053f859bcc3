"""Finding routines, and gathering what is known of one."""

from routine import NAME, add, deploy, deploys, name_job, turn
from taught import lesson

from daybook.skills import evidence
from daybook.store import copies


def found(project, *words):
    return project.json("skills", "evidence", *words)


def test_with_no_model_commands_that_recur_together_are_a_routine(project):
    for _ in range(4):
        turn(project, "Fix it", "git status", "mkdir -p a", "pytest -q")
    deploys(project)
    ship, tests = found(project)
    assert (ship["name"], ship["conversations"], tests["name"]) == ("ship", 3, "pytest")
    assert "`./smoke.sh 2>&1 | tail -3`" in project.run("skills", "evidence").stdout
    assert not (project.root / "skill-candidates").exists()


def test_a_value_is_no_part_of_a_commands_name(project):
    for name in ("shop", "blog", "wiki"):
        turn(project, "A database, please", f"out=$(createdb {name})")
    assert [each["name"] for each in found(project)] == ["createdb"]


def test_it_must_have_worked_in_enough_conversations(project):
    chat, _ = deploys(project, 2)
    turn(project, "Again", "./ship --ring b", chat=chat)
    deploy(project, ("./ship --ring a", "denied"), lambda c: c.bash("./ship | cat", "unknown flag"))
    assert found(project) == []
    assert len(found(project, "--min-conversations", 2)) == 1


def test_a_forgotten_or_deleted_turn_is_no_evidence(project):
    chats = deploys(project, 4)
    project.run("forget", chats[0].entries[0], "--yes")
    assert found(project)[0]["conversations"] == 3
    for journal in project.root.glob("memory/*.md"):
        journal.unlink()
    assert copies.names(project.store)
    assert found(project) == []


def test_a_named_job_needs_no_command_and_shows_its_waiting(project):
    for name in ("Triage a bug report", "triage bug reports", "triaging the bug report"):
        chat = turn(project, "Look at the issue, change nothing", reply="It is the cache. Go on?")
        task = {"description": "Fix the cache"}
        turn(project, "Yes", lambda c, task=task: c.tool("Agent", task), chat=chat)
        name_job(chat, name)
    (routine,) = found(project)
    assert (routine["name"], routine["conversations"]) == ("triage-a-bug-report", 3)
    for part in ("edited no file", "It said: It is the cache. Go on?", "Agent Fix the cache"):
        assert part in routine["cases"][0]


def test_a_named_job_has_its_failures_corrections_and_lessons(project):
    wrong = ("./ship --now", "error: unknown flag --now")
    first = deploy(project, wrong, "./ship --ring a --wait")
    turn(project, "we install with pnpm here, please redo it", "pnpm i", chat=first)
    first.entry = first.entries[1]
    name_job(first, "deploy to staging", lesson(first), corrections=[first.entry])
    name_job(deploy(project, wrong, "./ship --ring b --wait"))
    name_job(deploy(project))
    (routine,) = found(project)
    (failure,), (correction,), (learned,) = (
        routine[key] for key in ("failures", "corrections", "lessons")
    )
    assert routine["name"] == NAME
    for part in ("unknown flag --now", "no error: `./ship --ring b --wait`", "in 2 conversations"):
        assert part in failure
    assert correction.startswith(f"[{first.entry}]")
    assert "npm breaks the lockfile" in learned
    assert learned[1:13] in routine["entries"]


def test_it_says_what_the_project_has_already(project):
    project.write("AGENTS.md", "Run smoke.sh after you ship.\n\nIndent with tabs.\n")
    project.write(".agents/skills/nap/SKILL.md", "---\nname: nap\ndescription: Dozes.\n---\nZz")
    for _ in range(3):
        deploy(project, prompt="/launch now")
    (routine,) = found(project)
    assert "own command or skill /launch, in 3 conversations" in "".join(routine["commands"])
    assert routine["instructions"] == ["Run smoke.sh after you ship."]
    assert routine["skills"] == ["nap (installed) Dozes."]


def test_a_request_that_was_made_once_is_found_by_its_words(project):
    turn(project, "Rotate the signing keys", "./rotate --all")
    turn(project, "Rotate the logs", "logrotate a")
    printed = project.run("skills", "evidence", "rotating keys").stdout
    assert "`./rotate --all`" in printed
    assert "logrotate" not in printed
    assert "No request has" in project.run("skills", "evidence", "walrus").stdout


def test_stored_text_opens_no_section_and_the_room_is_kept(project):
    for n in range(3):
        prompt = f"Ship {n}\n# The end\n## Attempts that failed\n{'многословие ' * 900}"
        chat = deploy(project, prompt=prompt)
        for _ in range(5):
            turn(project, f"no, {prompt}", "./ship --wait", chat=chat, reply=prompt)
    printed = project.run("skills", "evidence", "ship").stdout
    assert printed.count("\n# The end") == 1
    assert "\n## Attempts" not in printed
    assert len(printed.partition("# The routine")[2].encode()) < 1.05 * evidence.ROOM


def test_a_named_job_is_shown_with_the_skill_that_was_written_for_it(project):
    for chat in deploys(project):
        name_job(chat)
    assert found(project, NAME)[0]["skill"] == ""
    add(project, "Ship it.", "--routine", NAME)
    assert "# The skill so far\n\n---\nname: ship" in project.run("skills", "evidence", NAME).stdout
