"""Show the store, the hosts, the model and the index, with the fix for each problem."""

from _boot import cli

from daybook import status
from daybook.store.store import Store


def main(argv: list[str]) -> None:
    arguments = cli.parser("status", __doc__).parse_args(argv)
    found = status.report(Store(arguments.project))
    index, llm = found["index"], found["llm"]
    behind = "; {stale} files to read and {backlog} chunks to embed, by the next searches or `daybook index`".format(
        **index
    )
    usage = "{provider}, billed through {billing}; {calls_today} of {daily_cap} calls today".format(
        **llm
    )
    rows = {
        "Store": found["store"] + " (shared through git)" * found["shared"],
        "Hosts": ", ".join(f"{name} {state}" for name, state in found["hosts"].items()),
        "Last capture": found["last_capture"]
        or "none yet; `daybook import` loads past conversations",
        "Subagents": found["subagents"],
        "Model": found["model"],
        "Index": "{engine}, {entries} entries in {files} files".format(**index)
        + behind * bool(index["stale"] or index["backlog"]),
        "Language model": "none" if llm["provider"] == "none" else usage,
        "Review": found["waiting"],
    }
    lines = [f"{name:15}{text}" for name, text in rows.items() if text]
    lines += (
        ["", "Problems:", *(f"- {line}" for line in found["problems"])]
        if found["problems"]
        else ["", "No problems."]
    )
    cli.show(arguments, found, "\n".join(lines))


if __name__ == "__main__":
    cli.run(main)
