"""Small pieces that several parts of the window use."""

import html
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cmp_to_key
from typing import Generic, TypeVar

from PySide6.QtCore import QLocale, QPoint, QRect, QSize, Qt, QTimer
from PySide6.QtGui import QHelpEvent, QMouseEvent, QShowEvent, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QSizePolicy,
    QToolButton,
    QToolTip,
    QWidget,
)

from bayesdec_gui.core.checks import ScenarioError
from bayesdec_gui.core.numerals import parse_number
from bayesdec_gui.core.progress import Cancelled
from bayesdec_gui.files.glossary import explanations
from bayesdec_gui.gui.controller import Controller
from bayesdec_gui.gui.guard import guarded
from bayesdec_gui.words.formats import sentence

T = TypeVar("T")


def decimal_comma() -> bool:
    return QLocale().decimalPoint() == ","


def read_number(text: str) -> float:
    return parse_number(text, decimal_comma())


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


class Callout(QLabel):
    """Says why an entry was refused, right under it. A window has one."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setProperty("role", "callout")
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(True)
        self.setFixedWidth(310)
        self._timer = QTimer(self, singleShot=True, interval=12_000)
        self._timer.timeout.connect(self.hide)

    @classmethod
    def explain(cls, error: ScenarioError, widget: QWidget, place: QRect | None = None) -> None:
        window, place = widget.window(), place or widget.rect()
        callout = window.findChild(cls) or cls(window)
        callout.setText(sentence(str(error)))
        callout.ensurePolished()
        callout.resize(callout.width(), callout.heightForWidth(callout.width()))
        corner = widget.mapTo(window, place.bottomLeft() + QPoint(0, 4))
        if corner.y() + callout.height() > window.height():
            corner.setY(corner.y() - place.height() - callout.height() - 6)
        callout.move(max(min(corner.x(), window.width() - callout.width() - 4), 0), corner.y())
        callout.show()
        callout.raise_()
        callout._timer.start()

    @classmethod
    def dismiss(cls, widget: QWidget) -> None:
        if callout := widget.window().findChild(cls, options=Qt.FindChildOption.FindDirectChildrenOnly):
            callout.hide()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.hide()


def attempt(change: Callable[[], object], widget: QWidget, place: QRect | None = None) -> bool:
    """Make the change, or explain at the widget why it cannot be made."""
    try:
        change()
    except Cancelled:
        return False
    except ScenarioError as error:
        Callout.explain(error, widget, place)
        return False
    return True


class Field(QLineEdit):
    """A line of text that is handed over when finished, and put back if refused."""

    def __init__(self, name: str, accept: Callable[[str], object], digits: int = 0) -> None:
        """With `digits`, it is just that wide."""
        super().__init__()
        self._digits = digits
        if digits:
            self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.setAccessibleName(name)
        self._accept, self._shown = accept, ""
        self.editingFinished.connect(self.finish)

    def sizeHint(self) -> QSize:
        usual = super().sizeHint()
        return QSize(self.fontMetrics().horizontalAdvance("0" * self._digits) or usual.width(), usual.height())

    def display(self, text: str) -> None:
        self._shown = text
        if text != self.text():
            self.setText(text)

    def finish(self) -> None:
        if self.text() != self._shown:
            attempt(lambda: self._accept(self.text().strip()), self)
            self.setText(self._shown)


class View(QWidget):
    """A part of the window that follows the controller, and does nothing while it is hidden."""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self.controller = controller
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        controller.changed.connect(self._follow)

    def refresh(self) -> None:
        raise NotImplementedError

    @guarded()
    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _follow(self) -> None:
        if self.isVisible():
            self.refresh()


class PatientView(View):
    """A view of results that may be slow. It is shown again as each one that it asked for arrives."""

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._waiting = False
        controller.background.progressed.connect(self._follow_background)

    def show_results(self) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        before = self.controller.background.wishes_made
        self.show_results()
        self._waiting = self.controller.background.wishes_made > before

    def _follow_background(self) -> None:
        if self._waiting:
            self._follow()


def explain_terms(text: str, event: QHelpEvent, widget: QWidget) -> bool:
    """As a tooltip."""
    QToolTip.showText(event.globalPos(), "".join(f"<p>{html.escape(line)}</p>" for line in explanations(text)), widget)
    return True


def in_reading_order(widget: QWidget) -> Iterator[QWidget]:
    """The controls that Tab can reach, as they lie on the screen rather than as they happened to be made."""

    def compare(one: QWidget, other: QWidget) -> int:
        is_beside = one.y() < other.y() + other.height() and other.y() < one.y() + one.height()
        return one.x() - other.x() if is_beside and one.x() != other.x() else one.y() - other.y()

    children = widget.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    for child in sorted(
        (each for each in children if each.isVisible() and not each.isWindow()), key=cmp_to_key(compare)
    ):
        if child.focusPolicy() & Qt.FocusPolicy.TabFocus and child.focusProxy() is None:
            yield from [child] * child.isEnabled()
        else:
            yield from in_reading_order(child)
