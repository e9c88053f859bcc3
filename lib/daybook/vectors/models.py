"""Which model the settings name, and its files in the user's cache.

Only `fetch` uses the network.
"""

import hashlib
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from daybook.common import files, paths, records, stamps
from daybook.common.text import one_line
from daybook.errors import DaybookError
from daybook.store.settings import Settings

DEFAULT = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL = "ibm-granite/granite-embedding-97m-multilingual-r2"
TOKENIZER = "tokenizer.json"
POOLING = "1_Pooling/config.json"
MAX_TOKENS = 256  # of a text that daybook's own runner reads

_DEFAULT_WEIGHTS = "onnx/model_quantized.onnx"
_SAFETENSORS = "model.safetensors"
_CONVERTED = "converted.onnx"  # made of those on this machine


class _Pin(NamedTuple):
    revision: str
    weights: str
    sha256: dict[str, str]


_PINS = {
    DEFAULT: _Pin(
        "751bff37182d3f1213fa05d7196b954e230abad9",
        _DEFAULT_WEIGHTS,
        {
            _DEFAULT_WEIGHTS: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
            TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
            "tokenizer_config.json": (
                "9261e7d79b44c8195c1cada2b453e55b00aeb81e907a6664974b4d7776172ab3"
            ),
            "special_tokens_map.json": (
                "b6d346be366a7d1d48332dbc9fdf3bf8960b5d879522b7799ddba59e76237ee3"
            ),
            "config.json": "7135149f7cffa1a573466c6e4d8423ed73b62fd2332c575bf738a0d033f70df7",
        },
    ),
    MULTILINGUAL: _Pin(
        "d0638e6c9b1f30388df3fd3187951b547c422883",
        _CONVERTED,
        {
            _SAFETENSORS: "f3ea88b230492811046145513710e76b4cc8c2ad49e8708da0e7247e548903be",
            TOKENIZER: "4f2842d568e2724370aec203652a42ac783c7937f8347a1a2cc7506d71f1582f",
            POOLING: "8bc5c9a40814fcf48d2fbe7cfeff4bee6736c3c2a823ba0ce098985c59d12ab7",
        },
    ),
}

# Where repositories keep their weights, in order of preference.
_USUAL_WEIGHTS = (
    "onnx/model.onnx",
    "model.onnx",
    "onnx/model_quantized.onnx",
    "model_quantized.onnx",
    "model_optimized.onnx",
)
_SMALL_FILES = ("tokenizer*.json", "special_tokens_map.json", "config*.json", POOLING)
_SLUG_LENGTH = 60
_REASON_LENGTH = 160
_NAME_DIGITS = 8
_DIGEST_DIGITS = 16  # of each file's SHA-256
_DOWNLOAD_WAIT = 600  # seconds, for another process that is fetching the same model
_FETCH_AGAIN = "Run `daybook setup` or `daybook index` while online"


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
        slug = re.sub(r"[^\w.-]+", "--", self.name).strip("-.")[-_SLUG_LENGTH:]
        digest = hashlib.sha256(repr((self.name, self.file)).encode()).hexdigest()
        return paths.cache_dir() / "models" / f"{slug}-{digest[:_NAME_DIGITS]}"

    @property
    def folder(self) -> Path:
        return Path(self.name).expanduser() if self.is_folder else self.cache

    @property
    def revision(self) -> str:
        """The commit that it is pinned to, if any."""
        return _PINS[self.name].revision if self.name in _PINS else ""


class Installed(NamedTuple):
    folder: Path
    file: str
    digest: str  # of the weights and the tokenizer
    listed: bool  # whether fastembed knows it by name

    @property
    def is_default(self) -> bool:
        return self.folder == Model(DEFAULT, _DEFAULT_WEIGHTS).cache


class Receipt(NamedTuple):
    """What was found when a model's files were last hashed, so that a search need not hash them."""

    file: str = ""
    digest: str = ""
    stamp: tuple[str, ...] = ()  # the sizes and times of those files
    listed: bool = False
    revision: str = ""  # the pinned one that they matched


class _Source(NamedTuple):
    """Where on the hub a model is."""

    repository: str
    file: str  # empty if the repository must be asked
    more_files: tuple[str, ...] = ()
    listed: bool = False


@contextmanager
def loading(name: object) -> Iterator[None]:
    """Turns whatever a model's broken files raise into a `ModelError`."""
    try:
        yield
    except (ImportError, ModelError):
        raise
    except Exception as error:  # ONNX Runtime and tokenizers raise bare exceptions
        reason = one_line(str(error), _REASON_LENGTH)
        raise ModelError(f"cannot load the model {name} ({reason}). Check its files") from None


def chosen(settings: Settings) -> Model:
    name = settings.embedding.model or DEFAULT
    return named(MULTILINGUAL if name == "multilingual" else name, settings.embedding.file)


def named(name: str, file: str = "") -> Model:
    return Model(name, file or _PINS[name].weights) if name in _PINS else Model(name, file)


def locate(model: Model) -> Installed:
    """A model that is on this machine, and whole."""
    receipt = records.read(Receipt, _receipt_path(model))
    if not receipt.digest and not model.is_folder:
        raise ModelError(f"the model {model.name} is not downloaded. {_FETCH_AGAIN}")
    file = model.file or receipt.file or _weights_in(model.folder)
    try:
        found = stamp(model.folder, file, TOKENIZER)
        if receipt.stamp != found or receipt.revision != model.revision:
            receipt = _check_again(model, file, receipt)
    except OSError as error:
        fix = "Check embedding.model and embedding.file" if model.is_folder else _FETCH_AGAIN
        raise ModelError(f"the model {model.name} lacks {error.filename}. {fix}") from None
    return Installed(model.folder, file, receipt.digest, receipt.listed)


def fetch(model: Model) -> Installed:
    """Download a model that is missing, partial or damaged."""
    if model.is_folder:
        return locate(model)
    with suppress(ModelError):
        return locate(model)
    source = _source(model)
    with files.lock(model.cache / "lock", wait=_DOWNLOAD_WAIT):
        with suppress(ModelError):
            return locate(model)  # another process got there first
        try:
            _download(model, source)
        except (ImportError, ModelError):
            raise
        except Exception as error:  # the hub's client raises many kinds
            reason = str(error.__cause__ or error).strip().partition("\n")[0]
            fix = "Check the name and the network"
            raise ModelError(f"could not download {source.repository} ({reason}). {fix}") from None
    return locate(model)


def _weights_in(folder: Path) -> str:
    for name in _USUAL_WEIGHTS:
        if (folder / name).exists():
            return name
    return _USUAL_WEIGHTS[0]


def _check_again(model: Model, file: str, old: Receipt) -> Receipt:
    """A user's own folder may change. A download may not."""
    new = _new_receipt(model, file, old.listed)
    if not model.is_folder and new.digest != old.digest:
        raise ModelError(f"the cached model {model.name} is damaged. {_FETCH_AGAIN}")
    if wrong := _off_the_pin(model, file):
        problem = f"the cached model {model.name} has another {wrong} than daybook expects"
        raise ModelError(f"{problem}. {_FETCH_AGAIN}")
    with suppress(OSError):  # in a read-only cache, the next search hashes the files again
        records.write(_receipt_path(model), new)
    return new


def _off_the_pin(model: Model, weights: str) -> str:
    """The first of a pinned model's files that is not that revision's, if any."""
    if not model.revision:
        return ""
    for name, expected in _PINS[model.name].sha256.items():
        if name in (_DEFAULT_WEIGHTS, _SAFETENSORS) and name != weights:
            continue  # other weights are in use, so these are not here
        if _sha256(model.folder / name) != expected:
            return name
    return ""


def _receipt_path(model: Model) -> Path:
    return model.cache / "receipt.json"


def _new_receipt(model: Model, file: str, listed: bool) -> Receipt:
    hashes = [_sha256(model.folder / name)[:_DIGEST_DIGITS] for name in (file, TOKENIZER)]
    found = stamp(model.folder, file, TOKENIZER)
    return Receipt(file, "".join(hashes), found, listed, model.revision)


def stamp(folder: Path, *names: str) -> tuple[str, ...]:
    """Changes when one of the files does."""
    return tuple(stamps.of_content(folder / name) for name in names)


def _sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _source(model: Model) -> _Source:
    from fastembed import TextEmbedding  # heavy, and absent from bare Python
    from fastembed.rerank.cross_encoder import TextCrossEncoder

    if model.file:
        return _Source(model.name, model.file)
    for item in TextEmbedding.list_supported_models() + TextCrossEncoder.list_supported_models():
        if item["model"].lower() == model.name.lower():
            more_files = tuple(item["additional_files"])
            return _Source(item["sources"]["hf"], item["model_file"], more_files, listed=True)
    return _Source(model.name, "")


def _download(model: Model, source: _Source) -> None:
    import huggingface_hub as hub  # heavy
    from huggingface_hub.utils.tqdm import disable_progress_bars  # as above

    if not sys.stderr.isatty():  # it would draw its bars into a log
        disable_progress_bars()
    revision = model.revision or None
    file = _SAFETENSORS if source.file == _CONVERTED else source.file
    if not file:
        offered = hub.list_repo_files(source.repository, revision=revision)
        file = _weights_among(offered, source.repository)
    # Offline, the client can pass an old file off as fetched.
    (model.cache / file).unlink(missing_ok=True)
    hub.snapshot_download(
        source.repository,
        revision=revision,
        allow_patterns=[f"{file}*", *_SMALL_FILES, *source.more_files],
        local_dir=model.cache,
        force_download=True,
    )
    if wrong := _off_the_pin(model, file):
        problem = f"the {wrong} that was downloaded for {model.name} has the wrong SHA-256"
        raise ModelError(f"{problem}. Check any proxy or HF_ENDPOINT, and try again")
    if source.file == _CONVERTED:
        from daybook.vectors import conversion  # heavy

        conversion.convert(model.cache / file, model.cache / _CONVERTED, MAX_TOKENS)
        (model.cache / file).unlink()
    records.write(_receipt_path(model), _new_receipt(model, source.file or file, source.listed))


def _weights_among(offered: list[str], repository: str) -> str:
    for name in _USUAL_WEIGHTS:
        if name in offered:
            return name
    fix = "Name one in embedding.file"
    raise ModelError(f"{repository} has no ONNX file that daybook knows. {fix}")
