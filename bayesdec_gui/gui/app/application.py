"""Takes the requests that the system sends to the program as a whole."""

from pathlib import Path

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from bayesdec_gui.files.scenario_file import SUFFIX


class Application(QApplication):
    """Notes each scenario that is double-clicked on macOS, which tells the running program and starts no other.

    An event filter could do the same, but every event of every widget would then pass through Python.
    """

    file_requested = Signal()

    def __init__(self, arguments: list[str]) -> None:
        super().__init__(arguments)
        self.requested_files: list[Path] = []
        """The scenarios that have yet to be opened. The first may come before there is a window."""

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QFileOpenEvent):
            return super().event(event)
        # macOS also sends the words of the command line that name files, such as Python's own script.
        if (path := Path(event.file())).suffix.lower() == SUFFIX:
            self.requested_files.append(path)
            self.file_requested.emit()
        return True
