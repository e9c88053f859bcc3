"""What is removed and what is kept. The notation is that of evaluation/redaction.py."""

import json
import random
from pathlib import Path

import pytest

from daybook.redaction import MARK, Redactor, formats, names, redact
from daybook.redaction.cues import Cues
from evaluation.redaction import HOSTILE, SETS, hostile, is_right, load, sample

pytestmark = pytest.mark.quick

LINES = Path(__file__).with_name("cases.jsonl").read_text("utf-8").splitlines()
CASES = [json.loads(line)["text"] for line in LINES]
SECRETS = [text for text in CASES if "⟦" in text]
LOOK_ALIKES = [text for text in CASES if "⟦" not in text]
TOKENS = ["ghp_{a36}", "glpat-{a20}", "xoxb-{d12}-{a24}", "AKIA{U16}", "eyJ{a30}.eyJ{a60}.{a43}"]


@pytest.mark.parametrize("template", SECRETS)
def test_a_secret_is_removed_and_the_lines_around_it_stay(template):
    case = sample("", template)
    result = redact(f"Some output\n{case.text}\n\nThat is all.")
    assert is_right(case, result), result
    assert result.startswith("Some output\n")
    assert result.endswith("\n\nThat is all.")


@pytest.mark.parametrize("template", LOOK_ALIKES)
def test_a_look_alike_is_kept(template):
    text = sample("", template).text
    assert redact(text) == text


@pytest.mark.parametrize("before", ["-", "+", "_", "=", "%20", "\\n", "是"])
@pytest.mark.parametrize("token", TOKENS)
def test_a_token_is_removed_after_any_sign(before, token):
    assert redact(before + sample("", token).text) == before + MARK


def test_only_the_value_goes():
    text = 'login refused for "app" with password "Vt7q!Lm29xKd4" on db1'
    assert redact(text) == f'login refused for "app" with password "{MARK}" on db1'


def test_the_development_set_meets_the_targets():
    cases = load(SETS / "development.jsonl")
    caught = [is_right(case, redact(case.text)) for case in cases if case.secrets]
    kept = [is_right(case, redact(case.text)) for case in cases if not case.secrets]
    assert sum(caught) >= 0.95 * len(caught) > 0
    assert sum(kept) >= 0.97 * len(kept) > 0


def test_the_measure_notices_a_partial_leak():
    case = sample("", "token=⟦{a20}⟧")
    assert not is_right(case, f"token={MARK}{case.text[-6:]}")
    assert is_right(case, f"token={MARK}{case.text[-5:]}")


def test_a_second_run_changes_nothing():
    chance = random.Random(0)
    texts = [sample("", template).text for template in SECRETS + LOOK_ALIKES]
    texts += ["<private>", "</private>", MARK, "`", '"']
    for _ in range(1000):
        pieces = [text[chance.choice([0, 0, 5]) :] for text in chance.sample(texts, 3)]
        once = redact(chance.choice(["", " ", "\n"]).join(pieces))
        assert redact(once) == once


@pytest.mark.parametrize("name", HOSTILE)
def test_a_hostile_text_does_not_hide_a_secret(name):
    case = sample("", "DB_PASSWORD=⟦{a14}⟧")
    assert is_right(case, redact(f"{case.text}\n{hostile(HOSTILE[name], 2000)}\n{case.text}"))


def test_a_text_crowded_with_names_loses_its_values_and_keeps_its_anchors():
    anchor = "<!-- session:88dac720 turn:msg01AbCdEf -->"
    crowd = "the password field, " * 2000
    result = redact(f"{anchor}\n{crowd}\ntoken: walnut\nthe password is Summer2024! today")
    assert result == f"{anchor}\n{crowd}\ntoken: {MARK}\nthe password is {MARK} today"


def test_a_long_log_of_passed_tests_is_not_crowded():
    log = "".join(f"tests/test_s3.py::test_upload{number} PASSED\n" for number in range(5000))
    assert redact(log) == log


def test_cues_are_found_as_a_plain_search_finds_them():
    wanted = names.CUES | formats.CUES
    cues = Cues(wanted)
    for text in CASES * 2:  # the second time, every word is remembered
        lower = text.lower()
        assert cues.present(lower) == {cue for cue in wanted if cue in lower}


def test_a_journal_keeps_its_anchors_even_if_a_cookie_repeats_one():
    session = "88dac720-e86f-44c2-a771-11c76e58008d"
    head = f"### 10:00\n<!-- session:{session} turn:t1 -->\n<!-- id:9ac41fe0b7d3 -->\n"
    result = redact(f"{head}- User: [private] Cookie: session={session}")
    assert result == f"{head}- User: [private] Cookie: session={MARK}"


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a <private>b</private> c", "a [private] c"),
        ("a <PRIVATE>b <private>c</private> d</private> e", "a [private] e"),
        ("a <private>never closed\nb", "a [private]"),
        ("a <private>b <private>c</private> d", "a [private]"),
        ("my code is <private> 7741 at the gate", "my code is [private]"),
        ("log in with <private> walnut", "log in with [private]"),
        ("run `login <private>walnut</private>` now", "run `login [private]` now"),
        (
            "the <private> tag hides <private>walnut</private>.",
            "the <private> tag hides [private].",
        ),
        ("a <private>b `</private>` c</private> d", "a [private] d"),
    ],
)
def test_private_spans(text, kept):
    assert redact(text) == kept


@pytest.mark.parametrize(
    "text",
    [
        "How does the `<private>` tag work? Also rename the walnut job.",
        "How does the <private> tag work? Also rename the walnut job.",
        "How does <private> work? Also rename the walnut job.",
        "Put it between `<private>` and `</private>`, then rename the job.",
        "Use <private>...</private> for that.",
        "An unclosed <private> span runs to the end.",
        'if "<private>" in text: drop(text)',
    ],
)
def test_a_mention_of_the_tag_keeps_the_rest(text):
    assert redact(text) == text


def test_a_word_made_for_a_password_policy_needs_no_name():
    assert redact("try Maple!Leaf8 on the router") == f"try {MARK} on the router"


@pytest.mark.parametrize("word", ["Sheet1!A12", "Outer$Inner2", "User@6d06d69c", "Acme#1234"])
def test_a_notation_with_symbols_stays(word):
    assert redact(f"see {word} there") == f"see {word} there"


def test_a_repeated_text_teaches_each_conversation_its_secret():
    for _ in range(2):
        redactor = Redactor()
        redactor.learn("password=Vt7qLm29xKd4")
        assert redactor.mask("Vt7qLm29xKd4") == MARK
