"""Milvus Lite as a file and as a server. test_pipeline.py runs on it too."""

import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from helpers import NOTES, free_port, read_only, serving
from pymilvus import MilvusClient, MilvusException
from team import *  # noqa: F403

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def uri(tmp_path_factory):
    port, folder = free_port(), tmp_path_factory.mktemp("milvus")
    program = Path(sys.executable).with_name("milvus-lite")
    with serving(
        [program, "server", "--host", "127.0.0.1", "--port", port, "--data-dir", folder],
        port,
        folder,
    ):
        yield f"http://127.0.0.1:{port}"


def test_parallel_searches_on_a_lite_file_all_succeed(project):
    project.day("2026-01-05", *NOTES)
    project.run("config", "set", "milvus.uri", "lite")
    project.run("index")
    with ThreadPoolExecutor(4) as pool:
        results = list(
            pool.map(
                lambda _: project.run("search", "how do we compile the front-end?", "-k", 1),
                range(4),
            )
        )
    assert [("electron-vite" in done.stdout, done.stderr) for done in results] == [(True, "")] * 4
    assert (project.root / "index/milvus.db").exists()


def test_an_unreachable_server_costs_only_search_by_meaning(project):
    project.day("2026-01-05", *NOTES)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        project.env |= {"DAYBOOK_MILVUS_URI": f"http://127.0.0.1:{closed.getsockname()[1]}"}
        done = project.run("search", "invoices")
        assert "Invoices" in project.chat().recall("how are invoices numbered?")
    assert "Invoices" in done.stdout
    assert done.stderr.startswith("daybook: keyword search only: Milvus at http://127.0.0.1")
    assert done.stderr.count("\n") == 1


def test_a_read_only_lite_file_gets_keywords_and_the_reason(project):
    project.day("2026-01-05", *NOTES)
    done = project.run(
        "search",
        "invoices",
        python=[*read_only(project.path), sys.executable],
        DAYBOOK_MILVUS_URI="lite",
    )
    assert "Invoices" in done.stdout
    assert "which is read-only" in done.stderr


def test_a_sandbox_that_forbids_lites_port_gets_keywords_and_the_reason(project, monkeypatch):
    def forbidden(*_):
        raise PermissionError

    project.day("2026-01-05", *NOTES)
    monkeypatch.setenv("DAYBOOK_MILVUS_URI", "lite")
    monkeypatch.setattr(socket.socket, "bind", forbidden)
    memory = project.memory
    assert "Invoices" in memory.search("invoices")[0].content
    assert memory.notices == [
        "keyword search only: Milvus Lite needs a loopback port, which this sandbox forbids"
    ]


@pytest.fixture
def lite(project, monkeypatch):
    """A Lite file with a mark in it that a rebuild would remove."""
    project.day("2026-01-05", *NOTES)
    monkeypatch.setenv("DAYBOOK_MILVUS_URI", "lite")
    project.run("index")
    return project.keep("index/milvus.db/mark", "")


class Refusing(BaseHTTPRequestHandler):
    def do_CONNECT(self):
        self.send_error(403)


def test_lite_is_reached_without_the_proxy(project, lite):
    with ThreadingHTTPServer(("127.0.0.1", 0), Refusing) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{proxy.server_port}"
        env = dict.fromkeys(("http_proxy", "https_proxy", "grpc_proxy"), address)
        done = project.run("search", "compile the front-end", no_proxy="", NO_PROXY="", **env)
        proxy.shutdown()
    assert ("electron-vite" in done.stdout, done.stderr) == (True, "")
    assert lite.exists()


@pytest.mark.parametrize("calls", [["__init__"], ["has_collection", "get_server_version"]])
def test_a_failed_connection_never_deletes_lite(project, lite, monkeypatch, calls):
    def fail(*_, **__):
        raise MilvusException(message="connection refused")

    for name in calls:
        monkeypatch.setattr(MilvusClient, name, fail)
    memory = project.memory
    assert "Invoices" in memory.search("invoices")[0].content
    assert ["connection refused" in notice for notice in memory.notices] == [True]
    assert lite.exists()


def test_another_programs_milvus_uri_is_ignored(project, lite):
    theirs = {"MILVUS_URI": "./other.db", "MILVUS_CONN_TIMEOUT": "10s"}
    done = project.run("search", "compile the front-end", **theirs)
    assert ("electron-vite" in done.stdout, done.stderr) == (True, "")
    assert not (project.path / "other.db").exists()
