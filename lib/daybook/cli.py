"""What all commands share: dispatch, the common flags, output, and turning errors into exit codes."""

import argparse
import gc
import importlib
import json
import os
import sys
from collections.abc import Callable, Iterable
from typing import Any, NoReturn

from daybook import __version__
from daybook.common import paths
from daybook.common.text import plain
from daybook.errors import DaybookError, UsageError, explain

Parser = argparse.ArgumentParser
Arguments = argparse.Namespace
VERBS = {
    "Recall": ("search", "expand", "transcript", "wake-up"),
    "Keep": ("remember", "forget", "import", "notes", "compact", "skills"),
    "Maintain": ("status", "index", "list", "config", "trust", "setup", "uninstall"),
}


def _formatter(prog: str) -> argparse.HelpFormatter:
    return argparse.RawDescriptionHelpFormatter(
        prog, width=100
    )  # asking the terminal costs an import


def _common(parser: Parser, default: object = None) -> Parser:
    parser.add_argument(
        "--project", metavar="DIR", default=default, help="the project's folder (default: this one)"
    )
    parser.add_argument(
        "-j", "--json", "--json-output", action="store_true", default=default, help="print JSON"
    )
    return parser


def parser(verb: str, description: str | None) -> Parser:
    return _common(Parser(f"daybook {verb}", description=description, formatter_class=_formatter))


def actions(parent: Parser) -> Callable[[str, str], Parser]:
    """Gives a function that adds a subcommand. The common flags work before it and after it."""
    group = parent.add_subparsers(dest="action", required=True, metavar="ACTION")

    def add(name: str, text: str) -> Parser:
        return _common(
            group.add_parser(name, help=text, description=text, formatter_class=_formatter),
            argparse.SUPPRESS,
        )

    return add


def tell(lines: Iterable[str]) -> None:
    for line in lines:
        print(f"daybook: {plain(line)}", file=sys.stderr)


def show(arguments: Arguments, data: Any, text: str) -> None:
    if arguments.json:
        print(json.dumps(data, ensure_ascii=False, indent=2))
    elif text:
        print(plain(text))  # a note from a clone must not be able to drive the terminal


def confirm(arguments: Arguments, shown: str, question: str) -> None:
    """Show something and ask a person. A pipe is not a person."""
    print(plain(shown), file=sys.stderr if arguments.json else sys.stdout, flush=True)
    if arguments.yes:
        return
    if not (sys.stdin and sys.stdin.isatty()):
        raise DaybookError(
            "nothing was changed: this needs a person's answer. Run the command in a terminal"
        )
    print(f"\n{question} [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise DaybookError("nothing was changed")


def add_yes(parser: Parser) -> None:
    parser.add_argument(
        "-y", "--yes", action="store_true", help="do not ask; for a person's own scripts"
    )


def progress(label: str, unit: str) -> Callable[[int, int], None]:
    """A progress report on stderr: a bar at a terminal, else a line for each tenth."""
    done = 0
    bar: Any = None

    def advance(count: int, total: int) -> None:
        nonlocal done, bar
        before, done = done, min(done + count, total)  # more may arrive meanwhile
        if not before and sys.stderr.isatty():
            try:
                from tqdm import tqdm

                bar = tqdm(total=total, desc=label, unit=f" {unit}", leave=False)
            except ImportError:
                pass
        if bar is not None:
            bar.update(count)
            if done >= total:
                bar.close()
        elif done * 10 // max(total, 1) > before * 10 // max(total, 1):
            print(f"{label}: {done}/{total} {unit}", file=sys.stderr)

    return advance


def run(command: Callable[[list[str]], int | None], argv: list[str] | None = None) -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        getattr(stream, "reconfigure", dict)(encoding="utf-8", errors="replace")
    try:
        code = command(sys.argv[1:] if argv is None else argv) or 0
        sys.stdout.flush()
    except BrokenPipeError:  # as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = 0
    except KeyboardInterrupt:
        code = 130
    except (DaybookError, OSError, ImportError) as error:
        tell([explain(error)])
        code = 2 if isinstance(error, UsageError) else 1
    gc.freeze()  # spares the last collection, at exit
    sys.exit(code)


def _script(verb: str) -> Any:
    if (folder := str(paths.ROOT / "scripts")) not in sys.path:
        sys.path.insert(0, folder)
    return importlib.import_module(verb.replace("-", "_"))


def _help() -> str:
    lines = [
        "usage: daybook COMMAND [--project DIR] [--json] ...",
        "",
        "One shared memory for coding agents.",
    ]
    for group, verbs in VERBS.items():
        lines += [
            "",
            f"{group}:",
            *(f"  {verb:11} {_script(verb).__doc__.splitlines()[0]}" for verb in verbs),
        ]
    return "\n".join([*lines, "", "`daybook COMMAND --help` has the details."])


def _dispatch(argv: list[str]) -> int | None:
    if argv[:1] == ["--project"]:
        argv = [*argv[2:3], *argv[:2], *argv[3:]]
    verb, *rest = argv or [""]
    if any(verb in verbs for verbs in VERBS.values()):
        code: int | None = _script(verb).main(rest)
        return code
    if verb == "hook":
        from daybook import events

        events.run("".join(rest[:1]), rest[1:])
    elif verb == "background":
        from daybook import background

        background.work(*rest)
    elif verb == "--version":
        print(f"daybook {__version__}")
    elif verb in ("-h", "--help", "help"):
        print(_help())
    elif verb:
        raise UsageError(f"there is no command {verb!r}. `daybook --help` lists them")
    else:
        print(_help(), file=sys.stderr)
        return 2
    return 0


def main() -> NoReturn:
    run(_dispatch)
