"""Session start: catches up on missed turns, and gives the agent its wake-up."""

from _hook import run

if __name__ == "__main__":
    run("session_start")
