import json
import os
import sys
import time
from pathlib import Path

import pytest
from helpers import CACHE, Project
from hypothesis import settings
from hypothesis.internal.conjecture import providers

from daybook.common import files
from daybook.vectors import models

pytest.register_assert_rewrite("team")
settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=120)
settings.load_profile("quick")
# Hypothesis also draws on the constants of whichever modules are loaded. Those depend on the tests
# that a worker ran before, so the examples would differ between runs in spite of the seed.
providers._get_local_constants = lambda: providers._local_constants

# All that a download needs. Nothing else of the real environment reaches a test.
_PASSED = (
    "PIP_",
    "UV_",
    "HF_HUB_",
    "SSL_CERT_",
    "REQUESTS_CA",
    "CURL_CA",
    "PYTEST_",
    "COVERAGE_",
    "LD_LIBRARY_PATH",
    "SYSTEMROOT",
)


def _isolate(patch, home):
    for name in list(os.environ):
        if not name.startswith(_PASSED) and not name.lower().endswith("_proxy"):
            patch.delenv(name)
    patch.setenv("HOME", str(home))
    patch.setenv("USER", "dev")
    patch.setenv("PATH", os.defpath)
    patch.setenv("LANG", "C.UTF-8")
    patch.setenv("TZ", "UTC")
    patch.setenv("XDG_CACHE_HOME", str(CACHE))
    patch.setenv("DAYBOOK_INDEX_BACKGROUND", "false")
    time.tzset()


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    """The real default model, downloaded once."""
    with pytest.MonkeyPatch.context() as patch:
        _isolate(patch, tmp_path_factory.mktemp("home"))
        yield models.fetch(models.Model(models.DEFAULT, "onnx/model_quantized.onnx"))


@pytest.fixture(autouse=True)
def home(request, tmp_path, monkeypatch):
    is_quick = request.node.get_closest_marker("quick")
    if not is_quick:
        request.getfixturevalue("model")
    folder = tmp_path / "home"
    folder.mkdir()
    _isolate(monkeypatch, folder)
    if is_quick:  # so that none of them comes to depend on a download
        monkeypatch.setenv("XDG_CACHE_HOME", str(folder / ".cache"))
    monkeypatch.chdir(folder)
    return Path(folder)


@pytest.fixture
def project(home):
    return Project(home / "Zoë's shop").init()


@pytest.fixture
def fake_claude(home, monkeypatch):
    """Installs a `claude` that runs the given Python, and logs each call's input and variables."""
    program, log = home / "bin/claude", home / "calls"
    program.parent.mkdir()
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.defpath}")

    def install(code):
        record = (
            "json.dumps({'given': sys.stdin.read(), 'argv': sys.argv,"
            " 'env': dict(os.environ), 'pid': os.getpid()})"
        )
        head = f"#!{sys.executable} -S\nimport json, os, subprocess, sys, time\n"
        program.write_text(
            f"{head}with open({str(log)!r}, 'a') as log: print({record}, file=log)\n{code}"
        )
        program.chmod(0o755)
        return lambda: [json.loads(line) for line in files.read(log).text.splitlines()]

    return install
