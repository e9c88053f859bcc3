"""What the agent is told in the middle of a turn, and the record of all that it was told."""

# The kinds of injection
WAKE_UP = "wake-up"
PROMPT = "prompt"
FAILURE = "failure"
FILE = "file"
SUBAGENT = "subagent"
KINDS = (WAKE_UP, PROMPT, FAILURE, FILE, SUBAGENT)
