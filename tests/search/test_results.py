"""What a list of hits shows, and what it suggests next."""

import shlex
import shutil
import sys
from datetime import UTC, datetime, timedelta

import pytest
from helpers import BARE, NOTES, Project

from daybook import Memory, hosts
from daybook.common import paths
from daybook.hosts.turn import EDIT, RUN, SAY, Conversation, RawStep, RawTurn
from daybook.search import printed
from evaluation.corpus import save_turns

FILLER = " ".join(f"RawStep {n} went as it was planned to go." for n in range(40))


@pytest.fixture(autouse=True)
def keywords_only(monkeypatch):
    monkeypatch.setenv("DAYBOOK_EMBEDDING_PROVIDER", "none")


def talk(project, session, day, *turns):
    """Each turn is a prompt, a reply and any steps before the reply."""
    start = datetime.fromisoformat(day).replace(hour=9, tzinfo=UTC)
    made = []
    for n, (prompt, reply, *steps) in enumerate(turns):
        made.append(RawTurn(f"{session}-{n}", prompt, start + timedelta(minutes=n)))
        made[-1].steps += [*steps, RawStep(SAY, reply)]
    save_turns(project.store, Conversation(hosts.DEFAULT, session, ""), made)


def listed(project, query, **options):
    memory = project.memory
    hits = memory.search(query, **options)
    return "\n".join(printed.listing(hits, memory.nearby))


def test_a_hit_quotes_the_finding_whole_under_its_speaker_and_title(project):
    finding = "The walnut export stalls because the cursor holds a lock on the ledger table."
    chatter = [
        RawStep(SAY, "Now let me look at the walnut export."),
        RawStep(RUN, "make walnut-export"),
    ]
    talk(
        project,
        "one",
        "2026-03-02",
        ("Speed up the nightly reports", "I will."),
        (f"Implement the following plan:\n{FILLER}", f"{FILLER} {finding} {FILLER}", *chatter),
    )
    text = listed(project, "why does the walnut export stall?")
    assert finding in text.partition("Agent:")[2]
    assert 'in "Speed up the nightly reports"' in text
    assert not [noise for noise in ("Ran:", "Now let me") if noise in text]
    assert project.memory.search("walnut")[0].title == project.memory.log()[0]["title"]


def test_what_follows_a_telling_heading_is_quoted_though_it_lacks_the_querys_words(project):
    cause = "The cursor holds a lock on the ledger table."
    reply = f"## What I looked at\n{FILLER}\n## Root cause\n{cause}\n## Other notes\n{FILLER}"
    talk(project, "one", "2026-03-02", ("Why does the walnut export stall?", reply))
    assert cause in listed(project, "walnut export stall")


def test_two_hits_may_quote_the_same_short_answer(project):
    for name in ("walnut", "pecan"):
        talk(project, name, "2026-03-02", (f"Which port has the {name} server?", "It is 8080."))
    assert listed(project, "server port").count("It is 8080.") == 2


def test_a_table_is_quoted_by_whole_rows_and_a_command_only_for_its_own_words(project):
    rows = "".join(f"| job{n} | {n} s |\n" for n in range(150))
    table = f"| Job | Time |\n|---|---|\n{rows}| pecan | 412 s |"
    talk(project, "one", "2026-03-02", ("Time the jobs", table, RawStep(RUN, "./clock --hazel")))
    assert "pecan | 412 s" in listed(project, "pecan")
    assert "---" not in listed(project, "pecan")
    assert "Ran: `./clock --hazel`" in listed(project, "hazel")


def test_the_last_draft_stands_for_the_others(project):
    draft = "The walnut rollout starts in Lisbon, then moves to Porto, with a canary of %d hosts."
    talk(project, "one", "2026-03-02", *[(f"Revise it, take {n}", draft % n) for n in range(6)])
    talk(project, "two", "2026-03-01", ("Who signs it off?", f"Ines signs the rollout. {FILLER}"))
    hits = project.memory.search("walnut rollout", 2)
    assert [hit.turn for hit in hits] == ["one-5", "two-0"]
    assert len(project.memory.search("walnut rollout", 6, session="one")) == 6


def test_only_a_file_that_git_had_is_gone(project):
    edits = [RawStep(EDIT, name) for name in ("src/cart.py", "scratch.py", "/tmp/probe.sh")]
    talk(project, "one", "2026-03-02", ("Mend the walnut total", "Done.", *edits))
    assert project.memory.search("walnut")[0].flags == []
    (project.path / "src/cart.py").unlink()
    assert project.memory.search("walnut")[0].flags == ["file-gone:src/cart.py"]
    project.commit()
    assert project.memory.search("walnut")[0].flags == ["file-gone:src/cart.py"]


def test_a_file_of_another_branch_is_not_gone_and_a_staged_deletion_is(project):
    project.git("switch", "-qc", "feature")
    project.write("src/new.py", "")
    project.commit().git("switch", "-q", "main")
    project.git("rm", "-q", "src/cart.py")
    edits = [RawStep(EDIT, "src/new.py"), RawStep(EDIT, "src/cart.py")]
    talk(project, "one", "2026-03-02", ("Mend the walnut total", "Done.", *edits))
    talk(project, "two", "2090-03-02", ("Mend the pecan total", "Done.", *edits))  # since a commit
    for query in ("walnut", "pecan"):
        assert project.memory.search(query)[0].flags == ["file-gone:src/cart.py"]


@pytest.mark.parametrize(
    ("later", "reverses"),
    [
        (("Drop Redis, it costs too much.", "Done."), True),
        (("Cut the bill", "Replaced Redis with Postgres."), True),
        (("Let's go with Valkey instead of Redis", "Done."), True),
        (("Remove the unused import in the Redis client", "Done."), False),
        (("Don't remove Redis.", "Understood."), False),
        (("Move the login cache to Redis 8", "Done."), False),
        (("Should we drop Redis?", "It is fine."), False),
        (("Don't drop Redis.", "Understood."), False),
        (("Upgrade Redis to 8.", "Done."), False),
        (("Drop the avatars table.", "Done."), False),
    ],
)
def test_a_reversal_is_shown_with_the_decision(project, later, reverses):
    project.day("2026-01-05", *NOTES)
    talk(project, "one", "2026-03-02", ("Use Redis for the login cache.", "Done."))
    talk(project, "two", "2026-04-02", later)
    hits = {hit.session: hit for hit in project.memory.search("which login cache do we use?")}
    assert bool(hits["one"].flags) == reverses
    if reverses:
        assert hits["one"].flags == [f"reversed-by:{hits['two'].id}"]
    own = project.memory.search("which login cache do we use?", from_user=True)
    assert not [hit for hit in own if "Agent" in hit.content]


def test_a_list_with_nothing_strong_gives_the_stores_own_words(project):
    reply = "The upload dies with ETIMEDOUT in sendChunk, so telemetry never sees it."
    talk(project, "one", "2026-03-02", ("Mend the upload", reply))
    text = listed(project, "upload vanishes overnight without warning")
    assert text.startswith("No strong match, but the answer may")
    assert "no entry has: vanishes, overnight" in text
    assert {"ETIMEDOUT", "sendChunk"} <= set(text.partition("nearby: ")[2].replace(",", "").split())
    assert "nearby: telemetry" in listed(project, "telemtry")
    assert "nearby" not in listed(project, "upload ETIMEDOUT")
    in_chat = Memory(project.path, chat="group:1")
    assert (in_chat.search("telemtry upload"), in_chat.nearby) == ([], ((), ()))


def test_nearby_words_are_whole(project):
    name = "extractNewModifiedFilesFromLiveTranscript"
    talk(project, "one", "2026-03-02", ("Mend the upload", f"{name} में कुर्सी टूटी है।"))
    memory = project.memory
    memory.search("upload vanishes overnight without warning")
    assert {name, "कुर्सी"} <= set(memory.nearby.words)


@pytest.mark.parametrize("python", [BARE, [sys.executable]])
def test_an_explanation_leads_before_a_command_that_names_its_subject(project, python):
    reply = "It is slow because the heron cache is cold after every deploy of the web tier."
    talk(project, "one", "2026-03-02", ("Why so slow?", reply, RawStep(RUN, "make heron")))
    text = project.run("transcript", "one", "--query", "heron", python=python).stdout
    assert reply in text.partition("\n\n")[0]
    assert "[Command] make heron" in text


def test_a_transcripts_best_passage_leads_and_is_whole(project):
    finding = "The heron overflows, " + "and then again " * 60 + "until the disk is full."
    reply = f"{FILLER} {FILLER} {finding} {FILLER} {FILLER}"
    talk(project, "one", "2026-03-02", (FILLER, reply), ("And now?", "All is well."))
    lead, _, rest = project.memory.transcript("one", query="heron")["text"].partition("\n\n")
    assert lead.startswith("Best match")
    assert finding in lead
    assert "heron" not in rest


def test_an_entry_that_ends_in_a_question_names_the_reply(project):
    talk(project, "one", "2026-03-02", ("Mend the walnut job", "A or B?"), ("Take B.", "Done."))
    memory = project.memory
    reply = memory.expand(memory.expand(memory.search("walnut")[0].id)["next_turn"])
    assert (reply["turn"], reply["next_turn"]) == ("one-1", "")


def follow(place, output, entry=""):
    hints = [line for line in output.split("\n") if line.startswith("Next: daybook ")]
    commands = [shlex.split(hint.replace(" ID", f" {entry}"))[2:] for hint in hints]
    return [place.run(*command, python=BARE).stdout for command in commands]


def test_each_hint_works_as_printed_from_another_folder(project, home):
    talk(project, "one", "2026-03-02", ("Mend the walnut job", "Mended."))
    outside = Project(home)
    found = outside.run("search", "walnut", "--project", project.path.name, python=BARE).stdout
    (expanded,) = follow(outside, found, found[1:13])
    assert "[Human] Mend the walnut job" in follow(outside, expanded)[0]


def projects_of(memory, query="walnut", **options):
    hits = memory.search(query, 20, all_projects=True, **options)
    return sorted(hit.project.rpartition("/")[2] for hit in hits)


def test_all_projects_names_each_hits_project_and_its_hints_work(project, home):
    other = Project(home / "a b/shop").init()
    other.chat().turn("Mend the walnut job", "The walnut job lacked a lock.")
    talk(project, "one", "2026-03-02", ("Time the walnut job", "It takes an hour."))
    project.memory.remember("Every walnut job runs at night.", everywhere=True)
    assert projects_of(project.memory) == ["", "Zoë's shop", "shop"]
    text = project.run("search", "walnut job", "--all-projects", python=BARE).stdout
    assert "· project shop ·" in text
    expanded = "".join(follow(project, text))
    assert all(words in expanded for words in ("lacked a lock", "an hour", "at night"))
    assert projects_of(project.memory, session="on") == ["Zoë's shop"]
    assert projects_of(project.memory, "lock", from_user=True) == []
    assert "lock" not in listed(project, "walnut")
    assert "lock" not in project.chat().recall("Why did the walnut job lack a lock?")


def test_all_projects_passes_over_what_is_gone_or_has_opted_out(project, home):
    names = ("kept", "moved", "emptied", "private", "newer")
    others = {name: Project(home / name) for name in names}
    for name, other in others.items():
        talk(other, name, "2026-03-02", (f"Mend the walnut job in {name}", "Mended."))
    Project(home / "unwritten").day("2026-01-05", "The walnut job is slow.")
    others["moved"].path.rename(home / "elsewhere")
    others["emptied"].root.rename(home / "bin")
    others["private"].keep("config.toml", "[search]\nall_projects = false\n")
    others["newer"].keep("state/format", "99\n")
    memory = project.memory
    assert projects_of(memory) == ["kept"]
    assert [notice.partition(":")[0] for notice in memory.notices] == ["~/newer"]
    assert not others["emptied"].root.exists()
    assert projects_of(others["private"].memory) == ["kept", "private"]
    talk(Project(home / "elsewhere"), "later", "2026-03-03", ("Go on", "Yes."))
    assert projects_of(project.memory) == ["elsewhere", "kept"]


def test_a_strangers_memories_are_marked_in_another_project(project, home):
    origin = Project(home / "origin").init()
    origin.write(".memsearch/memory/2026-01-05.md", "The walnut job is slow.")
    clone = origin.commit("-f").clone(home / "clone")
    talk(clone, "one", "2026-03-02", ("Look around", "Done."))
    (hit,) = project.memory.search("walnut", all_projects=True)
    assert (hit.project, hit.flags) == (str(clone.path), ["untrusted"])


def test_meaning_finds_the_right_project(project, home, monkeypatch):
    monkeypatch.delenv("DAYBOOK_EMBEDDING_PROVIDER")
    monkeypatch.setenv("DAYBOOK_INDEX_BUDGET", "60")  # none of them is embedded yet
    for name, note in zip("abc", NOTES, strict=False):
        other = Project(home / name)
        talk(other, name, "2026-03-02", ("Note this", note))
    hits = project.memory.search("how do we compile the front-end?", all_projects=True)
    assert hits[0].project == str(home / "a")


def test_opting_out_reaches_one_project_and_survives_a_broken_file(project, home):
    others = {name: Project(home / name) for name in ("kept", "private", "broken", "misspelt")}
    for name, other in others.items():
        talk(other, name, "2026-03-02", (f"Mend the walnut job in {name}", "Mended."))
    others["private"].run("config", "set", "search.all_projects", "false")
    others["kept"].keep("config.toml", "colour = 3\n")
    others["broken"].keep("config.toml", "[search]\nall_projects = false\noops\n")
    others["misspelt"].keep("config.toml", "[search]\nall_projects = 'never'\n")
    memory = project.memory
    assert projects_of(memory) == ["kept"]
    assert ["may have opted out" in notice for notice in memory.notices] == [True, True]


def test_all_projects_finds_stores_that_were_written_before_the_register(project, home):
    hooked, imported = Project(home / "hooked"), Project(home / "imported")
    hooked.chat().turn("Mend the walnut job", "It lacked a lock.")
    transcript = imported.chat().ask("Time the walnut job").say("It takes an hour.").path
    imported.run("import", transcript)
    shutil.rmtree(paths.data_dir() / "stores")
    assert projects_of(project.memory) == ["hooked"]
    assert "added: 0" in imported.run("import", transcript).stdout
    assert projects_of(project.memory) == ["hooked", "imported"]


def test_a_store_that_only_a_variable_names_is_reported(project, home, monkeypatch):
    other = Project(home / "other")
    with monkeypatch.context() as patch:
        patch.setenv("MEMSEARCH_DIR", str(home / "far away"))
        talk(other, "one", "2026-03-02", ("Mend the walnut job", "Mended."))
    memory = project.memory
    assert projects_of(memory) == []
    other.run(*shlex.split(memory.notices[0].split("`")[1])[1:])
    assert projects_of(project.memory) == ["other"]


def test_a_reversal_in_another_project_is_listed_with_its_decision(project, home):
    other = Project(home / "other")
    other.day("2026-01-05", *NOTES)
    talk(other, "one", "2026-03-02", ("Use Redis for the login cache.", "Done."))
    talk(other, "two", "2026-04-02", ("Drop Redis, it costs too much.", "Done."))
    for n in range(5):
        talk(project, f"own{n}", "2026-03-01", (f"Warm login cache {n}", f"{NOTES[n]} {FILLER}"))
    hits = project.memory.search("which login cache do we use?", all_projects=True)
    sessions = [hit.session for hit in hits]
    assert (len(hits), sessions[sessions.index("one") + 1]) == (5, "two")
