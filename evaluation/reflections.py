"""A model's answers to the reflection prompt, kept so that a replay needs no model.

They hold no passage of the conversations: a quote is kept as its length and its checksum.
"""

import json
import re
import subprocess
from collections.abc import Callable
from pathlib import Path
from zlib import crc32

from daybook.common import records
from daybook.reflect import answer
from evaluation import datasets
from evaluation.datasets import Row
from evaluation.history import History


def _mark(quote: str) -> list[int]:
    return [len(quote), crc32(quote.encode())]


class Answers:
    """`command` answers what the files lack. It is given the prompt, and the last file keeps it."""

    def __init__(self, paths: list[Path], past: History, command: str = "") -> None:
        self._path = paths[-1]
        self._past = past
        self._command = command
        self._kept = {
            row["asked"]: row for path in paths if path.exists() for row in datasets.rows(path)
        }

    def to(self, key: str, prompt: str) -> str | None:
        if key in self._kept:
            return json.dumps(self._with_quotes(self._kept[key], self._unmarked))
        if not self._command:
            return None
        done = subprocess.run(
            self._command, shell=True, input=prompt, stdout=subprocess.PIPE, text=True, check=True
        )
        row = {"asked": key} | self._with_quotes(_fields_of(done.stdout), self._marked)
        with self._path.open("a", encoding="utf-8") as file:
            print(json.dumps(row, ensure_ascii=False), file=file)
        return done.stdout

    def _with_quotes(self, fields: Row, change: Callable[[object, str], object]) -> Row:
        lessons = []
        for lesson in map(records.table, records.items(fields.get("lessons"))):
            entry = self._past.entries.get(records.string(lesson.get("entry")))
            if entry and lesson.get("quote"):
                lesson = lesson | {"quote": change(lesson["quote"], "\n".join(entry.user_words))}
            lessons.append(lesson)
        return fields | {"lessons": lessons}

    @staticmethod
    def _marked(quote: object, said: str) -> object:
        """As in the check, a quote may differ in its spaces and its punctuation."""
        words = re.findall(r"\w+", records.string(quote))
        found = re.search(r"\W+".join(words), said, re.IGNORECASE) if words else None
        return _mark(found[0]) if found else quote

    @staticmethod
    def _unmarked(quote: object, said: str) -> object:
        if not isinstance(quote, list):
            return quote
        passages = (said[start : start + quote[0]] for start in range(len(said)))
        return next((each for each in passages if _mark(each) == quote), "(not found)")


def _fields_of(text: str) -> Row:
    try:
        return answer.object_in(text)
    except answer.MalformedError:
        return {}
