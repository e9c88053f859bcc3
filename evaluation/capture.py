"""Count what reaches the journal: python -m evaluation capture GIT_DIR_OR_FOLDER [--misses]"""

import argparse
import json
import os
import re
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from daybook.store.store import Store
from evaluation import tally
from evaluation.processes import DAYBOOK
from evaluation.report import isolate, table
from evaluation.tally import Item

CHECKPOINTS = "8e24a4e9214e"  # of github.com/entireio/git-sync, branch entire/checkpoints/v1
LABELS = {
    tally.PROMPT: "User",
    tally.ADDED: "User added",
    tally.ANSWER: "User answered",
    tally.REFUSAL: "User refused",
    tally.PLAN: "Plan",
    tally.OPEN: "Open",
    tally.COMMIT: "Committed",
}
USER_KINDS = (tally.PROMPT, tally.ADDED, tally.ANSWER, tally.REFUSAL)

_CUT = re.compile(r"\[… [\d,]+ characters cut …\]")
_GAP = re.compile(rf"{_CUT.pattern}|\[REDACTED\]")
_BULLET = re.compile(r"- ([A-Z][a-z ]+)(?:: ?(.*))?")
_HASH = re.compile(r"`([0-9a-f]{7,})` ?(.*)", re.S)
_PASSED = ("PATH", "HOME", "TZ", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME")
_OPENING = 40  # characters of a host's text that give it away, even in a bullet that was cut
_SHOWN = 100  # characters of a miss


class Bullet(NamedTuple):
    session: str
    label: str
    text: str
    detail: str = ""  # an answer's question, or a commit's hash


class Expected(NamedTuple):
    item: Item
    sessions: list[str]  # forks repeat an item, and any of them may journal it


class Outcome(NamedTuple):
    item: Item
    session: str
    bullet: Bullet | None

    @property
    def cut(self) -> bool:
        if self.bullet is None:
            return False
        return len(_CUT.findall(self.bullet.text)) > len(_CUT.findall(self.item.text))

    @property
    def reached(self) -> bool:
        return self.bullet is not None and not (self.cut and self.item.kind == tally.PLAN)


def unpack(repository: Path, commit: str, folder: Path) -> None:
    """Write the longest copy of each session that the repository has."""

    def git(*arguments: str) -> bytes:
        done = subprocess.run(["git", "-C", repository, *arguments], capture_output=True)
        if done.returncode:
            raise SystemExit(f"Cannot read {commit} in {repository}: {done.stderr.decode()}")
        return done.stdout

    copies = defaultdict(list)
    incomplete = set()
    for line in git("ls-tree", "-r", "-l", commit).decode().splitlines():
        _, _, blob, size, path = line.split(maxsplit=4)
        if not path.endswith("/full.jsonl"):
            continue
        metadata = git("show", f"{commit}:{path.removesuffix('full.jsonl')}metadata.json")
        session = Path(json.loads(metadata)["session_id"]).name
        if size.isdigit():
            copies[session].append((int(size), blob))
        else:
            incomplete.add(session)
    folder.mkdir()
    for session, found in copies.items():
        _, blob = max(found)
        (folder / f"{session}.jsonl").write_bytes(git("cat-file", "blob", blob))
    if incomplete:
        print(f"The repository lacks some copies of {len(incomplete)} sessions.")


def expected(folder: Path) -> list[Expected]:
    found: dict[tuple[Item, int], Expected] = {}
    for path in sorted(folder.rglob("*.jsonl")):
        counted = tally.read(path)
        repeats: Counter[Item] = Counter()
        for item in counted.items:
            repeats[item] += 1
            each = found.setdefault((item, repeats[item]), Expected(item, []))
            each.sessions.append(counted.session)
    return list(found.values())


def journal(folder: Path, work: Path) -> list[Bullet]:
    """Import the transcripts as a user would, and read the markdown that results."""
    project = work / "project"
    project.mkdir()
    env = {name: os.environ[name] for name in _PASSED if name in os.environ}
    env.update(DAYBOOK_INDEX_BACKGROUND="false")
    subprocess.run(["git", "init", "-q"], cwd=project, env=env, check=True)
    command = [*DAYBOOK, "import", str(folder.resolve())]
    done = subprocess.run(command, cwd=project, env=env, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"daybook import failed: {done.stderr}")
    files = sorted(Store(project).root.glob("memory/*.md"))
    return [bullet for file in files for bullet in parse(file.read_text(encoding="utf-8"))]


def parse(markdown: str) -> Iterator[Bullet]:
    session = ""
    question = ""
    for block in re.split(r"\n(?=\S)", markdown):
        first, _, rest = block.partition("\n")
        if anchor := re.match(r"<!-- session:(\S+)", first):
            session = unquote(anchor[1])
        bullet = _BULLET.fullmatch(first)
        if not bullet:
            continue
        label = bullet[1]
        text = "\n".join([bullet[2] or "", re.sub(r"(?m)^    ", "", rest)]).strip()
        if label == "Committed" and (commit := _HASH.fullmatch(text)):
            yield Bullet(session, label, commit[2], commit[1])
        elif label == "User answered":
            yield Bullet(session, label, text, question)
        else:
            yield Bullet(session, label, text)
        question = text if label == "Asked" else ""


def _squeezed(text: str) -> str:
    return "".join(text.split())


def same(original: str, journalled: str) -> bool:
    """Equal but for white space, marked cuts and redacted secrets."""
    rest = _squeezed(original)
    first, *later = map(_squeezed, _GAP.split(journalled))
    if not later:
        return rest == first
    if not rest.startswith(first):
        return False
    rest = rest.removeprefix(first)
    for part in filter(None, later[:-1]):
        _, found, rest = rest.partition(part)
        if not found:
            return False
    return rest.endswith(later[-1])


def _holds(bullet: Bullet, item: Item) -> bool:
    if not same(item.text, bullet.text):
        return False
    if item.kind == tally.ANSWER:
        return same(item.detail, bullet.detail)
    # A hash is optional, and may be shortened, but it must not be another commit's.
    return item.detail.startswith(bullet.detail) or bullet.detail.startswith(item.detail)


def match(wanted: list[Expected], bullets: list[Bullet]) -> tuple[list[Outcome], list[Bullet]]:
    """Give each item a bullet of its own, and return the bullets that are left over too."""
    free = defaultdict(list)
    for bullet in bullets:
        free[bullet.session, bullet.label].append(bullet)
    outcomes = []
    # Excluded items choose last, so that they take nothing from the ones that count.
    for item, sessions in sorted(wanted, key=lambda each: bool(each.item.excluded)):
        if item.kind == tally.HOST:
            continue
        candidates = (each for session in sessions for each in free[session, LABELS[item.kind]])
        found = next((each for each in candidates if _holds(each, item)), None)
        if found:
            free[found.session, found.label].remove(found)
        outcomes.append(Outcome(item, sessions[0], found))
    return outcomes, [bullet for left in free.values() for bullet in left]


def credited(bullets: list[Bullet]) -> list[Bullet]:
    labels = [LABELS[kind] for kind in USER_KINDS]
    return [bullet for bullet in bullets if bullet.label in labels and bullet.text]


def not_the_users(wanted: list[Expected], bullets: list[Bullet]) -> list[Bullet]:
    """The bullets credited to the user that match nothing the user wrote in that session."""
    written = defaultdict(list)
    for item, sessions in wanted:
        if item.kind in USER_KINDS:
            for session in sessions:
                written[session].append(item.text)
    return [
        bullet
        for bullet in credited(bullets)
        if not any(same(text, bullet.text) for text in written[bullet.session])
    ]


def the_hosts(wanted: list[Expected], bullets: list[Bullet]) -> list[Bullet]:
    """The user's bullets that hold a text of the host's, which the user did not paste."""
    openings = defaultdict(set)
    for item, sessions in wanted:
        if item.kind == tally.HOST:
            for session in sessions:
                openings[session].add(_squeezed(item.text)[:_OPENING])
    return [
        bullet
        for bullet in not_the_users(wanted, bullets)
        if any(opening in _squeezed(bullet.text) for opening in openings[bullet.session])
    ]


def _share(kind: str, outcomes: list[Outcome]) -> list[object]:
    reached = sum(each.reached for each in outcomes)
    share = f"{reached / len(outcomes):.1%}" if outcomes else "-"
    return [kind, len(outcomes), reached, share, sum(each.cut for each in outcomes)]


def _print_reached(outcomes: list[Outcome]) -> None:
    counted = [each for each in outcomes if not each.item.excluded]
    rows = [_share(kind, [each for each in counted if each.item.kind == kind]) for kind in LABELS]
    hashes = [each for each in counted if each.item.kind == tally.COMMIT and each.item.detail]
    for index, each in enumerate(hashes):
        if each.bullet and not each.bullet.detail:
            hashes[index] = each._replace(bullet=None)
    rows.append(_share("hashes of commits, where shown", hashes))
    table("Reached the journal", ["Kind", "In transcripts", "Reached", "Share", "Cut"], rows)


def _print_excluded(wanted: list[Expected], outcomes: list[Outcome]) -> None:
    reasons = Counter((item.kind, item.excluded) for item, _ in wanted if item.excluded)
    kept = Counter((each.item.kind, each.item.excluded) for each in outcomes if each.bullet)
    rows = [[*reason, count, kept[reason]] for reason, count in sorted(reasons.items())]
    repeats = sum(len(sessions) - 1 for item, sessions in wanted if item.kind != tally.HOST)
    rows.append(["any", "repeated by a fork", repeats, "-"])
    table("Excluded", ["Kind", "Why", "Count", "Journalled anyway"], rows)


def report(wanted: list[Expected], bullets: list[Bullet], misses: bool) -> None:
    outcomes, left = match(wanted, bullets)
    wrong = {
        "hold a text that the host wrote": the_hosts(wanted, bullets),
        "match nothing that the user wrote": not_the_users(wanted, bullets),
    }
    surplus = [bullet for bullet in left if bullet.label in LABELS.values() and bullet.text]
    _print_reached(outcomes)
    _print_excluded(wanted, outcomes)
    rows = [["all", len(credited(bullets))], *([why, len(found)] for why, found in wrong.items())]
    table("Credited to the user", ["Bullets", "Count"], rows)
    by_label = Counter(bullet.label for bullet in surplus)
    rows = [[label, by_label[label]] for label in LABELS.values()]
    table("Bullets beyond the count: repeated, mislabelled or made up", ["Label", "Count"], rows)
    if not misses:
        return
    print()
    for each in outcomes:
        if not each.reached and not each.item.excluded:
            print(f"missed, {each.item.kind}: {each.session} {each.item.text[:_SHOWN]!r}")
    for why, found in {**wrong, "beyond the count": surplus}.items():
        for bullet in found:
            print(f"{why}, {bullet.label}: {bullet.session} {bullet.text[:_SHOWN]!r}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="a repository of checkpoints, or transcripts")
    parser.add_argument("--commit", default=CHECKPOINTS, help="where the checkpoints are")
    parser.add_argument("--misses", action="store_true", help="list every miss and wrong bullet")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        isolate(work)
        folder = arguments.source
        if (folder / "HEAD").exists() or (folder / ".git").exists():
            folder = work / "transcripts"
            unpack(arguments.source, arguments.commit, folder)
        wanted = expected(folder)
        if not wanted:
            raise SystemExit(
                f"No transcripts in {arguments.source}. Give a folder of .jsonl files."
            )
        report(wanted, journal(folder, work), arguments.misses)
