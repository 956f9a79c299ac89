"""Shows the progress of background work."""

from PySide6.QtWidgets import QProgressBar, QWidget

from bayesdec_gui.gui.state.background import Background
from bayesdec_gui.gui.widgets.controls import button, row

_STOPPED = "Stopped before it was worked out."


class Activity(QWidget):
    """Shows a progress bar and Cancel while background work takes a while, and Resume once it has been stopped."""

    def __init__(self, background: Background) -> None:
        super().__init__()
        self._background, self._bar = background, QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Progress of the figures that are being worked out")
        self._bar.setFixedHeight(6)
        self._cancel = button("Cancel", "Stop working out the slow figures", lambda: background.halt(_STOPPED))
        self._resume = button("Resume", "Work out the slow figures", background.resume)
        self.setLayout(row(self._bar, self._cancel, self._resume))
        background.status.connect(self._show_progress)
        background.progressed.connect(self._reset_progress)
        self._show_progress(None)

    def _reset_progress(self) -> None:
        """Empty the bar when a result arrives or the work stops or resumes, and update the buttons."""
        self._show_progress(None if self._bar.isHidden() else 0.0)

    def _show_progress(self, share: float | None) -> None:
        """Show the share of the work that is done, from 0 to 1. None hides the bar."""
        self._bar.setValue(round(100 * (share or 0)))
        self._bar.setVisible(share is not None)
        self._cancel.setVisible(share is not None)
        self._resume.setVisible(bool(self._background.halt_reason))
        self.setVisible(share is not None or bool(self._background.halt_reason))
