"""Asks the user for what a section is about: a file of other cases, a column to split by, or a rule to compare with."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from bayesdec_gui.data.dataset import Dataset
from bayesdec_gui.data.labelled_rows import Grouping
from bayesdec_gui.display.cures import without_options
from bayesdec_gui.files.rule_store import rule_of
from bayesdec_gui.files.scenario_file import SUFFIX, load
from bayesdec_gui.gui.panels.dialogs.prompts import show_error, start_folder
from bayesdec_gui.gui.panels.dialogs.waiting import wait_for
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.controls import menu_text
from bayesdec_gui.model.data_spec import TableSpec
from bayesdec_gui.model.page_sections import OtherRule, PageSection
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.progress import Cancelled, Progress

if TYPE_CHECKING:
    from bayesdec_gui.files.sources import TableSource

_TITLE = "Validate the rule on other cases"


def grouping_text(grouping: Grouping) -> str:
    """Return what a menu calls a way to split the cases."""
    text = grouping.column if grouping.period is None else f"{grouping.period} of {grouping.column}"
    return text if grouping.dates is None else f"{text}, as {'/'.join(grouping.dates)}"


class Choices:
    """Fills the menus and runs the dialogs of the page. `choose_file` asks for a data table."""

    def __init__(self, controller: Controller, choose_file: Callable[[str], TableSpec | None], parent: QWidget) -> None:
        self._controller, self.choose_file, self._parent = controller, choose_file, parent

    @property
    def has_own_rows(self) -> bool:
        """Whether the scenario's own data are at hand."""
        return isinstance(self._controller.analysis.rows, Dataset)

    def ask_for_cases(self, use: Callable[[PageSection], None]) -> None:
        """Ask for a file and, if need be, for what its labels mean. Then hand `use` a validation on it."""
        from bayesdec_gui.gui.panels.dialogs.labelled_cases import choose_labelled_cases

        def accept(source: "TableSource") -> bool:
            labels = tuple(source.labels.items()) if isinstance(source.labels, Mapping) else ()
            use(PageSection(on=source.table_spec, label=source.label, labels=labels))
            return True

        if (table_spec := self.choose_file(_TITLE)) is not None:
            choose_labelled_cases(_TITLE, table_spec, self._controller.analysis, accept, self._parent)

    def list_groupings(self, menu: QMenu, section: PageSection | None, use: Callable[[Grouping | None], None]) -> None:
        """Fill a menu with the ways to split a section's cases, or the scenario's own."""
        menu.clear()
        if section is not None and section.on is not None:
            menu.addAction("nothing", partial(use, None))
        analysis = self._controller.analysis
        listed = self._controller.sources.source(section).groupings(analysis)
        label = (section and section.label) or (analysis.scenario.data and analysis.scenario.data.label)
        try:
            groupings = listed.get() if listed.ready else wait_for(self._parent, "Reading the columns…", listed.get)
        except Cancelled:
            return
        for grouping in groupings:
            if grouping.column != label:  # each of its groups would have one class
                menu.addAction(menu_text(grouping_text(grouping)), partial(use, grouping))

    def list_rules(self, menu: QMenu, chosen: Sequence[OtherRule], toggle: Callable[[OtherRule], None]) -> None:
        """Fill a menu with the rules that can be compared, and tick those that are `chosen`."""
        analysis = self._controller.analysis
        offered = [OtherRule(pin=True)] if analysis.scenario.pin else []
        if self.has_own_rows:
            offered += [OtherRule(column=name) for name in self._controller.sources.source().rival_columns(analysis)]
        menu.clear()
        for other in {(each.column, each.path): each for each in (*offered, *chosen)}.values():
            pick = partial(toggle, other) if other in chosen else partial(self._try, other, toggle)
            action = menu.addAction(menu_text(other.column or other.title))
            action.triggered.connect(lambda _=False, pick=pick: pick())
            action.setCheckable(bool(chosen))
            action.setChecked(other in chosen)
        menu.addAction("another scenario file…", partial(self._ask_for_scenario, toggle))

    def _ask_for_scenario(self, use: Callable[[OtherRule], None]) -> None:
        folder = start_folder() if self._controller.path is None else self._controller.path.parent
        if name := QFileDialog.getOpenFileName(self._parent, "Compare with", str(folder), f"Scenarios (*{SUFFIX})")[0]:
            self._try(OtherRule(path=name), use)

    def _try(self, other: OtherRule, use: Callable[[OtherRule], None]) -> None:
        """Make the rule now, so that a fault shows at once and a column that runs backwards is named so."""
        analysis, own_data = self._controller.analysis, self._controller.sources.source()

        def named(progress: Progress) -> OtherRule:
            if other.path:
                rule_of(load(other.path), progress)
            if (
                other.column
                and (name := own_data.rival_on_column(analysis, other.column, progress).name) != other.column
            ):
                return OtherRule(column=other.column, name=name)
            return other

        with suppress(Cancelled):
            try:
                use(wait_for(self._parent, "Making the rule…", named))
            except ScenarioError as error:
                show_error(self._parent, ScenarioError(without_options(str(error))))
