"""Layer three: the conversation itself, from our copy or else from the host's file."""

import os
from pathlib import Path
from typing import Any

from daybook import hosts
from daybook.capture import record
from daybook.capture.record import Record
from daybook.common.text import cut
from daybook.errors import DaybookError
from daybook.index import terms
from daybook.recall.query import idf
from daybook.store import copies, tombstones
from daybook.store.store import Store

_WHOLE = 30_000  # characters of a conversation shown when no turn is named


def from_file(
    store: Store, path: Path, session: str = "", *, confined: bool = False
) -> list[Record]:
    """Only turns that a host's reader recognises come out, so no path can make this print another kind of file."""
    if path.resolve().parent == store.folder.path("transcripts").resolve() and path.is_file():
        return copies.read(store, f"transcripts/{path.name}")
    if (
        not path.is_file()
    ):  # the host has deleted it, or it is a name from an anchor; our copy may remain
        session = session or path.stem
        return copies.read(store, copies.name(session)) or copies.read(
            store, copies.name(session[-36:])
        )
    found = hosts.conversations(path)
    if found is None:
        raise DaybookError(f"{path} is not a transcript of {', '.join(hosts.NAMES)}")
    found = [
        item for item in found if not confined or Path(item.cwd).resolve() == store.project.folder
    ]
    chosen = [item for item in found if item.session == session] or (
        found if len(found) == 1 or not session else []
    )
    forgotten = tombstones.read(store)
    built = (
        record.build(store, item, turn)
        for item in chosen
        for turn in hosts.get(item.host).turns(item)
    )
    return [
        turn
        for turn in built
        if turn
        and turn["id"] not in forgotten
        and tombstones.of_turn(turn["turn"]) not in forgotten
    ]


def of_entry(store: Store, entry: dict[str, Any], confined: bool) -> tuple[list[Record], str]:
    """The turns of an entry's conversation, or none and the reason."""
    if entry["remote"]:
        return [], f"its transcript is on {entry['author']}'s machine"
    if not entry["session"]:
        return [], "it is a note or a fact, not a turn of a conversation"
    if turns := copies.read(store, copies.name(entry["session"])):
        return turns, ""
    # A stranger's anchors could point at this user's other conversations.
    if not store.trust.granted or (
        entry["source"][0] not in "/~" and store.trust.came_with_clone(entry["source"])
    ):
        return (
            [],
            "it came with the repository, and the paths in it are not followed until `daybook trust`",
        )
    if entry["transcript"]:
        turns = from_file(
            store,
            store.project.folder / os.path.expanduser(entry["transcript"]),
            entry["session"],
            confined=confined,
        )
    return (
        turns,
        ""
        if turns
        else "its transcript is no longer available: the host has deleted it, and there is no copy",
    )


def render(turn: Record) -> str:
    lines = [
        f"--- {turn['at'][:16].replace('T', ' ')} · turn {turn['turn']} · id {turn['id']}",
        f"[Human] {turn['prompt']}",
    ]
    labels = {"say": "[Assistant]", "run": "[Command]", "edit": "[Edit]"}
    for step in turn["steps"]:
        lines.append(f"{labels.get(step['kind'], '[Tool]')} {step['text']}")
        if step["output"] or step.get("failed"):
            lines.append(
                f"{'[Result: failed]' if step.get('failed') else '[Result]'} {step['output']}".rstrip()
            )
    return "\n".join(lines)


def _bm25(texts: list[str], query: str) -> list[float]:
    asked = set(terms.extract(query, query=True))
    held = terms.stem([terms.words(text) for text in texts])
    try:
        from rank_bm25 import BM25Plus
    except ImportError:  # with no packages, the rarity of the words that a passage holds will do
        sets = [asked.intersection(words) for words in held]
        rarity = {term: idf(sum(term in found for found in sets), len(sets)) for term in asked}
        return [sum(rarity[term] for term in found) for found in sets]
    # BM25Plus, because Okapi's weights turn negative in a conversation of two or three passages.
    return list(BM25Plus([words or [""] for words in held], delta=0).get_scores(list(asked)))


def passages(turns: list[Record], query: str, most: int = 3) -> list[Record]:
    """The turns that hold the best passages, each cut down to those passages and the steps beside them."""
    from daybook.index.chunks import spans

    places = []
    for t, turn in enumerate(turns):
        for s, step in enumerate([{"text": turn["prompt"], "output": ""}, *turn["steps"]], -1):
            text = f"{step['text']}\n{step['output']}"
            places += [(t, s, start, text[start:end]) for start, end in spans(text, 1200)]
    scores = _bm25([place[3] for place in places], query) if places else []
    best = [
        places[n]
        for n in sorted(range(len(places)), key=lambda n: -scores[n])[:most]
        if scores[n] > 0.4 * max(scores)
    ]

    def around(text: str, t: int, s: int) -> str:
        starts = [start for turn, step, start, _ in best if (turn, step) == (t, s)]
        if not starts:
            return cut(text, 400)
        start, end = min(starts), max(starts) + 1200
        return (
            "… " * (0 < start < len(text))
            + text[start if start < len(text) else 0 : end]
            + " …" * (end < len(text))
        )

    shown = []
    for t in dict.fromkeys(place[0] for place in best):
        near = {s + step for turn, s, _, _ in best if turn == t for step in (-1, 0, 1)} | {
            len(turns[t]["steps"]) - 1
        }
        steps = [
            step | {"text": around(step["text"], t, s)}
            for s, step in enumerate(turns[t]["steps"])
            if s in near
        ]
        shown.append(turns[t] | {"prompt": around(turns[t]["prompt"], t, -1), "steps": steps})
    return shown


def select(
    turns: list[Record], turn: str, context: int, query: str, notices: list[str]
) -> list[Record]:
    if query:
        found = passages(turns, query)
        if not found:
            notices.append("no passage of this conversation has those words")
        return found
    if turn:
        place = next(
            (
                n
                for n, item in enumerate(turns)
                if turn == item["id"] or item["turn"].startswith(turn)
            ),
            None,
        )
        if place is None:
            raise DaybookError(
                f"this conversation has no turn {turn!r}. Leave out --turn to see the ids"
            )
        return turns[max(place - context, 0) : place + context + 1]
    room, count = _WHOLE, 0
    while count < len(turns) and room > 0:
        room, count = room - len(render(turns[count])), count + 1
    if count < len(turns):
        notices.append(
            f"showing {count} of {len(turns)} turns. Go on with --turn {turns[count]['id']} --context 2, or use --query"
        )
    return turns[:count]
