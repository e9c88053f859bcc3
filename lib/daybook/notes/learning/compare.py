"""Whether two instructions say the same, or contradict each other."""

from daybook.notes.learning import stance
from daybook.notes.learning.stance import Stance, Terms, chores, is_everyday

# Shares of an instruction's words that the other must have too
_ALIKE = 0.6
_RESEMBLING = 0.5
_NEARLY_ALL = 0.75
_SAME_SUBJECT = 0.5  # of the words beside its choice, for another choice to take that one's place


def contradicts(one: Stance, other: Stance) -> bool:
    if _forbids(one, other) or _forbids(other, one):
        return True
    if _numbers(one) and _numbers(other):
        return _differ_in_number(one, other)
    return _picks_a_rival(one, other) or _chooses_otherwise(one, other)


def plainly_contradicts(one: Stance, other: Stance) -> bool:
    """For what was said once and in passing, it is not enough to name some other tool."""
    if one.unwanted or _numbers(one):
        return contradicts(one, other)
    return _picks_a_rival(one, other)


def _numbers(meant: Stance) -> Terms:
    return frozenset(filter(str.isdecimal, meant.choices))


def _differ_in_number(one: Stance, other: Stance) -> bool:
    """Such as "target Node 18" and "target Node 22"."""
    ours, theirs = _numbers(one), _numbers(other)
    if ours == theirs:
        return False
    subjects = [each.terms - ours - theirs for each in (one, other)]
    shared = subjects[0] & subjects[1]
    is_named = bool(ours & theirs)  # "120 and no longer 80"
    return bool(shared) and (is_named or _share(min(subjects, key=len), shared) > _ALIKE)


def _can_meet(one: Stance, other: Stance, disputed: Terms) -> bool:
    """Not so "no tabs in YAML" and "tabs in Go"."""
    ours, theirs = one.setting - disputed, other.setting - disputed
    return not ours or not theirs or bool(ours & other.terms or theirs & one.terms)


def _forbids(one: Stance, other: Stance) -> bool:
    asked = other.wanted | other.choices
    if set(one.unwanted) & set(other.unwanted):
        return False
    return any(
        thing <= asked and _is_at_heart(thing, one, other) and _can_meet(one, other, thing)
        for thing in one.unwanted
        if not thing <= one.wanted and not thing <= other.against
    )


def _is_at_heart(thing: Terms, one: Stance, other: Stance) -> bool:
    """Whether the other is about the forbidden thing, and does not just have the word."""
    is_chosen = bool(other.choices) and other.choices <= thing
    has_more_in_common = bool((one.terms & other.terms) - thing)
    return is_chosen or has_more_in_common or _share(other.wanted, thing) > _SAME_SUBJECT


def _picks_a_rival(one: Stance, other: Stance) -> bool:
    for rivals in stance.rivals():
        ours, theirs = (rivals & each.terms - each.against for each in (one, other))
        if ours and theirs and not ours & theirs:
            rest = min(one.terms - rivals, other.terms - rivals, key=len)
            is_named = bool(one.against & theirs or other.against & ours)
            if is_named or _share(rest, one.terms & other.terms) >= _SAME_SUBJECT:
                return True
    return False


def _chooses_otherwise(one: Stance, other: Stance) -> bool:
    """Such as "deploy with Ansible" and "deploy with Nomad"."""
    if not one.choices or not other.choices or one.choices & other.choices:
        return False
    if _numbers(one) or _numbers(other):
        return False
    if one.choices & other.terms - other.against or other.choices & one.terms - one.against:
        return False
    shared = (one.terms & other.terms) - one.choices - other.choices
    if not shared - chores() - one.place - other.place:  # one place can have many rules
        return False
    subjects = [each.terms - each.choices - each.against for each in (one, other)]
    shares = sorted(_share(subject, shared) for subject in subjects)
    return shares[0] >= _SAME_SUBJECT / 2 and shares[1] > _SAME_SUBJECT


def _share(whole: Terms, part: Terms) -> float:
    return len(whole & part) / len(whole) if whole else 1


def only_share_a_setting(one: Stance, other: Stance) -> bool:
    """Such as "lint before you commit" and "test before you commit"."""
    ours, theirs = one.wanted | one.against, other.wanted | other.against
    return bool(ours and theirs) and not ours & other.terms and not theirs & one.terms


def agrees(one: Stance, other: Stance) -> bool:
    """Whether they are one instruction, perhaps in other words."""
    shared = one.terms & other.terms
    if not shared or contradicts(one, other) or only_share_a_setting(one, other):
        return False
    if any(thing in other.unwanted for thing in one.unwanted):
        return _can_meet(one, other, one.against & other.against)
    shorter, longer = sorted((one.terms, other.terms), key=len)
    if is_everyday(shared) and not is_everyday(shorter):
        return False
    if any(thing.isdisjoint(other.terms) for thing in one.unwanted[:1]) and not other.unwanted:
        return _share(one.terms, shared) >= _ALIKE  # else it only has the other for its setting
    if len(shared) == 1:
        is_near = len(longer) <= 2 and not is_everyday(shared)
        return len(shorter) == 1 and (
            is_near or longer == shared or shared <= one.choices & other.choices
        )
    return _share(shorter, shared) >= _ALIKE


def resembles(one: Stance, other: Stance) -> bool:
    """Like `agrees`, for where it is better to take two instructions for one than the reverse."""
    shared = one.terms & other.terms
    if not shared - chores() or contradicts(one, other) or only_share_a_setting(one, other):
        return agrees(one, other)
    return agrees(one, other) or _share(min(one.terms, other.terms, key=len), shared) >= _RESEMBLING


def is_part_of(one: Stance, other: Stance) -> bool:
    """Whether the other says it too, perhaps among much else."""
    return _share(one.terms, other.terms) >= _NEARLY_ALL and not contradicts(one, other)
