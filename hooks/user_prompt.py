"""Prompt: captures an interrupted turn, and points at past entries that match strongly."""

from _hook import run

if __name__ == "__main__":
    run("user_prompt")
