"""Which model the settings name, and its files in the user's cache. Only `fetch` uses the network."""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from daybook.common import files, paths
from daybook.common.records import read_table, write_table
from daybook.errors import DaybookError
from daybook.store.settings import Settings

DEFAULT = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_FILES = (
    "onnx/model.onnx",
    "model.onnx",
    "onnx/model_quantized.onnx",
    "model_quantized.onnx",
    "model_optimized.onnx",
)
_SMALL_FILES = [
    "tokenizer*.json",
    "special_tokens_map.json",
    "config*.json",
    "1_Pooling/config.json",
]
_INSTRUCTION = "Represent this sentence for searching relevant passages: "
# What each family of models was trained to see before a query and before a document.
_PREFIXES = {
    r"\be5-": ("query: ", "passage: "),
    r"nomic-embed": ("search_query: ", "search_document: "),
    r"bge-\w+-en|arctic-embed|mxbai-embed": (_INSTRUCTION, ""),
    r"bge-\w+-zh": ("为这个句子生成表示以用于检索相关文章：", ""),
}


class ModelError(DaybookError):
    """The model cannot be used, so search goes on by keyword."""


class Model(NamedTuple):
    name: str  # of a fastembed model, a hub repository or a folder
    file: str = ""

    @property
    def is_folder(self) -> bool:
        return os.path.isabs(self.name) or self.name.startswith(("~", "."))

    @property
    def cache(self) -> Path:
        slug = re.sub(r"[^\w.-]+", "--", self.name).strip("-.")[-60:]
        return (
            paths.cache_dir()
            / "models"
            / f"{slug}-{hashlib.sha256(repr(tuple(self)).encode()).hexdigest()[:8]}"
        )


class Installed(NamedTuple):
    folder: Path
    file: str
    digest: str  # of the weights and the tokenizer
    listed: bool  # whether fastembed knows it by name


def chosen(settings: Settings) -> Model:
    name = settings.embedding.model or DEFAULT
    default_file = "onnx/model_quantized.onnx" if name == DEFAULT else ""
    return Model(
        MULTILINGUAL if name == "multilingual" else name, settings.embedding.file or default_file
    )


def prefixes(settings: Settings) -> tuple[str, str]:
    name = Path(settings.embedding.model).name.lower()
    query, document = next(
        (pair for family, pair in _PREFIXES.items() if name and re.search(family, name)), ("", "")
    )
    return settings.embedding.query_prefix or query, settings.embedding.document_prefix or document


def _stamp(folder: Path, file: str) -> list[str]:
    found = [(folder / name).stat() for name in (file, "tokenizer.json")]
    return [f"{info.st_size}:{info.st_mtime_ns}" for info in found]


def _digest(folder: Path, file: str) -> str:
    parts = []
    for name in (file, "tokenizer.json"):
        with (folder / name).open("rb") as stream:
            parts.append(hashlib.file_digest(stream, "sha256").hexdigest()[:16])
    return "".join(parts)


def _receipt(model: Model, folder: Path, file: str, listed: bool) -> dict[str, Any]:
    receipt = {
        "file": file,
        "digest": _digest(folder, file),
        "stamp": _stamp(folder, file),
        "listed": listed,
    }
    with suppress(OSError):  # it only saves hashing the weights at every search
        write_table(model.cache / "receipt.json", receipt)
    return receipt


def locate(model: Model) -> Installed:
    folder = Path(model.name).expanduser() if model.is_folder else model.cache
    receipt = read_table(model.cache / "receipt.json")
    fix = "Run `daybook setup` or `daybook index` while online"
    if not receipt and not model.is_folder:
        raise ModelError(f"the model {model.name} is not downloaded. {fix}")
    file = (
        model.file
        or receipt.get("file")
        or next((name for name in _FILES if (folder / name).exists()), _FILES[0])
    )
    try:
        if _stamp(folder, file) != receipt.get("stamp"):
            if not model.is_folder and _digest(folder, file) != receipt["digest"]:
                raise ModelError(f"the cached model {model.name} is damaged. {fix}")
            receipt = _receipt(model, folder, file, bool(receipt.get("listed")))
    except OSError as error:
        fix = "Check embedding.model and embedding.file" if model.is_folder else fix
        raise ModelError(f"the model {model.name} lacks {error.filename}. {fix}") from None
    return Installed(folder, file, receipt["digest"], receipt["listed"])


def fetch(model: Model) -> Installed:
    """Download a model that is missing, partial or damaged."""
    try:
        return locate(model)
    except ModelError:
        if model.is_folder:
            raise
    import huggingface_hub as hub
    from fastembed import TextEmbedding
    from fastembed.rerank.cross_encoder import TextCrossEncoder

    catalogue = [*TextEmbedding.list_supported_models(), *TextCrossEncoder.list_supported_models()]
    listed = next(
        (
            item
            for item in catalogue
            if item["model"].lower() == model.name.lower() and not model.file
        ),
        None,
    )
    repository = listed["sources"]["hf"] if listed else model.name
    with files.lock(model.cache / "lock", wait=600):
        with suppress(ModelError):
            return locate(model)  # another process got there first
        try:
            file = listed["model_file"] if listed else model.file
            if not file:
                offered = hub.list_repo_files(repository)
                file = next(name for name in _FILES if name in offered)
            wanted = [f"{file}*", *_SMALL_FILES, *(listed["additional_files"] if listed else [])]
            (model.cache / file).unlink(
                missing_ok=True
            )  # offline, the client can pass an old file off as fetched
            hub.snapshot_download(
                repository, allow_patterns=wanted, local_dir=model.cache, force_download=True
            )
            _receipt(model, model.cache, file, bool(listed))
        except StopIteration:
            raise ModelError(
                f"{repository} has no ONNX file that daybook knows. Name one in embedding.file"
            ) from None
        except Exception as error:  # the hub's client raises many kinds
            reason = str(error).strip().partition("\n")[0]
            raise ModelError(
                f"could not download {repository} ({reason}). Check the name and the network"
            ) from None
    return locate(model)
