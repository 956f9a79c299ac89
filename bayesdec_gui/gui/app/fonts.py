"""Gives Qt the system's fonts where it would find none."""

import os
import sys
from pathlib import Path

from PySide6.QtGui import QFont, QFontDatabase
from PySide6.QtWidgets import QApplication

_FAMILIES = ("Segoe UI", "Tahoma", "Arial", "DejaVu Sans")


def find_fonts(application: QApplication) -> None:
    """Let an application that draws off screen on Windows use the system's fonts. Call it before any text is drawn.

    There Qt looks only in a folder of its own, which is empty, and would draw each letter as a box.
    """
    if (sys.platform, application.platformName()) != ("win32", "offscreen"):
        return
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ.get("WINDIR", "C:/Windows"), "Fonts")))
    # Qt's own choice is whichever family comes first in the alphabet.
    if family := next(filter(QFontDatabase.hasFamily, _FAMILIES), None):
        application.setFont(QFont(family, application.font().pointSize()))
