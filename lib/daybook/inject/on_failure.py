"""After a command has failed: what fixed the same error in an earlier conversation."""

from collections.abc import Collection

from daybook.index.timeline import Timeline
from daybook.inject import told
from daybook.inject.told import Listener, Told
from daybook.store.finding import FIX


def tell(timeline: Timeline, errors: Collection[str], listener: Listener) -> Told:
    """The newest."""
    for each in reversed(timeline.called_for(errors)):
        fix = each.finding
        if fix.kind == FIX and not listener.knows(each.id, each.anchor.session):
            how = [f"  {line}" for line in fix.detail.split("\n")]
            lines = [f"- {each.day} [{each.id}] {fix.text}", *how]
            opening = "An earlier conversation met this error and got past it."
            text = told.compose(opening, lines, listener.reader("transcript"))
            return Told(text, (each.id,), "same error")
    return Told()
