"""Whether a skill pushes, posts, deploys or deletes, so that only the user should start it.

In doubt it does: the cost of that is one command to type.
"""

import re

from daybook.shell import effects
from daybook.skills import kinds

# Where a description, a step or a part of one begins. "The release notes" does nothing.
_ORDER = r"(?im)(?:^description: ['\"]?|^ *(?:\d+\.|[-*]|#+) +(?:\d+\. )?\**|\b(?:and|then) )"
_TOOL = r"\bmcp_[\w-]+|(?<=the tool `)[\w.-]+"


def of(text: str) -> list[str]:
    """Such as ["pushes", "posts"], from a skill's commands, tools and steps in words."""
    found = {
        effect for command in effects.commands_in(text) for effect in effects.of_command(command)
    }
    if not all(map(kinds.only_looks, re.findall(_TOOL, text))):
        found.add("posts")
    prose = re.sub(effects.CODE, "", text)
    for effect, verbs in effects.VERBS.items():
        if re.search(rf"{_ORDER}(?:{verbs})(?:e?s)?\b(?! notes)", prose):
            found.add(effect)
    return [effect for effect in effects.VERBS if effect in found]


def listed(effects: list[str]) -> str:
    *first, last = effects
    return f"{', '.join(first)} and {last}" if first else last
