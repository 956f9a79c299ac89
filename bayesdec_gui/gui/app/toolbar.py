"""Holds the main window's toolbar."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QToolBar, QToolButton, QWidget

from bayesdec_gui.gui.widgets.controls import menu_button
from bayesdec_gui.gui.widgets.icons import SIDE, icon
from bayesdec_gui.gui.widgets.preferences import magnification
from bayesdec_gui.gui.widgets.theme import Theme

_GAP = 3  # pixels between an icon and its text, where Qt leaves almost none


class Toolbar(QToolBar):
    """Shows groups of commands, each under the name of its icon. A menu becomes a drop-down button."""

    def __init__(self, parent: QWidget, *groups: dict[str, QAction | QMenu]) -> None:
        super().__init__("Tools", parent)
        self.setMovable(False)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._by_icon: dict[str, QAction | QToolButton] = {}
        for group in groups:
            if self._by_icon:
                self.addSeparator()
            self._by_icon |= {name: self._add(entry) for name, entry in group.items()}

    def _add(self, entry: QAction | QMenu) -> QAction | QToolButton:
        if isinstance(entry, QAction):
            entry.setIconVisibleInMenu(False)
            self.addAction(entry)
            return entry
        title = entry.title().replace("&", "")
        button = menu_button(title, title, entry)
        button.setToolButtonStyle(self.toolButtonStyle())
        self.iconSizeChanged.connect(button.setIconSize)
        self.addWidget(button)
        return button

    def draw_icons(self, theme: Theme) -> None:
        """Draw the icons in a theme, at a size that suits the text."""
        side = round(SIDE * magnification())
        self.setIconSize(QSize(side + _GAP, side))
        for name, entry in self._by_icon.items():
            entry.setIcon(icon(name, theme, self.iconSize()))
