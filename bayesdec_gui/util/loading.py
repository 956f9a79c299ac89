"""Speeds up the loading of the program."""

import builtins
import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager

_is_whole_program = False


def declare_whole_program() -> None:
    """Note that BayesDec is all that this process runs, and is no part of someone's script or notebook.

    Call it before NumPy loads. Its matrix products then keep to one thread, unless the user has said otherwise: more
    are slow to start, and on a busy machine they wait for each other many times longer than they work.
    """
    global _is_whole_program
    _is_whole_program = True
    os.environ.setdefault("OMP_NUM_THREADS", "1")


def drop_import_hook() -> None:
    """Remove the hook with which PySide reads the source of each module that is imported after it.

    It serves only `from __feature__ import …`, which BayesDec does not use. A script may, and so keeps the hook.
    """
    if _is_whole_program:
        builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)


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
