"""A call of Codex's model with no tool, server or notification.

No setting keeps the user's own AGENTS.md out of it. That provider has it in every conversation.
"""

import json
import shutil
import subprocess
import tomllib
from contextlib import suppress
from pathlib import Path

from daybook.common import files, paths
from daybook.common.records import items, string, table
from daybook.errors import DaybookError
from daybook.hosts import rows
from daybook.hosts.host import ModelCall
from daybook.hosts.turn import Conversation

_OWN_PROVIDER = "openai"
_AFFORDABLE = "gpt-6-luna"  # of that provider's
_PATIENCE = 20  # seconds
# As settings, since `--disable` refuses a feature that this version does not know.
_FEATURES_OFF = """hooks shell_tool unified_exec apps plugins multi_agent goals view_image
    image_generation memories sleep_tool tool_suggest browser_use computer_use""".split()
_NO_TOOLS: dict[str, object] = {
    "tool_mode": "direct",
    "apply_patch_tool_type": None,
    "experimental_supported_tools": [],
    "supports_search_tool": False,
    "default_service_tier": None,  # else it is the dearer, faster one
}
_QUIET = (
    "tools.experimental_request_user_input.enabled=false",
    "tools.update_plan.enabled=false",
    'web_search="disabled"',
    "notify=[]",
    'instructions="Follow the instructions at the start of the message."',
    "agents.enabled=false",
    "skills.include_instructions=false",
    "include_environment_context=false",
    "include_permissions_instructions=false",
)


def _used_in(conversation: Conversation) -> tuple[str, str]:
    """Its provider and its last model. Either may be unknown."""
    provider = model = ""
    for _, row in rows.jsonl(conversation.path, 0, (b'"session_meta"', b'"turn_context"')):
        payload = table(row.get("payload"))
        provider = string(payload.get("model_provider")) or provider
        model = string(payload.get("model")) or model
    return provider, model


def _catalogue(config: dict[str, object]) -> list[dict[str, object]]:
    """The models that it knows. Some of a model's tools are named there, and by no setting."""
    text = ""
    with suppress(OSError, DaybookError, subprocess.SubprocessError):
        if own := string(config.get("model_catalog_json")):
            text = files.read(Path(own).expanduser()).text
        else:
            command = [shutil.which("codex") or "codex", "debug", "models", "--bundled"]
            text = subprocess.run(
                command, input="", capture_output=True, encoding="utf-8", timeout=_PATIENCE
            ).stdout
    return [table(model) | _NO_TOOLS for model in items(table(text).get("models"))]


def call(
    config_text: str, model: str, instructions: str, material: str, about: Conversation
) -> ModelCall:
    config: dict[str, object] = {}
    with suppress(tomllib.TOMLDecodeError):  # the host will say so
        config = tomllib.loads(config_text)
    provider, last_model = _used_in(about) if about.path else ("", "")
    settings = [*_QUIET, *(f"features.{name}=false" for name in _FEATURES_OFF)]
    servers = (f"{json.dumps(name)}={{enabled=false}}" for name in table(config.get("mcp_servers")))
    settings.append(f"mcp_servers={{{','.join(servers)}}}")
    if provider:
        settings.append(f"model_provider={json.dumps(provider)}")
    if models := _catalogue(config):
        path = paths.data_dir() / "projects/codex-models.json"
        files.write(path, json.dumps({"models": models}).encode(), sync=False)
        settings.append(f"model_catalog_json={json.dumps(str(path), ensure_ascii=False)}")
    names = [string(each.get("slug")) for each in models] or [_AFFORDABLE]
    is_own = (provider or config.get("model_provider", _OWN_PROVIDER)) == _OWN_PROVIDER
    # Another provider has the usual models too, if the user has never had to name one for it.
    is_alike = not config.get("model") and last_model in ("", *names)
    if not model and (is_own or is_alike) and _AFFORDABLE in names:
        model = _AFFORDABLE
        settings.append('model_reasoning_effort="low"')
    arguments = ["exec", "--ephemeral", "--skip-git-repo-check", "-s", "read-only"]
    arguments += [word for setting in settings for word in ("-c", setting)]
    if model or last_model:
        arguments.append(f"--model={model or last_model}")
    return ModelCall([*arguments, "-"], f"{instructions}\n\n{material}")
