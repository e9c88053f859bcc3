"""End of a turn: writes its journal entry and its transcript copy."""

from _hook import run

if __name__ == "__main__":
    run("stop")
