"""Keeps Linux's C library from holding on to freed memory. Other systems hand it back unasked."""

import ctypes
import sys

_M_ARENA_MAX = -8  # from malloc.h


def _call_glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*map(ctypes.c_long, arguments))


def share_one_heap() -> None:
    """Make the threads that start from now on share one heap. This affects the whole process, so is not for a library.

    Otherwise each gets its own, and keeps there up to 64 MB that no other can use and nothing hands back. Sharing costs
    little, since Python's lock already makes them allocate in turn.
    """
    _call_glibc("mallopt", _M_ARENA_MAX, 1)


def release_free_memory() -> None:
    """Hand back the heap's free pages, which otherwise stay for as long as anything above them is in use."""
    _call_glibc("malloc_trim", 0)
