"""Speeds up the loading of the program."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collection_paused() -> Iterator[None]:
    """Pause Python's garbage collector, which would scan the many lasting objects of a start again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.freeze()  # these two move the new objects to the oldest generation, without a scan
            gc.unfreeze()
            gc.enable()
