"""Tells Linux's C library when to keep freed memory, and when to hand it back. Other systems decide that unasked."""

import ctypes
import sys

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # from malloc.h
_LARGE_BLOCK = 32 * 2**20  # the most to which the library would raise its own threshold


def _call_glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*map(ctypes.c_long, arguments))


def set_up_the_heap() -> None:
    """Suit the heap to a window. This affects the whole process, so is not for a library.

    The threads that start from now on share one heap. Otherwise each gets its own, and keeps there up to 64 MB that no
    other can use and nothing hands back. Sharing costs little, since Python's lock already makes them allocate in turn.

    The arrays of one edit leave their pages to the next, and `release_free_memory` hands those back.
    """
    _call_glibc("mallopt", _M_ARENA_MAX, 1)
    _call_glibc("mallopt", _M_MMAP_THRESHOLD, _LARGE_BLOCK)
    _call_glibc("mallopt", _M_TRIM_THRESHOLD, 2 * _LARGE_BLOCK)


def release_free_memory() -> None:
    """Hand back the heap's free pages, which otherwise stay for as long as anything above them is in use."""
    _call_glibc("malloc_trim", 0)
