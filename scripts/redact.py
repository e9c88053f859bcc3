"""Show the secrets that a store still holds, and remove them everywhere.

A store may be from before today's redaction, or have notes written by hand. Without a terminal
and without --yes, this only shows them.
"""

from contextlib import suppress

from _boot import cli

from daybook.erase import redacting, secrets
from daybook.erase.secrets import Survey
from daybook.store import page
from daybook.store.store import Store


def _show(
    arguments: cli.Arguments, survey: Survey, text: str, remains: list[str], removed: bool
) -> None:
    if remains:
        text = "\n".join([text, "What remains:", *(f"- {line}" for line in remains)])
    findings = [finding._asdict() for finding in survey.findings]
    cli.show(arguments, {"findings": findings, "removed": removed, "remains": remains}, text)


def main(argv: list[str]) -> None:
    parser = cli.parser("redact", __doc__)
    cli.add_yes(parser)
    arguments = parser.parse_args(argv)
    store = Store(arguments.project)
    store.open()
    survey = secrets.survey(store)
    cli.tell(store.notices.take())
    if not survey.findings:
        with suppress(OSError):  # it may have a secret that was since deleted by hand
            page.remove(store)
        _show(arguments, survey, "Found no secret in the store.", survey.unreachable, False)
        return
    if not arguments.yes and not cli.has_terminal():
        hint = "Nothing was changed. To remove them, run `daybook redact` in a terminal."
        text = f"{redacting.describe(survey)}\n\n{hint}"
        _show(arguments, survey, text, survey.unreachable, False)
        return
    cli.confirm(arguments, redacting.describe(survey), "Remove them?")
    notices: list[str] = []
    remains = redacting.remove(store, survey, notices)
    cli.tell(notices)
    _show(arguments, survey, "Removed them.", remains, True)


if __name__ == "__main__":
    cli.run(main)
