"""Write questions about your own journals with the configured model: python -m evaluation.questions PROJECT OUT

Then score them: python -m evaluation --own PROJECT OUT
"""

import argparse
import json
import random
import re
import sys
from pathlib import Path

from daybook import llm
from daybook.index.catalog import Filter
from daybook.notes import material
from daybook.store.store import Store


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument(
        "--entries", type=int, default=15, help="each costs one call, within llm.daily_cap"
    )
    arguments = parser.parse_args()
    store = Store(arguments.project)
    items = [item for item in material.load(store, Filter()).values() if len(item.text) > 80]
    lines = []
    for item in random.Random(0).sample(items, min(arguments.entries, len(items))):
        try:
            answer = llm.ask(store.settings, "question", item.text)
        except llm.LlmError as error:
            print(f"stopped: {error}", file=sys.stderr)
            break
        for kind, question in re.findall(r"(?m)^(simple|paraphrase): (.+)$", answer):
            lines.append(
                json.dumps(
                    {"kind": kind, "question": question, "gold": [[item.id]]}, ensure_ascii=False
                )
                + "\n"
            )
    if not lines:
        raise SystemExit("no questions were written")
    arguments.out.write_text("".join(lines), encoding="utf-8")
    print(f"Wrote {len(lines)} model-labelled questions to {arguments.out}.")


if __name__ == "__main__":
    main()
