"""Keeps the error log, which every running copy of the program writes to."""

import logging
import os
import shutil
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile

_MOST_BYTES = 1_000_000
_WAIT_MILLISECONDS = 1000


class ErrorLog(logging.FileHandler):
    """Appends to a file, and moves its text to NAME.1 when it is full.

    The file is copied and emptied, never renamed. Windows cannot rename a file that is open, and each copy of the
    program keeps this one open so that a crash can be written there.
    """

    def __init__(self, path: Path) -> None:
        super().__init__(path, encoding="utf-8", errors="backslashreplace")
        self.setFormatter(logging.Formatter("%(asctime)s %(message)s"))

    def emit(self, record: logging.LogRecord) -> None:
        """Write a record. If the log cannot be locked or copied, it grows, so that nothing is lost."""
        turn = QLockFile(f"{self.baseFilename}.lock")
        try:
            if turn.tryLock(_WAIT_MILLISECONDS):
                with suppress(OSError):
                    self._make_room()
            super().emit(record)
        finally:
            turn.unlock()

    def _make_room(self) -> None:
        if Path(self.baseFilename).stat().st_size >= _MOST_BYTES:
            shutil.copyfile(self.baseFilename, f"{self.baseFilename}.1")
            os.truncate(self.baseFilename, 0)
