"""Keeps an error inside a Qt event handler from ending the process."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def guarded() -> Iterator[None]:
    """Catch any exception, and report it through `sys.excepthook`. Use it as a decorator on event handlers.

    PySide can crash while it passes on an exception from a handler that was itself triggered from Python.
    """
    try:
        yield
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)
