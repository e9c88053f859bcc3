"""Changing other programs' files reversibly: a record says what we put where, and what was there before."""

import hashlib
import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from daybook.common import files, paths
from daybook.common.records import table
from daybook.errors import DaybookError
from daybook.store.redact import redact

Keys = list[str]
_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*"')


class Plan(NamedTuple):
    """What one host needs."""

    files: dict[Path, str]
    settings: Path | None = None  # a JSON file that is shared with others
    append: list[tuple[Keys, Any]] = []  # noqa: RUF012 (never changed)
    assign: list[tuple[Keys, Any]] = []  # noqa: RUF012
    exclude: tuple[Path, list[str]] | None = (
        None  # git's list of local ignores, and our lines for it
    )
    advice: str = ""


def record_path() -> Path:
    return paths.data_dir() / "installed.json"


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def parse(path: Path, text: str) -> dict[str, Any]:
    try:
        try:
            value = json.loads(text.strip() or "{}")
        except ValueError:
            if path.name != "openclaw.json":
                raise
            import json5

            value = json5.loads(text)
    except ValueError as error:
        raise DaybookError(
            f"{path} is not valid JSON ({error}), so it was left alone. Fix it and run this again"
        ) from None
    if not isinstance(value, dict):
        raise DaybookError(
            f"{path} should hold a JSON object, so it was left alone. Fix it and run this again"
        )
    return value


def _parent(document: dict[str, Any], keys: Keys, made: list[Keys]) -> dict[str, Any]:
    node = document
    for depth, key in enumerate(keys[:-1], 1):
        if key not in node:
            made.append(keys[:depth])
        node = node.setdefault(key, {})
        if not isinstance(node, dict):
            raise DaybookError(
                f"`{'.'.join(keys[:depth])}` in the host's settings is not an object. Fix it and run this again"
            )
    return node


def _add(document: dict[str, Any], plan: Plan) -> dict[str, Any]:
    done: dict[str, Any] = {"made": [], "appended": [], "assigned": []}
    for keys, value in plan.append:
        node = _parent(document, keys, done["made"])
        if keys[-1] not in node:
            done["made"].append(keys)
        if not isinstance(node.setdefault(keys[-1], []), list):
            raise DaybookError(
                f"`{'.'.join(keys)}` in {plan.settings} is not a list. Fix it and run this again"
            )
        if value not in node[keys[-1]]:
            node[keys[-1]].append(value)
            done["appended"].append([keys, value])
    for keys, value in plan.assign:
        node = _parent(document, keys, done["made"])
        done["assigned"].append([keys, value, [node[keys[-1]]] if keys[-1] in node else []])
        node[keys[-1]] = value
    return done


def _subtract(document: dict[str, Any], done: dict[str, Any]) -> None:
    def holder(keys: Keys) -> dict[str, Any]:
        node = document
        for key in keys[:-1]:
            node = table(node.get(key))
        return node

    for keys, value in done.get("appended", []):
        with suppress(KeyError, ValueError, AttributeError):
            holder(keys)[keys[-1]].remove(value)
    for keys, value, before in done.get("assigned", []):
        if holder(keys).get(keys[-1]) == value:
            holder(keys).update({keys[-1]: before[0]}) if before else holder(keys).pop(keys[-1])
    for keys in reversed(done.get("made", [])):
        if holder(keys).get(keys[-1]) in ({}, []):
            del holder(keys)[keys[-1]]


def _write(path: Path, data: bytes, record: dict[str, Any], report: list[str]) -> None:
    if not path.exists() or path.read_bytes() != data:
        report.append(f"{'updated' if path.exists() else 'wrote'} {paths.portable(str(path))}")
        record["folders"] += [str(folder) for folder in path.parents if not folder.exists()]
        files.write(path.resolve(), data, mode=0o755 if data.startswith(b"#!") else None)


def _dump(document: dict[str, Any]) -> str:
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"


def _layout(original: str, written: str) -> str:
    """The original's spacing and comments, for uninstalling. Its strings can be keys, so they are hashed."""
    return redact(
        _STRING.sub(lambda found: _mask(found[0]) if found[0] in written else found[0], original)
    )


def _mask(string: str) -> str:
    return f'"<{_hash(string.encode())[:12]}>"'


def _settings(path: Path, plan: Plan, record: dict[str, Any], report: list[str]) -> None:
    old, saved = files.read(path), record.get("settings", {})
    present = parse(path, old.text)
    document = json.loads(json.dumps(present))
    _subtract(document, saved)
    done = _add(document, plan)
    text = _dump(document)
    layout = saved.get("layout") if saved else _layout(old.text, text) if path.exists() else None
    if not plan.append and not plan.assign:
        _restore(path, saved, report)
        record.pop("settings", None)
        return
    if saved and _unordered(document) == _unordered(present):
        return  # Codex trusts a hook by its place in the file, so an unchanged one is not moved
    _write(path, old.encode(text), record, report)
    record["settings"] = done | {"path": str(path), "layout": layout}


def _unordered(value: Any) -> str:
    if isinstance(value, dict):
        return str(sorted((key, _unordered(item)) for key, item in value.items()))
    return str(sorted(map(_unordered, value))) if isinstance(value, list) else repr(value)


def _restore(path: Path, saved: dict[str, Any], report: list[str]) -> None:
    if not saved or not path.exists():
        return
    old = files.read(path)
    document = parse(path, old.text)
    _subtract(document, saved)
    strings = {_mask(string): string for string in _STRING.findall(old.text)}
    original = _STRING.sub(lambda found: strings.get(found[0], found[0]), saved["layout"] or "")
    unchanged = False
    with suppress(DaybookError):
        unchanged = document == parse(path, original)
    if unchanged and saved["layout"] is None:
        path.unlink()
    else:
        files.write(path.resolve(), old.encode(original if unchanged else _dump(document)))
    report.append(f"took our entries out of {paths.portable(str(path))}")


def _remove_files(record: dict[str, Any], keep: set[str], report: list[str]) -> None:
    for name in sorted(record["files"].keys() - keep):
        path, digest = Path(name), record["files"].pop(name)
        if path.is_file():
            ours = _hash(path.read_bytes()) == digest
            report.append(
                f"removed {paths.portable(name)}"
                if ours
                else f"kept {paths.portable(name)}, which was edited"
            )
            if ours:
                path.unlink()


def apply(plan: Plan, record: dict[str, Any], report: list[str]) -> None:
    """Bring the files to the plan, noting each change in `record` as it is made."""
    record.setdefault("files", {})
    record.setdefault("folders", [])
    if plan.settings:
        _settings(plan.settings, plan, record, report)
    _remove_files(record, {str(path) for path in plan.files}, report)
    for path, text in plan.files.items():
        if path.exists() and _hash(path.read_bytes()) not in (
            record["files"].get(str(path)),
            _hash(text.encode()),
        ):
            report.append(
                f"kept {paths.portable(str(path))}, which is not as daybook wrote it. Remove it to get ours"
            )
        else:
            _write(path, text.encode(), record, report)
            record["files"][str(path)] = _hash(text.encode())
    if plan.exclude:
        path, lines = plan.exclude
        if new := [line for line in lines if line not in files.read(path).text.split("\n")]:
            files.append_lines(path, new)
            record["exclude"] = [str(path), record.get("exclude", ["", []])[1] + new]


def undo(record: dict[str, Any], report: list[str]) -> None:
    if saved := record.get("settings"):
        _restore(Path(saved["path"]), saved, report)
    _remove_files(record, set(), report)
    if record.get("exclude") and (path := Path(record["exclude"][0])).exists():
        old = files.read(path)
        files.write(
            path,
            old.encode(
                "\n".join(line for line in old.text.split("\n") if line not in record["exclude"][1])
            ),
        )
    for folder in sorted(record["folders"], key=len, reverse=True):
        with suppress(OSError):  # it stays if anything else is in it
            Path(folder).rmdir()
