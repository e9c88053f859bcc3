"""Score the skill miner on workflows planted among real conversations: python -m evaluation.mining CODING_DIR"""

import argparse
import json
import random
import shutil
import tempfile
from pathlib import Path

from daybook.distil import mining
from daybook.store import copies
from daybook.store.store import Store
from evaluation import datasets
from evaluation.report import isolate, table

# {v} is an argument that differs from one conversation to the next.
WORKFLOWS = [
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
# Each looks like a workflow and is none: (conversations, what is wrong with it, commands).
DECOYS = [
    (2, "rare", ["vagrant up", "ansible-playbook site.yml", "vagrant halt"]),
    (5, "failed", ["gradle clean", "gradle assemble", "adb install app.apk"]),
    (1, "repeated", ["bundle install", "rake assets", "rails server"]),
    (3, "shuffled", ["meson setup out", "ninja -C out", "ctest --test-dir out"]),
    (5, "looking", ["ls src", "cat README.md", "git status"]),
]
_NOISE = ["ls -la", "git status", "cat notes.txt", "git diff --stat"]


def _plant(
    store: Store, file: str, commands: list[str], chance: random.Random, failed: bool = False
) -> None:
    """Into a real turn, with looking around, a failed try and now and then one of the turn's own commands between."""
    turns = copies.read(store, file)
    steps = chance.choice(turns)["steps"]
    place, value = chance.randint(0, len(steps)), f"v{chance.randrange(10**4)}"
    for command in commands:
        step = {"kind": "run", "text": command.format(v=value), "output": "", "failed": failed}
        new = [step | {"failed": True}] * (chance.random() < 0.15) + [step]
        new += [step | {"text": chance.choice(_NOISE)}] * (chance.random() < 0.4)
        steps[place:place] = new
        place += len(new) + (chance.random() < 0.4)
    store.folder.write(file, "".join(json.dumps(turn) + "\n" for turn in turns).encode())


def trial(project: Path, seed: int) -> tuple[int, int]:
    """How many candidates hold a planted or decoy command, and how many of those are exactly a planted workflow."""
    store, chance = Store(project), random.Random(seed)
    files = copies.names(store)
    for commands in WORKFLOWS:
        for file in chance.sample(files, chance.randint(3, 6)):
            _plant(store, file, commands, chance)
    for count, fault, commands in DECOYS:
        for n, file in enumerate(chance.sample(files, count)):
            order = commands[n:] + commands[:n] if fault == "shuffled" else commands
            _plant(
                store,
                file,
                order * (4 if fault == "repeated" else 1),
                chance,
                failed=fault == "failed",
            )

    def is_planted(found: list[str], commands: list[str]) -> bool:
        """Each step has the planted words, but for a parameter exactly where the argument varied."""
        pairs = [(a.split(), b.split()) for a, b in zip(found, commands, strict=False)]
        same = all(
            len(a) == len(b)
            and all("<" in x if "{v}" in y else x == y for x, y in zip(a, b, strict=True))
            for a, b in pairs
        )
        return same and len(found) == len(commands)

    programs = {
        c.split()[0] for commands in [*WORKFLOWS, *(d[2] for d in DECOYS)] for c in commands
    } - {
        "git",
        "curl",
        "python",
    }
    mined = [item.meta["commands"] for item in mining.mine(store, [])]
    relevant = [
        found for found in mined if any(command.split()[0] in programs for command in found)
    ]
    return len(relevant), sum(
        any(is_planted(found, commands) for found in relevant) for commands in WORKFLOWS
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("coding", type=Path)
    parser.add_argument("--trials", type=int, default=10)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        isolate(work)
        project = next(datasets.coding(arguments.coding, work)).project
        results = [
            trial(shutil.copytree(project, work / str(seed)), seed)
            for seed in range(arguments.trials)
        ]
        found, right = map(sum, zip(*results, strict=True))
        planted = len(WORKFLOWS) * arguments.trials
        table(
            "Planted workflows",
            ["Planted", "Proposed", "Precision", "Recall"],
            [[planted, found, right / found, right / planted]],
        )
        rows = [
            [item.name, item.meta["occurrences"], "; ".join(item.meta["commands"])]
            for item in mining.mine(Store(project), [])
        ]
        table("Found unaided", ["Name", "Conversations", "Commands"], rows)


if __name__ == "__main__":
    main()
