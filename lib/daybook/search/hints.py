"""The command that a result suggests next. It works as printed, from any folder."""

import os
import shlex

from daybook import hosts
from daybook.common import paths
from daybook.hosts import verbs
from daybook.store.project import is_here


def command(verb: str, target: str, project: str | None = None) -> str:
    """`project` is the folder that was named, if any."""
    words = [paths.command(), verb, target]
    if project:
        if hosts.agent() and not is_here(project):
            words.insert(1, verbs.ELSEWHERE)
        words += ["--project", shlex.quote(os.path.abspath(os.path.expanduser(project)))]
    return " ".join(words)
