"""Finds another process's windows by their titles, and presses keys in them, on X11 and on Windows."""

import ctypes
import subprocess
import sys

if sys.platform == "win32":
    from ctypes.wintypes import BOOL, DWORD, HWND, LPARAM

    _system = ctypes.WinDLL("user32")
    _CODES, _RELEASED = {"ctrl": 0x11, "Return": 0x0D}, 2

    def windows_of(process):
        """Return the visible windows of a process, by their titles."""
        found = {}

        @ctypes.WINFUNCTYPE(BOOL, HWND, LPARAM)
        def look(handle, _):
            window, owner, text = HWND(handle), DWORD(), ctypes.create_unicode_buffer(500)
            _system.GetWindowThreadProcessId(window, ctypes.byref(owner))
            _system.GetWindowTextW(window, text, len(text))
            if owner.value == process.pid and _system.IsWindowVisible(window):
                found[text.value] = window
            return True

        _system.EnumWindows(look, 0)
        return found

    def press(window, keys):
        """Press keys such as "ctrl+e" or "Return" in a window."""
        _system.SetForegroundWindow(window)
        codes = [_CODES.get(key) or ord(key.upper()) for key in keys.split("+")]
        for code in codes:
            _system.keybd_event(code, 0, 0, None)
        for code in reversed(codes):
            _system.keybd_event(code, 0, _RELEASED, None)

else:

    def _xdotool(*words):
        return subprocess.run(["xdotool", *words], capture_output=True, encoding="utf-8").stdout.strip()

    def windows_of(process):
        """Return the visible windows of a process, by their titles."""
        windows = _xdotool("search", "--onlyvisible", "--pid", str(process.pid)).split()
        return {_xdotool("getwindowname", each): each for each in windows}

    def press(window, keys):
        """Press keys such as "ctrl+e" or "Return" in a window, unless it has just closed."""
        _xdotool("windowfocus", window, "key", keys)
