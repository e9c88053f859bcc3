"""Ollama's own API. Through its OpenAI one, input past the context is dropped without a word.

That context is 4,096 tokens on most machines, and only this API can ask for more, or for a refusal.
"""

from typing import TYPE_CHECKING

from daybook.common.records import items, string, table
from daybook.llm import LlmError

if TYPE_CHECKING:
    from openai import OpenAI

_ASKING_TIMEOUT = 3  # seconds
_BYTES_A_TOKEN = 2  # few, since ids and paths take many tokens
_ANSWER_TOKENS = 4096
_LEAST_CONTEXT = 8192
_TOO_LONG = ("context length", "context size")  # the wording differs between versions
_SHORTEST_HALVED = 16  # characters


def _address(client: "OpenAI", action: str) -> str:
    root = str(client.base_url).rstrip("/").removesuffix("/v1")
    return f"{root}/api/{action}"


def context_of(client: "OpenAI", model: str) -> int:
    """The most tokens that a model can take. 0 unless the server is Ollama, and has it."""
    import openai  # optional, and slow to import

    quick = client.with_options(timeout=_ASKING_TIMEOUT, max_retries=0)
    try:
        if not table(quick.get(_address(client, "version"), cast_to=object)).get("version"):
            return 0
        shown = client.post(_address(client, "show"), cast_to=object, body={"model": model})
    except (openai.APIError, ValueError):  # the request that follows will say what is wrong
        return 0
    facts = table(table(shown).get("model_info"))
    length = facts.get(f"{string(facts.get('general.architecture'))}.context_length")
    return length if isinstance(length, int) else 0


class Ollama:
    def __init__(self, client: "OpenAI", model: str, most_tokens: int) -> None:
        self._client = client
        self._model = model
        self._most_tokens = most_tokens

    def _post(self, action: str, **fields: object) -> dict[str, object] | None:
        """None if the input is too long."""
        import openai  # optional, and slow to import

        body = {"model": self._model, "truncate": False, **fields}
        try:
            answer = self._client.post(_address(self._client, action), cast_to=object, body=body)
        except openai.APIStatusError as error:
            if any(words in error.response.text for words in _TOO_LONG):
                return None
            raise
        return table(answer)

    def _context_for(self, prompt: str) -> int:
        """In few steps, because each change of size loads the model again."""
        needed = len(prompt.encode(errors="replace")) // _BYTES_A_TOKEN + _ANSWER_TOKENS
        context = _LEAST_CONTEXT
        while context < needed:
            context *= 2
        return min(context, self._most_tokens)

    def complete(self, instructions: str, material: str) -> str:
        context = self._context_for(instructions + material)
        messages = [
            {"role": "system", "content": instructions},
            {"role": "user", "content": material},
        ]
        options = {"num_ctx": context}
        answer = self._post("chat", messages=messages, options=options, shift=False, stream=False)
        if answer is None or _filled(answer, context):
            problem = f"the request does not fit in the {context:,} tokens of {self._model}"
            raise LlmError(f"{problem}. Set llm.model to one with a longer context")
        return string(table(answer.get("message")).get("content"))

    def embed(self, texts: list[str], prefix: str) -> list[list[float]]:
        """Each text begins with `prefix`. One that is too long gets the mean of its halves."""
        if answer := self._post("embed", input=texts):
            return [_numbers(row) for row in items(answer.get("embeddings"))]
        if len(texts) > 1:
            middle = len(texts) // 2
            return self.embed(texts[:middle], prefix) + self.embed(texts[middle:], prefix)
        text = texts[0].removeprefix(prefix)
        if len(text) < _SHORTEST_HALVED:
            raise ValueError(f"{self._model} gives no vector even for a few words")
        middle = len(text) // 2
        first, second = self.embed([prefix + text[:middle], prefix + text[middle:]], prefix)
        return [[(one + other) / 2 for one, other in zip(first, second, strict=True)]]


def _filled(answer: dict[str, object], context: int) -> bool:
    """Before 0.12.6 Ollama cuts whatever it is told, and only its counts show that."""
    counts = (answer.get(name) for name in ("prompt_eval_count", "eval_count"))
    return sum(count for count in counts if isinstance(count, int)) >= context


def _numbers(row: object) -> list[float]:
    return [value for value in items(row) if isinstance(value, int | float)]
