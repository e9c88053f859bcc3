"""Around a tool call: what was decided about a file, and what fixed the same error before."""

from _hook import run

if __name__ == "__main__":
    run("tool")
