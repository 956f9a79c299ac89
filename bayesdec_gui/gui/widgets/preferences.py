"""Stores the user's preferences between runs: the theme, the size of text and the layout."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QByteArray, QCoreApplication, QSettings, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QSplitter, QWidget

from bayesdec_gui.display.charts.scales import ScaleChoice

_LARGE_TEXT_SCALE = 1.3
_FALLBACK_POINT_SIZE = 9  # for a font whose size is set in pixels, and so has no point size
_PRESENTATION_SCALE = 1.6
AXES: dict[ScaleChoice, str] = {
    "auto": "Logarithmic where &needed",
    "linear": "Always &linear",
    "log": "Logarithmic where &possible",
}
THEMES = {"system": "Follow the &system", "light": "&Light", "dark": "&Dark"}


def settings() -> QSettings:
    """Return the user's settings, which are kept in an INI file on every platform."""
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "BayesDec", "BayesDec")


def settings_folder() -> Path:
    """Return the folder that holds the user's settings, the error log and unsaved work."""
    return Path(settings().fileName()).parent


def is_dark() -> bool:
    """Return whether to use the dark theme: as the user chose, or else as the system is set."""
    chosen = settings().value("theme")
    if chosen in ("light", "dark"):
        return chosen == "dark"
    return QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark


def has_large_text() -> bool:
    """Return whether the user has asked for large text."""
    return str(settings().value("large text")).lower() == "true"


def axis_scale() -> ScaleChoice:
    """Return where the user wants logarithmic axes."""
    chosen = settings().value("axes")
    return next((each for each in AXES if each == chosen), "auto")


def magnification() -> float:
    """Return the factor by which text is now enlarged, which is 1 at the normal size."""
    return float(QCoreApplication.instance().property("magnification") or 1.0)  # type: ignore[union-attr]


def apply_text_size(is_presenting: bool = False) -> None:
    """Scale the whole application's font to the preferred size, so that dialogs and menus follow.

    The font is left alone unless the user has asked for large text, or is presenting.
    """
    wanted = _LARGE_TEXT_SCALE if has_large_text() else 1.0
    if is_presenting:
        wanted = _PRESENTATION_SCALE
    if wanted != magnification():
        font = QApplication.font()
        if font.pointSizeF() > 0:
            font.setPointSizeF(font.pointSizeF() * wanted / magnification())
        else:
            font.setPointSizeF(_FALLBACK_POINT_SIZE * wanted)
        QCoreApplication.instance().setProperty("magnification", wanted)  # type: ignore[union-attr]
        QApplication.setFont(font)


class Splitter(QSplitter):
    """Divides space between widgets, and remembers between runs where the user left its handles.

    `name` is its key in the settings, and `parts` gives each widget's default size relative to the others.
    """

    def __init__(self, name: str, orientation: Qt.Orientation, parts: Mapping[QWidget, int]) -> None:
        super().__init__(orientation, childrenCollapsible=False, handleWidth=1)
        self._key, self._default_sizes = f"layout/{name}", list(parts.values())
        for part in parts:
            self.addWidget(part)
        self.reset()
        if isinstance(state := settings().value(self._key), QByteArray):
            self.restoreState(state)
        self.splitterMoved.connect(self._save_state)

    def reset(self) -> None:
        """Give the widgets their default sizes again."""
        self.setSizes(self._default_sizes)

    def _save_state(self) -> None:
        settings().setValue(self._key, self.saveState())
