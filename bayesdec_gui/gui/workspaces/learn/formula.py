"""The line of mathematics with which the Learn workspace leads."""

import math
from collections.abc import Sequence

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QFontInfo, QPaintEvent
from PySide6.QtWidgets import QApplication

from bayesdec_gui.display.document import Block, Paragraph, as_text
from bayesdec_gui.gui.widgets.guard import guarded
from bayesdec_gui.gui.widgets.reader import ResultsBrowser


class FormulaLine(ResultsBrowser):
    """Shows a formula in a pane that is just as tall as it, and hides itself if there is none.

    The typesetter is slow to load, so the formula is plain text until the pane has been painted once.
    """

    def __init__(self, name: str) -> None:
        self._formula: Sequence[Block] = ()
        self._was_painted = False
        super().__init__(name)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().documentLayout().documentSizeChanged.connect(self._fit_height)

    def display(self, blocks: Sequence[Block]) -> None:
        self._formula = blocks
        super().display(blocks if self._was_painted else [Paragraph(as_text(blocks).strip())])
        self.setVisible(bool(blocks))

    def enlarge(self, factor: float) -> None:
        """Make the formula so many times the size of the window's text."""
        size = round(factor * QFontInfo(QApplication.font()).pixelSize())
        if (style := f"QTextBrowser {{ font-size: {size}px; }}") != self.styleSheet():
            self.setStyleSheet(style)

    def _fit_height(self) -> None:
        self.setFixedHeight(math.ceil(self.document().size().height()))

    @guarded()
    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._was_painted:
            self._was_painted = True
            QTimer.singleShot(0, self, self._typeset)

    def _typeset(self) -> None:
        self.display(self._formula)
