"""Pieces of work for the tests of briefs and the log."""

import hashlib

from written import add

from daybook.store.entry import Anchor, Entry, Run

BRANCH = "feat/csv-export"
GOAL = "Add a CSV export to the invoices page"
FAILING = (Run("pytest tests/test_export.py", failed=True, error="KeyError: 'vat'"),)


class Talk:
    """A conversation that is written straight into the journals, a minute to a turn."""

    def __init__(self, project, session, day="2026-03-02", branch=BRANCH, hour=9):
        self.project, self.session, self.day, self.branch = project, session, day, branch
        self.hour, self.count = hour, 0

    def turn(self, prompt, reply="Done.", **parts):
        self.count += 1
        keys = {key: parts.pop(key) for key in list(parts) if key in Anchor._fields}
        name = hashlib.sha256(f"{self.session} {self.count}".encode()).hexdigest()[:12]
        at = f"{self.day}T{self.hour:02}:{self.count:02}:00+00:00"
        anchor = Anchor(self.session, name, id=name, host="codex", branch=self.branch, at=at)
        entry = Entry(anchor._replace(**keys), prompt=prompt, reply=reply, **parts)
        return add(self.project, entry, f"{self.day}.md")


def section(project, name, **asked):
    return [line["text"] for line in project.memory.resume(**asked)[name]]
