"""Size limits, in characters unless the name says bytes.

docs/reference.md says what happens past each.
"""

NOTE_BYTES = 16 << 20
SETTINGS_BYTES = 1 << 20
HEADINGS = 50_000  # in one file
JOURNAL_BYTES = 4 << 20  # a fuller day continues in a second file
ROW_BYTES = 32 << 20  # one row of a host's transcript, which can hold pasted images
FACT = 20_000
QUERY = 2_000
SKILL = 100_000

# A turn's entry
PROMPT = 2_000
REPLY = 4_000
PROGRESS = 1_500

# A turn's transcript copy
COPY_MESSAGE = 16_000
COPY_OUTPUT = 1_200
COPY_TURN = 64_000
