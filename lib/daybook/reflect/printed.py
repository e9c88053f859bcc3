"""What `daybook reflect` prints."""

from typing import Any

from daybook.common import paths
from daybook.common.text import counted


def offer(found: dict[str, Any]) -> str:
    if not found["due"]:
        return "No conversation is due."
    command = f"`{paths.command()} reflect --save -`"
    closing = f'Add "mark": "{found["mark"]}" to your answer, and give it to {command}.'
    closing += f" Due: {found['due']}."
    return "\n\n".join([found["instructions"], found["material"], f"# The end\n{closing}"])


def saved(found: dict[str, Any]) -> str:
    lines = [f"Saved the note [{found['id']}] {found['title']}"]
    lines += [f"  a part of it is left out: {why}" for why in found["left_out"]]
    for number, lesson in enumerate(found["lessons"], 1):
        fate = f"[{lesson['id']}]" if lesson["saved"] else "not saved:"
        lines.append(f"  lesson {number}: {fate} {lesson['why']}")
    return "\n".join(lines)


def report(found: dict[str, Any]) -> str:
    read = {each["session"] for each in found["saved"]}
    ids = {lesson["id"] for each in found["saved"] for lesson in each["lessons"] if lesson["saved"]}
    text = (
        f"Read {counted(len(read), 'conversation')}, which changed {counted(len(ids), 'lesson')}."
    )
    if found["left"]:
        text += f" Still due: {found['left']}."
    return f"{text} `daybook lessons` lists them." if ids else text
