"""One view says what is in force, so all that speaks agrees."""

import pytest
from talks import Talk
from written import fact

from daybook.index import refresh
from daybook.index.timeline import Timeline
from daybook.notes import learning
from daybook.store import proposed
from daybook.store.finding import RULE

RULE_SAID = "Never reformat the quokka table in src/cart.py"


def speakers(project):
    """Whether each of them tells the rule."""
    edit = {"tool_name": "Edit", "tool_input": {"file_path": str(project.path / "src/cart.py")}}
    learning.run(project.store, [])
    said = {
        "wake-up": project.memory.wake_up(),
        "brief": project.memory.resume()["text"],
        "log": str(project.memory.log()),
        "prompt": project.chat().recall("please reformat the quokka table"),
        "edit": project.chat().context("tool", hook_event_name="PreToolUse", **edit),
        "notes": str(proposed.every(project.store)),
    }
    return {name: "quokka" in text for name, text in said.items()}


def rewind(project, name):
    path = project.root / "memory/2026-03-02.md"
    path.write_text(path.read_text().replace(f"id:{name}", f"id:{name} rewound:yes"))


@pytest.mark.parametrize(
    "end",
    [
        rewind,
        lambda project, name: project.memory.forget(name),
        lambda project, name: fact(project, "Formatting is free.", replaces=name),
    ],
)
def test_what_has_ended_is_told_by_nothing(project, monkeypatch, end):
    monkeypatch.setenv("DAYBOOK_EMBEDDING_PROVIDER", "none")
    name = Talk(project, "one", branch="main").turn(RULE_SAID)
    assert all(speakers(project).values())
    end(project, name)
    assert not any(speakers(project).values())


def test_findings_are_the_same_in_an_index_that_grew_and_in_a_new_one(project):
    def rules():
        return refresh.using(project.store, [], lambda index: Timeline(index).of_kind(RULE))

    talk = Talk(project, "one")
    for text in ("Use tabs, not spaces", "Thanks", RULE_SAID):
        talk.turn(text)
        grown = rules()
    (project.root / refresh.FILE).unlink()
    assert [each.finding.text for each in grown] == ["Use tabs, not spaces", RULE_SAID]
    assert rules() == grown
