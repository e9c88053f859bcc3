"""Turns put straight into a store, for tests of reading that need no host."""

import hashlib

from daybook.common.text import cut
from daybook.store import copies, journal
from daybook.store.copies import Step, Turn
from daybook.store.entry import Anchor, Entry

KEPT = 2000  # characters of each text that the journal keeps


def long_text(middle):
    """A text whose `middle` the journal has no room for."""
    before = " ".join(f"Line {n} of the opening." for n in range(200))
    after = " ".join(f"Line {n} of the ending." for n in range(200))
    return f"{before} {middle} {after}"


def add(project, entry, file="2026-03-20.md"):
    path = project.root / "memory" / file
    text = path.read_text() if path.exists() else ""
    project.write(path, journal.append(text, entry))
    return entry.anchor.id


def turn(project, prompt, reply, *, file="2026-03-20.md", plan="", remarks=(), **keys):
    """Journal a turn and copy it. `keys` go into its anchor. Returns its id."""
    key = hashlib.sha256(prompt.encode()).hexdigest()
    usual = Anchor(session="talk", turn=key[12:24], id=key[:12], at=f"{file[:10]}T14:30:05+00:00")
    anchor = usual._replace(**keys)
    said = [Step(remark.kind, remark.text, about=remark.about) for remark in remarks]
    copy = Turn(
        id=anchor.id,
        session=anchor.session,
        turn=anchor.turn,
        at=anchor.at,
        prompt=prompt,
        reply=reply,
        plan=plan,
        steps=(*said, Step(copies.SAY, reply)),
        rewound=bool(anchor.rewound),
        chat=anchor.chat,
    )
    copies.append(project.store, copies.name(anchor.session), [copy])
    entry = Entry(
        anchor,
        prompt=cut(prompt, KEPT),
        reply=cut(reply, KEPT),
        plan=cut(plan, KEPT),
        remarks=tuple(remark._replace(text=cut(remark.text, KEPT)) for remark in remarks),
    )
    return add(project, entry, file)


def fact(project, text, **keys):
    name = hashlib.sha256(text.encode()).hexdigest()[:12]
    anchor = Anchor(id=name, kind="fact", at="2026-03-20T15:00:00+00:00")._replace(**keys)
    return add(project, Entry(anchor, text=text))
