"""An OpenAI-compatible server, through the official client. Its key comes from the environment alone."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from daybook.common.text import one_line
from daybook.errors import DaybookError
from daybook.store.redact import MARK, redact
from daybook.store.settings import Settings

if TYPE_CHECKING:
    from openai import OpenAI


class Server:
    def __init__(self, settings: Settings, section: str, timeout: float, retries: int) -> None:
        self.url, self.variable = config[f"{section}.base_url"], config[f"{section}.api_key_env"]
        self.address = redact(self.url) or "https://api.openai.com/v1"
        self.timeout, self.retries = timeout, retries

    @contextmanager
    def client(self, failure: type[DaybookError]) -> Iterator["OpenAI"]:
        try:
            import openai
        except ImportError:
            raise failure(
                "the OpenAI client is not installed. Run `./install.sh --openai`"
            ) from None
        key = os.environ.get(self.variable, "")
        if not key and not self.url:
            raise failure(f"{self.variable} is not set. Put the API key in that variable")
        try:
            # Local servers take any key, and the client insists on one.
            with openai.OpenAI(
                api_key=key or "none",
                base_url=self.url or self.address,
                timeout=self.timeout,
                max_retries=self.retries,
            ) as client:
                yield client
        except (openai.OpenAIError, AttributeError, TypeError, ValueError, IndexError) as error:
            reason = (
                str(error).replace(key, MARK) if key else str(error)
            )  # servers quote a wrong key back
            raise failure(f"{self.address} failed: {one_line(redact(reason), 200)}") from None
