"""`compact`: one more entry that sums up a period and cites its sources. Nothing is deleted."""

from daybook import llm
from daybook.capture import remembering
from daybook.capture.cleaning import Cleaner
from daybook.common.text import counted, one_line
from daybook.errors import DaybookError
from daybook.hosts.turn import Conversation
from daybook.index.catalog import Filter
from daybook.notes import material
from daybook.store.bullets import as_note
from daybook.store.entry import FACT, SUMMARY, Entry
from daybook.store.store import Store
from daybook.work import brief

_MOST_LINES = 40
_GIST = 260  # characters
_GIST_PROMPT = 90
_ENTRIES_ROOM = llm.INPUT_LIMIT - 2_000  # of a request to the model


def _gist(entry: Entry) -> str:
    """What was asked and how the answer began, or how a fact or a note begins."""
    text = one_line(brief.exchange(entry, _GIST_PROMPT), _GIST)
    return text if entry.prompt else as_note(text)


def _digest(items: dict[str, Entry], notices: list[str]) -> list[str]:
    """With no model: each conversation's fullest turn, in its own words."""
    notices.append(
        "no model is configured (llm.provider), so this lists each conversation's fullest turn"
    )
    by_length = sorted(items.values(), key=lambda item: len(material.text_of(item)))
    fullest = {item.conversation or item.id: item for item in by_length}
    by_worth = sorted(
        fullest.values(), key=lambda item: (item.anchor.kind == FACT, len(material.text_of(item)))
    )
    chosen = sorted(by_worth[-_MOST_LINES:], key=lambda item: item.seconds)
    lines = [f"- {item.day} {_gist(item)} [{item.id}]" for item in chosen]
    if left_out := len(fullest) - len(chosen):
        lines.append(f"- ({left_out} shorter conversations are left out)")
    return lines


def _by_model(store: Store, items: dict[str, Entry], notices: list[str]) -> list[str]:
    texts = {item.id: f"{item.day} {material.text_of(item)}" for item in items.values()}
    given = material.listing(texts, _ENTRIES_ROOM)
    fitting = len(items.keys() & material.cited(given))
    if fitting < len(items):
        problem = f"only the newest {fitting} of {len(items)} entries fit in one request"
        notices.append(f"{problem}. Use a shorter period")
    answer = llm.ask(store, "compact", given)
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
    items = {name: item for name, item in loaded.items() if item.anchor.kind != SUMMARY}
    if not items:
        raise DaybookError("there are no entries in that period. Widen it with --since and --until")
    if llm.configured(store.settings):
        lines = _by_model(store, items, notices)
    else:
        lines = _digest(items, notices)
    days = sorted(item.day for item in items.values())
    title = f"Summary of {days[0]} to {days[-1]}, from {counted(len(items), 'entry', 'entries')}:"
    text = "\n".join([title, *lines])
    summary = remembering.checked(remembering.Fact(text), Cleaner(store, Conversation()))
    remembering.save(store, summary, host="", kind=SUMMARY)
    return summary.id, text
