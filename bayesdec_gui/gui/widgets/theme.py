"""The light and dark themes: their colours, and the window's style sheet."""

import functools
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from bayesdec_gui.editing.sheets import colours
from bayesdec_gui.editing.sheets.colours import ColourId
from bayesdec_gui.files.examples import resource


@dataclass(frozen=True, eq=False)
class Theme:
    """Holds the colours of one theme, each as "#rrggbb"."""

    paper: str
    """The background of plots, tables and text."""
    panel: str
    """The background of the window around them."""
    line: str
    """Borders and grid lines."""
    faint: str
    """Disabled text and scroll bars."""
    text: str
    quiet: str
    """Secondary text, and axes."""
    selection: str
    """The background of what is selected."""
    alarm: str
    """Errors and refused entries."""
    added: str
    """The extra loss that the user's own threshold adds."""
    series: tuple[str, ...]
    """The colours of classes and actions, in order."""

    @property
    def accent(self) -> str:
        """The colour of links, focus rings and checked boxes."""
        return self.series[0]

    def name(self, colour_id: ColourId) -> str:
        """Return a colour as "#rrggbb". Once the series colours run out, they repeat, lighter and darker in turn."""
        if colour_id < 0:
            return {colours.TEXT: self.text, colours.HIGHLIGHT: self.added}.get(colour_id, self.quiet)
        repeat, position = divmod(colour_id, len(self.series))
        if repeat == 0:
            return self.series[position]
        lightness_percent = 150 if repeat % 2 == 1 else 62
        return QColor(self.series[position]).lighter(lightness_percent).name()

    def colour(self, colour_id: ColourId, alpha: float = 1.0) -> QColor:
        """Return a colour with opacity `alpha`. It is cached and shared, so do not change it."""
        return _colour(self, colour_id, alpha)

    def tint(self, colour_id: ColourId, share: float) -> QColor:
        """Return an opaque mix of the background with `share` of a colour. It paints faster than a translucent one."""
        return _tint(self, colour_id, share)


@functools.lru_cache(maxsize=1024)
def _colour(theme: Theme, colour_id: ColourId, alpha: float) -> QColor:
    result = QColor(theme.name(colour_id))
    result.setAlphaF(alpha)
    return result


@functools.lru_cache(maxsize=1024)
def _tint(theme: Theme, colour_id: ColourId, share: float) -> QColor:
    background, full = np.array(QColor(theme.paper).getRgbF()), np.array(theme.colour(colour_id).getRgbF())
    return QColor.fromRgbF(*(background + share * (full - background)))


# Okabe and Ito's colours come first. Their yellow is left out, because a line of it vanishes on white.
LIGHT = Theme(
    paper="#ffffff",
    panel="#f3f4f6",
    line="#d4d8de",
    faint="#a9afb8",
    text="#1f2328",
    quiet="#636b75",
    selection="#d6e9f8",
    alarm="#b3261e",
    added="#a0208f",
    series=colours.SERIES,
)
GREYSCALE = replace(
    LIGHT,
    text="#000000",
    quiet="#666666",
    added="#000000",
    series=("#222222", "#8c8c8c", "#555555", "#aaaaaa", "#3c3c3c", "#707070"),
)
DARK = Theme(
    paper="#1b1d21",
    panel="#26292e",
    line="#41464e",
    faint="#646b75",
    text="#e3e5e8",
    quiet="#a0a7b1",
    selection="#27496a",
    alarm="#f2837b",
    added="#f07fe0",
    series=(
        "#3d9fe0",
        "#f07b28",
        "#1fbf92",
        "#dd8fba",
        "#f0b429",
        "#9bd4f5",
        "#a98be0",
        "#c8925a",
        "#c2c24e",
        "#62b8b4",
    ),
)


def theme_of(widget: QWidget) -> Theme:
    """Return the theme of a widget's window. A dialog has the theme of the window that owns it."""
    window = widget.window()
    owner = window.parentWidget()
    if owner is not None:
        return theme_of(owner)
    return DARK if window.property("dark") else LIGHT


def apply_theme(window: QWidget, theme: Theme) -> None:
    """Apply a theme to a window. Inside another program's Qt application, that program's palette is left alone."""
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.panel), QColor(theme.panel))
    roles = {
        theme.paper: (role.Base, role.ToolTipBase),
        theme.text: (role.Text, role.WindowText, role.ButtonText, role.HighlightedText, role.ToolTipText),
        theme.quiet: (role.PlaceholderText,),
        theme.selection: (role.Highlight,),
        theme.accent: (role.Accent, role.Link),
    }
    for colour, uses in roles.items():
        for use in uses:
            palette.setColor(use, QColor(colour))
    for use in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, use, QColor(theme.faint))
    window.setProperty("dark", theme is DARK)
    window.setPalette(palette)
    if QApplication.applicationName() == "BayesDec":  # check boxes and file dialogs take the application's colours
        QApplication.setPalette(palette)
    window.setStyleSheet(_STYLE.format(t=theme, tick=Path(str(resource("tick.svg"))).as_posix()))


_STYLE = """
QWidget {{ color: {t.text}; selection-color: {t.text}; selection-background-color: {t.selection}; }}
QWidget:disabled {{ color: {t.faint}; }}
QMainWindow, QDialog, QMenuBar, QStatusBar, QScrollArea, #panel {{ background: {t.panel}; }}
QLabel[role="heading"] {{ font-weight: 600; }}
#divider {{ background: {t.line}; }}
QLabel[role="quiet"] {{ color: {t.quiet}; }}
QLabel[role="alarm"] {{ color: {t.alarm}; }}
QLabel[role="picture"] {{ border: 1px solid {t.line}; }}
QLabel[role="callout"] {{
    background: {t.paper}; color: {t.alarm}; border: 1px solid {t.alarm}; border-radius: 4px; padding: 6px; }}
#page, QTextBrowser {{ background: {t.paper}; border: none; }}
QToolBar {{ background: {t.panel}; border: none; border-bottom: 1px solid {t.line}; padding: 2px 6px; }}
QToolButton {{ border: 1px solid transparent; border-radius: 4px; padding: 2px 3px; }}
QToolBar QToolButton {{ padding: 2px 6px; }}
QToolButton:hover, QToolButton:focus {{ background: {t.selection}; }}
QToolButton::menu-indicator {{ image: none; }}
QPushButton, QComboBox, QAbstractSpinBox {{ background-color: {t.paper}; }}
QLineEdit, QPlainTextEdit {{
    background: {t.paper}; border: 1px solid {t.line}; border-radius: 3px; padding: 2px; }}
QLineEdit:focus, QPlainTextEdit:focus {{ border-color: {t.accent}; }}
QMenu, QAbstractItemView {{ background: {t.paper}; border: 1px solid {t.line}; }}
QMenu::item:selected, QMenuBar::item:selected {{ background: {t.selection}; }}
QTableView {{ gridline-color: {t.line}; }}
QHeaderView {{ border: none; }}
QHeaderView::section, QTableCornerButton::section {{
    background: {t.paper}; border: none; border-right: 1px solid {t.line}; border-bottom: 1px solid {t.line};
    padding: 2px 4px; }}
QHeaderView::section:horizontal {{ color: {t.quiet}; }}
#ring {{ border: 2px solid {t.accent}; border-radius: 3px; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QSplitter::handle {{ background: {t.line}; }}
QTabWidget::pane {{ border: none; border-top: 1px solid {t.line}; }}
QTabBar::tab {{ padding: 6px 14px; border: none; border-bottom: 2px solid transparent; color: {t.quiet}; }}
#features::tab {{ padding: 3px 8px; }}
QTabBar::tab:selected {{ border-bottom-color: {t.accent}; color: {t.text}; }}
QTabBar::tab:selected:focus {{ background: {t.selection}; }}
QSlider::groove:horizontal {{ height: 4px; background: {t.line}; border-radius: 2px; }}
QSlider::handle:horizontal {{ width: 14px; margin: -5px 0; border-radius: 7px; background: {t.accent}; }}
QSlider::handle:horizontal:focus {{ background: {t.text}; }}
QSlider::handle:horizontal:disabled {{ background: {t.line}; }}
QProgressBar {{ background: {t.line}; border: none; border-radius: 3px; text-align: center; }}
QProgressBar::chunk {{ background: {t.faint}; border-radius: 3px; }}
QCheckBox::indicator {{
    width: 11px; height: 11px; border: 1px solid {t.quiet}; border-radius: 3px; background: {t.paper}; }}
QCheckBox::indicator:checked {{ background: {t.accent}; border-color: {t.accent}; image: url("{tick}"); }}
QCheckBox:focus {{ background: {t.selection}; }}
QToolBar::separator {{ background: {t.line}; width: 1px; margin: 4px 6px; }}
QScrollBar {{ background: transparent; border: none; }}
QScrollBar:vertical {{ width: 10px; }}
QScrollBar:horizontal {{ height: 10px; }}
QScrollBar::handle {{ background: {t.faint}; border-radius: 3px; margin: 2px; min-height: 24px; min-width: 6px; }}
QScrollBar::handle:horizontal {{ min-height: 6px; min-width: 24px; }}
#page QScrollBar:disabled {{ background: {t.paper}; }}
QScrollBar::handle:disabled {{ background: transparent; }}
QScrollBar::handle:hover {{ background: {t.quiet}; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
QToolTip {{ background: {t.paper}; color: {t.text}; border: 1px solid {t.line}; }}
"""
