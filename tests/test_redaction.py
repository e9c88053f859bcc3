import random

import pytest

from daybook.store.redact import redact
from evaluation import redaction


@pytest.mark.parametrize("kind", redaction.KINDS)
def test_a_credential_is_removed(kind):
    chance = random.Random(kind)
    for _ in range(10):
        text, secret = redaction.example(kind, chance)
        assert secret not in redact(f"output:\n{text}\ndone")


@pytest.mark.parametrize(
    "text",
    [
        "commit 9ac41fe0b7d3c2a19ac41fe0b7d3c2a19ac41fe0",
        "session 88dac720-e86f-44c2-a771-11c76e58008d",
        "token = get_token(user)",
        "password: string;",
        "api_key = os.environ['API_KEY']",
        'PASSWORD="$DB_PASSWORD"',
        "if token == expected:",
        "max_tokens: 4096",
        "--- PASS: TestCart (0.01s)",
        'CACHE_KEY = "user:v2"',
        "SSH_PRIVATE_KEY=/home/dev/.ssh/id_ed25519",
        "token = *request.Token",
        "https://example.com:8080/path@v2",
        "git clone git@github.com:shop/shop.git",
        "the task-management-system-overview page",
    ],
)
def test_ordinary_text_survives(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a <private>b</private> c", "a [private] c"),
        ("a <PRIVATE>b <private>c</private> d</private> e", "a [private] e"),
        ("a <private>never closed\nb", "a [private]"),
    ],
)
def test_private_spans(text, kept):
    assert redact(text) == kept
