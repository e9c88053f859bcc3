"""An attempt that was taken back: at the user's word, or by restoring what it had edited."""

from collections.abc import Iterable, Iterator
from itertools import takewhile

from daybook import shell, wordings
from daybook.common import sentences
from daybook.common.paths import is_in_project
from daybook.store import finding
from daybook.store.copies import EDIT, RUN, Step, Turn
from daybook.store.entry import Entry, Run
from daybook.store.finding import Finding

# In characters
_ASKED = 200
_REPLY = 260
_EVERYTHING = "."


def _restored(commands: Iterable[Run | Step]) -> list[str]:
    """The paths whose changes they threw away."""
    runs = (run.text for run in commands if not run.failed and "git " in run.text)
    found = []
    for command in (each for text in runs for each in shell.parse(text)):
        match [word.strip("'\"") for word in command.words]:
            case ["git", "revert", *_] | ["git", "reset", "--hard", *_]:
                found.append(_EVERYTHING)
            case ["git", "checkout" | "restore", *rest] if not {"--staged", "-b"} & set(rest):
                found += [word for word in rest if not word.startswith("-")]
    return found


def _after_the_edits(turn: Turn) -> list[Step]:
    last = takewhile(lambda step: step.kind != EDIT, reversed(turn.steps))
    return [step for step in last if step.kind == RUN]


def _request(entry: Entry) -> str:
    """The message in which the user asked for it, if they did."""
    for message in filter(wordings.may_ask_to_undo, entry.user_words):
        typed = [each.text for each in sentences.typed(message)]
        if any(map(wordings.asks_to_undo, typed)):
            return " ".join(typed)
    return ""


def may_be_in(entry: Entry) -> bool:
    return bool(_restored(entry.commands) or (entry.edits and _request(entry)))


def found_in(entry: Entry, before: Turn | None, copy: Turn | None) -> Iterator[Finding]:
    """Only the copy tells whether a restore came before the turn's own edits, and spared them."""
    request = _request(entry)
    restored = _restored(_after_the_edits(copy) if copy and not request else entry.commands)
    earlier = list(filter(is_in_project, before.edited if before else ()))
    own = list(filter(is_in_project, entry.edits))

    def is_restored(path: str) -> bool:
        return any(name == _EVERYTHING or f"/{path}".endswith(f"/{name}") for name in restored)

    if request:
        named = [name for name in restored if "." in name[1:]]
        paths = list(filter(is_restored, [*earlier, *own])) or named or own
    else:  # what is restored beside edits that stay was only changed in passing
        paths = own or earlier
        is_kept = entry.commits or (not own and before and before.commits)
        paths = paths if all(map(is_restored, paths)) and not is_kept else []
    if not paths and not (request and restored):
        return
    attempt = before if before and earlier and set(earlier) <= set(paths) else None
    said = sentences.within(sentences.flat(request or entry.prompt), _ASKED)
    tried = sentences.within(sentences.flat(attempt.prompt), _ASKED) if attempt else ""
    asked = ", and then ".join(f'"{text}"' for text in (tried, said) if text)
    yield Finding(
        finding.REVERTED,
        finding.CODE,
        f"{asked} → {sentences.within(sentences.prose(entry.reply), _REPLY)}",
        earlier=attempt.id if attempt else "",
        triggers=tuple(dict.fromkeys(path.lower() for path in paths)),
    )
