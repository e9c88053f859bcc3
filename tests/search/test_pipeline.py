"""One suite for both indexes: the local one and Milvus Lite."""

import pytest
from helpers import NOTES

from daybook import DaybookError, Memory

NOW = "2026-03-25"  # a Wednesday


class Checked(Memory):
    def search(self, *arguments, **options):
        hits = super().search(*arguments, **options)
        assert not self.notices  # a fall-back to keywords must not pass for the real thing
        return hits

    def first(self, query, **options):
        return self.search(query, now=NOW, **options)[0]


@pytest.fixture(params=["none", "lite"], ids=["local", "milvus"])
def memory(request, project, monkeypatch):
    monkeypatch.setenv("DAYBOOK_MILVUS_URI", request.param)
    monkeypatch.setenv("DAYBOOK_INDEX_BUDGET", "600")
    project.day("2026-01-05", *NOTES)
    return Checked(project.path)


def test_a_note_is_found_by_meaning_alone(memory):
    for options in (
        {},
        {"mode": "dense"},
        {"fusion": "rrf"},
        {"fusion": "weighted"},
        {"rerank": True},
    ):
        assert (
            "electron-vite" in memory.first("how do we compile the front-end?", **options).content
        )
    assert memory.search("how do we compile the front-end?", mode="keyword") == []


def test_the_command_prints_the_documented_fields_and_a_compact_text(memory, project):
    project.chat().turn("Why is the cart total wrong?", "It added 1.")
    hit = project.json("search", "cart total", "-k", 1)[0]
    fields = "id chunk_hash content source heading start_line end_line score"
    fields += " date session turn wing match flags"
    assert hit.keys() >= set(fields.split())
    assert project.run("search", "cart total", "-k", 1).stdout == (
        f"[{hit['id']}] 2026-03-20 · strong · claude-code"
        ' · in "Why is the cart total wrong?"\n'
        "  User: Why is the cart total wrong? Agent: It added 1.\nNext: daybook expand ID\n"
    )


def test_identifiers_codes_stems_and_other_scripts_match(memory, project):
    texts = [
        "handle_payment_event timed out",
        "Deadlock 40P01 again",
        "修复了Redis连接池泄漏",
        "Das Zertifikat ist abgelaufen",
    ]
    project.day("2026-01-06", *texts)
    queries = {
        "handlePaymentEvent": 0,
        "payments": 0,
        "40P01": 1,
        "连接池": 2,
        "Redis": 2,
        "Zertifikat abgelaufen": 3,
    }
    for query, n in queries.items():
        assert [memory.first(query, mode=mode).content for mode in ("hybrid", "keyword")] == [
            f"- {texts[n]}"
        ] * 2


def test_a_date_in_the_query_steers_the_ranking(memory, project):
    days = {
        "in January": "2026-01-20",
        "3 Feb": "2026-02-03",
        "last week": "2026-03-18",
        "on Tuesday": "2026-03-24",
    }
    for day, reason in zip(
        days.values(), ("a full disk", "a bad key", "a timeout", "a typo"), strict=True
    ):
        project.day(day, f"The release failed because of {reason}.")
    for words, day in days.items():
        assert memory.first(f"why did the release fail {words}?").date == day


def test_a_question_about_a_time_alone_gives_its_sessions(memory, project):
    project.day("2026-03-17", "Tuned the cache.", "Wrote the changelog.")
    project.day("2026-03-19", "Upgraded Node.")
    project.day("2026-03-24", "What we did last week was fine.")
    hits = memory.search("what did we do last week", now=NOW)
    assert [(hit.date[-2:], hit.match) for hit in hits] == [
        ("19", "strong"),
        ("17", "strong"),
        ("17", "strong"),
    ]
    assert memory.search("where did we leave off?", now="2026-12-01")[0].date == "2026-03-24"
    assert memory.search("what happened yesterday?", now="2026-02-02") == []


def test_filters_apply_before_the_list_is_cut(memory, project):
    project.day("2026-03-01", *(f"Cache cache eviction bug {n}." for n in range(320)))
    project.day("2026-02-01", "An old remark, in passing, about the cache.")
    odd = """src/50%_"it's".py"""
    chat = project.chat().ask("Tidy up").tool("Edit", {"file_path": str(project.path / odd)})
    chat.stop("Tidied, and looked at the cache.")
    memory.remember("The reviewer distrusts the cache.", wing="reviewer")
    for options, word in [
        ({"since": "2026-02-01", "until": "2026-02-01"}, "old remark"),
        ({"wing": "reviewer"}, "reviewer"),
        ({"file": odd}, "Tidied"),
        ({"file": project.path / "src"}, "Tidied"),
    ]:
        assert [word in hit.content for hit in memory.search("cache eviction bug", **options)] == [
            True
        ]
    assert memory.search("cache", wing='" or wing != "') == memory.search("cache", file="%") == []


def test_the_newer_of_equals_leads_and_repeats_do_not_fill_the_list(memory, project):
    for day in range(10, 20):
        project.day(
            f"2026-03-{day}", "The nightly backup of the orders database finished without errors."
        )
    project.day("2026-02-01", "Backups go to the Frankfurt bucket.")
    hits = memory.search("nightly backup", top_k=2)
    assert [hit.date for hit in hits] == ["2026-03-19", "2026-02-01"]


def test_a_later_change_leads_and_the_earlier_way_is_still_found(memory, project):
    project.day("2026-03-02", "We deploy with Fabric.")
    project.day("2026-08-03", "Replaced Fabric with Ansible.")
    assert [hit.date for hit in memory.search("how do we deploy?", 2, "2026-09-01")] == [
        "2026-08-03",
        "2026-03-02",
    ]
    assert memory.search("how did we deploy in March?", 1, "2026-09-01")[0].date == "2026-03-02"


def test_an_unknown_topic_has_no_strong_match(memory, project):
    assert memory.first("when do password reset links expire?").match == "strong"
    assert {hit.match for hit in memory.search("which Kafka partition key do we use?")} == {"weak"}
    assert project.run("search", "which Kafka partition key do we use?").stdout.startswith(
        "No strong match"
    )


def test_a_replaced_entry_ranks_below_its_successor_and_points_to_it(memory, project):
    old = memory.remember("The API listens on port 8080.")
    new = memory.remember("It moved to 7412.", replaces=old)
    first, second = memory.search("which port does the API listen on?")[:2]
    assert (first.id, first.match, second.id) == (new, "strong", old)
    assert (second.flags, second.superseded_by, memory.expand(old)["superseded_by"]) == (
        ["superseded"],
        new,
        new,
    )
    assert project.entries()[-1].anchor.replaces == old
    with pytest.raises(DaybookError, match="unknown"):
        memory.remember("x", replaces="0" * 12)


def test_a_hit_names_another_branch_and_a_file_that_is_gone(memory, project):
    project.git("switch", "-qc", "verify")
    chat = (
        project.chat()
        .ask("Rename make check")
        .tool("Write", {"file_path": str(project.write("Makefile", ""))})
    )
    chat.stop("It is now make verify.")
    project.commit()
    assert memory.first("make check").flags == []
    project.git("switch", "-q", "main")
    assert memory.first("make check").flags == ["branch:verify"]  # the file has yet to arrive
    project.git("merge", "-q", "verify")
    project.git("rm", "-q", "Makefile")
    assert "branch verify · file gone: Makefile" in project.run("search", "make check").stdout


def test_a_long_entry_is_one_hit_and_shows_its_best_part(memory):
    filler = "The cache is warmed at start. " * 100
    entry = memory.remember(f"{filler}The cache is evicted by a heron. {filler}")
    hits = [hit for hit in memory.search("cache heron", 20) if hit.id == entry]
    assert ["heron" in hit.content for hit in hits] == [True]


def test_edits_deletions_and_forgetting_reach_the_index(memory, project):
    assert "Invoices" in memory.first("invoices").content
    project.day("2026-01-05", NOTES[1], "The mascot is a heron.")
    assert len(memory.search("electron-vite", 20)) == 2
    memory.forget(memory.first("invoices").id)
    assert [hit.content for hit in memory.search("invoices")] == ["- The mascot is a heron."]


def test_query_syntax_is_only_text(memory):
    assert (
        "Invoices" in memory.first("invoices\" OR (NEAR * -x:\\ {% '; DROP TABLE docs --").content
    )
    assert {hit.match for hit in memory.search('"*')} == {"weak"}


def test_the_weights_of_the_weighted_fusion_are_settings(memory, project, monkeypatch):
    project.day("2026-01-06", "The front desk opens at nine, at the end of the hall.")
    for keyword, dense, word in (("1", "0", "desk"), ("0", "1", "electron")):
        monkeypatch.setenv("DAYBOOK_SEARCH_KEYWORD_WEIGHT", keyword)
        monkeypatch.setenv("DAYBOOK_SEARCH_DENSE_WEIGHT", dense)
        assert (
            word
            in Checked(project.path)
            .first("how do we compile the front-end?", fusion="weighted")
            .content
        )
