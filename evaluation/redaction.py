"""Measure redaction: python -m evaluation redaction [SET...] [--coding DIR] [--scanner PROGRAM]

A set has a JSON object on each line, with `kind` and `text`. A secret's value stands in ⟦ ⟧.
{a20}, {h32}, {U16}, {b40} and {d6} stand for so many random letters and digits, hex digits,
capitals and digits, base64 characters and digits, so that the repository holds no credential.
"""

import argparse
import json
import random
import re
import string
import subprocess
import tarfile
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from daybook import hosts
from daybook.common.text import plain
from daybook.redaction import MARK, redact
from evaluation.report import table

SETS = Path(__file__).parent / "secrets"
_ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "h": "0123456789abcdef",
    "U": string.ascii_uppercase + string.digits,
    "b": string.ascii_letters + string.digits + "+/",
    "d": string.digits,
}
_RANDOM_PART = re.compile(r"\{([ahUbd])(\d+)\}")
_ARCHIVE = "sessions.tar.xz"
_LEAK = 6  # so many characters of a secret in a row must not survive
_SMALL = 100_000
_LARGE = 1_000_000

# Each is repeated to the size wanted, with a fresh random word in place of {a12}.
HOSTILE = {
    "one word": "a",
    "names": "password ",
    "names in one word": "password",
    "signs": "password=",
    "open quotes": 'token="',
    "distinct secrets": "password={a12}\n",
    "prefixes": "sk-",
    "token starts": "eyJ-",
    "addresses": "://a:@",
    "private tags": "<private>",
    "mentions": "the <private> tag ",
    "key headers": "-----BEGIN PRIVATE" + " KEY-----\n",
    "flags": "mysql -p ",
    "table headings": "user,password\n",
    "blocks": "secret:\n ",
    "manifests": "kind: Secret\ndata:\n",
    "cookies": "Cookie: a=b; ",
    "short names": "pw a1b2 ",
    "names in Chinese": "密码",
    "random arguments": 'Client("{a24}") ',
    "escapes": "password={a12} %41%42 ",
    "policy words": "Maple!{d4}x ",
    "sign-in calls": 'auth("a", "b", ',
    "prompts": "expect password send ",
    "commands": "echo a > ",
    "logins": "login a/",
}


class Sample(NamedTuple):
    kind: str
    text: str
    secrets: list[str]  # the parts that must go; none for a look-alike


def expand(template: str, chance: random.Random) -> str:
    return _RANDOM_PART.sub(lambda part: _draw(part, chance), template)


def _draw(part: re.Match[str], chance: random.Random) -> str:
    return "".join(chance.choices(_ALPHABETS[part[1]], k=int(part[2])))


def sample(kind: str, template: str, seed: int = 0) -> Sample:
    chance = random.Random(f"{seed} {template}")
    text = ""
    secrets = []
    for count, piece in enumerate(re.split("[⟦⟧]", template)):
        drawn = [_draw(part, chance) for part in _RANDOM_PART.finditer(piece)]
        if count % 2:
            # A vendor's fixed prefix may stay. A value with no random part was chosen whole.
            secrets += [part for part in drawn if len(part) >= _LEAK] or [_filled(piece, drawn)]
        text += _filled(piece, drawn)
    return Sample(kind, text, secrets)


def _filled(piece: str, drawn: list[str]) -> str:
    parts = iter(drawn)
    return _RANDOM_PART.sub(lambda _: next(parts), piece)


def load(path: Path, seed: int = 0) -> list[Sample]:
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [sample(row["kind"], row["text"], seed) for row in rows]


def is_right(case: Sample, result: str) -> bool:
    if not case.secrets:
        return result == case.text
    runs = [
        part[at : at + _LEAK]
        for part in case.secrets
        for at in range(max(len(part) - _LEAK, 0) + 1)
    ]
    return not any(run in result for run in runs)


def flagged(program: str, cases: list[Sample]) -> set[int]:
    """The samples in which detect-secrets reports anything. It is told to verify nothing online."""
    with tempfile.TemporaryDirectory() as folder:
        for number, case in enumerate(cases):
            Path(folder, f"{number}.txt").write_text(case.text + "\n", encoding="utf-8")
        command = [program, "scan", "--no-verify", "--all-files", "."]
        report = subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout
    return {int(Path(name).stem) for name in json.loads(report)["results"]}


def _shares(cases: list[Sample], right: list[bool]) -> list[str]:
    shares = []
    for secret in (True, False):
        marks = [
            mark for case, mark in zip(cases, right, strict=True) if bool(case.secrets) == secret
        ]
        shares.append(f"{sum(marks)} of {len(marks)} ({sum(marks) / max(len(marks), 1):.1%})")
    return shares


def score(path: Path, scanner: str | None, show_misses: bool) -> None:
    cases = load(path)
    right = [is_right(case, redact(case.text)) for case in cases]
    rows = [["daybook", *_shares(cases, right)]]
    if scanner:
        # It removes nothing, so any report in a sample counts as a catch, whatever it points at.
        found = flagged(scanner, cases)
        verdicts = [(number in found) == bool(case.secrets) for number, case in enumerate(cases)]
        rows.append(["detect-secrets", *_shares(cases, verdicts)])
    table(path.name, ["", "Secrets caught", "Look-alikes kept"], rows)
    if show_misses:
        for case, mark in zip(cases, right, strict=True):
            if not mark:
                print(f"{case.kind}: {case.text!r}\n    became {redact(case.text)!r}")


def hostile(unit: str, size: int) -> str:
    chance = random.Random(unit)
    return expand(unit * (size // len(expand(unit, chance))), chance)


def _seconds(text: str) -> float:
    start = time.process_time()
    redact(text)
    return time.process_time() - start


def growth() -> None:
    rows = []
    for name, unit in HOSTILE.items():
        redact(hostile(unit, 1000))  # compiles the patterns
        small, large = (_seconds(hostile(unit, size)) for size in (_SMALL, _LARGE))
        rows.append([name, f"{large:.2f}", f"{large / small:.1f}"])
    table("Hostile texts", ["Text", "Processor seconds for 1 MB", "Times as long as 100 KB"], rows)


def conversation_texts(folder: Path) -> Iterator[str]:
    for path in sorted(folder.rglob("*.jsonl")):
        for conversation in hosts.conversations(path) or []:
            for turn in hosts.get(conversation.host).turns(conversation):
                yield turn.prompt
                for step in turn.steps:
                    yield from (step.text, step.output)


def real_conversations(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as unpacked:
        if (folder / _ARCHIVE).exists():
            with tarfile.open(folder / _ARCHIVE) as archive:
                archive.extractall(unpacked, filter="data")
            folder = Path(unpacked)
        texts = [plain(text) for text in conversation_texts(folder)]
    if not texts:
        raise SystemExit(f"Found no conversation. --coding needs {_ARCHIVE} or .jsonl transcripts.")
    changed = set()
    for text in texts:
        changed |= set(redact(text).splitlines()) - set(text.splitlines())
    table(
        "Real conversations",
        ["Characters", "Distinct lines changed"],
        [[sum(map(len, texts)), len(changed)]],
    )
    for line in sorted(changed):
        print(line[max(line.find(MARK) - 70, 0) :][:140])


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure redaction.")
    parser.add_argument("sets", nargs="*", type=Path, help="default: those in evaluation/secrets")
    parser.add_argument("--coding", type=Path, help=f"a folder with {_ARCHIVE}, or transcripts")
    parser.add_argument(
        "--scanner", help="the path of a detect-secrets program, to score beside daybook"
    )
    parser.add_argument(
        "--misses", action="store_true", help="print each sample that daybook gets wrong"
    )
    parser.add_argument(
        "--no-growth", action="store_true", help="leave out the timing of hostile texts"
    )
    options = parser.parse_args()
    for path in options.sets or sorted(SETS.glob("*.jsonl")):
        score(path, options.scanner, options.misses)
    if options.coding:
        real_conversations(options.coding)
    if not options.no_growth:
        growth()
