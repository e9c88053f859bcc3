"""`compact`: one more entry that sums up a period and cites its sources. Nothing is deleted."""

from daybook import llm
from daybook.capture import remembering
from daybook.capture.cleaning import Cleaner
from daybook.common.text import counted
from daybook.errors import DaybookError
from daybook.hosts.turn import Conversation
from daybook.index.catalog import Filter
from daybook.notes import material
from daybook.notes.material import Item
from daybook.search.excerpt import gist
from daybook.store.entry import FACT, SUMMARY
from daybook.store.store import Store

_MOST_LINES = 40
_ENTRIES_ROOM = llm.INPUT_LIMIT - 2_000  # of a request to the model


def _day(item: Item) -> str:
    return item.at.partition("T")[0]


def _digest(items: dict[str, Item], notices: list[str]) -> list[str]:
    """With no model: each conversation's fullest turn, in its own words."""
    notices.append(
        "no model is configured (llm.provider), so this lists each conversation's fullest turn"
    )
    by_length = sorted(items.values(), key=lambda item: len(item.text))
    fullest = {item.session: item for item in by_length}
    by_worth = sorted(fullest.values(), key=lambda item: (item.kind == FACT, len(item.text)))
    chosen = sorted(by_worth[-_MOST_LINES:], key=lambda item: item.at)
    lines = [f"- {_day(item)} {gist(item.entry)} [{item.id}]" for item in chosen]
    if left_out := len(fullest) - len(chosen):
        lines.append(f"- ({left_out} shorter conversations are left out)")
    return lines


def _by_model(store: Store, items: dict[str, Item], notices: list[str]) -> list[str]:
    texts = {item.id: f"{_day(item)} {item.text}" for item in items.values()}
    given = material.listing(texts, _ENTRIES_ROOM)
    fitting = len(items.keys() & material.cited(given))
    if fitting < len(items):
        problem = f"only the newest {fitting} of {len(items)} entries fit in one request"
        notices.append(f"{problem}. Use a shorter period")
    answer = llm.ask(store.settings, "compact", given)
    offered = [line for line in answer.splitlines() if line.startswith("- ")]
    lines = [line for line in offered if not material.fault(line, items)][:_MOST_LINES]
    if not lines:
        problem = "no line of the model's summary rests on the entries that it cites"
        raise llm.LlmError(f"{problem}. Nothing was saved")
    if left_out := len(offered) - len(lines):
        notices.append(f"{left_out} unsupported lines were left out")
    return lines


def compact(store: Store, where: Filter, notices: list[str]) -> tuple[str, str]:
    """The new entry's id and text."""
    loaded = material.load(store, where)
    items = {name: item for name, item in loaded.items() if item.kind != SUMMARY}
    if not items:
        raise DaybookError("there are no entries in that period. Widen it with --since and --until")
    if llm.configured(store.settings):
        lines = _by_model(store, items, notices)
    else:
        lines = _digest(items, notices)
    days = sorted(map(_day, items.values()))
    title = f"Summary of {days[0]} to {days[-1]}, from {counted(len(items), 'entry', 'entries')}:"
    text = "\n".join([title, *lines])
    summary = remembering.checked(remembering.Fact(text), Cleaner(store, Conversation()))
    remembering.save(store, summary, host="", kind=SUMMARY)
    return summary.id, text
