"""The command that a result suggests next. It works as printed, from any folder."""

import os
import shlex

from daybook.common import paths


def command(verb: str, target: str, project: str | None = None) -> str:
    """`project` is the folder that was named, if any."""
    words = [paths.command(), verb, target]
    if project:
        words += ["--project", shlex.quote(os.path.abspath(os.path.expanduser(project)))]
    return " ".join(words)
