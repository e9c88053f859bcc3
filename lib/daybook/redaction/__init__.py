"""Removing secrets and private spans from text, in linear time and with the standard library alone.

This runs in the stop hook. So a module is loaded, and a pattern compiled, only once a plain
substring search has shown that the text could need it.
"""

from daybook.redaction.redactor import Redactor, redact
from daybook.redaction.spans import MARK, PRIVATE

__all__ = ["MARK", "PRIVATE", "Redactor", "redact"]
