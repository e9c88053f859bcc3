"""Size limits, in characters unless the name says bytes. docs/reference.md says what happens past each."""

NOTE_BYTES = 16 << 20
HEADINGS = 50_000  # in one file
JOURNAL_BYTES = 4 << 20  # a fuller day continues in a second file
ROW_BYTES = 32 << 20  # one row of a host's transcript, which can hold pasted images
PROMPT = 2_000
REPLY = 4_000
PROGRESS = 1_500
FACT = 20_000
QUERY = 2_000
SKILL = 100_000
COPY_MESSAGE = 16_000
COPY_OUTPUT = 1_200
COPY_TURN = 64_000


def cut(text: str, limit: int) -> str:
    """Shorten to about `limit` with a mark. Both ends stay, because conclusions and errors come last."""
    if len(text) <= limit:
        return text
    head = max(limit - 32, 0) * 3 // 4
    tail = head // 3
    return f"{text[:head]} [… {len(text) - head - tail} characters cut …] {text[len(text) - tail :]}"


def one_line(text: str, limit: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"
