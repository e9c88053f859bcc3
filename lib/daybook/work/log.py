"""Lists of conversations, and their titles."""

from typing import Any, NamedTuple

from daybook.common.text import counted, one_line
from daybook.index.catalog import Filter
from daybook.store.entry import Entry
from daybook.store.finding import FAILING, TASK, UNANSWERED
from daybook.work import goals, left, pieces, progress
from daybook.work.pieces import Work

USUAL_COUNT = 10
_OPEN = 300  # characters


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


def with_open_work(work: Work, wanted: Filter, count: int) -> list[Summary]:
    """The same, of those that left something which nothing has settled since."""
    waiting = work.timeline.with_findings((FAILING, TASK, UNANSWERED))
    found: list[Summary] = []
    for place in work.timeline.latest(wanted):
        if not waiting or len(found) == count:
            break
        if place.conversation in waiting:
            waiting.remove(place.conversation)
            turns = work.timeline.conversations([place.conversation])
            if turns and left.in_conversation(work, turns):
                found.append(_summary(work, turns, wanted.branch))
    return found


def _summary(work: Work, turns: list[Entry], branch: str) -> Summary:
    last, feature = turns[-1], work.feature_of(turns)
    return Summary(
        session=last.anchor.session,
        title=work.title(turns),
        host=last.anchor.host,
        branch=branch or feature or last.anchor.branch,
        started=turns[0].when.isoformat(),
        ended=last.when.isoformat(),
        turns=len(turns),
        edited=progress.edited(turns),
        commits=[made.commit.subject for made in work.history.made(feature, turns)],
        open=[line.text for line in left.in_conversation(work, turns)],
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
    lines += [f"  Open: {one_line(item, _OPEN)}" for item in conversation["open"]]
    return "\n".join(lines)
