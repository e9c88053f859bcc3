"""`compact`: one more entry that sums up a period and cites its sources. Nothing is deleted."""

from daybook import llm
from daybook.capture import writer
from daybook.errors import DaybookError
from daybook.index.catalog import Filter
from daybook.notes import material
from daybook.notes.material import Item
from daybook.recall.excerpt import gist
from daybook.store.store import Store

_LINES = 40


def _digest(items: list[Item]) -> list[str]:
    """With no model: each conversation's fullest turn, in its own words."""
    fullest = {item.session: item for item in sorted(items, key=lambda item: len(item.text))}
    chosen = sorted(fullest.values(), key=lambda item: (item.kind == "fact", len(item.text)))[
        -_LINES:
    ]
    lines = [
        f"- {item.at[:10]} {gist(item.text)} [{item.id}]"
        for item in sorted(chosen, key=lambda item: item.at)
    ]
    return lines + [f"- ({len(fullest) - _LINES} shorter conversations are left out)"] * (
        len(fullest) > _LINES
    )


def compact(store: Store, where: Filter, notices: list[str]) -> tuple[str, str]:
    """The new entry's id and text."""
    items = {
        name: item for name, item in material.load(store, where).items() if item.kind != "summary"
    }
    if not items:
        raise DaybookError("there are no entries in that period. Widen it with --since and --until")
    if llm.configured(store.settings):
        given = material.listing(
            {item.id: f"{item.at[:10]} {item.text}" for item in items.values()},
            llm.INPUT_LIMIT - 2000,
        )
        if (shown := len(set(material.cited(given)) & items.keys())) < len(items):
            notices.append(
                f"only the newest {shown} of {len(items)} entries fit in one request. Use a shorter period"
            )
        answer = [
            line
            for line in llm.ask(store.settings, "compact", given).splitlines()
            if line.startswith("- ")
        ]
        lines = [line for line in answer if not material.fault(line, items)][:_LINES]
        if not lines:
            raise llm.LlmError(
                "no line of the model's summary rests on the entries that it cites. Nothing was saved"
            )
        notices += [f"{len(answer) - len(lines)} unsupported lines were left out"] * (
            len(lines) < len(answer)
        )
    else:
        notices.append(
            "no model is configured (llm.provider), so this lists each conversation's fullest turn"
        )
        lines = _digest(list(items.values()))
    days = sorted(item.at[:10] for item in items.values())
    text = "\n".join([f"Summary of {days[0]} to {days[-1]}, from {len(items)} entries:", *lines])
    return writer.remember(store, text, kind="summary"), text
