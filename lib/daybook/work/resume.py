"""Finding the piece of work that somebody means, and giving its whole brief."""

from collections.abc import Callable
from typing import NamedTuple

from daybook import hosts
from daybook.common.text import one_line
from daybook.errors import DaybookError, UsageError
from daybook.index import sessions
from daybook.index.catalog import Filter
from daybook.index.extraction import NAMES_A_SUBJECT
from daybook.store import sources
from daybook.store.entry import Entry
from daybook.work import brief, goals, overview
from daybook.work.pieces import Piece, Work

_RECENT_PIECES = 8
_RECENT_DAYS = 10
_SESSION_START = 6  # characters; a shorter word is taken for a topic
_LONGEST_SESSION = 128
_NAMED = 100  # characters of a name that a message repeats


class Meant(NamedTuple):
    query: str = ""
    branch: str = ""
    session: str = ""


Search = Callable[[str], list[str]]  # gives the ids of the entries that are about a topic


def run(work: Work, meant: Meant, search: Search) -> dict[str, object]:
    if len(list(filter(None, meant))) > 1:
        raise UsageError("give only one of a topic, --branch and --session")
    query, branch, session = meant
    if session:
        piece = _of_session(work, session)
        problem = f"no conversation has the id {one_line(session, _NAMED)!r}"
    elif branch:
        piece = _of_branch(work, branch)
        problem = f"no work is recorded on the branch {one_line(branch, _NAMED)!r}"
    elif query:
        piece = _of_query(work, query, search)
        problem = f"no work matches {one_line(query, _NAMED)!r}"
    else:
        return _current(work)
    if not piece:
        raise DaybookError(f"{problem}. `daybook log` lists the conversations")
    return _report(work, piece)


def _current(work: Work) -> dict[str, object]:
    branch = work.branches.current
    if piece := _of_branch(work, branch):
        return _report(work, piece)
    recent = work.recent(_RECENT_PIECES, _RECENT_DAYS)
    if not recent:
        return {"found": False, "branch": branch, "text": "No work is recorded yet."}
    # Another tool's entries name no branch, so the latest of them may well be this one's.
    if work.branches.is_trunk(branch) or not recent[0].last.anchor.branch:
        return _report(work, recent[0])
    nothing = f"No work is recorded on {one_line(branch, _NAMED)} yet."
    others = overview.Listing(work, recent, "Other work").within(brief.BUDGET - len(nothing))
    return {"found": False, "branch": branch, "text": "\n".join([nothing, *others.lines])}


def _of_branch(work: Work, branch: str) -> Piece | None:
    if not work.branches.is_trunk(branch):
        return work.on_branch(branch)
    typed = _on_trunk(work, branch, Filter(scripted=False))
    return typed or _on_trunk(work, branch, Filter(scripted=True))


def _on_trunk(work: Work, branch: str, where: Filter) -> Piece | None:
    """The trunk has many pieces of work. The last one that was about something is meant."""
    found: list[Piece] = []
    seen: set[str] = set()
    for place in work.timeline.latest(where):
        if place.conversation in seen or (branch and place.branch not in (branch, "")):
            continue
        seen.add(place.conversation)
        pieces = [work.around(turn) for turn in work.timeline.read([place])]
        for piece in (each for each in pieces if not each.branch):
            if found and (found[_RECENT_PIECES:] or piece.last.is_in_future):
                return found[0]
            if goals.request(goals.first(piece.turns)).weight >= NAMES_A_SUBJECT:
                return piece
            found.append(piece)
    return found[0] if found else None


def _of_session(work: Work, start: str) -> Piece | None:
    try:
        session = sessions.resolve(start, work.timeline.sessions(start))
    except sessions.UnknownSessionError:
        return None
    turns = work.timeline.conversations([session])
    if not turns:
        return None
    branch = work.feature_of(turns)
    return Piece(branch, turns)


def _of_query(work: Work, query: str, search: Search) -> Piece | None:
    if query.split() == [query]:
        if piece := _of_branch(work, query):
            return piece
        is_id = len(query) >= _SESSION_START and not query.isalpha()
        if is_id and (piece := _of_session(work, query)):
            return piece
    for name in search(query):
        for entry in work.timeline.named([name]):
            # A note stands for the end of its conversation.
            turns = (
                [entry]
                if entry.conversation
                else work.timeline.conversations([entry.anchor.session])
            )
            if turns:
                return work.around(turns[-1])
    return None


def reopen_command(work: Work, turn: Entry) -> str:
    """Only the user's own conversations are on this machine."""
    anchor = turn.anchor
    is_own = sources.is_users(work.timeline.store, turn.source, anchor.author)
    is_plain = anchor.session[:1].isalnum() and anchor.session.isprintable()
    if work.timeline.chat or not is_own or anchor.host not in hosts.NAMES:
        return ""
    if not is_plain or len(anchor.session) > _LONGEST_SESSION:
        return ""
    return hosts.get(anchor.host).reopen_command(anchor.session)


def _report(work: Work, piece: Piece) -> dict[str, object]:
    made, last = brief.of(work, piece), piece.last
    reopen = reopen_command(work, last)
    closing = [f"Reopen it: {reopen}"] if reopen else []
    shown = brief.render(made, brief.BUDGET - sum(len(line) + 1 for line in closing))
    sections = {
        name: [{"text": line.text, "note": line.note, "id": line.id} for line in lines]
        for name, lines in made._asdict().items()
        if name != "heading"
    }
    return {
        "found": True,
        "title": work.title(piece.turns),
        "branch": piece.branch or last.anchor.branch,
        "sessions": [turns[0].anchor.session for turns in piece.conversations],
        "host": last.anchor.host,
        "reopen": reopen,
        **sections,
        "text": "\n".join([*shown.lines, *closing]),
    }
