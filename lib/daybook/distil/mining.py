"""`skills mine`: from the transcript copies to candidates."""

import re

from daybook import llm
from daybook.common.text import one_line
from daybook.distil import candidates, workflows
from daybook.distil.candidates import Candidate
from daybook.distil.workflows import Workflow
from daybook.store import copies
from daybook.store.store import Store

_MOST = 30


def _name(workflow: Workflow, taken: set[str]) -> str:
    words = [
        w
        for step in workflow.steps
        for w in re.findall(r"[a-z0-9]+", re.sub(r"\S*/|\.\w+", "", step).lower())
    ]
    base = (
        "-".join(word for word in dict.fromkeys(words) if word != "run")[:56].strip("-")
        or "workflow"
    )
    return next(
        name for name in (base, *(f"{base}-{n}" for n in range(2, 999))) if name not in taken
    )


def _same_workflow(workflow: Workflow, candidate: Candidate) -> bool:
    """A step more or less does not make a rejected workflow a new one."""
    new, old = set(workflow.steps), set(candidate.meta.get("steps", []))
    return len(new & old) > len(new | old) / 2


def _wording(
    store: Store, commands: list[str], prompts: list[str], notices: list[str]
) -> dict[str, str]:
    """A model may supply two sentences of prose. It has no way to touch the steps."""
    if not llm.configured(store.settings):
        return {}
    given = "\n".join(
        ["Commands:", *commands, "", "Requests:", *(one_line(text, 300) for text in prompts[-8:])]
    )
    try:
        answer = llm.ask(store.settings, "skill", given)
    except llm.LlmError as error:
        notices.append(f"kept the plain wording: {error}")
        return {}
    found = dict(re.findall(r"(?m)^(description|purpose): (.{1,400})$", answer))
    prose = " ".join(found.values())
    if re.search(r"[`<>|$]|://|(?:^|\s)(?:-{1,2}\w|\.?/)|&&", prose) or llm.invented(
        prose, "\n".join(commands)
    ):
        notices.append("kept the plain wording: the model's named a command or a fact of its own")
        return {}
    return found


def _text(name: str, workflow: Workflow, wording: dict[str, str]) -> tuple[str, str]:
    commands, parameters = workflows.template(workflow)
    *first, last = (step.replace(":post", " (sending)") for step in workflow.steps)
    plain = f"Runs {', '.join(first)} and {last}, as this project does. Use when about to run any of these."
    description = wording.get("description") or plain
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", " ".join(commands)))])
    lines = [
        f"# {name}",
        "",
        wording.get("purpose") or "Run these in order, and stop at the first that fails.",
    ]
    lines += ["", f"{fence}sh", *commands, fence]
    if parameters:
        lines += ["", "## Parameters", ""]
        for label, values in parameters.items():
            examples = [
                one_line(value, 70).replace("`", "'") for value in dict.fromkeys(values) if value
            ][-3:]
            lines.append(f"- `<{label}>`, such as {', '.join(f'`{value}`' for value in examples)}")
    entries = [found[0].entry for found in workflow.runs.values()]
    lines += [
        "",
        "## Evidence",
        "",
        f"These steps succeeded in this order in {len(entries)} conversations.",
    ]
    lines.append(f"`daybook transcript ID` shows one: {', '.join(entries[-5:])}.")
    return candidates.compose(name, description, "\n".join(lines)), description


def mine(store: Store, notices: list[str], least: int | None = None) -> list[Candidate]:
    """Returns the candidates that are new or revised."""
    conversations = {}
    prompts: dict[str, str] = {}
    for file in copies.names(store):
        turns = copies.read(store, file)
        prompts |= {turn["id"]: turn["prompt"][:300] for turn in turns}
        if turns:
            conversations[f"{turns[0]['at']} {file}"] = [
                run for turn in turns for run in workflows.runs(turn)
            ]
    known = candidates.every(store, notices)
    changed: list[Candidate] = []
    found = workflows.find(
        dict(sorted(conversations.items())), least or store.settings.skills.min_conversations
    )
    for workflow in found[:_MOST]:
        related = [item for item in known if _same_workflow(workflow, item)]
        if any(
            item.state == "rejected" or item.name in (done.name for done in changed)
            for item in related
        ):
            continue
        old = max(
            related, key=lambda item: item.meta["steps"] == list(workflow.steps), default=None
        )
        if (
            old
            and old.meta["steps"] != list(workflow.steps)
            and len(workflow.runs) < old.meta.get("occurrences", 0)
        ):
            continue  # a rarer variant does not displace it
        entries = list(dict.fromkeys(run.entry for runs in workflow.runs.values() for run in runs))
        commands = workflows.template(workflow)[0]
        meta: dict[str, object] = {"occurrences": len(workflow.runs), "sources": entries}
        # More evidence alone is no revision, and text that someone has changed is theirs.
        if old and (
            old.meta.get("commands") == commands
            or not candidates.same(old.meta.get("mined_hash"), old.text)
        ):
            candidates.save(store, old.name, old.text, meta, "Add evidence to")
            continue
        name = old.name if old else _name(workflow, {item.name for item in known + changed})
        text, description = _text(
            name,
            workflow,
            _wording(store, commands, [prompts[entry] for entry in entries], notices),
        )
        meta |= {
            "description": description,
            "reason": f"recurred in {len(workflow.runs)} conversations",
        }
        meta |= {
            "steps": list(workflow.steps),
            "commands": commands,
            "mined_hash": candidates.content_hash(text),
        }
        changed.append(candidates.save(store, name, text, meta, "Revise" if old else "Mine"))
    return changed
