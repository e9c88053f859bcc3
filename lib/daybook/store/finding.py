"""What an entry establishes. The index extracts each once, and all that speaks reads it there."""

from typing import NamedTuple

# Kinds
FACT = "fact"
NOTE = "note"  # one line of a durable note, or of an agent's own
REQUEST = "request"  # what a turn set out to do
RULE = "rule"  # a sentence of the user's that is worded as one
REMARK = "remark"  # the user's answer, refusal or message during a turn
TASK = "task"  # open when the turn ended, as are the next three
FAILING = "failing"
UNANSWERED = "unanswered"  # a question that the agent put through its host
QUESTION = "question"  # one with which its reply ends
FIX = "fix"  # a command that failed, and then passed
LESSON = "lesson"
HANDOVER = "handover"  # a model's note on a whole conversation, or a host's account of one
REVERTED = "reverted"  # something was tried, and taken back
HOST_NOTE = "host note"  # from a host's own memory

# Who found it
USER = "user"
MODEL = "model"
HOST = "host"
CODE = "code"


class Finding(NamedTuple):
    kind: str
    finder: str
    text: str
    detail: str = ""  # a request's plan, a rule's setting, a remark's occasion, a note line's id
    weight: int = 0  # among findings of one kind, the heavier says more
    line: int = 0  # of its file, if it rests on that line alone
    earlier: str = ""  # another entry on which it rests
    triggers: tuple[str, ...] = ()  # the files, the error or the cues that call for it
