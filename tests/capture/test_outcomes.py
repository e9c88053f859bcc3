"""What a turn's commands show: whether its checks passed, and what it committed."""

import json
from datetime import UTC, datetime

import pytest
from helpers import SAMPLES

from daybook import shell
from daybook.shell import output

RUNS = [json.loads(line) for line in (SAMPLES / "runners.jsonl").read_text().splitlines()]
NOISY = "error: boom\n    at connect (db.ts:4:11)\n\n 1331 pass\n 0 fail\nRan 1331 tests. [2.1s]"
EDIT = ("Edit", {"file_path": "src/cart.py"})


def verdict(run):
    return output.has_passed(run["command"], run["output"], exit_is_zero=not run["exit"])


@pytest.mark.parametrize("runner", sorted({run["runner"] for run in RUNS}))
def test_a_real_runners_output_is_never_misread(runner):
    for run in (each for each in RUNS if each["runner"] == runner):
        has_passed = run["case"].endswith("pass")
        assert shell.is_check(run["command"])
        assert verdict(run) in ((has_passed, None) if "|" in run["command"] else (has_passed,)), run


def test_behind_a_pipe_the_summary_of_each_test_runner_decides():
    piped = [run for run in RUNS if run["command"].endswith("tail -30") and run["case"] != "broken"]
    unread = {run["runner"] for run in piped if verdict(run) is None}
    assert unread == {"bats", "go build", "tsc"}  # they print none when all is well


@pytest.mark.parametrize(
    ("steps", "check"),
    [
        ([("bun run test 2>&1 | tail -30", NOISY)], "passed"),
        ([("npm test | tail -3", "error: boom")], "unclear"),
        ([("npm test | grep FAIL", "", True)], "unclear"),
        ([("pytest && git push", "3 passed in 0.1s\nrejected", True)], "passed"),
        ([("set -o pipefail; pytest | tail -0", "", True)], "failed"),
        ([("go test ./... | head -1", "ok  \tshop/cart\t0.1s")], "unclear"),
        ([("pytest", "", True), EDIT], "unclear"),
        ([("npm test", ""), ("DATABASE_URL= npm test", "no database", True)], "passed"),
        (
            [("npm test", ""), ("git stash", ""), ("npm test", "", True), ("git stash pop", "")],
            "passed",
        ),
        ([("pytest tests/unit", ""), ("pytest tests/unit tests/slow", "", True)], "failed"),
        (
            [("pytest", "", True), ("git stash", ""), ("git stash list", ""), ("pytest", "")],
            "failed",
        ),
        ([("pytest", ""), ("git stash && git pull && git stash pop && tox", "", True)], "failed"),
        ([("pytest | tail; cargo test | tail", "3 passed in 0.1s\nno such package")], "unclear"),
        ([("vitest run | tail", " Tests  3 passed (3)\n Errors  1 error")], "failed"),
    ],
)
def test_the_last_check_speaks_only_of_the_work_as_it_was_left(project, steps, check):
    chat = project.chat().ask("Mend the total")
    for step in steps:
        chat.tool(*step) if step is EDIT else chat.bash(*step)
    chat.stop("Done.")
    assert project.entries()[0].anchor.check == check
    assert ("Failing" in project.memory.resume()["text"]) == (check == "failed")


def test_a_check_in_the_background_has_not_passed(project):
    given = {"command": "pytest", "run_in_background": True}
    project.chat().ask("Test it").tool("Bash", given, "Running with ID b7").stop("Started.")
    assert project.entries()[0].anchor.check == "unclear"


def test_a_subject_that_the_shell_filled_in_is_taken_from_git(project):
    chat = project.chat()
    chat.at = datetime.now(UTC).isoformat()
    chat.ask("Commit twice")
    for subject in ("WIP g1", "WIP g2", "Somebody else's", "Fix it"):
        project.git("commit", "--allow-empty", "-qm", subject)
    chat.bash('for i in 1 2; do git commit -qm "WIP g$i"; done')
    chat.bash('git commit -qm "$subject"').bash('rtk git commit -m "Fix it"', "ok").stop("Done.")
    assert [each.subject for each in project.turns()[0].commits] == ["WIP g1", "WIP g2", "Fix it"]


def test_a_command_on_a_skill_is_kept_and_reading_one_is_not(project):
    command = "python3 tools/validate.py skills/deploy/SKILL.md"
    chat = project.chat().ask("Check it").bash("cat skills/deploy/SKILL.md", "walnut")
    chat.bash(command).bash("env NODE_ENV=test npm test", "boom", failed=True).stop("Done.")
    assert [run.text for run in project.turns()[0].commands] == [
        command,
        "env NODE_ENV=test npm test",
    ]
    text = project.memory.transcript(project.entries()[0].anchor.id)["text"]
    assert (command in text, "walnut" in text) == (True, False)
