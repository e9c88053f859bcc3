"""Write questions about your own journals, with the configured model.

Then score them: python -m evaluation --own PROJECT OUT
"""

import argparse
import json
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from daybook import llm
from daybook.index.catalog import Filter
from daybook.notes import material
from daybook.store.store import Store

_SHORTEST_ENTRY = 80  # characters. A shorter one gives nothing to ask about
_QUESTION_LINE = r"(?m)^(simple|paraphrase): (.+)$"


def _rows(store: Store, entries: int) -> Iterator[dict[str, object]]:
    """Questions about random entries, for as long as the model answers."""
    items = material.load(store, Filter()).values()
    worthwhile = [item for item in items if len(item.text) > _SHORTEST_ENTRY]
    for item in random.Random(0).sample(worthwhile, min(entries, len(worthwhile))):
        try:
            answer = llm.ask(store, "question", item.text)
        except llm.LlmError as error:
            print(f"stopped: {error}", file=sys.stderr)
            return
        for kind, question in re.findall(_QUESTION_LINE, answer):
            yield {"kind": kind, "question": question, "gold": [[item.id]]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("out", type=Path)
    cost = "each costs one call, within llm.daily_cap"
    parser.add_argument("--entries", type=int, default=15, help=cost)
    arguments = parser.parse_args()
    rows = list(_rows(Store(arguments.project), arguments.entries))
    if not rows:
        raise SystemExit("no questions were written")
    text = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    arguments.out.write_text(text, encoding="utf-8")
    print(f"Wrote {len(rows)} model-labelled questions to {arguments.out}.")
