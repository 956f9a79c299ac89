"""The What if workspace, which shows how the decision depends on the inputs."""

from dataclasses import replace

from PySide6.QtCore import QUrl, Signal
from PySide6.QtWidgets import QLayout, QWidget

from bayesdec_gui.analysis.inputs import scenario_inputs, swept_inputs
from bayesdec_gui.catalogue.plots import PLOTS, plots_for
from bayesdec_gui.catalogue.result_section import Request, ResultSection
from bayesdec_gui.catalogue.sections import questions_for
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.formats import number
from bayesdec_gui.display.vocabulary import worded
from bayesdec_gui.editing.sheets.prices import PriceSheet
from bayesdec_gui.gui.panels.tables.sections import counts_button
from bayesdec_gui.gui.panels.tables.view import SheetView
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.controls import label, row
from bayesdec_gui.gui.widgets.entry import Field, read_number
from bayesdec_gui.gui.workspaces.base import ReportingWorkspace
from bayesdec_gui.gui.workspaces.figure_controls import Choice
from bayesdec_gui.topics.study_size.result import DEFAULT_WIDTH


class WhatIf(ReportingWorkspace):
    """Shows one question at a time, with its own controls, its plots and its answer in words."""

    visit = Signal(object)
    """Carries the `Place` in the input tables that the user asked to go to."""

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "answers", "What if")
        self._question, self._subject = Choice("Ask", "Question"), Choice("Plot by", "Feature, class or limit to plot")
        self._x, self._y = Choice("Sweep", "Input to sweep"), Choice("and", "Second input to sweep")
        for choice in (self._question, self._subject, self._x, self._y):
            choice.chooser.activated.connect(self.refresh)
        for choice, width in ((self._subject, 170), (self._x, 280), (self._y, 280)):
            choice.chooser.setMaximumWidth(width)
        self._width, self._width_row = Field("Width of the intervals", self._set_width), QWidget()
        self._width.setMaximumWidth(70)
        self._width_row.setLayout(row(label("Width of the 95% intervals"), self._width, label("points, end to end")))
        self.prices = SheetView("prices", controller, PriceSheet, auto_refresh=False)
        self._plots.input_clicked.connect(self._go_to_input)
        self._reader.anchorClicked.connect(
            lambda url: self._go_to_input(url.fragment(QUrl.ComponentFormattingOption.FullyDecoded))
        )
        self._counts = counts_button(controller, self)
        self._counts.setText("Counted from…")
        above: list[QWidget | QLayout] = [row(self._question, self._counts, None), self.prices]
        self._lay_out(above, [self._x, self._y, self._subject, self._width_row], [])

    @property
    def _selected_section(self) -> ResultSection:
        """The result section that answers the selected question. Reading it updates the list of questions."""
        analysis = self.controller.analysis
        offered = {worded(analysis.scenario, question): each for question, each in questions_for(analysis).items()}
        return offered[self._question.chosen_or_first(list(offered)) or ""]

    @property
    def figure(self) -> Figure:
        """The plots for the selected question. Reading it updates the lists to what the scenario offers."""
        analysis = self.controller.analysis
        plots = plots_for(analysis, self._selected_section.plots(analysis))
        plot, inputs = PLOTS[plots[0] if plots else "worth"], scenario_inputs(analysis)
        keys = {each.name: key for key, each in inputs.items()}
        x, y = swept_inputs(analysis, keys.get(self._x.chosen or ""), keys.get(self._y.chosen or ""))
        self._x.offer(list(keys) if plot.inputs else (), inputs[x].name)
        others = [name for name, key in keys.items() if key != x]
        self._y.offer(others if plot.inputs > 1 else (), inputs[y].name, min_choices=1)
        return Figure(tuple(plots), x, y, self._subject.chosen_or_first(plot.subjects(analysis)))

    def show_results(self) -> None:
        figure, scenario = self.figure, self.controller.scenario
        self._width_row.setVisible("study-size" in figure.plots)
        self._width.display(number(100 * (scenario.interval_width or DEFAULT_WIDTH)))
        self._counts.setVisible(self._selected_section.key == "uncertainty")
        self.prices.cells.refresh()
        self.prices.setVisible(not {"information", "plan"}.isdisjoint(figure.plots) and bool(scenario.features))
        self._show_plots_and_text(
            figure, lambda analysis: self._selected_section.blocks(analysis, Request("window", figure=figure))
        )
        is_brief = self._selected_section.is_brief and not self._reader.has_open_fold
        self._reader.setMaximumHeight(self.fontMetrics().height() * (5 if is_brief else 500))  # in effect no limit

    def let_go(self) -> None:
        super().let_go()
        self.prices.cells.refresh()

    def _set_width(self, text: str) -> None:
        """Set the width of the next study's intervals to so many percentage points, or to the default if empty."""
        width = read_number(text.rstrip("% ")) / 100 if text else None
        self.controller.apply("Set the width of the intervals", replace(self.controller.scenario, interval_width=width))

    def _go_to_input(self, name: str) -> None:
        if scenario_input := scenario_inputs(self.controller.analysis).get(name):
            self.visit.emit(scenario_input.place)
