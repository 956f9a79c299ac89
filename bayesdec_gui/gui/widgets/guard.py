"""Keeping an error inside an event handler from ending the process."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def guarded() -> Iterator[None]:
    """Reports the error here. PySide can crash while it passes one on from a handler that Python set off."""
    try:
        yield
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)
