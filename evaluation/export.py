"""Export a safetensors model to an ONNX folder that `embedding.model` or `reranker.model` can name.

Run it in an environment of its own, with torch, transformers, onnx and onnxruntime:
python evaluation/export.py intfloat/e5-small-v2 models/e5-small-v2
"""

import sys
from pathlib import Path

import torch
import transformers

_INPUTS = ["input_ids", "attention_mask", "token_type_ids"]


class _FirstOutput(torch.nn.Module):  # type: ignore[misc]
    """Takes its inputs in order and gives one tensor, as the exporter needs."""

    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, *tensors: torch.Tensor) -> torch.Tensor:
        return self.model(**dict(zip(_INPUTS, tensors, strict=True)))[0]


def export(name: str, folder: Path) -> None:
    kind = transformers.AutoModel
    if name.startswith("cross-encoder/"):
        kind = transformers.AutoModelForSequenceClassification
    model = kind.from_pretrained(name, attn_implementation="eager").eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    example = tokenizer(
        ["one short text", "two"], padding=True, return_tensors="pt", return_token_type_ids=True
    )
    folder.mkdir(parents=True, exist_ok=True)
    torch.onnx.export(
        _FirstOutput(model).eval(),
        tuple(example[key] for key in _INPUTS),
        str(folder / "model.onnx"),
        input_names=_INPUTS,
        dynamic_axes={key: {0: "batch", 1: "tokens"} for key in _INPUTS},
        dynamo=False,
    )
    tokenizer.save_pretrained(folder)
    model.config.save_pretrained(folder)


def main() -> None:
    export(sys.argv[1], Path(sys.argv[2]))
