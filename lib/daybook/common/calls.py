"""A tool call as a hook is told of it. Command hooks share one form, which the JS plugins copy.

The gate imports this before anything else is loaded, so it imports nothing.
"""

BEFORE = "PreToolUse"
AFTER = "PostToolUse"
FAILURE = "PostToolUseFailure"
SUBAGENT = "SubagentStart"

_EDITORS = ("edit", "multiedit", "write", "notebookedit")
_PATH_KEYS = ("file_path", "filePath", "notebook_path", "path")
_PATCH_KEYS = ("command", "patchText", "input")
_PATCHED = ("*** Update File: ", "*** Add File: ", "*** Delete File: ")
_OPENING_VERBS = (" expand ", " transcript ")


def _text(table: object, *keys: str) -> str:
    if not isinstance(table, dict):
        return ""
    return next((table[key] for key in keys if isinstance(table.get(key), str)), "")


class Call:
    def __init__(self, payload: dict[str, object]) -> None:
        self.event = _text(payload, "hook_event_name")
        self.session = _text(payload, "session_id")
        self.agent = _text(payload, "agent_id")  # set inside a subagent
        self.cwd = _text(payload, "cwd")
        self.files: list[str] = []  # that it is about to change
        self.command = ""
        self.output = ""  # of a command that failed, or that may have
        tool, given = _text(payload, "tool_name").lower(), payload.get("tool_input")
        if self.event == BEFORE:
            self.files = _files(tool, given)
        elif tool in ("bash", "powershell") and not payload.get("is_interrupt"):
            self.command = _text(given, "command")
            # A result that is plain text has no exit code. Any other is that of a success.
            self.output = _text(payload, "error", "tool_response")

    @property
    def opens_an_entry(self) -> bool:
        return "daybook" in self.command and any(verb in self.command for verb in _OPENING_VERBS)


def _files(tool: str, given: object) -> list[str]:
    if tool in _EDITORS:
        return list(filter(None, [_text(given, *_PATH_KEYS)]))
    if tool != "apply_patch":
        return []
    lines = _text(given, *_PATCH_KEYS).splitlines()
    return [line.partition(": ")[2].strip() for line in lines if line.startswith(_PATCHED)]
