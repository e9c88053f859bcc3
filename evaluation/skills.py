"""Mine a real project, and write out what a judge needs: each candidate, and its evidence."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from unittest import mock

from daybook import hosts
from daybook.llm import providers
from daybook.skills import evidence, mining, skill_file
from daybook.skills.outline import Outline
from daybook.skills.survey import Survey
from daybook.store.store import Store
from evaluation import projects, report


def _writer(command: str) -> Callable[..., object]:
    def complete(_settings: object, instructions: str, material: str, _about: object) -> object:
        prompt = f"{instructions}\n\n{material}"
        text = subprocess.check_output(command, shell=True, input=prompt, text=True)
        return providers.estimated(text, prompt)

    return complete


def _mine(store: Store, writer: str, out: Path) -> None:
    notices: list[str] = []
    store.settings.assign("llm.provider", "ollama")  # any will do, since none is called
    store.settings.assign("llm.daily_cap", sys.maxsize)
    with mock.patch.object(providers, "complete", _writer(writer)):
        mined = mining.mine(store, notices)
        while "next run" in "".join(notices[-1:]):  # as its last notice asks
            notices.pop()
            more = mining.mine(store, notices)
            mined = mining.Mined(mined.changed + more.changed, mined.failed + more.failed)
    rows = []
    for each in mined.changed:
        (out / f"{each.name}.md").write_text(each.text)
        skill = skill_file.parse(each.text)
        checks = (len(Outline(skill.body).pitfalls), "## Unverified" in skill.body)
        rows.append(
            (each.name, each.meta.routine, each.meta.occurrences, *checks, skill.is_user_only)
        )
    head = ("Candidate", "Routine", "Conversations", "Pitfalls", "Unverified", "User-only")
    report.table("Candidates", head, rows)
    print("", *notices, *mined.failed, sep="\n")


def main() -> None:
    parser = projects.parser(__doc__)
    add = parser.add_argument
    add("--writer", default="", metavar="COMMAND", help="answers the prompt on its standard input")
    add("--out", type=Path, required=True, metavar="DIR")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = (arguments.work or Path(scratch)).resolve()
        report.isolate(work)
        project = projects.named(arguments, work)
        project.replay.run(sessions=())
        for path in map(Path, hosts.instructions(arguments.clone) if arguments.clone else ()):
            if path.exists():
                shutil.copy(path, project.folder)
        store = Store(project.folder)
        (arguments.out / "evidence").mkdir(parents=True, exist_ok=True)
        found = evidence.gather(Survey(store, []), "")
        for each in found:
            (arguments.out / f"evidence/{each.name}.md").write_text(each.material)
        rows = ((each.name, each.conversations) for each in found)
        report.table("Routines", ("Routine", "Conversations"), rows)
        if arguments.writer:
            _mine(store, arguments.writer, arguments.out)
