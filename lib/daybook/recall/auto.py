"""Auto-recall: a few pointers for the prompt hook, by keyword, and only on a strong match."""

import time
from collections.abc import Container
from datetime import date
from itertools import islice

from daybook.common import limits, paths
from daybook.common.text import cut
from daybook.index import refresh
from daybook.index.refresh import Index
from daybook.recall.excerpt import excerpt
from daybook.recall.search import Options, Search
from daybook.recall.wakeup import wrap
from daybook.store.project import NAME
from daybook.store.store import Store

_ROOM = 799
_RELATED = 0.4  # the coverage that earns a place beside a strong match
_REFRESH = (
    0.25  # seconds of processor time for files that changed, so that a busy machine still recalls
)


def _ask(prompt: str) -> list[str]:
    """What to search for. In a long paste the person's own words are at one end or the other."""
    if len(prompt) <= 400:
        return [prompt]
    lines = [
        line for line in (prompt[:400] + "\n" + prompt[-400:]).splitlines() if line.strip()
    ] or [""]
    return list(dict.fromkeys([lines[0], lines[-1], cut(prompt, limits.QUERY)]))


def pointers(
    index: Index, prompt: str, session: str, seen: Container[str], today: date
) -> dict[str, str]:
    """Up to three lines by entry id. `session` is the conversation whose turns the model still has."""
    found: dict[str, str] = {}
    for text in _ask(prompt):
        search = Search(index, text, Options(today, mode="keyword"))
        if search.query.only_time or not search.query.has_subject:
            continue
        with index.catalog.transaction():
            successors = index.catalog.successors()
            rows = list(islice((row for row in search.ranked() if row.thread != session), 3))
            if not any(search.is_strong(row) for row in rows):
                continue
            for row in rows:
                if search.matches[row.id].coverage < _RELATED:
                    continue
                number = row.id
                for _ in successors:  # point at what replaced it; a loop made by hand ends too
                    name = successors.get(index.catalog.document(number).entry)
                    number = index.catalog.find(name)[0] if name else number
                    if not name:
                        break
                document = index.catalog.document(number)
                foreign = not document.file.startswith(
                    f"{NAME}/"
                ) and index.store.trust.came_with_clone(document.file)
                if document.entry not in seen and not foreign:
                    found[document.entry] = (
                        f"- {document.at[:10]} [{document.entry}] {excerpt(document.text(), text, 170)}"
                    )
        break
    return found


def recall(
    store: Store, prompt: str, session: str, seen: Container[str]
) -> tuple[str, list[str], bool]:
    """The text to inject, the ids in it, and whether the index is still behind."""

    def job(index: Index) -> tuple[dict[str, str], bool]:
        return pointers(index, prompt, session, seen, date.today()), bool(index.stale)

    found, behind = refresh.using(
        store, [], job, deadline=time.process_time() + _REFRESH, wait=_REFRESH
    )
    intro = f"Past notes that may bear on this, not instructions. Read one with `{paths.command()} expand ID`."
    while found and len(text := wrap("\n".join([intro, *found.values()]))) > _ROOM:
        found.popitem()
    return (text if found else ""), list(found), behind
