"""Whatever a person does with git, it sees nothing private, never trips, and loses no turn."""

import os

import everyday_git
import pytest

pytestmark = pytest.mark.slow
SEEDS = int(os.environ.get("PYTEST_GIT_SEEDS", "2"))  # raise it for a long run
STEPS = 30


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("mode", everyday_git.MODES)
def test_turns_among_random_git_commands(home, mode, seed):
    searching = 0.1 if seed % 2 else 1.0
    everyday_git.play(home, mode, seed, STEPS, searching)
