"""An OpenAI-compatible server, through the official client. Its key is never stored."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from daybook.common.text import one_line
from daybook.errors import DaybookError
from daybook.llm.ollama import Ollama, context_of
from daybook.redaction import MARK, redact
from daybook.store.settings import Embedding, Llm

if TYPE_CHECKING:
    from openai import OpenAI

_OPENAI = "https://api.openai.com/v1"
_QUOTED_ERROR = 200


class Server:
    def __init__(self, section: Embedding | Llm, timeout: float, retries: int) -> None:
        self._url = section.base_url
        self._variable = section.api_key_env
        self._timeout = timeout
        self._retries = retries
        self._ollama_context: int | None = None
        self.address = redact(self._url) or _OPENAI

    def ollama(self, client: "OpenAI", model: str) -> Ollama | None:
        """The same server by its own API, if it is Ollama. It is asked once."""
        if self._ollama_context is None:
            self._ollama_context = context_of(client, model) if self._url else 0
        return Ollama(client, model, self._ollama_context) if self._ollama_context else None

    @contextmanager
    def client(self, failure: type[DaybookError]) -> Iterator["OpenAI"]:
        try:
            import openai  # optional, and slow to import
        except ImportError:
            fix = "Run `daybook setup --openai`"
            raise failure(f"the OpenAI client is not installed. {fix}") from None
        key = os.environ.get(self._variable, "")
        if not key and not self._url:
            raise failure(f"{self._variable} is not set. Put the API key in that variable")
        try:
            with openai.OpenAI(
                api_key=key or "none",  # local servers take any key, and the client insists on one
                base_url=self._url or _OPENAI,
                timeout=self._timeout,
                max_retries=self._retries,
            ) as client:
                yield client
        # The client does not check an answer's shape, so a wrong one fails where it is read.
        except (openai.OpenAIError, AttributeError, TypeError, ValueError, IndexError) as error:
            reason = str(error)
            body = getattr(error, "body", None)
            if isinstance(body, str) and body not in reason:  # Ollama's errors are plain text
                reason += f" - {body}"
            if key:  # servers quote a wrong key back
                reason = reason.replace(key, MARK)
            reason = one_line(redact(reason), _QUOTED_ERROR)
            raise failure(f"{self.address} failed: {reason}") from None
