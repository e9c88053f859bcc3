"""A real Milvus server. Version 2.3 has no BM25, so its candidates are dense only."""

import socket

import pytest
from helpers import CACHE, serving
from team import *  # noqa: F403

pytestmark = [pytest.mark.hosts, pytest.mark.xdist_group("milvus")]  # one server for all
# The network is private. Ports this low are never handed to another test's sockets.
PORT, COORDINATOR_PORT = 19530, 19532


@pytest.fixture(scope="module")
def uri(tmp_path_factory):
    assert [name for _, name in socket.if_nameindex()] == ["lo"], (
        "it binds every interface: use tests/run.sh --hosts"
    )
    folder = tmp_path_factory.mktemp("milvus")
    ports = ["--proxy-port", PORT, "--root-coord-port", COORDINATOR_PORT]
    with serving([CACHE / "milvus/bin/milvus-server", "--data", folder, *ports], PORT, folder):
        yield f"http://127.0.0.1:{PORT}"
