"""Holds the dialog that writes a handout."""

from dataclasses import replace

from PySide6.QtWidgets import QDialogButtonBox, QWidget

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.catalogue.plots import stacks_for
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.files.formats import HANDOUTS
from bayesdec_gui.files.handout.sliders import MOST_SLIDERS, input_names, usual_inputs
from bayesdec_gui.gui.panels.dialogs.figure import Save
from bayesdec_gui.gui.panels.dialogs.form import FormDialog
from bayesdec_gui.gui.panels.dialogs.waiting import progress_dialog
from bayesdec_gui.gui.plotting.printing import handout
from bayesdec_gui.gui.widgets.controls import Chooser, label
from bayesdec_gui.util.checks import ScenarioError

_HELP = (
    "A handout is one web page that works offline, on a phone too. Students move its sliders, and see the plots and "
    "the answer change. The fewer sliders it has, the finer their steps are."
)


class HandoutDialog(FormDialog):
    """Asks which plots to show and which inputs get a slider. `shown` is the figure on screen."""

    def __init__(self, analysis: Analysis, shown: Figure, save: Save, parent: QWidget) -> None:
        super().__init__("Export a handout", parent)
        self._analysis, self._shown, self._save, self._stacks = analysis, shown, save, stacks_for(analysis)
        self._plots, names = Chooser("Plots of the handout", list(self._stacks)), input_names(analysis)
        self._plots.setCurrentText(next((name for name, plots in self._stacks.items() if plots == shown.plots), ""))
        self._sliders = [Chooser(f"Slider {i + 1}", ["(none)", *names]) for i in range(MOST_SLIDERS)]
        self.form.addRow(label(_HELP, "quiet", wrap=True))
        self.form.addRow("Plots", self._plots)
        for chooser in self._sliders:
            self.form.addRow(chooser.accessibleName(), chooser)
        for chooser, name in zip(self._sliders, usual_inputs(analysis), strict=False):
            chooser.setCurrentText(name)
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setText("Save…")

    def _content(self, _: str) -> bytes:
        plots = self._stacks[self._plots.currentText()]
        figure = self._shown if plots == self._shown.plots else replace(Figure(plots), scale=self._shown.scale)
        vary = [each.currentText() for each in self._sliders if each.currentIndex()]
        if not vary:
            raise ScenarioError("choose an input for at least one slider")
        with progress_dialog(self, "Drawing the handout…") as progress:
            return handout(self._analysis, vary, figure, progress)

    def submit(self) -> bool:
        return self._save(HANDOUTS, self._content)
