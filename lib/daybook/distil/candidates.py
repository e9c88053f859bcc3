"""skill-candidates/: a git repository of skills that no host reads. Every change is a commit."""

import hashlib
import json
import re
from datetime import datetime
from typing import Any, NamedTuple

from daybook.capture import shell
from daybook.common import files, limits
from daybook.common.records import read_table
from daybook.common.text import one_line
from daybook.errors import DaybookError, UsageError
from daybook.store import copies, history
from daybook.store.history import History
from daybook.store.redact import redact
from daybook.store.store import Store

FOLDER = "skill-candidates"
_KEYS = {"name", "description", "license", "allowed-tools", "metadata", "compatibility"}


def content_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def same(recorded: object, text: str) -> bool:
    """Whether a hash in meta.json is this text's. MemSearch shortens its hashes."""
    return bool(recorded) and content_hash(text).startswith(str(recorded).removeprefix("sha256:"))


class Candidate(NamedTuple):
    name: str
    text: str
    meta: dict[str, Any]

    @property
    def state(self) -> str:
        status = str(self.meta.get("status", "candidate"))
        return (
            "update pending"
            if status == "installed" and not same(self.meta.get("installed_hash"), self.text)
            else status
        )

    def summary(self) -> dict[str, Any]:
        return (
            {"sources": [], "description": "", "occurrences": None}
            | self.meta
            | {"name": self.name, "state": self.state}
        )


def check_name(name: str) -> str:
    if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name) or len(name) > 64:
        raise UsageError(
            f"{name!r} is not a skill name. Use up to 64 of a-z, 0-9 and single hyphens, as in deploy-staging"
        )
    return name


def validate(name: str, text: str) -> None:
    """Hold a SKILL.md to the Agent Skills rules."""
    import frontmatter
    import yaml

    if len(text) > limits.SKILL or text.count("\n") > 500:
        raise UsageError(
            f"the skill is over 500 lines or {limits.SKILL:,} characters. Keep only the steps"
        )
    try:
        fields, body = frontmatter.parse(text)
    except yaml.YAMLError as error:
        raise UsageError(
            f"the front matter of {name} is not valid YAML: {one_line(str(error), 120)}"
        ) from None
    description = fields.get("description")
    if fields.get("name") != check_name(name) or fields.keys() - _KEYS:
        raise UsageError(
            f"the front matter must have `name: {name}`, and no keys but {', '.join(sorted(_KEYS))}"
        )
    if (
        not isinstance(description, str)
        or not 0 < len(description) <= 1024
        or re.search("[<>]", description)
    ):
        raise UsageError(
            "a skill's description must have 1 to 1,024 characters, and no angle brackets"
        )
    if not body.strip():
        raise UsageError("the skill's body is empty. Give its steps")


def compose(name: str, description: str, body: str) -> str:
    import frontmatter

    post = frontmatter.Post(
        redact(body).strip(), name=name, description=" ".join(redact(description).split())
    )
    text = str(frontmatter.dumps(post, sort_keys=False, width=2000)) + "\n"
    validate(name, text)
    return text


def repository(store: Store) -> History:
    return History(store.folder.path(FOLDER))


def find(store: Store, name: str) -> Candidate | None:
    text = files.read(
        store.folder.path(f"{FOLDER}/{check_name(name)}/SKILL.md"), 4 * limits.SKILL
    ).text
    meta = read_table(store.folder.path(f"{FOLDER}/{name}/meta.json"))
    for key in meta.keys() & {
        "sources",
        "steps",
        "installed_paths",
        "installed_hashes",
    }:  # it may be anyone's
        meta[key] = [str(item) for item in meta[key]] if isinstance(meta[key], list) else []
    return Candidate(name, text, meta) if text else None


def get(store: Store, name: str) -> Candidate:
    if not (candidate := find(store, name)):
        raise DaybookError(f"there is no candidate {name!r}. `daybook skills list` shows them")
    return candidate


def every(store: Store, notices: list[str]) -> list[Candidate]:
    found = []
    for path in sorted(store.folder.path(FOLDER).glob("*/SKILL.md")):
        try:
            found.append(get(store, path.parent.name))
        except DaybookError as error:
            notices.append(f"skipped {path.parent.name}: {error}")
    return found


def save(store: Store, name: str, text: str, meta: dict[str, Any], message: str) -> Candidate:
    """Write a candidate and commit it. `meta` is laid over what it has."""
    with store.writing():
        old = find(store, name)
        if any(store.folder.path(FOLDER).glob("*/SKILL.md")):
            repository(store).commit("Edit by hand")
        now = datetime.now().astimezone().isoformat(timespec="seconds")
        blank = {
            "name": name,
            "status": "candidate",
            "sources": [],
            "installed_paths": [],
            "created_at": now,
        }
        meta = blank | (old.meta if old else {}) | meta | {"content_hash": content_hash(text)}
        if not old or (old.text, old.meta) != (text, meta):
            meta["updated_at"] = now
            # The record first: a candidate exists only once its SKILL.md does.
            files.write(
                store.folder.path(f"{FOLDER}/{name}/meta.json"),
                json.dumps(meta, indent=2, ensure_ascii=False).encode() + b"\n",
            )
            files.write(store.folder.path(f"{FOLDER}/{name}/SKILL.md"), text.encode())
            repository(store).commit(f"{message} {name}")
    return Candidate(name, text, meta)


def _evidence(store: Store, body: str) -> tuple[list[str], list[str]]:
    """The entries in which the body's commands ran, and the commands that no transcript shows."""
    blocks = re.findall(r"(?ms)^ *```(?:sh|bash|shell|zsh|console)? *\n(.*?)^ *```", body)
    inline = re.findall(r"(?m)^ *(?:\d+\.|[-*]) [^`\n]*`((?:\./|[a-z][\w-]* )[^`\n]+)`", body)
    wanted = [
        part
        for text in blocks + inline
        for part in shell.split(text.replace("\\\n", " "))
        if not shell.only_looks(part)
    ]
    ran = [
        (turn["id"], " ".join(step["text"].replace("\\\n", " ").split()))
        for name in copies.names(store)
        for turn in copies.read(store, name)
        for step in turn["steps"]
        if step["kind"] == "run" and not step.get("failed")
    ]
    entries, unseen = [], []
    for command in dict.fromkeys(wanted):
        pieces = [
            piece.strip()
            for piece in re.split(r"<[\w-]+>", " ".join(command.removeprefix("$ ").split()))
        ]
        found = [entry for entry, text in ran if all(piece in text for piece in pieces)]
        entries += found[-3:]
        unseen += [] if found else [command]
    return list(dict.fromkeys(entries)), unseen


def add(store: Store, name: str, description: str, body: str, notices: list[str]) -> Candidate:
    import frontmatter

    if frontmatter.checks(body) and re.match(r"---\s*\n(?:name|description):", body):
        body = body.split("\n---", 1)[-1]  # a whole SKILL.md was given
    compose(check_name(name), description, body)
    entries, unseen = _evidence(store, redact(body))
    if unseen:
        listed = "\n".join(f"    {one_line(command, 200)}" for command in unseen)
        body = f"{body.rstrip()}\n\n## Unverified\n\nNo captured conversation shows these commands succeeding:\n\n{listed}"
        notices.append(
            f"marked as unverified, because no transcript shows it: {one_line('; '.join(unseen), 200)}"
        )
    old = find(store, name)
    meta = {
        "description": " ".join(redact(description).split()),
        "sources": entries,
        "reason": "added on request",
    }
    meta |= {"status": "candidate"} if old and old.state == "rejected" else {}
    return save(store, name, compose(name, description, body), meta, "Revise" if old else "Add")


def reject(store: Store, name: str) -> Candidate:
    """It stays in the repository, so that mining knows not to propose it again."""
    return save(store, name, get(store, name).text, {"status": "rejected"}, "Reject")


def _earlier(store: Store, candidate: Candidate, revision: str | None) -> str:
    repo, path = repository(store), f"{candidate.name}/SKILL.md"
    if revision:
        return repo.text(revision, path)
    return next(
        (text for r in repo.log(path) if (text := repo.text(r.commit, path)) != candidate.text), ""
    )


def diff(store: Store, name: str, revision: str | None = None) -> str:
    """Against a revision; by default against the installed version if that is behind, else the one before."""
    candidate = get(store, name)
    if not revision and candidate.state == "update pending":
        repo, path = repository(store), f"{name}/SKILL.md"
        revision = next(
            (
                r.commit
                for r in repo.log(path)
                if same(candidate.meta.get("installed_hash"), repo.text(r.commit, path))
            ),
            None,
        )
    return history.diff(_earlier(store, candidate, revision), candidate.text, f"{name}/SKILL.md")


def revert(store: Store, name: str, revision: str | None = None) -> Candidate:
    import frontmatter

    if not (text := _earlier(store, get(store, name), revision)):
        raise DaybookError(
            f"{name} has no such earlier version. `daybook skills status {name}` lists its history"
        )
    validate(name, text)
    return save(
        store, name, text, {"description": frontmatter.parse(text)[0]["description"]}, "Revert"
    )
