"""What a search gives for an entry, and the flags that it can carry."""

from typing import NamedTuple

SUPERSEDED = "superseded"
GLOBAL = "global"  # a fact about the user, which every project has
REMOTE = "remote"
REWOUND = "rewound"
CUT = "cut"  # the match is in text that the journal cut from the entry
FILE_GONE = "file-gone:"
BRANCH = "branch:"


class Hit(NamedTuple):
    id: str
    chunk_hash: str
    content: str
    source: str
    heading: str
    start_line: int
    end_line: int
    score: float
    date: str
    session: str
    turn: str
    wing: str
    match: str  # "strong" or "weak"
    flags: list[str]
    author: str
    host: str
    branch: str
    superseded_by: str
