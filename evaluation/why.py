"""How often `why` names the right conversation, on a project whose commits name their sessions.

    python -m evaluation why CLONE --seed 2 --lines 300

CLONE is a clone of github.com/entireio/git-sync into which its transcripts have been imported.
The `Entire-Checkpoint` trailer is the label, and is read only here.
"""

import argparse
import json
import random
import re
import subprocess
import time
from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple

from daybook import Memory
from daybook.store import copies
from daybook.store.store import Store

_CHECKPOINTS = "origin/entire/checkpoints/v1"
_LABELLED = "a session in the store, and no transcript of its checkpoint is missing"
_CUT = "a session in the store, but a transcript of its checkpoint is missing"
_ELSEWHERE = "only sessions that are not in the store"
_UNNAMED = "no session"


class Line(NamedTuple):
    file: str
    number: int
    commit: str
    text: str


def _git(clone: Path, *arguments: str) -> str:
    done = subprocess.run(["git", "-C", str(clone), *arguments], capture_output=True, check=False)
    return done.stdout.decode(errors="replace")


def _lines(clone: Path) -> list[Line]:
    """Every line of every text file that is not blank."""
    found = []
    for file in filter(None, _git(clone, "grep", "-Ilz", "").split("\0")):
        blamed = _git(clone, "blame", "--porcelain", "HEAD", "--", file)
        pattern = r"(?ms)^([0-9a-f]{40}) \d+ (\d+)[ \n].*?^\t([^\n]*)"
        for commit, number, text in re.findall(pattern, blamed):
            if text.strip():
                found.append(Line(file, int(number), commit, text))
    return found


@cache
def _sessions(clone: Path, commit: str) -> dict[str, bool] | None:
    """Whether the clone has each one's transcript up to this commit. None with no trailer."""
    message = _git(clone, "log", "-1", "--format=%B", commit)
    checkpoints = re.findall(r"(?m)^\s*Entire-Checkpoint: (\w+)", message)
    found = {}
    for name in checkpoints:
        folder = f"{_CHECKPOINTS}:{name[:2]}/{name[2:]}"
        for part in filter(str.isdecimal, _git(clone, "ls-tree", "--name-only", folder).split()):
            about = json.loads(_git(clone, "show", f"{folder}/{part}/metadata.json") or "{}")
            size = _git(clone, "cat-file", "-s", f"{folder}/{part}/full.jsonl")
            found[about.get("session_id", "")] = bool(size)
    return found if checkpoints else None


def _groups(clone: Path) -> dict[str, list[Line]]:
    stored = {Path(name).stem for name in copies.names(Store(clone))}
    groups: dict[str, list[Line]] = {_LABELLED: [], _CUT: [], _ELSEWHERE: [], _UNNAMED: []}
    for line in _lines(clone):
        sessions = _sessions(clone, line.commit)
        if sessions is None:
            groups[_UNNAMED].append(line)
        elif not stored.intersection(sessions):
            groups[_ELSEWHERE].append(line)
        else:
            groups[_LABELLED if all(sessions.values()) else _CUT].append(line)
    return groups


def _outcome(clone: Path, line: Line, verbose: bool) -> str:
    hits = Memory(clone).why(clone / line.file, line.number)
    outcome = "no hit"
    if hits:
        is_named = hits[0].session in (_sessions(clone, line.commit) or ())
        outcome = f"{hits[0].match} hit, {'named' if is_named else 'other'} session"
        if hits[0].flags[0] == "why:moved":
            outcome += ", as the writer before a move"
    if verbose and outcome != "strong hit, named session":
        first = [(hit.session[:8], hit.date, hit.flags[0]) for hit in hits[:1]]
        print(f"  {outcome}: {line.file}:{line.number} {line.commit[:7]} {first} {line.text[:60]}")
    return outcome


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--lines", type=int, default=300, help="from the labelled commits")
    parser.add_argument("--others", type=int, default=100, help="from each other group")
    parser.add_argument("--verbose", action="store_true", help="list all but the plain successes")
    arguments = parser.parse_args()
    clone = arguments.clone.resolve()
    for group, lines in _groups(clone).items():
        wanted = arguments.lines if group == _LABELLED else arguments.others
        sample = random.Random(arguments.seed).sample(lines, min(wanted, len(lines)))
        print(f"The commit names {group}: {len(sample)} of {len(lines)} lines")
        started = time.process_time()
        outcomes = Counter(_outcome(clone, line, arguments.verbose) for line in sample)
        for outcome, count in sorted(outcomes.items()):
            print(f"  {count:4} {count / len(sample):6.1%} {outcome}")
        print(f"  {time.process_time() - started:.1f} s of processor time, without git's")
