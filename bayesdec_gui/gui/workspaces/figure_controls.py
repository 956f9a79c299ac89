"""The row of choices above the plots. Each appears only when there is something to choose."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from bayesdec_gui.charts.catalogue import PLOTS, stacks_for
from bayesdec_gui.charts.figure import Figure
from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.model.scenario import model_of, variables
from bayesdec_gui.gui.widgets.controls import Chooser, column, label, row

_OTHERS = ("held at the observation", "marginalised")


class Choice(QWidget):
    def __init__(self, caption: str, name: str) -> None:
        super().__init__()
        self.chooser = Chooser(name)
        self.chooser.activated.connect(self._note_choice)
        self.chosen: str | None = None
        self.setLayout(row(label(caption), self.chooser))

    def _note_choice(self) -> None:
        self.chosen = self.chooser.currentText()

    def start_over(self) -> None:
        self.chosen = None
        self.chooser.offer(())

    def chosen_or_first(self, choices: Sequence[str], least: int = 2) -> str | None:
        """The first choice may change, as it does when the data arrive, and is followed until the user chooses."""
        return self.offer(choices, self.chosen if self.chosen in choices else next(iter(choices), None), least)

    def offer(self, choices: Sequence[str], current: str | None = None, least: int = 2) -> str | None:
        self.chooser.offer(choices)
        if current is not None:
            self.chooser.setCurrentText(current)
        self.setVisible(len(choices) >= least)
        return self.chooser.currentText() if choices else None


class FigureControls(QWidget):
    chosen = Signal()

    def __init__(self, *beside: QWidget | None) -> None:
        super().__init__()
        self._stack, self._subject = Choice("Show", "Plots to show"), Choice("of", "Class or action to map")
        self._x, self._y = Choice("Across", "Feature on the x axis"), Choice("up", "Feature on the y axis")
        self._others = Choice("the others", "The other features")
        for choice in (self._stack, self._subject, self._x, self._y, self._others):
            choice.chooser.activated.connect(self.chosen)
        for choice in (self._subject, self._x, self._y):
            choice.chooser.setMaximumWidth(170)
        self._axes = QWidget()
        self._axes.setLayout(row(self._x, self._y, self._others, None, spacing=10))
        self.setLayout(column(row(self._stack, self._subject, *beside, spacing=10), self._axes))

    def start_over(self) -> None:
        for choice in self.findChildren(Choice):
            choice.start_over()

    def figure(self, analysis: Analysis) -> Figure:
        """What is chosen, after bringing the choices into line with the scenario."""
        scenario, stacks = analysis.scenario, stacks_for(analysis)
        plots = stacks[self._stack.chosen_or_first(list(stacks), least=1) or ""]
        plot = PLOTS[plots[0]]
        wanted = Figure(plots, self._x.chooser.currentText(), self._y.chooser.currentText())
        shown, names = plot.shown(scenario, wanted), plot.candidates(scenario)
        x, y, *_ = (*shown, None, None)
        self._x.offer(names if x else (), x, least=1)
        self._y.offer([name for name in names if name != x] if y else (), y, least=1)
        has_others = bool(shown) and len(model_of(scenario).variables_on_axes(shown)) < len(variables(scenario))
        others = self._others.offer(_OTHERS if has_others else ())
        self._axes.setVisible(bool(shown) and (has_others or len(names) > 1))
        return Figure(plots, x, y, self._subject.offer(plot.subjects(analysis)), hold=others != _OTHERS[1])
