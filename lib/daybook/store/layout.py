"""The names inside a store, and which of them a shared store shows to git."""

IGNORES = ".gitignore"
SETTINGS = "config.toml"
FORMAT_FILE = "state/format"
LOCK = "state/lock"
SHARED_MARK = "state/shared"  # holds where the `share` setting came from
SWEPT = "state/swept"  # the tombstones that have been acted on
PLAN = "forgetting.json"  # in the user's own folder. An empty one has the index scrubbed

JOURNAL_FOLDERS = ("memory", "wings")
SHARED = (IGNORES, ".gitattributes", SETTINGS, "forgotten.md", "memory/", "wings/", "PROJECT.md")

PRIVATE_FOLDERS = ("index", "state", "transcripts", "proposals")
HISTORIES = ("notes-history", "skill-candidates")  # git repositories, which git leaves alone
PRIVATE = (*(f"{name}/" for name in PRIVATE_FOLDERS + HISTORIES), "USER.md")


def top(name: str) -> str:
    return name.partition("/")[0]


def is_shareable(name: str) -> bool:
    return name in SHARED or top(name) in JOURNAL_FOLDERS


def is_journal(name: str) -> bool:
    return top(name) in JOURNAL_FOLDERS and name.lower().endswith(".md")
