"""A call of OpenCode's model that takes from the user's settings only what leads to a provider."""

import json
import os
import re
from pathlib import Path

from daybook.common import files, paths
from daybook.common.records import string, table
from daybook.hosts import wiring
from daybook.hosts.host import ModelCall, UnknownModelError, smaller
from daybook.hosts.opencode import storage
from daybook.hosts.turn import Conversation

_FILES = ("config.json", "opencode.json", "opencode.jsonc")
_TAKEN = ("model", "small_model", "enabled_providers", "disabled_providers")
_RELATIVE_FILE = r"\{file:(?![/~]|\w:)"


def _settings(home: Path) -> dict[str, object]:
    folders = [home, *map(Path, filter(None, [os.environ.get("OPENCODE_CONFIG_DIR")]))]
    found = [folder / name for folder in folders for name in _FILES]
    found += map(Path, filter(None, [os.environ.get("OPENCODE_CONFIG")]))
    texts = [(path, files.read(path).text) for path in found]
    texts.append((home / "OPENCODE_CONFIG_CONTENT", os.environ.get("OPENCODE_CONFIG_CONTENT", "")))
    taken: dict[str, object] = {}
    providers: dict[str, object] = {}
    for path, text in texts:
        start = "{file:" + json.dumps(f"{path.parent.as_posix()}/")[1:-1]
        given = wiring.parse_settings(path, start.join(re.split(_RELATIVE_FILE, text)), json5=True)
        taken |= {key: given[key] for key in _TAKEN if key in given}
        providers |= table(given.get("provider"))
    return taken | {"provider": providers}


def _used_in(conversation: Conversation) -> str:
    infos = (each.info for each in storage.messages(Path(conversation.path), conversation.session))
    used = [
        f"{info['providerID']}/{string(info.get('modelID'))}"
        for info in infos
        if "providerID" in info
    ]
    if not used:
        raise UnknownModelError
    return used[-1]


def call(
    home: Path, model: str, instructions: str, material: str, about: Conversation
) -> ModelCall:
    settings = _settings(home)
    if not model:
        used = _used_in(about) if about.session else string(settings.get("model"))
        model = smaller(used, string(settings.get("small_model")))
    agent = {"mode": "primary", "prompt": instructions, "permission": {"*": "deny"}}
    settings |= {"snapshot": False, "share": "disabled", "agent": {"daybook": agent}}
    arguments = ["run", "--pure", "--agent", "daybook", "--title", "daybook"]
    if model:
        arguments.append(f"--model={model}")
    variables = {
        "XDG_CONFIG_HOME": str(paths.data_dir() / "projects/opencode-model"),
        "OPENCODE_CONFIG": "",
        "OPENCODE_CONFIG_DIR": "",
        "OPENCODE_CONFIG_CONTENT": json.dumps(settings),
        "OPENCODE_DB": ":memory:",
        "OPENCODE_DISABLE_CLAUDE_CODE": "1",
        "OPENCODE_DISABLE_EXTERNAL_SKILLS": "1",
        "OPENCODE_DISABLE_PROJECT_CONFIG": "1",
    }
    return ModelCall(arguments, material, variables)
