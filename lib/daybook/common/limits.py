"""Size limits, in characters unless the name says bytes.

docs/reference.md says what happens past each.
"""

NOTE_BYTES = 16 << 20
SETTINGS_BYTES = 1 << 20
HEADINGS = 50_000  # in one file
JOURNAL_BYTES = 4 << 20  # a fuller day continues in a second file
ROW_BYTES = 32 << 20  # one row of a host's transcript, which can hold pasted images
FACT = 20_000
ANSWER = 200_000  # of a model, on one conversation
ACCOUNT = 8_000  # a host's own summary of one
QUERY = 2_000
SKILL = 100_000

# A turn's entry. The user's words and a plan come first, then the reply, then the rest.
USERS_TEXT = 6_000  # each prompt, message, answer or reason
PLAN = 40_000
ENTRY = 10_000  # for the prompt, the reply, the commands and the progress together
PROGRESS = 1_500

# A turn's transcript copy
COPY_MESSAGE = 1_000_000  # each text of the user's, the plan, and the reply
COPY_REMARK = 16_000  # what the agent says on the way
COPY_CALL = 4_800
COPY_OUTPUT = 1_200
COPY_TURN = 64_000  # for all the agent's steps together
