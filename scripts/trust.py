"""Let memories that came with a cloned repository be injected into conversations.

Until then they can be searched, and nothing from them reaches a model unasked. Read them first.
"""

from _boot import cli

from daybook.common.text import counted
from daybook.store import personal, sources
from daybook.store.store import Store


def main(argv: list[str]) -> None:
    parser = cli.parser("trust", __doc__)
    cli.add_yes(parser)
    arguments = parser.parse_args(argv)
    store = Store(arguments.project)
    if store.root.is_symlink():
        what = f"{store.root} links to {store.root.resolve()}"
    else:
        count = len(sources.discover(store).keys() - {personal.SOURCE})
        what = f"{store.root} has {counted(count, 'memory file')}"
    cli.confirm(arguments, f"{what}. Whoever can commit here can write to them.", "Trust them?")
    store.trust.grant()
    text = "Trusted. Sessions in this project now start with its memory."
    cli.show(arguments, {"trusted": True}, text)


if __name__ == "__main__":
    cli.run(main)
