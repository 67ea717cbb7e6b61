"""What goes wrong, and what is doubtful."""

from __future__ import annotations

from typing import Any


class Error(Exception):
    """A job that failed.

    `kind` is that of a job's error, such as "module" or "device_lost", or "crashed"
    if halmark's process died. `partial` is the JSON of what had finished, or None.
    """

    def __init__(self, kind: str, message: str, partial: Any = None) -> None:
        # An executor rebuilds an exception from these.
        super().__init__(kind, message, partial)
        self.kind, self.message, self.partial = kind, message, partial

    def __str__(self) -> str:
        return self.message


class HalmarkWarning(UserWarning):
    """A reason to read a result with care."""
