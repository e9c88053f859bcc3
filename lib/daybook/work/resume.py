"""Finding the piece of work that somebody means, and giving its whole brief."""

from collections.abc import Callable
from typing import NamedTuple

from daybook import hosts
from daybook.common.text import one_line
from daybook.errors import DaybookError, UsageError
from daybook.store import sources
from daybook.work import brief, goals, overview, since
from daybook.work.pieces import Piece, Work
from daybook.work.turns import Turn

MATCHES = 10  # search hits that are read for a topic
_RECENT_PIECES = 8
_RECENT_DAYS = 10
_SESSION_START = 6  # characters; a shorter word is taken for a topic
_LONGEST_SESSION = 128
_NAMED = 100  # characters of a name that a message repeats


class Match(NamedTuple):
    """An entry that a search for a topic found."""

    id: str
    day: str
    is_strong: bool


class Meant(NamedTuple):
    query: str = ""
    branch: str = ""
    session: str = ""


Search = Callable[[str], list[Match]]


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
    others = overview.Listing(recent, "Other work").within(brief.BUDGET - len(nothing))
    return {"found": False, "branch": branch, "text": "\n".join([nothing, *others.lines])}


def _of_branch(work: Work, branch: str) -> Piece | None:
    if not work.branches.is_trunk(branch):
        return work.on_branch(branch)
    # The trunk has many pieces of work. The last one that was about something is meant.
    found: list[Piece] = []
    for number, day in enumerate(work.shelf.days()):
        there = [turn for turn in day if turn.anchor.branch in (branch, "") or not branch]
        if found and (number >= _RECENT_DAYS or day[-1].is_in_future):
            break
        for turn in {turn.conversation: turn for turn in there[::-1]}.values():
            piece = work.around(turn)
            if not piece.branch:
                if goals.find(piece.turns).is_stated:
                    return piece
                found.append(piece)
    return found[0] if found else None


def _of_session(work: Work, start: str) -> Piece | None:
    turns = work.shelf.of_session(start)
    turns = [turn for turn in turns if turn.anchor.session == start] or turns
    sessions = {turn.anchor.session for turn in turns}
    if len(sessions) > 1:
        raise UsageError(f"{len(sessions)} conversations' ids start like that. Give more of it")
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
    for match in search(query):
        if match.is_strong and (turn := _turn(work, match)):
            return work.around(turn)
    return None


def _turn(work: Work, match: Match) -> Turn | None:
    turns = (turn for day in work.shelf.days(match.day, match.day) for turn in day)
    return next((turn for turn in turns if match.id in turn.names), None)


def reopen_command(work: Work, turn: Turn) -> str:
    """Only the user's own conversations are on this machine."""
    anchor = turn.anchor
    is_own = sources.is_users(work.shelf.store, turn.source, anchor.author)
    is_plain = anchor.session[:1].isalnum() and anchor.session.isprintable()
    if work.shelf.chat or not is_own or anchor.host not in hosts.NAMES:
        return ""
    if not is_plain or len(anchor.session) > _LONGEST_SESSION:
        return ""
    return hosts.get(anchor.host).reopen_command(anchor.session)


def whole_brief(work: Work, piece: Piece) -> brief.Brief:
    """With what git says of the work."""
    project = work.shelf.store.project
    made = brief.of(piece)
    if project.repository and not work.shelf.chat:
        history = since.History(project.repository, work.branches, piece)
        made = made._replace(since=history.changes(project.subfolder))
        if made.first:
            made = made._replace(history=history.first_commits())
    return made


def _report(work: Work, piece: Piece) -> dict[str, object]:
    made, last = whole_brief(work, piece), piece.last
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
        "title": goals.title(piece.turns, piece.branch),
        "branch": piece.branch or last.anchor.branch,
        "sessions": [turns[0].anchor.session for turns in piece.conversations],
        "host": last.anchor.host,
        "reopen": reopen,
        **sections,
        "text": "\n".join([*shown.lines, *closing]),
    }
