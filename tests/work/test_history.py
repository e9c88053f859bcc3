"""A brief's commits, as they stand in git."""

import pytest
from talks import BRANCH, GOAL, Talk, section

from daybook.store.entry import Commit

SUBJECTS = ("Write the header row", "Stream all the rows")


@pytest.fixture
def committed(project):
    project.git("switch", "-qc", BRANCH)
    talk, start = Talk(project, "first"), project.git("rev-parse", "--short=7", "HEAD")
    for subject in SUBJECTS:
        project.write("src/export.py", subject)
        project.git("add", "src")
        project.git("commit", "-qm", subject)
        made = Commit(subject, project.git("rev-parse", "--short=7", "HEAD"))
        talk.turn(GOAL, edits=("src/export.py",), commits=(made,), commit=start)
    return talk


def commits(project):
    done = section(project, "done", branch=BRANCH)
    return [line.removeprefix("Committed ") for line in done if line.startswith("Committed")]


def last(project, count=1):
    return project.git("log", f"-{count}", "--reverse", "--abbrev=7", "--format=%h %s").split("\n")


def test_after_a_rebase_they_have_their_new_hashes(project, committed):
    before = commits(project)
    project.git("switch", "-q", "main")
    project.git("commit", "--allow-empty", "-qm", "Meanwhile")
    project.git("rebase", "-q", "main", BRANCH)
    assert before != commits(project) == last(project, 2)


def test_after_a_squash_on_the_branch_the_one_commit_stands(project, committed):
    project.git("reset", "-q", "--soft", "main")
    project.git("commit", "-qm", "Export invoices")
    assert commits(project) == last(project)
    assert project.memory.log()[0]["commits"] == ["Export invoices"]
    assert SUBJECTS[0] not in project.memory.standup()["text"] + project.memory.wake_up()


def test_after_a_forges_squash_the_trunks_commit_stands(project, committed):
    project.git("switch", "-q", "main")
    project.git("merge", "-q", "--squash", BRANCH)
    project.git("commit", "-qm", "\n\n* ".join(["Export invoices (#7)", *SUBJECTS]))
    project.git("branch", "-qD", BRANCH)
    assert commits(project) == last(project)


def test_one_that_git_never_had_is_marked(project, committed):
    committed.turn("commit it", commits=(Commit("Never made", "1a2b3c4"),))
    notes = {line["text"]: line["note"] for line in project.memory.resume()["done"]}
    assert notes["Committed 1a2b3c4 Never made"] == "not found in git"


def test_one_that_is_dated_before_its_turn_is_known_by_its_hash(project, committed):
    project.git("commit", "--allow-empty", "-qm", "Backdated", "--date=2020-01-01")
    project.git("rebase", "-qf", "--committer-date-is-author-date", "HEAD~")
    made = Commit("Backdated", project.git("rev-parse", "--short=7", "HEAD"))
    committed.turn("commit it", commits=(made,))
    done = project.memory.resume()["done"]
    assert (f"Committed {last(project)[0]}", "") in [(e["text"], e["note"]) for e in done]


def test_one_on_another_branch_is_found_there(project, committed):
    project.git("switch", "-qc", "fix/side")
    project.git("commit", "--allow-empty", "-qm", "Mend it aside")
    committed.turn("commit that aside", commits=(Commit("Mend it aside"),))
    done = project.memory.resume(branch=BRANCH)["done"]
    assert (f"Committed {last(project)[0]}", "on another branch") in [
        (e["text"], e["note"]) for e in done
    ]


def test_after_a_reset_no_commit_on_other_files_is_taken_for_them(project, committed):
    project.git("reset", "-q", "--hard", "main")
    project.write("logo.svg", "<svg/>")
    project.git("add", "logo.svg")
    project.git("commit", "-qm", "New logo")
    text = project.memory.resume()["text"]
    assert (text.count("Committed"), text.count("since taken off the branch")) == (2, 2)


def test_a_merge_that_only_has_its_title_is_not_the_commit(project, committed):
    project.git("switch", "-qc", "other", "main")
    project.git("commit", "--allow-empty", "-qm", "Somebody else's way")
    project.git("switch", "-q", "main")
    project.git("merge", "--no-ff", "-qm", f"Merge pull request #73\n\n{SUBJECTS[1]}", "other")
    project.git("branch", "-qD", BRANCH)
    assert "#73" not in project.memory.resume(branch=BRANCH)["text"]
