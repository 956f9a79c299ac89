"""Labels, buttons, choosers and layouts in the window's style."""

import html
from collections.abc import Callable, Mapping, Sequence
from typing import Generic, TypeVar

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QHelpEvent, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QLabel,
    QLayout,
    QMenu,
    QToolButton,
    QToolTip,
    QWidget,
)

from bayesdec_gui.io.glossary import explanations

T = TypeVar("T")


def tip(text: str) -> str:
    """A tooltip that shows the text as it is; Qt would otherwise guess whether it is HTML."""
    return f"<qt>{html.escape(text)}</qt>" if text else ""


def menu_text(text: str) -> str:
    return text.replace("&", "&&")


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    made = QLabel(text)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setProperty("role", role)
    made.setWordWrap(wrap)
    return made


def button(text: str, explanation: str, on_click: Callable[[], object] | None = None) -> QToolButton:
    made = QToolButton()
    made.setText(text)
    made.setToolTip(tip(explanation))
    made.setAccessibleName(explanation)
    if on_click is not None:
        made.clicked.connect(lambda: on_click())
    return made


def menu_button(text: str, explanation: str, menu: QMenu) -> QToolButton:
    made = button(f"{text} ▾", explanation)
    made.setMenu(menu)
    # The pointer and the focus go elsewhere while a menu is open, and the button is not told.
    menu.aboutToHide.connect(lambda: made.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False))
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    return made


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
    """None is a stretch."""
    return _box(QBoxLayout.Direction.LeftToRight, items, spacing)


def column(*items: QWidget | QLayout | None, spacing: int = 4) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, items, spacing)


class Chooser(QComboBox):
    """A drop-down list that a passing scroll wheel does not change."""

    def __init__(self, name: str, choices: Sequence[str] = ()) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setMaxVisibleItems(20)
        self._choices: list[str] = []
        self.offer(choices)

    def offer(self, choices: Sequence[str]) -> None:
        """Replace the choices, keeping the current one if it is still among them."""
        if list(choices) != self._choices:
            self._choices, current = list(choices), self.currentText()
            self.clear()
            self.addItems(self._choices)
            self.setCurrentText(current)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Options(Chooser, Generic[T]):
    """A choice among values, each shown by a name."""

    def __init__(self, name: str, texts: Mapping[T, str]) -> None:
        super().__init__(name, list(texts.values()))
        self._values = list(texts)

    @property
    def value(self) -> T:
        return self._values[self.currentIndex()]

    @value.setter
    def value(self, value: T) -> None:
        self.setCurrentIndex(self._values.index(value))


def explain_terms(text: str, event: QHelpEvent, widget: QWidget) -> bool:
    """As a tooltip."""
    QToolTip.showText(event.globalPos(), "".join(f"<p>{html.escape(line)}</p>" for line in explanations(text)), widget)
    return True


def confirm(text: str, widget: QWidget) -> None:
    """For what leaves no trace in the window."""
    QToolTip.showText(widget.mapToGlobal(widget.rect().center()), tip(text), None, QRect(), 2500)
