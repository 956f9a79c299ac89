"""The one door through which a scenario changes."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.model.data_spec import DataSpec
from bayesdec_gui.core.model.scenario import Scenario
from bayesdec_gui.core.util.deferred import Deferred
from bayesdec_gui.gui.state.background import Background
from bayesdec_gui.io import scenario_file
from bayesdec_gui.io.atomic import modified_at
from bayesdec_gui.io.data import fetch_data, lacks_data


class _Change(QUndoCommand):
    def __init__(self, name: str, before: Scenario, after: Scenario, settle: Callable[[Scenario], None]) -> None:
        super().__init__(name)
        self._before, self._after, self._settle = before, after, settle

    def redo(self) -> None:
        self._settle(self._after)

    def undo(self) -> None:
        self._settle(self._before)


def _same(one: Scenario, other: Scenario) -> bool:
    """Data that were read afresh are a change, though the file would say the same."""
    return one == other and (one.data and one.data.dataset) is (other.data and other.data.dataset)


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
        self.background = Background(self)
        self.background.progressed.connect(self._follow_background)
        self._fetching: tuple[DataSpec, Deferred[str]] | None = None
        self.analysis = self._analysed(scenario, None)
        self.settled = scenario
        self._belong_to(path)

    @property
    def scenario(self) -> Scenario:
        return self.analysis.scenario

    def apply(self, name: str, scenario: Scenario) -> None:
        """Make one undoable change. This also ends a run of previews."""
        if _same(scenario, self.settled):
            self.cancel_preview()
        else:
            self.history.push(_Change(name, self.settled, scenario, self._settle))

    def preview(self, scenario: Scenario) -> None:
        """Show a step of a drag, without adding to the history."""
        if not _same(scenario, self.scenario):
            self.analysis = self._analysed(scenario, self.analysis)
            self.changed.emit()

    def cancel_preview(self) -> None:
        self.preview(self.settled)

    def open(self, scenario: Scenario, path: Path | None = None) -> None:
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

    def _analysed(self, scenario: Scenario, previous: Analysis | None) -> Analysis:
        self.background.forget()
        analysis = Analysis(scenario, previous, self.background.schedule)
        self._ask_for_data(analysis)
        return analysis

    def _ask_for_data(self, analysis: Analysis) -> None:
        """Each source is tried once, and the rule works meanwhile."""
        scenario = analysis.scenario
        if scenario.data is not None and lacks_data(scenario):
            if self._fetching is None or self._fetching[0] is not scenario.data:
                self._fetching = scenario.data, Deferred(partial(fetch_data, scenario))
            analysis.without_data = analysis.ask(self._fetching[1]) or ""

    def _follow_background(self) -> None:
        if self._fetching is not None and self._fetching[0] is self.scenario.data and self._fetching[1].ready:
            if self._fetching[1].get() != self.analysis.without_data or not lacks_data(self.scenario):
                self._fetching = self._fetching if lacks_data(self.scenario) else None
                self.analysis = self._analysed(self.scenario, self.analysis)
                self.changed.emit()
        else:
            self._ask_for_data(self.analysis)
        self.analysis.pending = self.background.halted or Analysis.pending

    def _settle(self, scenario: Scenario) -> None:
        self.settled = scenario
        self.preview(scenario)
