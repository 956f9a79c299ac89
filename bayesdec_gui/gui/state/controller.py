"""The controller, through which every change to the scenario passes."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.data.dataset import Dataset
from bayesdec_gui.display.charts.scales import ScaleChoice
from bayesdec_gui.files import scenario_file
from bayesdec_gui.files.data import deferred_rows, holds_its_rows, reading_key
from bayesdec_gui.files.page import PageSources
from bayesdec_gui.gui.state.background import Background
from bayesdec_gui.model.dependencies import changed_fields
from bayesdec_gui.model.page_sections import without_the_pin
from bayesdec_gui.model.scenario import Scenario, held_rows, holding_rows
from bayesdec_gui.util.atomic import modified_at
from bayesdec_gui.util.deferred import Deferred, Pending, Unavailable
from bayesdec_gui.util.effort import USUAL_EFFORT, Effort


class _Change(QUndoCommand):
    """Holds one step of the undo history, as the whole scenario before it and after it."""

    def __init__(self, name: str, before: Scenario, after: Scenario, commit: Callable[[Scenario], None]) -> None:
        super().__init__(name)
        self._before, self._after, self._commit = before, after, commit

    def redo(self) -> None:
        self._commit(self._after)

    def undo(self) -> None:
        self._commit(self._before)


class _RowsRequest(NamedTuple):
    """Pairs the reading of a scenario's rows with a key that says which rows those are."""

    key: Hashable
    rows: Deferred[Dataset | Unavailable | None]


def _are_the_same(one: Scenario, other: Scenario) -> bool:
    """Return whether two scenarios are equal, and so are their solved rules and any rows that both hold."""
    rows = held_rows(one), held_rows(other)
    return one == other and one.rule == other.rule and (any(each is None for each in rows) or rows[0] == rows[1])


class Controller(QObject):
    """Holds the scenario being edited, with its analysis, its undo history and the path of its file."""

    changed = Signal()
    """Emitted when there is a new analysis to show."""
    opened = Signal()
    """Emitted when another scenario is opened in place of this one, just before `changed`."""
    saved = Signal()

    def __init__(
        self, scenario: Scenario, path: Path | None = None, parent: QObject | None = None, effort: Effort = USUAL_EFFORT
    ) -> None:
        super().__init__(parent)
        self.history = QUndoStack(self)
        self.history.setUndoLimit(1000)
        self._effort = effort
        self.background = Background(self, effort)
        self.background.progressed.connect(self._show_rule_when_ready)
        self._rows_request: _RowsRequest | None = None
        self.axis_scale: ScaleChoice = "auto"
        """Where the window's plots have logarithmic axes."""
        self.edited: frozenset[str] | None = None
        """While `changed` tells of an edit, the fields of the scenario that differ. Otherwise None: anything may."""
        self._on_model = False
        self.sources = PageSources()
        """The other cases and rules that the scenario's sections name."""
        self.committed = scenario
        """The scenario as of the last undoable change, without any preview. This is what is saved."""
        self.analysis = self._start_analysis(scenario, None)
        self._set_path(path)

    @property
    def scenario(self) -> Scenario:
        """The scenario on show, which during a drag is the latest preview."""
        return self.analysis.scenario

    def apply(self, name: str, scenario: Scenario) -> None:
        """Make one undoable change, called `name` in the Edit menu. This also ends a run of previews."""
        if _are_the_same(scenario, self.committed):
            self.cancel_preview()
        else:
            self.history.push(_Change(name, self.committed, scenario, self._commit))

    def preview(self, scenario: Scenario) -> None:
        """Show a scenario without adding it to the history, as for each step of a drag."""
        if not _are_the_same(scenario, self.scenario) or self._rows_request is None:
            before, self.analysis = self.analysis, self._start_analysis(scenario, self.analysis)
            self.edited = changed_fields(before.scenario, self.scenario) if before.rows is self.analysis.rows else None
            try:
                self.changed.emit()
            finally:
                self.edited = None

    def cancel_preview(self) -> None:
        """Go back to showing the scenario as of the last undoable change."""
        self.preview(self.committed)

    def set_on_model(self, on_model: bool) -> None:
        """Evaluate under the model, or on the data. This changes no scenario, and so is not undone."""
        self._on_model = on_model
        self.analysis = self._start_analysis(self.scenario, self.analysis)
        self.changed.emit()

    def pin(self, solved: Scenario) -> None:
        """Keep the present rule as "before". `solved` is the scenario on show, with its solved rule."""
        from bayesdec_gui.topics.pin.result import pinned_keys  # loaded only once a rule is pinned

        self.apply("Pin the rule", replace(self.scenario, pin=pinned_keys(solved)))

    def unpin(self) -> None:
        """Let go of the pinned rule, and of any comparison with it."""
        sections = tuple(without_the_pin(self.scenario.sections))
        self.apply("Unpin the rule", replace(self.scenario, pin=None, sections=sections))

    def open(self, scenario: Scenario, path: Path | None = None) -> None:
        """Replace the scenario, and clear the undo history. `path` is None if it has no file yet."""
        self.forget_rows()
        self._on_model, self.sources = False, PageSources()
        self.committed = scenario
        self.analysis = self._start_analysis(scenario, None)
        self._set_path(path)
        self.history.clear()
        self.history.setClean()  # clearing an empty history does not
        self.opened.emit()
        self.changed.emit()

    def save(self, path: Path, solve: Callable[[Scenario], Scenario] = lambda scenario: scenario) -> None:
        """Write the scenario and its rule, without any preview, to `path`, which becomes its file.

        `solve` may solve the rule beforehand, where the user can see that and cancel it.
        """
        scenario_file.save(solve(self.committed), path)
        self._set_path(path)
        self.history.setClean()
        self.saved.emit()

    def _set_path(self, path: Path | None) -> None:
        """Note the scenario's file and its modification time, so that a change by another program can be noticed."""
        self.path = None if path is None else path.absolute()
        self.file_time = None if path is None else modified_at(path)

    def forget_rows(self) -> None:
        """Make the next change look at the data file again, even if it leaves the scenario as it is."""
        self._rows_request = None

    def _start_analysis(self, scenario: Scenario, previous: Analysis | None) -> Analysis:
        """Drop the queued work, and return an analysis that reuses what it can from `previous`."""
        self.background.clear_queue()
        return self._analysis_of(scenario, previous)

    def _analysis_of(self, scenario: Scenario, previous: Analysis | None) -> Analysis:
        rows = self._rows_of(scenario)
        if isinstance(rows, Dataset) and held_rows(scenario) is not rows:
            # From now on every edit, export and undo has these very rows, whatever becomes of their file.
            is_committed, scenario = scenario == self.committed, holding_rows(scenario, rows)
            self.committed = scenario if is_committed else self.committed
        return Analysis(
            scenario,
            rows,
            previous=previous,
            schedule=self.background.schedule,
            effort=self._effort,
            checks=self.sources.checks(scenario, self._on_model and scenario.data is not None),
        )

    def _rows_of(self, scenario: Scenario) -> Dataset | Unavailable | Pending | None:
        """Return the scenario's rows, reading them in the background. An edit does not read the same table again."""
        if scenario.data is None or scenario.data.is_in_memory or holds_its_rows(scenario):
            self._rows_request = _RowsRequest(None, Deferred.of(held_rows(scenario)))
        elif self._rows_request is None or self._rows_request.key != reading_key(scenario):
            self._rows_request = _RowsRequest(reading_key(scenario), deferred_rows(scenario))
        rows = self._rows_request.rows
        return rows.get() if rows.ready else self.background.schedule(rows)

    def _show_rule_when_ready(self) -> None:
        """Show the rows once they have been read, and the rule once its limits are solved or their search is halted."""
        if isinstance(self.analysis.rows, Pending):
            if isinstance(self._rows_of(self.scenario), Pending):
                return
            self.analysis = self._start_analysis(self.scenario, self.analysis)
        elif self.analysis.pending_rule is not None:  # the queue is kept, since the search itself may be in it
            self.analysis = self._analysis_of(self.scenario, self.analysis)
        else:
            return
        self.changed.emit()

    @property
    def typical_values(self) -> Mapping[str, float]:
        """The typical value of each of the data's columns of numbers, or nothing if there are no rows."""
        return self.analysis.rows.typical_values if isinstance(self.analysis.rows, Dataset) else {}

    @property
    def possible_groups(self) -> tuple[str, ...]:
        """The names of the data's columns that a limit can hold in each group of."""
        return self.analysis.rows.possible_groups if isinstance(self.analysis.rows, Dataset) else ()

    def _commit(self, scenario: Scenario) -> None:
        self.committed = scenario
        self.preview(scenario)
