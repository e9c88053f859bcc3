"""Optional access to a language model. Nothing here runs unless one is configured."""

import os
import re
from datetime import date
from pathlib import Path

from daybook.common import files, paths, records
from daybook.common.text import cut, one_line
from daybook.errors import DaybookError
from daybook.redaction import redact
from daybook.store.settings import Settings

GUARD = "DAYBOOK_CHILD"  # set for the model's process, so that our hooks inside it do nothing
INPUT_LIMIT = 48_000
_OUTPUT_LIMIT = 16_000
_QUOTED_OUTPUT = 100
_ANSWER_FORM = "Put your whole answer between <answer> and </answer>."
_WORD = r"[A-Za-z0-9][A-Za-z0-9_./-]*[A-Za-z0-9]"
# Two digits, a digit before a letter, an underscore, camel case, a file's ending, or a path.
_NOT_PROSE = r"\d.*\d|\d[a-z]|_|[a-z][A-Z]|\w\w\.[a-z]{2}|/.*[./]"


class LlmError(DaybookError):
    """The model could not be asked, or its answer was not usable."""


def configured(settings: Settings) -> bool:
    return settings.llm.provider != "none"


def _usage_file() -> Path:
    return paths.data_dir() / "llm-usage.json"


def calls_today() -> int:
    calls = records.read_table(_usage_file()).get(str(date.today()))
    return calls if isinstance(calls, int) else 0


def _count_call(cap: int) -> None:
    with files.lock(paths.data_dir() / "llm.lock"):
        used = calls_today()
        if used >= cap:
            fix = "Wait, or raise llm.daily_cap"
            raise LlmError(f"the daily cap of {cap} model calls is used up. {fix}")
        records.write_table(_usage_file(), {str(date.today()): used + 1})


def prompt(name: str) -> str:
    """The user's own file of this name, else ours."""
    own = files.read(paths.config_dir() / "prompts" / f"{name}.md").text
    return own or files.read(Path(__file__).parent / "prompts" / f"{name}.md").text


def ask(settings: Settings, task: str, material: str) -> str:
    """The answer to the prompt named `task`. It must come in tags, which no error message has."""
    if not configured(settings):
        fix = "Name a host or an endpoint with `daybook config set llm.provider NAME`"
        raise LlmError(f"no language model is configured. {fix}")
    if os.environ.get(GUARD):
        raise LlmError("a model that daybook started cannot start another")
    from daybook.llm import providers  # it imports subprocess and every host

    _count_call(settings.llm.daily_cap)
    instructions = f"{prompt(task).strip()}\n\n{_ANSWER_FORM}"
    output = providers.complete(settings.llm, instructions, cut(material, INPUT_LIMIT))
    _, opened, rest = output.rpartition("<answer>")
    answer, closed, _ = rest.partition("</answer>")
    if not opened or not closed or len(answer) > _OUTPUT_LIMIT:
        problem = f"{settings.llm.provider} did not answer in the form asked for"
        raise LlmError(f"{problem}: {one_line(output, _QUOTED_OUTPUT)!r}")
    return redact(answer).strip()


def invented(answer: str, source: str) -> list[str]:
    """Hashes, numbers, paths, code names and quoted code in an answer that its source lacks."""
    names = re.findall(r"`([^`\n]+)`", answer)
    names += [word for word in re.findall(_WORD, answer) if re.search(_NOT_PROSE, word)]
    known = _normal(source)
    return [name for name in dict.fromkeys(names) if _normal(name) not in known]


def _normal(text: str) -> str:
    return " ".join(text.lower().split())
