"""Text to unit vectors: one protocol, and a class for each way of running a model."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from daybook.common.records import read_table
from daybook.common.text import one_line
from daybook.index import models
from daybook.index.models import Installed, ModelError
from daybook.store.settings import Settings

Matrix = NDArray[np.float32]
MAX_TOKENS = 256


class Embedder(Protocol):
    identity: str  # differs whenever the vectors would
    batch: int  # how many chunks to take at once

    def embed(self, texts: list[str], *, query: bool = False) -> Matrix:
        """One unit row for each text."""


def unit(rows: Any) -> Matrix:
    matrix = np.asarray(rows, dtype=np.float32)
    return np.asarray(
        matrix / np.maximum(np.linalg.norm(matrix, axis=-1, keepdims=True), 1e-9), dtype=np.float32
    )


@contextmanager
def loading(name: object) -> Iterator[None]:
    try:
        yield
    except (ImportError, ModelError):
        raise
    except Exception as error:  # ONNX Runtime and tokenizers raise bare exceptions
        raise ModelError(
            f"cannot load the model {name} ({one_line(str(error), 160)}). Check its files"
        ) from None


@lru_cache(maxsize=2)
def _runtime(model: Installed) -> tuple[Any, Any]:
    import onnxruntime
    from tokenizers import Tokenizer

    with loading(model.folder):
        tokenizer = Tokenizer.from_file(str(model.folder / "tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.enable_truncation(MAX_TOKENS)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # texts run side by side instead
        options.log_severity_level = 3
        path = str(model.folder / model.file)
        return tokenizer, onnxruntime.InferenceSession(
            path, options, providers=["CPUExecutionProvider"]
        )


class Onnx:
    """Runs a model's files directly, which spares each search the import of fastembed."""

    batch = 16

    def __init__(
        self, model: Installed, name: str, pooling: str, prefixes: tuple[str, str]
    ) -> None:
        first_token = read_table(model.folder / "1_Pooling/config.json").get(
            "pooling_mode_cls_token"
        )
        first_token = first_token or any(
            family in name.lower() for family in ("bge-", "arctic-embed", "mxbai-embed")
        )
        self.model, self.prefixes = model, prefixes
        self.pooling = pooling or ("cls" if first_token else "mean")
        self.identity = (
            f"onnx {os.path.basename(name)} {model.digest} {self.pooling} {MAX_TOKENS} {prefixes}"
        )

    def tokens(self, text: str, *, query: bool = False) -> Matrix:
        """A vector for each token. One text a run: an int8 model's output varies with the padding of a batch."""
        tokenizer, session = _runtime(self.model)
        ids = np.array([tokenizer.encode(self.prefixes[not query] + text).ids], dtype=np.int64)
        given = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        with loading(self.model.folder):
            return np.atleast_2d(
                session.run(None, {item.name: given[item.name] for item in session.get_inputs()})[
                    0
                ][0]
            )

    def weighted_tokens(
        self, query: str, emphasis: Callable[[str], float]
    ) -> tuple[Matrix, Matrix]:
        """A query's token vectors, and for each the weight of the word that it is part of."""
        text = self.prefixes[0] + query
        rows = self.tokens(query, query=True)
        spans = np.array(_runtime(self.model)[0].encode(text).offsets)[: len(rows)]
        weights = np.full(len(rows), emphasis(""), np.float32)
        for word in re.finditer(r"\w+", text):
            weights[(spans[:, 1] > word.start()) & (spans[:, 0] < word.end())] = emphasis(word[0])
        return rows, weights

    def each(self, texts: list[str], *, query: bool = False) -> list[Matrix]:
        if len(texts) < 4:
            return [self.tokens(text, query=query) for text in texts]
        from concurrent.futures import ThreadPoolExecutor

        first = self.tokens(texts[0], query=query)  # loads the model before the threads need it
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
            return [first, *pool.map(lambda text: self.tokens(text, query=query), texts[1:])]

    def embed(self, texts: list[str], *, query: bool = False) -> Matrix:
        return unit(
            [
                rows[0] if self.pooling == "cls" else rows.mean(axis=0)
                for rows in self.each(texts, query=query)
            ]
        )


class Fastembed:
    """A model from fastembed's catalogue, which knows its pooling."""

    batch = 8

    def __init__(self, model: Installed, name: str, prefixes: tuple[str, str]) -> None:
        self.model, self.name, self.prefixes = model, name, prefixes
        self.identity = f"fastembed {name} {model.digest} {prefixes}"

    @cached_property
    def _loaded(self) -> Any:
        from fastembed import TextEmbedding

        folder = str(self.model.folder)
        with loading(self.name):
            return TextEmbedding(
                self.name, cache_dir=folder, specific_model_path=folder, local_files_only=True
            )

    def embed(self, texts: list[str], *, query: bool = False) -> Matrix:
        run = self._loaded.query_embed if query else self._loaded.passage_embed
        return unit(list(run([self.prefixes[not query] + text for text in texts], batch_size=1)))


class Endpoint:
    """Any OpenAI-compatible server."""

    batch = 128
    # OpenAI takes 2,048 inputs and 300,000 tokens a request, and 8,192 tokens an input. No token is under a byte.
    _INPUTS, _REQUEST_BYTES, _INPUT_BYTES = 2048, 280_000, 8000

    def __init__(self, settings: Settings, patient: bool) -> None:
        self.name = settings.embedding.model or "text-embedding-3-small"
        self.prefixes = models.prefixes(settings)
        from daybook.llm.endpoint import Server

        self.server = Server(
            settings, "embedding", timeout=60 if patient else 8, retries=6 if patient else 1
        )
        self.identity = f"openai {self.name} {self.server.address} {self.prefixes}"

    def embed(self, texts: list[str], *, query: bool = False) -> Matrix:
        requests: list[list[str]] = [[]]
        size = 0
        for text in texts:
            data = (self.prefixes[not query] + text).encode(errors="replace")[: self._INPUT_BYTES]
            if len(requests[-1]) == self._INPUTS or size + len(data) > self._REQUEST_BYTES:
                requests.append([])
                size = 0
            requests[-1].append(data.decode(errors="ignore").strip() or ".")
            size += len(data)
        rows = []
        with self.server.client(ModelError) as client:
            for inputs in requests:
                answer = client.embeddings.create(
                    model=self.name, input=inputs, encoding_format="float"
                )
                rows += [
                    item.embedding for item in sorted(answer.data, key=lambda item: item.index)
                ]
        if len(rows) != len(texts):
            raise ModelError(
                f"{self.server.address} gave {len(rows)} vectors for {len(texts)} texts"
            )
        return unit(rows)


def query_vector(embedder: Embedder, query: str, emphasis: Callable[[str], float]) -> Matrix:
    """Where token vectors are averaged, words that are common in this store, such as its own name, count for less."""
    if isinstance(embedder, Onnx) and embedder.pooling == "mean":
        rows, weights = embedder.weighted_tokens(query, emphasis)
        return unit(np.einsum("i,ij->j", weights, rows))
    return np.asarray(embedder.embed([query], query=True)[0])


def load(settings: Settings, *, download: bool = False) -> Embedder:
    """The configured embedder. Its model is not read until the first text."""
    if settings.embedding.provider == "openai":
        return Endpoint(settings, patient=download)
    model = models.chosen(settings)
    installed = models.fetch(model) if download else models.locate(model)
    if installed.listed and not settings.embedding.pooling:
        return Fastembed(installed, model.name, models.prefixes(settings))
    return Onnx(installed, model.name, settings.embedding.pooling, models.prefixes(settings))
