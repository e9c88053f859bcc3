"""Auto-recall: up to three pointers for the prompt hook, and most often none.

It needs a catalog and no store, so the quick hook and the full one run the same code.
"""

from collections.abc import Mapping
from datetime import datetime
from typing import TYPE_CHECKING, Any

from daybook.index.catalog import Catalog
from daybook.index.gone import Checkout
from daybook.inject.grounds import ANSWERS, Grounds, Pick, Situation, readings, without_addresses
from daybook.inject.told import Listener, Told

if TYPE_CHECKING:
    from daybook.inject.lessons import Lessons

_MOST = 3
_CONVERSATIONS = 2  # of those
_OPENING_TURNS = 1  # that no hook saw end: the prompt's own, or a command that picks the model


def situation(
    prompt: str,
    state: Mapping[str, Any],
    branch: str,
    command: str,
    checkout: Checkout | None = None,
) -> Situation:
    """`state` is the conversation's, from before this prompt or after. `branch` is no trunk."""
    held, named = set(state["held"]), set(state["named"])
    has_a_turn = state["before"] if state["open"] else state["last"]
    session = "" if state["compacted"] else state["session"]
    return Situation(
        prompt=prompt,
        now=datetime.now(),
        listener=Listener(
            command, state["chat"], session, held | (set(state["shown"]) - named), held
        ),
        is_first=not has_a_turn and len(held) <= _OPENING_TURNS,
        branch=branch,
        named=named,
        checkout=checkout,
    )


def pick(catalog: Catalog, at: Situation) -> list[Pick]:
    """The best first, and of each conversation one."""
    found = (Grounds(catalog, at, text).picks() for text in readings(at.prompt))
    by_thread: dict[str, Pick] = {}
    for each in next(filter(None, found), []):
        thread = each.document.anchor.session or each.document.entry
        best = by_thread.setdefault(thread, each)
        if best is not each and each.reason == ANSWERS and each.document.anchor.is_turn:
            by_thread[thread] = best._replace(beside=(*best.beside, each.document))
    talks = [each for each in by_thread.values() if each.document.anchor.session]
    return [each for each in by_thread.values() if each not in talks[_CONVERSATIONS:]][:_MOST]


def _lessons(catalog: Catalog, instructions: list[str] | None) -> "Lessons | None":
    if instructions is None or not catalog.db.has_cues():
        return None
    from daybook.inject.lessons import Lessons  # a project that has none does without it

    return Lessons(catalog, instructions)


def for_prompt(
    catalog: Catalog, at: Situation, instructions: list[str] | None, *, points: bool
) -> tuple[Told, set[str]]:
    """Lessons, unless `instructions` is None, and then pointers. Also the files that they quote."""
    with catalog.snapshot():
        learned, told, files = _lessons(catalog, instructions), Told(), set[str]()
        if learned and (cued := learned.for_text(without_addresses(at.prompt), at.listener)):
            from daybook.inject import lessons  # as above

            told, files = lessons.tell(cued, at.checkout), {each.file for each in cued}
        if points and (picks := pick(catalog, at)):
            from daybook.inject.pointing import Pointing  # most prompts get no pointer

            pointing = Pointing(catalog, at, learned, told.ids)
            told = told.followed_by(pointing.tell(picks))
            files |= pointing.files
    return told, files
