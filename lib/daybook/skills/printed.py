"""Candidates as text."""

from daybook.git.history import Revision
from daybook.skills import skill_file
from daybook.skills.candidates import Candidate

_HINT = (
    "Next: `daybook skills status NAME`, then `skills install NAME --path DIR`"
    " or `skills reject NAME`"
)


def _describe(candidate: Candidate) -> str:
    state = candidate.state
    if candidate.meta.occurrences:
        state += f", seen in {candidate.meta.occurrences} conversations"
    if skill_file.is_user_only(candidate.text):
        state += ", user-only"
    return f"{candidate.name} ({state})\n  {candidate.meta.description}"


def listing(found: list[Candidate]) -> str:
    return "\n".join([*map(_describe, found), _HINT])


def whole(candidate: Candidate, log: list[Revision]) -> str:
    lines = [
        candidate.text,
        f"State: {candidate.state}",
        f"Entries: {' '.join(candidate.meta.sources) or 'none'}",
        "History:",
        *(f"  {' '.join(revision)}" for revision in log),
    ]
    return "\n".join(lines)
