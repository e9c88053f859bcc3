"""Optional access to a language model. Nothing here runs unless one is configured."""

import os
import re
from pathlib import Path

from daybook.common import files, paths
from daybook.common.text import cut, one_line
from daybook.errors import DaybookError
from daybook.hosts.turn import Conversation
from daybook.llm import usage
from daybook.llm.usage import Spent
from daybook.redaction import redact
from daybook.shell import effects
from daybook.store import injected
from daybook.store.settings import Settings
from daybook.store.store import Store

GUARD = "DAYBOOK_CHILD"  # set for the model's process, so that our hooks inside it do nothing
INPUT_LIMIT = 48_000
_OUTPUT_LIMIT = 16_000
_QUOTED_OUTPUT = 100
_SHORT = 3  # letters, as in "and/or"
_OPTION = r"(?<![\w-])--[a-z][\w-]+"
_ANSWER_FORM = "Put your whole answer between <answer> and </answer>."
_WORD = r"(?:\w+://|(?<![\w.])[~.]*/?\.?)[A-Za-z0-9][A-Za-z0-9_./@:-]*[A-Za-z0-9]"
# Two digits, a digit before a letter, an underscore, camel case, a file's ending, or a path.
_NOT_PROSE = r"\d.*\d|\d[a-z]|_|[a-z][A-Z]|\w\w\.[a-z]|\w\.[a-z]{2}|/.*[./]|^[~./]"
_PACKAGE = r"\b(?:pip3?|uv|p?npm|yarn|bun|cargo|gem|brew|apt(?:-get)?) (?:install|add|run) ([\w-]+)"


class LlmError(DaybookError):
    """The model gave no answer that could be used."""


class UnavailableError(LlmError):
    """The model could not be asked, so the call cost nothing. `passes` if waiting will mend it."""

    def __init__(self, message: str, *, passes: bool = False) -> None:
        super().__init__(message)
        self.passes = passes


def configured(settings: Settings) -> bool:
    return settings.llm.provider != "none"


def provider_for(settings: Settings, about: Conversation) -> str:
    return settings.llm.provider if configured(settings) else about.host


def prompt(name: str) -> str:
    """The user's own file of this name, else ours."""
    own = files.read(paths.config_dir() / "prompts" / f"{name}.md").text
    return own or files.read(Path(__file__).parent / "prompts" / f"{name}.md").text


def complete(store: Store, instructions: str, material: str, about: Conversation) -> str:
    """One call, within the daily cap."""
    settings = store.settings
    if os.environ.get(GUARD):
        raise UnavailableError("a model that daybook started cannot start another")
    from daybook.llm import providers  # it imports subprocess and every host

    cap, provider = settings.llm.daily_cap, provider_for(settings, about)
    if not usage.add(Spent(calls=1), cap):
        fix = "Wait, or raise llm.daily_cap"
        raise UnavailableError(f"the daily cap of {cap} model calls is used up. {fix}", passes=True)
    try:
        answer = providers.complete(settings.llm, instructions, material, about)
    except UnavailableError:
        usage.add(Spent(calls=-1))
        usage.pause(provider)
        raise
    usage.add(Spent(tokens=answer.tokens))
    injected.append(store, injected.Row(kind=injected.MODEL_CALL, tokens=answer.tokens))
    usage.end_pause(provider)
    return answer.text


def ask(store: Store, task: str, material: str) -> str:
    """The answer to the prompt named `task`. It must come in tags, which no error message has."""
    if not configured(store.settings):
        fix = "Name a host or an endpoint with `daybook config set llm.provider NAME`"
        raise LlmError(f"no language model is configured. {fix}")
    instructions = f"{prompt(task).strip()}\n\n{_ANSWER_FORM}"
    output = complete(store, instructions, cut(material, INPUT_LIMIT), Conversation())
    _, opened, rest = output.rpartition("<answer>")
    answer, closed, _ = rest.partition("</answer>")
    if not opened or not closed or len(answer) > _OUTPUT_LIMIT:
        problem = f"{store.settings.llm.provider} did not answer in the form asked for"
        raise LlmError(f"{problem}: {one_line(output, _QUOTED_OUTPUT)!r}")
    return redact(answer).strip()


def invented(answer: str, source: str) -> list[str]:
    """Hashes, numbers, paths, names in code and commands in an answer that its source lacks."""
    names = re.findall(r"`([^`\n]+)`", answer)
    words = re.findall(_WORD, answer, re.ASCII)
    names += [word for word in words if re.search(_NOT_PROSE, word)]
    # With one slash it may be a folder, or two words of prose.
    names += [part for word in words if "/" in word for part in word.split("/") if part[_SHORT:]]
    names += re.findall(_OPTION, answer) + re.findall(_PACKAGE, answer)
    names += effects.named_in(answer).split()[:2]
    known = _normal(source)
    return [name for name in dict.fromkeys(names) if not _stands_in(_normal(name), known)]


def _stands_in(name: str, source: str) -> bool:
    """Whole, so that `10.0.0.12` is no evidence of `10.0.0.1`. A unit or a version may follow."""
    after = r"(?![0-9]|\.[0-9])" if name[-1:].isdigit() else "(?![a-z])"
    before = "(?<![a-z0-9])" if name[:1].isalpha() else "(?<![0-9])"
    return name in source and bool(re.search(before + re.escape(name) + after, source))


def _normal(text: str) -> str:
    return " ".join(text.lower().split())
