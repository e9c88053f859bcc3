"""What the default ranking weighs, and when it does without the model."""

import os
import shutil
import sys
from datetime import date

import numpy as np
import pytest
from helpers import CACHE, NOTES, read_only

from daybook import DaybookError
from daybook.common import files
from daybook.index.catalog import Row
from daybook.search import pipeline, ranking
from daybook.search.fusion import Weights
from daybook.search.query import Query
from daybook.search.ranking import Dense
from daybook.store.settings import Settings
from daybook.vectors import embedders, local_vectors, runtime

PLAIN = "when do password reset links expire?"
REWORDED = "how do we compile the front-end?"


@pytest.fixture
def embedded(project, monkeypatch):
    """The texts that the real model is given, once the notes are indexed."""
    project.day("2026-01-05", *NOTES)
    project.memory.index()
    monkeypatch.setenv("DAYBOOK_INDEX_BUDGET", "600")
    texts, encode = [], embedders.Onnx._encoded

    def noting(self, text, query):
        texts.append(text)
        return encode(self, text, query)

    monkeypatch.setattr(embedders.Onnx, "_encoded", noting)
    return texts


def test_a_plain_question_imports_no_package_even_after_a_new_turn(project, embedded):
    project.day("2026-01-06", "The mascot is a heron.")
    done = project.run("search", PLAIN, python=[sys.executable, "-X", "importtime"])
    assert "one hour" in done.stdout
    assert "daybook.search.ranking" in done.stderr
    assert "numpy" not in done.stderr


def test_the_default_takes_the_model_when_the_keywords_are_unsure(project, embedded):
    assert "electron-vite" in project.memory.search(REWORDED)[0].content
    project.memory.search("invoices")  # one word does not say what is meant
    assert set(embedded) == {REWORDED, "invoices"}


@pytest.mark.parametrize("options", [{"mode": "hybrid"}, {"fusion": "rrf"}, {"rerank": True}])
def test_an_explicit_choice_uses_both(project, embedded, options):
    assert len(project.memory.search(PLAIN, 20)) < len(NOTES)
    assert not embedded
    assert len(project.memory.search(PLAIN, 20, **options)) == len(NOTES)


def test_the_mode_is_a_setting_and_a_flag(project, embedded, monkeypatch):
    assert len(project.json("search", PLAIN, "-k", 20, "--mode", "hybrid")) == len(NOTES)
    monkeypatch.setenv("DAYBOOK_SEARCH_MODE", "hybrid")
    assert len(project.memory.search(PLAIN, 20)) == len(NOTES)
    assert len(project.memory.search(PLAIN, 20, mode="auto")) < len(NOTES)
    with pytest.raises(DaybookError, match="auto, hybrid, keyword, dense"):
        project.memory.search(PLAIN, mode="both")


def test_plain_questions_alone_do_not_let_the_vectors_fall_behind(project, embedded):
    project.day("2026-01-06", *(f"Ticket {n}." for n in range(pipeline._MAY_WAIT + 1)))
    first = project.memory.search(PLAIN)
    assert len(embedded) == pipeline._MAY_WAIT + 1
    assert project.memory.search(PLAIN) == first


def test_the_newest_entries_are_embedded_first_whenever_they_arrived(project, embedded):
    for day in ("2026-03-01", "2025-01-01", "2026-02-01"):
        project.day(day, *(f"{day} note {n}" for n in range(embedders.Onnx.batch)))
        project.memory.search("note", mode="keyword")
    project.memory.index()
    assert {text[:10] for text in embedded[: embedders.Onnx.batch]} == {"2026-03-01"}


def test_a_plain_question_embeds_nothing_that_could_not_be_kept(project, embedded, home):
    project.day("2026-01-06", *(f"Ticket {n}." for n in range(pipeline._MAY_WAIT + 1)))
    project.memory.search(PLAIN, mode="keyword")
    python = [*read_only(home), sys.executable, "-X", "importtime"]
    done = project.run("search", PLAIN, python=python)
    assert "one hour" in done.stdout
    assert "numpy" not in done.stderr


def test_most_of_the_words_deep_in_a_pasted_log_do_not_spare_the_model(project, embedded):
    lines = [f"line {n} of the build" for n in range(3000)]
    lines[1500] = "heron walnut almond pecan"
    project.chat().turn("\n".join(lines), "That is a long log.")
    project.memory.index()
    embedded.clear()
    assert project.memory.search("heron walnut almond pecan")[0].match == "strong"
    assert not embedded
    project.memory.search("heron walnut almond pecan invoices")
    assert embedded


@pytest.fixture
def fresh_vector(model, home, monkeypatch):
    """Embeds as a new process would, with the prepared copy in a cache of the test's own."""
    embedder = embedders.load(Settings())
    monkeypatch.setattr(runtime.paths, "cache_dir", lambda: home / "cache")
    monkeypatch.setattr(type(model), "is_default", True)

    def embed(copies=1):
        runtime._prepared.cache_clear()
        return embedder.embed([PLAIN] * copies)

    yield embed
    runtime._prepared.cache_clear()


@pytest.mark.parametrize("damage", [lambda data: b"cut", lambda data: bytes(len(data))])
def test_a_damaged_prepared_model_is_made_again(fresh_vector, home, damage):
    first = fresh_vector()
    assert (fresh_vector(copies=4) == first).all()
    (weights,) = home.glob("cache/prepared/*/weights")
    whole = weights.read_bytes()
    runtime._prepared.cache_clear()
    weights.write_bytes(damage(whole))
    assert (fresh_vector() == first).all()
    assert weights.read_bytes() == whole


def test_a_prepared_model_that_does_not_load_is_done_without_once(fresh_vector, home):
    first = fresh_vector()
    (graph,) = home.glob("cache/prepared/*/model.onnx")
    was = graph.stat()
    graph.write_bytes(bytes(was.st_size))
    os.utime(graph, ns=(was.st_atime_ns, was.st_mtime_ns))
    assert fresh_vector() == pytest.approx(first, abs=1e-5)
    assert (fresh_vector() == first).all()
    assert any(graph.read_bytes())


def test_no_search_waits_for_another_to_prepare_the_model(fresh_vector, home):
    with files.lock(home / "cache/prepared/lock"):
        meanwhile = fresh_vector()
    assert not list(home.glob("cache/prepared/*/weights"))
    assert fresh_vector() == pytest.approx(meanwhile, abs=1e-5)


def test_the_copy_of_one_other_runtime_is_kept(fresh_vector, home):
    for age, name in enumerate(("newer", "older")):
        (home / "cache/prepared" / name).mkdir(parents=True)
        os.utime(home / "cache/prepared" / name, (1000 - age, 1000 - age))
    fresh_vector()
    assert [path.name for path in home.glob("cache/prepared/*er")] == ["newer"]


def test_a_read_only_cache_with_no_prepared_model_serves_a_search(project, embedded, model, home):
    shutil.copytree(model.folder, home / "cache" / model.folder.relative_to(CACHE))
    python = [*read_only(home / "cache"), sys.executable]
    done = project.run("search", REWORDED, python=python, XDG_CACHE_HOME=str(home / "cache"))
    assert "electron-vite" in done.stdout
    assert not done.stderr


def leader(asked, texts, dense):
    """Of notes with these terms, the number of the one that ranks first."""
    query = Query(asked, date(2026, 1, 1), 1000, lambda term: 10)
    rows = [
        Row(n, "f", str(n), "", str(n), 0, False, "", "", f" {text} ")
        for n, text in enumerate(texts)
    ]
    matches = {row.id: ranking.match(query, row.terms, 3, Weights()) for row in rows}
    scores = ranking.context(rows, matches, dense, Weights())
    return max(scores, key=scores.get)


def test_a_stray_word_does_not_outweigh_meaning_but_the_whole_query_does():
    asked, dense = "heron walnut almond pecan hazel", Dense({0: 0.3, 1: 0.5}, 0.1)
    assert leader(asked, ["heron x", "y z"], dense) == 1
    assert leader(asked, [asked, "y z"], dense) == 0


def test_one_near_chunk_deep_in_a_long_entry_counts_for_less_than_its_opening():
    nearest = {0: 0.5, 1: 0.45}
    assert leader("heron", ["x", "y"], Dense(nearest, 0.1)) == 0
    assert leader("heron", ["x", "y"], Dense(nearest, 0.1, openings={0: 0.1, 1: 0.45})) == 1


def test_an_entry_that_is_about_the_subject_throughout_leads():
    dense = Dense({0: 0.5, 1: 0.45}, 0.1, openings={0: 0.4, 1: 0.4})
    assert leader("heron", ["x", "y"], dense) == 0
    assert leader("heron", ["x", "y"], dense._replace(wholes={0: 0.3, 1: 0.5})) == 1


def test_the_whole_of_a_document_is_the_direction_of_its_chunks_mean():
    rows = np.eye(2, dtype=np.float32)
    found = local_vectors.Closeness.of(["a", "b"], rows, rows[0])
    assert found == ({"a": 1, "b": 0}, pytest.approx(0.5**0.5))
