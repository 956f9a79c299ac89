"""Holds a file open as Excel does: really on Windows, and elsewhere by giving the answers that Windows gives."""

import ctypes
import os
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from bayesdec_gui.util import held_files

_READ_AND_WRITE, _OPEN_EXISTING = 0xC0000000, 3


@contextmanager
def held(path, may_be_read=True):
    if sys.platform == "win32":
        system = ctypes.WinDLL("kernel32")
        system.CreateFileW.restype = ctypes.c_void_p
        access = ctypes.c_ulong(_READ_AND_WRITE)
        handle = ctypes.c_void_p(system.CreateFileW(str(path), access, int(may_be_read), None, _OPEN_EXISTING, 0, None))
        try:
            yield
        finally:
            assert system.CloseHandle(handle)
        return

    def is_held(other):
        return Path(other).resolve() == Path(path).resolve()

    def replace(source, target):
        if is_held(target):
            raise PermissionError(13, "Access is denied")
        os.rename(source, target)  # noqa: PTH104

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(held_files, "is_held", is_held)
        patch.setattr(Path, "replace", replace)
        yield
