"""What is remembered between runs: the theme, the size of text and the layout."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QByteArray, QCoreApplication, QSettings, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QSplitter, QWidget

LARGE = 1.3
THEMES = {"system": "Follow the &system", "light": "&Light", "dark": "&Dark"}


def settings() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "BayesDec", "BayesDec")


def own_folder() -> Path:
    """For the settings, the log and unsaved work."""
    return Path(settings().fileName()).parent


def is_dark() -> bool:
    chosen = settings().value("theme")
    follows = chosen not in ("light", "dark")
    return QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark if follows else chosen == "dark"


def has_large_text() -> bool:
    return str(settings().value("large text")).lower() == "true"


def magnification() -> float:
    return float(QCoreApplication.instance().property("magnification") or 1.0)  # type: ignore[union-attr]


def size_the_text() -> None:
    """For the whole application, so that dialogs and menus follow. Its font is touched only if the user asks."""
    if (wanted := LARGE if has_large_text() else 1.0) != magnification():
        font = QApplication.font()
        font.setPointSizeF(max(font.pointSizeF(), 0) * wanted / magnification() or 9 * wanted)
        QCoreApplication.instance().setProperty("magnification", wanted)  # type: ignore[union-attr]
        QApplication.setFont(font)


class Splitter(QSplitter):
    """One whose handles stay where the user leaves them."""

    def __init__(self, name: str, orientation: Qt.Orientation, parts: Mapping[QWidget, int]) -> None:
        super().__init__(orientation, childrenCollapsible=False, handleWidth=1)
        self._key, self._shares = f"layout/{name}", list(parts.values())
        for part in parts:
            self.addWidget(part)
        self.reset()
        if isinstance(state := settings().value(self._key), QByteArray):
            self.restoreState(state)
        self.splitterMoved.connect(self._remember)

    def reset(self) -> None:
        self.setSizes(self._shares)

    def _remember(self) -> None:
        settings().setValue(self._key, self.saveState())
