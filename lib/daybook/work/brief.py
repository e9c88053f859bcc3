"""A brief tells where a piece of work stands. It quotes and counts, and claims no more."""

from typing import NamedTuple

from daybook.common import injection, sentences
from daybook.common.text import counted, one_line
from daybook.index.extraction import NAMES_A_SUBJECT, plan_title
from daybook.store.entry import Entry
from daybook.store.finding import REMARK, RULE, Finding
from daybook.work import goals, layout, progress
from daybook.work.layout import Block, Line, Shown
from daybook.work.pieces import Piece

BUDGET = 3000  # characters
_NAME = 100  # of a branch, a host or an author
_STEP = 60
_LAST_PROMPT = 140
_FILES = 12
_REQUESTS = 6
_LINKS = 2
_FROM_GIT = 7
_TRACKERS = ("/pull/", "/issue", "/merge_requests/", "/browse/")

# The share of the budget that one line's text may take.
_LONG = 0.13
_SHORT = 0.06
_STRETCHES = (2.5, 1.6, 1.0)
_LINES_AT_LEAST = 7
_NARROWEST = 130  # characters


class Brief(NamedTuple):
    heading: str
    goal: list[Line]  # the first request that names a subject
    first: list[Line]  # what was asked before that
    understood: list[Line]  # how the agent's answer to it began
    history: list[Line]  # the branch's first commits in git
    links: list[Line]  # to the issues and pull requests that the user named
    plan: list[Line]
    later: list[Line]  # the user's other messages
    decided: list[Line]
    done: list[Line]
    left: list[Line]
    before: list[Line]  # the exchange that led up to the last one
    ended: list[Line]
    since: list[Line]


def of(piece: Piece) -> Brief:
    turns, opening = piece.turns, piece.from_start
    goal = goals.first(opening)
    earlier = [turn for turn in opening[: opening.index(goal)] if goals.request(turn).weight]
    asked = _asked(goal)
    decided = [line for line in _decided(opening) if line.text.strip('"') not in asked.text]
    answer = "" if goal in turns[-2:] or goal.plan else sentences.prose(goal.reply)
    return Brief(
        heading=_heading(piece),
        goal=[asked] if asked.text else [],
        first=[_asked(turn) for turn in earlier[:1]],
        understood=[Line(answer, goal.id)] if answer else [],
        history=[],
        links=_links(turns),
        plan=_plan(turns),
        later=_later(piece, {goal.id, *(line.id for line in decided)}),
        decided=decided,
        done=_done(turns, piece.branch),
        left=progress.left(turns, piece.is_followed),
        before=_before(turns),
        ended=[_ended(piece.last)],
        since=[],
    )


def _heading(piece: Piece) -> str:
    subject = "Work"
    if branch := piece.branch or piece.last.anchor.branch:
        subject = f"Work on branch {one_line(branch, _NAME)}"
    first, last = piece.from_start[0].day, piece.last.day
    period = first if first == last else f"{first} to {last}"
    heading = f"{subject}: {counted(len(piece.conversations), 'conversation')}, {period}."
    if piece.opening:
        heading = f"{subject}: {period}. Only its start and its latest turns are told here."
    if piece.is_reused:
        heading += " The branch was made anew since, so this may be other work of the same name."
    return heading


def _asked(turn: Entry) -> Line:
    """Only what the user typed stands in quotation marks."""
    request = goals.request(turn)
    if request.detail and len(request.text) < len(request.detail):
        return Line(request.detail, turn.id, "the plan's title")
    return Line(f'"{request.text}"' if turn.prompt else request.text, turn.id)


def _decided(turns: list[Entry]) -> list[Line]:
    """Oldest first, so that a later line overrules an earlier one."""
    found: dict[tuple[str, str], Line] = {}
    for turn in turns:
        remarks = [_remark(each, turn.id) for each in turn.found(REMARK)]
        told = " ".join(line.text for line in remarks if line)
        rules = [each.detail for each in turn.found(RULE) if each.text not in told]
        for line in filter(None, [*(Line(f'"{text}"', turn.id) for text in rules), *remarks]):
            found.pop((line.text, line.note), None)
            found[line.text, line.note] = line
    return list(found.values())


def _remark(remark: Finding, entry_id: str) -> Line | None:
    """Where not all fit, what the user took the trouble to interrupt for stays."""
    if not remark.text:
        return Line(
            f"Refused, giving no reason: {remark.detail.removeprefix('refusing ')}",
            entry_id,
            weight=-1,
        )
    if not remark.weight and sentences.is_question(remark.text):
        return None
    return Line(f'"{remark.text}"', entry_id, remark.detail, remark.weight)


def _links(turns: list[Entry]) -> list[Line]:
    found = {}
    for turn in turns:
        for word in turn.prompt.split() if "://" in turn.prompt else ():
            if word.startswith("https://") and any(part in word for part in _TRACKERS):
                found[word.partition("#")[0].rstrip(".,)?")] = turn.id
    return [Line(link, entry_id) for link, entry_id in found.items()]


def _plan(turns: list[Entry]) -> list[Line]:
    """The last one's title, and its headings or else its lines."""
    for turn in reversed(turns):
        if turn.plan:
            body = turn.plan.strip().partition("\n")[2]
            parts = [each for each in sentences.split(body) if each.form != sentences.CODE]
            headings = [each.text for each in parts if each.form == sentences.HEADING]
            lines = [sentences.flat(line) for line in body.split("\n")]
            steps = (
                one_line(step, _STEP) for step in (headings if headings[1:] else lines) if step
            )
            text = ": ".join(filter(None, (goals.request(turn).detail, "; ".join(steps))))
            return [Line(text, turn.id, turn.day)]
    return []


def _later(piece: Piece, told: set[str]) -> list[Line]:
    """What opened a conversation or led to edits has the first claim to room."""
    openers = {goals.first(turns).id for turns in piece.conversations}
    lines = {}
    for turn in piece.turns[:-1]:  # the last one is told in full
        if turn.id not in told and not turn.text and goals.request(turn).weight >= NAMES_A_SUBJECT:
            asked = _asked(turn)
            weight = 2 if turn.id in openers else int(bool(turn.edits))
            lines[asked.text] = asked._replace(text=f"{turn.day} {asked.text}", weight=weight)
    return list(lines.values())


def _done(turns: list[Entry], branch: str) -> list[Line]:
    lines = []
    for commit, turn in progress.commits(turns):
        doubt = progress.elsewhere(turn, branch)
        text = f"Committed {commit.hash} {commit.subject}"
        lines.append(Line(text, turn.id, doubt, weight=-int(bool(doubt))))
    if paths := progress.edited(turns):
        last = next(turn for turn in reversed(turns) if set(turn.edits) & set(paths))
        text = f"Edited {counted(len(paths), 'file')}: {', '.join(paths[:_FILES])}"
        lines.append(Line(text, last.id, weight=1))
    told = [turn for turn in turns[:-1] if turn.text]  # by hand, or another tool's
    return lines + [Line(sentences.flat(turn.text), turn.id) for turn in told]


def exchange(turn: Entry, prompt_width: int) -> str:
    """What was asked, and how the answer began."""
    asked = sentences.flat(turn.prompt) or plan_title(turn.plan)
    if answer := sentences.prose(turn.reply):
        return f"{one_line(asked, prompt_width)} → {answer}".lstrip()
    return f"(no reply is recorded) {asked}" if asked else sentences.flat(turn.text)


def _before(turns: list[Entry]) -> list[Line]:
    """The last turn is often only "commit this", or an answer to the one before it."""
    for turn in turns[-2:-1]:
        if turn.conversation == turns[-1].conversation and turn.reply:
            return [Line(exchange(turn, _LAST_PROMPT), turn.id, has_outcome=True)]
    return []


def _ended(last: Entry) -> Line:
    place = last.minute
    if last.anchor.host:
        place += f" in {one_line(last.anchor.host, _NAME)}"
    if last.anchor.author:
        place += f", by {one_line(last.anchor.author, _NAME)}"
    return Line(f"{place}: {exchange(last, _LAST_PROMPT)}", last.id, has_outcome=True)


def _blocks(brief: Brief, long: int, short: int) -> list[Block]:
    decided = "The user decided, corrected or added"
    return [
        Block("First asked", brief.first, short, is_list=False, rank=4),
        Block("Asked", brief.goal, long, is_list=False),
        Block("The answer began", brief.understood, short, is_list=False, rank=4),
        Block("The branch's first commits", brief.history, long, is_list=False, rank=2),
        Block("Link", brief.links, short, is_list=False, keeps_newest=True, most=_LINKS, rank=3),
        Block("Approved plan", brief.plan, long, is_list=False, rank=2),
        Block("Also said", brief.later, short, keeps_newest=True, most=_REQUESTS, rank=3),
        Block(decided, brief.decided, short, keeps_newest=True, rank=1),
        Block("Done", brief.done, short, keeps_newest=True, rank=2),
        Block("Left", brief.left, short),
        Block("Last but one", brief.before, long, is_list=False, rank=4),
        Block("Ended", brief.ended, long + short // 2, is_list=False, rank=1),
        Block("Since then, in git", brief.since, short, most=_FROM_GIT),
    ]


def render(brief: Brief, room: int = BUDGET) -> Shown:
    """With few lines to tell, each may be longer."""
    heading = injection.inert(brief.heading)
    narrowest = max(min(_NARROWEST, room // _LINES_AT_LEAST), 1)
    for stretch in _STRETCHES:
        long, short = (max(int(room * share * stretch), narrowest) for share in (_LONG, _SHORT))
        blocks = _blocks(brief, long, short)
        shown = layout.fit(blocks, room - len(heading) - 1)
        if layout.is_whole(blocks, shown):
            break
    return shown._replace(lines=[heading, *shown.lines])
