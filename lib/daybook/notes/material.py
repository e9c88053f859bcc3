"""Journal entries as material for notes and summaries, and the check that a written line rests on them."""

import re
from typing import NamedTuple

from daybook import llm
from daybook.common.text import cut
from daybook.index import refresh
from daybook.index.catalog import Filter
from daybook.store.project import NAME
from daybook.store.store import Store

_ID = r"\[([0-9a-f]{12,16})\]"


class Item(NamedTuple):
    id: str
    at: str
    kind: str
    session: str
    text: str

    @property
    def prompt(self) -> str:
        """The user's own words, if it is a turn."""
        lead = re.split(r"\n- (?:Agent|Edited|Ran|Failed|Progress|Summary): ", self.text)[0]
        return lead.removeprefix("- User: ") if lead.startswith("- User: ") else ""


def load(
    store: Store, where: Filter, ids: list[str] | None = None, most: int = 2000
) -> dict[str, Item]:
    """The newest entries that are still in force, oldest first; or those with these ids."""

    def job(index: refresh.Index) -> dict[str, Item]:
        test, values = where.sql()
        numbers = [n for name in ids for n in index.catalog.find(name)] if ids is not None else None
        sql = f"SELECT id FROM docs WHERE {test} ORDER BY at DESC, id DESC LIMIT {most}"
        found = map(
            index.catalog.document,
            reversed(index.catalog.column(sql, *values)) if numbers is None else numbers,
        )
        replaced = index.catalog.successors()
        return {
            doc.entry: Item(
                doc.entry,
                doc.at,
                doc.anchor.get("kind", "turn"),
                f"{doc.file} {doc.thread}",
                doc.text(),
            )
            for doc in found
            if doc.entry not in replaced
            and doc.file not in (f"{NAME}/PROJECT.md", f"{NAME}/USER.md")
        }

    return refresh.using(store, [], job)


def listing(texts: dict[str, str], room: int) -> str:
    """As many of the newest as fit."""
    each = max(room // max(len(texts), 1) - 24, 300)
    return "\n\n".join(
        [f"[{name}] {cut(text, each)}" for name, text in texts.items()][-(room // (each + 24)) :]
    )


def cited(line: str) -> list[str]:
    return re.findall(_ID, line)


def uncited(line: str) -> str:
    return re.sub(rf" ?{_ID}", "", line).strip()


def fault(line: str, items: dict[str, Item]) -> str:
    """Why a line cannot be kept, or nothing."""
    if not cited(line):
        return "it cites no entry. End it with the entry's id in square brackets"
    if unknown := [name for name in cited(line) if name not in items]:
        return f"there is no current entry {unknown[0]}"
    if names := llm.invented(
        uncited(line), " ".join(f"{items[name].at} {items[name].text}" for name in cited(line))
    ):
        return f"the entries that it cites do not mention {names[0]!r}"
    return ""
