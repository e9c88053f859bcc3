"""An approved plan in a few words."""

from daybook.work import wording

_LABELS = ("implementation plan:", "plan:")
# The words of headings that any plan has.
_FURNITURE = frozenset(
    """and approach background change changes context create critical decisions design details file
    files goal implementation key modified modify notes of order overview plan problem solution
    steps summary testing tests to verification""".split()
)


def title(plan: str) -> str:
    first = wording.flat(plan.lstrip().partition("\n")[0])
    for label in _LABELS:
        if first.lower().startswith(label):
            return first[len(label) :].strip()
    return first


def _lines(plan: str) -> list[str]:
    """After the title, and outside code blocks."""
    return "\n".join(plan.strip().split("```")[::2]).split("\n")[1:]


def purpose(plan: str) -> str:
    """The prose with which it opens."""
    lines = _lines(plan)
    opening = next((line for line in lines if line.strip() and not line.startswith("#")), "")
    return wording.flat(opening) if opening[:1].isalpha() or opening.startswith("`") else ""


def outline(plan: str) -> list[str]:
    """Its headings, or else the items of its list."""
    lines = _lines(plan)
    headings = [wording.flat(line) for line in lines if line.startswith(("## ", "### "))]
    headings = [each for each in headings if not _FURNITURE.issuperset(each.lower().split())]
    if len(headings) > 1:
        return headings
    items = [line for line in lines if line[:1].isdecimal() or line.startswith(("- ", "* "))]
    return list(filter(None, map(wording.flat, items or lines)))
