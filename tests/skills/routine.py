"""Conversations in which a routine is done, and a model that answers the prompt for a skill."""

from datetime import UTC, datetime, timedelta
from itertools import count

from taught import answer

from daybook.hosts.turn import entry_id

JOB = "deploy to staging"
NAME = "deploy-to-staging"
SHIP = "./ship --ring <ring> --wait"
_numbers = count(1)


def turn(project, prompt, *steps, chat=None, reply="Done."):
    """A step is a command, or a command and its error. `chat.entries` has the ids."""
    chat = chat or project.chat()
    chat.at = (datetime(2026, 3, 20, tzinfo=UTC) + timedelta(minutes=next(_numbers))).isoformat()
    chat.ask(prompt)
    for step in steps:
        if callable(step):
            step(chat)
        elif isinstance(step, str):
            chat.bash(step)
        else:
            chat.bash(*step, failed=True)
    chat.end(reply)
    chat.entries = [*getattr(chat, "entries", ()), entry_id("claude-code", chat.key)]
    return chat


def name_job(chat, name=JOB, *lessons, corrections=()):
    first, last = chat.entries[0], chat.entries[-1]
    job = {"name": name, "first": first, "last": last, "corrections": list(corrections)}
    chat.project.memory.reflect_save(answer(chat, *lessons, jobs=[job]))
    return chat


def deploy(project, *steps, prompt="Put it on staging"):
    usual = (f"./ship --ring r{next(_numbers)} --wait", "./smoke.sh 2>&1 | tail -3")
    return turn(project, prompt, *(steps or usual))


def deploys(project, times=3, *steps):
    return [deploy(project, *steps) for _ in range(times)]


def block(*commands):
    return "\n".join(["```sh", *commands, "```"])


def skill(body=None, name=NAME, more=""):
    return f"---\nname: {name}\ndescription: Ships it.\n{more}---\n\n{body or block(SHIP)}"


def add(project, body="Ship it.", *flags, name="ship", code=0):
    flags = ("--name", name, "--description", "Ships.", "--body-file", "-", *flags)
    return project.run("skills", "add", *flags, given=body, code=code)


def install(project, *flags, name="ship", path=".claude/skills", code=0):
    return project.run("skills", "install", name, "--path", path, *flags, code=code)


def text_of(project, name=NAME):
    return project.json("skills", "status", name)["text"]


class Writer:
    def __init__(self, project, fake_claude):
        self._project, self._install = project, fake_claude
        project.run("config", "set", "llm.provider", "claude-code")

    def answers(self, text, before=""):
        self._calls = self._install(f"{before}\nprint('<answer>', {text!r}, '</answer>')")

    def mine(self, text=None, **more):
        self.answers(text or skill())
        return self._project.json("skills", "mine", **more)

    @property
    def materials(self):
        return [call["given"] for call in self._calls()]
