"""MemSearch, on the same journals as daybook and with the same model files."""

import shutil
from pathlib import Path

from daybook.common import files
from daybook.store.settings import Settings
from daybook.vectors import models
from evaluation.processes import Result, measure

# It scans a flat index, so a search takes as long whatever the vectors are.
_WITH_RANDOM_VECTORS = """import numpy
from memsearch.cli import cli
from memsearch.embeddings.onnx import OnnxEmbedding
OnnxEmbedding._encode = lambda _, texts: numpy.random.randn(len(texts), 384).tolist()
cli()"""


class MemSearch:
    def __init__(self, program: str, journals: Path, folder: Path) -> None:
        """`journals` is a store's folder. `folder` is for MemSearch's own files."""
        self._program = program
        self._journals = journals
        self._database = folder / "peer.db"
        self._hub = folder / "hub"

    def first_index(self, stand_ins: bool) -> dict[str, Result]:
        """Build the index, unless an earlier run has. One of stand-in vectors is not reported."""
        if self._database.exists():
            return {}
        self._offer_model()
        words = ("index", "memory")
        if not stand_ins:
            return {"MemSearch": self._run([self._program], *words)}
        python = Path(self._program).resolve().with_name("python")
        self._run([str(python), "-c", _WITH_RANDOM_VECTORS], *words)
        return {}

    def search(self, query: str) -> Result:
        return self._run([self._program], "search", query)

    def _offer_model(self) -> None:
        """Where it looks first. It would else ask the hub at each search, and take fp32 weights."""
        model = models.chosen(Settings())
        cached = self._hub / f"models--{model.name.replace('/', '--')}"
        files.write(cached / "refs/main", model.revision.encode())
        snapshot = cached / "snapshots" / model.revision
        snapshot.mkdir(parents=True, exist_ok=True)
        for name in (model.file, models.TOKENIZER):
            shutil.copy(model.folder / name, snapshot)

    def _run(self, program: list[str], *words: str) -> Result:
        model = ["--provider", "onnx", "--model", models.DEFAULT]
        command = [*program, *words, *model, "--milvus-uri", str(self._database)]
        offline = {"HF_HUB_CACHE": str(self._hub), "HF_HUB_OFFLINE": "1"}
        return measure(command, self._journals, "", ORT_DISABLE_TELEMETRY="1", **offline)
