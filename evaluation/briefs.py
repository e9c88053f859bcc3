"""Briefs, open items and reversed decisions on a real project. README.md has the method.

Whether a brief is true is for a judge to say, who reads what `--texts` writes.
"""

import json
import random
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from daybook import Hit, Memory
from daybook.index.catalog import Filter
from daybook.index.timeline import Timeline
from daybook.search.hit import REVERSED_BY
from daybook.work import log
from daybook.work.pieces import Work
from evaluation import datasets, projects
from evaluation.datasets import LABELS, Row
from evaluation.history import History, Moment
from evaluation.replay import git
from evaluation.report import isolate, table

_BRIEFS = 30
_ALL = 10_000


class _OpenItems:
    """Each that `log --open` had at a conversation's start, with the last time that it did."""

    def __init__(self) -> None:
        self.listed: dict[tuple[str, str], str] = {}

    def __call__(self, timeline: Timeline, moment: Moment) -> None:
        at = datetime.fromtimestamp(moment.sent, UTC).isoformat(timespec="minutes")
        for each in log.with_open_work(Work(timeline), Filter(), _ALL):
            self.listed |= {(each.session, item): at for item in each.open}


def _briefs(memory: Memory, seed: int) -> list[Row]:
    sessions = sorted(each["session"] for each in memory.log(_ALL))
    chosen = random.Random(seed).sample(sessions, min(_BRIEFS, len(sessions)))
    return [{"session": name, "text": memory.resume(session=name)["text"]} for name in chosen]


def _reversal(memory: Memory, past: History, row: Row) -> Row:
    """The old decision is asked for in its own words."""
    old, new = (past.entries[row[which]["id"]].anchor for which in ("old", "new"))
    hits = memory.search(row["lesson_old"])

    def is_flagged(hit: Hit) -> bool:
        return bool(hit.superseded_by) or any(flag.startswith(REVERSED_BY) for flag in hit.flags)

    # Within one conversation, its note and the later turns may well be true.
    is_within = old.session == new.session
    olds = [h for h in hits if (h.id == old.id if is_within else h.session == old.session)]
    return {
        "old": row["lesson_old"],
        "new": row["lesson_new"],
        "is_found": bool(olds),
        "is_flagged": any(map(is_flagged, olds)),
        "has_new": any(hit.session == new.session for hit in hits),
        "hits": [[hit.id, hit.date, hit.flags, hit.excerpt] for hit in hits],
    }


def main() -> None:
    parser = projects.parser(__doc__)
    parser.add_argument("--seed", type=int, default=1, help="chooses the briefs")
    parser.add_argument("--texts", type=Path, metavar="FILE", help="write what was told")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        work = (arguments.work or Path(temporary)).resolve()
        isolate(work)
        project, items = projects.named(arguments, work), _OpenItems()
        project.replay.run(watch=items)
        git(project.folder, "symbolic-ref", "HEAD", "refs/heads/main")
        if arguments.clone:
            branches = ("+HEAD:refs/heads/main", "+refs/remotes/origin/*:refs/remotes/origin/*")
            git(project.folder, "fetch", "--quiet", "--update-head-ok", arguments.clone, *branches)
        memory, labels = project.replay.memory, LABELS / "second-reversals.jsonl"
        if arguments.coding:
            labels = arguments.coding / "reversals.jsonl"
        reversals = [_reversal(memory, project.past, row) for row in datasets.rows(labels)]
        figures = {
            "Open items that were ever listed": len(items.listed),
            "Reversed decisions": len(reversals),
            "The old one is among the hits": sum(row["is_found"] for row in reversals),
            "And is flagged": sum(row["is_flagged"] for row in reversals),
        }
        table(f"Briefs: {project.name}", ["Measure", "Figure"], figures.items())
        if arguments.texts:
            listed = [{"session": s, "item": i, "at": at} for (s, i), at in items.listed.items()]
            texts = {
                "briefs": _briefs(memory, arguments.seed),
                "open": listed,
                "reversals": reversals,
            }
            arguments.texts.write_text(json.dumps(texts, ensure_ascii=False, indent=1))
