import json

import pytest
from helpers import ROOT

from daybook.search.fusion import Signals, Weights
from daybook.store.store import Store
from evaluation import corpus, datasets, jobs, metrics, processes, scoring, tuning


def test_the_sample_set_holds_its_floor(home):
    cases = list(datasets.sample(home))
    scores = scoring.score(cases)
    assert scores["sample-en", "all"]["R@5"] >= 0.92
    assert scores["sample-en", "paraphrase"]["R@5"] >= 0.7
    assert scores["sample-zh", "all"]["R@5"] >= 0.8
    assert scores["sample-en", "unanswerable"]["strong"] <= 0.2
    auto = {(row.name, row.kind): row for row in scoring.auto_recall(cases)}
    assert auto["sample-en", "simple"].right >= 0.8
    assert auto["sample-en", "unanswerable"].fires <= 0.1
    (as_tuned,) = tuning.Scorer(tuning.gather(cases[0])).recall(Weights())
    assert as_tuned == pytest.approx(scores["sample-en", "all"]["R@5"], abs=0.03)


def test_metrics():
    found = metrics.score(["x", "b", "x2", "x3", "x4", "x5", "c"], [["a", "b"], ["c"]])
    assert found == pytest.approx(
        {"R@1": 0, "R@5": 0.5, "R@10": 1, "MRR": 0.5, "NDCG@10": 0.591}, abs=0.001
    )


def test_locomo_loads_in_its_public_form(home):
    said = [
        {"speaker": "Ana", "dia_id": f"D1:{n}", "text": text}
        for n, text in enumerate(["Hi", "Hi", "I row"], 1)
    ]
    talk = {"session_1": said, "session_1_date_time": "1:56 pm on 8 May, 2023"}
    asked = [
        {"question": "Who rows?", "evidence": ["D1:3"], "category": 4},
        {"question": "?", "category": 5},
    ]
    (home / "locomo10.json").write_text(
        json.dumps([{"sample_id": "a", "conversation": talk, "qa": asked}])
    )
    scores = scoring.score(list(datasets.locomo(home / "locomo10.json", home)))["locomo", "all"]
    assert (scores["n"], scores["R@1"]) == (1, 1)


def test_the_benchmarks_hooks_capture_and_one_that_does_not_is_noticed(home, monkeypatch):
    monkeypatch.setattr(jobs, "_LONG_TURNS", 1)
    corpus.fill(home / "seed", 10)
    bench = jobs.Bench(home / "bench", ROOT, Store(home / "seed").root)
    assert jobs.chunks_indexed(bench.first_index()["daybook"]) >= 10
    assert bench.first_index() == {}
    stop = bench.jobs()["stop hook"]
    assert stop("").processor_seconds > 0
    bench.check_captured()
    monkeypatch.setenv("DAYBOOK_DISABLE", "1")
    stop("")
    with pytest.raises(SystemExit, match="did not capture 1 "):
        bench.check_captured()


def test_a_launcher_is_never_taken_from_another_checkout_than_the_one_named(home):
    with pytest.raises(SystemExit, match="not a checkout"):
        processes.write_launcher(home / "bin", home)


def test_the_tuning_leaves_a_corpus_out_of_its_choice(monkeypatch):
    def asked(name, right, wrong):
        others = {str(n): [(*wrong, 0, 0)] for n in range(5)}
        return tuning.Asked(name, "simple", [["right"]], {"right": [(*right, 0, 0)], **others})

    monkeypatch.setattr(tuning, "_TRIES", 100)
    by_words, by_meaning = Signals(1, 0, 0, 0, 0, 0, 0, 0, 1), Signals(0, 0, 1, 1, 1, 0, 0, 0, 1)
    both = [asked("locomo", by_words, by_meaning), asked("second", by_meaning, by_words)]
    choice = tuning.Choice(tuning.Scorer(both))
    assert choice.best(left_out="locomo").words < 1 < choice.best(left_out="second").words
    assert choice.unseen() == [0, 0]
