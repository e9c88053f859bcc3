"""An optional summary by a model, added below a turn's own words."""

from daybook import llm
from daybook.capture import writer
from daybook.common.text import cut
from daybook.store import copies
from daybook.store.store import Store

_LONGEST = 600


def add(store: Store, session: str, entry_id: str) -> None:
    for turn in copies.read(store, copies.name(session)):
        if turn["id"] == entry_id:
            # Tool output is left out: a fetched page must not be able to dictate a memory.
            did = [
                f"{step['kind']}{' (failed)' * step['failed']}: {step['text']}"
                for step in turn["steps"]
            ]
            material = cut("\n".join([f"user: {turn['prompt']}", *did]), 12_000)
            summary = " ".join(llm.ask(store.settings, "summary", material).split())
            if not 0 < len(summary) <= _LONGEST:
                raise llm.LlmError(
                    f"the summary was rejected for its length, {len(summary)} characters"
                )
            if names := llm.invented(summary, material):
                raise llm.LlmError(
                    f"the summary was rejected: the turn does not mention {names[0]!r}"
                )
            writer.add_summary(store, turn, summary)
