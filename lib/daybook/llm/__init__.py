"""Optional access to a language model, for summaries, notes and wording. Nothing here runs unless it is configured."""

import os
import re
from datetime import date
from pathlib import Path

from daybook.common import files, paths
from daybook.common.records import read_table, write_table
from daybook.common.text import cut, one_line
from daybook.errors import DaybookError
from daybook.store.redact import redact
from daybook.store.settings import Settings

GUARD = "DAYBOOK_CHILD"  # set for the model's process, so that our hooks inside it do nothing
INPUT_LIMIT = 48_000
_OUTPUT_LIMIT = 16_000


class LlmError(DaybookError):
    """The model could not be asked, or its answer was not usable."""


def configured(settings: Settings) -> bool:
    return bool(settings.llm.provider != "none")


def _usage_file() -> Path:
    return paths.data_dir() / "llm-usage.json"


def calls_today() -> int:
    return int(read_table(_usage_file()).get(str(date.today()), 0))


def _count_call(cap: int) -> None:
    with files.lock(paths.data_dir() / "llm.lock"):
        if (used := calls_today()) >= cap:
            raise LlmError(
                f"the daily cap of {cap} model calls is used up. Wait, or raise llm.daily_cap"
            )
        write_table(_usage_file(), {str(date.today()): used + 1})


def prompt(name: str) -> str:
    """The user's own file of this name, else ours."""
    own = files.read(paths.config_dir() / "prompts" / f"{name}.md").text
    return own or files.read(Path(__file__).parent / "prompts" / f"{name}.md").text


def ask(settings: Settings, task: str, material: str) -> str:
    """The answer to the prompt named `task`. Every prompt asks for <answer> tags, which no error message has."""
    if not configured(settings):
        raise LlmError(
            "no language model is configured. For example: `daybook config set llm.provider claude-code`"
        )
    if os.environ.get(GUARD):
        raise LlmError("a model that daybook started cannot start another")
    from daybook.llm import providers

    _count_call(settings.llm.daily_cap)
    instructions = (
        f"{prompt(task).strip()}\n\nPut your whole answer between <answer> and </answer>."
    )
    output = providers.complete(settings, instructions, cut(material, INPUT_LIMIT))
    answer, closed, _ = output.rpartition("<answer>")[2].partition("</answer>")
    if "<answer>" not in output or not closed or len(answer) > _OUTPUT_LIMIT:
        raise LlmError(
            f"{config['llm.provider']} did not answer in the form asked for: {one_line(output, 100)!r}"
        )
    return redact(answer).strip()


def invented(answer: str, source: str) -> list[str]:
    """Hashes, numbers, paths, code names and quoted code in an answer that its source does not hold."""
    names = re.findall(r"`([^`\n]+)`", answer)
    for word in re.findall(r"[A-Za-z0-9][A-Za-z0-9_./-]*[A-Za-z0-9]", answer):
        if re.search(r"\d.*\d|\d[a-z]|_|[a-z][A-Z]|\w\w\.[a-z]{2}|/.*[./]", word):
            names.append(word)
    known = " ".join(source.lower().split())
    return [name for name in dict.fromkeys(names) if " ".join(name.lower().split()) not in known]
