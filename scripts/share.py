"""Copy the project's notes, facts, lessons and hand-over notes into .memsearch/, for your team.

It shows what it will publish, with secrets redacted, and asks. Running it again adds only what is
new. Nothing reaches anybody until you commit and push.
"""

from _boot import cli

from daybook import share
from daybook.erase import forget
from daybook.store.store import Store


def main(argv: list[str]) -> None:
    parser = cli.parser("share", __doc__)
    parser.add_argument("--journals", action="store_true", help="whole turns too")
    cli.add_yes(parser)
    arguments = parser.parse_args(argv)
    cli.need_a_person("daybook share")
    store = Store(arguments.project)
    store.open()
    forget.finish_pending(store)
    cli.tell(store.notices.take())
    plan = share.plan(store, journals=arguments.journals)
    text = "Nothing new to share."
    if plan.files:
        cli.confirm(arguments, share.describe(plan), "Copy this into the work tree?")
        share.carry_out(store, plan)
        text = f"Shared {plan.summary()} in {plan.folder.root}."
        if command := share.next_step(store, plan):
            text += f"\nTo hand it to your team, run `{command}`, then commit and push."
    cli.show(arguments, plan.to_json(), text)


if __name__ == "__main__":
    cli.run(main)
