"""Lists of conversations, and their titles."""

from typing import Any, NamedTuple

from daybook.common.text import counted, one_line
from daybook.index.catalog import Filter
from daybook.store.entry import Entry
from daybook.work import goals, pieces, progress
from daybook.work.pieces import Work

USUAL_COUNT = 10
_OPEN = 160  # characters


class Summary(NamedTuple):
    session: str
    title: str
    host: str
    branch: str
    started: str
    ended: str
    turns: int
    edited: list[str]
    commits: list[str]
    open: list[str]
    id: str  # the entry that the title is from
    author: str


def conversations(work: Work, wanted: Filter, count: int) -> list[Summary]:
    """The last to be active comes first."""
    chosen: dict[str, None] = {}
    for place in work.timeline.latest(wanted):
        chosen[place.conversation] = None
        if len(chosen) == count:
            break
    whole = pieces.conversations(work.timeline.conversations(chosen))
    by_key = {turns[0].conversation: turns for turns in whole}
    return [_summary(work, by_key[key], wanted.branch) for key in chosen if key in by_key]


def _summary(work: Work, turns: list[Entry], branch: str) -> Summary:
    last = turns[-1]
    return Summary(
        session=last.anchor.session,
        title=goals.title(turns),
        host=last.anchor.host,
        branch=branch or work.feature_of(turns) or last.anchor.branch,
        started=turns[0].when.isoformat(),
        ended=last.when.isoformat(),
        turns=len(turns),
        edited=progress.edited(turns),
        commits=[commit.subject for commit, _ in progress.commits(turns)],
        open=[line.text for line in progress.unfinished(turns)],
        id=goals.first(turns).id,
        author=last.anchor.author,
    )


def describe(conversation: dict[str, Any]) -> str:
    facts = [conversation[key] for key in ("author", "host", "branch")]
    facts.append(counted(conversation["turns"], "turn"))
    for key, noun in (("edited", "file"), ("commits", "commit")):
        if conversation[key]:
            facts.append(counted(len(conversation[key]), noun))
    if conversation["session"]:
        facts.append(f"session {conversation['session']}")
    ended = conversation["ended"][:16].replace("T", " ")
    lines = [f"{ended} {conversation['title']} [{conversation['id']}]"]
    lines.append("  " + " ".join(" · ".join(filter(None, facts)).split()))
    if conversation["open"]:
        lines.append(f"  Open: {one_line('; '.join(conversation['open']), _OPEN)}")
    return "\n".join(lines)
