"""A lesson as markdown, and back: one sentence, what calls for it, and what has happened to it.

docs/reference.md has the format. The quick prompt hook reads lessons, so this imports no store.
"""

import re
from collections.abc import Container
from typing import NamedTuple

from daybook.store.entry import Anchor

PREFERENCE = "preference"  # the user's own, and never shared
CONVENTION = "convention"
DECISION = "decision"
TRAP = "trap"
KINDS = (PREFERENCE, CONVENTION, "fact", DECISION, TRAP)
ALWAYS = "always"
TOPIC = "topic"

# The evidence for it
RULED = "Ruled"  # the user said that it holds from now on
SAID = "Said"
SEEN = "Seen"  # it came up, and not in words of the user's
SCRIPTED = "Scripted"  # it came up in a run that no person typed
# Its end
RETIRED = "Retired"
REPLACED = "Replaced"
BLOCKED = "Blocked"  # from the start, for being like one that was dropped
UNDONE = "Undone"
DROPPED = "Dropped"
KEPT = "Kept"

_EVIDENCE = (RULED, SAID, SEEN, SCRIPTED)  # the strongest first
_ENDINGS = (RETIRED, REPLACED, BLOCKED, UNDONE, DROPPED, KEPT)
_CONVERSATIONS_TO_STAND = 2
_PERMISSION = "Gives permission: yes"
_ENDING_BY_HAND = rf"(?i)({'|'.join(_ENDINGS)})(?: (\d{{4}}-\d\d-\d\d)|:|$)"
_FIELD = r"(?i)(Scope|When|Gives permission): *(.*)"
_EVENT = (
    rf"({'|'.join(_EVIDENCE + _ENDINGS)}) (\d{{4}}-\d\d-\d\d)(?: in (\w+))?( \(rewound\))?"
    r'(?:: ["“](.*)["”])?((?: \\?\[[0-9a-f]{12,16}\\?\])*)'
)


class Event(NamedTuple):
    label: str
    day: str
    conversation: str = ""  # a short key, which a fork shares with its parent
    quote: str = ""
    entries: tuple[str, ...] = ()
    is_rewound: bool = False

    @property
    def is_evidence(self) -> bool:
        return self.label in _EVIDENCE

    @property
    def line(self) -> str:
        text = f"{self.label} {self.day}"
        if self.conversation:
            text += f" in {self.conversation}"
        if self.is_rewound:
            text += " (rewound)"
        if self.quote:
            text += f': "{self.quote}"'
        return " ".join([text, *(f"[{name}]" for name in self.entries)])


class Lesson(NamedTuple):
    anchor: Anchor
    kind: str
    text: str
    scope: str = TOPIC
    when: tuple[str, ...] = ()
    gives_permission: bool = False
    events: tuple[Event, ...] = ()

    @property
    def id(self) -> str:
        return self.anchor.id

    @property
    def evidence(self) -> list[Event]:
        return [each for each in self.events if each.is_evidence and not each.is_rewound]

    @property
    def end(self) -> Event | None:
        endings = (each for each in self.events if not each.is_evidence and not each.is_rewound)
        return next(reversed(list(endings)), None)

    @property
    def is_rewound(self) -> bool:
        return not self.evidence and any(each.is_evidence for each in self.events)

    @property
    def times(self) -> int:
        """In how many conversations that a person typed it has come up."""
        return len({each.conversation for each in self.evidence if each.label != SCRIPTED})

    @property
    def stands(self) -> bool:
        """Whether it has earned a place in every conversation."""
        is_rule = any(each.label == RULED for each in self.evidence)
        return self.scope == ALWAYS and (is_rule or self.times >= _CONVERSATIONS_TO_STAND)

    @property
    def ground(self) -> Event | None:
        """What it is told with: the words that it was made from, since later ones may be terse."""
        return min(self.evidence, key=lambda each: _EVIDENCE.index(each.label), default=None)

    def with_event(self, event: Event) -> "Lesson":
        return self._replace(events=(*self.events, event))

    def without(self, forgotten: Container[str]) -> "Lesson | None":
        """None if it rests on nothing else. One that has ended stays ended."""
        events = []
        for event in self.events:
            if not any(name in forgotten for name in event.entries):
                events.append(event)
            elif not event.is_evidence:
                events.append(Event(event.label, event.day, is_rewound=event.is_rewound))
        if tuple(events) == self.events:
            return self
        # Nobody knows which turn a cue came from.
        left = " ".join([self.text, *(each.quote for each in events)]).casefold()
        when = tuple(cue for cue in self.when if cue.casefold() in left)
        is_left = any(each.is_evidence for each in events)
        return self._replace(when=when, events=tuple(events)) if is_left else None

    @property
    def heading(self) -> str:
        return f"{self.end.label if self.end else 'Learned'} {self.kind}"

    @property
    def lines(self) -> list[str]:
        found = [self.text, f"Scope: {self.scope}"]
        if self.when:
            found.append(f"When: {'; '.join(self.when)}")
        if self.gives_permission:
            found.append(_PERMISSION)
        return [*found, *(event.line for event in self.events)]


def parse(anchor: Anchor, heading: str, text: str) -> Lesson:
    """`text` is the entry's. What a person has added that is no field belongs to the sentence."""
    kind = heading.lower().rpartition(" ")[2]
    first, *rest = text.split("\n")
    fields: dict[str, str] = {}
    sentence, events = [first], []
    for line in rest:
        if found := re.fullmatch(_EVENT, line):
            label, day, conversation, rewound, quote, cited = found.groups("")
            entries = tuple(re.findall("[0-9a-f]+", cited))
            events.append(Event(label, day, conversation, quote, entries, bool(rewound)))
        elif field := re.fullmatch(_FIELD, line):
            fields[field[1].capitalize()] = field[2]
        elif ending := re.match(_ENDING_BY_HAND, line):
            events.append(Event(ending[1].capitalize(), ending[2] or anchor.at[:10]))
        else:
            sentence.append(line)
    return Lesson(
        anchor,
        kind if kind in KINDS else "fact",
        " ".join(sentence),
        ALWAYS if fields.get("Scope", "").lower() == ALWAYS else TOPIC,
        tuple(filter(None, map(str.strip, fields.get("When", "").split(";")))),
        fields.get("Gives permission", "no").lower() != "no",
        tuple(events),
    )
