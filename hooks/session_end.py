"""Session end: captures a last turn that never stopped."""

from _hook import run

if __name__ == "__main__":
    run("session_end")
