"""The Evaluate workspace's choices of cases, of groups and of other rules: On, by and vs."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QCheckBox, QFileDialog, QMenu, QWidget

from bayesdec_gui.analysis.check_setup import PINNED_NAME, Checks, Rival
from bayesdec_gui.data.dataset import Dataset
from bayesdec_gui.data.labelled_rows import Grouping
from bayesdec_gui.display.cures import without_options
from bayesdec_gui.files.scenario_file import SUFFIX, load
from bayesdec_gui.gui.panels.dialogs.prompts import show_error
from bayesdec_gui.gui.panels.dialogs.waiting import wait_for
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.controls import label, menu_button, menu_text, row, tip
from bayesdec_gui.gui.workspaces.figure_controls import Choice
from bayesdec_gui.model.data_spec import TableSpec
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.progress import Cancelled, Progress

if TYPE_CHECKING:
    from bayesdec_gui.files.sources import TableSource

_MODEL, _OWN_DATA, _ANOTHER_FILE, _NOTHING = "the model", "its own data", "another file…", "nothing"
_ANOTHER_SHEET = "another file or sheet…"
_TITLE = "Test the rule on other cases"


def _grouping_text(grouping: Grouping) -> str:
    text = grouping.column if grouping.period is None else f"{grouping.period} of {grouping.column}"
    return text if grouping.dates is None else f"{text}, as {'/'.join(grouping.dates)}"


class CheckControls(QWidget):
    """Lets the user choose what to test on, split by and compare with. `choose_file` asks for a data table."""

    def __init__(self, controller: Controller, choose_file: Callable[[str], TableSpec | None]) -> None:
        super().__init__()
        self._controller, self._choose_file = controller, choose_file
        self._files: dict[str, TableSource] = {}
        self._own_data: TableSource | None = None
        self._groupings: dict[str, Grouping] = {}
        self._on, self._by = Choice("Test on", "Cases to evaluate on"), Choice("Split by", "Column to group by")
        self._on.chooser.activated.connect(self._choose_cases)
        self._by.chooser.activated.connect(self._choose_grouping)
        for choice in (self._on, self._by):
            choice.chooser.setMaximumWidth(170)
        self._rival_menu = QMenu(self)
        self._rival_menu.aboutToShow.connect(self._list_rivals)
        self._rivals, self._vs = menu_button(_NOTHING, "Rules to compare with", self._rival_menu), QWidget()
        self._rivals.setMaximumWidth(190)
        self._vs.setLayout(row(label("Compare with"), self._rivals))
        self._at_priors = QCheckBox("at your priors")
        self._at_priors.setToolTip(
            tip("Weight the classes to your priors. Otherwise the cases count at their own mix.")
        )
        self._at_priors.clicked.connect(lambda is_checked: self._change(at_priors=is_checked))
        self.setLayout(row(self._on, self._by, self._vs, self._at_priors, None, spacing=10))
        controller.opened.connect(self._files.clear)

    @property
    def _table(self) -> "TableSource | None":
        """The source of the rows that are chosen under "Test on", or None if there are none."""
        checks = self._controller.checks
        if chosen := next((each for each in self._files.values() if each is checks.source), None):
            return chosen
        return None if checks.on_model else self._own_table

    @property
    def _own_table(self) -> "TableSource | None":
        if not isinstance(self._controller.analysis.rows, Dataset):
            return None
        from bayesdec_gui.files.sources import TableSource  # polars loads only when a table is wanted

        self._own_data = self._own_data or TableSource()
        return self._own_data

    def refresh(self) -> None:
        """Bring the lists up to date with the scenario and the controller's checks."""
        analysis, checks, table = self._controller.analysis, self._controller.checks, self._table
        has_model = analysis.scenario.data is None or analysis.cases.model is not None
        choices = [*([] if analysis.scenario.data is None else [_OWN_DATA]), *([_MODEL] if has_model else [])]
        current = _MODEL if checks.on_model and has_model else choices[0]
        current = next((name for name, each in self._files.items() if each is table), current)
        is_in_workbook = analysis.scenario.data is not None and analysis.scenario.data.sheet is not None
        self._on.offer([*choices, *self._files, _ANOTHER_SHEET if is_in_workbook else _ANOTHER_FILE], current)
        groupings = [] if table is None else analysis.peek(table.groupings(analysis))
        if groupings is not None:
            self._groupings = {_grouping_text(each): each for each in groupings}
        self._by.offer([_NOTHING, *self._groupings], _grouping_text(checks.grouping) if checks.grouping else _NOTHING)
        self._vs.setVisible(table is not None)
        self._rivals.setText(menu_text(f"{', '.join(each.name for each in checks.rivals) or _NOTHING} ▾"))
        self._at_priors.setVisible(checks.source is not None)
        self._at_priors.setChecked(checks.at_priors)

    def _change(self, **changes: Any) -> None:
        checks = self._controller.checks
        if (source := changes.setdefault("source", self._table)) is not checks.source and source is not None:
            # The scenario's own data count at its priors, as in every other figure on them.
            changes["at_priors"] = source.is_own_data
        self._controller.set_checks(checks.with_changes(**changes))

    def _choose_cases(self) -> None:
        name, checks = self._on.chooser.currentText(), self._controller.checks
        if name == _MODEL:
            self._controller.set_checks(Checks(on_model=True, pinned=checks.pinned))
            return
        if name not in (_ANOTHER_FILE, _ANOTHER_SHEET):
            self._change(on_model=False, source=self._files.get(name, self._own_table), grouping=None)
            return
        from bayesdec_gui.gui.panels.dialogs.labelled_cases import choose_labelled_cases

        table_spec = self._choose_file(_TITLE)
        self.refresh()  # the list shows the present cases until others are settled
        if table_spec is not None:
            choose_labelled_cases(_TITLE, table_spec, self._controller.analysis, self._test_on, self)

    def _test_on(self, source: "TableSource") -> bool:
        """Add some labelled cases to the list, and choose them."""
        assert source.table_spec is not None
        name, path = source.name(self._controller.scenario), source.table_spec.path
        if name in self._files and (earlier := self._files[name].table_spec) and earlier.path != path:
            name = f"{Path(path).parent.name}/{name}"
        self._files[name] = source
        self._change(on_model=False, source=source, grouping=None)
        return True

    def _choose_grouping(self) -> None:
        self._change(grouping=self._groupings.get(self._by.chooser.currentText()))

    def _list_rivals(self) -> None:
        """Fill the menu with the rules that can be compared, and tick those that are."""
        analysis, checks = self._controller.analysis, self._controller.checks
        makers: dict[str, Callable[[Progress], Rival]] = {}
        if checks.pinned is not None:
            makers[PINNED_NAME] = partial(_fixed_rival, PINNED_NAME, checks.pinned.scenario)
        if (own := self._own_table) is not None:
            makers |= {name: partial(own.rival_on_column, analysis, name) for name in own.rival_columns(analysis)}
        chosen = {each.column or each.name: each for each in checks.rivals}
        self._rival_menu.clear()
        for name in makers | chosen:
            action = self._rival_menu.addAction(menu_text(name))
            action.setCheckable(True)
            action.setChecked(name in chosen)
            toggle = (
                partial(self._remove_rival, chosen[name]) if name in chosen else partial(self._add_rival, makers[name])
            )
            action.triggered.connect(lambda _=False, toggle=toggle: toggle())
        self._rival_menu.addAction("another scenario file…", self._add_scenario_file)

    def _add_rival(self, make: Callable[[Progress], Rival]) -> None:
        with suppress(Cancelled):
            try:
                rival = wait_for(self, "Making the rule…", make)
            except ScenarioError as error:
                show_error(self, ScenarioError(without_options(str(error))))
            else:
                others = (each for each in self._controller.checks.rivals if each.name != rival.name)
                self._change(rivals=(*others, rival))

    def _remove_rival(self, rival: Rival) -> None:
        self._change(rivals=tuple(each for each in self._controller.checks.rivals if each is not rival))

    def _add_scenario_file(self) -> None:
        folder = Path.cwd() if self._controller.path is None else self._controller.path.parent
        if name := QFileDialog.getOpenFileName(self, "Compare with", str(folder), f"Scenarios (*{SUFFIX})")[0]:
            self._add_rival(lambda progress: _fixed_rival(Path(name).stem, load(name), progress))


def _fixed_rival(name: str, scenario: Scenario, progress: Progress) -> Rival:
    """Return a scenario's rule as a rival. It is solved now, so that a fault shows at once."""
    from bayesdec_gui.files.sources import fixed_rival

    rival = fixed_rival(name, scenario)
    rival.rule_against(scenario, progress)
    return rival
