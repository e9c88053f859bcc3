"""Turns among random git commands, builds and formatters, in two clones and a linked worktree."""

import random
import re
import subprocess
import tarfile
from datetime import UTC, datetime
from pathlib import Path

import mdformat
from hatchling.builders.sdist import SdistBuilder
from helpers import Project

from daybook.hosts.turn import Conversation, RawTurn
from evaluation.corpus import save_turns

MODES = ("private", "facts", "journals")  # what is shared
GIT = ["git", "-c", "user.name=dev", "-c", "user.email=dev@example.com"]
DAYS = (datetime(2026, 3, 20, 10, tzinfo=UTC), datetime(2026, 3, 21, 10, tzinfo=UTC))


class Desk:
    """One worktree. `store` is the desk whose store it uses."""

    def __init__(self, project, store=None):
        self.project = project
        self.store = store or self
        self.words = []  # one for each thing that was captured here
        self.turns = []
        self.facts = []
        self.stashes = []  # the desk at which each was made

    def git(self, *words):
        return self.project.git(*words)

    @property
    def branch(self):
        return self.git("branch", "--show-current")

    @property
    def has_staged(self):
        return bool(self.git("diff", "--cached", "--name-only"))


class Game:
    def __init__(self, home, mode, seed):
        self.chance = random.Random(f"{mode} {seed}")
        self.mode = mode
        self.log = ["start"]
        self.published = set()  # words
        self.dist = home / "dist"
        first = Project(home / "first")
        first.write("pyproject.toml", '[project]\nname = "src"\nversion = "1"\n')
        first.init()
        first.git("branch", "old")  # from before the store
        first.git("init", "-q", "--bare", "-b", "main", home / "origin")
        first.git("remote", "add", "origin", home / "origin")
        self.first = Desk(first)
        self.turn(self.first)
        first.keep("USER.md", "Likes PERSONAL answers.")
        self.share(self.first)
        first.git("push", "-q", "origin", "main", "old")
        second = Project(home / "origin").clone(home / "second")
        second.git("branch", "old", "origin/old")
        if self.chance.random() < 0.5:
            second.store.trust.grant()
        first.git("worktree", "add", "-qb", "side", home / "side")
        self.desks = [self.first, Desk(second), Desk(Project(home / "side"), self.first)]

    def new_word(self, desk):
        word = f"heron{len(self.log)}x{len(desk.store.words)}"
        desk.store.words.append(word)
        return word

    def run(self, desk, *words):
        """The user's own files never conflict, so a failure can only be daybook's doing."""
        self.log[-1] += f": git {' '.join(words)}"
        done = subprocess.run([*GIT, *words], cwd=desk.project.path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    # What the agent does

    def turn(self, desk):
        word = self.new_word(desk)
        turn = RawTurn(word, f"Where is {word}?", self.chance.choice(DAYS))
        turn.say("By the pond.")
        desk.turns.append(turn)
        self.save(desk, turn)

    def grow(self, desk):
        if desk.turns:
            turn = self.chance.choice(desk.turns)
            turn.say(f"Now it is with {self.new_word(desk)}. {turn.last_words}")
            self.save(desk, turn)

    def save(self, desk, turn):
        folder = desk.project.path
        conversation = Conversation("claude-code", folder.name, "", str(folder))
        save_turns(desk.project.store, conversation, [turn])

    def remember(self, desk):
        desk.store.facts.append(self.new_word(desk))
        desk.project.memory.remember(f"A fact on {desk.store.facts[-1]}.", wing="sherlock")

    # What the user does

    def share(self, desk):
        if self.mode != "private":
            desk.project.keep("PROJECT.md", f"- The rule of step {len(self.log)}.\n")
            desk.project.memory.share(journals=self.mode == "journals")
            self.published.update(desk.store.words if self.mode == "journals" else desk.store.facts)
            self.run(desk, "add", "-A")
            self.run(desk, "commit", "-qm", "share", "--allow-empty")

    def build(self, desk):
        (path,) = SdistBuilder(str(desk.project.path)).build(directory=str(self.dist))
        with tarfile.open(path) as archive:
            self.check_public(b" ".join(archive.extractfile(each).read() for each in archive))

    def format(self, desk):
        """Where two people format one file alike, git merges that."""
        for folder in (desk.project.root, desk.project.shared):
            for path in folder.rglob("*.md"):
                mdformat.file(path)
        self.commit(desk)

    def add(self, desk):
        desk.project.write(f"src/{len(self.log)}.py", "pass\n")
        self.run(desk, "add", "-A")

    def commit(self, desk):
        self.add(desk)
        self.run(desk, "commit", "-qm", f"step {len(self.log)}")

    def switch(self, desk):
        listed = desk.git("branch", "--format=%(refname:short) %(worktreepath)").splitlines()
        free = [line.strip() for line in listed if len(line.split()) == 1]
        self.run(desk, "switch", "-q", self.chance.choice(free))

    def branch(self, desk):
        self.run(desk, "switch", "-qc", f"topic{len(self.log)}")

    def stash(self, desk):
        flags = self.chance.choice([(), ("-u",), ("-u",), ("--all",)])
        before = desk.git("stash", "list")
        self.run(desk, "stash", "push", "-q", *flags)
        if desk.git("stash", "list") != before:
            desk.store.stashes.append(desk)

    def pop(self, desk):
        if desk.store.stashes[-1:] == [desk] and not desk.has_staged:
            self.run(desk, "stash", self.chance.choice(["pop", "pop", "pop", "drop"]), "-q")
            desk.store.stashes.pop()

    def clean(self, desk):
        self.run(desk, "clean", self.chance.choice(["-qdf", "-qxdff"]))

    def reset(self, desk):
        self.run(desk, "reset", "-q", self.chance.choice(["--hard", "--mixed"]))

    def undo(self, desk):
        if desk.git("log", "-1", "--format=%s").startswith("step"):
            self.run(desk, "reset", "-q", "--hard", "HEAD~")

    def integrate(self, desk):
        if not desk.has_staged:
            self.run(desk, *self.chance.choice([["rebase"], ["merge", "--no-edit"]]), "main")

    def pull(self, desk):
        if not desk.has_staged:
            how = self.chance.choice(["--rebase", "--no-rebase"])
            self.run(desk, "pull", "-q", "--no-edit", how, "origin", "main")

    def push(self, desk):
        if not desk.has_staged:
            self.pull(desk)
            self.run(desk, "push", "-q", "origin", "HEAD:main")

    def step(self):
        agents = [self.turn] * 5 + [self.grow, self.remember]
        common = [self.commit, self.switch, self.stash, self.pop] * 2
        others = [self.add, self.branch, self.clean, self.reset, self.undo]
        others += [self.share, self.share, self.build, self.format]
        action = self.chance.choice(
            [*agents, *common, *others, self.integrate, self.pull, self.push]
        )
        (desk,) = self.chance.choices(self.desks, weights=[3, 2, 1])
        self.log.append(f"{desk.project.path.name} {action.__name__}")
        action(desk)

    def check_public(self, data):
        assert set(re.findall(r"heron\d+x\d+|PERSONAL", data.decode())) <= self.published

    def check_git(self):
        for desk in self.desks:
            assert not [line for line in desk.project.unknown_to_git() if " src/" not in line]
            self.check_public(b" ".join(map(Path.read_bytes, desk.project.shared.rglob("*.*"))))

    def check_search(self):
        self.log.append("search")
        for desk in self.desks:
            if words := desk.store.words:
                query = " ".join(words)
                hits = desk.project.memory.search(query, top_k=100, mode="keyword")
                found = " ".join(hit.content for hit in hits).replace("?", " ").replace(".", " ")
                assert not set(words) - set(found.split())
                assert len({hit.id for hit in hits}) == len(hits)


def play(home, mode, seed, steps, searching=1.0):
    """A search also repairs, so a share of `searching` below 1 lets git commands pile up."""
    game = Game(home, mode, seed)
    try:
        for _ in range(steps):
            game.step()
            game.check_git()
            if game.chance.random() < searching:
                game.check_search()
                game.check_git()
        game.check_search()
    except (AssertionError, subprocess.CalledProcessError) as error:
        error.add_note("\n".join(game.log))
        raise
