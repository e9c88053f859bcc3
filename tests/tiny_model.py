"""A GGUF model of one layer for a real Ollama. It tells whether its input held the word `heron`.

Attention is even over all tokens, so a heron counts wherever it stands, unless it was cut off.
"""

import struct

import numpy as np

WIDTH = 32
WORD, ANSWER, HERON, SEEN = range(4)  # the dimensions that are used
_ALIGNMENT = 32
_UNKNOWN, _NORMAL, _CONTROL, _USER_DEFINED, _BYTE = 2, 1, 3, 4, 6
_TOKENS = {
    "<unk>": _UNKNOWN,
    "<s>": _CONTROL,
    "</s>": _CONTROL,
    "heron": _USER_DEFINED,
    "<answer>heron</answer>": _NORMAL,
    "<answer>none</answer>": _NORMAL,
    **{f"<0x{byte:02X}>": _BYTE for byte in range(256)},  # so any other byte is one token
}
_END, _HERON, _YES, _NO = 2, 3, 4, 5
_TYPES = {int: (5, "i"), float: (6, "f")}
_UNSIGNED, _STRING, _ARRAY = 4, 8, 9


def _weights():
    embedding, output = np.zeros((2, len(_TOKENS), WIDTH))
    embedding[:, WORD] = 1
    embedding[_HERON, HERON] = 1
    embedding[[_YES, _NO]] = np.eye(WIDTH)[ANSWER]
    output[_NO, WORD], output[_YES, SEEN], output[_END, ANSWER] = 10, 100, 1_000_000

    nothing, values = np.zeros((2, WIDTH, WIDTH))
    values[SEEN, HERON] = 1000
    layer = dict.fromkeys(("attn_q", "attn_k", "ffn_gate", "ffn_up", "ffn_down"), nothing)
    layer |= {"attn_v": values, "attn_output": np.eye(WIDTH)}
    layer |= dict.fromkeys(("attn_norm", "ffn_norm"), np.ones(WIDTH))
    outer = {"token_embd": embedding, "output_norm": np.ones(WIDTH), "output": output}
    return outer | {f"blk.0.{name}": tensor for name, tensor in layer.items()}


def _facts(context):
    return {
        "general.architecture": "llama",
        "llama.context_length": context,
        "llama.embedding_length": WIDTH,
        "llama.feed_forward_length": WIDTH,
        "llama.block_count": 1,
        "llama.attention.head_count": 1,
        "llama.attention.head_count_kv": 1,
        "llama.attention.layer_norm_rms_epsilon": 1e-5,
        "tokenizer.ggml.model": "llama",
        "tokenizer.ggml.tokens": list(_TOKENS),
        "tokenizer.ggml.scores": [0.0] * len(_TOKENS),
        "tokenizer.ggml.token_type": list(_TOKENS.values()),
        "tokenizer.ggml.eos_token_id": _END,
    }


def _text(text):
    return struct.pack("<Q", len(text.encode())) + text.encode()


def _value(value):
    if isinstance(value, str):
        return struct.pack("<I", _STRING) + _text(value)
    if isinstance(value, int):
        return struct.pack("<II", _UNSIGNED, value)
    if isinstance(value, float):
        return struct.pack("<If", _TYPES[float][0], value)
    if isinstance(value[0], str):
        return struct.pack("<IIQ", _ARRAY, _STRING, len(value)) + b"".join(map(_text, value))
    kind, code = _TYPES[type(value[0])]
    return struct.pack(f"<IIQ{len(value)}{code}", _ARRAY, kind, len(value), *value)


def gguf(context, embeds=False):
    facts, weights = _facts(context), _weights()
    if embeds:
        facts["llama.pooling_type"] = 1  # the mean
    head = b"GGUF" + struct.pack("<IQQ", 3, len(weights), len(facts))
    head += b"".join(_text(key) + _value(value) for key, value in facts.items())
    data = b""
    for name, tensor in weights.items():
        shape = struct.pack(f"<I{tensor.ndim}Q", tensor.ndim, *reversed(tensor.shape))
        head += _text(f"{name}.weight") + shape + struct.pack("<IQ", 0, len(data))  # 0 is float32
        data += tensor.astype("<f4").tobytes()
    return head + bytes(-len(head) % _ALIGNMENT) + data
