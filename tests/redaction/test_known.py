"""A value that was recognised once stays masked, and is never kept in the clear."""

import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote, quote_plus

import pytest

from daybook.redaction import MARK, PRIVATE, Redactor, redact

pytestmark = pytest.mark.quick

VALUE = "Vt7q!Lm/29 xKd4é"
PLAIN = "Hs3nWp81zRc6"


def taught(text):
    redactor = Redactor()
    redactor.learn(text)
    return redactor


def in_a_later_process(redactor):
    return Redactor(redactor.fingerprints())


def test_a_value_is_masked_at_its_other_places_in_one_text():
    assert redact(f"Tried {PLAIN}.\nDB_PASSWORD={PLAIN}") == f"Tried {MARK}.\nDB_PASSWORD={MARK}"


@pytest.mark.parametrize("later", [False, True])
@pytest.mark.parametrize("form", [VALUE, quote(VALUE), quote(VALUE, safe=""), quote_plus(VALUE)])
def test_a_value_is_masked_inside_a_word_and_encoded(form, later):
    redactor = taught(f'password = "{VALUE}"')
    if later:
        redactor = in_a_later_process(redactor)
    assert redactor.mask(f"密%20x{form}y%21") == f"密%20x{MARK}y%21"


def test_the_order_of_texts_does_not_matter():
    redactor = Redactor()
    results = [redactor.redact(text) for text in (f"Noted {PLAIN}.", f"token: {PLAIN}")]
    assert [redactor.mask(text) for text in results] == [f"Noted {MARK}.", f"token: {MARK}"]
    assert redactor.learned == [PLAIN]


@pytest.mark.parametrize("text", ["password: postgres", "DB_PASSWORD=test", "PWD=/home/x"])
def test_ordinary_words_are_not_masked_everywhere(text):
    redactor = taught(text)
    redactor.learn_surroundings({"DB_PASSWORD": "postgres", "PWD": "/home/x/shop2"}, [])
    sentence = "The postgres test runs in /home/x/shop2."
    assert redactor.redact(sentence) == sentence


def test_a_private_span_and_its_code_like_words_are_masked():
    first = taught("<private>the door is Walnut-7741</private> <private>4821</private>")
    for redactor in (first, in_a_later_process(first)):
        assert redactor.mask("Walnut-7741, 4821, door") == f"{PRIVATE}, {PRIVATE}, door"


def test_a_value_that_is_part_of_a_mark_leaves_the_mark_whole():
    assert redact("<private>private</private> [REDACTED]") == f"{PRIVATE} {MARK}"


def test_fingerprints_are_salted_and_carried_on():
    first = taught(f"token: {PLAIN}")
    assert first.fingerprints() != taught(f"token: {PLAIN}").fingerprints()
    assert PLAIN not in "".join(first.fingerprints())
    second = Redactor(["damaged", *first.fingerprints()])
    second.learn("password: Jb5yFe60uNa2")
    assert in_a_later_process(second).mask(f"{PLAIN} Jb5yFe60uNa2") == f"{MARK} {MARK}"


def test_many_values_are_all_masked_and_the_newest_fingerprinted():
    values = [f"Hs3nWp{number:04}zRc6" for number in range(500)]
    redactor = taught("\n".join(f"TOKEN={value}" for value in values))
    assert redactor.mask("".join(values)) == MARK * len(values)
    assert len(redactor.fingerprints()) == 128
    assert in_a_later_process(redactor).mask(values[-1]) == MARK


def test_the_environment_is_learned_but_not_fingerprinted():
    redactor = Redactor()
    environ = {
        "SHOP_TOKEN": PLAIN,
        "DATABASE_URL": "pg://app:Tr33house@db/x",
        "BUILD": "Jb5yFe60uNa2",
    }
    redactor.learn_surroundings(environ, [])
    assert redactor.learned == [PLAIN, "Tr33house"]
    assert redactor.redact(f"It is {PLAIN}") == f"It is {MARK}"
    assert redactor.fingerprints() == []


@pytest.mark.parametrize("name", [".env", ".env.local", "prod.env"])
@pytest.mark.parametrize("line", ["DB_PASS={}", 'export DB_PASS="{}"', "DB_PASS = {} # live"])
def test_an_env_file_is_learned(tmp_path, name, line):
    (tmp_path / name).write_bytes(f"\ufeff{line.format(PLAIN)}\r\nPORT=8080\r\n".encode())
    redactor = Redactor()
    redactor.learn_surroundings({}, [tmp_path, tmp_path / "missing"])
    assert redactor.learned == [PLAIN]


def test_other_env_files_are_passed_over(tmp_path):
    line = f"DB_PASSWORD={PLAIN}\n"
    for name in (".env.example", "sample.env", ".env.local.template"):
        (tmp_path / name).write_text(line)
    (tmp_path / ".env.wide").write_text(line, encoding="utf-16")
    (tmp_path / ".env.huge").write_text(line + "#" * 300_000)
    (tmp_path / ".env").mkdir()
    os.mkfifo(tmp_path / "pipe.env")
    redactor = Redactor()
    redactor.learn_surroundings({}, [tmp_path])
    assert redactor.learned == []


def test_an_ordinary_text_and_environment_compile_no_pattern(tmp_path):
    code = (
        "from daybook.redaction import Redactor, redact, spans;"
        "shell = {'PWD': '/srv/shop', 'XDG_SESSION_TYPE': 'tty', 'LS_COLORS': 'di=01;34:' * 9};"
        "Redactor().learn_surroundings(shell, []);"
        "redact('Rename the walnut job and run it again.');"
        "print(spans.compiled.cache_info().currsize)"
    )
    environ = {"HOME": str(tmp_path), "PYTHONPATH": str(Path(__file__).parents[2] / "lib")}
    assert subprocess.check_output([sys.executable, "-SBc", code], env=environ).strip() == b"0"


@pytest.mark.parametrize(
    ("span", "said", "kept"),
    [
        ("Jane Quill", "Dear Ms Quill, of the Quills", "Dear Ms [private], of the [private]s"),
        ("Ann Wu", "Annual pay for Ann, and Wu's", "Annual pay for [private], and [private]'s"),
        ("she has lymphoma", "Lymphoma is why she left", "[private] is why she left"),
        ("王伟", "请告诉王伟", "请告诉[private]"),
        ("flat 4821", "No. 4821, port 48210", "No. [private], port 48210"),
    ],
)
def test_a_part_of_a_private_span_is_masked_where_it_is_a_word(span, said, kept):
    first = taught(f"Write to <private>{span}</private>")
    for redactor in (first, in_a_later_process(first)):
        assert redactor.mask(said) == kept
