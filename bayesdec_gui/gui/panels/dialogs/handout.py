"""Holds the dialog that writes a handout."""

from dataclasses import replace

from PySide6.QtWidgets import QDialogButtonBox, QWidget

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.lesson import is_only_a_lesson
from bayesdec_gui.catalogue.plots import PLOTS, stacks_for
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.vocabulary import worded
from bayesdec_gui.files.formats import HANDOUTS
from bayesdec_gui.files.handout.lesson import handout_lesson_plots
from bayesdec_gui.files.handout.page import opens_as_lesson
from bayesdec_gui.files.handout.sliders import MOST_SLIDERS, input_labels, usual_inputs
from bayesdec_gui.gui.panels.dialogs.figure import Save
from bayesdec_gui.gui.panels.dialogs.form import FormDialog
from bayesdec_gui.gui.panels.dialogs.waiting import progress_dialog
from bayesdec_gui.gui.plotting.printing import handout
from bayesdec_gui.gui.widgets.controls import Chooser, label
from bayesdec_gui.model.scenario import table_of_rule
from bayesdec_gui.util.checks import ScenarioError

_HELP = (
    "A handout is one web page that works offline, on a phone too. Students move its sliders, and see the plots and "
    "the answer change. The fewer sliders it has, the finer their steps are."
)
_ON_DATA = "It holds no row of the data, and not the case that you typed."
_ON_A_LESSON = "It lists the lesson's cases."


class HandoutDialog(FormDialog):
    """Asks which plots to show and which inputs get a slider. `shown` is the figure on screen."""

    def __init__(self, analysis: Analysis, shown: Figure, save: Save, parent: QWidget) -> None:
        super().__init__("Export a handout", parent)
        self._analysis, self._shown, self._save = analysis, shown, save
        self._lessons: dict[str, tuple[str, ...]] = {
            PLOTS[name].label: (name,) for name in handout_lesson_plots(analysis)
        }
        decisions = {} if self._lessons and is_only_a_lesson(analysis.scenario) else stacks_for(analysis)
        decisions = {worded(analysis.scenario, title): plots for title, plots in decisions.items()}
        self._stacks = self._lessons | decisions if opens_as_lesson(analysis) else decisions | self._lessons
        self._plots, self._names = Chooser("Plots of the handout", list(self._stacks)), list[str]()
        self._plots.setCurrentText(next((name for name, plots in self._stacks.items() if plots == shown.plots), ""))
        self._sliders = [Chooser(f"Slider {i + 1}") for i in range(MOST_SLIDERS)]
        self._help = label(_HELP, "quiet", wrap=True)
        self.form.addRow(self._help)
        self.form.addRow("Plots", self._plots)
        for chooser in self._sliders:
            self.form.addRow(chooser.accessibleName(), chooser)
        self._offer_inputs()
        self._plots.currentIndexChanged.connect(self._offer_inputs)
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setText("Save…")

    def _offer_inputs(self) -> None:
        """Offer the inputs that move the chosen plots, and choose the usual ones, unless they are on offer already."""
        is_lesson = self._plots.currentText() in self._lessons
        labels, usual = input_labels(self._analysis, is_lesson), usual_inputs(self._analysis, is_lesson)
        holds = _ON_A_LESSON if is_lesson else _ON_DATA * (table_of_rule(self._analysis.scenario) is not None)
        self._help.setText(f"{_HELP} {holds}".strip())
        if list(labels) != self._names:
            self._names = list(labels)
            for i, chooser in enumerate(self._sliders):
                chooser.offer(["(none)", *labels.values()])
                chooser.setCurrentIndex(self._names.index(usual[i]) + 1 if i < len(usual) else 0)

    def _content(self, _: str) -> bytes:
        plots = self._stacks[self._plots.currentText()]
        figure = self._shown if plots == self._shown.plots else replace(Figure(plots), scale=self._shown.scale)
        vary = [self._names[each.currentIndex() - 1] for each in self._sliders if each.currentIndex()]
        if not vary:
            raise ScenarioError("choose an input for at least one slider")
        with progress_dialog(self, "Drawing the handout…") as progress:
            return handout(self._analysis, vary, figure, progress)

    def submit(self) -> bool:
        return self._save(HANDOUTS, self._content)
