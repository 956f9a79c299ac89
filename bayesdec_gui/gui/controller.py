"""The one door through which a scenario changes."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from bayesdec_gui.core.analysis import Analysis
from bayesdec_gui.core.scenario import Scenario
from bayesdec_gui.files import scenario_file


class _Change(QUndoCommand):
    def __init__(self, name: str, before: Scenario, after: Scenario, settle: Callable[[Scenario], None]) -> None:
        super().__init__(name)
        self._before, self._after, self._settle = before, after, settle

    def redo(self) -> None:
        self._settle(self._after)

    def undo(self) -> None:
        self._settle(self._before)


class Controller(QObject):
    changed = Signal()
    """There is a new analysis to show."""
    opened = Signal()
    """Another scenario took the place of this one. Comes just before `changed`."""
    saved = Signal()

    def __init__(self, scenario: Scenario, path: Path | None = None, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.history = QUndoStack(self)
        self.history.setUndoLimit(1000)
        self.analysis = Analysis(scenario)
        self.path = path and path.absolute()
        self._settled = scenario

    @property
    def scenario(self) -> Scenario:
        return self.analysis.scenario

    def apply(self, name: str, scenario: Scenario) -> None:
        """Make one undoable change. This also ends a run of previews."""
        if scenario == self._settled:
            self.cancel_preview()
        else:
            self.history.push(_Change(name, self._settled, scenario, self._settle))

    def preview(self, scenario: Scenario) -> None:
        """Show a step of a drag, without adding to the history."""
        if scenario != self.scenario:
            self.analysis = Analysis(scenario, self.analysis)
            self.changed.emit()

    def cancel_preview(self) -> None:
        self.preview(self._settled)

    def open(self, scenario: Scenario, path: Path | None = None) -> None:
        self.analysis, self._settled, self.path = Analysis(scenario), scenario, path and path.absolute()
        self.history.clear()
        self.opened.emit()
        self.changed.emit()

    def save(self, path: Path) -> None:
        scenario_file.save(self._settled, path)
        self.path = path.absolute()
        self.history.setClean()
        self.saved.emit()

    def _settle(self, scenario: Scenario) -> None:
        self._settled = scenario
        self.preview(scenario)
