"""Wiring daybook into the hosts, and taking it out again."""
