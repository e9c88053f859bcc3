"""The name and the text of a mined skill."""

import re
from itertools import count
from typing import NamedTuple

from daybook import llm
from daybook.common.text import one_line
from daybook.distil import runs
from daybook.distil.templates import Parameters, Template
from daybook.distil.workflows import Workflow
from daybook.store.settings import Settings

PROMPT_LENGTH = 300
_PROMPTS = 8
_NAME_LENGTH = 56  # leaves room for a number
_EXAMPLES = 3
_EXAMPLE_LENGTH = 70
_ENTRIES = 5
_SHORTEST_FENCE = 3
_FOLDER_OR_SUFFIX = r"\S*/|\.\w+"
_ANSWER_LINE = r"(?m)^(description|purpose): (.{1,400})$"
_LIKE_A_COMMAND = r"[`<>|$]|://|(?:^|\s)(?:-{1,2}\w|\.?/)|&&"


class Prose(NamedTuple):
    description: str
    purpose: str


def name(workflow: Workflow, taken: set[str]) -> str:
    steps = (re.sub(_FOLDER_OR_SUFFIX, "", step) for step in workflow.steps)
    words = dict.fromkeys(re.findall(r"[a-z0-9]+", " ".join(steps).lower()))
    words.pop("run", None)
    base = "-".join(words)[:_NAME_LENGTH].strip("-") or "workflow"
    if base not in taken:
        return base
    return next(f"{base}-{n}" for n in count(2) if f"{base}-{n}" not in taken)


def plain_prose(workflow: Workflow) -> Prose:
    *first, last = (step.replace(runs.SENDING, " (sending)") for step in workflow.steps)
    what = f"Runs {', '.join(first)} and {last}, as this project does"
    return Prose(
        description=f"{what}. Use when about to run any of these.",
        purpose="Run these in order, and stop at the first that fails.",
    )


def reworded(
    settings: Settings, plain: Prose, template: Template, prompts: list[str], notices: list[str]
) -> Prose:
    """A model may supply two sentences. It has no way to touch the steps."""
    if not llm.configured(settings):
        return plain
    requests = [one_line(prompt, PROMPT_LENGTH) for prompt in prompts[-_PROMPTS:]]
    given = "\n".join(["Commands:", *template.commands, "", "Requests:", *requests])
    try:
        answer = llm.ask(settings, "skill", given)
    except llm.LlmError as error:
        notices.append(f"kept the plain wording: {error}")
        return plain
    sentences = dict(re.findall(_ANSWER_LINE, answer))
    text = " ".join(sentences.values())
    if re.search(_LIKE_A_COMMAND, text) or llm.invented(text, "\n".join(template.commands)):
        notices.append("kept the plain wording: the model's named a command or a fact of its own")
        return plain
    return plain._replace(**sentences)


def body(title: str, purpose: str, workflow: Workflow, template: Template) -> str:
    paragraphs = [f"# {title}", purpose, _fenced(template.commands)]
    if template.parameters:
        paragraphs += ["## Parameters", _listed(template.parameters)]
    return "\n\n".join([*paragraphs, "## Evidence", _evidence(workflow)])


def _fenced(commands: tuple[str, ...]) -> str:
    longest_run = max(map(len, re.findall("`+", " ".join(commands))), default=0)
    fence = "`" * max(_SHORTEST_FENCE, longest_run + 1)
    return "\n".join([f"{fence}sh", *commands, fence])


def _listed(parameters: Parameters) -> str:
    lines = []
    for label, values in parameters.items():
        latest = [value for value in dict.fromkeys(values) if value][-_EXAMPLES:]
        examples = [one_line(value, _EXAMPLE_LENGTH).replace("`", "'") for value in latest]
        quoted = ", ".join(f"`{example}`" for example in examples)
        lines.append(f"- `<{label}>`, such as {quoted}")
    return "\n".join(lines)


def _evidence(workflow: Workflow) -> str:
    entries = [found[0].entry for found in workflow.runs.values()]
    return (
        f"These steps succeeded in this order in {len(entries)} conversations.\n"
        f"`daybook transcript ID` shows one: {', '.join(entries[-_ENTRIES:])}."
    )
