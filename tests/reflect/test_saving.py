"""The jobs that an answer names, as they are kept in its note."""

from taught import answer, recorded

from daybook.store import handovers, journal


def jobs(project):
    (path,) = project.root.glob("memory/handovers/*.md")
    section = next(each for each in journal.parse(path.read_text()) if each.anchor.kind)
    return handovers.parse(section.anchor, "", section.entry.text).jobs


def test_a_job_rests_on_turns_of_its_own_conversation(project):
    other, chat = recorded(project), recorded(project)
    first = chat.entry
    last = recorded(project, chat=chat).entry
    given = [
        {"name": "Fix [a]\nbug", "first": f"[{last}]", "last": first, "corrections": [last, "x"]},
        {"name": "steal a turn", "first": other.entry, "last": last},
        7,
    ]
    saved = project.memory.reflect_save(answer(chat, jobs=given))
    assert jobs(project) == (("fix a bug", first, last, (last,)),)
    assert len(saved["left_out"]) == 2


def test_the_jobs_of_an_earlier_part_stay_and_their_kinds_are_offered(project):
    chat = recorded(project)
    project.memory.reflect_save(answer(chat, jobs=["fix a bug"]))
    recorded(project, chat=chat)
    project.memory.reflect_next()
    later = {"name": "cut a release", "first": chat.entry, "last": chat.entry}
    project.memory.reflect_save(answer(chat, jobs=[later]))
    assert [job.name for job in jobs(project)] == ["fix a bug", "cut a release"]
    recorded(project)
    offered = project.memory.reflect_next()["material"]
    assert "# Kinds of job so far\n- fix a bug\n- cut a release" in offered
