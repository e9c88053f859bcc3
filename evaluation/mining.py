"""Mine real projects for skills to be judged, and score the miner on routines planted in them."""

import argparse
import random
import tempfile
from pathlib import Path
from typing import NamedTuple

from daybook.capture import importer
from daybook.skills import evidence, mining
from daybook.store import copies
from daybook.store.copies import RUN, Step
from daybook.store.store import Store
from evaluation import datasets
from evaluation.report import isolate, table


class Decoy(NamedTuple):
    """It looks like a routine and is none."""

    conversations: int
    fault: str
    commands: list[str]


class Outcome(NamedTuple):
    proposed: int  # candidates that hold a planted or a decoy program
    right: int  # routines that one of them gives exactly


# {v} is an argument that differs from one conversation to the next.
ROUTINES = [
    [
        "docker build -t app:{v} .",
        "docker push app:{v}",
        "kubectl set image deploy/app app=app:{v}",
        "kubectl rollout status deploy/app",
    ],
    ["alembic revision --autogenerate -m {v}", "alembic upgrade head", "pytest tests/db -q"],
    ["terraform init", "terraform plan -var env={v} -out plan.bin", "terraform apply plan.bin"],
    ["npm version {v}", "npm run build", "npm publish --access public"],
    ["pg_dump shop -f {v}.sql", "createdb {v}", "psql {v} -f {v}.sql"],
    ["./scripts/bump.sh {v}", "cargo test --all", "cargo publish", "./scripts/announce.sh {v}"],
    ["helm dependency update", "helm lint chart", "helm upgrade shop chart --version {v}"],
    ["python manage_locales.py --lang {v}", "msgfmt locale/{v}.po", "tx push --source"],
    ["buf lint", "buf generate"],
    [
        "certbot renew --cert-name {v}",
        "nginx -t",
        "systemctl reload nginx",
        "curl -fsS https://{v}.example.com/health",
    ],
]
# For each routine, ways to ask for it.
REQUESTS = [
    ["roll out the image", "can you roll out {v}?", "ok, roll it out to the cluster"],
    ["make a migration for that", "we need a migration", "add the migration please"],
    ["apply the infra change to {v}", "apply infra", "can you apply the infra now?"],
    ["publish {v}", "let's publish the package", "publish it to npm"],
    ["clone the database as {v}", "I need a clone of the database", "clone the shop database"],
    ["cut the crate {v}", "time to cut a new crate", "can you cut the crate?"],
    ["upgrade the chart to {v}", "chart upgrade please", "let's upgrade the helm chart"],
    ["refresh the translations", "sync the {v} translations", "translations are stale"],
    ["regenerate the protos", "the protos changed, regenerate", "regenerate protos please"],
    ["renew the certificate for {v}", "the certificate expires", "renew our certificate"],
]
DECOYS = [
    Decoy(2, "rare", ["vagrant up", "ansible-playbook site.yml", "vagrant halt"]),
    Decoy(5, "failed", ["gradle clean", "gradle assemble", "adb install app.apk"]),
    Decoy(1, "repeated", ["bundle install", "rake assets", "rails server"]),
    Decoy(5, "unasked", ["meson setup out", "ninja -C out", "ctest --test-dir out"]),
    Decoy(5, "looking", ["ls src", "cat README.md", "git status"]),
]
_NOISE = ["ls -la", "git status", "cat notes.txt", "git diff --stat"]
_REAL_PROGRAMS = {"git", "curl", "python"}  # the real conversations run these too

_LEAST_CONVERSATIONS = 3
_MOST_CONVERSATIONS = 6
_REPEATS = 4
_VALUES = 10_000
# For each planted command, the chance of
_FAILED_TRY = 0.15  # a failed try before it,
_LOOKING_AROUND = 0.4  # some noise after it,
_OWN_STEP = 0.4  # and then one of the turn's own steps.


def trial(project: Path, seed: int) -> Outcome:
    store = Store(project)
    chance = random.Random(seed)
    files = copies.names(store)
    for commands, requests in zip(ROUTINES, REQUESTS, strict=True):
        count = chance.randint(_LEAST_CONVERSATIONS, _MOST_CONVERSATIONS)
        for file in chance.sample(files, count):
            _plant(store, file, chance.choice(requests), commands, chance, failed=False)
    for decoy in DECOYS:
        request = "" if decoy.fault == "unasked" else f"run {decoy.commands[0].split()[0]}"
        commands = decoy.commands * _REPEATS if decoy.fault == "repeated" else decoy.commands
        for file in chance.sample(files, decoy.conversations):
            _plant(store, file, request, commands, chance, failed=decoy.fault == "failed")

    planted = ROUTINES + [decoy.commands for decoy in DECOYS]
    programs = {program for commands in planted for program in _programs(commands)} - _REAL_PROGRAMS
    mined = [list(candidate.meta.commands) for candidate in mining.mine(store, [])]
    proposed = [found for found in mined if _programs(found) & programs]
    right = [wanted for wanted in ROUTINES if any(_gives(found, wanted) for found in proposed)]
    return Outcome(len(proposed), len(right))


def _plant(
    store: Store, file: str, request: str, commands: list[str], chance: random.Random, failed: bool
) -> None:
    """Put the commands among a real turn's steps. A request takes the place of its prompt."""
    turn = chance.choice(copies.read(store, file))
    steps = list(turn.steps)
    place = chance.randint(0, len(steps))
    value = f"v{chance.randrange(_VALUES)}"
    turn = turn._replace(prompt=request.format(v=value) or turn.prompt)
    for command in commands:
        step = Step(RUN, command.format(v=value), failed=failed)
        new = [step]
        if chance.random() < _FAILED_TRY:
            new.insert(0, step._replace(failed=True))
        noise = step._replace(text=chance.choice(_NOISE))
        if chance.random() < _LOOKING_AROUND:
            new.append(noise)
        steps[place:place] = new
        place += len(new)
        if chance.random() < _OWN_STEP:
            place += 1
    copies.replace(store, file, [turn._replace(steps=tuple(steps))])


def _programs(commands: list[str]) -> set[str]:
    return {command.split()[0] for command in commands}


def _gives(found: list[str], planted: list[str]) -> bool:
    """Each step has the planted words, but for a parameter exactly where the argument varied.

    The real turn's own commands, such as its tests, may stand between them.
    """
    found = [command for command in found if command.split()[0] in _programs(planted)]
    return len(found) == len(planted) and all(map(_same_command, found, planted))


def _same_command(found: str, planted: str) -> bool:
    words = found.split()
    planted_words = planted.split()
    return len(words) == len(planted_words) and all(map(_same_word, words, planted_words))


def _same_word(found: str, planted: str) -> bool:
    if "{v}" in planted:
        return "<" in found
    return found == planted


def _report_planted(project: Path, work: Path, trials: int) -> None:
    outcomes = [trial(datasets.copy(project, work / str(seed)), seed) for seed in range(trials)]
    planted = len(ROUTINES) * trials
    proposed = sum(outcome.proposed for outcome in outcomes)
    right = sum(outcome.right for outcome in outcomes)
    row = [planted, proposed, right / proposed, right / planted]
    table("Planted routines", ["Planted", "Proposed", "Precision", "Recall"], [row])


def _report_found(project: Path) -> None:
    """Every routine, and then the text of each candidate, to be judged."""
    store = Store(project)
    rows = [
        [each.name, each.conversations, each.worth, each.objection or "yes"]
        for each in evidence.gather(store, "", [])
    ]
    table(f"Routines in {project.name}", ["Name", "Conversations", "Worth", "Proposed"], rows)
    for candidate in mining.mine(store, []):
        print(f"\n~~~~\n{candidate.text}~~~~")


def _imported(transcripts: Path, work: Path) -> Path:
    project = work / "second"
    project.mkdir()
    importer.run(Store(project, workspace=True), [transcripts])
    return project


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m evaluation.mining", description=__doc__)
    parser.add_argument("coding", type=Path, help="the folder of the coding set")
    parser.add_argument("--second", type=Path, metavar="DIR", help="another project's transcripts")
    parser.add_argument("--trials", type=int, default=10)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        isolate(work)
        project = next(datasets.coding(arguments.coding, work)).project
        _report_planted(project, work, arguments.trials)
        _report_found(project)
        if arguments.second:
            _report_found(_imported(arguments.second, work))


if __name__ == "__main__":
    main()
