"""A real Milvus server. Version 2.3 has no BM25, so its candidates are dense only."""

import socket

import pytest
from helpers import CACHE, free_port, serving
from team import *  # noqa: F403

pytestmark = pytest.mark.hosts


@pytest.fixture(scope="module")
def uri(tmp_path_factory):
    assert [name for _, name in socket.if_nameindex()] == ["lo"], (
        "it binds every interface: use tests/run.sh --hosts"
    )
    port, folder = free_port(), tmp_path_factory.mktemp("milvus")
    command = [CACHE / "milvus/bin/milvus-server", "--data", folder, "--proxy-port", port]
    with serving(command, port, folder):
        yield f"http://127.0.0.1:{port}"
