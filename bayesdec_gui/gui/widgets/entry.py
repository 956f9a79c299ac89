"""Taking an entry, and saying at its place why it is refused."""

from collections.abc import Callable

from PySide6.QtCore import QLocale, QPoint, QRect, QSize, Qt, QTimer
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QLabel, QLineEdit, QSizePolicy, QWidget

from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.numerals import parse_number
from bayesdec_gui.core.util.progress import Cancelled
from bayesdec_gui.text.formats import sentence


def decimal_comma() -> bool:
    return QLocale().decimalPoint() == ","


def read_number(text: str) -> float:
    return parse_number(text, decimal_comma())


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
