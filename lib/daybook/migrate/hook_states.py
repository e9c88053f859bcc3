"""What release 0.1.0 kept only in the hooks' state of each conversation, which is pruned."""

from collections.abc import Iterator

from daybook.common import paths, records


def _states() -> Iterator[tuple[str, dict[str, object]]]:
    for path in sorted(paths.data_dir().glob("projects/*/sessions/*.json")):
        yield path.parent.parent.name, records.read_table(path)


def off_record_ids() -> list[str]:
    ids = (name for _, state in _states() for name in records.strings(state.get("off")))
    return list(filter(str.isalnum, ids))


def folders() -> list[tuple[str, str]]:
    """The name of each project's state folder, with a folder in which its hooks ran."""
    return list(
        dict.fromkeys((name, records.string(state.get("cwd"))) for name, state in _states())
    )
