"""Scrolls a page whose height depends on its width."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QWidget


class PageScroller(QScrollArea):
    """Scrolls a page up and down, and always leaves room for the bar.

    A bar that came and went would change the width, and with it the layout that called for the bar. If the narrower
    page is the shorter one, Qt goes back and forth until its stack overflows.
    """

    def __init__(self, page: QWidget) -> None:
        super().__init__(widgetResizable=True)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setWidget(page)
        self.verticalScrollBar().setEnabled(False)  # which the theme draws as no bar
        self.verticalScrollBar().rangeChanged.connect(self._enable_bar)

    def _enable_bar(self, _: int, maximum: int) -> None:
        self.verticalScrollBar().setEnabled(maximum > 0)
