"""A model's answer, from its text to typed values. Nothing in it is believed yet."""

import json
import re
from typing import NamedTuple

from daybook.common import limits, records
from daybook.errors import DaybookError
from daybook.store.handovers import Job

ADD = "add"
CONFIRM = "confirm"
REPLACE = "replace"
RETIRE = "retire"
_STARTS_TRIED = 50


class MalformedError(DaybookError):
    """The answer cannot be used, and nothing of it was saved."""

    def __init__(self, problem: str) -> None:
        super().__init__(f"the answer was not saved: {problem}")


class Change(NamedTuple):
    op: str = ""
    id: str = ""
    kind: str = ""
    text: str = ""
    scope: str = ""
    when: tuple[str, ...] = ()
    entry: str = ""
    quote: str = ""
    said_as_rule: bool = False
    grants_permission: bool = False


class Answer(NamedTuple):
    session: str = ""
    mark: str = ""  # of the material that it answers, if it names one
    title: str = ""
    status: str = ""
    note: str = ""
    open: tuple[str, ...] = ()
    closes: tuple[str, ...] = ()
    overturns: tuple[str, ...] = ()
    jobs: tuple[Job, ...] = ()
    lessons: tuple[Change, ...] = ()


def object_in(text: str) -> dict[str, object]:
    """Models put a fence, tags or a remark around it, and some think aloud before it."""
    problem = "it holds no JSON object with a note"
    text = text.rpartition("</think>")[2]
    for start in list(re.finditer(r'\{\s*"', text))[:_STARTS_TRIED]:
        try:
            value, _ = json.JSONDecoder(strict=False).raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            problem = f"it is not valid JSON ({error})"
            continue
        if "note" in records.table(value):
            return records.table(value)
    raise MalformedError(problem)


def _word(given: str) -> str:
    """A keyword or an id, as in "Add" or "[7f3a9c01b2e4]"."""
    return given.strip("[]. ").lower()


def _change(value: object) -> Change:
    fields = records.table(value)
    fields = records.table(fields.get("and")) | fields
    if isinstance(fields.get("when"), str):
        fields["when"] = [fields["when"]]
    change = records.build(Change, fields)
    # Whatever is not a plain no counts as a permission.
    permits = str(fields.get("grants_permission") or False).lower() != "false"
    op, name, kind, scope, entry = map(
        _word, (change.op, change.id, change.kind, change.scope, change.entry)
    )
    return change._replace(
        op=op, id=name, kind=kind, scope=scope, entry=entry, grants_permission=permits
    )


def _job(value: object) -> Job:
    name, first, last, corrections = records.build(Job, value)
    return Job(
        name or records.string(value), _word(first), _word(last), (*map(_word, corrections),)
    )


def parse(text: str) -> Answer:
    if len(text) > limits.ANSWER:
        raise MalformedError(f"it is over {limits.ANSWER:,} characters")
    fields = object_in(text)
    given = fields.get("lessons") or []
    if not isinstance(given, list):
        raise MalformedError("`lessons` is not a list")
    answer = records.build(Answer, fields)._replace(lessons=tuple(map(_change, given)))
    if not answer.note.strip():
        raise MalformedError("its `note` is empty, or is not text")
    jobs = tuple(map(_job, records.items(fields.get("jobs"))))
    return answer._replace(status=_word(answer.status), jobs=jobs)
