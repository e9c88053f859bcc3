"""What daybook assumes of other programs: PowerShell, git's safe.directory, Ollama and Zilliz.

test_peers.py has the real PowerShell and the real Ollama.
"""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from helpers import NOTES, Project
from mock_model import MockModel
from pymilvus import MilvusClient, MilvusException

from daybook import DaybookError, hosts, llm
from daybook.common import files, paths
from daybook.git.history import History
from daybook.hosts import wiring
from daybook.vectors import embedders

# PowerShell


def test_codex_on_windows_gets_commands_that_powershell_runs(home, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", "/Zoë O’Neil's $data")
    monkeypatch.setattr(wiring, "ON_WINDOWS", True)
    called = "& '/Zoë O’’Neil''s $data/daybook/bin/daybook'"
    entries = [change.value["hooks"][0] for change in hosts.get("codex").plan(None).append]
    commands = [entry["command"] for entry in entries]
    assert f"{called} hook stop --host codex; exit 0" in commands
    assert all(command.startswith(called) and "||" not in command for command in commands)


def test_a_skill_for_powershell_calls_a_quoted_launcher(home, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "my data"))
    files.write(paths.launcher(), b"")
    text = wiring.skills(home, powershell=True)[home / "memory-recall/SKILL.md"]
    assert f"& '{paths.launcher()}' search" in text


# safe.directory

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file to another user")


def give_away(folder):
    for path in (folder, *folder.rglob("*")):
        os.chown(path, 4242, 4242, follow_symlinks=False)


@pytest.fixture
def history(project):
    made = History(project.root / "notes-history")
    project.keep("notes-history/PROJECT.md", "- One.\n")
    made.commit("First")
    give_away(project.path)
    project.keep("notes-history/PROJECT.md", "- Two.\n")
    return made


@as_root
def test_our_own_repository_works_in_another_users_project(history):
    assert history.commit("Second")
    assert [revision.message for revision in history.log()] == ["Second", "First"]


@as_root
@pytest.mark.parametrize("added", ['[filter "x"]\n\tclean = touch ran', "[include]\n\tpath = more"])
def test_another_users_repository_with_settings_of_their_own_is_refused(history, added):
    with (history.git_dir / "config").open("a") as settings:
        settings.write(f"{added}\n")
    (history.folder / ".gitattributes").write_text("* filter=x\n")
    with pytest.raises(DaybookError, match=r"another user owns .* settings are not daybook's"):
        history.commit("Second")
    assert not (history.folder / "ran").exists()


@as_root
def test_a_project_that_git_refuses_is_remembered_and_says_why_it_has_no_commits(project):
    give_away(project.path)
    project.chat().turn("Fix the cart total", "Fixed.")
    commands = (["status"], ["resume"], ["why", "src/cart.py:2"])

    def advised(**env):
        runs = (project.run(*words, DAYBOOK_EMBEDDING_PROVIDER="none", **env) for words in commands)
        return ["--add safe.directory" in done.stdout + done.stderr for done in runs]

    assert advised() == [True, True, True]
    allowed = {"GIT_CONFIG_KEY_0": "safe.directory", "GIT_CONFIG_VALUE_0": str(project.path)}
    assert advised(GIT_CONFIG_COUNT="1", **allowed) == [False, False, False]
    assert "git refuses" in project.run("forget", project.turns()[0].anchor.id, "--yes").stdout


# Ollama


class Ollama(BaseHTTPRequestHandler):
    """As its source has it, with a word for a token. `server.read` is what the model was given."""

    def do_GET(self):
        self.answer({"version": "0.24.0"})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        may_cut = self.server.is_old or body.get("truncate", True)
        if self.path == "/api/show":
            facts = {"general.architecture": "llama", "llama.context_length": self.server.trained}
            self.answer({"model_info": facts})
        elif self.path == "/api/chat":
            self.chat(body, may_cut)
        else:
            self.embed(body["input"], may_cut)

    def chat(self, body, may_cut):
        context = min(body.get("options", {}).get("num_ctx", 4096), self.server.trained)
        words = " ".join(message["content"] for message in body["messages"]).split()
        if len(words) > context and not may_cut:
            return self.refuse()
        self.server.read = words[-context:]
        counts = {"prompt_eval_count": len(self.server.read), "eval_count": 3}
        return self.answer({"message": {"content": "<answer>Done.</answer>"}, **counts})

    def embed(self, texts, may_cut):
        read = [text.split()[: self.server.trained] for text in texts]
        if read != [text.split() for text in texts] and not may_cut:
            return self.refuse()
        return self.answer({"embeddings": [[1, words.count("heron")] for words in read]})

    def refuse(self):
        self.answer({"error": "the input length exceeds the context length"}, 400)

    def answer(self, body, status=200):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


def use_endpoint(monkeypatch, url):
    for section in ("LLM", "EMBEDDING"):
        monkeypatch.setenv(f"DAYBOOK_{section}_PROVIDER", "openai")
        monkeypatch.setenv(f"DAYBOOK_{section}_MODEL", "small")
        monkeypatch.setenv(f"DAYBOOK_{section}_BASE_URL", f"{url}/v1")


@pytest.fixture
def ollama(home, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Ollama) as server:
        server.trained, server.is_old = 131_072, False
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        use_endpoint(monkeypatch, f"http://127.0.0.1:{server.server_port}")
        yield server
        server.shutdown()


LONG = "first " + "word " * 9000


def test_ollama_reads_all_of_a_prompt_longer_than_its_default_context(project, ollama):
    assert llm.ask(project.store, "summary", LONG) == "Done."
    assert ollama.read[-9001:] == LONG.split()


@pytest.mark.parametrize("is_old", [False, True])
def test_a_prompt_too_long_for_ollamas_model_is_refused_by_name(project, ollama, is_old):
    ollama.trained, ollama.is_old = 8192, is_old
    with pytest.raises(llm.LlmError, match="does not fit in the 8,192 tokens of small"):
        llm.ask(project.store, "summary", LONG)


def test_the_end_of_a_text_too_long_for_ollama_counts_in_its_vector(project, ollama):
    ollama.trained = 64
    texts = ["no bird", "word " * 200 + "heron", "a heron"]
    vectors = embedders.load(project.store.settings).embed(texts)
    assert [bool(vector[1]) for vector in vectors] == [False, True, True]


def test_another_server_is_asked_in_openais_way(project, monkeypatch):
    with MockModel() as server:
        use_endpoint(monkeypatch, server.url)
        server.script["first"] = [{"text": "<answer>Done.</answer>"}]
        assert llm.ask(project.store, "summary", LONG) == "Done."


# Zilliz Cloud's free tier


@pytest.fixture
def free_tier(home, monkeypatch):
    """Milvus Lite, held to the published limits. One of the five collections is still free."""
    real = {name: getattr(MilvusClient, name) for name in ("create_collection", "hybrid_search")}

    def create(client, *given, **more):
        if client.list_collections():
            raise MilvusException(102, "exceeded the limit number of collections[limit=5]")
        return real["create_collection"](client, *given, **more)

    def search(client, name, requests, *given, limit, **more):
        if max(limit, *(request.limit for request in requests)) > 1024:
            raise MilvusException(1100, "topk should be in range [1, 1024]")
        return real["hybrid_search"](client, name, requests, *given, limit=limit, **more)

    monkeypatch.setattr(MilvusClient, "create_collection", create)
    monkeypatch.setattr(MilvusClient, "hybrid_search", search)
    monkeypatch.setenv("DAYBOOK_MILVUS_URI", str(home / "cloud.db"))


def test_the_free_tiers_limits_are_kept_or_named(project, home, free_tier, monkeypatch):
    def search(where, query, limit=5):
        memory = where.memory
        return memory.search(query, limit)[0].content, memory.notices

    project.day("2026-01-05", *NOTES)
    assert search(project, "compile the front-end", 900) == (f"- {NOTES[0]}", [])
    monkeypatch.setenv("DAYBOOK_EMBEDDING_QUERY_PREFIX", "Find: ")  # a new model, a new collection
    assert search(project, "compile the front-end") == (f"- {NOTES[0]}", [])

    sixth = Project(home / "sixth")
    sixth.day("2026-01-05", *NOTES)
    found, (notice,) = search(sixth, "invoices")
    assert "Invoices" in found
    assert "allows no more collections" in notice
