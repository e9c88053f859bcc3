"""A brief tells where a piece of work stands. It quotes and counts, and claims no more."""

from typing import NamedTuple

from daybook import shell
from daybook.common import sentences
from daybook.common.text import counted, one_line, plain
from daybook.index import overlap
from daybook.index.extraction import NAMES_A_SUBJECT, plan_title
from daybook.store import handovers
from daybook.store.entry import PASSED, Entry
from daybook.store.finding import REMARK, REVERTED, RULE, Finding
from daybook.work import goals, layout, left, progress
from daybook.work.history import NOT_FOUND
from daybook.work.layout import Block, Line, Shown
from daybook.work.pieces import Piece, Work

BUDGET = 3000  # characters
_NAME = 100  # of a branch, a host or an author
_STEP = 60
_LAST_PROMPT = 140
_NOTE = 650  # more than a model is asked for, since a note's end tells how it ended
_FILES = 12
_REQUESTS = 6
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
    note: list[Line]  # a model's or the host's, on the last conversation
    earlier: list[Line]  # those on the others
    goal: list[Line]  # the first request that names a subject
    first: list[Line]  # what was asked before that
    understood: list[Line]  # how the answer to it began. It may be long overruled, and is not told
    history: list[Line]  # the branch's first commits in git
    links: list[Line]  # to the issues and pull requests that the user named
    plan: list[Line]
    later: list[Line]  # the user's other messages
    decided: list[Line]
    reverted: list[Line]
    done: list[Line]
    checked: list[Line]  # the last test or build, if it passed and no edit followed
    left: list[Line]
    before: list[Line]  # the exchange that led up to the last one
    ended: list[Line]
    since: list[Line]


def of(work: Work, piece: Piece) -> Brief:
    """What a later note has overturned is left out."""
    turns, opening = piece.turns, piece.from_start
    overturned = work.timeline.index.catalog.overturned(turn.id for turn in opening)
    holding = [turn for turn in opening if turn.id not in overturned]
    goal = goals.first(opening)
    before_goal = [turn for turn in opening[: opening.index(goal)] if goals.request(turn).weight]
    asked = _asked(goal)
    if later := overturned.get(goal.id):
        asked = asked._replace(note=f"changed later: see {later.entry}")
    decided = [line for line in _decided(holding) if line.text.strip('"') not in asked.text]
    answer = "" if goal in turns[-2:] or goal.plan else sentences.prose(goal.reply)
    *others, last = sorted(piece.conversations, key=lambda each: each[-1].recency)
    note = note_on(work, last)
    earlier = [line for each in others for line in note_on(work, each) or _compacted(work, each)]
    return Brief(
        heading=_heading(piece),
        note=note,
        earlier=[*earlier, *([] if note else _compacted(work, last))],
        goal=[asked] if asked.text else [],
        first=[_asked(turn) for turn in before_goal[:1]],
        understood=[Line(answer, goal.id)] if answer else [],
        history=_first_commits(work, piece),
        links=_links(turns),
        plan=[line for line in _plan(turns) if line.id not in overturned],
        later=_later(piece, {goal.id, *overturned, *(line.id for line in decided)}),
        decided=decided,
        reverted=[Line(each.text, turn.id) for turn in turns for each in turn.found(REVERTED)],
        done=_done(work, piece),
        checked=_checked(turns),
        left=left.of(work, piece),
        before=_before(turns),
        ended=[_ended(piece.last)],
        since=_since(work, piece),
    )


def note_on(work: Work, turns: list[Entry]) -> list[Line]:
    """One conversation's. One that it has outlived would tell of a state that is past."""
    note = work.accounts(turns).note(turns[-1].id)
    if not note:
        return []
    remarks = [note.writer]
    if note.written.status == handovers.ABANDONED:
        remarks.append("abandoned")
    if later := work.timeline.index.catalog.overturned([note.id]).get(note.id):
        remarks.append(f"partly changed later: see {later.entry}")
    return [Line(f"{note.day} {note.written.note}", note.id, "; ".join(remarks), has_outcome=True)]


def _compacted(work: Work, turns: list[Entry]) -> list[Line]:
    """How the host's summary opens, which is with what the user wanted."""
    summary = work.accounts(turns).compaction
    if not summary:
        return []
    remark = "the host's summary, from before the end"
    return [Line(f"{summary.day} {summary.written.note}", summary.id, remark, weight=-1)]


def _first_commits(work: Work, piece: Piece) -> list[Line]:
    """They tell what a branch is for, when its work began before the record did."""
    if not piece.branch or piece.is_reused or piece.is_one_of_many:
        return []
    subjects = [commit.subject for commit in work.history.unmerged(piece.branch)[:_FIRST_COMMITS]]
    return [Line("; ".join(subjects), note="from git")] if subjects else []


def _since(work: Work, piece: Piece) -> list[Line]:
    history, lines = work.history, []
    if merge := history.merge(piece.branch, piece.turns):
        text = f"Merged into {merge.into} on {merge.commit.day}, in {merge.commit.short}."
        lines.append(Line(text, weight=2))
    if piece.branch and history.lacks(piece.branch):
        lines.append(Line("This repository has no branch of that name now.", weight=1))
    for commit in history.later(piece.branch, piece.turns):
        text = f"{commit.day} {commit.short} {commit.subject}"
        lines.append(Line(text, note="touches those files"))
    if not piece.branch and history.count_since(piece.turns) > _FROM_GIT:
        text = "The trunk has had many commits, so all of this may be out of date."
        lines.append(Line(text, weight=1))
    return lines


def _checked(turns: list[Entry]) -> list[Line]:
    turn = progress.last_checked(turns)
    if not turn or turn.anchor.check != PASSED:
        return []
    runs = [run for run in turn.commands if not run.failed and shell.is_check(run.text)]
    return [Line(f"`{run.text}`", turn.id, f"passed on {turn.day}") for run in runs[-1:]]


def _heading(piece: Piece) -> str:
    subject = "Work"
    if branch := piece.branch or piece.last.anchor.branch:
        subject = f"Work on branch {one_line(branch, _NAME)}"
    first, last = piece.from_start[0].day, piece.last.day
    period = first if first == last else f"{first} to {last}"
    heading = f"{subject}: {counted(len(piece.conversations), 'conversation')}, {period}."
    if piece.opening:
        heading = f"{subject}: {period}. Only its start and its latest turns are told here."
    if piece.is_one_of_many:
        heading += " The branch has other work too."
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
    replies = ["", *(" ".join(turn.reply.replace("**", "").split()) for turn in turns)]
    for turn, answered in zip(turns, replies, strict=False):
        # After a refusal with no reason, the next message says what was meant.
        said = [each for each in turn.found(REMARK) if each.text or turn is turns[-1]]
        remarks = [_remark(each, turn.id) for each in said]
        told = " ".join(line.text for line in remarks if line)
        # The user may be quoting the agent, to question it.
        quoted = answered if len(turn.prompt) > _STEP else ""
        rules = [each.detail for each in turn.found(RULE) if each.text not in f"{told} {quoted}"]
        for line in filter(None, [*(Line(f'"{text}"', turn.id) for text in rules), *remarks]):
            found = {
                key: earlier
                for key, earlier in found.items()
                if key != (line.text, line.note) and not overlap.turns_against(line.text, key[0])
            }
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


def _done(work: Work, piece: Piece) -> list[Line]:
    turns, lines = piece.turns, []
    for commit, turn, doubt in work.history.made(piece.branch, turns):
        text = f"Committed {commit.hash} {commit.subject}"
        lines.append(Line(text, turn.id if turn else "", doubt, -int(doubt not in ("", NOT_FOUND))))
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
    telling = progress.conclusion(turns)
    for turn in turns[-2:-1] if telling is turns[-1] else [telling]:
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
    # A note tells how it ended. Else the last exchanges must.
    last, ending = (5, long) if brief.note else (1, long + short // 2)
    before = [] if brief.note else brief.before
    return [
        Block("As it was left", brief.note, _NOTE, is_list=False, rank=-1),
        Block("Earlier", brief.earlier, min(2 * long, _NOTE), keeps_newest=True, rank=3),
        Block("First asked", brief.first, short, is_list=False, rank=4),
        Block("Asked", brief.goal, long, is_list=False),
        Block("The branch's first commits", brief.history, long, is_list=False, rank=2),
        Block("Link", brief.links, short, is_list=False, keeps_newest=True, most=_LINKS, rank=3),
        Block("Approved plan", brief.plan, long, is_list=False, rank=2),
        Block("Also said", brief.later, short, keeps_newest=True, most=_REQUESTS, rank=3),
        Block(decided, brief.decided, short, keeps_newest=True, rank=1),
        Block("Tried and taken back", brief.reverted, long, keeps_newest=True, rank=1),
        Block("Done", brief.done, short, keeps_newest=True, rank=2),
        Block("Last test or build", brief.checked, short, is_list=False, rank=2),
        Block("Left", brief.left, short),
        Block("Shortly before the end", before, long, is_list=False, rank=last + 1),
        Block("Ended", brief.ended, ending, is_list=False, rank=last),
        Block("Since then, in git", brief.since, short, most=_FROM_GIT),
    ]


def render(brief: Brief, room: int = BUDGET) -> Shown:
    """With few lines to tell, each may be longer."""
    heading = plain(brief.heading)
    narrowest = max(min(_NARROWEST, room // _LINES_AT_LEAST), 1)
    for stretch in _STRETCHES:
        long, short = (max(int(room * share * stretch), narrowest) for share in (_LONG, _SHORT))
        blocks = _blocks(brief, long, short)
        shown = layout.fit(blocks, room - Shown([heading], []).size)
        if layout.is_whole(blocks, shown):
            break
    return shown._replace(lines=[heading, *shown.lines])
