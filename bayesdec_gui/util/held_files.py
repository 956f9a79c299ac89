"""Finds out whether another program holds a file open, which on Windows keeps it from being replaced or even read."""

import os
import sys
import time

HELD = "it is open in another program, such as Excel. Close it there and try again"

_PAUSES = (0.02, 0.05, 0.1, 0.3, 0.5)  # seconds
_GENERIC_READ, _SHARE_NOTHING, _OPEN_EXISTING, _SHARING_VIOLATION = 0x80000000, 0, 3, 32


def is_held(path: str | os.PathLike[str]) -> bool:
    """Return whether a program has the file open, on a system where that is in the way.

    Python's own errors cannot tell, since they say "Access is denied" for a lack of permission as well.
    """
    if sys.platform == "win32":
        import ctypes
        from ctypes.wintypes import DWORD, HANDLE

        system = ctypes.WinDLL("kernel32", use_last_error=True)
        system.CreateFileW.restype = HANDLE
        opened = system.CreateFileW(
            os.fspath(path), DWORD(_GENERIC_READ), _SHARE_NOTHING, None, _OPEN_EXISTING, 0, None
        )
        if opened == HANDLE(-1).value:
            return ctypes.get_last_error() == _SHARING_VIOLATION
        system.CloseHandle(HANDLE(opened))
    return False


def stays_held(path: str | os.PathLike[str]) -> bool:
    """Return whether a file is held for a whole second. A virus scanner or a backup lets go sooner."""
    for pause in _PAUSES:
        if not is_held(path):
            return False
        time.sleep(pause)
    return is_held(path)


def why_unreadable(error: OSError) -> str:
    """Say why a file could not be read."""
    if isinstance(error, PermissionError) and isinstance(error.filename, str) and is_held(error.filename):
        return HELD
    return error.strerror or str(error).partition("\n")[0]
