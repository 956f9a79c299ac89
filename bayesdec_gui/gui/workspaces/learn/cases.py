"""The Learn workspace's controls for what to learn, and from which cases."""

from collections.abc import Callable
from dataclasses import replace
from textwrap import shorten

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.gui.panels.dialogs.cases import DrawDialog, TypingDialog
from bayesdec_gui.gui.panels.scenario_slider import ScenarioSlider
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.controls import ValueChooser, column, label, menu_button, row, tip
from bayesdec_gui.gui.workspaces.figure_controls import Choice
from bayesdec_gui.gui.workspaces.learn.setup_view import SetupView
from bayesdec_gui.model.data_spec import TableSpec
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.topics.learn import setup_edits
from bayesdec_gui.topics.learn.estimates import setup_in
from bayesdec_gui.topics.learn.lessons import columns_for
from bayesdec_gui.topics.learn.text.results import TOPICS, cases_text, origin_text

_MAX_LIVE_CELLS = 10_000  # a regression on this many cases × columns is refitted only when the slider is released
_LONGEST_LIST = 80  # characters


def _source_text(analysis: Analysis) -> str:
    """List the cases if that can be done briefly, and say where they come from unless the user gave them."""
    setup, origin = setup_in(analysis), origin_text(analysis)
    if setup.simulated or setup.from_data is not None:
        return origin
    if len(listed := cases_text(setup)) > _LONGEST_LIST and len(setup.columns) > 1:
        return origin  # a few rows out of many would say nothing
    return f"{shorten(listed, _LONGEST_LIST, placeholder=' …')}\n{origin}".strip()


class CaseControls(SetupView):
    """Shows the choice of model and column, a menu of sources of cases, and a slider for how many of them to use.

    `choose_file` takes a dialog's title and asks the user for a table. It returns None if they cancel.
    """

    def __init__(self, controller: Controller, choose_file: Callable[[str], TableSpec | None]) -> None:
        super().__init__(controller)
        self._choose_file = choose_file
        self._model, self._column = (
            ValueChooser("What to learn", TOPICS),
            Choice("from the column", "The column to learn about"),
        )
        self._model.setMinimumWidth(150)  # so that a long topic does not squeeze the tables at the left
        self._model.activated.connect(self._switch_model)
        self._column.chooser.activated.connect(self._switch_column)
        self._column.chooser.setMaximumWidth(150)
        menu = QMenu(self)
        menu.addAction("Paste…", self.paste)
        menu.addAction("Type or edit…", lambda: TypingDialog(controller, self.setup, self).open())
        menu.addAction("Take from a file…", self._import_file)
        self._take_data_action = menu.addAction("Take the scenario's data", self._take_data)
        menu.addAction("Simulate from the scenario…", lambda: DrawDialog(controller, self.setup, self).open())
        menu.addSeparator()
        menu.addAction("Shuffle", lambda: self._edit_setup("Shuffle the cases", setup_edits.shuffled))
        self._forget_action = menu.addAction("Forget the cases and the prior", self._forget_setup)
        self._count_label, self._source_label = label(), label(role="quiet", wrap=True)
        self._count_slider = ScenarioSlider(controller, "Number of cases", self._scenario_with_first)
        self._count_slider.setToolTip(tip("Take only the first cases, and watch the prior fade"))
        cases = menu_button("Cases", "Type, paste, import or simulate the cases", menu)
        self.setLayout(
            column(
                row(label("Learn", "heading"), self._model, None, cases),
                row(self._column, None),
                row(self._count_label, self._count_slider),
                self._source_label,
                None,
            )
        )

    def refresh(self) -> None:
        setup, analysis = self.setup, self.controller.analysis
        total, choices = len(setup.cases), columns_for(setup)
        self._model.value = setup.model
        self._column.offer(choices, setup.column or next(iter(choices), None))
        self._count_label.setText(f"Cases: {setup.cases_used:,} of {total:,}")
        self._count_label.setMinimumWidth(self.fontMetrics().horizontalAdvance(f"Cases: {total:,} of {total:,} "))
        self._count_slider.display(setup.cases_used, total)
        self._count_slider.setTracking(not setup.is_regression or total * len(setup.columns) < _MAX_LIVE_CELLS)
        self._source_label.setText(_source_text(analysis))
        self._source_label.setVisible(bool(self._source_label.text()) and not setup.is_stated)
        for each in (self._count_label, self._count_slider):
            each.setVisible(not setup.is_stated)
        self._take_data_action.setEnabled(analysis.data is not None)
        self._forget_action.setEnabled(analysis.scenario.learning is not None)

    def paste(self) -> None:
        """Show how the clipboard's text reads as cases, and offer to learn from them."""
        TypingDialog(self.controller, self.setup, self, QGuiApplication.clipboard().text()).open()

    def _scenario_with_first(self, first: int) -> Scenario:
        """Return the scenario set to learn from only this many of its cases, counted from the start."""
        return self._scenario_with(self.setup.changed(first=None if first == len(self.setup.cases) else first))

    def _switch_model(self) -> None:
        self._edit_setup(
            "Change what is learnt", lambda scenario, setup: setup_edits.with_model(scenario, setup, self._model.value)
        )

    def _switch_column(self) -> None:
        name = self._column.chooser.currentText()
        self._edit_setup(
            "Change what is learnt", lambda scenario, setup: setup_edits.with_changes(scenario, setup, column=name)
        )

    def _import_file(self) -> None:
        from bayesdec_gui.gui.panels.dialogs.case_file import CaseFileDialog  # the table reader loads on first use

        if (table_spec := self._choose_file("Cases to learn from")) is not None:
            CaseFileDialog(table_spec, self.controller, self.setup, self).open()

    def _take_data(self) -> None:
        if (data := self.controller.analysis.data) is not None:
            self._edit_setup(
                "Learn from the data",
                lambda scenario, setup: setup_edits.with_compatible_model(
                    scenario, setup_edits.from_data(scenario, setup, data)
                ),
            )

    def _forget_setup(self) -> None:
        self.controller.apply("Forget the cases", replace(self.controller.scenario, learning=None))
