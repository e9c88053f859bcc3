"""The name and the text of a mined skill."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import count, groupby
from typing import NamedTuple

from daybook import llm
from daybook.common.text import counted
from daybook.skills import effects, quoting, requests, speech
from daybook.skills.drafts import Draft, Stumble
from daybook.skills.naming import SENDING
from daybook.skills.steps import COMMITTING, REPORTING, Step
from daybook.skills.templates import Parameters
from daybook.store.copies import EDIT, RUN
from daybook.store.settings import Settings

_PROMPTS = 8
_NAME_WORDS = 5
_NOT_IN_A_NAME = frozenset("a all an it me my n our s some that the these this us".split())
_NAME_LENGTH = 56  # leaves room for a number
_TITLE_LENGTH = 80
_EXAMPLES = 2
_EXAMPLE_LENGTH = 90
_ENTRIES = 4
_FOLDER_OR_SUFFIX = r"\S*/|\.\w+"
_ANSWER_LINE = r"(?m)^(description|purpose): (.{1,400})$"
_LIKE_A_COMMAND = r"[`<>|$]|://|(?:^|\s)(?:-{1,2}\w|\.?/)|&&"


class Prose(NamedTuple):
    description: str
    purpose: str


def _name_words(text: str) -> list[str]:
    unaccented = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return list(dict.fromkeys(re.findall(r"[a-z0-9]+", unaccented.lower())))


def name(draft: Draft, taken: set[str]) -> str:
    """From the request. One in a script that a name cannot have gives way to the main step."""
    words = [word for word in _name_words(draft.asking.title.text) if word not in _NOT_IN_A_NAME]
    words = words or _name_words(re.sub(_FOLDER_OR_SUFFIX, "", draft.routine.keys[0]))
    base = speech.trimmed(" ".join(words[:_NAME_WORDS])) or " ".join(words)
    base = base.replace(" ", "-")[:_NAME_LENGTH].strip("-") or "routine"
    if base not in taken:
        return base
    return next(f"{base}-{n}" for n in count(2) if f"{base}-{n}" not in taken)


def title(draft: Draft) -> str:
    text = quoting.prose(draft.asking.title.text, _TITLE_LENGTH)
    return text[:1].upper() + text[1:]


def plain_prose(draft: Draft) -> Prose:
    examples = ", ".join(quoting.quoted(each.text) for each in draft.asking.examples)
    when = f"Use when the user asks for that, in words such as {examples}"
    return Prose(f"{title(draft)}, the way this project does it. {when}.", "")


def reworded(settings: Settings, draft: Draft, notices: list[str]) -> Prose:
    """A model may supply two sentences. It has no way to touch the steps."""
    plain = plain_prose(draft)
    if not llm.configured(settings):
        return plain
    openings = [each.turns[0] for each in draft.routine.occurrences[-_PROMPTS:]]
    asked = [" ".join(each.text for each in turn.request) for turn in openings]
    commands = draft.outline.commands
    given = "\n".join(["Commands:", *commands, "", "Requests:", *map(quoting.quoted, asked)])
    try:
        answer = llm.ask(settings, "skill", given)
    except llm.LlmError as error:
        notices.append(f"kept the plain wording: {error}")
        return plain
    sentences = dict(re.findall(_ANSWER_LINE, answer))
    text = " ".join(sentences.values())
    if re.search(_LIKE_A_COMMAND, text) or llm.invented(text, "\n".join(commands)):
        notices.append("kept the plain wording: the model's named a command or a fact of its own")
        return plain
    return plain._replace(**sentences)


def body(draft: Draft, purpose: str = "") -> str:
    paragraphs = [f"# {title(draft)}", purpose, "## Steps", *_steps(draft)]
    if draft.outline.parameters:
        paragraphs.append(_parameters(draft.outline.parameters))
    if found := [f"- {note} {cited(entries)}" for note, entries in pitfalls(draft)]:
        paragraphs += ["## Pitfalls", "\n".join(found)]
    return "\n\n".join(filter(None, [*paragraphs, "## Evidence", _evidence(draft)]))


def _steps(draft: Draft) -> Iterator[str]:
    number = count(1)
    for is_command, group in groupby(draft.outline.steps, lambda step: step.kind == RUN):
        if is_command:
            yield f"{next(number)}. Run:"
            yield quoting.fenced([step.command for step in group])
        else:
            yield from (f"{next(number)}. {_in_words(step, draft)}" for step in group)
    if others := [quoting.code(_shown(name)) for name in draft.outline.alternatives]:
        yield f"Some conversations used {' and '.join(others)} instead."


def _shown(step_name: str) -> str:
    return step_name.removesuffix(SENDING).replace(" /", " …/")


def _in_words(step: Step, draft: Draft) -> str:
    if step.kind == REPORTING:
        return "Show the user what you found and let them choose, unless they have said what to do."
    if step.kind == COMMITTING:
        return "Commit the changes."
    if step.kind != EDIT:
        verb = "Only if it is needed, call" if step.is_occasional else "Call"
        return f"{verb} the tool {quoting.code(step.name)}."
    if path := step.name.partition(" ")[2]:
        return f"Edit {quoting.code(path)}."
    subject = quoting.prose(requests.subject(draft.asking))
    where = f", usually in {' and '.join(map(quoting.code, step.files))}" if step.files else ""
    if re.search("[^su]s$", subject):
        return f"Go through {subject}, and fix what each one calls for{where}."
    return f"Make the change that the request calls for{where}."


def _parameters(parameters: Parameters) -> str:
    lines = ["Fill in:"]
    for label, values in parameters.items():
        examples = " or ".join(quoting.code(value, _EXAMPLE_LENGTH) for value in _typical(values))
        lines.append(f"- `<{label}>`, such as {examples}")
    return "\n".join(lines)


def _typical(values: list[str]) -> list[str]:
    """The newest of those that begin as most do."""
    openings = Counter(value.partition(" ")[0] for value in set(values))
    newest_first = dict.fromkeys(filter(None, reversed(values)))
    return sorted(newest_first, key=lambda value: -openings[value.partition(" ")[0]])[:_EXAMPLES]


def cited(entries: list[str]) -> str:
    return f"[{', '.join(entries[:_ENTRIES])}]"


def pitfalls(draft: Draft) -> Iterator[tuple[str, list[str]]]:
    """Each with its entries."""
    for correction in draft.corrections:
        quotes = " and ".join(quoting.quoted(each.text) for each in correction.quotes)
        times = len(correction.entries)
        often = f" in {times} conversations" if times > 1 else ""
        yield f"The user had to spell this out{often}: {quotes}", correction.entries
    for stumble in draft.stumbles:
        yield _stumble(stumble), stumble.entries
    for step, group in groupby(draft.options, lambda option: option.step):
        options = list(group)
        texts = effects.listed([quoting.code(option.text) for option in options])
        yield f"Keep {texts} on {quoting.code(_shown(step))}.", options[0].entries[::-1]


def _stumble(stumble: Stumble) -> str:
    failed, worked, first = stumble.retry
    error = f" with {quoting.quoted(failed.error)}" if failed.error else ""
    what = f"{quoting.command(failed.words)} failed{error}."
    if stumble.retry.only_quotes:
        return f"Keep the quotes in {quoting.command(worked.words)}. Without them it failed{error}."
    if first:
        return f"{what} It worked after {', '.join(quoting.command(a.words) for a in first)}."
    return f"{what} What worked: {quoting.command(worked.words)}."


def _evidence(draft: Draft) -> str:
    latest = [each.turns[0].id for each in draft.routine.occurrences[-_ENTRIES:]]
    asked = f"Asked for in {counted(len(draft.routine.conversations), 'conversation')}"
    return f"{asked}. `daybook transcript ID` shows an entry, such as {', '.join(latest)}."
