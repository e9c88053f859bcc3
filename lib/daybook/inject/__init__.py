"""All that an agent is told unasked, and the record of it."""

# The kinds of injection
WAKE_UP = "wake-up"
PROMPT = "prompt"
FAILURE = "failure"
FILE = "file"
COMMAND = "command"
SUBAGENT = "subagent"
KINDS = (WAKE_UP, PROMPT, FAILURE, FILE, COMMAND, SUBAGENT)
