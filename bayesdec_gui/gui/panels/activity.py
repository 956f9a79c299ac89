"""A progress bar for work in the background, which appears only when that work takes a while."""

from PySide6.QtWidgets import QProgressBar, QWidget

from bayesdec_gui.gui.state.background import Background
from bayesdec_gui.gui.widgets.controls import button, row

_STOPPED = "Stopped before it was worked out."


class Activity(QWidget):
    def __init__(self, background: Background) -> None:
        super().__init__()
        self._background, self._bar = background, QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Progress of the figures that are being worked out")
        self._bar.setFixedHeight(6)
        self._cancel = button("Cancel", "Stop working out the slow figures", lambda: background.halt(_STOPPED))
        self._resume = button("Resume", "Work out the slow figures", background.resume)
        self.setLayout(row(self._bar, self._cancel, self._resume))
        background.status.connect(self._show)
        background.progressed.connect(self._follow)
        self._show(None)

    def _follow(self) -> None:
        self._show(None if self._bar.isHidden() else 0.0)

    def _show(self, share: float | None) -> None:
        self._bar.setValue(round(100 * (share or 0)))
        self._bar.setVisible(share is not None)
        self._cancel.setVisible(share is not None)
        self._resume.setVisible(bool(self._background.halted))
        self.setVisible(share is not None or bool(self._background.halted))
