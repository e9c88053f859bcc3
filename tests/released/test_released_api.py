"""The Python API of commit 0a6c66e."""

import inspect
from datetime import date, datetime

import pytest
from release import fields, recorded

import daybook
from daybook import DaybookError, Hit, Memory

NAMES, COMMANDS = recorded("stores")["names"], recorded("interface")["commands"]
REQUIRED = inspect.Parameter.empty
FILTERS = {"since": None, "until": None, "wing": None, "file": None}
# Each method's positional parameters in order, then its keyword-only ones, with their defaults.
SIGNATURES = {
    "__init__": ({"project_dir": None}, {}),
    "index": ({"force": False}, {"progress": None}),
    "search": (
        {"query": REQUIRED, "top_k": 5, "now": None},
        FILTERS | {"mode": "hybrid", "fusion": None, "rerank": False},
    ),
    "expand": ({"id": REQUIRED}, {}),
    "transcript": (
        {"target": REQUIRED},
        {"turn": None, "context": 0, "query": None, "confined": False},
    ),
    "remember": ({"text": REQUIRED}, {"wing": None, "replaces": None}),
    "forget": ({"id": REQUIRED}, {}),
    "wake_up": ({"wing": None}, {}),
}
HIT = {
    "id": str,
    "chunk_hash": str,
    "content": str,
    "source": str,
    "heading": str,
    "start_line": int,
    "end_line": int,
    "score": float,
    "date": str,
    "session": str,
    "turn": str,
    "wing": str,
    "match": str,
    "flags": list,
    "author": str,
    "host": str,
    "branch": str,
    "superseded_by": str,
}


def test_the_exports():
    assert set(daybook.__all__) >= {"DaybookError", "Hit", "Memory"}
    assert isinstance(daybook.__version__, str)
    assert issubclass(DaybookError, Exception)


@pytest.mark.parametrize("method", SIGNATURES)
def test_a_method_takes_the_same_arguments(method):
    positional, keywords = SIGNATURES[method]
    signature = inspect.signature(getattr(Memory, method))
    old = positional | keywords
    # Both ways of calling still bind, so nothing new is required.
    signature.bind("self", *positional.values(), **keywords)
    signature.bind("self", **old)


def test_a_hit_has_the_same_fields(shop):
    hit = Memory(shop.path).search("quokka")[0]
    assert isinstance(hit, Hit)
    assert {name: type(getattr(hit, name)) for name in HIT} == HIT
    assert (hit.id, hit.match, hit.date) == (NAMES["turn"], "strong", "2026-03-20")


@pytest.mark.parametrize("day", ["2026-01-05", date(2026, 1, 5), datetime(2026, 1, 5, 12)])
def test_a_time_is_text_a_date_or_a_datetime(shop, day):
    hits = Memory(str(shop.path)).search("invoices cart", 5, day, since=day, until=day)
    assert {hit.date for hit in hits} == {"2026-01-05"}


def test_what_each_method_returns(shop, monkeypatch):
    monkeypatch.chdir(shop.path)
    memory = Memory()
    for command, value in {
        "index --force": memory.index(True),
        "expand {turn}": memory.expand(NAMES["turn"]),
        "transcript {turn}": memory.transcript(NAMES["turn"]),
    }.items():
        assert not set(COMMANDS[command]["fields"]) - fields(value)
    fact = memory.remember("Narwhals ship free.", wing="sales", replaces=NAMES["fact"])
    assert memory.expand(NAMES["fact"])["superseded_by"] == fact
    assert "Narwhals ship free." in memory.wake_up("sales")
    assert fields(memory.forget(NAMES["turn"])) == {": list", "[]: str"}
    memory.search("cart " * 1000)
    assert fields(memory.notices) == {": list", "[]: str"}


def test_progress_is_told_how_many_chunks_are_done(project, monkeypatch):
    monkeypatch.delenv("DAYBOOK_EMBEDDING_PROVIDER")
    memory, calls = Memory(project.path), []
    memory.remember("Narwhals ship free.")
    assert memory.index(progress=lambda done, total: calls.append((done, total)))["embedded"] == 1
    assert calls[-1] == (1, 1)


@pytest.mark.parametrize(
    "call",
    [
        lambda memory: Memory("missing"),
        lambda memory: memory.search(" "),
        lambda memory: memory.search("cart", 0),
        lambda memory: memory.search("cart", now="soon"),
        lambda memory: memory.search("cart", mode="other"),
        lambda memory: memory.search("cart", fusion="other"),
        lambda memory: memory.expand("not an id"),
        lambda memory: memory.expand("aaaaaaaaaaaa"),
        lambda memory: memory.transcript("missing.jsonl"),
        lambda memory: memory.remember(""),
        lambda memory: memory.remember("A fact.", wing="../up"),
        lambda memory: memory.forget("aaaaaaaaaaaa"),
    ],
)
def test_a_wrong_call_raises_daybook_error(home, call):
    with pytest.raises(DaybookError):
        call(Memory(home))
