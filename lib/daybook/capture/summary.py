"""An optional summary by a model, added below a turn's own words."""

from daybook import llm
from daybook.common.text import cut
from daybook.store import bullets, copies, journals, tombstones
from daybook.store.copies import USERS_KINDS, Step, Turn
from daybook.store.entry import Entry
from daybook.store.store import Store

_LONGEST = 600
_MATERIAL = 12_000


def add(store: Store, session: str, entry_id: str) -> None:
    copy = copies.find(store, session, entry_id)
    if not copy or entry_id in tombstones.read(store):
        return
    material = _material(copy)
    summary = " ".join(llm.ask(store, "summary", material).split())
    if not 0 < len(summary) <= _LONGEST:
        raise llm.LlmError(f"the summary was rejected for its length, {len(summary)} characters")
    if names := llm.invented(summary, material):
        raise llm.LlmError(f"the summary was rejected: the turn does not mention {names[0]!r}")
    _write(store, copy, summary)


def _material(copy: Turn) -> str:
    """Tool output is left out: a fetched page must not be able to dictate a memory."""
    lines = [f"user: {copy.prompt}"]
    if copy.plan:
        lines.append(f"approved plan: {copy.plan}")
    return cut("\n".join([*lines, *map(_line, copy.steps)]), _MATERIAL)


def _line(step: Step) -> str:
    label = f"user's {step.kind}" if step.kind in USERS_KINDS else step.kind
    if step.about:
        label += f" to {step.about}"
    if step.failed:
        label += " (failed)"
    return f"{label}: {step.text}"


def _write(store: Store, copy: Turn, summary: str) -> None:
    """A model's summary goes below the turn's own words."""
    with store.writing():
        day = journals.of_day(store, copy.at[:10])
        found = day.find(copy.id)
        if found and not found.section.entry.summary:
            bullet = bullets.render(Entry(found.section.anchor, summary=summary))
            day.replace(found, f"{found.markdown}\n{bullet}")
            day.write()
