"""A model's tokenizer and its ONNX session, each loaded once in a process and as quickly as can be.

Optimising the default model's graph takes most of its loading, so the result is kept in the cache.
Its weights are then mapped and not read, and a query touches only its own words' rows.
"""

import os
import shutil
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import onnxruntime
from onnxruntime import GraphOptimizationLevel, InferenceSession, SessionOptions
from tokenizers import Tokenizer

from daybook.common import files, paths
from daybook.errors import BusyError
from daybook.vectors import models
from daybook.vectors.models import Installed, ModelError, loading

_LOG_FATAL_ONLY = 4  # on ONNX Runtime's scale. Its errors are raised as well
_GRAPH = "model.onnx"
_WEIGHTS = "weights"
_RECEIPT = "receipt"
_LOCK = "lock"


@lru_cache(maxsize=2)
def tokenizer(model: Installed, most_tokens: int) -> Tokenizer:
    with loading(model.folder):
        loaded = Tokenizer.from_file(str(model.folder / models.TOKENIZER))
    loaded.no_padding()
    loaded.enable_truncation(most_tokens)
    return loaded


def session(model: Installed, *, for_many: bool) -> InferenceSession:
    """One `for_many` texts takes longer to load, and gives the same vectors sooner."""
    return _prepared(model, for_many) or _original(model)


@lru_cache(maxsize=2)
def _original(model: Installed) -> InferenceSession:
    with loading(model.folder):
        return _open(model.folder / model.file, _options())


@lru_cache(maxsize=2)
def _prepared(model: Installed, for_many: bool) -> InferenceSession | None:
    """None for another model, or if the copy can be neither used nor made just now."""
    if not model.is_default:  # it may be too large to keep twice
        return None
    folder = paths.cache_dir() / "prepared" / f"{model.digest}-{onnxruntime.__version__}"
    options = _options()
    options.graph_optimization_level = GraphOptimizationLevel.ORT_DISABLE_ALL
    if not for_many:
        options.add_session_config_entry("session.disable_prepacking", "1")
    try:
        if not _is_whole(folder):
            with files.lock(folder.with_name(_LOCK), wait=0), loading(folder):
                _prepare(model, folder)
    except (OSError, BusyError, ModelError):
        return None
    with suppress(ModelError), loading(folder):
        return _open(folder / _GRAPH, options)
    with suppress(OSError):
        (folder / _RECEIPT).unlink()  # so the next process makes it again
    return None


def _stamp(folder: Path) -> bytes:
    return " ".join(models.stamp(folder, _GRAPH, _WEIGHTS)).encode()


def _is_whole(folder: Path) -> bool:
    """Weights that were changed would load, and give wrong vectors."""
    try:
        return (folder / _RECEIPT).read_bytes() == _stamp(folder)
    except OSError:
        return False


def _prepare(model: Installed, folder: Path) -> None:
    """Under the lock. The receipt comes last, so no one uses what a crash leaves."""
    if _is_whole(folder):  # another process was quicker
        return
    _prune(folder)
    files.make_dirs(folder)
    options = _options()
    # The next level would tie the file to this processor.
    options.graph_optimization_level = GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(folder / _GRAPH)
    apart = "session.optimized_model_external_initializers_file_name"
    options.add_session_config_entry(apart, _WEIGHTS)
    try:
        _open(model.folder / model.file, options)
        for name in (_GRAPH, _WEIGHTS):
            with (folder / name).open("rb+") as file:
                os.fsync(file.fileno())
        files.write(folder / _RECEIPT, _stamp(folder))
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def _prune(folder: Path) -> None:
    """Remove it, and all but the newest other copy: two environments may share the cache."""
    others = [each for each in folder.parent.iterdir() if each.is_dir() and each != folder]
    others.sort(key=lambda each: each.stat().st_mtime)
    for each in (folder, *others[:-1]):  # a process that has the weights mapped keeps them
        shutil.rmtree(each, ignore_errors=True)


def _options() -> SessionOptions:
    options = SessionOptions()
    options.intra_op_num_threads = 1  # texts run side by side instead
    options.log_severity_level = _LOG_FATAL_ONLY
    return options


def _open(path: Path, options: SessionOptions) -> InferenceSession:
    return InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
