"""What commit 0a6c66e stored opens whole, and work goes on in it."""

import json
import shutil

import pytest
from helpers import Project
from release import DATA, ENCODINGS, known_part, recorded

from daybook import DaybookError, Memory

pytestmark = pytest.mark.slow
STORES = recorded("stores")
NAMES, LINES = STORES["names"], STORES["note_lines"]


def text_of(project, pattern="memory/*.md"):
    root = Memory(project.path).path()
    return "".join(path.read_text("utf-8") for path in sorted(root.glob(pattern)))


def found(project, query, **options):
    return Memory(project.path).search(query, mode="keyword", **options)


def assert_resolves(project, given, changed=()):
    memory = Memory(project.path)
    for name, entry_id in (given["chunks"] | {name: name for name in given["entries"]}).items():
        old, new = dict(given["entries"][entry_id]), memory.expand(name)
        del old["chunk_hash"]  # chunks may be cut anew, as long as the old hashes resolve
        for field in ("source", *changed):
            del old[field]
        # A quoted line that looks like a part keeps its indent, which 0a6c66e wrongly took off.
        new["content"] = new["content"].replace(
            "\n    - User: not a label", "\n- User: not a label"
        )
        assert known_part(new, old) == old, name


def resume(project, session):
    chat = project.chat()
    chat.session, chat.path = session, chat.path.with_stem(session)
    return chat


@pytest.mark.parametrize("name", STORES["projects"])
def test_every_id_and_chunk_hash_gives_the_same_entry(old_home, name):
    assert_resolves(Project(old_home / name), STORES["projects"][name])


def test_they_resolve_without_the_old_index(shop):
    shutil.rmtree(shop.shared / "index")
    assert_resolves(shop, STORES["projects"]["shop"])


def test_a_clone_of_the_shared_store_gives_the_same_entries(old_home):
    clone = Project(old_home / "team").clone(old_home / "clone")
    assert_resolves(clone, STORES["projects"]["team"])
    assert clone.git("status", "--short") == ""


@pytest.mark.parametrize("name", STORES["projects"])
def test_every_turn_has_its_transcript_after_the_hosts_deleted_theirs(old_home, name):
    for folder in (".claude", ".codex", ".openclaw", ".local/share/opencode"):
        shutil.rmtree(old_home / folder)
    memory = Memory(old_home / name)
    transcripts = STORES["projects"][name]["transcripts"]
    new = {entry_id: memory.transcript(entry_id)["turns"] for entry_id in transcripts}
    assert known_part(new, transcripts) == transcripts


def test_the_old_index_serves_a_search_by_meaning(shop, monkeypatch):
    monkeypatch.delenv("DAYBOOK_EMBEDDING_PROVIDER")
    shop.env["DAYBOOK_INDEX_BUDGET"] = "600"
    hits = shop.json("search", "how big are profile pictures", "--mode", "dense")
    assert "Avatars are 256 pixels wide." in hits[0]["content"]


def test_wings_corrections_and_edited_files_are_still_known(shop):
    assert [hit.wing for hit in found(shop, "cents", wing="reviewer")] == ["reviewer"]
    assert NAMES["turn"] in [hit.id for hit in found(shop, "quokka", file="src/cart.py")]
    successors = {hit.id: hit.superseded_by for hit in found(shop, "deploys Fabric")}
    assert successors[NAMES["replaced"]] == NAMES["fact"]
    assert "Backups run nightly." in Memory(shop.path).wake_up()


@pytest.mark.parametrize("word", STORES["forgotten"])
def test_a_forgotten_entry_stays_forgotten_when_its_text_is_put_back(shop, word):
    entry = STORES["forgotten"][word]
    assert word in shop.write(entry["source"], entry["before"]).read_text()
    assert not [hit for hit in found(shop, word) if word in hit.content]
    for name in (entry["id"], entry["chunk_hash"]):
        with pytest.raises(DaybookError):
            Memory(shop.path).expand(name)
    (shop.root / "forgotten.md").write_text("")  # only the tombstone kept it out
    shop.write(entry["source"], entry["before"])
    assert word in found(shop, word)[0].content


@pytest.mark.parametrize("ledger", ["kept", "lost"])
def test_importing_the_same_transcripts_adds_nothing(shop, old_home, ledger):
    if ledger == "lost":
        shutil.rmtree(shop.shared / "state/captured")
    report = shop.json("import", *(old_home / path for path in STORES["imported"]))
    assert report["conversations"] >= len(STORES["imported"])
    assert (report["added"], report["failed"]) == (0, [])
    assert not [word for word in STORES["forgotten"] if word in text_of(shop)]
    completed = ("content", "start_line", "end_line")  # an entry may gain what was cut from it
    assert_resolves(shop, STORES["projects"]["shop"], changed=completed)


def test_a_deleted_journal_comes_back_from_the_old_transcript_copies(shop):
    (shop.shared / "memory/2026-03-20.md").unlink()
    assert shop.json("import", "--restore")["added"] > 1
    assert "added a quokka" in Memory(shop.path).expand(NAMES["turn"])["content"]


def test_the_old_mirror_survives_git_clean(shop):
    shop.git("clean", "-xdf", ".memsearch")
    assert not (shop.root / "memory").exists()
    assert found(shop, "quokka")[0].id == NAMES["turn"]


def test_an_old_conversation_goes_on_and_no_old_entry_changes(shop):
    before = text_of(shop, "memory/2026-03-20.md")
    resume(shop, NAMES["session"]).turn("Add a narwhal discount", "Added.")
    after = text_of(shop, "memory/2026-03-20.md")
    assert after.startswith(before)
    assert after.count("\n### ") == before.count("\n### ") + 1
    assert found(shop, "narwhal")[0].session == NAMES["session"]


def test_a_turn_made_while_daybook_was_off_is_not_caught_up(shop):
    chat = resume(shop, NAMES["paused"]).turn("After the pause", "Seen again.")
    assert "xanaduq" in chat.path.read_text()
    assert "After the pause" in text_of(shop)
    assert "xanaduq" not in text_of(shop) + text_of(shop, "transcripts/*")


def test_a_conversation_that_was_killed_is_caught_up(shop):
    assert "wombat" not in text_of(shop)
    shop.chat().fire("session_start")
    assert found(shop, "wombat")[0].session == NAMES["killed"]


def test_an_old_entry_can_be_forgotten(shop):
    Memory(shop.path).forget(NAMES["turn"])
    assert "quokka" not in text_of(shop) + text_of(shop, "transcripts/*")


def test_a_shared_store_stays_trusted_and_new_turns_are_private(old_home):
    team = Project(old_home / "team")
    team.chat().turn("And the cache?", "Valkey.")
    assert "Valkey." in text_of(team)
    assert team.git("status", "--short") == ""
    assert team.json("status")["trusted"] is True


def test_the_waiting_proposal_can_be_accepted(shop):
    assert known_part(shop.json("notes", "diff"), STORES["proposals"]) == STORES["proposals"]
    shop.run("notes", "accept", "--yes")
    assert LINES["waiting"] in text_of(shop, "PROJECT.md")
    assert LINES["accepted"] in text_of(shop, "PROJECT.md")


def test_a_rejected_line_is_not_proposed_again(shop):
    proposed = json.dumps(shop.json("notes", "propose"))
    assert "Deploys use Nomad." in proposed
    assert LINES["rejected"] not in proposed


def test_the_notes_history_can_be_read_and_undone(shop):
    assert known_part(shop.json("notes", "log"), STORES["notes_log"]) == STORES["notes_log"]
    shop.run("notes", "revert")
    assert text_of(shop, "PROJECT.md") == "# Project\n\n- Prices are in cents.\n"


def test_candidates_keep_their_state_text_and_history(shop):
    states = {item["name"]: item["state"] for item in shop.json("skills", "list")}
    assert states == {name: old["state"] for name, old in STORES["skills"].items()}
    for name, old in STORES["skills"].items():
        assert known_part(shop.json("skills", "status", name), old) == old
    assert shop.json("skills", "mine") == []


def test_a_candidate_can_be_compared_and_reverted(shop):
    assert "-First way.\n+Second way." in shop.json("skills", "diff", "ship")["diff"]
    shop.run("skills", "revert", "ship")
    assert "First way." in shop.json("skills", "status", "ship")["text"]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_store_in_an_old_encoding_is_searched_and_written_to(old_home, encoding):
    project = Project(old_home / encoding)
    project.chat().turn("Add a narwhal", "Añadido.")
    for text in ("Zoë’s crème brûlée costs 5 €", "Im Büro, 数据库", "soufflé", "façade", "Añadido"):
        assert text in found(project, text)[0].content
    settings = project.json("config", "list")
    assert (settings["index.chunk_size"], settings["search.fusion"]) == (400, "rrf")
    memory = Memory(project.path)
    for name, entry_id in STORES["projects"][encoding]["chunks"].items():
        assert memory.expand(name)["id"] == entry_id


@pytest.mark.parametrize("upgraded", [False, True])
def test_uninstall_undoes_the_old_setup(shop, old_home, upgraded):
    records = json.loads((old_home / DATA / "installed.json").read_text())
    written = [old_home / name for record in records.values() for name in record["files"]]
    written.append(old_home / ".codex/hooks.json")
    assert all(path.exists() for path in written)
    if upgraded:
        hooks = (old_home / ".codex/hooks.json").read_text()
        shop.run("setup")
        after = (old_home / ".codex/hooks.json").read_text()
        assert after.count("hook stop") == hooks.count("hook stop") == 1
    shop.run("uninstall")
    assert not [path for path in written if path.exists()]
    for name, text in STORES["own_settings"].items():
        assert (old_home / name).read_text() == text
    assert "quokka" in text_of(shop)
