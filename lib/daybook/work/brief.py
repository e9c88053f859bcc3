"""A brief tells where a piece of work stands."""

from typing import NamedTuple

from daybook.common import injection
from daybook.common.text import counted, one_line
from daybook.work import accounts, decisions, goals, layout, plans, standing, wording
from daybook.work.layout import Line, Section, Shown
from daybook.work.pieces import Piece
from daybook.work.turns import Turn

BUDGET = 3000  # characters
_NAME = 100  # of a branch, a host or an author
_STEP = 60
_LAST_PROMPT = 140
_FILES = 12
_REQUESTS = 4
_LINKS = 2
_FROM_GIT = 7
_FIRST_COMMITS = 3
_TRACKERS = ("/pull/", "/issue", "/merge_requests/", "/browse/")

# The share of the budget that one line's text may take.
_LONG = 0.13
_SHORT = 0.06
_STRETCHES = (2.5, 1.6, 1.0)
_LINES_AT_LEAST = 7
_NARROWEST = 130  # characters


class Brief(NamedTuple):
    heading: str
    goal: list[Line]
    understood: list[Line]  # the agent's account of the goal, where the user's words say little
    history: list[Line]  # the branch's first commits in git, likewise
    first: list[Line]  # the first request, where that is not the goal
    links: list[Line]  # to the issues and pull requests that the user named
    plan: list[Line]
    later: list[Line]  # what else was asked for
    decided: list[Line]
    done: list[Line]
    left: list[Line]
    before: list[Line]  # the exchange that led up to the last one
    ended: list[Line]
    since: list[Line]


def of(piece: Piece) -> Brief:
    turns = piece.turns
    goal = goals.find(piece.from_start, piece.branch)
    decided = decisions.of(piece.from_start)
    return Brief(
        heading=_heading(piece),
        goal=_goal(goal, piece),
        understood=_understood(goal, piece),
        history=[],
        first=[Line(_quoted(goal), goal.turn.id)] if goal.text and not goal.is_stated else [],
        links=_links(turns),
        plan=_plan(turns),
        later=_later(piece, goal, {line.id for line in decided}),
        decided=[line for line in decided if not _repeats(line, goal)],
        done=_done(turns, piece.branch),
        left=standing.left(turns, piece.is_followed),
        before=_before(turns),
        ended=[_ended(piece.last)],
        since=[],
    )


def _quoted(goal: goals.Goal) -> str:
    is_typed = goal.text == wording.flat(wording.request(goal.turn.entry.prompt))
    return f'"{goal.text}"' if is_typed else goal.text


def _repeats(line: Line, goal: goals.Goal) -> bool:
    return line.id == goal.turn.id and line.text.strip('"')[:_STEP] in goal.text[: 2 * _NARROWEST]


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


def _goal(goal: goals.Goal, piece: Piece) -> list[Line]:
    if goal.is_stated:
        purpose = plans.purpose(goal.turn.entry.plan) if not goal.turn.entry.prompt else ""
        return [Line(". ".join(filter(None, (_quoted(goal), purpose))), goal.turn.id)]
    if goals.is_descriptive(piece.branch):
        return [Line(goals.name_of(piece.branch), goal.turn.id, "going by the branch's name")]
    commits = standing.commits(piece.turns)[:_FIRST_COMMITS]
    subjects = "; ".join(commit.subject for commit, _ in commits)
    return [Line(subjects, turn.id, "going by its first commits") for _, turn in commits[:1]]


def _understood(goal: goals.Goal, piece: Piece) -> list[Line]:
    if not goals.says_little(goal) or goal.turn.entry.plan:
        return []
    if described := accounts.description(piece.from_start):
        return described
    named = goals.subject(piece.branch)
    if goal.is_stated or named & wording.keywords(goal.text):
        return []
    return accounts.mention(piece.from_start, named, piece.branch)


def _links(turns: list[Turn]) -> list[Line]:
    found = {}
    for turn in turns:
        for word in turn.entry.prompt.split() if "://" in turn.entry.prompt else ():
            if word.startswith("https://") and any(part in word for part in _TRACKERS):
                found[word.partition("#")[0].rstrip(".,)?")] = turn.id
    return [Line(link, entry_id) for link, entry_id in found.items()]


def _plan(turns: list[Turn]) -> list[Line]:
    for turn in reversed(turns):
        if plan := turn.entry.plan:
            steps = "; ".join(one_line(step, _STEP) for step in plans.outline(plan))
            text = ": ".join(filter(None, (plans.title(plan), steps)))
            return [Line(text, turn.id, turn.day)]
    return []


def _later(piece: Piece, goal: goals.Goal, quoted: set[str]) -> list[Line]:
    """What each other conversation set out to do, and the requests that led to changes."""
    openers = {goals.find(turns).turn for turns in piece.conversations}
    lines = {}
    for turn in piece.turns[:-1]:  # the last one is told in full
        if turn is goal.turn or turn.id in quoted or not (turn in openers or turn.entry.edits):
            continue
        own = goals.Goal(turn, goals.asked(turn), is_stated=True)
        if own.text != goal.text and not goals.says_little(own) and not turn.entry.text:
            weight = int(turn in openers)
            lines[own.text] = Line(f"{turn.day} {_quoted(own)}", turn.id, weight=weight)
    return list(lines.values())


def _done(turns: list[Turn], branch: str) -> list[Line]:
    lines = []
    for commit, turn in standing.commits(turns):
        doubt = standing.elsewhere(turn, branch)
        text = f"Committed {commit.hash} {commit.subject}"
        lines.append(Line(text, turn.id, doubt, weight=-int(bool(doubt))))
    if paths := standing.edited(turns):
        last = next(turn for turn in reversed(turns) if set(turn.entry.edits) & set(paths))
        text = f"Edited {counted(len(paths), 'file')}: {', '.join(paths[:_FILES])}"
        lines.append(Line(text, last.id, weight=1))
    told = [turn for turn in turns[:-1] if turn.entry.text]  # by hand, or another tool's
    return lines + [Line(wording.flat(turn.entry.text), turn.id) for turn in told]


def exchange(turn: Turn, prompt_width: int) -> str:
    """What was asked, and how the answer began."""
    entry = turn.entry
    asked = wording.flat(entry.prompt) or plans.title(entry.plan)
    if answer := wording.prose(entry.reply):
        return f"{one_line(asked, prompt_width)} → {answer}".lstrip()
    return f"(no reply is recorded) {asked}" if asked else wording.flat(entry.text)


def _before(turns: list[Turn]) -> list[Line]:
    """The last turn is often only "commit this", or an answer to the one before it."""
    for turn in turns[-2:-1]:
        if turn.conversation == turns[-1].conversation and turn.entry.reply:
            return [Line(exchange(turn, _LAST_PROMPT), turn.id)]
    return []


def _ended(last: Turn) -> Line:
    place = last.time
    if last.anchor.host:
        place += f" in {one_line(last.anchor.host, _NAME)}"
    if last.anchor.author:
        place += f", by {one_line(last.anchor.author, _NAME)}"
    return Line(f"{place}: {exchange(last, _LAST_PROMPT)}", last.id)


def _sections(brief: Brief, long: int, short: int) -> list[Section]:
    return [
        Section("Goal", brief.goal, long, is_list=False),
        Section("In the agent's words", brief.understood, long, is_list=False, rank=2),
        Section("The branch's first commits", brief.history, long, is_list=False, rank=1),
        Section("First asked", brief.first, long, is_list=False, rank=1),
        Section("Link", brief.links, short, is_list=False, keeps_newest=True, most=_LINKS, rank=3),
        Section("Approved plan", brief.plan, long, is_list=False, rank=2),
        Section("Also asked", brief.later, short, keeps_newest=True, most=_REQUESTS, rank=3),
        Section(
            "The user decided, corrected or added", brief.decided, short, keeps_newest=True, rank=1
        ),
        Section("Done", brief.done, short, keeps_newest=True, rank=2),
        Section("Left", brief.left, short),
        Section("Last but one", brief.before, long, is_list=False, rank=4),
        Section("Ended", brief.ended, long + short // 2, is_list=False, rank=1),
        Section("Since then, in git", brief.since, short, most=_FROM_GIT),
    ]


def render(brief: Brief, room: int = BUDGET) -> Shown:
    """With few lines to tell, each may be longer."""
    heading = injection.inert(brief.heading)
    narrowest = max(min(_NARROWEST, room // _LINES_AT_LEAST), 1)
    for stretch in _STRETCHES:
        long, short = (max(int(room * share * stretch), narrowest) for share in (_LONG, _SHORT))
        sections = _sections(brief, long, short)
        shown = layout.fit(sections, room - len(heading) - 1)
        if layout.is_whole(sections, shown):
            break
    return Shown([heading, *shown.lines], shown.ids)
