"""The one door through which a scenario changes."""

from collections.abc import Callable, Hashable
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.data.dataset import Dataset
from bayesdec_gui.core.model.scenario import Scenario
from bayesdec_gui.core.util.deferred import Deferred, Pending, Unavailable
from bayesdec_gui.core.util.effort import USUAL_EFFORT, Effort
from bayesdec_gui.gui.state.background import Background
from bayesdec_gui.io import scenario_file
from bayesdec_gui.io.atomic import modified_at
from bayesdec_gui.io.data import deferred_rows, reading_key


class _Change(QUndoCommand):
    def __init__(self, name: str, before: Scenario, after: Scenario, settle: Callable[[Scenario], None]) -> None:
        super().__init__(name)
        self._before, self._after, self._settle = before, after, settle

    def redo(self) -> None:
        self._settle(self._after)

    def undo(self) -> None:
        self._settle(self._before)


class _Reading(NamedTuple):
    """Pairs the reading of a scenario's rows with a key that says which rows those are."""

    key: Hashable
    rows: Deferred[Dataset | Unavailable | None]


class Controller(QObject):
    changed = Signal()
    """There is a new analysis to show."""
    opened = Signal()
    """Another scenario took the place of this one. Comes just before `changed`."""
    saved = Signal()

    def __init__(
        self, scenario: Scenario, path: Path | None = None, parent: QObject | None = None, effort: Effort = USUAL_EFFORT
    ) -> None:
        super().__init__(parent)
        self.history = QUndoStack(self)
        self.history.setUndoLimit(1000)
        self._effort, self.background = effort, Background(self, effort)
        self.background.progressed.connect(self._follow_background)
        self._reading: _Reading | None = None
        self.analysis = self._analysed(scenario, None)
        self.settled = scenario
        self._belong_to(path)

    @property
    def scenario(self) -> Scenario:
        return self.analysis.scenario

    def apply(self, name: str, scenario: Scenario) -> None:
        """Make one undoable change. This also ends a run of previews."""
        if scenario == self.settled:
            self.cancel_preview()
        else:
            self.history.push(_Change(name, self.settled, scenario, self._settle))

    def preview(self, scenario: Scenario) -> None:
        """Show a step of a drag, without adding to the history."""
        if scenario != self.scenario or self._reading is None:
            self.analysis = self._analysed(scenario, self.analysis)
            self.changed.emit()

    def cancel_preview(self) -> None:
        self.preview(self.settled)

    def open(self, scenario: Scenario, path: Path | None = None) -> None:
        self.forget_rows()
        self.analysis, self.settled = self._analysed(scenario, None), scenario
        self._belong_to(path)
        self.history.clear()
        self.history.setClean()  # clearing an empty history does not
        self.opened.emit()
        self.changed.emit()

    def save(self, path: Path) -> None:
        scenario_file.save(self.settled, path)
        self._belong_to(path)
        self.history.setClean()
        self.saved.emit()

    def _belong_to(self, path: Path | None) -> None:
        self.path = path and path.absolute()
        self.file_time = None if path is None else modified_at(path)

    def forget_rows(self) -> None:
        """Make the next change look at the data file again, even if it leaves the scenario as it is."""
        self._reading = None

    def _analysed(self, scenario: Scenario, previous: Analysis | None) -> Analysis:
        self.background.forget()
        rows = self._rows_of(scenario)
        return Analysis(scenario, rows, previous=previous, schedule=self.background.schedule, effort=self._effort)

    def _rows_of(self, scenario: Scenario) -> Dataset | Unavailable | Pending | None:
        """Return the scenario's rows, reading them in the background. An edit does not read the same table again."""
        if scenario.data is None or scenario.data.is_in_memory:
            self._reading = _Reading(None, deferred_rows(scenario))
        elif self._reading is None or self._reading.key != reading_key(scenario.data):
            self._reading = _Reading(reading_key(scenario.data), deferred_rows(scenario))
        rows = self._reading.rows
        return rows.get() if rows.ready else self.background.schedule(rows)

    def _follow_background(self) -> None:
        """Show the rows once they have been read."""
        if isinstance(self.analysis.rows, Pending) and not isinstance(self._rows_of(self.scenario), Pending):
            self.analysis = self._analysed(self.scenario, self.analysis)
            self.changed.emit()

    def _settle(self, scenario: Scenario) -> None:
        self.settled = scenario
        self.preview(scenario)
