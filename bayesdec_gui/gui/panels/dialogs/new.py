"""Holds the dialog of File ▸ New, which asks what the user has and shows the examples."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QMargins, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QPainter, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import (
    QAbstractButton,
    QButtonGroup,
    QDialog,
    QFrame,
    QGridLayout,
    QLabel,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QWidget,
)

from bayesdec_gui.files.gallery import GALLERY, PICTURE_SIZE, Example
from bayesdec_gui.gui.widgets.controls import column, label, row
from bayesdec_gui.gui.widgets.guard import guarded
from bayesdec_gui.gui.widgets.icons import SIDE, icon_picture
from bayesdec_gui.gui.widgets.preferences import magnification
from bayesdec_gui.gui.widgets.theme import DARK, theme_of

_WIDTH = 1300
_MARGIN = 18
_AROUND = QMargins(20, 40, 20, 20)  # the least room left on the screen, which the title bar needs


class Start(NamedTuple):
    """Describes a way to start a scenario, and what it calls."""

    icon: str
    title: str
    line: str
    run: Callable[[], object]


class _Card(QAbstractButton):
    """Shows a picture, a title and a line as one button. With `is_boxed` it has a border even when at rest."""

    focused = Signal()

    def __init__(self, picture: QLabel, title: str, line: str, is_boxed: bool) -> None:
        super().__init__()
        self._is_boxed = is_boxed
        self.setAccessibleName(title)
        self.setAccessibleDescription(line)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        name = label(title, "heading" if is_boxed else "", wrap=True)
        layout = row(picture, column(None, name, label(line, "quiet", wrap=True), None, spacing=2))
        margin = 14 if is_boxed else 5
        layout.setContentsMargins(margin, margin, margin, margin)
        layout.setSpacing(14 if is_boxed else 9)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    @guarded()
    def paintEvent(self, event: QPaintEvent) -> None:
        theme, is_lit = theme_of(self), self.hasFocus() or self.underMouse()
        if is_lit or self._is_boxed:
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QPen(QColor(theme.accent if self.hasFocus() else theme.line)))
                painter.setBrush(theme.tint(0, 0.1) if is_lit else QColor(theme.paper))
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if event.reason() != Qt.FocusReason.MouseFocusReason:  # the card must stay under a pointer that is pressing it
            self.focused.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)


class NewDialog(QDialog):
    """Offers the ways to start, and under them the examples. One click, or the arrows and Enter, chooses.

    `start_example` is given an example's name. With `at_examples`, the keyboard starts at the first of them.
    """

    def __init__(
        self, starts: Sequence[Start], start_example: Callable[[str], object], at_examples: bool, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("New")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._cards = QButtonGroup(self, exclusive=False)  # within a group, the arrows go to the nearest button
        self._scroller = QScrollArea(widgetResizable=True)
        self._scroller.setFrameShape(QFrame.Shape.NoFrame)
        self._scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        page = QWidget()
        page.setObjectName("panel")
        ways = row(*(self._start_card(each) for each in starts), spacing=12)
        for position in range(len(starts)):
            ways.setStretch(position, 1)
        layout = column(_question("What do you have?"), ways, _question("Or start from an example"), spacing=10)
        layout.insertSpacing(2, 10)
        layout.addLayout(self._gallery(start_example))
        layout.addStretch()
        page.setLayout(layout)
        self._scroller.setWidget(page)
        cancel = QPushButton("Cancel")
        cancel.clicked.connect(self.reject)
        self.setContentsMargins(_MARGIN, _MARGIN, _MARGIN, 12)
        self.setLayout(column(self._scroller, row(None, cancel)))
        room = parent.screen().availableSize().shrunkBy(_AROUND)
        width = min(round(_WIDTH * magnification()), room.width())
        self.ensurePolished()
        height = page.heightForWidth(width - 2 * _MARGIN) + cancel.sizeHint().height() + 2 * _MARGIN
        self.resize(QSize(width, height).boundedTo(room))
        self._cards.buttons()[len(starts) if at_examples else 0].setFocus()

    def _gallery(self, start_example: Callable[[str], object]) -> QGridLayout:
        """Lay out a column for each group. A group that fits under the last one shares its column."""
        grid = QGridLayout()
        grid.setHorizontalSpacing(8)
        grid.setVerticalSpacing(0)
        rows, across, down = 1 + max(map(len, GALLERY.values())), 0, 0
        for heading, group in GALLERY.items():
            if down + 1 + len(group) > rows:
                across, down = across + 1, 0
            title = label(heading, "heading", wrap=True)
            title.setContentsMargins(5, 0, 0, 4)
            title.setAlignment(Qt.AlignmentFlag.AlignBottom)
            for widget in (title, *(self._example_card(each, start_example) for each in group)):
                grid.addWidget(widget, down, across)
                down += 1
            grid.setColumnStretch(across, 1)
        return grid

    def _start_card(self, start: Start) -> _Card:
        picture = QLabel()
        size = QSize(SIDE, SIDE) * 2 * magnification()
        picture.setPixmap(icon_picture(start.icon, theme_of(self).accent, size, self.devicePixelRatioF()))
        return self._connected(_Card(picture, start.title, start.line, is_boxed=True), start.run)

    def _example_card(self, example: Example, start_example: Callable[[str], object]) -> _Card:
        picture = label(role="picture")
        picture.setPixmap(QPixmap(str(example.picture(theme_of(self) is DARK))))
        picture.setScaledContents(True)
        picture.setFixedSize(QSize(*PICTURE_SIZE).grownBy(QMargins(1, 1, 1, 1)))  # for its border
        card = _Card(picture, example.title, example.line, is_boxed=False)
        return self._connected(card, partial(start_example, example.name))

    def _connected(self, card: _Card, run: Callable[[], object]) -> _Card:
        def choose() -> None:
            self.accept()  # first, since `run` may open a dialog of its own
            run()

        self._cards.addButton(card)
        card.clicked.connect(choose)
        card.focused.connect(lambda: self._scroller.ensureWidgetVisible(card))
        return card


def _question(text: str) -> QLabel:
    widget = label(text, "heading")
    font = widget.font()
    font.setPointSizeF(1.3 * widget.fontInfo().pointSizeF())
    widget.setFont(font)
    return widget
