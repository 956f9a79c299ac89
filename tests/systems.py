"""Says what the system under the tests cannot do."""

import ctypes
import sys

import pytest

UNDER_WINE = sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version")
_PRIVILEGE_NOT_HELD = 1314


def make_link(path, target):
    """Make `path` a symbolic link, or skip the test where none can be made."""
    if UNDER_WINE:
        pytest.skip("Wine makes no symbolic links")
    try:
        path.symlink_to(target)
    except OSError as error:
        if getattr(error, "winerror", None) != _PRIVILEGE_NOT_HELD:
            raise
        pytest.skip("Windows lets only administrators, or Developer Mode, make symbolic links")
