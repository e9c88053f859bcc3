"""Score the lines that `notes propose` learns with no model, and time how the work grows."""

import argparse
import hashlib
import random
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime, timedelta
from itertools import accumulate, chain, groupby
from pathlib import Path

from daybook.notes import material, proposals
from daybook.notes.learning import learn, lessons, messages
from daybook.notes.learning.messages import Message
from daybook.store import journal, proposed
from daybook.store.entry import Anchor, Entry, Remark
from daybook.store.proposed import Line
from daybook.store.store import Store
from evaluation import corpus, datasets
from evaluation.datasets import Row
from evaluation.report import isolate, table

CASES = Path(__file__).parent / "labels/notes-cases.jsonl"
_START = datetime(2020, 1, 1, 9, tzinfo=UTC)
_BETWEEN_CONVERSATIONS = timedelta(hours=2)

_SIZES = (10_000, 100_000)
_MOST_GROWTH = 12
_TURNS_A_CONVERSATION = 8
_WORDS_A_TURN = 0.2  # the vocabulary grows with the journals, and so do the instructions
_PROMPTS = (
    "can you add {} to the {} {}?",
    "fix the {} in {}, and write the test first",
    "why does {} call {}?",
    "the {} {} is broken again. have a look",
    "commit and open a {} PR",
    "no, use {} instead of {}",
    "don't touch the {} yet",
    "never put {} in the {} {}",
)
_HOW_OFTEN = (30, 15, 20, 15, 8, 6, 5, 1)


def _entry(said: str | Row, conversation: int, turn: int) -> Entry:
    name = hashlib.sha256(f"{conversation} {turn}".encode()).hexdigest()[:12]
    at = _START + conversation * _BETWEEN_CONVERSATIONS + timedelta(minutes=turn)
    anchor = Anchor(session=f"talk-{conversation}", turn=name, id=name, at=at.isoformat())
    if isinstance(said, str):
        return Entry(anchor, prompt=said, reply="Done.")
    if "refused" in said:
        remark = Remark("refusal", said["text"], said["refused"])
    else:
        remark = Remark("answer", said["text"], said["asked"])
    return Entry(anchor, prompt="go on", remarks=(remark,), reply="Done.")


def write(project: Path, conversations: list[list[str | Row]], first: int = 0) -> None:
    entries = (
        _entry(said, number, turn)
        for number, conversation in enumerate(conversations, first)
        for turn, said in enumerate(conversation)
    )
    project.mkdir(parents=True, exist_ok=True)
    folder = Store(project).root / "memory"
    folder.mkdir(parents=True, exist_ok=True)
    for day, those in groupby(entries, key=lambda entry: entry.anchor.at[:10]):
        with (folder / f"{day}.md").open("a") as file:
            file.writelines(f"{journal.render(entry)}\n\n" for entry in those)


def learned(project: Path) -> list[Line]:
    store = Store(project)
    learn.run(store, [])
    return proposed.every(store)


def is_met(case: Row, project: Path) -> bool:
    rejected = [[text] for text in case.get("rejected", [])]
    write(project, rejected)
    if rejected:
        proposals.reject(Store(project), learned(project))
    note = [f"- {text}" for text in case.get("note", [])]
    (Store(project).root / "PROJECT.md").write_text("\n".join(note))
    write(project, case["said"], first=len(rejected))
    replaced = [line.remove for line in learned(project)]
    wanted = {"nothing": [], "one line": [""], "replace": note[:1]}
    return replaced == wanted[case["expect"]]


def _report_cases(work: Path) -> None:
    cases = datasets.rows(CASES)
    counts = Counter((case["kind"], case["batch"]) for case in cases)
    met = Counter(
        (case["kind"], case["batch"])
        for number, case in enumerate(cases)
        if is_met(case, work / str(number))
    )
    kinds, batches = (list(dict.fromkeys(each)) for each in zip(*counts, strict=True))
    rows = [[kind, *(f"{met[kind, n]} of {counts[kind, n]}" for n in batches)] for kind in kinds]
    table("Small cases", ["Kind", *(f"Batch {n}" for n in batches)], rows)


def _report_lines(project: Path) -> None:
    rows = [
        [line.note, material.wording_of(line.add), len(material.cited(line.add))]
        for line in learned(project)
    ]
    table(f"Lines for {project.name}", ["Note", "Line", "Entries"], rows)


def _planted(case: Row, number: int, talks: list[Message]) -> list[Message]:
    """Each of the case's conversations becomes the end of a real one."""
    planted = []
    for n, (said, last) in enumerate(zip(case["said"], talks, strict=True)):
        for turn, words in enumerate(said):
            entry = _entry(words, number * _TURNS_A_CONVERSATION + n, turn)
            found = messages.of_entry(entry, entry.anchor.id, last.seconds + turn + 1)
            planted += [message._replace(conversation=last.conversation) for message in found]
    return planted


def _found_among(real: list[Message], cases: list[Row]) -> int:
    chance = random.Random(0)
    endings = list({message.conversation: message for message in real}.values())
    groups = []
    for number, case in enumerate(cases):
        talks = sorted(chance.sample(endings, len(case["said"])), key=_seconds)
        groups.append(_planted(case, number, talks))
    lines = lessons.lines(sorted(chain(real, *groups), key=_seconds), lessons.Known())
    cited = [set(material.cited(line.add)) for line in lines]
    planted = ({message.entry_id for message in group} for group in groups)
    return sum(any(len(ids & each) > 1 for each in cited) for ids in planted)


def _seconds(message: Message) -> float:
    return message.seconds


def _report_among(project: Path) -> None:
    real = messages.of_store(Store(project))
    repeated = [case for case in datasets.rows(CASES) if case["kind"] == "repeated"]
    rows = []
    for batch in sorted({case["batch"] for case in repeated}):
        cases = [case for case in repeated if case["batch"] == batch]
        rows.append([batch, f"{_found_among(real, cases)} of {len(cases)}"])
    table(f"Repeated instructions among the talk of {project.name}", ["Batch", "Found"], rows)


def _made_up(turns: int) -> list[list[str | Row]]:
    chance = random.Random(0)
    known = sorted({word.lower() for text in corpus.sentences() for word in text.split()})
    words = [word for word in known if word.isalpha()]
    words += [f"name{number}" for number in range(int(turns * _WORDS_A_TURN))]
    chance.shuffle(words)
    zipf = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    prompts: list[str | Row] = [
        prompt.format(*chance.choices(words, cum_weights=zipf, k=3))
        for prompt in chance.choices(_PROMPTS, _HOW_OFTEN, k=turns)
    ]
    return [prompts[n : n + _TURNS_A_CONVERSATION] for n in range(0, turns, _TURNS_A_CONVERSATION)]


def _timed(project: Path) -> float:
    start = time.process_time()
    learned(project)
    return time.process_time() - start


def _report_growth(work: Path) -> None:
    seconds = []
    for turns in _SIZES:
        write(work / f"growth-{turns}", _made_up(turns))
        with ProcessPoolExecutor(1) as fresh:  # so that no cache is warm
            seconds.append(fresh.submit(_timed, work / f"growth-{turns}").result())
    ratio = seconds[-1] / seconds[0]
    table("Processor seconds", [*(f"{n:,} turns" for n in _SIZES), "Ratio"], [[*seconds, ratio]])
    if ratio > _MOST_GROWTH:
        raise SystemExit(f"the work grew more than {_MOST_GROWTH} times")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m evaluation.notes", description=__doc__)
    parser.add_argument("--growth", action="store_true", help="time it, on made-up journals")
    text = "list the lines for this project, where they are left waiting"
    parser.add_argument("--lines", type=Path, metavar="PROJECT", help=text)
    text = "plant the repeated instructions among this project's messages"
    parser.add_argument("--among", type=Path, metavar="PROJECT", help=text)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        isolate(Path(temporary))
        if arguments.growth:
            _report_growth(Path(temporary))
        elif arguments.among:
            _report_among(arguments.among.resolve())
        elif arguments.lines:
            _report_lines(arguments.lines.resolve())
        else:
            _report_cases(Path(temporary))


if __name__ == "__main__":
    main()
