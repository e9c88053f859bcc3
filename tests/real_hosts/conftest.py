"""Each test has its own home, temporary folder and mock, so any two can run side by side."""

import compileall
import os
from unittest import mock

import pytest
from helpers import CACHE, ROOT, Project
from mock_model import MockModel

pytest.register_assert_rewrite("conversations", "drivers", "scenes")


@pytest.fixture(scope="session")
def unpacked(tmp_path_factory):
    """What the hosts unpack and compile at their first start, kept for this worker's next."""
    # A hook that had to compile its modules would spend its time on that.
    compileall.compile_dir(ROOT / "lib", quiet=1)
    folder = tmp_path_factory.mktemp("unpacked")
    (folder / "copilot").mkdir()
    return folder


@pytest.fixture
def api(home, tmp_path_factory, unpacked):
    folders = [
        home / ".local/bin",
        CACHE / "hosts/node_modules/.bin",
        CACHE / "node/node_modules/.bin",
        *CACHE.glob("hosts/node_modules/@openai/*/vendor/*/codex-path"),  # OpenCode needs ripgrep
        os.defpath,
    ]
    (home / ".cache").mkdir()
    (home / ".cache/daybook").symlink_to(CACHE / "daybook")
    (home / ".cache/copilot").symlink_to(unpacked / "copilot")
    env = {
        "PATH": os.pathsep.join(map(str, folders)),
        "SHELL": "/bin/bash",
        "XDG_CACHE_HOME": str(home / ".cache"),
        "TMPDIR": str(tmp_path_factory.mktemp("tmp")),
        "NODE_COMPILE_CACHE": str(unpacked / "node"),
        "DAYBOOK_INDEX_BUDGET": "60",  # so that a busy machine still embeds all before a search
    }
    with mock.patch.dict(os.environ, env), MockModel() as server:
        yield server


@pytest.fixture
def shop(home):
    return Project(home / "my shop").init()
