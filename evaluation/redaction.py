"""Measure redaction: python -m evaluation.redaction [CODING_DIR]

The credentials are random text in each provider's shape, put together here so that the repository holds none.
"""

import random
import re
import string
import sys
import tarfile
import tempfile
from collections import Counter
from pathlib import Path

from daybook import hosts
from daybook.store.redact import MARK, plain, redact
from evaluation.report import table

_ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "h": "0123456789abcdef",
    "U": string.ascii_uppercase + "234567",
}
# {a40} stands for 40 letters and digits, {h32} for hex and {U16} for capitals. The last such part must disappear.
KINDS = {
    "OpenAI key": "sk-proj-{a80}",
    "Anthropic key": "sk-ant-api03-{a90}",
    "OpenRouter key": "sk-or-v1-{h64}",
    "Google API key": "AIza{a35}",
    "Google OAuth secret": "GOCSPX-{a28}",
    "Google access token": "ya29.{a90}",
    "AWS access key": "AKIA{U16}",
    "AWS secret key": "aws_secret_access_key = {a40}",
    "Azure storage key": "AccountName=shop;AccountKey={a86}==;EndpointSuffix=core.windows.net",
    "Azure signed URL": "https://shop.blob.core.windows.net/c?sv=2024&sig={a44}",
    "GitHub token": "ghp_{a36}",
    "GitHub fine-grained token": "github_pat_{a22}_{a59}",
    "GitLab token": "glpat-{a20}",
    "Slack token": "xoxb-1234567890-1234567890-{a24}",
    "Slack webhook": "https://hooks.slack.com/services/T0000/B0000/{a24}",
    "Discord webhook": "https://discord.com/api/webhooks/123456789/{a60}",
    "Telegram bot token": "123456789:AA{a33}",
    "Stripe key": "sk_live_{a24}",
    "Stripe webhook secret": "whsec_{a32}",
    "SendGrid key": "SG.{a22}.{a43}",
    "Mailgun key": "key-{h32}",
    "Twilio token": "TWILIO_AUTH_TOKEN={h32}",
    "npm token": "npm_{a36}",
    "PyPI token": "pypi-Ag{a90}",
    "Hugging Face token": "hf_{a34}",
    "Docker token": "dckr_pat_{a27}",
    "Docker login": '"auth": "{a40}"',
    "DigitalOcean token": "dop_v1_{h64}",
    "Shopify token": "shpat_{h32}",
    "Vault token": "hvs.{a90}",
    "Databricks token": "dapi{h32}",
    "JSON Web Token": "eyJ{a30}.eyJ{a60}.{a43}",
    "private key": "-----BEGIN OPENSSH PRIVATE" + " KEY-----\n{a70}\n-----END OPENSSH PRIVATE KEY-----",
    "bearer header": "curl -H 'Authorization: Bearer {a32}'",
    "basic header": "Authorization: Basic {a28}",
    "password in a URL": "postgres://shop:{a14}@db:5432/shop",
    "password in a variable": "export DB_PASSWORD={a12}",
    "password in YAML": "  password: {a12}",
    "password in JSON": '"client_secret": "{a30}",',
    "password in code": "connect(password='{a10}')",
    "password in a subscript": 'os.environ["DB_PASSWORD"] = "{a12}"',
    "key with a type": 'const apiKey: string = "{a32}"',
    "key with a suffix": "API_KEY_2={a24}",
    "other key in a variable": "AZURE_OPENAI_KEY={h32}",
    "password with symbols": 'password = "${a9}!x"',
    "key after a label": "**API key:** {a32}",
    "token in a URL": "https://{h40}@github.com/shop/shop.git",
    "password in a flag": "mysql -u root -p{a12} shop",
    "password for curl": "curl -u shop:{a12} https://example.com",
}
_CONTEXTS = ("{}", "The key is {} and it works.", "output:\n{}\ndone")


def example(kind: str, chance: random.Random) -> tuple[str, str]:
    """A text with a credential of this kind, and the secret part."""
    parts: list[str] = []

    def fill(found: re.Match[str]) -> str:
        parts.append("".join(chance.choices(_ALPHABETS[found[1]], k=int(found[2]))))
        return parts[-1]

    return re.sub(r"\{([ahU])(\d+)\}", fill, KINDS[kind]), parts[-1]


def caught(kind: str, trials: int) -> int:
    chance = random.Random(kind)
    examples = [(context, *example(kind, chance)) for _ in range(trials) for context in _CONTEXTS]
    return sum(secret not in redact(context.format(text)) for context, text, secret in examples)


def false_positives(folder: Path) -> None:
    counts: Counter[str] = Counter()
    changed = set()
    for path in folder.rglob("*.jsonl"):
        for conversation in hosts.conversations(path) or []:
            for turn in hosts.get(conversation.host).turns(conversation):
                for text in map(
                    plain, [turn.prompt, *(part for step in turn.steps for part in (step.text, step.output))]
                ):
                    after = redact(text)
                    counts.update(characters=len(text), redactions=after.count(MARK) - text.count(MARK))
                    changed |= set(after.splitlines()) - set(text.splitlines())
                    for name, shape in (
                        ("commit hashes", r"\b[0-9a-f]{7,40}\b"),
                        ("UUIDs", r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"),
                    ):
                        before = len(re.findall(shape, text))
                        counts.update({name: before, f"{name} lost": before - len(re.findall(shape, after))})
    table("Real conversations", list(counts), [[f"{count:,}" for count in counts.values()]])
    print(
        "\nEach distinct line that changed:",
        *(line[max(line.find(MARK) - 70, 0) :][:140] for line in sorted(changed)),
        sep="\n",
    )


def main() -> None:
    results = {kind: caught(kind, 100) for kind in KINDS}
    missed = ", ".join(f"{kind} ({300 - count})" for kind, count in results.items() if count < 300)
    table(
        "Credentials",
        ["Kinds", "Examples", "Removed", "Missed"],
        [[len(KINDS), 300 * len(KINDS), sum(results.values()), missed]],
    )
    for folder in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as unpacked, tarfile.open(Path(folder) / "sessions.tar.xz") as archive:
            archive.extractall(unpacked, filter="data")
            false_positives(Path(unpacked))


if __name__ == "__main__":
    main()
