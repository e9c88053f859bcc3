"""A store in another language gets a model that can read it."""

import json

import numpy as np
import pytest
from helpers import CACHE, NOTES, SAMPLES, holding
from taught import lesson, save, say, teach

from daybook.store.settings import Settings
from daybook.vectors import embedders, models

pytestmark = pytest.mark.slow
GERMAN = [
    "Das Zertifikat des Servers ist abgelaufen und wurde gestern erneuert.",
    "Rechnungen werden in jedem Kalenderjahr neu durchnummeriert, beginnend bei eins.",
    "Die Testdatenbank wird jede Nacht um zwei Uhr geleert.",
    "Profilbilder der Kunden werden beim Hochladen auf 256 Pixel verkleinert.",
]
CHINESE = [
    "服务器的证书过期了，昨天已经更新。",
    "发票每年从一开始重新编号。",
    "测试数据库每晚两点清空。",
]
CHINESE += ["顾客的头像上传时缩小到 256 像素。"]
QUESTION = "what happens to people's photos?"


@pytest.fixture(scope="module")
def multilingual(model):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(CACHE))
        return models.fetch(models.named(models.MULTILINGUAL))


@pytest.fixture
def only_english(model, home, monkeypatch):
    """A cache that has the default model alone."""
    folder = home / "cache" / model.folder.relative_to(CACHE)
    folder.parent.mkdir(parents=True)
    folder.symlink_to(model.folder)
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / "cache"))
    return folder.parent


def test_the_converted_model_gives_the_vectors_of_the_original(multilingual):
    expected = json.loads((SAMPLES / "multilingual-vectors.json").read_text())
    settings = Settings()
    settings.embedding.model = "multilingual"
    vectors = embedders.load(settings).embed(expected["texts"])
    assert np.all((vectors * embedders.unit(expected["vectors"])).sum(axis=1) > 0.998)
    assert not (multilingual.folder / "model.safetensors").exists()


@pytest.mark.parametrize("texts", [GERMAN, CHINESE])
def test_indexing_chooses_it_for_a_store_in_another_language(project, multilingual, texts):
    project.day("2026-01-05", *texts, NOTES[0])
    project.run("index")
    assert project.json("status")["model"] == models.MULTILINGUAL
    assert "256" in project.json("search", QUESTION)[0]["content"]


def test_it_stays_until_the_store_is_mostly_english(project, multilingual):
    project.day("2026-01-05", *GERMAN)
    project.run("index")
    project.day("2026-01-06", *NOTES)
    assert project.json("status")["model"] == models.MULTILINGUAL
    project.day("2026-01-07", *NOTES * 3)
    project.run("index")
    assert project.json("status")["model"] == models.DEFAULT


def test_until_it_is_fetched_no_model_ranks_and_no_hook_fetches_it(project, only_english):
    project.day("2026-01-05", *GERMAN)
    project.chat().turn(GERMAN[0], GERMAN[1]).recall(GERMAN[2])
    project.run("background", project.path, DAYBOOK_INDEX_BACKGROUND="true")
    done = project.run("search", "Zertifikat", "--mode", "hybrid")
    assert "Zertifikat" in done.stdout
    assert f"keyword search only: the model {models.MULTILINGUAL} is not downloaded" in done.stderr
    assert len(list(only_english.iterdir())) == 1
    assert not holding("all-MiniLM", project.root)


def test_setup_fetches_it_for_the_project_that_it_runs_in(project, only_english):
    project.day("2026-01-05", *CHINESE)
    assert f"{models.MULTILINGUAL} is in" in project.run("setup").stdout
    assert "256" in project.json("search", QUESTION, DAYBOOK_INDEX_BUDGET="60")[0]["content"]


@pytest.mark.parametrize(("name", "is_refused"), [("", False), ("multilingual", True)])
def test_a_dropped_lesson_keeps_out_only_what_a_model_can_tell_is_the_same(
    project, multilingual, monkeypatch, name, is_refused
):
    monkeypatch.setenv("DAYBOOK_EMBEDDING_MODEL", name)
    project.memory.drop_lesson(teach(project, text="用 pnpm 安装依赖。").lesson)
    chat = say(project)
    texts = ("每次提交前运行测试。", "添加软件包时使用 pnpm，不要用 npm。")
    other, same = save(chat, *(lesson(chat, text=text) for text in texts))
    assert (other["saved"], same["saved"]) == (True, not is_refused)


def test_terse_english_is_english(project):
    terse = [
        "fix login bug update docs release friday",
        "bump version run tests push tag",
        NOTES[5],
    ]
    project.day("2026-01-05", *terse * 2)
    project.run("index")
    assert project.json("status")["model"] == models.DEFAULT


def test_a_named_model_and_a_teams_are_left_as_they_are(project):
    project.day("2026-01-05", *GERMAN)
    project.run("search", "Zertifikat", "--mode", "keyword")
    named = project.json("status", DAYBOOK_EMBEDDING_MODEL=models.DEFAULT)
    assert named["model"] == models.DEFAULT
    project.run("config", "set", "milvus.team", "shop")
    of_team = project.json("status")
    assert of_team["model"] == models.DEFAULT
    assert "embedding.model multilingual" in " ".join(of_team["problems"])
