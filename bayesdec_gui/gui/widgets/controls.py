"""Labels, buttons, choosers and layouts in the window's style."""

import html
from collections.abc import Callable, Mapping, Sequence
from typing import Generic, TypeVar

from PySide6.QtCore import QEvent, QObject, QRect, Qt
from PySide6.QtGui import QHelpEvent, QMouseEvent, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QLabel,
    QLayout,
    QMenu,
    QSizePolicy,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QToolButton,
    QToolTip,
    QWidget,
)

from bayesdec_gui.display.formats import with_hats_in_place
from bayesdec_gui.files.glossary import explanations
from bayesdec_gui.gui.widgets.editing import Edit, finish_typing

T = TypeVar("T")


def tip(text: str) -> str:
    """Return a tooltip that shows the text literally. Qt would otherwise guess whether it is HTML."""
    return f"<qt>{html.escape(with_hats_in_place(text))}</qt>" if text else ""


def menu_text(text: str) -> str:
    """Escape each ampersand, which a menu would otherwise take as marking a shortcut key."""
    return text.replace("&", "&&")


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Make a plain-text label. `role` picks its style in the theme: "heading", "quiet" or "alarm"."""
    widget = QLabel(text)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setProperty("role", role)
    widget.setWordWrap(wrap)
    return widget


class ElidedLabel(QLabel):
    """Shows a line of plain text in any width, ending in "…" if there is more. `role` is as for `label`."""

    def __init__(self, role: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        QStylePainter(self).drawItemText(
            self.rect(), self.alignment(), self.palette(), self.isEnabled(), text, self.foregroundRole()
        )


class _FlatButton(QToolButton):
    """Commits any typing when it is pressed. Nothing else would, since a click on it does not move the focus."""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if finish_typing(self):
            super().mousePressEvent(event)


def button(text: str, explanation: str, on_click: Callable[[], object] | None = None) -> QToolButton:
    """Make a flat button. `explanation` is its tooltip and its name for screen readers."""
    widget = _FlatButton()
    widget.setText(text)
    widget.setToolTip(tip(explanation))
    widget.setAccessibleName(explanation)
    if on_click is not None:
        widget.clicked.connect(lambda: on_click())
    return widget


def menu_button(text: str, explanation: str, menu: QMenu) -> QToolButton:
    """Make a flat button that opens a menu when pressed."""
    widget = button(f"{text} ▾", explanation)
    widget.setMenu(menu)
    # The pointer and the focus go elsewhere while a menu is open, and the button is not told.
    menu.aboutToHide.connect(lambda: widget.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False))
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    return widget


def _box(direction: QBoxLayout.Direction, items: Sequence[QWidget | QLayout | None], spacing: int) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setContentsMargins(0, 0, 0, 0)
    box.setSpacing(spacing)
    for item in items:
        if item is None:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item)
        else:
            box.addWidget(item)
    return box


def row(*items: QWidget | QLayout | None, spacing: int = 6) -> QBoxLayout:
    """Lay out items from left to right, with no margins. None stands for a stretch of empty space."""
    return _box(QBoxLayout.Direction.LeftToRight, items, spacing)


def column(*items: QWidget | QLayout | None, spacing: int = 4) -> QBoxLayout:
    """Lay out items from top to bottom, with no margins. None stands for a stretch of empty space."""
    return _box(QBoxLayout.Direction.TopToBottom, items, spacing)


class Chooser(QComboBox):
    """Shows a drop-down list of texts that the scroll wheel does not change. `name` is for screen readers."""

    def __init__(self, name: str, choices: Sequence[str] = ()) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setMaxVisibleItems(20)
        self._choices: list[str] = []
        self._edit = Edit(self)
        self.offer(choices)

    def offer(self, choices: Sequence[str]) -> None:
        """Replace the choices, keeping the current one if it is still among them."""
        if list(choices) != self._choices:
            self._choices, current = list(choices), self.currentText()
            self.clear()
            self.addItems(self._choices)
            self.setCurrentText(current)

    def showPopup(self) -> None:
        super().showPopup()
        if self.view().isVisible():
            self._edit.begin()
            self.view().installEventFilter(self)  # Qt has ways to close the list that do not call hidePopup

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Hide:
            watched.removeEventFilter(self)
            self._edit.end()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        """Paint as Qt does, but end a text that does not fit in "…", where Qt would cut through a letter."""
        option, painter = QStyleOptionComboBox(), QStylePainter(self)
        self.initStyleOption(option)
        box = QStyle.ComplexControl.CC_ComboBox
        room = self.style().subControlRect(box, option, QStyle.SubControl.SC_ComboBoxEditField, self).width()
        option.currentText = self.fontMetrics().elidedText(self.currentText(), Qt.TextElideMode.ElideRight, room)
        painter.drawComplexControl(box, option)
        painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class ValueChooser(Chooser, Generic[T]):
    """Shows a drop-down list of values, each under the text that `texts` gives it."""

    def __init__(self, name: str, texts: Mapping[T, str]) -> None:
        super().__init__(name, list(texts.values()))
        self._values = list(texts)

    @property
    def value(self) -> T:
        """The value whose text is selected."""
        return self._values[self.currentIndex()]

    @value.setter
    def value(self, value: T) -> None:
        self.setCurrentIndex(self._values.index(value))


def explain_terms(text: str, event: QHelpEvent, widget: QWidget) -> bool:
    """Show the glossary's explanations of the terms in `text` as a tooltip, and return True for "event handled"."""
    QToolTip.showText(event.globalPos(), "".join(f"<p>{html.escape(line)}</p>" for line in explanations(text)), widget)
    return True


def show_confirmation(text: str, widget: QWidget) -> None:
    """Show a brief message over a widget, to confirm an action that leaves no other trace in the window."""
    QToolTip.showText(widget.mapToGlobal(widget.rect().center()), tip(text), None, QRect(), 2500)
