"""What waits for the user's decision, in one line that the model need not see."""

from pathlib import Path

from daybook.common import records
from daybook.common.text import counted
from daybook.store import proposed, sources
from daybook.store.layout import CANDIDATES
from daybook.store.store import Store


def awaits_trust(store: Store) -> bool:
    """Whether the repository came with memories that are not injected."""
    if store.trust.is_granted() or not store.shared:
        return False
    shared = (path for name, path in sources.listed(store) if name.startswith(sources.SHARED))
    return not all(store.trust.covers(Path(path)) for path in shared)


def _awaits_review(meta: dict[str, object]) -> bool:
    if meta.get("status") == "installed":
        return meta.get("installed_hash") != meta.get("content_hash")
    return meta.get("status") == "candidate"


def _for_trust(store: Store) -> str:
    notice = "daybook: this repository came with memories. "
    notice += "They are searchable, and injected only after `daybook trust`."
    return notice if awaits_trust(store) else ""


def _for_review(store: Store) -> str:
    parts = []
    if proposals := len(proposed.every(store)):
        parts.append(f"{counted(proposals, 'notes proposal')} (`daybook notes diff`)")
    folders = [each.root / CANDIDATES for each in (*store.shared, store.folder)]
    metas = {path.parent.name: path for folder in folders for path in folder.glob("*/meta.json")}
    if candidates := sum(map(_awaits_review, map(records.read_table, metas.values()))):
        parts.append(f"{counted(candidates, 'skill candidate')} (`daybook skills list`)")
    return f"daybook: waiting for your review: {' and '.join(parts)}." if parts else ""


def waiting(store: Store) -> str:
    """One line for the user, when something needs their decision."""
    return " ".join(filter(None, (_for_trust(store), _for_review(store))))


def reminder(store: Store) -> str:
    """`waiting`, for a session's start. Of what can well wait, it tells at most weekly."""
    return " ".join(filter(None, (_for_trust(store), store.notices.weekly(_for_review(store)))))


def is_due(store: Store) -> bool:
    return bool(_for_trust(store) or (store.notices.may_remind and _for_review(store)))
