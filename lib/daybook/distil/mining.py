"""`skills mine`: from the transcript copies to candidates."""

from typing import NamedTuple

from daybook.distil import candidates, runs, skill_file, templates, wording, workflows
from daybook.distil.candidates import Candidate
from daybook.distil.meta import REJECTED, Meta, content_hash, is_hash_of
from daybook.distil.runs import Run
from daybook.distil.workflows import Workflow
from daybook.store import copies
from daybook.store.store import Store

_MOST_WORKFLOWS = 30


class _Captured(NamedTuple):
    conversations: dict[str, list[Run]]  # oldest first
    prompts: dict[str, str]  # by entry id


def _captured(store: Store) -> _Captured:
    conversations = {}
    prompts: dict[str, str] = {}
    for file in copies.names(store):
        if turns := copies.read(store, file):
            found = [run for turn in turns for run in runs.of_turn(turn)]
            conversations[f"{turns[0].at} {file}"] = found
            prompts |= {turn.id: turn.prompt[: wording.PROMPT_LENGTH] for turn in turns}
    return _Captured(dict(sorted(conversations.items())), prompts)


def _is_same_workflow(workflow: Workflow, candidate: Candidate) -> bool:
    """A step more or less does not make a rejected workflow a new one."""
    new, old = set(workflow.steps), set(candidate.meta.steps)
    return len(new & old) > len(new | old) / 2


def _is_rarer_variant(workflow: Workflow, old: Candidate) -> bool:
    return old.meta.steps != workflow.steps and len(workflow.runs) < old.meta.occurrences


def _keeps_its_text(workflow: Workflow, old: Candidate) -> bool:
    """More evidence alone is no revision, and text that someone has changed is theirs."""
    has_same_commands = old.meta.commands == templates.of(workflow).commands
    return has_same_commands or not is_hash_of(old.meta.mined_hash, old.text)


def _with_evidence(meta: Meta, workflow: Workflow) -> Meta:
    entries = dict.fromkeys(run.entry for found in workflow.runs.values() for run in found)
    return meta._replace(occurrences=len(workflow.runs), sources=tuple(entries))


class _Miner:
    def __init__(self, store: Store, prompts: dict[str, str], notices: list[str]) -> None:
        self._store = store
        self._prompts = prompts
        self._notices = notices
        self._known = candidates.every(store, notices)
        self.changed: list[Candidate] = []

    def consider(self, workflow: Workflow) -> None:
        related = [old for old in self._known if _is_same_workflow(workflow, old)]
        done = {candidate.name for candidate in self.changed}
        if any(old.state == REJECTED or old.name in done for old in related):
            return
        if not related:
            taken = done | {old.name for old in self._known}
            self._write(wording.name(workflow, taken), Meta(), workflow, "Mine")
            return
        old = max(related, key=lambda old: old.meta.steps == workflow.steps)
        if _is_rarer_variant(workflow, old):
            return
        if _keeps_its_text(workflow, old):
            confirmed = old._replace(meta=_with_evidence(old.meta, workflow))
            candidates.save(self._store, confirmed, "Add evidence to")
        else:
            self._write(old.name, old.meta, workflow, "Revise")

    def _write(self, name: str, meta: Meta, workflow: Workflow, verb: str) -> None:
        meta = _with_evidence(meta, workflow)
        template = templates.of(workflow)
        prompts = [self._prompts[entry] for entry in meta.sources]
        plain = wording.plain_prose(workflow)
        prose = wording.reworded(self._store.settings, plain, template, prompts, self._notices)
        body = wording.body(name, prose.purpose, workflow, template)
        text = skill_file.compose(name, prose.description, body)
        meta = meta._replace(
            description=prose.description,
            reason=f"recurred in {len(workflow.runs)} conversations",
            steps=workflow.steps,
            commands=template.commands,
            mined_hash=content_hash(text),
        )
        self.changed.append(candidates.save(self._store, Candidate(name, text, meta), verb))


def mine(store: Store, notices: list[str]) -> list[Candidate]:
    """Returns the candidates that are new or revised."""
    conversations, prompts = _captured(store)
    miner = _Miner(store, prompts, notices)
    found = workflows.find(conversations, store.settings.skills.min_conversations)
    for workflow in found[:_MOST_WORKFLOWS]:
        miner.consider(workflow)
    return miner.changed
